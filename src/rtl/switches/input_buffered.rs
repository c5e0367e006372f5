//! The plain input-buffered switch.

use super::{Placed, SWITCH_ALLOCATOR, allocator};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;

pub fn instance(placed: &Placed) -> Result<Instance> {
    let design = placed.design;
    let switch = (placed.buffered_cell("flitwise_input_buffered"))
        .set("CHANNELS", design.channels())
        .set("LATCH_CYCLES", design.input_latch.map_or(0, |latch| latch.cycles))
        .set("WRITE_CYCLES", design.input_buffer.map_or(0, |buffer| buffer.cycles))
        .set("ROUTE_CYCLES", design.route_cycles)
        .set("CROSSBAR_CYCLES", design.crossbar.cycles);
    let switch = match &design.vc_allocator {
        Some(it) => allocator(
            switch,
            ["VC_ALLOCATOR", "VC_ARBITER", "VC_ITERATIONS", "VC_ALLOCATOR_CYCLES"],
            it,
        )?,
        None => switch.set("VC_ALLOCATOR", "\"none\"").set("VC_ALLOCATOR_CYCLES", 0),
    };
    allocator(switch, SWITCH_ALLOCATOR, &design.switch_allocator)
}
