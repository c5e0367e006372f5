//! Minimal routing in a dragonfly.

use super::channels::Layers;
use super::{Position, Route, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::Graph;
use crate::topology::dragonfly::Dragonfly;

/// At most a local hop, a global one and a local one. A hop in the source's group takes the lower
/// half of the channels and the others the upper half, so no local hop waits for one of its own kind.
#[derive(Debug)]
pub struct DragonflyMinimal {
    dragonfly: Dragonfly,
    /// The ports of each switch that come before its hops.
    terminal_ports: u32,
    exits: Vec<(SwitchId, Port)>,
    halves: [u64; 2],
}

impl DragonflyMinimal {
    pub fn channels_needed(dragonfly: &Dragonfly) -> u8 {
        if dragonfly.group_size > 1 { 2 } else { 1 }
    }

    pub fn new(graph: &Graph, dragonfly: Dragonfly, channels: u8) -> Self {
        let halves = match channels.min(Self::channels_needed(&dragonfly)) {
            1 => [u64::MAX; 2],
            _ => [0..1, 1..2].map(|half| Layers::new(channels, 2).mask(half)),
        };
        let terminal_ports = graph.terminals() / graph.switches();
        Self { dragonfly, terminal_ports, exits: graph.exits(), halves }
    }

    /// One of the group's links to another group: a switch's own, if it has any. Destinations take
    /// the parallel links in turn.
    fn global_link(&self, [group, member]: [u32; 2], goal: u32, destination: u32) -> u32 {
        let Self { dragonfly, .. } = self;
        let (first, copies) = (dragonfly.global_link(group, goal, 0), dragonfly.parallel_links());
        let copies_before = |member: u32| {
            let links = (member * dragonfly.global_links).saturating_sub(first);
            links.div_ceil(dragonfly.groups - 1).min(copies)
        };
        let own = copies_before(member)..copies_before(member + 1);
        let choice = if own.is_empty() { 0..copies } else { own };
        dragonfly.global_link(group, goal, choice.start + destination % choice.len() as u32)
    }
}

impl Routing for DragonflyMinimal {
    fn route(&self, at: Position, header: &Header) -> Route {
        let (last, exit) = self.exits[header.destination as usize];
        if at.switch == last {
            return Route::on_any_channel(exit);
        }
        let Dragonfly { group_size, global_links, .. } = self.dragonfly;
        let [here @ [group, member], [goal_group, goal_member]] =
            [at.switch, last].map(|switch| self.dragonfly.place(switch));
        let first_global = self.terminal_ports + group_size - 1;
        let local = |to: u32| self.terminal_ports + to - u32::from(to > member);
        let (output, is_upper) = if group == goal_group {
            (local(goal_member), at.input != Position::FRESH && u32::from(at.input) >= first_global)
        } else {
            match self.global_link(here, goal_group, header.destination) {
                link if link / global_links == member => (first_global + link % global_links, true),
                link => (local(link / global_links), false),
            }
        };
        Route { output: output as Port, channels: self.halves[usize::from(is_upper)] }
    }
}
