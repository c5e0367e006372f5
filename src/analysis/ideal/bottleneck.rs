//! The load at which some link, credit loop or bus is always busy.
//!
//! Where switches choose their ways, put any price on the time of each link. The traffic pays at
//! least for its cheapest ways, and no more can be sold than there is. So any prices give a bound,
//! and raising those of the busy links, round after round, closes in on the best.

use super::timing::link_pace;
use crate::analysis::Budget;
use crate::analysis::routes::{Routes, Tracer};
use crate::base::SwitchId;
use crate::netlist::Design;
use crate::sim::credit_loop::CreditLoop;
use crate::sim::results::Bottleneck;
use crate::topology::{End, Graph, Link, LinkId};

const ROUNDS: u32 = 512;
/// How fast prices follow the loads.
const STEP_SIZE: f64 = 0.15;
/// The links with these shares of the highest load are also tried alone, at one price.
const THRESHOLDS: [f64; 3] = [0.999, 0.95, 0.75];
/// The search ends when its bound is within this factor of a load that it has fitted.
const CLOSE: f64 = 1.002;
/// A round passes this many steps in the time that a route takes to look up.
const STEPS_PER_LOOKUP: usize = 4;

/// A first step, and the flits that take it in a cycle at a load of 1.
type Start = (usize, f64);

pub struct Flows<'a> {
    design: &'a Design,
    graph: &'a Graph,
    /// By link, the cycles for which a flit has it. A terminal's ports count as one faster link.
    beats: Vec<f64>,
    /// The switches that are buses, and the share of all their cycles that a flit takes.
    buses: Vec<(SwitchId, f64)>,
    /// By link, the flits that have no choice.
    fixed: Vec<f64>,
    free: Vec<Start>,
}

/// By step. All rounds share it, since fetching as much memory anew takes longer than a round.
#[derive(Default)]
struct Scratch {
    /// What the way on from each costs, and later what passes it.
    amounts: Vec<f64>,
    cheapest: Vec<Option<u32>>,
}

/// In the network's original.
#[derive(Debug, Clone, Copy)]
pub enum Busiest<'a> {
    /// With its credit loop, if that is what fills.
    Link(LinkId, Option<CreditLoop<'a>>),
    Bus(SwitchId),
}

impl Busiest<'_> {
    /// By its name in one copy of the `whole` network.
    pub fn named(self, whole: &Design, copy: u32) -> Bottleneck {
        let (own, whole) = (&whole.copy(copy).graph, &whole.graph);
        let first = copy * own.switches();
        let name = |end| match end {
            End::Switch(switch, _) => whole.switch_name(first + switch),
            End::Terminal(_) => whole.node_name(end),
        };
        match self {
            Self::Link(link, credit_loop) => {
                let link = own.links()[link];
                let credit_loop = credit_loop.map(|it| it.limit());
                Bottleneck { from: name(link.from), to: Some(name(link.to)), credit_loop }
            }
            Self::Bus(switch) => {
                Bottleneck { from: whole.switch_name(first + switch), to: None, credit_loop: None }
            }
        }
    }
}

/// The cycles for which a flit has a link, and the link's credit loop if that is what sets them.
pub fn pace(
    design: &Design,
    link: LinkId,
    heads: f64,
    channels: u32,
) -> (f64, Option<CreditLoop<'_>>) {
    let own = link_pace(design, design.graph.links()[link]);
    let slower =
        CreditLoop::limiting(design, link, heads, channels).filter(|it| it.rate() * own < 1.0);
    (slower.map_or(own, |it| 1.0 / it.rate()), slower)
}

fn highest(loads: &[f64]) -> f64 {
    loads.iter().copied().fold(0.0, f64::max)
}

/// Adds to `flits` what the steps from `first` on carry, if each leads on to its `next`.
fn carry(
    routes: &Routes,
    first: usize,
    starts: &[Start],
    next: impl Fn(usize) -> Option<usize>,
    (passing, flits): (&mut Vec<f64>, &mut [f64]),
) {
    passing.clear();
    passing.resize(routes.steps() - first, 0.0);
    starts.iter().for_each(|&(step, flits)| passing[step - first] += flits);
    for step in (first..routes.steps()).rev() {
        flits[routes.link(step)] += passing[step - first];
        if let Some(next) = next(step) {
            passing[next - first] += passing[step - first];
        }
    }
}

impl<'a> Flows<'a> {
    pub fn new(design: &'a Design) -> Self {
        let graph = &design.graph;
        let buses = design
            .buses()
            .map(|(switch, bus)| (switch, f64::from(bus.flit_cycles) / f64::from(bus.count)));
        let fixed = vec![0.0; graph.links().len()];
        Self { design, graph, beats: Vec::new(), buses: buses.collect(), fixed, free: Vec::new() }
    }

