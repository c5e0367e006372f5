//! Adaptive routing on a mesh that needs no second channel (Glass and Ni, 1992).

use super::dimension_order::Step;
use super::{
    Alternative, Alternatives, DimensionOrder, Position, Route, RouteLogic, Routing, Selection,
};
use crate::base::packet::Header;

/// The turns that are forbidden. East is up the first dimension, and north up the second.
#[derive(Debug, Clone, Copy)]
pub enum Turns {
    /// Those to the west.
    WestFirst,
    /// Those out of a northward run.
    NorthLast,
    /// Those from up any dimension to down another.
    NegativeFirst,
    /// Those out of an eastward run in even columns, and those to the west in odd ones (Chiu, 2000).
    OddEven,
}

/// Offers every step towards the destination that makes no forbidden turn necessary.
#[derive(Debug)]
pub struct TurnModel {
    pub mesh: DimensionOrder,
    pub turns: Turns,
}

impl Routing for TurnModel {
    fn logic(&self) -> RouteLogic {
        self.mesh.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let first = self.alternatives(at, header).first().map(|first| first.route);
        first.unwrap_or_else(|| self.mesh.route(at, header))
    }

    fn reads_channel(&self) -> bool {
        false
    }

    fn selection(&self) -> Selection {
        Selection::MostFree { escape: 0 }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let steps = || self.mesh.steps(at.switch, header.destination);
        let goes_first = |step: Step| match self.turns {
            Turns::WestFirst => !step.up && step.dimension == 0,
            Turns::NorthLast => !step.up || step.dimension == 0,
            Turns::NegativeFirst => !step.up,
            Turns::OddEven => self.suits_odd_even(at, header, step),
        };
        let is_bound = steps().any(goes_first);
        steps()
            .filter(|&step| goes_first(step) == is_bound)
            .map(|step| Alternative { route: Route::on_any_channel(step.output), hops: 0 })
            .collect()
    }
}

impl TurnModel {
    /// Whether a step may come next, for a packet that has both dimensions to cross.
    fn suits_odd_even(&self, at: Position, header: &Header, step: Step) -> bool {
        let [column, goal] = self.mesh.coordinates(at.switch, header.destination, 0);
        let is_even = column.is_multiple_of(2);
        match (step.dimension, goal > column) {
            // It could not turn in its destination's column.
            (0, true) => !(goal == column + 1 && goal.is_multiple_of(2)),
            (0, false) => true,
            // The input tells what the paper reads from the source's address.
            (_, true) => !is_even || column == 0 || at.input != self.mesh.ports(at.switch, 0)[0],
            (_, false) => is_even,
        }
    }
}
