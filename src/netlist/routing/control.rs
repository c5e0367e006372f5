//! `routing.recovery` and `routing.central`: two ways to do without avoiding deadlock.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::Cycle;
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::one_of;
use crate::config::values::{Real, Whole, kind_or_first};
use crate::netlist::Design;

const RECOVERIES: [(&str, Resend); 2] =
    [("drain", Resend::FromThere), ("retry", Resend::FromSource)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecoverySpec {
    /// Who sends a packet on once it is taken out of a deadlock: the terminal of that switch
    /// (`drain`) or its source (`retry`). Default: drain.
    #[schemars(transform = one_of(&RECOVERIES))]
    kind: Option<String>,
    /// The cycles from one search for a deadlock to the next. Default: 64.
    period: Option<Whole<Cycle, 1, 1_000_000>>,
}

#[derive(Debug, Clone, Copy)]
pub struct RecoveryPlan {
    pub resend: Resend,
    /// The cycles from one search for a deadlock to the next.
    pub period: Cycle,
}

/// Who sends a packet again once it has been taken out of a deadlock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resend {
    FromThere,
    FromSource,
}

impl RecoverySpec {
    pub fn check(&self, design: &Design) -> Checked<RecoveryPlan> {
        let graph = &design.graph;
        let resend = kind_or_first("routing.recovery.kind", "recovery", &self.kind, &RECOVERIES)?;
        let mut has_terminal = vec![false; graph.switches() as usize];
        for terminal in (0..graph.terminals()).filter(|&it| graph.has_one_switch(it)) {
            has_terminal[graph.exit(terminal).0 as usize] = true;
        }
        if let Some(switch) = has_terminal.iter().position(|has| !has) {
            let name = graph.switch_name(switch as u32);
            let message = format!("{name} has no terminal to take a deadlocked packet");
            return Err(ConfigError::new("routing.recovery", message)
                .remedy("remove the key, or give every switch a terminal"));
        }
        Ok(RecoveryPlan { resend, period: self.period.map_or(64, |period| period.0) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CentralSpec {
    /// The cycles for each step of the controller's search for paths. Default: 1.
    step_cycles: Option<Real<true>>,
    /// The cycles that the controller takes to set the switches. Default: 1.
    load_cycles: Option<Whole<Cycle, 0, 1_000_000>>,
}

#[derive(Debug, Clone, Copy)]
pub struct CentralPlan {
    /// For each step of the algorithm that finds the paths.
    step_cycles: f64,
    /// To set the switches.
    load_cycles: Cycle,
}

impl CentralSpec {
    pub fn check(&self) -> Checked<CentralPlan> {
        let step_cycles = self.step_cycles.map_or(1.0, |cycles| cycles.0);
        if step_cycles > 1000.0 {
            let refusal = ConfigError::new("routing.central.step_cycles", "is too large");
            return Err(refusal.remedy("give a number from 0 to 1000"));
        }
        Ok(CentralPlan { step_cycles, load_cycles: self.load_cycles.map_or(1, |cycles| cycles.0) })
    }
}

impl CentralPlan {
    pub fn steps_per_cycle(&self) -> f64 {
        self.step_cycles.recip()
    }

    pub fn setup_cycles(&self, steps: u64) -> Cycle {
        (steps as f64 * self.step_cycles).ceil() as Cycle + self.load_cycles
    }
}

/// Holds both to the routing and the switches.
pub fn check(design: &Design) -> Checked<()> {
    let (recovers, is_central) =
        (design.routes.recovery.is_some(), design.routes.central.is_some());
    let has_bus = design.switch_designs.iter().any(|it| it.needs.buses.is_some());
    let obstacles = [
        (recovers && is_central, "recovery", "centralised control"),
        (recovers && design.routing.vias() > 1, "recovery", "a routing that draws its way"),
        (is_central && design.routing.vias() > 1, "central", "a routing that draws its way"),
        (is_central && design.routes_adaptively(), "central", "an adaptive routing"),
        (is_central && !design.routes.class_channels.is_empty(), "central", "channels by class"),
        (is_central && design.bufferless().is_some(), "central", "switches without buffers"),
        (is_central && has_bus, "central", "a bus"),
    ];
    match obstacles.into_iter().find(|it| it.0) {
        None => Ok(()),
        Some((_, key, obstacle)) => Err(ConfigError::clash(key, obstacle).under("routing")),
    }
}
