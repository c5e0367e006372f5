//! A network that is known link by link, whoever wrote the list.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::rc::Rc;

use super::Plan;
use crate::base::SwitchId;
use crate::config::error::{Checked, ConfigError};
use crate::netlist::clocks::ClockId;
use crate::netlist::limits::SwitchGroup;
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use crate::topology::{Graph, GraphBuilder, LinkTypeId, Overrides, Placement, Subnetwork};

#[derive(Default)]
pub struct Wiring<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Each terminal's switch.
    pub terminals: Vec<SwitchId>,
    /// The switch that each receives from, or none if that is its own for all.
    pub exits: Vec<SwitchId>,
    pub wires: Vec<Wire>,
    /// The generated networks that it is, or that it places at any depth.
    pub subnetworks: Vec<Subnetwork>,
    pub placements: Vec<Placement>,
    /// What each name stands for.
    pub places: BTreeMap<String, Place<'a>>,
    /// The design of the nodes that have none.
    pub design: Option<&'a SwitchDesign>,
    /// The same for their clock.
    pub clock: Option<ClockId>,
}

pub struct Node<'a> {
    pub name: String,
    pub design: Option<&'a SwitchDesign>,
    /// The item of `nodes` that made it, if one did.
    pub item: Option<u32>,
    /// The delays of its terminals' links in the order of their ports, or empty for the usual one.
    pub terminal_cycles: Vec<u16>,
    pub terminal_link_type: Option<LinkTypeId>,
    pub clock: Option<ClockId>,
}

/// Parallel links.
#[derive(Clone, Copy)]
pub struct Wire {
    pub from: SwitchId,
    pub to: SwitchId,
    pub there: Overrides,
    /// The other direction of a two-way link.
    pub back: Option<Overrides>,
    pub count: u32,
}

pub enum Place<'a> {
    Switch(SwitchId),
    /// A copy of a subnetwork, and the number of its first switch.
    Network(Rc<Wiring<'a>>, SwitchId),
}

impl Wire {
    /// Its ends as sender and receiver, for each way that it runs.
    fn ways(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (from, to) = (self.from as usize, self.to as usize);
        [(from, to)].into_iter().chain(self.back.map(|_| (to, from)))
    }
}

impl<'a> Wiring<'a> {
    /// Each of the graph's terminals must send to the switch that it receives from.
    pub fn of(graph: &Graph) -> Self {
        let mut wiring = Self::default();
        (0..graph.switches()).for_each(|switch| wiring.add(graph.switch_name(switch), None, None));
        wiring.terminals.extend((0..graph.terminals()).map(|terminal| graph.entry(terminal).0));
        for link in graph.hops().map(|link| &graph.links()[link]) {
            if let Some((from, to)) = link.hop() {
                let back = link.two_way.then(|| graph.links()[graph.leaving(link.to)].overrides());
                wiring.wires.push(Wire { from, to, there: link.overrides(), back, count: 1 });
            }
        }
        wiring
    }

    pub fn add(&mut self, name: String, design: Option<&'a SwitchDesign>, item: Option<u32>) {
        self.places.insert(name.clone(), Place::Switch(self.nodes.len() as SwitchId));
        self.nodes.push(Node {
            name,
            design,
            item,
            terminal_cycles: Vec::new(),
            terminal_link_type: None,
            clock: None,
        });
    }

    /// A subnetwork is no longer of its family if one of the wires from `first` on is a short cut
    /// inside it, which its own routing would never take.
    pub fn forget_altered_subnetworks(&mut self, first: usize) {
        let mut is_altered = vec![false; self.subnetworks.len()];
        for &Wire { from, to, back, .. } in &self.wires[first..] {
            let after = self.subnetworks.partition_point(|it| it.first_switch <= from.min(to));
            let Some(home) = after.checked_sub(1) else { continue };
            let Subnetwork { graph, first_switch, .. } = &self.subnetworks[home];
            let (from, to) = (from - first_switch, to - first_switch);
            let has = |hop| graph.link_between(hop).is_some();
            is_altered[home] |= from.max(to) < graph.switches()
                && !(has((from, to)) && back.is_none_or(|_| has((to, from))));
        }
        let mut is_altered = is_altered.into_iter();
        self.subnetworks.retain(|_| is_altered.next() == Some(false));
    }

    /// The switch at a path such as `hub` or `west.s0_0`.
    pub fn find(&self, path: &str) -> Checked<SwitchId> {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match (self.places.get(path), self.places.get(first)) {
            (Some(Place::Switch(switch)), _) => Ok(*switch),
            (Some(Place::Network(inner, _)), _) => {
                let example = format!("{path}.{}", inner.nodes[0].name);
                Err(ConfigError::new("", format!("`{path}` is a whole network"))
                    .remedy(format!("name a switch or gateway in it, as in `{example}`")))
            }
            (None, Some(Place::Network(inner, first))) => Ok(first + inner.find(rest)?),
            (None, _) => {
                Err(ConfigError::unknown("", "node", first, self.places.keys().map(|it| &**it)))
            }
        }
    }

