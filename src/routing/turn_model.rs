//! Adaptive routing on a mesh that needs no second channel (Glass and Ni, 1992).

use super::{
    Alternative, Alternatives, DimensionOrder, Position, Route, RouteLogic, Routing, Selection,
};
use crate::base::packet::Header;

/// The steps that a packet must take before all others, so that no turn leads back into one.
#[derive(Debug, Clone, Copy)]
pub enum Turns {
    /// Those down the first dimension, of two.
    WestFirst,
    /// Those down any dimension.
    NegativeFirst,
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

    fn selection(&self) -> Selection {
        Selection::MostFree { escape: 0 }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let steps = || self.mesh.steps(at.switch, header.destination);
        let goes_first = |dimension: usize, up: bool| match self.turns {
            Turns::WestFirst => !up && dimension == 0,
            Turns::NegativeFirst => !up,
        };
        let is_bound = steps().any(|step| goes_first(step.dimension, step.up));
        steps()
            .filter(|step| goes_first(step.dimension, step.up) == is_bound)
            .map(|step| Alternative { route: Route::on_any_channel(step.output), hops: 0 })
            .collect()
    }
}
