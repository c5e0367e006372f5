//! Cuts a flit's path into pipeline stages.

use serde::Serialize;

use super::tally::Figure;
use crate::netlist::cost::Technology;

/// What one component adds to a flit's path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// Follows the component's name, if it has several steps.
    pub action: &'static str,
    pub gates: f64,
    pub wire_mm: f64,
    /// It is cut into this many equal pieces, and a clock edge follows the first `edges` of them.
    pub pieces: u16,
    pub edges: u16,
    /// The gates of a loop through it, which must close in one cycle however it is cut.
    pub feedback: Option<f64>,
}

impl Step {
    pub fn new(gates: f64, cycles: u8) -> Self {
        let edges = u16::from(cycles);
        Self { action: "", gates, wire_mm: 0.0, pieces: edges.max(1), edges, feedback: None }
    }

    fn piece_ps(&self, technology: &Technology) -> f64 {
        delay_ps(self.gates, self.wire_mm, technology) / f64::from(self.pieces)
    }
}

/// The one place where a depth or a length becomes a time.
fn delay_ps(gates: f64, wire_mm: f64, technology: &Technology) -> f64 {
    gates * technology.gate_ps + wire_mm * technology.wire_ps_per_mm
}

/// What a signal must pass in one cycle.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stage {
    pub name: String,
    /// Without the flip-flops at its ends.
    pub gates: Figure,
    pub wire_mm: Figure,
    /// With those flip-flops.
    pub ps: Figure,
}

impl Stage {
    fn new(name: String, gates: f64, wire_mm: f64, technology: &Technology) -> Self {
        let ps = delay_ps(gates + technology.flip_flop_depth, wire_mm, technology);
        Self { name, gates: Figure(gates), wire_mm: Figure(wire_mm), ps: Figure(ps) }
    }

    /// One piece of each step, in a row.
    fn chain(steps: &[&(String, Step)], technology: &Technology) -> Self {
        let names: Vec<_> = steps.iter().map(|(name, _)| name.as_str()).collect();
        let share = |of: fn(&Step) -> f64| {
            steps.iter().map(|(_, step)| of(step) / f64::from(step.pieces)).sum()
        };
        Self::new(names.join(" + "), share(|it| it.gates), share(|it| it.wire_mm), technology)
    }
}

/// A flit's way through a switch and down a link, to the same point of the next switch.
#[derive(Debug, Default)]
pub struct Path {
    steps: Vec<(String, Step)>,
    /// What checking and spending a credit adds to the last loop on the way.
    pub check_depth: f64,
}

impl Path {
    /// Of a component's instances, the slowest stands for all.
    pub fn add(&mut self, component: &str, step: Step, technology: &Technology) {
        let known = |name: &str| name.strip_prefix(component) == Some(step.action);
        let slowness = |step: &Step| (step.piece_ps(technology), -i32::from(step.edges));
        match self.steps.iter_mut().find(|(name, _)| known(name)) {
            Some((_, slowest)) if slowness(&step) > slowness(slowest) => *slowest = step,
            Some(_) => {}
            None => self.steps.push((format!("{component}{}", step.action), step)),
        }
    }

    /// The stages in the order that a flit meets them, then the loops.
    pub fn stages(&self, technology: &Technology) -> Vec<Stage> {
        let first_edge = self.steps.iter().position(|(_, step)| step.edges > 0);
        let (before, after) = self.steps.split_at(first_edge.map_or(0, |place| place + 1));
        let (mut stages, mut open) = (Vec::new(), Vec::new());
        for named @ (_, step) in after.iter().chain(before) {
            open.push(named);
            if step.edges > 0 {
                stages.push(Stage::chain(&std::mem::take(&mut open), technology));
            }
            if step.edges > 1 {
                stages.push(Stage::chain(&[named], technology));
            }
            if (1..step.pieces).contains(&step.edges) {
                open.push(named);
            }
        }
        stages.dedup();
        stages.extend(self.loops(technology));
        stages
    }

    fn loops(&self, technology: &Technology) -> impl Iterator<Item = Stage> {
        let loops = self.steps.iter().filter_map(|(name, step)| Some((name, step.feedback?)));
        let check = loops.clone().next_back().filter(|_| self.check_depth > 0.0);
        let check = check.map(|(name, gates)| (name, "credit", gates + self.check_depth));
        let priorities = loops.map(|(name, gates)| (name, "priority", gates));
        priorities.chain(check).map(|(name, state, gates)| {
            Stage::new(format!("{name} {state} loop"), gates, 0.0, technology)
        })
    }
}

/// The first of the slowest.
pub fn slowest(stages: &[Stage]) -> Option<&Stage> {
    stages.iter().min_by(|a, b| b.ps.0.total_cmp(&a.ps.0))
}
