//! A cycle-accurate model of hardware switches and the networks built from them.

// A module uses only those above it in this list; `tests/flitwise/layers.rs` holds that rule.
mod base;

mod component;

mod topology;

mod package;

mod routing;

mod switch;

mod traffic;

mod trace;

mod kernel;

mod netlist;

mod sim;

mod analysis;

mod cost;

mod wave;

mod rtl;

mod study;

mod booksim;

mod report;

mod cli;

pub use base::error::Error;
#[doc(hidden)]
pub use cli::main;
pub use netlist::{Design, Netlist};
pub use sim::{Delivery, Results, Run, Simulation};
pub use traffic::message::Message;
pub use wave::CycleTable;
