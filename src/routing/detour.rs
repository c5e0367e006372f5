//! Routing by way of a random terminal's switch: Valiant, ROMM and UGAL.

use super::{
    Alternative, Alternatives, Band, Position, Route, RouteLogic, Routing, Selection, walk,
};
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{SwitchId, TerminalId};
use crate::topology::grid::Grid;
use crate::topology::{End, Graph, Shape, strides};

/// Where a source may draw its packet's `via` from.
#[derive(Debug, Clone)]
pub enum Waypoints {
    Anywhere,
    /// The smallest box of a grid that holds the packet's two ends, so that no hop is wasted.
    Between(Grid),
    /// All of each dimension in which the two ends differ.
    InCrossedDimensions(Grid),
}

impl Waypoints {
    fn grid(&self) -> Option<&Grid> {
        match self {
            Self::Anywhere => None,
            Self::Between(grid) | Self::InCrossedDimensions(grid) => Some(grid),
        }
    }
}

/// Goes to the switch of terminal `via` on one band, and on to the destination on a higher one.
#[derive(Debug)]
pub struct Detour {
    graph: Graph,
    legs: [Band; 2],
    waypoints: Waypoints,
    /// If the first switch may send a packet straight: what speaks for that, in flits times hops.
    bias: Option<u32>,
    /// Whether a packet that meets its destination's switch on the first leg leaves there, as under
    /// Valiant's routing on a flattened butterfly.
    stops_early: bool,
}

impl Detour {
    pub fn new(graph: &Graph, legs: [Band; 2], waypoints: Waypoints, bias: Option<u32>) -> Self {
        let stops_early = bias.is_none() && matches!(graph.shape(), Shape::GeneralizedHypercube(_));
        Self { graph: graph.clone(), legs, waypoints, bias, stops_early }
    }

    fn home(&self, terminal: TerminalId) -> SwitchId {
        self.graph.exit(terminal).0
    }

    fn outward(&self, at: Position, header: &Header) -> Route {
        let has_arrived = self.stops_early && at.switch == self.home(header.destination);
        if has_arrived || at.switch == self.home(header.via) {
            return self.onward(Position::fresh(at.switch), header);
        }
        self.legs[0].route(at, &Header { destination: header.via, ..*header })
    }

    fn onward(&self, at: Position, header: &Header) -> Route {
        match self.graph.exit(header.destination) {
            (switch, output) if switch == at.switch => Route::on_any_channel(output),
            _ => self.legs[1].route(at, header),
        }
    }

    /// For each dimension, the lowest coordinate and the side of the box that holds two terminals.
    fn sides(&self, grid: &Grid, ends: [TerminalId; 2]) -> impl Iterator<Item = (u32, u32)> {
        let [from, to] = ends.map(|end| grid.coordinates(self.home(end)));
        from.zip(to).zip(&grid.dims).enumerate().map(|(dimension, ((a, b), &size))| {
            match a.abs_diff(b) {
                1.. if matches!(self.waypoints, Waypoints::InCrossedDimensions(_)) => (0, size),
                span if grid.wraps(dimension) && 2 * span > size => (a.max(b), size - span + 1),
                span => (a.min(b), span + 1),
            }
        })
    }

    /// A terminal in that box, as far along each side as `pick` says.
    fn between(&self, grid: &Grid, ends: [TerminalId; 2], mut pick: impl FnMut(u32) -> u32) -> u32 {
        let axes = self.sides(grid, ends).zip(&grid.dims).zip(strides(&grid.dims));
        let switch =
            axes.map(|(((low, side), size), stride)| (low + pick(side)) % size * stride).sum();
        let mut reached = self.graph.links()[self.graph.outputs(switch)].iter().map(|link| link.to);
        let terminal = |end| if let End::Terminal(terminal) = end { Some(terminal) } else { None };
        reached.find_map(terminal).unwrap_or(ends[1])
    }

    fn hops(&self, from: SwitchId, destination: TerminalId) -> u32 {
        let (leg, header) = (&*self.legs[1].routing, Header { destination, ..Header::default() });
        walk(&self.graph, leg, Position::fresh(from), header).count() as u32 - 1
    }
}

impl Routing for Detour {
    fn logic(&self) -> RouteLogic {
        self.legs[0].routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        match (at.is_start(&self.graph), self.bias) {
            (true, None) => self.outward(Position::fresh(at.switch), header),
            (true, Some(_)) => self.onward(Position::fresh(at.switch), header),
            _ if self.legs[0].channels.contains(&at.channel) => self.outward(at, header),
            _ => self.onward(at, header),
        }
    }

    fn selection(&self) -> Selection {
        self.bias.map_or(Selection::Oblivious, |bias| Selection::ShortestQueue { bias })
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let Header { destination, via, .. } = *header;
        if self.bias.is_none() || !at.is_start(&self.graph) || at.switch == self.home(destination) {
            return Alternatives::new();
        }
        let here = Position::fresh(at.switch);
        let straight = (self.onward(here, header), self.hops(at.switch, destination));
        let round = self.hops(at.switch, via) + self.hops(self.home(via), destination);
        let ways = [straight, (self.outward(here, header), round)];
        ways.into_iter().map(|(route, hops)| Alternative { route, hops }).collect()
    }

    fn vias(&self) -> u32 {
        self.graph.terminals()
    }

    fn draw(&self, source: TerminalId, destination: TerminalId, stream: &mut Stream) -> u32 {
        let Some(grid) = self.waypoints.grid() else {
            return stream.below(self.graph.terminals());
        };
        self.between(grid, [source, destination], |side| stream.below(side))
    }

    fn possible_vias(&self, source: TerminalId, destination: TerminalId) -> Vec<u32> {
        let Some(grid) = self.waypoints.grid() else { return (0..self.vias()).collect() };
        let ends = [source, destination];
        let points = self.sides(grid, ends).map(|(_, side)| side).product();
        let via = |mut point: u32| {
            self.between(grid, ends, |side| {
                let digit = point % side;
                point /= side;
                digit
            })
        };
        (0..points).map(via).collect()
    }
}
