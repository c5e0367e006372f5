//! Results as people read them.

pub mod bill;
pub mod comparison;
pub mod dot;
pub mod energy;
mod faults;
mod inspection;
mod kernel;
mod library;
mod links;
mod numbers;
mod optimum;
mod package;
pub mod page;
mod passes;
mod program;
mod safety;
mod summary;
mod sweep;
mod table;
mod trace;
pub mod twin;
mod words;

pub use library::Bill;
