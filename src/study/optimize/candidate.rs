//! What is known of one design of the space.

use serde::Serialize;

use super::goal::{Figures, Goal};
use crate::analysis::estimate::Estimate;

#[derive(Debug, Clone, Default)]
pub struct Candidate {
    /// Once it is simulated, the means over the search's seeds.
    pub figures: Figures,
    pub flaw: Option<Flaw>,
    pub stage: Stage,
    /// The share by which an analytic bound shows it to fall short, if one does.
    pub beyond_bound: f64,
    pub confirmation: Option<Confirmation>,
}

/// How far a design has been examined. Each stage costs more than the one before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Priced,
    /// By the proof of freedom from deadlock, and the analytic bounds.
    Screened,
    Simulated,
}

/// What keeps a design from winning, whatever its figures. From the least grave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    /// The budget ended before it could be run on fresh seeds, and another design was.
    Unconfirmed,
    FailsOnFreshSeeds,
    NotConverged,
    Saturated,
    LacksAFigure,
    /// An analytic bound shows that it saturates, or misses a limit.
    BeyondBound,
    OverPackageLimit,
    WrongResult,
    CanDeadlock,
    Invalid,
}

/// A design's runs on seeds that the search did not use.
#[derive(Debug, Clone)]
pub struct Confirmation {
    pub seeds: usize,
    /// If not, one seed gave the search's own results, and no more were run.
    pub is_random: bool,
    pub estimates: Vec<Option<Estimate>>,
    pub holds: bool,
}

impl Candidate {
    /// Whether nothing is known against it.
    pub fn may_meet(&self, goal: &Goal) -> bool {
        self.flaw.is_none() && goal.admits(&self.figures)
    }

    pub fn meets(&self, goal: &Goal) -> bool {
        self.stage == Stage::Simulated && self.may_meet(goal)
    }
}
