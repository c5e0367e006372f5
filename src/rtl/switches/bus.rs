//! The shared buses.

use super::{Placed, offered};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;
use crate::switch::design::BusDesign;

pub fn instance(placed: &Placed, buses: BusDesign) -> Result<Instance> {
    let design = placed.design;
    Ok((placed.buffered_cell("flitwise_shared_buses"))
        .set("THRESHOLD", placed.threshold_if(design.stores_at_inputs()))
        .set("ARBITER", offered("arbiter", design.switch_allocator.arbiter.name)?)
        .set("ARBITRATION_CYCLES", design.switch_allocator.cycles)
        .set("BUSES", buses.count)
        .set("FLIT_CYCLES", buses.flit_cycles)
        .set("TURNAROUND", design.turnaround)
        .set("BUS_CYCLES", design.crossbar.cycles))
}