    /// Takes the steps from `first` on, and leaves them in `routes` only if they offer a choice.
    pub fn add(&mut self, routes: &mut Routes, first: usize, starts: Vec<Start>) {
        if (first..routes.steps()).any(|step| routes.nexts(step).len() > 1) {
            return self.free.extend(starts);
        }
        let next = |step| routes.nexts(step).next();
        carry(routes, first, &starts, next, (&mut Vec::new(), &mut self.fixed));
        routes.truncate(first);
    }

    /// The bound, and what sets it if no packet has a choice. At least the share `heads` of the flits
    /// on any link are heads.
    pub fn bound(
        mut self,
        tracer: &Tracer,
        heads: f64,
        budget: &mut Budget,
    ) -> (f64, Option<Busiest<'a>>) {
        let (design, routes) = (self.design, &tracer.routes);
        let pace = |link: LinkId| pace(design, link, heads, tracer.channels_used(link));
        let ports = |link: &Link| link.hop().map_or(design.interface.ports.into(), |_| 1.0);
        let links = self.graph.links().iter().enumerate();
        self.beats = links.map(|(id, link)| pace(id).0 / ports(link)).collect();
        let mut scratch = Scratch::default();
        let loads =
            self.loads(routes, &vec![0.0; self.beats.len() + self.buses.len()], &mut scratch);
        if !self.free.is_empty() {
            return (self.bound_by_prices(routes, loads, &mut scratch, budget), None);
        }
        let most = highest(&loads);
        let busiest = loads.iter().position(|&load| load >= most * (1.0 - 1e-9)).unwrap_or(0);
        let bus = busiest.checked_sub(self.beats.len()).map(|bus| Busiest::Bus(self.buses[bus].0));
        (1.0 / most, bus.or_else(|| Some(Busiest::Link(busiest, pace(busiest).1))))
    }

    /// How busy each link, and then each bus, is when all packets take their cheapest ways.
    fn loads(&self, routes: &Routes, prices: &[f64], scratch: &mut Scratch) -> Vec<f64> {
        let mut tolls: Vec<_> = self.beats.iter().zip(prices).map(|(a, b)| a * b).collect();
        for (&(switch, time), price) in self.buses.iter().zip(&prices[self.beats.len()..]) {
            self.graph.outputs(switch).for_each(|link| tolls[link] += time * price);
        }
        let Scratch { amounts: costs, cheapest } = scratch;
        costs.clear();
        cheapest.clear();
        for step in 0..routes.steps() {
            let next = routes.nexts(step).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            costs.push(tolls[routes.link(step)] + next.map_or(0.0, |next| costs[next]));
            cheapest.push(next.map(|next| next as u32));
        }
        let mut flits = self.fixed.clone();
        let next = |step: usize| cheapest[step].map(|next| next as usize);
        carry(routes, 0, &self.free, next, (costs, &mut flits));
        let on_bus = |&(switch, time): &(_, f64)| {
            time * flits[self.graph.outputs(switch)].iter().sum::<f64>()
        };
        let on_links = flits.iter().zip(&self.beats).map(|(flits, beats)| flits * beats);
        on_links.chain(self.buses.iter().map(on_bus)).collect()
    }

    /// `mean` starts as the loads of an empty network's choices, and follows the mean of all rounds.
    fn bound_by_prices(
        &self,
        routes: &Routes,
        mut mean: Vec<f64>,
        scratch: &mut Scratch,
        budget: &mut Budget,
    ) -> f64 {
        // No choice spares a terminal's link.
        let ends = self.graph.links().iter().zip(&mean).filter(|(link, _)| link.hop().is_none());
        let mut bound = 1.0 / ends.map(|(_, &load)| load).fold(0.0, f64::max);
        for round in 1..=ROUNDS {
            let most = highest(&mean);
            if bound * most <= CLOSE || budget.is_spent() {
                break;
            }
            let mut try_prices = |price: &dyn Fn(f64) -> f64| {
                budget.spend(routes.size() / STEPS_PER_LOOKUP + mean.len());
                let prices: Vec<_> = mean.iter().map(|load| price(load / most)).collect();
                let loads = self.loads(routes, &prices, scratch);
                let paid: f64 = loads.iter().zip(&prices).map(|(load, price)| load * price).sum();
                bound = bound.min(prices.iter().sum::<f64>() / paid);
                loads
            };
            for threshold in THRESHOLDS.into_iter().filter(|_| round.is_power_of_two()) {
                try_prices(&|share| f64::from(share >= threshold));
            }
            let loads =
                try_prices(&|share| libm::exp(STEP_SIZE * f64::from(round) * (share - 1.0)));
            for (mean, load) in mean.iter_mut().zip(loads) {
                *mean += (load - *mean) / f64::from(round + 1);
            }
        }
        bound
    }
}
