//! The shared buses.

use super::Placed;
use crate::base::error::{Error, Result};
use crate::rtl::verilog::Instance;
use crate::switch::design::BusDesign;

pub fn instance(_: &Placed, _: BusDesign) -> Result<Instance> {
    Err(Error::new("this kind of switch has no twin"))
}
