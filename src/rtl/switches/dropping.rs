//! The dropping switch.

use super::{Placed, SWITCH_ALLOCATOR, allocator};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;

pub fn instance(placed: &Placed) -> Result<Instance> {
    let switch = placed.bufferless_cell("flitwise_dropping").set("SEED", placed.seed);
    allocator(switch, SWITCH_ALLOCATOR, &placed.design.switch_allocator)
}
