//! The clock, the terminals, and what is measured.
//!
//! [`Simulation`] is the machine: it ticks, takes messages and gives deliveries. [`Run`] drives one
//! through a warm-up, a window and a drain, or through a trace, and gathers the [`Results`].

mod agenda;
pub mod at_rest;
mod background;
mod backlog;
mod deadlock;
mod driver;
mod extremes;
pub mod frame;
mod gate;
mod gauges;
mod hotspots;
mod interface;
mod journeys;
mod latency;
mod meter;
mod network;
mod observer;
mod operations;
mod patience;
#[cfg(test)]
pub mod properties;
mod record;
pub mod results;
mod retries;
mod run;
pub mod safety;
mod settling;
mod simulation;
mod sources;
mod supervision;
mod terminals;
pub mod threads;
mod watch;
mod watchdog;

pub use driver::Progress;
pub use gauges::Detail;
pub use journeys::Delivery;
pub(crate) use network::Network;
pub use observer::Observer;
pub use results::Results;
pub use run::Run;
pub use simulation::Simulation;
