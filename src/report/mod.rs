//! Results as people read them.

pub mod bill;
pub mod energy;
pub mod summary;
mod table;
