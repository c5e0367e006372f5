//! Results as people read them.

pub mod bill;
pub mod energy;
mod package;
pub mod summary;
pub mod table;
