//! The links that have an end outside the global clock domain.
//!
//! Their delays depend on the phases of two clocks, so no pipe can stand for one. Its pipe only
//! hands what is sent to this module in the next cycle, which keeps it until it arrives.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::calendar::{Calendar, Pipe, Sink};
use super::links::Links;
use super::region::Region;
use crate::base::flit::Flit;
use crate::base::packet::Packets;
use crate::base::{Cycle, Port, Vc};
use crate::component::clock::{Clock, Passage};
use crate::component::link::Arrival;
use crate::netlist::Design;
use crate::topology::{End, LinkId};

/// Where the engine keeps what reaches one port.
#[derive(Debug, Clone, Copy)]
pub struct Address {
    pub region: usize,
    pub sink: Sink,
    pub node: u32,
    pub port: Port,
}

#[derive(Debug)]
pub struct DomainLinks {
    pub flits: Ways<Flit>,
    pub credits: Ways<()>,
}

/// One direction of each such link.
#[derive(Debug)]
pub struct Ways<T> {
    /// By link.
    ways: Vec<Option<Way<T>>>,
    due: BinaryHeap<Reverse<(Cycle, LinkId)>>,
    /// Whether a receiver takes only one item in a tick.
    is_serial: bool,
    calendar: fn(&mut Links) -> &mut Calendar<T>,
}

#[derive(Debug)]
struct Way<T> {
    passage: Passage,
    receiver: Address,
    /// With the cycles in which each was sent and arrives. The first `arrived` are kept to be watched.
    items: VecDeque<([Cycle; 2], Vc, T)>,
    arrived: usize,
}

/// Whether a link is one of these.
pub fn has_domain(design: &Design, link: LinkId) -> bool {
    !design.clocks.is_empty() && design.clocks_at(design.graph.links()[link]) != [Clock::GLOBAL; 2]
}

impl DomainLinks {
    /// `address` finds a switch's or terminal's input, or with `true` its output.
    pub fn new(design: &Design, address: impl Fn(End, bool) -> Address) -> Self {
        let links = design.graph.links();
        let way = |link: LinkId, direction: usize| {
            let end = [links[link].to, links[link].from][direction];
            let ends = || (design.passages(link)[direction], address(end, direction == 1));
            has_domain(design, link).then(ends)
        };
        let all = |direction| (0..links.len()).map(move |link| way(link, direction));
        Self {
            flits: Ways::new(all(0), true, |links| &mut links.flits),
            credits: Ways::new(all(1), false, |links| &mut links.credits),
        }
    }

    /// Takes what was sent in the last cycle, and files what arrives in this one.
    pub fn advance(&mut self, now: Cycle, regions: &mut [Box<Region>], packets: &Packets) {
        self.flits.advance(now, regions, |flit, propagation| {
            if flit.is_head() {
                packets.add_propagation(flit.packet(), propagation);
            }
        });
        self.credits.advance(now, regions, |(), _| ());
    }

    pub fn next_arrival(&self) -> Option<Cycle> {
        [self.flits.due.peek(), self.credits.due.peek()]
            .into_iter()
            .flatten()
            .map(|it| it.0.0)
            .min()
    }
}

impl<T: Copy> Ways<T> {
    fn new(
        ends: impl Iterator<Item = Option<(Passage, Address)>>,
        is_serial: bool,
        calendar: fn(&mut Links) -> &mut Calendar<T>,
    ) -> Self {
        let way =
            |(passage, receiver)| Way { passage, receiver, items: VecDeque::new(), arrived: 0 };
        Self {
            ways: ends.map(|it| it.map(way)).collect(),
            due: BinaryHeap::new(),
            is_serial,
            calendar,
        }
    }

    /// `measure` hears of the cycles that each new item still needs if nothing is in its way.
    fn advance(&mut self, now: Cycle, regions: &mut [Box<Region>], measure: impl Fn(T, Cycle)) {
        for region in regions.iter_mut() {
            let handed_over = (self.calendar)(&mut region.links).arriving(now, Sink::Terminal);
            handed_over.retain(|&Arrival { node, vc, item, .. }| {
                let Some(link) = Pipe::link_handed_over(node) else { return true };
                let way = self.ways[link].as_mut().expect("only such a link's pipe is marked");
                let (mut arrival, clock) = (way.passage.arrival(now - 1), way.passage.to);
                measure(item, arrival - now);
                if let Some(([_, last], ..)) = way.items.back().filter(|_| self.is_serial) {
                    arrival = arrival.max(clock.start(clock.tick_in(*last) + 1));
                }
                while way.arrived > 0 && clock.tick_in(way.items[0].0[1]) < clock.tick_in(now) {
                    way.items.pop_front();
                    way.arrived -= 1;
                }
                way.items.push_back(([now - 1, arrival], vc, item));
                self.due.push(Reverse((arrival, link)));
                false
            });
        }
        while let Some(&Reverse((_, link))) = self.due.peek().filter(|it| it.0.0 <= now) {
            self.due.pop();
            let Some(way) = &mut self.ways[link] else { continue };
            let ((_, vc, item), Address { region, sink, node, port }) =
                (way.items[way.arrived], way.receiver);
            way.arrived += 1;
            let arrivals = (self.calendar)(&mut regions[region].links).arriving(now, sink);
            arrivals.push(Arrival { node, port, vc, item });
        }
    }

    /// What has passed `age` stages of a link by cycle `now`, unless the link is an ordinary one.
    pub fn aged(
        &self,
        link: LinkId,
        age: usize,
        now: Cycle,
    ) -> Option<impl Iterator<Item = (Vc, T)>> {
        let Way { passage, items, .. } = self.ways[link].as_ref()?;
        let found = items.iter().filter(move |it| passage.age(it.0, now) == age as Cycle);
        Some(found.map(|&(_, vc, item)| (vc, item)))
    }
}
