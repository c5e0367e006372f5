//! `[link]`, `[interface]` and `[run]`: numbers that stand on their own.

use serde::Deserialize;

use super::values::{Whole, one, zero};
use super::{InterfaceDesign, LinkDesign, RunPlan};
use crate::base::Cycle;

/// With the longest credit delay and pipeline, this stays within what a link's model can hold.
pub const MAX_LINK_CYCLES: u64 = 20_000;
pub type LinkCycles = Whole<u16, 1, MAX_LINK_CYCLES>;

const MAX_RUN_CYCLES: Cycle = 1_000_000_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    width: Whole<u32, 1, 65_536>,
    #[serde(default = "one")]
    cycles: LinkCycles,
    #[serde(default = "zero")]
    credit_cycles: Whole<u16, 0, 10_000>,
}

impl LinkSpec {
    pub fn design(&self) -> LinkDesign {
        LinkDesign {
            width: self.width.0,
            cycles: self.cycles.0,
            credit_cycles: self.credit_cycles.0,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct InterfaceSpec {
    link_cycles: LinkCycles,
    setup_cycles: Whole<Cycle, 0, 1_000_000>,
}

impl Default for InterfaceSpec {
    fn default() -> Self {
        Self { link_cycles: one(), setup_cycles: zero() }
    }
}

impl InterfaceSpec {
    pub fn design(&self) -> InterfaceDesign {
        InterfaceDesign { link_cycles: self.link_cycles.0, setup_cycles: self.setup_cycles.0 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RunSpec {
    warmup: Whole<Cycle, 0, MAX_RUN_CYCLES>,
    cycles: Whole<Cycle, 1, MAX_RUN_CYCLES>,
    seed: Whole<u64, 0, { u64::MAX }>,
}

impl Default for RunSpec {
    fn default() -> Self {
        Self { warmup: Whole(2_000), cycles: Whole(20_000), seed: one() }
    }
}

impl RunSpec {
    pub fn plan(&self) -> RunPlan {
        RunPlan { warmup: self.warmup.0, cycles: self.cycles.0, seed: self.seed.0 }
    }
}
