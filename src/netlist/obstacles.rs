//! The features of a netlist that some keys cannot be combined with.

use super::{Backpressure, Design};
use crate::config::error::{Checked, ConfigError};

/// Whether a netlist has a feature, and what an error calls that.
pub type Obstacle = (bool, &'static str);

/// The reason for refusing any key that lets a terminal hold flits back.
pub const CANNOT_WAIT: &str = "a switch without buffers cannot wait for a terminal";

pub fn bufferless(design: &Design) -> Obstacle {
    (design.bufferless().is_some(), "switches without buffers")
}

pub fn computing(design: &Design) -> Obstacle {
    (design.computes(), "switches that copy, combine or reduce")
}

pub fn central_control(design: &Design) -> Obstacle {
    (design.routes.central.is_some(), "centralised control")
}

/// Refuses `key` for the first obstacle that is there.
pub fn refuse_any(key: &str, obstacles: &[Obstacle]) -> Checked<()> {
    obstacles.iter().find(|it| it.0).map_or(Ok(()), |it| Err(ConfigError::clash(key, it.1)))
}

pub fn senseless_if(is_misplaced: bool, key: &str, reason: &str) -> Checked<()> {
    if is_misplaced { Err(ConfigError::senseless(key, reason)) } else { Ok(()) }
}

/// For a key that needs credits for the slots of each input's queues.
pub fn refuse_stop_wires(key: &str, design: &Design) -> Checked<()> {
    let obstacles = [
        (design.switch_designs.iter().any(|it| it.memory.is_some()), "a shared buffer"),
        (design.link.backpressure == Backpressure::Elastic, "elastic links"),
        (design.has_stop_wires(), "stop wires"),
    ];
    refuse_any(key, &obstacles)
}

/// For a key that needs the switches left to themselves.
pub fn refuse_supervision(key: &str, design: &Design) -> Checked<()> {
    let obstacles = [
        (!design.outages.is_empty(), "faults"),
        (design.routes.recovery.is_some(), "deadlock recovery"),
        central_control(design),
    ];
    refuse_any(key, &obstacles)
}
