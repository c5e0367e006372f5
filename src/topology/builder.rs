//! Numbers the ports as a generator names the links.

use std::num::NonZeroU16;

use super::Shape;
use super::graph::{End, Graph, Link, LinkTypeId};
use crate::base::{Port, SwitchId, TerminalId};

/// What a link does not take from the netlist's `[link]`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overrides {
    pub cycles: Option<NonZeroU16>,
    pub width: Option<NonZeroU16>,
    pub link_type: Option<LinkTypeId>,
}

/// A switch's inputs and outputs are each numbered in the order of the calls that use them. The
/// caller keeps every switch within the limit on ports.
#[derive(Debug)]
pub struct GraphBuilder {
    links: Vec<Link>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    terminals: TerminalId,
    shape: Shape,
    names: Vec<String>,
}

impl GraphBuilder {
    pub fn named(names: Vec<String>) -> Self {
        let switches = names.len() as u32;
        Self { names, ..Self::shaped(Shape::Irregular, switches) }
    }

    pub(super) fn shaped(shape: Shape, switches: u32) -> Self {
        let (inputs, outputs) = (vec![0; switches as usize], vec![0; switches as usize]);
        Self { links: Vec::new(), inputs, outputs, terminals: 0, shape, names: Vec::new() }
    }

    /// Adds the next terminal, which sends to `entry` and receives from `exit`.
    pub fn terminal(&mut self, entry: SwitchId, exit: SwitchId) {
        self.attach(self.terminals, entry, exit);
        self.terminals += 1;
    }

    pub(super) fn attach(&mut self, terminal: TerminalId, entry: SwitchId, exit: SwitchId) {
        let terminal = End::Terminal(terminal);
        let (to, from) = (Self::next(&mut self.inputs, entry), Self::next(&mut self.outputs, exit));
        let two_way = entry == exit;
        let link =
            |from, to| Link { from, to, cycles: None, width: None, link_type: None, two_way };
        self.links.extend([link(terminal, to), link(from, terminal)]);
    }

    pub fn one_way(&mut self, from: SwitchId, to: SwitchId, own: Overrides) {
        self.hop(from, to, own, false);
    }

    pub fn two_way(&mut self, a: SwitchId, b: SwitchId, own: Overrides) {
        self.asymmetric(a, b, [own; 2]);
    }

    /// A two-way link whose directions may differ.
    pub fn asymmetric(&mut self, a: SwitchId, b: SwitchId, [there, back]: [Overrides; 2]) {
        self.hop(a, b, there, true);
        self.hop(b, a, back, true);
    }

    /// A two-way link with nothing of its own.
    pub(super) fn join(&mut self, a: SwitchId, b: SwitchId) {
        self.two_way(a, b, Overrides::default());
    }

    fn hop(&mut self, from: SwitchId, to: SwitchId, own: Overrides, two_way: bool) {
        let (from, to) = (Self::next(&mut self.outputs, from), Self::next(&mut self.inputs, to));
        let Overrides { cycles, width, link_type } = own;
        self.links.push(Link { from, to, cycles, width, link_type, two_way });
    }

    /// Adds a link whose ports have their numbers already.
    pub(super) fn place(&mut self, link: Link) {
        for (ports, end) in [(&mut self.outputs, link.from), (&mut self.inputs, link.to)] {
            if let End::Switch(switch, _) = end {
                Self::next(ports, switch);
            }
        }
        self.links.push(link);
    }

    fn next(ports: &mut [Port], switch: SwitchId) -> End {
        ports[switch as usize] += 1;
        End::Switch(switch, ports[switch as usize] - 1)
    }

    pub fn finish(self) -> Graph {
        let Self { mut links, inputs, outputs, shape, names, .. } = self;
        let (first_input, first_output) = (running_totals(&inputs), running_totals(&outputs));
        // Each swap puts one link in its final place, so no second copy of the list is needed. A
        // pass settles half of the rest or more, and no swap in it waits for the last one's memory.
        let mut has_swapped = true;
        while std::mem::take(&mut has_swapped) {
            for place in 0..links.len() {
                let home = Graph::number(&first_output, links[place].from);
                if home != place {
                    links.swap(place, home);
                    has_swapped = true;
                }
            }
        }
        links.shrink_to_fit();
        let mut by_receiver = vec![0; links.len()];
        for (id, link) in links.iter().enumerate() {
            by_receiver[Graph::number(&first_input, link.to)] = id as u32;
        }
        let (subnetworks, placements, original) = Default::default();
        Graph {
            links,
            first_output,
            first_input,
            by_receiver,
            shape,
            names,
            subnetworks,
            placements,
            original,
        }
    }
}

fn running_totals(ports: &[Port]) -> Vec<u32> {
    let totals = ports.iter().scan(0, |total, &count| {
        *total += u32::from(count);
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}
