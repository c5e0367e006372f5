//! A run of switches that one thread ticks, with the links that they drive.

use std::ops::Range;

use super::bank::{Bank, SlowHeads};
use super::calendar::{Calendar, Pipe, Sink};
use super::domains::has_domain;
use super::links::{FirstPorts, Forward, Links};
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::packet::Packets;
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::component::clock::Clock;
use crate::component::link::Arrival;
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch::logic::Clocked;
use crate::switch::lookup::{Lookup, Surroundings};
use crate::switch::rules::Violation;
use crate::switch::stalls::Stalls;
use crate::switch::wires::Wires;
use crate::topology::{End, Graph, LinkId};

/// Its pipes number its own banks from 0. The first region also has the terminals' links.
#[derive(Debug)]
pub struct Region {
    pub switches: Range<SwitchId>,
    pub banks: Vec<Bank>,
    /// How many banks the regions before it have.
    pub first_bank: u32,
    /// The banks that have something to do. No other is ticked.
    pub awake: Mask,
    pub links: Links,
    /// The links that leave its switches. The terminals' follow them in `links.forward`.
    pub outputs: Range<LinkId>,
    /// The same for the ends at which links arrive, and `links.backward`.
    pub inputs: Range<usize>,
    /// By switch, or empty while they are not measured.
    pub stalls: Vec<Stalls>,
    /// The banks that it last ticked and the flits that they sent, as a measure of the time spent.
    pub effort: u64,
    /// The first rule that one of its switches has broken.
    pub violation: Option<(SwitchId, Cycle, Violation)>,
    /// If a gauge wants them: the flits that its switches sent in the last cycle, and on which links.
    pub sent: Option<Vec<(LinkId, Vc, Flit)>>,
    wires: Wires,
}

impl Region {
    /// `runs` are the switches of every bank of the network, of which it has those in `own`.
    pub fn new(design: &Design, runs: &[Range<SwitchId>], own: Range<usize>) -> Self {
        let (graph, switches) = (&design.graph, runs[own.start].start..runs[own.end - 1].end);
        // One past the last switch, the numbers of the terminals' links begin.
        let [start, end] = [switches.start, switches.end].map(|switch| End::Switch(switch, 0));
        let outputs = graph.leaving(start)..graph.leaving(end);
        let inputs = graph.receiver(start)..graph.receiver(end);
        let build = |run: &Range<SwitchId>| {
            let port = End::Switch(run.start, 0);
            let input = (graph.receiver(port) - inputs.start) as u32;
            let output = (graph.leaving(port) - outputs.start) as u32;
            Bank::new(design, run.clone(), FirstPorts { input, output })
        };
        // `number` counts the ports of the end's side through the whole network.
        let pipe = |end, number: fn(&Graph, End) -> usize, delay| {
            let switch = match end {
                End::Switch(switch, _) => switch,
                End::Terminal(terminal) => return Pipe::new(Sink::Terminal, terminal, 0, delay),
            };
            let bank = runs.partition_point(|run| run.end <= switch);
            let port =
                (number(graph, end) - number(graph, End::Switch(runs[bank].start, 0))) as Port;
            match own.contains(&bank) {
                true => Pipe::new(Sink::Switch, (bank - own.start) as u32, port, delay),
                false => Pipe::new(Sink::Terminal, Pipe::FAR | bank as u32, port, delay),
            }
        };
        Self {
            banks: runs[own.clone()].iter().map(build).collect(),
            first_bank: own.start as u32,
            awake: Mask::new(own.len()),
            links: Self::wire(design, &switches, outputs.clone(), pipe),
            switches,
            outputs,
            inputs,
            stalls: Vec::new(),
            effort: 0,
            violation: None,
            sent: None,
            wires: Wires::default(),
        }
    }

