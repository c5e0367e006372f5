//! A run of switches that one thread ticks, with the links that they drive.

use std::ops::Range;

use super::Network;
use super::calendar::{Calendar, Pipe, Sink};
use super::links::{FirstPorts, Forward, Links};
use crate::base::active_set::ActiveSet;
use crate::base::packet::Packets;
use crate::base::{Cycle, SwitchId};
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch;
use crate::switch::logic::Clocked;
use crate::switch::lookup::Lookup;
use crate::switch::rules::Violation;
use crate::switch::stalls::Stalls;
use crate::switch::wires::Wires;
use crate::topology::{End, LinkId};

/// Its pipes number its own switches from 0. The first region also has the terminals' links.
#[derive(Debug)]
pub struct Region {
    pub first: SwitchId,
    pub switches: Vec<(Box<dyn Clocked>, FirstPorts)>,
    /// The switches that have something to do. No other is ticked.
    pub awake: ActiveSet,
    pub links: Links,
    /// The links that leave its switches. The terminals' follow them in `links.forward`.
    pub outputs: Range<LinkId>,
    /// The same for the ends at which links arrive, and `links.backward`.
    pub inputs: Range<usize>,
    /// By switch, or empty while they are not measured.
    pub stalls: Vec<Stalls>,
    /// How many switches its last tick had.
    pub ticked: u64,
    /// The first rule that one of its switches has broken.
    pub violation: Option<(SwitchId, Cycle, Violation)>,
    wires: Wires,
}

impl Region {
    pub fn new(design: &Design, switches: Range<SwitchId>) -> Self {
        let (graph, first) = (&design.graph, switches.start);
        // One past the last switch, the numbers of the terminals' links begin.
        let [start, end] = [switches.start, switches.end].map(|switch| End::Switch(switch, 0));
        let outputs = graph.leaving(start)..graph.leaving(end);
        let inputs = graph.receiver(start)..graph.receiver(end);
        let place = |switch| {
            let port = End::Switch(switch, 0);
            let input = (graph.receiver(port) - inputs.start) as u32;
            let output = (graph.leaving(port) - outputs.start) as u32;
            let built = switch::build(
                design.switch_design(switch),
                &design.port_config(switch),
                Network::seed(switch),
            );
            (built, FirstPorts { input, output })
        };
        Self {
            first,
            switches: switches.clone().map(place).collect(),
            awake: ActiveSet::new(switches.len()),
            links: Self::wire(design, &switches, outputs.clone()),
            outputs,
            inputs,
            stalls: Vec::new(),
            ticked: 0,
            violation: None,
            wires: Wires::default(),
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
    pub fn receive(&mut self, now: Cycle) {
        let Self { switches, awake, links, .. } = self;
        for flit in links.flits.arrivals(now, Sink::Switch) {
            switches[flit.node() as usize].0.receive_flit(flit.port(), flit.channel(), flit.item());
            awake.insert(flit.node() as usize);
        }
        for credit in links.credits.arrivals(now, Sink::Switch) {
            switches[credit.node() as usize].0.receive_credit(credit.port(), credit.channel(), now);
        }
    }

    /// Ticks the switches that are awake.
    pub fn tick(&mut self, now: Cycle, routing: &dyn Routing, packets: &Packets) {
        let mut awake = std::mem::take(&mut self.awake);
        self.ticked = 0;
        awake.retain(|place| self.tick_switch(place, now, routing, packets));
        self.awake = awake;
    }

    /// Says whether the switch has more to do.
    #[inline]
    pub fn tick_switch(
        &mut self,
        place: usize,
        now: Cycle,
        routing: &dyn Routing,
        packets: &Packets,
    ) -> bool {
        let ((switch, first_ports), id) =
            (&mut self.switches[place], self.first + place as SwitchId);
        self.wires.counts_stalls = !self.stalls.is_empty();
        let is_busy = switch.tick(Lookup { now, switch: id, routing, packets }, &mut self.wires);
        self.links.post(now, *first_ports, &self.wires.transfers, packets);
        if let Some(stalls) = self.stalls.get_mut(place) {
            *stalls += self.wires.transfers.stalls;
        }
        if self.wires.violation.is_some() {
            let found = self.wires.violation.take().map(|violation| (id, now, violation));
            self.violation = self.violation.take().or(found);
        }
        self.ticked += 1;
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
