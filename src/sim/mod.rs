//! The clock, the terminals, and what is measured.
//!
//! [`Simulation`] is the machine: it ticks, takes messages and gives deliveries. [`Run`] drives one
//! through a warm-up, a window and a drain, or through a trace, and gathers the [`Results`].

mod agenda;
pub mod at_rest;
mod background;
mod backlog;
mod conformance;
pub mod credit_loop;
mod deadlock;
mod driver;
mod engine;
mod extremes;
pub mod frame;
mod gate;
mod gauges;
mod hops;
mod host;
mod hotspots;
mod interface;
mod latency;
mod link_use;
mod message_records;
mod meter;
mod observer;
mod operations;
#[cfg(test)]
pub mod properties;
mod record;
pub mod results;
mod retries;
mod run;
pub mod safety;
mod settling;
mod shared_buffers;
mod simulation;
mod sources;
mod starvation;
mod stimulus;
mod supervision;
mod terminals;
pub mod threads;
mod watch;
mod watchdog;

pub use driver::Progress;
pub(crate) use engine::Network;
pub use gauges::Detail;
pub use hops::HopRequest;
pub use host::Queues;
pub use message_records::Delivery;
pub use observer::Observer;
pub use results::Results;
pub use run::Run;
pub use simulation::Simulation;
