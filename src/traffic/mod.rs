//! Messages, and the synthetic sources that create them.

pub mod arrivals;
pub mod generator;
pub mod groups;
pub mod incast;
pub mod message;
pub mod packing;
pub mod partition;
pub mod pattern;
pub mod permutation;
pub mod script;
pub mod size;
pub mod synthetic;
pub mod weights;
pub mod workload;
