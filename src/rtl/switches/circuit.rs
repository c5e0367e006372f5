//! The circuit switch.

use super::{Placed, SWITCH_ALLOCATOR, allocator};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;
use crate::switch::design::Switching;

pub fn instance(placed: &Placed) -> Result<Instance> {
    let design = placed.design;
    let switch = (placed.bufferless_cell("flitwise_circuit"))
        .set("BACKS_OFF", u8::from(design.switching == Switching::Circuit { backs_off: true }))
        .set("ROUTE_CYCLES", design.route_cycles)
        .set("SEED", placed.seed);
    allocator(switch, SWITCH_ALLOCATOR, &design.switch_allocator)
}
