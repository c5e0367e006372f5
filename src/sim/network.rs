//! The switches and links of a design, built.

use std::sync::Arc;

use crate::base::mask::Mask;
use crate::base::packet::Packets;
use crate::base::{Cycle, SwitchId};
use crate::component::link::{Calendar, Pipe, Sink};
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch::computing::{Admission, WaitBuffer};
use crate::switch::io::{Forward, Io, Links, Lookup, Socket};
use crate::switch::stalls::Stalls;
use crate::switch::{Switch, Wires};
use crate::topology::End;

#[derive(Debug)]
pub struct Network {
    pub switches: Vec<(Switch, Socket)>,
    /// The switches that have something to do. No other is ticked.
    pub awake: Mask,
    pub links: Links,
    pub packets: Packets,
    /// By switch, or empty while they are not measured.
    pub stalls: Vec<Stalls>,
    pub routing: Arc<dyn Routing>,
    /// Both by switch, without the mirrors. Empty unless switches do more than switch.
    pub wait_buffers: Vec<WaitBuffer>,
    contributors: Vec<u16>,
    wires: Wires,
}

impl Network {
    pub fn new(design: &Design) -> Self {
        let graph = &design.graph;
        let place = |switch| {
            let first = End::Switch(switch, 0);
            let (first_input, first_output) =
                (graph.receiver(first) as u32, graph.leaving(first) as u32);
            let built =
                Switch::new(design.switch_design(switch), &design.site(switch), Self::seed(switch));
            (built, Socket { switch, first_input, first_output })
        };
        let original = design.original();
        let computing = if design.computes() { original.graph.switches() as usize } else { 0 };
        let root = design.switch_designs[0].front.root;
        Self {
            wait_buffers: vec![WaitBuffer::default(); computing],
            contributors: root
                .and_then(|it| original.contributors(it))
                .unwrap_or(vec![0; computing]),
            switches: (0..graph.switches()).map(place).collect(),
            awake: Mask::new(graph.switches() as usize),
            links: Self::wire(design),
            packets: Packets::default(),
            stalls: Vec::new(),
            routing: design.routing.clone(),
            wires: Wires::default(),
        }
    }

    /// The seed of a switch's first arbiter. Reset values are hardware, so `run.seed` has no part.
    pub fn seed(switch: SwitchId) -> u32 {
        const PRIME: u32 = 101;
        switch * PRIME
    }

    fn wire(design: &Design) -> Links {
        let links = design.graph.links();
        let pipe = |end, delay| match end {
            End::Switch(switch, port) => Pipe::new(Sink::Switch, switch, port, delay),
            End::Terminal(terminal) => Pipe::new(Sink::Terminal, terminal, 0, delay),
        };
        let ahead = |id: usize| pipe(links[id].to, design.link_plan(id).flit_delay());
        let back = |id: usize| pipe(links[id].from, design.link_plan(id).credit_delay());
        let forward: Vec<_> = (0..links.len())
            .map(|id| Forward { pipe: ahead(id), carried: 0, packets: 0 })
            .collect();
        let backward: Vec<_> = design.graph.by_receiver().map(back).collect();
        Links {
            flits: Calendar::new(forward.iter().map(|link| link.pipe.delay()).max().unwrap_or(1)),
            credits: Calendar::new(backward.iter().map(|pipe| pipe.delay()).max().unwrap_or(1)),
            forward,
            backward,
            discarded: Vec::new(),
        }
    }

    /// Writes the flits and credits that arrive in this cycle into their switches.
    #[inline]
    pub fn receive(&mut self, now: Cycle) {
        for arrival in self.links.flits.arrivals(now, Sink::Switch) {
            let switch = arrival.node as usize;
            self.switches[switch].0.receive_flit(arrival.port, arrival.channel, arrival.item);
            self.awake.insert(switch);
        }
        for arrival in self.links.credits.arrivals(now, Sink::Switch) {
            self.switches[arrival.node as usize].0.receive_credit(
                arrival.port,
                arrival.channel,
                now,
            );
        }
        if !self.wait_buffers.is_empty() {
            self.admit();
        }
    }

    /// A switch comes before its mirror, and so learns of a freed wait entry a cycle later.
    #[inline(never)]
    fn admit(&mut self) {
        for switch in self.awake.ones() {
            let Switch::Other(machine) = &mut self.switches[switch].0 else { continue };
            let original = switch % self.wait_buffers.len();
            machine.admit(&mut Admission {
                switch: switch as SwitchId,
                routing: &*self.routing,
                packets: &mut self.packets,
                wait_buffer: &mut self.wait_buffers[original],
                contributors: self.contributors[original],
            });
        }
    }

    /// Ticks the switches that are awake, and says how many they were.
    #[inline(never)]
    pub fn tick(&mut self, now: Cycle) -> u64 {
        let Self { switches, awake, links, packets, stalls, routing, wires, .. } = self;
        let mut io =
            Io { now, socket: Socket::default(), routing: &**routing, packets, links, stalls };
        let mut ticked = 0;
        awake.retain(|index| {
            let (switch, socket) = &mut switches[index];
            io.socket = *socket;
            ticked += 1;
            switch.tick(&mut io, wires)
        });
        ticked
    }

    /// Ticks every switch, awake or not, from the last to the first.
    #[cfg(test)]
    pub fn tick_all_in_reverse(&mut self, now: Cycle) {
        let Self { switches, links, packets, routing, wires, .. } = self;
        for (switch, socket) in switches.iter_mut().rev() {
            switch.tick(
                &mut Io {
                    now,
                    socket: *socket,
                    routing: &**routing,
                    packets,
                    links,
                    stalls: &mut [],
                },
                wires,
            );
        }
    }

    pub fn lookup(&self, now: Cycle, switch: SwitchId) -> Lookup<'_> {
        Lookup { now, switch, routing: &*self.routing, packets: &self.packets }
    }

    /// The first cycle from `now` until `limit` in which a flit or credit arrives, or else `limit`.
    #[inline]
    pub fn next_arrival(&self, now: Cycle, limit: Cycle) -> Cycle {
        let Links { flits, credits, .. } = &self.links;
        let horizon = limit.min(now + flits.horizon().max(credits.horizon()));
        let arrives = |&cycle: &Cycle| flits.has_arrivals(cycle) || credits.has_arrivals(cycle);
        (now..horizon).find(arrives).unwrap_or(limit)
    }
}
