//! What a failed link does to packets, and how the routes avoid it.
//!
//! A link loses, whole, each packet whose head reaches its far end while it is down. Its credits
//! still return, so nothing waits for it. Routes change only in an empty network, since packets on
//! old and new routes together could deadlock: the terminals pause until it has drained.

use std::collections::BTreeSet;

use super::outages::Outages;
use crate::base::flit::Flit;
use crate::base::{Cycle, Vc};
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::routing::{Position, Route};
use crate::sim::engine::Network;
use crate::sim::engine::calendar::Sink;
use crate::sim::results::FaultCounts;
use crate::sim::simulation::Simulation;
use crate::switch::ports::Side;
use crate::topology::{End, LinkId};

#[derive(Debug, Default)]
pub struct Faults {
    outages: Outages,
    /// The channels that are part-way through losing a packet.
    losing: BTreeSet<(LinkId, Vc)>,
    /// Since when the routes have been out of date.
    stale_since: Option<Cycle>,
    is_rerouted: bool,
    pub counts: FaultCounts,
}

impl Faults {
    pub fn new(design: &Design) -> Self {
        Self { outages: Outages::new(design), ..Self::default() }
    }

    pub fn next_due(&self) -> Cycle {
        self.stale_since.unwrap_or(self.outages.next_due())
    }

    pub fn act(&mut self, simulation: &mut Simulation) {
        let now = simulation.now;
        if self.outages.advance(&simulation.design, now) && simulation.design.routes.reroutes {
            self.stale_since.get_or_insert(now);
        }
        self.counts.failures = self.outages.begun;
        if self.stale_since.is_some() && simulation.is_drained() {
            self.reroute(simulation);
        }
        simulation.terminals.gate.is_shut = self.stale_since.is_some();
        self.counts.paused_cycles += u64::from(self.stale_since.is_some());
        if self.is_rerouted || !self.losing.is_empty() || self.outages.failed.any() {
            let mut lost = Vec::new();
            for region in 0..simulation.network.regions.len() {
                self.filter(simulation, (region, Sink::Switch), &mut lost);
            }
            self.filter(simulation, (0, Sink::Terminal), &mut lost);
            self.counts.lost_packets += lost.len() as u64;
            // Not the order in which the regions filed them.
            lost.sort_unstable_by_key(|&(link, _)| link);
            for (_, tail) in lost {
                simulation.terminals.lose(tail, &simulation.network.packets, now);
            }
        }
    }

    fn reroute(&mut self, Simulation { design, network, .. }: &mut Simulation) {
        (self.stale_since, self.is_rerouted) = (None, self.outages.failed.any());
        self.counts.reroutes += 1;
        let rerouted = self.is_rerouted.then(|| design.routing_without(&self.outages.failed));
        network.routing = rerouted.unwrap_or_else(|| design.routing.clone());
    }

    /// Takes the flits that are lost out of one list of this cycle's arrivals, and notes the tails.
    fn filter(
        &mut self,
        Simulation { design, network, now, .. }: &mut Simulation,
        (region, sink): (usize, Sink),
        lost: &mut Vec<(LinkId, Flit)>,
    ) {
        let mut arrivals = std::mem::take(network.regions[region].links.flits.arriving(*now, sink));
        arrivals.retain(|it| {
            let (channel, flit) = (it.vc, it.item);
            let (node, port) = match sink {
                Sink::Switch => {
                    let bank = &network.regions[region].banks[it.node as usize];
                    bank.own_port(Side::Input(it.port.into()))
                }
                Sink::Terminal => (it.node, 0),
            };
            let end =
                if sink == Sink::Switch { End::Switch(node, port) } else { End::Terminal(node) };
            let link = design.graph.reaching(end);
            let is_entry = matches!(design.graph.links()[link].from, End::Terminal(_));
            let at = Position { switch: node, input: port, channel };
            if flit.is_head()
                && (self.outages.failed[link] || is_entry && is_stranded(network, at, flit))
            {
                self.losing.insert((link, channel));
            }
            if !self.losing.contains(&(link, channel)) {
                return true;
            }
            if design.link_plan(link).link.flow == FlowControl::Credits {
                network.return_credit(*now, &design.graph, end, channel);
            }
            if flit.is_tail() {
                self.losing.remove(&(link, channel));
                lost.push((link, flit));
            }
            false
        });
        *network.regions[region].links.flits.arriving(*now, sink) = arrivals;
    }
}

fn is_stranded(network: &Network, at: Position, head: Flit) -> bool {
    network.routing.route(at, &network.packets[head].header).output == Route::NOWHERE
}
