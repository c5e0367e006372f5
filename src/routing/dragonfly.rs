//! Minimal routing in a dragonfly.

use std::hint::select_unpredictable;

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
    pub(super) exits: Vec<Exit>,
    /// By a group's global link, the switch that has it and the output.
    owners: Vec<[u32; 2]>,
    parallel_links: u32,
    halves: [u64; 2],
}

/// Where a terminal is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Exit {
    pub switch: SwitchId,
    pub group: u32,
    member: u32,
    output: u32,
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
        let exit = |(switch, output): (SwitchId, Port)| {
            let [group, member] = dragonfly.place(switch);
            Exit { switch, group, member, output: output.into() }
        };
        Self {
            dragonfly,
            terminal_ports,
            places: (0..graph.switches()).map(|switch| dragonfly.place(switch)).collect(),
            exits: graph.exits().into_iter().map(exit).collect(),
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
        (port != Position::FRESH)
            & (u32::from(port) >= self.terminal_ports + self.dragonfly.group_size - 1)
    }

    /// One of the group's links to another group: a switch's own, if it has any. Destinations take
    /// the parallel links in turn.
    #[inline]
    fn global_link(&self, [group, member]: [u32; 2], goal: u32, destination: u32) -> u32 {
        match self.parallel_links {
            1 => self.dragonfly.global_link(group, goal, 0),
            _ => self.parallel_link([group, member], goal, destination),
        }
    }

    #[inline(never)]
    fn parallel_link(&self, [group, member]: [u32; 2], goal: u32, destination: u32) -> u32 {
        let Self { dragonfly, .. } = self;
        let (first, copies) = (dragonfly.global_link(group, goal, 0), self.parallel_links);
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
        let Exit { switch: last, group: goal_group, member: goal_member, output: exit } =
            self.exits[destination as usize];
        let here @ [group, member] = self.places[at.switch as usize];
        // The host cannot foretell which case a head is, so it works out all and selects.
        let is_near = group == goal_group;
        let far_group = select_unpredictable(is_near, u32::from(group == 0), goal_group);
        let link = self.owners.get(self.global_link(here, far_group, destination) as usize);
        let [owner, global] = link.copied().unwrap_or_default();
        let (next, leaving) = select_unpredictable(is_near, (goal_member, exit), (owner, global));
        let local = self.terminal_ports + next - u32::from(next > member);
        let is_upper = select_unpredictable(is_near, self.is_global(at.input), next == member);
        Route {
            output: select_unpredictable(next == member, leaving, local) as Port,
            channels: select_unpredictable(
                at.switch == last,
                u64::MAX,
                self.halves[usize::from(is_upper)],
            ),
        }
    }
}

impl Routing for DragonflyMinimal {
    fn route(&self, at: Position, header: &Header) -> Route {
        self.towards(at, header.destination)
    }
}