    fn wire(
        design: &Design,
        switches: &Range<SwitchId>,
        outputs: Range<LinkId>,
        pipe: impl Fn(End, fn(&Graph, End) -> usize, u32) -> Pipe,
    ) -> Links {
        let (graph, links) = (&design.graph, design.graph.links());
        let pipe = |id, end, number, delay| match has_domain(design, id) {
            true => Pipe::handing_over(id, matches!(end, End::Switch(..))),
            false => pipe(end, number, delay),
        };
        let ahead = |id: LinkId| Forward {
            pipe: pipe(id, links[id].to, Graph::receiver, design.link_plan(id).flit_delay()),
            carried: 0,
            packets: 0,
        };
        let back = |id: LinkId| {
            pipe(id, links[id].from, Graph::leaving, design.link_plan(id).credit_delay())
        };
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
    pub fn receive(&mut self, now: Cycle, packets: &Packets) {
        let Self { banks, awake, links, .. } = self;
        let flits = links.flits.arriving(now, Sink::Switch);
        packets.prefetch(flits.iter().map(|it| it.item));
        by_bank(flits, banks.len(), |bank, flits| {
            banks[bank].circuit.receive_flits(flits);
            awake.insert(bank);
        });
        by_bank(links.credits.arriving(now, Sink::Switch), banks.len(), |bank, credits| {
            banks[bank].circuit.receive_credits(credits, now);
        });
    }

    /// Ticks the banks that are awake.
    pub fn tick(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let mut awake = std::mem::take(&mut self.awake);
        self.effort = 0;
        self.sent.iter_mut().for_each(Vec::clear);
        awake.retain(|place| self.tick_bank(place, now, routing, packets));
        self.awake = awake;
    }

    /// Says whether the bank has more to do.
    #[inline(always)]
    pub fn tick_bank(
        &mut self,
        place: usize,
        now: Cycle,
        routing: &dyn Routing,
        packets: &Packets,
    ) -> bool {
        let Bank { circuit, switches, first_ports, ports, clock, slow_heads, .. } =
            &mut self.banks[place];
        if clock.is_slow() && !clock.has_edge(now) {
            return true;
        }
        let (switch, wires) = (switches.start, &mut self.wires);
        wires.counts_stalls = !self.stalls.is_empty();
        let around = &Surroundings { now, switch, ports, routing, packets };
        let is_busy = match clock.is_slow() {
            true => tick_slowly(&mut **circuit, (*clock, slow_heads), around, wires),
            false => circuit.tick(Lookup { now, around }, wires),
        };
        self.links.post(now, *first_ports, &wires.transfers, packets);
        if wires.counts_stalls {
            let stalls = &mut self.stalls[(switch - self.switches.start) as usize..];
            stalls[0] += wires.transfers.stalls;
            for stall in &wires.transfers.stalls_at_ports {
                stalls[ports.owner(stall.side()) as usize].count(stall.cause, stall.blocks_another);
            }
        }
        if let Some(sent) = &mut self.sent {
            let first = self.outputs.start + first_ports.output as usize;
            let departures = wires.transfers.departures.iter();
            sent.extend(departures.map(|it| (first + usize::from(it.output), it.vc, it.flit)));
        }
        if wires.violation.is_some() {
            let found = wires.violation.take().map(|violation| (switch, now, violation));
            self.violation = self.violation.take().or(found);
        }
        self.effort += 1 + wires.transfers.departures.len() as u64;
        is_busy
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

/// A switch counts the ticks of its own clock, and measurements count global cycles.
#[inline(never)]
fn tick_slowly(
    circuit: &mut dyn Clocked,
    (clock, heads): (Clock, &mut SlowHeads),
    around: &Surroundings,
    wires: &mut Wires,
) -> bool {
    let is_busy = circuit.tick(around.on(clock), wires);
    heads.measure(clock, &mut wires.transfers, around);
    is_busy
}

/// Takes some arrivals out of their list, in runs that are each for one bank.
#[inline(always)]
fn by_bank<T>(
    arrivals: &mut Vec<Arrival<T>>,
    banks: usize,
    mut give: impl FnMut(usize, &[Arrival<T>]),
) {
    let mut rest = &arrivals[..];
    while let Some(&Arrival { node, .. }) = rest.first() {
        let end = if banks > 1 { rest.iter().position(|it| it.node != node) } else { None };
        let run;
        (run, rest) = rest.split_at(end.unwrap_or(rest.len()));
        give(node as usize, run);
    }
    arrivals.clear();
}
