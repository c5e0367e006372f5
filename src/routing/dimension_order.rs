//! Dimension-order routing on a mesh or torus.

use std::hint::select_unpredictable;

use super::{Position, Route, RouteLogic, Routing};
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{Port, SwitchId, TerminalId, bits_for};
use crate::topology::grid::Grid;
use crate::topology::{End, Graph};

/// Corrects one coordinate after another, the shorter way round.
///
/// On a ring, packets that will cross its dateline (the link from the last switch to the first)
/// and packets that will not take different halves of the channels, chosen as they enter the ring.
/// Neither half closes a dependency cycle: one never uses the dateline, and the other, going the shorter
/// way, never passes through the switch opposite it.
#[derive(Debug)]
pub struct DimensionOrder {
    /// In the order in which they are corrected.
    axes: Vec<Axis>,
    /// For each bit of an address, the field that it is in.
    fields: [Field; u64::BITS as usize],
    /// By switch. An address has a field for each coordinate, the first in its lowest bits.
    addresses: Vec<u64>,
    /// For each switch and axis, the ports down and up.
    ports: Vec<[Port; 2]>,
    /// By terminal: its switch's address and, above `ADDRESS_BITS`, the output that reaches it.
    exits: Vec<u64>,
    /// The lower and the upper channels. A single channel, where deadlock is no threat, is both.
    halves: [u64; 2],
    /// The bits of the header's `via`: coins for when both ways round a ring are as long.
    coins: u32,
    /// Whether a ring of three has a dateline too, which it does not need.
    splits_short_rings: bool,
}

/// A field takes less than a bit more than its share of the 24 that number the switches.
const ADDRESS_BITS: u32 = u64::BITS - Port::BITS;

#[derive(Debug, Clone, Copy)]
struct Axis {
    shift: u32,
    mask: u32,
    /// Its length if it is a ring, or else 0.
    ring: u32,
}

/// An axis as the routing of a mesh needs it.
#[derive(Debug, Clone, Copy, Default)]
struct Field {
    bits: u64,
    /// Its place in `axes`.
    axis: u32,
    is_ring: bool,
}

