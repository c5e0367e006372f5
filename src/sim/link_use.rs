//! What each link carried, on average and at its peak.

use std::collections::VecDeque;

use super::results::{EveryLink, LinkFigures, LinkUse};
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::netlist::Design;
use crate::topology::{End, LinkId};

/// Of a link that carried `flits` in some `cycles`.
pub fn link_use(design: &Design, id: LinkId, flits: u64, cycles: Cycle) -> LinkUse {
    let (graph, link) = (&design.graph, design.graph.links()[id]);
    let output = if let End::Switch(_, port) = link.from { port } else { 0 };
    let (from, to) = (graph.node_name(link.from), graph.node_name(link.to));
    let utilization = flits as f64 / design.capacity(link) / cycles.max(1) as f64;
    LinkUse { from, output, to, flits, utilization }
}

/// Counts each link's flits, in all and in a window that slides.
#[derive(Debug, Clone)]
pub struct LinkCounts {
    window: Cycle,
    /// The flits of that window, oldest first: when each was sent, and on which link.
    recent: VecDeque<(Cycle, LinkId)>,
    counts: Vec<Count>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Count {
    all: u64,
    recent: u32,
    peak: u32,
}

impl LinkCounts {
    pub fn new(window: Cycle) -> Self {
        Self { window, recent: VecDeque::new(), counts: Vec::new() }
    }

    pub fn open(&mut self, simulation: &mut Simulation) {
        self.counts = vec![Count::default(); simulation.design.graph.links().len()];
        simulation.log_flits();
    }

    pub fn sample(&mut self, simulation: &Simulation) {
        let now = simulation.now;
        while let Some(&(sent, link)) = self.recent.front()
            && now - sent >= self.window
        {
            self.counts[link].recent -= 1;
            self.recent.pop_front();
        }
        for (link, ..) in simulation.sent() {
            let count = &mut self.counts[link];
            count.all += 1;
            count.recent += 1;
            count.peak = count.peak.max(count.recent);
            self.recent.push_back((now, link));
        }
    }

    /// The hops come first, and then the terminals' links.
    pub fn results(&self, design: &Design, cycles: Cycle) -> EveryLink {
        let (links, peak_window) = (design.graph.links(), self.window.min(cycles).max(1));
        let (hops, others): (Vec<_>, _) =
            (0..links.len()).partition(|&id| links[id].hop().is_some());
        let figures = |id: LinkId| LinkFigures {
            link: link_use(design, id, self.counts[id].all, cycles),
            capacity: design.capacity(links[id]),
            peak_rate: f64::from(self.counts[id].peak) / peak_window as f64,
        };
        EveryLink { peak_window, links: hops.into_iter().chain(others).map(figures).collect() }
    }
}
