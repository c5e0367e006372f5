//! Routing in a network of subnetworks, each of which keeps its own routing.
//!
//! A packet in its destination's subnetwork follows that subnetwork's routing. Elsewhere it takes
//! only the turns that the local routing takes. Those close no cycle, so every cycle of channel
//! dependencies has a *boundary turn*: one onto or off a link that belongs to no subnetwork. Enough
//! of those are prohibited to break all cycles. With spare virtual channels the network has several
//! *layers*, and a packet may take a prohibited turn by moving up a layer.

mod balance;
mod choice;
mod dependencies;
mod prohibition;

use balance::Balanced;
use choice::choose;
use dependencies::Dependencies;
pub use dependencies::Member;

use super::channels::Layers;
use super::{Position, Route, Routing, Search};
use crate::base::Port;
use crate::base::mask::ones;
use crate::base::packet::Header;
use crate::topology::{End, Graph, LinkId};

/// Of 4 bytes each: 512 MiB.
const MAX_ENTRIES: u64 = 1 << 27;
/// Further tables are tried only while one takes at most this many steps of search.
const AFFORDABLE_STEPS: u64 = 1 << 25;

/// A table with an entry for each destination and each place where a head can be.
#[derive(Debug)]
pub struct Hierarchical {
    graph: Graph,
    channels: u8,
    layers: u8,
    /// Whether it is as good as one routing of the whole: there are no boundary turns, or all keep
    /// to dimension order.
    pub is_seamless: bool,
    /// Whether packets that enter a subnetwork must share channels with those that queue to leave
    /// it: there is one layer, or the subnetworks' own classes leave too few for a layer each.
    pub is_cramped: bool,
    /// By link.
    links: Vec<Classes>,
    /// The resources of one layer.
    resources: usize,
    /// For each destination: the resources of each layer, and then the switches.
    entries: Vec<Entry>,
    /// The cycles for which the busiest hop is taken when each terminal sends a flit to each.
    pub busiest: f64,
}

/// A link's virtual channels in one layer, as the classes that its subnetwork's routing tells apart.
#[derive(Debug, Clone, Copy, Default)]
struct Classes {
    /// The number of the first among all resources. Parallel links share theirs.
    first: u32,
    count: u8,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    output: Port,
    /// A bit for each class of each layer.
    classes: u16,
}

/// How long links take.
#[derive(Clone, Copy)]
pub struct Timing<'a> {
    /// The `cycles` of a link that has none of its own.
    pub link_cycles: u16,
    /// The cycles for which a flit has a link.
    pub beats: &'a dyn Fn(LinkId) -> f64,
}

/// Why there is no such routing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shortfall {
    TooLarge,
    /// Some terminals are left apart. More channels might join them.
    Channels,
}

impl Hierarchical {
    /// Further layers would seldom shorten a path, and each makes the table larger.
    pub const MAX_LAYERS: u8 = 4;

    pub fn new(
        graph: &Graph,
        members: &[Member],
        channels: u8,
        timing: Timing,
    ) -> Result<Self, Shortfall> {
        let network = Dependencies::new(graph, members, timing).ok_or(Shortfall::TooLarge)?;
        let classes = members.iter().map(|member| member.classes).max().unwrap_or(1);
        let terminals = u64::from(graph.terminals());
        let steps = |layers: u8| terminals * network.size() * u64::from(layers);
        let entries = |layers: u8| terminals * network.states(layers) as u64;
        let fits =
            |&layers: &u8| entries(layers) <= MAX_ENTRIES && steps(layers) <= Search::MAX_STEPS;
        let most =
            (channels / classes).min(if network.has_boundary() { Self::MAX_LAYERS } else { 1 });
        let most = (1..=most).rev().find(fits).ok_or(Shortfall::TooLarge)?;

        let is_thorough = steps(most) <= AFFORDABLE_STEPS;
        let (found, is_seamless) =
            choose(&network, most, is_thorough).ok_or(Shortfall::Channels)?;
        let Balanced { layers, entries, busiest, subnetworks, .. } = found;
        let is_cramped = layers < subnetworks && (layers == 1 || classes > 1);
        let (graph, resources, links) = (graph.clone(), network.resources(), network.links);
        Ok(Self {
            graph,
            channels,
            layers,
            is_seamless,
            is_cramped,
            links,
            resources,
            entries,
            busiest,
        })
    }

    fn classes_of(&self, link: LinkId) -> Layers {
        Layers::new(self.channels, self.layers * self.links[link].count)
    }

    /// The place of a head's entry among those of its destination.
    fn state(&self, at: Position) -> usize {
        if at.is_start(&self.graph) {
            return usize::from(self.layers) * self.resources + at.switch as usize;
        }
        let link = self.graph.reaching(End::Switch(at.switch, at.input));
        let (Classes { first, count }, class) =
            (self.links[link], self.classes_of(link).of(at.channel));
        usize::from(class / count) * self.resources + first as usize + usize::from(class % count)
    }
}

impl Routing for Hierarchical {
    fn table_bytes(&self) -> usize {
        size_of_val(&*self.entries)
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let row = usize::from(self.layers) * self.resources + self.graph.switches() as usize;
        let Entry { output, classes } =
            self.entries[header.destination as usize * row + self.state(at)];
        if classes == 0 {
            return Route::on_any_channel(output);
        }
        let of_link = self.classes_of(self.graph.leaving(End::Switch(at.switch, output)));
        let masks = ones(classes.into()).map(|class| of_link.mask(class as u8..class as u8 + 1));
        Route { output, channels: masks.fold(0, |all, mask| all | mask) }
    }
}
