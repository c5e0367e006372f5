//! Dimension-order routing on a mesh or torus.

use super::{Position, Route, RouteLogic, Routing};
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::grid::Grid;
use crate::topology::{End, Graph};

/// Corrects the lowest wrong coordinate first, the shorter way round.
///
/// On a ring, packets that will cross its dateline (the link from the last switch to the first)
/// and packets that will not take different halves of the channels, chosen as they enter the ring.
/// Neither half closes a circle: one never uses the dateline, and the other, going the shorter
/// way, never passes through the switch opposite it.
#[derive(Debug)]
pub struct DimensionOrder {
    /// For each dimension, its length if it is a ring, or else 0.
    rings: Vec<u32>,
    /// For each switch, one for each dimension.
    axes: Vec<Axis>,
    /// For each terminal, the switch and output that reach it.
    exits: Vec<(SwitchId, Port)>,
    /// The lower and the upper channels. A single channel, where deadlock is no threat, is both.
    halves: [u64; 2],
    /// 1 if the header's `via` is a coin for when both ways round a ring are as long, or else 0.
    coin: u32,
    /// Whether a ring of three has a dateline too, which it does not need.
    splits_short_rings: bool,
}

/// Where a switch stands in one dimension, and its ports down and up that dimension.
#[derive(Debug, Clone, Copy)]
struct Axis {
    coordinate: u32,
    ports: [Port; 2],
}

/// A hop that brings one coordinate nearer.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub dimension: usize,
    pub up: bool,
    pub output: Port,
}

impl DimensionOrder {
    /// The virtual channels that keep this grid free of deadlock. No route takes two hops on a
    /// ring of three, so only longer rings need a dateline.
    pub fn channels_needed(grid: &Grid) -> u8 {
        if grid.torus && grid.dims.iter().any(|&size| size > 3) { 2 } else { 1 }
    }

    pub fn new(graph: &Graph, grid: &Grid, channels: u8) -> Self {
        let dimensions = grid.dims.len();
        let unwired = |coordinate| Axis { coordinate, ports: [Port::MAX; 2] };
        let mut axes = Vec::with_capacity(graph.switches() as usize * dimensions);
        axes.extend((0..graph.switches()).flat_map(|switch| grid.coordinates(switch)).map(unwired));
        for link in graph.links() {
            if let (End::Switch(from, output), End::Switch(to, input)) = (link.from, link.to)
                && let Some(dimension) = (0..dimensions).find(|&d| grid.next(from, d) == Some(to))
            {
                axes[from as usize * dimensions + dimension].ports[1] = output;
                // A two-way link has the same number as an input and as an output.
                axes[to as usize * dimensions + dimension].ports[0] = input;
            }
        }
        let lower_half = low_bits(channels.div_ceil(2));
        let ring = |dimension| if grid.wraps(dimension) { grid.dims[dimension] } else { 0 };
        Self {
            rings: (0..dimensions).map(ring).collect(),
            axes,
            exits: graph.exits(),
            halves: if channels > 1 { [lower_half, !lower_half] } else { [u64::MAX; 2] },
            coin: 0,
            splits_short_rings: false,
        }
    }

    /// Each packet's source settles its ties, by a coin.
    pub fn with_random_ties(self) -> Self {
        let has_ties = self.rings.iter().any(|&size| size > 0 && size % 2 == 0);
        Self { coin: has_ties.into(), ..self }
    }

    pub fn splitting_short_rings(self, splits_short_rings: bool) -> Self {
        Self { splits_short_rings, ..self }
    }

    /// Corrects the highest wrong coordinate first.
    pub fn backwards(mut self) -> Self {
        self.axes.chunks_mut(self.rings.len()).for_each(<[_]>::reverse);
        self.rings.reverse();
        self
    }

    /// One for each wrong coordinate.
    pub fn steps(&self, switch: SwitchId, destination: TerminalId) -> impl Iterator<Item = Step> {
        let goal = self.axes(self.exits[destination as usize].0);
        let axes = self.axes(switch).iter().zip(goal).zip(&self.rings).enumerate();
        axes.filter(|(_, ((here, there), _))| here.coordinate != there.coordinate).map(
            |(dimension, ((here, there), &ring))| {
                let up = goes_up(here.coordinate, there.coordinate, ring, (goal, 0));
                Step { dimension, up, output: here.ports[usize::from(up)] }
            },
        )
    }

