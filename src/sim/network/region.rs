//! A run of switches that one thread ticks, with the links that they drive.

use std::ops::Range;

use super::Network;
use crate::base::flit::Flit;
use crate::base::mask::{Mask, ones};
use crate::base::packet::Packets;
use crate::base::{Cycle, SwitchId};
use crate::component::link::{Arrival, Calendar, Pipe, Sink};
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch::io::{Forward, Io, Links, Socket};
use crate::switch::stalls::Stalls;
use crate::switch::{self, Switch, Wires};
use crate::topology::{End, LinkId};

/// Its pipes number its own switches from 0. The first region also has the terminals' links.
#[derive(Debug)]
pub struct Region {
    pub first: SwitchId,
    pub switches: Vec<(Switch, Socket)>,
    /// The switches that have something to do. No other is ticked.
    pub awake: Mask,
    pub links: Links,
    /// The links that leave its switches. The terminals' follow them in `links.forward`.
    pub outputs: Range<LinkId>,
    /// The same for the ends at which links arrive, and `links.backward`.
    pub inputs: Range<usize>,
    /// By switch, or empty while they are not measured.
    pub stalls: Vec<Stalls>,
    /// How many switches its last tick had.
    pub ticked: u64,
    wires: Wires,
    blocks: Vec<Block>,
}

/// What arrives at some neighbouring switches in one cycle.
#[derive(Debug, Clone, Default)]
struct Block {
    flits: Vec<Arrival<Flit>>,
    credits: Vec<Arrival<()>>,
}

/// A word of a mask, and few enough switches to stay in the host's cache.
const BLOCK: usize = u64::BITS as usize;

impl Region {
    pub fn new(design: &Design, switches: Range<SwitchId>) -> Self {
        let (graph, first) = (&design.graph, switches.start);
        // One past the last switch, the numbers of the terminals' links begin.
        let [start, end] = [switches.start, switches.end].map(|switch| End::Switch(switch, 0));
        let outputs = graph.leaving(start)..graph.leaving(end);
        let inputs = graph.receiver(start)..graph.receiver(end);
        let widest = switches.clone().map(|it| graph.outputs(it).len()).max().unwrap_or(0);
        let place = |switch| {
            let port = End::Switch(switch, 0);
            let socket = Socket {
                switch,
                first_input: (graph.receiver(port) - inputs.start) as u32,
                first_output: (graph.leaving(port) - outputs.start) as u32,
            };
            let (built_as, site) = (design.switch_design(switch), design.site(switch));
            (switch::build(built_as, &site, widest, Network::seed(switch)), socket)
        };
        Self {
            first,
            switches: switches.clone().map(place).collect(),
            awake: Mask::new(switches.len()),
            links: Self::wire(design, &switches, outputs.clone()),
            outputs,
            inputs,
            stalls: Vec::new(),
            ticked: 0,
            wires: Wires::default(),
            blocks: vec![Block::default(); switches.len().div_ceil(BLOCK)],
        }
    }

    fn wire(design: &Design, switches: &Range<SwitchId>, outputs: Range<LinkId>) -> Links {
        let (graph, links) = (&design.graph, design.graph.links());
        let pipe = |end, delay| match end {
            End::Switch(switch, port) if switches.contains(&switch) => {
                Pipe::new(Sink::Switch, switch - switches.start, port, delay)
            }
            End::Switch(switch, port) => Pipe::new(Sink::Terminal, Pipe::FAR | switch, port, delay),
            End::Terminal(terminal) => Pipe::new(Sink::Terminal, terminal, 0, delay),
        };
        let ahead = |id: LinkId| Forward {
            pipe: pipe(links[id].to, design.link_plan(id).flit_delay()),
            carried: 0,
            packets: 0,
        };
        let back = |id: LinkId| pipe(links[id].from, design.link_plan(id).credit_delay());
        let terminals =
            (0..if switches.start == 0 { graph.terminals() } else { 0 }).map(End::Terminal);
        let sent = outputs.chain(terminals.clone().map(|end| graph.leaving(end)));
        let forward: Vec<_> = sent.map(ahead).collect();
        let received = switches.clone().flat_map(|switch| graph.inputs(switch));
        let mut backward = Vec::with_capacity(forward.len());
        backward.extend(received.chain(terminals.map(|end| graph.reaching(end))).map(back));
        Links {
            flits: Calendar::new(forward.iter().map(|link| link.pipe.delay()).max().unwrap_or(1)),
            credits: Calendar::new(backward.iter().map(|pipe| pipe.delay()).max().unwrap_or(1)),
            forward,
            backward,
            discarded: Vec::new(),
            rewritten: Vec::new(),
        }
    }

