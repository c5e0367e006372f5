//! A run of switches that one thread ticks, with the links that they drive.

use std::ops::Range;

use super::Network;
use crate::base::flit::Flit;
use crate::base::packet::Packets;
use crate::base::roster::Roster;
use crate::base::{Cycle, SwitchId, TerminalId};
use crate::component::link::{Arrival, Calendar, Pipe, Sink};
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch::Wires;
use crate::switch::bank::{self, BLOCK, Bank, Order};
use crate::switch::io::{Forward, Links, Socket};
use crate::switch::stalls::Stalls;
use crate::topology::{End, LinkId};

/// Its pipes number its own switches from 0. The first region also has the terminals' links.
#[derive(Debug)]
pub struct Region {
    pub first: SwitchId,
    pub switches: Box<dyn Bank>,
    /// The switches that have something to do. No other is ticked.
    pub awake: Roster,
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
    /// By block, for each cycle of a pair.
    blocks: Vec<[Arrivals; 2]>,
    /// Working space: where the heads that arrive at a block are going.
    goals: Vec<TerminalId>,
}

/// What arrives at a block in one cycle.
#[derive(Debug, Clone, Default)]
struct Arrivals {
    flits: Vec<Arrival<Flit>>,
    credits: Vec<Arrival<()>>,
}

/// Gives a bit for each switch that gets a flit, and lists the heads' `goals`. The heads are picked
/// out first, so that their packets' cache misses are under way together.
#[inline(always)]
fn survey(turns: &[Arrivals; 2], packets: &Packets, goals: &mut Vec<TerminalId>) -> u64 {
    let (mut reached, mut heads) = (0, 0);
    goals.resize(turns.iter().map(|turn| turn.flits.len()).sum(), 0);
    for Arrivals { flits, .. } in turns {
        for flit in flits {
            reached |= 1 << (flit.node() as usize % BLOCK);
            goals[heads] = flit.item().packet();
            heads += usize::from(flit.item().is_head());
        }
    }
    goals.truncate(heads);
    goals.iter_mut().for_each(|it| *it = packets.get(*it).header.destination);
    reached
}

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
                place: switch - first,
                first_input: (graph.receiver(port) - inputs.start) as u32,
                first_output: (graph.leaving(port) - outputs.start) as u32,
            };
            Order {
                design: design.switch_design(switch),
                site: design.site(switch),
                seed: Network::seed(switch),
                socket,
            }
        };
        Self {
            first,
            switches: bank::build(switches.clone().map(place), widest),
            awake: Roster::new(switches.len()),
            links: Self::wire(design, &switches, outputs.clone()),
            outputs,
            inputs,
            stalls: Vec::new(),
            ticked: 0,
            wires: Wires::default(),
            blocks: vec![Default::default(); switches.len().div_ceil(BLOCK)],
            goals: Vec::new(),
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
    #[inline(always)]
    pub fn receive(&mut self, now: Cycle) {
        let Self { switches, awake, links, .. } = self;
        let flits = links.flits.arriving(now, Sink::Switch);
        let credits = links.credits.arriving(now, Sink::Switch);
        match (switches.receive(flits, credits, now), &mut *awake.words) {
            (woken, [only_block]) => *only_block |= woken,
            _ => flits.iter().for_each(|flit| awake.insert(flit.node() as usize)),
        }
        flits.clear();
        credits.clear();
    }

    /// Ticks the switches that are awake.
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let Self { switches, awake, links, stalls, wires, .. } = self;
        let mut ticked = 0;
        for (block, awake) in awake.words.iter_mut().enumerate().filter(|it| *it.1 != 0) {
            ticked += u64::from(awake.count_ones());
            *awake = switches.tick((block, *awake), (now, routing), packets, links, stalls, wires);
        }
        self.ticked = ticked;
    }

    /// Whether nothing that its switches send arrives in the next cycle, and its terminals can be a
    /// cycle ahead of them without lapping a calendar.
    pub fn can_pair(&self) -> bool {
        let Links { forward, backward, flits, credits, .. } = &self.links;
        let fits = |(place, pipe): (usize, Pipe), of_switches, horizon| {
            if place < of_switches { pipe.delay() > 1 } else { pipe.delay() + 1 < horizon }
        };
        let (forward, backward) = (forward.iter().map(|link| link.pipe), backward.iter().copied());
        forward.enumerate().all(|it| fits(it, self.outputs.len(), flits.horizon()))
            && backward.enumerate().all(|it| fits(it, self.inputs.len(), credits.horizon()))
    }

    /// Both of those for one cycle or a pair, a block at a time, in a network that is larger than
    /// the host's cache. Each block is fetched once, with all of its misses under way together.
    #[inline(never)]
    pub fn receive_and_tick(
        &mut self,
        cycles: Range<Cycle>,
        routing: &dyn Routing,
        packets: &Packets,
    ) {
        let Self { first, switches, awake, links, stalls, wires, blocks, goals, .. } = self;
        for (turn, now) in cycles.clone().enumerate() {
            for arrival in links.flits.arrivals(now, Sink::Switch) {
                blocks[arrival.node() as usize / BLOCK][turn].flits.push(arrival);
            }
            for arrival in links.credits.arrivals(now, Sink::Switch) {
                blocks[arrival.node() as usize / BLOCK][turn].credits.push(arrival);
            }
        }
        let mut ticked = 0;
        for (block, (turns, awake)) in blocks.iter_mut().zip(&mut awake.words).enumerate() {
            let needed = *awake | survey(turns, packets, goals);
            if needed == 0 && turns.iter().all(|turn| turn.credits.is_empty()) {
                continue;
            }
            routing.warm(*first + (block * BLOCK) as SwitchId, needed, goals);
            switches.warm(block, needed, links);
            for (now, Arrivals { flits, credits }) in cycles.clone().zip(turns) {
                *awake |= switches.receive(flits, credits, now);
                flits.clear();
                credits.clear();
                ticked += u64::from(awake.count_ones());
                *awake =
                    switches.tick((block, *awake), (now, routing), packets, links, stalls, wires);
            }
        }
        self.ticked = ticked;
    }

    /// Ticks every switch, awake or not, from the last to the first.
    #[cfg(test)]
    pub fn tick_all_in_reverse(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        use crate::switch::io::Io;

        let Self { switches, links, wires, .. } = self;
        for index in (0..switches.len()).rev() {
            let (switch, socket) = switches.switch_mut(index);
            switch.tick_in_network(
                &mut Io { now, socket: &socket, routing, packets, links, stalls: &mut [] },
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
