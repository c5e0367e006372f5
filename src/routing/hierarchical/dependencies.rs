//! The channel dependency graph of the subnetworks' own routings, with every boundary turn added.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Classes, Timing};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId};
use crate::routing::{Position, Routing, Search};
use crate::topology::{End, Graph, LinkId, Subnetwork};

/// A subnetwork that keeps its own routing.
#[derive(Debug, Clone)]
pub struct Member<'a> {
    pub placed: &'a Subnetwork,
    /// Built for as few virtual channels as it needs, each of which stands for a class of them.
    pub routing: Arc<dyn Routing>,
    pub classes: u8,
}

/// Where a head can be. The first nodes are the *resources*, each a class of a link's virtual
/// channels. Then comes a node for each switch, at which its terminals' packets start.
#[derive(Debug, Clone)]
pub struct Node {
    pub switch: SwitchId,
    /// The link by which it came, which is the first of its parallel ones, and its class on that.
    pub resource: Option<(LinkId, u8)>,
    /// The input in its subnetwork's own numbers, if the link is one of the subnetwork's.
    own_input: Option<Port>,
    /// The one coordinate in which the link's ends differ, if both stand in grids.
    dimension: Option<usize>,
    /// The resources that it may ask for next, in rising order.
    pub nexts: Vec<u32>,
}

pub struct Dependencies<'a> {
    pub graph: &'a Graph,
    pub timing: Timing<'a>,
    members: &'a [Member<'a>],
    /// By switch, its place in `members`.
    homes: Vec<Option<usize>>,
    /// For each member, the link of the whole network that each of its own hops is.
    own_links: Vec<Vec<Option<LinkId>>>,
    /// By link: the links that it stands for. Only the first of parallel links has any.
    pub parallel: Vec<Vec<LinkId>>,
    /// By link: the flits that those carry in a cycle.
    pub rates: Vec<f64>,
    pub links: Vec<Classes>,
    pub nodes: Vec<Node>,
    /// By switch, the terminals that send to it.
    pub senders: Vec<f64>,
    pub boundary_turns: Vec<(u32, u32)>,
}

/// The link and the classes to which a subnetwork's own routing holds a head.
pub type OwnStep = Option<(LinkId, u64)>;

