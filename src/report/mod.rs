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
mod sweep;
pub mod table;
pub mod trace;