    /// Writes the flits and credits that arrive in this cycle into their switches.
    #[inline(never)]
    pub fn receive(&mut self, now: Cycle) {
        let Self { switches, awake, links, .. } = self;
        for arrival in links.flits.arrivals(now, Sink::Switch) {
            let switch = arrival.node as usize;
            switches[switch].0.receive_flit(arrival.port, arrival.channel, arrival.item);
            awake.insert(switch);
        }
        for arrival in links.credits.arrivals(now, Sink::Switch) {
            switches[arrival.node as usize].0.receive_credit(arrival.port, arrival.channel, now);
        }
    }

    /// Ticks the switches that are awake.
    #[inline(never)]
    pub fn tick(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let Self { first, switches, awake, links, stalls, wires, .. } = self;
        let mut io =
            Io { now, socket: Socket::default(), first: *first, routing, packets, links, stalls };
        let mut ticked = 0;
        awake.retain(|index| {
            ticked += 1;
            tick(&mut switches[index], &mut io, wires)
        });
        self.ticked = ticked;
    }

    /// Both of those, a block at a time, for a network that is larger than the host's cache. Each
    /// block is fetched once in a cycle, with all of its misses under way together.
    #[inline(never)]
    pub fn receive_and_tick(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let Self { first, switches, awake, links, stalls, wires, blocks, .. } = self;
        for arrival in links.flits.arrivals(now, Sink::Switch) {
            blocks[arrival.node as usize / BLOCK].flits.push(arrival);
            awake.insert(arrival.node as usize);
        }
        for arrival in links.credits.arrivals(now, Sink::Switch) {
            blocks[arrival.node as usize / BLOCK].credits.push(arrival);
        }
        let mut io =
            Io { now, socket: Socket::default(), first: *first, routing, packets, links, stalls };
        let mut ticked = 0;
        for (word, Block { flits, credits }) in blocks.iter_mut().enumerate() {
            ones(awake.word(word)).for_each(|bit| switches[word * BLOCK + bit].0.warm());
            flits.iter().for_each(|it| packets.warm(it.item));
            for Arrival { node, port, channel, item } in flits.drain(..) {
                switches[node as usize].0.receive_flit(port, channel, item);
            }
            for Arrival { node, port, channel, .. } in credits.drain(..) {
                switches[node as usize].0.receive_credit(port, channel, now);
            }
            awake.retain_in_word(word, |index| {
                ticked += 1;
                tick(&mut switches[index], &mut io, wires)
            });
        }
        self.ticked = ticked;
    }

    /// Ticks every switch, awake or not, from the last to the first.
    #[cfg(test)]
    pub fn tick_all_in_reverse(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let Self { first, switches, links, wires, .. } = self;
        for (switch, socket) in switches.iter_mut().rev() {
            let (first, socket) = (*first, *socket);
            switch.tick_in_network(
                &mut Io { now, socket, first, routing, packets, links, stalls: &mut [] },
                wires,
            );
        }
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

#[inline(always)]
fn tick((switch, socket): &mut (Switch, Socket), io: &mut Io, wires: &mut Wires) -> bool {
    io.socket = *socket;
    switch.tick_in_network(io, wires)
}
