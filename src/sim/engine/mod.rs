//! The engine: the switches and links of a design, built, and all that is about the host.
//!
//! They stand in one [`Region`] or, to be ticked on several threads, in several. All that a switch
//! sends takes a cycle or more, so regions need to meet only between cycles, and the results do not
//! depend on how many there are.

mod bank;
pub mod calendar;
mod domains;
mod links;
mod probes;
mod region;
mod workers;

use std::sync::Arc;

use bank::Bank;
use calendar::{Calendar, Pipe, Sink};
use domains::{Address, DomainLinks};
pub use links::{Forward, Links};
pub use region::Region;
use workers::{Job, WorkerPool};

use crate::base::packet::Packets;
use crate::base::{Cycle, SwitchId, Vc};
use crate::component::link::Arrival;
use crate::netlist::Design;
use crate::routing::Routing;
use crate::switch::computing::{Admission, WaitBuffer};
use crate::switch::stalls::Stalls;
use crate::topology::{End, Graph, LinkId};

/// A cycle with less effort than this for each region is not worth handing out.
const EFFORT_FOR_A_THREAD: u64 = 96;

/// How a network is built. The results are the same in every way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In one region, with each switch on its own, so that it can be described.
    Apart,
    /// In one region, which can be looked at between receiving and ticking.
    Whole,
    Split {
        regions: u32,
    },
}

#[derive(Debug)]
pub struct Network {
    #[expect(clippy::vec_box, reason = "a region changes hands twice a cycle")]
    pub regions: Vec<Box<Region>>,
    /// The switches of each region but the last.
    span: u32,
    /// Whether switches take what arrives only as they tick.
    is_split: bool,
    workers: WorkerPool,
    /// If there are clock domains.
    pub domain_links: Option<Box<DomainLinks>>,
    pub packets: Packets,
    pub routing: Arc<dyn Routing>,
    /// Both by switch, without the mirrors. Empty unless switches do more than switch.
    pub wait_buffers: Vec<WaitBuffer>,
    contributors: Vec<u16>,
    /// By terminal, its place in the order in which a cycle's flits are taken: by when they were
    /// sent, and then by switch. That order must not depend on the layout.
    exit_order: Vec<u64>,
}

impl Network {
    pub fn new(design: &Design, layout: Layout) -> Self {
        let (is_split, regions) = match layout {
            Layout::Split { regions } => (true, regions),
            Layout::Apart | Layout::Whole => (false, 1),
        };
        let (graph, original) = (&design.graph, design.original());
        let span = graph.switches().div_ceil(regions);
        let (mut runs, mut shares) = (Vec::new(), Vec::new());
        for first in (0..graph.switches()).step_by(span as usize) {
            let (switches, before) = (first..graph.switches().min(first + span), runs.len());
            runs.extend(Bank::runs(design, switches, layout == Layout::Apart));
            shares.push(before..runs.len());
        }
        let regions: Vec<_> =
            shares.into_iter().map(|own| Box::new(Region::new(design, &runs, own))).collect();
        let computing = if design.computes() { original.graph.switches() as usize } else { 0 };
        let root = design.switch_designs[0].front.root;
        let order = |terminal| {
            let delay = design.link_plan(graph.reaching(End::Terminal(terminal))).flit_delay();
            u64::from(!delay) << SwitchId::BITS | u64::from(graph.exit(terminal).0)
        };
        let address = |end, is_output: bool| match end {
            End::Terminal(node) => Address { region: 0, sink: Sink::Terminal, node, port: 0 },
            End::Switch(switch, port) => {
                let region = (switch / span) as usize;
                let banks = &regions[region].banks;
                let bank = banks.partition_point(|bank| bank.switches.end <= switch);
                let firsts = banks[bank].ports.firsts(switch - banks[bank].switches.start);
                let port = firsts[usize::from(is_output)] + port;
                Address { region, sink: Sink::Switch, node: bank as u32, port }
            }
        };
        Self {
            span,
            is_split,
            domain_links: (!design.clocks.is_empty())
                .then(|| DomainLinks::new(design, address).into()),
            workers: WorkerPool::for_regions(regions.len()),
            regions,
            packets: Packets::default(),
            routing: design.routing.clone(),
            wait_buffers: vec![WaitBuffer::default(); computing],
            contributors: root
                .and_then(|it| original.contributors(it))
                .unwrap_or(vec![0; computing]),
            exit_order: (0..graph.terminals()).map(order).collect(),
        }
    }

    /// The seed of a switch's first arbiter. Reset values are hardware, so `run.seed` has no part.
    pub fn seed(switch: SwitchId) -> u32 {
        const PRIME: u32 = 101;
        switch * PRIME
    }

    /// The links of the first region, which has the terminals'.
    #[inline(always)]
    pub fn home(&self) -> &Links {
        &self.regions[0].links
    }

    /// Files what arrives in this cycle, and was sent from another region, with its receiver's.
    #[inline]
    pub fn gather(&mut self, now: Cycle) {
        if let Some(links) = &mut self.domain_links {
            links.advance(now, &mut self.regions, &self.packets);
        }
        if self.regions.len() > 1 {
            self.carry_over(now, |links| &mut links.flits);
            self.carry_over(now, |links| &mut links.credits);
        }
        let arrivals = self.regions[0].links.flits.arriving(now, Sink::Terminal);
        let order = |it: &Arrival<_>| self.exit_order[it.node as usize];
        if !arrivals.is_sorted_by_key(order) {
            arrivals.sort_by_key(order);
        }
    }

