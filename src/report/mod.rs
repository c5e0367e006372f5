//! Results as people read them.

pub mod bill;
pub mod energy;
mod kernel;
mod package;
mod safety;
pub mod summary;
pub mod table;
pub mod trace;
