//! Which links are down, cycle by cycle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bitvec::vec::BitVec;

use crate::base::Cycle;
use crate::base::random::{Purpose, Stream};
use crate::netlist::Design;
use crate::netlist::faults::{Outage, Victims};
use crate::topology::{Graph, LinkId};
use crate::traffic::synthetic::NEVER;

#[derive(Debug, Default)]
pub struct Outages {
    /// When each next begins or ends.
    due: BinaryHeap<Reverse<(Cycle, usize)>>,
    each: Vec<State>,
    /// By link, the outages that hold it down.
    causes: Vec<u32>,
    pub failed: BitVec,
    pub begun: u64,
}

#[derive(Debug)]
struct State {
    stream: Stream,
    down: Option<Vec<LinkId>>,
}

impl State {
    fn wait(&mut self, outage: &Outage) -> Option<Cycle> {
        let mean = outage.mean_interval? as f64;
        Some(1 + (libm::log(self.stream.fraction()) / libm::log1p(-1.0 / mean)) as Cycle)
    }

    fn draw(&mut self, victims: &Victims, graph: &Graph) -> Vec<LinkId> {
        let mut some_of = |mut all: Vec<usize>, count: u32| {
            for place in 0..count as usize {
                let other = place + self.stream.below((all.len() - place) as u32) as usize;
                all.swap(place, other);
            }
            all.into_iter().take(count as usize)
        };
        match *victims {
            Victims::These(ref links) => links.clone(),
            Victims::Hops(count) => {
                some_of(graph.hops().collect(), count).flat_map(|it| graph.both_ways(it)).collect()
            }
            Victims::Switches(count) => some_of((0..graph.switches() as usize).collect(), count)
                .flat_map(|switch| graph.links_of(switch as u32))
                .collect(),
        }
    }
}

impl Outages {
    pub fn new(design: &Design) -> Self {
        let (links, mut due) = (design.graph.links().len(), BinaryHeap::new());
        let state = |(place, outage): (usize, &Outage)| {
            let stream = Stream::new(design.run.seed, Purpose::Faults, place as u32);
            let mut state = State { stream, down: None };
            due.push(Reverse((outage.at + state.wait(outage).unwrap_or(0), place)));
            state
        };
        let each = design.outages.iter().enumerate().map(state).collect();
        Self { due, each, causes: vec![0; links], failed: BitVec::repeat(false, links), begun: 0 }
    }

    pub fn next_due(&self) -> Cycle {
        self.due.peek().map_or(NEVER, |due| due.0.0)
    }

    /// Says whether anything failed or was mended.
    pub fn advance(&mut self, design: &Design, now: Cycle) -> bool {
        let is_due = self.next_due() <= now;
        while self.next_due() <= now
            && let Some(Reverse((_, place))) = self.due.pop()
        {
            let (outage, state) = (&design.outages[place], &mut self.each[place]);
            let (links, change, wait) = match state.down.take() {
                Some(links) => (links, -1, state.wait(outage)),
                None => {
                    self.begun += 1;
                    state.down = Some(state.draw(&outage.victims, &design.graph));
                    (state.down.clone().unwrap_or_default(), 1, outage.lasts)
                }
            };
            for link in links {
                self.causes[link] = self.causes[link].wrapping_add_signed(change);
                self.failed.set(link, self.causes[link] > 0);
            }
            self.due.extend(wait.map(|wait| Reverse((now + wait, place))));
        }
        is_due
    }
}