    fn carry_over<T: Copy>(&mut self, now: Cycle, calendar: fn(&mut Links) -> &mut Calendar<T>) {
        for sender in 0..self.regions.len() {
            let outside = calendar(&mut self.regions[sender].links).arriving(now, Sink::Terminal);
            let leaving = std::mem::replace(outside, Vec::with_capacity(outside.len()));
            for arrival in leaving {
                let (region, sink, node) = match arrival.node.checked_sub(Pipe::FAR) {
                    Some(bank) => {
                        let region = self.region_of_bank(bank);
                        (region, Sink::Switch, bank - self.regions[region].first_bank)
                    }
                    None => (0, Sink::Terminal, arrival.node),
                };
                let receiver = calendar(&mut self.regions[region].links);
                receiver.arriving(now, sink).push(Arrival { node, ..arrival });
            }
        }
    }

    fn region_of_bank(&self, bank: u32) -> usize {
        self.regions.partition_point(|region| region.first_bank <= bank) - 1
    }

    /// Writes this cycle's flits and credits into their switches. A split network does that
    /// as its regions [tick](Self::tick).
    #[inline(always)]
    pub fn receive(&mut self, now: Cycle) {
        if !self.is_split {
            self.regions[0].receive(now, &self.packets);
            if !self.wait_buffers.is_empty() {
                self.admit();
            }
        }
    }

    /// A switch comes before its mirror, and so learns of a freed wait entry a cycle later.
    #[inline(never)]
    fn admit(&mut self) {
        let Region { awake, banks, .. } = &mut *self.regions[0];
        for bank in awake.ones() {
            let Bank { circuit, switches, .. } = &mut banks[bank];
            let original = switches.start as usize % self.wait_buffers.len();
            circuit.admit(&mut Admission {
                switch: switches.start,
                routing: &*self.routing,
                packets: &mut self.packets,
                wait_buffer: &mut self.wait_buffers[original],
                contributors: self.contributors[original],
            });
        }
    }

    /// Ticks the switches that are awake, and gives the [effort](Region::effort).
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle) -> u64 {
        let effort = if self.is_split {
            self.tick_regions(now);
            self.effort()
        } else {
            self.regions[0].tick(now, &*self.routing, &self.packets);
            self.regions[0].effort
        };
        let Self { regions, packets, .. } = self;
        if let rewritten = &mut regions[0].links.rewritten
            && !rewritten.is_empty()
        {
            rewritten.drain(..).for_each(|(flit, it)| packets[flit].header = it);
        }
        effort
    }

    fn effort(&self) -> u64 {
        self.regions.iter().map(|region| region.effort).sum()
    }

    fn tick_regions(&mut self, now: Cycle) {
        let (routing, packets) = (self.routing.clone(), std::mem::take(&mut self.packets));
        let mut job = Job { now, routing, packets };
        if self.effort() < EFFORT_FOR_A_THREAD * self.regions.len() as u64 {
            self.regions.iter_mut().for_each(|region| job.work(region));
        } else {
            job = self.workers.work(job, &mut self.regions);
        }
        self.packets = job.packets;
        if let [home, others @ ..] = &mut self.regions[..] {
            for Region { links, .. } in others.iter_mut().map(|region| &mut **region) {
                home.links.discarded.append(&mut links.discarded);
                home.links.rewritten.append(&mut links.rewritten);
            }
        }
    }

    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.regions.iter().all(|region| region.awake.is_empty())
    }

    /// Every link, in the order of their numbers.
    pub fn links(&self) -> impl Iterator<Item = &Forward> {
        let from_switches =
            self.regions.iter().flat_map(|it| &it.links.forward[..it.outputs.len()]);
        from_switches.chain(self.links_from_terminals())
    }

    pub fn links_from_terminals(&self) -> &[Forward] {
        &self.home().forward[self.regions[0].outputs.len()..]
    }

    pub fn link(&self, link: LinkId) -> &Forward {
        let place = self.regions.partition_point(|region| region.outputs.end <= link);
        match self.regions.get(place) {
            Some(region) => &region.links.forward[link - region.outputs.start],
            None => &self.links_from_terminals()[link - self.regions[place - 1].outputs.end],
        }
    }

    /// Returns a credit from the end at which a link arrives.
    pub fn return_credit(&mut self, now: Cycle, graph: &Graph, end: End, channel: Vc) {
        let (region, receiver) = match end {
            End::Switch(switch, _) => {
                let region = &mut self.regions[(switch / self.span) as usize];
                let receiver = graph.receiver(end) - region.inputs.start;
                (region, receiver)
            }
            End::Terminal(terminal) => {
                let receiver = self.regions[0].inputs.len() + terminal as usize;
                (&mut self.regions[0], receiver)
            }
        };
        region.links.return_credit(now, receiver, channel);
    }

    pub fn count_stalls(&mut self) {
        for region in &mut self.regions {
            region.stalls = vec![Stalls::default(); region.switches.len()];
        }
    }

    /// Stops counting, and gives each switch's.
    pub fn take_stalls(&mut self) -> Vec<Stalls> {
        let mut stalls = std::mem::take(&mut self.regions[0].stalls);
        self.regions
            .iter_mut()
            .for_each(|region| stalls.extend(std::mem::take(&mut region.stalls)));
        stalls
    }

    /// The first cycle from `now` until `limit` in which a flit or credit arrives, or else `limit`.
    #[inline]
    pub fn next_arrival(&self, now: Cycle, limit: Cycle) -> Cycle {
        let due = self.domain_links.as_ref().and_then(|links| links.next_arrival());
        let limit = due.map_or(limit, |due| due.min(limit));
        self.regions.iter().fold(limit, |limit, region| region.next_arrival(now, limit))
    }
}
