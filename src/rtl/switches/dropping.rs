//! The dropping switch.

use super::Placed;
use crate::base::error::{Error, Result};
use crate::rtl::verilog::Instance;

pub fn instance(_: &Placed) -> Result<Instance> {
    Err(Error::new("this kind of switch has no twin"))
}
