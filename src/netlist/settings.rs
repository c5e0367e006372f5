//! `[link]` and `[run]`: numbers that stand on their own.

use schemars::JsonSchema;
use serde::Deserialize;

use super::obstacles::senseless_if;
use super::{Backpressure, LinkDesign, RunPlan, Settle};
use crate::base::Cycle;
use crate::config::error::Checked;
use crate::config::schema::one_of;
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::{Real, Whole, kind_or_first};
use crate::switch::architecture::Bufferless;
use crate::switch::design::SwitchDesign;
use crate::topology::Graph;
use crate::topology::limits::LinkCycles;

pub const MAX_RUN_CYCLES: Cycle = 1_000_000_000_000;

const FLOW_CONTROLS: [(&str, Backpressure); 4] = [
    ("credits", Backpressure::Credits),
    ("on-off", Backpressure::OnOff),
    ("ready-valid", Backpressure::ReadyValid),
    ("elastic", Backpressure::Elastic),
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    /// The bits of payload in a flit. Required.
    width: Whole<u32, 1, 65_536>,
    /// The latency of a link between switches. Default: 1.
    cycles: Option<Tracked<LinkCycles>>,
    /// How many cycles longer a credit takes than a flit on a link between switches. Default: 0.
    credit_cycles: Option<Tracked<Whole<u16, 0, 10_000>>>,
    /// The backpressure by which a switch holds its senders back. Default: credits.
    #[schemars(transform = one_of(&FLOW_CONTROLS))]
    flow_control: Option<String>,
    /// The `[link_type.NAME]` of each link between switches that has none of its own. Default: none.
    #[serde(rename = "type")]
    pub link_type: Option<String>,
    /// The cycles of the receiving clock that a flit or a credit takes to cross between two clock
    /// domains. Default: 2.
    synchronizer_cycles: Option<Tracked<Whole<u8, 1, 16>>>,
}

impl LinkSpec {
    pub fn width(&self) -> u32 {
        self.width.0
    }

    pub fn check(
        &self,
        graph: &Graph,
        designs: &[SwitchDesign],
        has_clocks: bool,
    ) -> Checked<LinkDesign> {
        let hops = || graph.links().iter().filter(|link| link.hop().is_some());
        let cycles = self.cycles.read_if(hops().any(|link| link.cycles.is_none()));
        let has_backward_wires = designs.iter().any(|it| {
            !it.drops() && matches!(it.needs.bufferless, None | Some(Bufferless::Circuit { .. }))
        });
        let credit_cycles =
            self.credit_cycles.read_if(has_backward_wires && hops().next().is_some());
        let word = self.flow_control.as_ref().map(|word| word.replace('/', "-"));
        let backpressure =
            kind_or_first("link.flow_control", "flow control", &word, &FLOW_CONTROLS)?;
        let is_idle =
            backpressure == Backpressure::Elastic && credit_cycles.is_some_and(|it| it.0 > 0);
        senseless_if(
            is_idle,
            "link.credit_cycles",
            "no credit travels the length of an elastic link",
        )?;
        let synchronizer_cycles = self.synchronizer_cycles.read_if(has_clocks).map_or(2, |it| it.0);
        let (cycles, credit_cycles) =
            (cycles.map_or(1, |it| it.0), credit_cycles.map_or(0, |it| it.0));
        Ok(LinkDesign {
            width: self.width.0,
            cycles,
            credit_cycles,
            backpressure,
            synchronizer_cycles,
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSpec {
    /// The cycles of warm-up, before measuring starts. Default: 2,000.
    warmup: Option<Tracked<Whole<Cycle, 0, MAX_RUN_CYCLES>>>,
    /// The cycles of the measurement window. Default: 20,000.
    cycles: Option<Tracked<Whole<Cycle, 1, MAX_RUN_CYCLES>>>,
    /// The seed of the random streams. Default: 1.
    seed: Option<Whole<u64, 0, { u64::MAX }>>,
    /// Ends the warm-up early, once the results have converged. Default: never.
    warmup_settle: Option<Tracked<SettleSpec>>,
    /// Ends the measurement window early, once the results have converged. Default: never.
    settle: Option<Tracked<SettleSpec>>,
    /// The mean latency, in cycles, above which a run is given up as saturated. Default: none.
    latency_limit: Option<Tracked<Real<true>>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SettleSpec {
    /// The cycles from one test of convergence to the next. Required.
    period: Whole<Cycle, 1, MAX_RUN_CYCLES>,
    /// How many tests in a row must pass. Default: 1.
    #[serde(default)]
    times: Whole<u64, 1, 1_000_000>,
    /// The fraction by which the mean latency may change in a period. Default: not tested.
    latency: Option<Real<true>>,
    /// The fraction by which the accepted throughput may change in a period. Default: not tested.
    accepted: Option<Real<true>>,
}

impl RunSpec {
    /// A trace, a kernel or a batch runs to its end, and so has no window.
    pub fn plan(&self, has_window: bool) -> RunPlan {
        let settle = |spec: &SettleSpec| Settle {
            period: spec.period.0,
            times: spec.times.0,
            latency: spec.latency.map(|share| share.0),
            accepted: spec.accepted.map(|share| share.0),
        };
        RunPlan {
            warmup: self.warmup.read_if(has_window).map_or(2_000, |it| it.0),
            cycles: self.cycles.read_if(has_window).map_or(20_000, |it| it.0),
            seed: self.seed.map_or(1, |it| it.0),
            warmup_settle: self.warmup_settle.read_if(has_window).map(settle),
            settle: self.settle.read_if(has_window).map(settle),
            latency_limit: self.latency_limit.read_if(has_window).map(|cycles| cycles.0),
        }
    }
}