    /// `usual` is the design of the nodes that have none, and `key` is blamed for a node that is no
    /// item of `nodes`.
    pub fn plan(
        self,
        key: &str,
        usual: impl Fn() -> Checked<&'a SwitchDesign>,
    ) -> Checked<Plan<'a>> {
        if self.terminals.is_empty() {
            return Err(ConfigError::new(key, "the network has no terminals")
                .remedy("give a node `terminals = 1`"));
        }
        let blame = |node: &Node, refusal: ConfigError| match node.item {
            Some(item) => refusal.under(item).under("nodes"),
            None => refusal.under(key),
        };
        let mut census = Vec::new();
        for (node, ports) in self.nodes.iter().zip(self.count_ports()) {
            let design = node.design.map_or_else(&usual, Ok)?;
            let [inputs, outputs] = check_ports(&node.name, ports).map_err(|it| blame(node, it))?;
            census.push(SwitchGroup { design, switches: 1, inputs, outputs });
        }
        let terminals: Vec<_> = self.terminal_ends().collect();
        let Self { nodes, wires, subnetworks, placements, .. } = self;
        let clocks = nodes.iter().map(|node| node.clock).collect();
        let terminal_links =
            |node: Node| (node.name, (node.terminal_cycles, node.terminal_link_type));
        let (names, terminal_links): (_, Vec<_>) = nodes.into_iter().map(terminal_links).unzip();
        let count = terminals.len() as u32;
        let graph = Box::new(move || {
            complete_terminals(build(names, terminals, wires), &terminal_links)
                .with_subnetworks(subnetworks)
                .with_placements(placements)
        });
        Ok(Plan { census, terminals: count, terminal_dims: vec![count], clocks, graph })
    }

    /// The switches that each terminal sends to and receives from.
    fn terminal_ends(&self) -> impl Iterator<Item = (SwitchId, SwitchId)> {
        let exits = if self.exits.is_empty() { &self.terminals } else { &self.exits };
        self.terminals.iter().copied().zip(exits.iter().copied())
    }

    /// Each node's inputs and outputs.
    fn count_ports(&self) -> Vec<[u64; 2]> {
        let mut ports = vec![[0; 2]; self.nodes.len()];
        for (entry, exit) in self.terminal_ends() {
            ports[entry as usize][0] += 1;
            ports[exit as usize][1] += 1;
        }
        for wire in &self.wires {
            for (from, to) in wire.ways() {
                ports[to][0] += u64::from(wire.count);
                ports[from][1] += u64::from(wire.count);
            }
        }
        ports
    }
}

fn check_ports(name: &str, ports: [u64; 2]) -> Checked<[u32; 2]> {
    for (count, (noun, way)) in ports.into_iter().zip([("inputs", "to"), ("outputs", "from")]) {
        if count == 0 {
            return Err(ConfigError::new("", format!("`{name}` has no {noun}"))
                .remedy(format!("add a link {way} it, or remove it")));
        }
        if count > MAX_PORTS.into() {
            let message = format!("`{name}` has {count} {noun}, and the limit is {MAX_PORTS}");
            return Err(ConfigError::new("", message).remedy("give it fewer terminals or links"));
        }
    }
    Ok(ports.map(|count| count as u32))
}

fn build(names: Vec<String>, terminals: Vec<(SwitchId, SwitchId)>, mut wires: Vec<Wire>) -> Graph {
    let mut builder = GraphBuilder::named(names);
    terminals.into_iter().for_each(|(entry, exit)| builder.terminal(entry, exit));
    // One-way links come last, so that a two-way link has one port number as input and output.
    wires.sort_by_key(|wire| wire.back.is_none());
    for Wire { from, to, there, back, count } in wires {
        for _ in 0..count {
            match back {
                Some(back) => builder.asymmetric(from, to, [there, back]),
                None => builder.one_way(from, to, there),
            }
        }
    }
    builder.finish()
}

/// `links` has each switch's delays by port, and their type. Its first ports are those of its terminals.
fn complete_terminals(mut graph: Graph, links: &[(Vec<u16>, Option<LinkTypeId>)]) -> Graph {
    for terminal in 0..graph.terminals() {
        let (switch, port) = graph.entry(terminal);
        let (ref delays, link_type) = links[switch as usize];
        let cycles = delays.get(usize::from(port)).copied().and_then(NonZeroU16::new);
        graph.complete_terminal(terminal, Overrides { cycles, width: None, link_type });
    }
    graph
}
