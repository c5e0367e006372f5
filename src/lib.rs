//! A cycle-accurate model of hardware switches and the networks built from them.
//!
//! A [`Netlist`] is loaded, changed and checked into a [`Design`], or [billed](Netlist::bill). A
//! [`Run`] measures a design and gives [`Results`] or a [`CycleTable`]. A [`Simulation`] is for a host
//! that keeps the clock itself: it takes [`Message`]s, ticks, and gives each [`Delivery`].
//!
//! ```
//! use flitwise::{Netlist, Run, Verdict};
//!
//! let mut netlist = Netlist::load("hw/mesh8x8.toml")?;
//! netlist.set("network.dims=[4,4]")?;
//! let results = Run::new(netlist.check()?).simulate()?;
//! assert_eq!(results.verdict(), Verdict::Steady);
//! assert!(results.figure("latency.p99") > results.figure("latency.mean"));
//! assert_eq!(netlist.bill()?.figure("total.links"), Some(24.0));
//! # Ok::<(), flitwise::Error>(())
//! ```
//!
//! A program can build switches of its own from the [`kit`], and add them, allocators, arbiters and
//! routings as [`Extensions`]. The crate's `examples` folder shows each use.

// A module uses only those above it in this list; `tests/flitwise/layers.rs` holds that rule.
mod base;

mod config;

mod component;

mod topology;

mod package;

mod routing;

mod switch;

pub mod kit;

mod architecture;

mod traffic;

mod program;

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
pub use booksim::HostConfig;
pub use component::arbiter::{Arbiter, Bid};
pub use netlist::{Design, Extensions, Netlist};
pub use report::Bill;
pub use routing::{Head, Way};
pub use sim::results::Verdict;
pub use sim::{Delivery, Queues, Results, Run, Simulation};
pub use traffic::message::Message;
pub use wave::CycleTable;
#[doc(hidden)]
pub use {base::invocation::Invocation, cli::main};

/// Compiles and runs the manual's example of a switch.
#[cfg(doctest)]
#[doc = include_str!("../docs/own-switch.md")]
struct OwnSwitch;