    #[inline(always)]
    fn axes(&self, switch: SwitchId) -> &[Axis] {
        &self.axes[switch as usize * self.rings.len()..][..self.rings.len()]
    }

    fn round_ring(&self, at: Position, here: Axis, size: u32, tie: Tie, there: u32) -> Route {
        let direct_is_up = there > here.coordinate;
        let up = goes_up(here.coordinate, there, size, tie);
        let output = here.ports[usize::from(up)];
        if size <= 3 && !self.splits_short_rings {
            return Route::on_any_channel(output);
        }
        let already_on_ring = at.input == here.ports[usize::from(!up)];
        let lower = if already_on_ring {
            self.halves[0] >> at.channel & 1 == 1
        } else {
            up == direct_is_up
        };
        Route { output, channels: self.halves[usize::from(!lower)] }
    }
}

/// What settles a tie: the destination's coordinates, and a coin.
type Tie<'a> = (&'a [Axis], u32);

/// The shorter way along a row, or round a ring of some size.
#[inline]
fn goes_up(here: u32, there: u32, ring: u32, (goal, coin): Tie) -> bool {
    let direct = there.abs_diff(here);
    if 2 * direct == ring {
        // Both ways are as long, so destinations share them.
        goal.iter().map(|axis| axis.coordinate).sum::<u32>() % 2 == coin
    } else {
        (there > here) == (ring == 0 || 2 * direct < ring)
    }
}

impl Routing for DimensionOrder {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: self.rings.len() as u32 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (last_switch, exit) = self.exits[header.destination as usize];
        let goal = self.axes(last_switch);
        for ((here, there), &ring) in self.axes(at.switch).iter().zip(goal).zip(&self.rings) {
            if here.coordinate != there.coordinate {
                return match ring {
                    0 => Route::on_any_channel(
                        here.ports[usize::from(there.coordinate > here.coordinate)],
                    ),
                    size => {
                        let tie = (goal, header.via & self.coin);
                        self.round_ring(at, *here, size, tie, there.coordinate)
                    }
                };
            }
        }
        Route::on_any_channel(exit)
    }

    fn vias(&self) -> u32 {
        1 + self.coin
    }

    fn draw(&self, _: TerminalId, _: TerminalId, stream: &mut Stream) -> u32 {
        stream.below(self.vias())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(
        graph: &Graph,
        routing: &dyn Routing,
        from: u32,
        destination: u32,
    ) -> Vec<(u32, Route)> {
        super::super::hops(graph, routing, from, Header { destination, ..Header::default() })
    }

    fn routed(dims: &[u32], torus: bool) -> (Grid, Graph, DimensionOrder) {
        let grid = Grid { dims: dims.to_vec(), torus };
        let graph = grid.graph();
        let routing = DimensionOrder::new(&graph, &grid, 2);
        (grid, graph, routing)
    }

    #[test]
    fn the_first_dimension_is_corrected_first() {
        let (_, graph, routing) = routed(&[3, 3], false);
        let switches: Vec<_> = walk(&graph, &routing, 8, 0).iter().map(|hop| hop.0).collect();
        assert_eq!(switches, [7, 6, 3, 0]);
    }

    #[test]
    fn every_route_is_shortest() {
        for torus in [false, true] {
            let (grid, graph, routing) = routed(&[4, 1, 2, 5, 3], torus);
            for source in 0..grid.switches() {
                for destination in 0..grid.switches() {
                    let apart = grid.coordinates(source).zip(grid.coordinates(destination));
                    let shortest = apart.zip(&grid.dims).map(|((a, b), &size)| {
                        if torus { a.abs_diff(b).min(size - a.abs_diff(b)) } else { a.abs_diff(b) }
                    });
                    let hops = walk(&graph, &routing, source, destination).len();
                    assert_eq!(hops, shortest.sum::<u32>() as usize);
                }
            }
        }
    }

    #[test]
    fn a_packet_that_crosses_the_dateline_keeps_to_the_upper_half() {
        let (_, graph, routing) = routed(&[8], true);
        let halves = |source, destination| -> Vec<u64> {
            walk(&graph, &routing, source, destination)
                .iter()
                .map(|hop| hop.1.channels & 3)
                .collect()
        };
        assert_eq!(halves(6, 1), [2, 2, 2]);
        assert_eq!(halves(1, 6), [2, 2, 2]);
        assert_eq!(halves(2, 5), [1, 1, 1]);
    }
}
