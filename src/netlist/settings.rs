//! `[link]` and `[run]`: numbers that stand on their own.

use schemars::JsonSchema;
use serde::Deserialize;

use super::fault::Checked;
use super::schema::one_of;
use super::values::{Real, Whole, kind_or_first};
use super::{Backpressure, LinkDesign, RunPlan, Settle};
use crate::base::Cycle;

/// With the longest credit delay and pipeline, this stays within what a link's model can hold.
pub const MAX_LINK_CYCLES: u64 = 20_000;
pub type LinkCycles = Whole<u16, 1, MAX_LINK_CYCLES>;

pub const MAX_RUN_CYCLES: Cycle = 1_000_000_000_000;

const FLOW_CONTROLS: [(&str, Backpressure); 3] = [
    ("credits", Backpressure::Credits),
    ("on-off", Backpressure::OnOff),
    ("ready-valid", Backpressure::ReadyValid),
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    width: Whole<u32, 1, 65_536>,
    #[serde(default)]
    cycles: LinkCycles,
    #[serde(default)]
    credit_cycles: Whole<u16, 0, 10_000>,
    #[schemars(transform = one_of(&FLOW_CONTROLS))]
    flow_control: Option<String>,
}

impl LinkSpec {
    pub fn check(&self) -> Checked<LinkDesign> {
        let word = self.flow_control.as_ref().map(|word| word.replace('/', "-"));
        Ok(LinkDesign {
            width: self.width.0,
            cycles: self.cycles.0,
            credit_cycles: self.credit_cycles.0,
            backpressure: kind_or_first(
                "link.flow_control",
                "flow control",
                &word,
                &FLOW_CONTROLS,
            )?,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct RunSpec {
    warmup: Whole<Cycle, 0, MAX_RUN_CYCLES>,
    cycles: Whole<Cycle, 1, MAX_RUN_CYCLES>,
    seed: Whole<u64, 0, { u64::MAX }>,
    warmup_settle: Option<SettleSpec>,
    settle: Option<SettleSpec>,
    latency_limit: Option<Real<true>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SettleSpec {
    period: Whole<Cycle, 1, MAX_RUN_CYCLES>,
    #[serde(default)]
    times: Whole<u64, 1, 1_000_000>,
    latency: Option<Real<true>>,
    accepted: Option<Real<true>>,
}

impl Default for RunSpec {
    fn default() -> Self {
        Self {
            warmup: Whole(2_000),
            cycles: Whole(20_000),
            seed: Whole(1),
            warmup_settle: None,
            settle: None,
            latency_limit: None,
        }
    }
}

impl RunSpec {
    pub fn plan(&self) -> RunPlan {
        let settle = |spec: SettleSpec| Settle {
            period: spec.period.0,
            times: spec.times.0,
            latency: spec.latency.map(|share| share.0),
            accepted: spec.accepted.map(|share| share.0),
        };
        RunPlan {
            warmup: self.warmup.0,
            cycles: self.cycles.0,
            seed: self.seed.0,
            warmup_settle: self.warmup_settle.map(settle),
            settle: self.settle.map(settle),
            latency_limit: self.latency_limit.map(|cycles| cycles.0),
        }
    }
}