impl Axis {
    #[inline(always)]
    fn coordinate(self, address: u64) -> u32 {
        (address >> self.shift) as u32 & self.mask
    }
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
        Self::in_order(graph, grid, channels, &Vec::from_iter(0..grid.dims.len()))
    }

    /// `order` has each dimension once.
    pub fn in_order(graph: &Graph, grid: &Grid, channels: u8, order: &[usize]) -> Self {
        let (mut axes, mut fields, mut shift) = (Vec::new(), [Field::default(); _], 0);
        let mut shifts = vec![0; order.len()];
        for &dimension in order {
            let (size, bits) = (grid.dims[dimension], bits_for(grid.dims[dimension] as usize));
            let ring = if grid.wraps(dimension) { size } else { 0 };
            let field = Field {
                bits: ((1 << bits) - 1) << shift,
                axis: axes.len() as u32,
                is_ring: ring > 0,
            };
            fields[shift as usize..ADDRESS_BITS as usize].fill(field);
            axes.push(Axis { shift, mask: (1 << bits) - 1, ring });
            shifts[dimension] = shift;
            shift += bits;
        }
        let field = |(coordinate, shift): (u32, &u32)| u64::from(coordinate) << shift;
        let address = |switch| grid.coordinates(switch).zip(&shifts).map(field).sum();
        let addresses: Vec<u64> = (0..graph.switches()).map(address).collect();
        let mut ports = vec![[Port::MAX; 2]; addresses.len() * order.len()];
        for link in graph.links() {
            if let (End::Switch(from, output), End::Switch(to, input)) = (link.from, link.to)
                && let Some(axis) = order.iter().position(|&it| grid.next(from, it) == Some(to))
            {
                ports[from as usize * order.len() + axis][1] = output;
                // A two-way link has the same number as an input and as an output.
                ports[to as usize * order.len() + axis][0] = input;
            }
        }
        let exit = |(switch, output): (SwitchId, Port)| {
            addresses[switch as usize] | u64::from(output) << ADDRESS_BITS
        };
        let lower_half = low_bits(channels.div_ceil(2));
        Self {
            exits: graph.exits().into_iter().map(exit).collect(),
            axes,
            fields,
            addresses,
            ports,
            halves: if channels > 1 { [lower_half, !lower_half] } else { [u64::MAX; 2] },
            coins: 0,
            splits_short_rings: false,
        }
    }

    /// Each packet's source settles its ties, by so many coins, which the axes take in turn.
    pub fn with_random_ties(self, coins: u32) -> Self {
        let has_ties = self.axes.iter().any(|axis| axis.ring > 0 && axis.ring % 2 == 0);
        Self { coins: if has_ties { coins.min(self.axes.len() as u32) } else { 0 }, ..self }
    }

    pub fn splitting_short_rings(self, splits_short_rings: bool) -> Self {
        Self { splits_short_rings, ..self }
    }

    /// One for each wrong coordinate.
    pub fn steps(&self, switch: SwitchId, destination: TerminalId) -> impl Iterator<Item = Step> {
        let (address, goal) = (self.addresses[switch as usize], self.exits[destination as usize]);
        self.axes.iter().enumerate().filter_map(move |(dimension, &axis)| {
            let (here, there) = (axis.coordinate(address), axis.coordinate(goal));
            let up = (here != there).then(|| self.goes_up(axis, here, goal, 0))?;
            Some(Step { dimension, up, output: self.ports(switch, dimension)[usize::from(up)] })
        })
    }

    /// Where a switch, and that of a destination, stand along an axis.
    pub(super) fn coordinates(&self, switch: SwitchId, goal: TerminalId, axis: usize) -> [u32; 2] {
        [self.addresses[switch as usize], self.exits[goal as usize]]
            .map(|it| self.axes[axis].coordinate(it))
    }

    #[inline(always)]
    pub(super) fn ports(&self, switch: SwitchId, axis: usize) -> [Port; 2] {
        self.ports[switch as usize * self.axes.len() + axis]
    }

    /// The shorter way along a row, or round a ring.
    #[inline]
    fn goes_up(&self, axis: Axis, here: u32, goal: u64, coin: u32) -> bool {
        let there = axis.coordinate(goal);
        let direct = there.abs_diff(here);
        if 2 * direct == axis.ring {
            // Both ways are as long, so destinations share them.
            self.axes.iter().map(|axis| axis.coordinate(goal)).sum::<u32>() % 2 == coin
        } else {
            (there > here) == (axis.ring == 0 || 2 * direct < axis.ring)
        }
    }

    #[inline(never)]
    fn round_ring(&self, at: Position, header: &Header, dimension: usize) -> Route {
        let (axis, ports) = (self.axes[dimension], self.ports(at.switch, dimension));
        let here = axis.coordinate(self.addresses[at.switch as usize]);
        let goal = self.exits[header.destination as usize];
        let coin = (dimension as u32).checked_rem(self.coins).map_or(0, |it| header.via >> it & 1);
        let up = self.goes_up(axis, here, goal, coin);
        let output = ports[usize::from(up)];
        if axis.ring <= 3 && !self.splits_short_rings {
            return Route::on_any_channel(output);
        }
        let already_on_ring = at.input == ports[usize::from(!up)];
        let lower = if already_on_ring {
            self.halves[0] >> at.channel & 1 == 1
        } else {
            up == (axis.coordinate(goal) > here)
        };
        Route { output, channels: self.halves[usize::from(!lower)] }
    }
}

impl Routing for DimensionOrder {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: self.axes.len() as u32 }
    }

    #[inline]
    fn route(&self, at: Position, header: &Header) -> Route {
        let (here, goal) =
            (self.addresses[at.switch as usize], self.exits[header.destination as usize]);
        let first_wrong = (here ^ goal).trailing_zeros();
        let Field { bits, axis, is_ring } = self.fields[(first_wrong % u64::BITS) as usize];
        let has_arrived = first_wrong >= ADDRESS_BITS;
        if is_ring & !has_arrived {
            return self.round_ring(at, header, axis as usize);
        }
        let up = goal & bits > here & bits;
        let onward = self.ports.as_flattened()
            [2 * (at.switch as usize * self.axes.len() + axis as usize) + usize::from(up)];
        Route::on_any_channel(select_unpredictable(
            has_arrived,
            (goal >> ADDRESS_BITS) as Port,
            onward,
        ))
    }

    fn vias(&self) -> u32 {
        1 << self.coins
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
    fn a_coin_for_each_ring_spreads_a_double_tie_over_four_paths() {
        for (coins, expected) in [(0, 1), (1, 2), (3, 4)] {
            let (_, graph, routing) = routed(&[4, 4], true);
            let routing = routing.with_random_ties(coins);
            let path = |via| {
                let header = Header { destination: 10, via, ..Header::default() };
                let hops = super::super::hops(&graph, &routing, 0, header);
                hops.iter().map(|hop| hop.0).collect::<Vec<_>>()
            };
            let paths: std::collections::BTreeSet<_> = (0..routing.vias()).map(path).collect();
            assert_eq!(paths.len(), expected);
        }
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