impl<'a> Dependencies<'a> {
    /// `None` if it is too large to search.
    pub fn new(graph: &'a Graph, members: &'a [Member<'a>], timing: Timing<'a>) -> Option<Self> {
        let turns = |switch| (graph.inputs(switch).len() * graph.outputs(switch).len()) as u64;
        let turns: u64 = (0..graph.switches()).map(turns).sum();
        if turns.saturating_mul(graph.terminals().into()) > Search::MAX_STEPS {
            return None;
        }
        let mut network = Self::unjoined(graph, members, timing);
        (0..members.len()).for_each(|member| network.add_own_turns(member));
        network.add_boundary_turns();
        network.find_dimensions();
        let steps = network.size().saturating_mul(network.boundary_turns.len() as u64);
        (steps <= Search::MAX_STEPS).then_some(network)
    }

    fn unjoined(graph: &'a Graph, members: &'a [Member], timing: Timing<'a>) -> Self {
        let (count, firsts) = (graph.links().len(), graph.first_parallel_links());
        let (mut parallel, mut rates) = (vec![Vec::new(); count], vec![0.0; count]);
        let mut by_ends = HashMap::new();
        for (link, &first) in firsts.iter().enumerate() {
            if let Some(hop) = graph.links()[link].hop() {
                by_ends.insert(hop, first);
                parallel[first].push(link);
                rates[first] += 1.0 / (timing.beats)(link);
            }
        }
        let mut homes = vec![None; graph.switches() as usize];
        let (mut own_links, mut own_ends) = (Vec::new(), vec![None; count]);
        for (home, Member { placed, classes, .. }) in members.iter().enumerate() {
            let first = placed.first_switch;
            homes[first as usize..][..placed.graph.switches() as usize].fill(Some(home));
            let mut links = Vec::new();
            for own in placed.graph.links() {
                let link = own.hop().map(|(from, to)| by_ends[&(first + from, first + to)]);
                if let (Some(link), End::Switch(_, input)) = (link, own.to) {
                    own_ends[link] = Some((input, *classes));
                }
                links.push(link);
            }
            own_links.push(links);
        }
        let (mut nodes, mut links) = (Vec::new(), Vec::<Classes>::new());
        let node = |switch, resource, own_input| Node {
            switch,
            resource,
            own_input,
            dimension: None,
            nexts: vec![],
        };
        for (link, &first) in firsts.iter().enumerate() {
            links.push(match graph.links()[link].hop() {
                None => Classes::default(),
                Some(_) if first != link => links[first],
                Some((_, to)) => {
                    let (input, count) = own_ends[link].unzip();
                    let classes = Classes { first: nodes.len() as u32, count: count.unwrap_or(1) };
                    nodes.extend((0..classes.count).map(|it| node(to, Some((link, it)), input)));
                    classes
                }
            });
        }
        nodes.extend((0..graph.switches()).map(|switch| node(switch, None, None)));
        let mut senders = vec![0.0; graph.switches() as usize];
        (0..graph.terminals()).for_each(|it| senders[graph.entry(it).0 as usize] += 1.0);
        let boundary_turns = Vec::new();
        Self {
            graph,
            timing,
            members,
            homes,
            own_links,
            parallel,
            rates,
            links,
            nodes,
            senders,
            boundary_turns,
        }
    }

    /// Follows a subnetwork's routing from each of its switches to each of its terminals.
    fn add_own_turns(&mut self, member: usize) {
        let Subnetwork { graph, first_switch, first_terminal } = self.members[member].placed;
        let mut seen = vec![None; self.nodes.len()];
        for destination in (*first_terminal..).take(graph.terminals() as usize) {
            let starts = (*first_switch..).take(graph.switches() as usize);
            let mut pending: Vec<_> = starts.map(|switch| self.start(switch)).collect();
            while let Some(node) = pending.pop() {
                let Some((link, classes)) = self.own_step(node, member, destination) else {
                    continue;
                };
                let first = self.links[link].first;
                for next in ones(classes).map(|class| first + class as u32) {
                    self.add(node, next);
                    if seen[next as usize].replace(destination) != Some(destination) {
                        pending.push(next as usize);
                    }
                }
            }
        }
    }

    fn add_boundary_turns(&mut self) {
        for node in 0..self.nodes.len() {
            let Node { switch, resource, own_input, .. } = self.nodes[node];
            for link in self.graph.outputs(switch) {
                let Classes { first, count } = self.links[link];
                for next in first..first + u32::from(count) {
                    let is_own = own_input.and(self.nodes[next as usize].own_input).is_some();
                    let came_from = resource.and_then(|it| self.graph.links()[it.0].hop());
                    let turns_back = came_from == Some((self.nodes[next as usize].switch, switch));
                    if !is_own && !turns_back && self.add(node, next) && resource.is_some() {
                        self.boundary_turns.push((node as u32, next));
                    }
                }
            }
        }
    }

    fn find_dimensions(&mut self) {
        let grids: Vec<_> =
            self.members.iter().map(|it| it.placed.graph.shape().lattice()).collect();
        let coordinates = |switch: SwitchId| {
            let home = self.homes[switch as usize]?;
            Some(grids[home].as_ref()?.coordinates(switch - self.members[home].placed.first_switch))
        };
        for node in &mut self.nodes {
            let hop = node.resource.and_then(|(link, _)| self.graph.links()[link].hop());
            let ends = hop.and_then(|(from, to)| Some(coordinates(from)?.zip(coordinates(to)?)));
            node.dimension = ends.and_then(|it| it.positions(|(a, b)| a != b).exactly_one().ok());
        }
    }

    /// Whether a node is a link of a subnetwork.
    #[inline]
    pub fn is_inner(&self, node: usize) -> bool {
        self.nodes[node].own_input.is_some()
    }

    /// Whether a boundary turn leads from a higher dimension to a lower one.
    #[inline]
    pub fn breaks_dimension_order(&self, node: usize, next: u32) -> bool {
        let dimensions = self.nodes[node].dimension.zip(self.nodes[next as usize].dimension);
        dimensions.is_some_and(|(from, to)| from > to)
    }

    /// Whether every link runs along one dimension of a grid.
    pub fn has_dimensions(&self) -> bool {
        self.nodes[..self.resources()].iter().all(|node| node.dimension.is_some())
    }

    /// Says whether the turn is new.
    fn add(&mut self, node: usize, next: u32) -> bool {
        let nexts = &mut self.nodes[node].nexts;
        nexts.binary_search(&next).map_err(|place| nexts.insert(place, next)).is_err()
    }

    /// `None` at the destination's switch.
    fn own_step(&self, node: usize, member: usize, destination: TerminalId) -> OwnStep {
        let Member { placed, routing, classes } = &self.members[member];
        let Node { switch, resource, own_input, .. } = self.nodes[node];
        let switch = switch - placed.first_switch;
        let at = match own_input.zip(resource) {
            Some((input, (_, channel))) => Position { switch, input, channel },
            None => Position::fresh(switch),
        };
        let destination = destination - placed.first_terminal;
        let route = routing.route(at, &Header { destination, ..Header::default() });
        let link = placed.graph.outputs(switch).nth(route.output.into())?;
        Some((self.own_links[member][link]?, route.channels & low_bits(*classes)))
    }

    /// By node, the step of a head that is in its destination's subnetwork.
    pub fn own_steps(&self, destination: TerminalId) -> Vec<OwnStep> {
        let home = self.homes[self.graph.exit(destination).0 as usize];
        let step = |node: usize| {
            let member = home.filter(|_| self.homes[self.nodes[node].switch as usize] == home)?;
            self.own_step(node, member, destination)
        };
        (0..self.nodes.len()).map(step).collect()
    }

    /// Whether a head that has this step of its own may ask for a resource.
    #[inline]
    pub fn allows(&self, step: OwnStep, next: u32) -> bool {
        step.is_none_or(|(link, classes)| {
            let (next_link, class) = self.resource(next);
            next_link == link && classes >> class & 1 == 1
        })
    }

    /// A resource's link and class.
    #[inline]
    pub fn resource(&self, node: u32) -> (LinkId, u8) {
        self.nodes[node as usize].resource.expect("only resources are asked for")
    }

    pub fn resources(&self) -> usize {
        self.nodes.len() - self.graph.switches() as usize
    }

    pub fn start(&self, switch: SwitchId) -> usize {
        self.resources() + switch as usize
    }

    /// The entries that a table of some layers has for each destination.
    pub fn states(&self, layers: u8) -> usize {
        usize::from(layers) * self.resources() + self.graph.switches() as usize
    }

    /// The steps of one visit to all of it.
    pub fn size(&self) -> u64 {
        self.nodes.iter().map(|node| 1 + node.nexts.len() as u64).sum()
    }

    pub fn has_boundary(&self) -> bool {
        !self.boundary_turns.is_empty()
    }
}
