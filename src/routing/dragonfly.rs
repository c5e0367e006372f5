//! Minimal routing in a dragonfly.

use super::channels::Layers;
use super::{Position, Route, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::Graph;
use crate::topology::dragonfly::Dragonfly;

/// At most a local hop, a global one and a local one. A hop in the source's group takes the lower
/// half of the channels and the others the upper half, so no local hop waits for one of its own kind.
#[derive(Debug)]
pub struct DragonflyMinimal {
    dragonfly: Dragonfly,
    /// The ports of each switch that come before its hops.
    pub(super) terminal_ports: u32,
    /// By switch, its group and its number in that.
    places: Vec<[u32; 2]>,
    pub(super) exits: Vec<(SwitchId, Port)>,
    /// By a group's global link, the switch that has it and the output.
    owners: Vec<[u32; 2]>,
    parallel_links: u32,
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
        let Dragonfly { group_size, global_links, .. } = dragonfly;
        let owner =
            |link| [link / global_links, terminal_ports + group_size - 1 + link % global_links];
        Self {
            dragonfly,
            terminal_ports,
            places: (0..graph.switches()).map(|switch| dragonfly.place(switch)).collect(),
            exits: graph.exits(),
            owners: (0..group_size * global_links).map(owner).collect(),
            parallel_links: dragonfly.parallel_links(),
            halves,
        }
    }

    #[inline]
    pub(super) fn group(&self, switch: SwitchId) -> u32 {
        self.places[switch as usize][0]
    }

    #[inline]
    pub(super) fn is_global(&self, port: Port) -> bool {
        port != Position::FRESH
            && u32::from(port) >= self.terminal_ports + self.dragonfly.group_size - 1
    }

    /// One of the group's links to another group: a switch's own, if it has any. Destinations take
    /// the parallel links in turn.
    #[inline]
    fn global_link(&self, [group, member]: [u32; 2], goal: u32, destination: u32) -> u32 {
        let Self { dragonfly, .. } = self;
        let (first, copies) = (dragonfly.global_link(group, goal, 0), self.parallel_links);
        if copies == 1 {
            return first;
        }
        let copies_before = |member: u32| {
            let links = (member * dragonfly.global_links).saturating_sub(first);
            links.div_ceil(dragonfly.groups - 1).min(copies)
        };
        let own = copies_before(member)..copies_before(member + 1);
        let choice = if own.is_empty() { 0..copies } else { own };
        dragonfly.global_link(group, goal, choice.start + destination % choice.len() as u32)
    }

    #[inline(always)]
    pub(super) fn towards(&self, at: Position, destination: TerminalId) -> Route {
        let (last, exit) = self.exits[destination as usize];
        if at.switch == last {
            return Route::on_any_channel(exit);
        }
        let here @ [group, member] = self.places[at.switch as usize];
        let [goal_group, goal_member] = self.places[last as usize];
        let local = |to: u32| self.terminal_ports + to - u32::from(to > member);
        let (output, is_upper) = if group == goal_group {
            (local(goal_member), self.is_global(at.input))
        } else {
            let [owner, global] =
                self.owners[self.global_link(here, goal_group, destination) as usize];
            (if owner == member { global } else { local(owner) }, owner == member)
        };
        Route { output: output as Port, channels: self.halves[usize::from(is_upper)] }
    }
}

impl Routing for DragonflyMinimal {
    fn route(&self, at: Position, header: &Header) -> Route {
        self.towards(at, header.destination)
    }
}
