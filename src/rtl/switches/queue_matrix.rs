//! The switch with a queue for each pair of input and output.

use super::Placed;
use crate::base::error::{Error, Result};
use crate::rtl::verilog::Instance;
use crate::switch::design::BufferDesign;

pub fn instance(_: &Placed, _: BufferDesign) -> Result<Instance> {
    Err(Error::new("this kind of switch has no twin"))
}
