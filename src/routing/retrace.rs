//! Leads a reply back along its request's path, in the mirror of a network.

use super::{Position, Route, RouteLogic, Routing, start, walk};
use crate::base::Vc;
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::topology::{End, Graph};

/// A reply takes channels that its request could have taken, in reverse. Its dependencies are then
/// those of requests turned round, and close a dependency cycle only if those do.
#[derive(Debug)]
pub struct Retrace {
    /// Those of the requests.
    pub graph: Graph,
    pub routing: std::sync::Arc<dyn Routing>,
    pub channels: u8,
}

impl Routing for Retrace {
    /// A request gathers the inputs that it passes, and its reply reads them off.
    fn logic(&self) -> RouteLogic {
        RouteLogic::Tag
    }

    fn route(&self, at: Position, reply: &Header) -> Route {
        let request = Header { destination: reply.source, source: reply.destination, ..*reply };
        let first = start(&self.graph, request.source);
        if first.switch == at.switch {
            return Route::on_any_channel(first.input);
        }
        let all = low_bits(self.channels);
        let (mut back, mut usual, mut is_free) =
            (Route::on_any_channel(Route::NOWHERE), None, true);
        for (link, Route { channels, .. }) in walk(&self.graph, &*self.routing, first, request) {
            let End::Switch(switch, input) = self.graph.links()[link].to else { break };
            let channels = channels & all;
            if switch == at.switch {
                back = Route { output: input, channels };
            }
            is_free &= *usual.get_or_insert(channels) == channels;
            if is_free && channels.count_ones() > 1 {
                let onward = |channel: u32| {
                    self.routing.route(Position { switch, input, channel: channel as Vc }, &request)
                };
                is_free = onward(channels.trailing_zeros()) == onward(channels.ilog2());
            }
        }
        // Unless every hop offers the same channels whichever came before, only the walk's are known to fit.
        let lowest = back.channels & back.channels.wrapping_neg();
        if is_free { back } else { Route { channels: lowest, ..back } }
    }
}
