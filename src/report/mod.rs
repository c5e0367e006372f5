//! Results as people read them.

pub mod bill;
pub mod dot;
pub mod energy;
mod kernel;
mod inspection;
mod package;
mod passes;
mod safety;
pub mod summary;
pub mod table;
pub mod trace;
