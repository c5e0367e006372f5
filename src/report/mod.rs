//! Results as people read them.

pub mod bill;
pub mod comparison;
pub mod dot;
pub mod energy;
mod faults;
mod inspection;
mod kernel;
mod library;
mod package;
pub mod page;
mod passes;
mod safety;
pub mod summary;
mod sweep;
pub mod table;
pub mod trace;
mod words;

pub use library::Bill;
