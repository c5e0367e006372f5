//! Cuts a flit's path into pipeline stages.

use serde::Serialize;

use crate::component::cost::{Figure, Joint, Step, Technology};

impl Step {
    /// The gates that a signal from its own registers has passed when it starts.
    fn lead(&self) -> f64 {
        if let Joint::Read { from_slots } = self.joint { from_slots } else { 0.0 }
    }

    /// When one piece ends, if the steps before it end after `start` gates.
    fn end(&self, start: f64) -> f64 {
        let ahead = if let Joint::Overlapped { ahead } = self.joint { ahead } else { 0.0 };
        let pieces = f64::from(self.pieces);
        start.max(self.lead() + ahead / pieces) + (self.gates - ahead) / pieces
    }

    fn piece_ps(&self, technology: &Technology) -> f64 {
        delay_ps(self.gates + self.lead(), self.wire_mm, technology) / f64::from(self.pieces)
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
    /// With those flip-flops, and for as many times as it works in a cycle of the links.
    pub ps: Figure,
}

impl Stage {
    fn new(name: String, gates: f64, wire_mm: f64, ticks: f64, technology: &Technology) -> Self {
        let ps = ticks * delay_ps(gates + technology.flip_flop_depth, wire_mm, technology);
        let name = if ticks > 1.0 { format!("{name} x{ticks}") } else { name };
        Self { name, gates: Figure(gates), wire_mm: Figure(wire_mm), ps: Figure(ps) }
    }

    /// One piece of each step, in a row.
    fn chain(steps: &[&Leg], technology: &Technology) -> Self {
        let names: Vec<_> = steps.iter().map(|leg| leg.name.as_str()).collect();
        let (mut gates, mut beside, mut wire_mm, mut ticks) = (0.0_f64, 0.0_f64, 0.0, 1.0_f64);
        for Leg { step, ticks: own_ticks, .. } in steps {
            let end = step.end(gates);
            *if step.joint == Joint::Beside { &mut beside } else { &mut gates } = end;
            wire_mm += step.wire_mm / f64::from(step.pieces);
            ticks = ticks.max(*own_ticks);
        }
        Self::new(names.join(" + "), gates.max(beside), wire_mm, ticks, technology)
    }
}

#[derive(Debug)]
struct Leg {
    name: String,
    step: Step,
    /// How often it works in a cycle of the links.
    ticks: f64,
}

/// A flit's way through a switch and down a link, to the same point of the next switch.
#[derive(Debug, Default)]
pub struct Path {
    steps: Vec<Leg>,
    /// What checking and spending a credit adds to the last loop on the way.
    pub check_depth: f64,
}

impl Path {
    /// Of a component's instances, the slowest stands for all.
    pub fn add(&mut self, component: &str, step: Step, technology: &Technology) {
        let known = |name: &str| name.strip_prefix(component) == Some(step.action);
        let slowness = |step: &Step| (step.piece_ps(technology), -i32::from(step.edges));
        let Some(leg) = self.steps.iter_mut().find(|leg| known(&leg.name)) else {
            let name = format!("{component}{}", step.action);
            return self.steps.push(Leg { name, step, ticks: 1.0 });
        };
        if slowness(&step) > slowness(&leg.step) {
            leg.step = step;
        }
    }

    /// Puts all from the read of the first queue to that of the last on a faster clock.
    pub fn speed_up(&mut self, ticks: f64) {
        let is_read = |leg: &Leg| matches!(leg.step.joint, Joint::Read { .. });
        let first = self.steps.iter().position(is_read).unwrap_or_default();
        let last = self.steps.iter().rposition(is_read).unwrap_or_default();
        self.steps[first..last].iter_mut().for_each(|leg| leg.ticks = ticks);
    }

    /// The stages in the order that a flit meets them, then the loops.
    pub fn stages(&self, technology: &Technology) -> Vec<Stage> {
        let first_edge = self.steps.iter().position(|leg| leg.step.edges > 0);
        let (before, after) = self.steps.split_at(first_edge.map_or(0, |place| place + 1));
        let (mut stages, mut open) = (Vec::new(), Vec::new());
        for named @ Leg { step, .. } in after.iter().chain(before) {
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
        let loops = self.steps.iter().enumerate().filter_map(|(place, leg)| {
            let filter = self.steps[..place].last().filter(|it| it.step.joint == Joint::Filter);
            Some((leg, leg.step.feedback? + filter.map_or(0.0, |it| it.step.gates)))
        });
        let check = loops.clone().next_back().filter(|_| self.check_depth > 0.0);
        let check = check.map(|(leg, gates)| (leg, "credit", gates + self.check_depth));
        let priorities = loops.map(|(leg, gates)| (leg, "priority", gates));
        priorities.chain(check).map(|(Leg { name, ticks, .. }, state, gates)| {
            Stage::new(format!("{name} {state} loop"), gates, 0.0, *ticks, technology)
        })
    }
}

/// The first of the slowest.
pub fn slowest(stages: &[Stage]) -> Option<&Stage> {
    stages.iter().min_by(|a, b| b.ps.0.total_cmp(&a.ps.0))
}
