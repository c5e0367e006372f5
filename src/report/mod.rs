//! Results as people read them.

pub mod bill;
pub mod dot;
pub mod energy;
mod faults;
mod inspection;
mod kernel;
mod package;
mod passes;
mod safety;
pub mod summary;
pub mod table;
pub mod trace;
