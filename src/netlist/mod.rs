//! From a TOML file to a checked, immutable [`Design`].

mod design;

pub use design::{Design, InterfaceDesign, LinkDesign, RunPlan};
