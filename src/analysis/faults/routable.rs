//! Whether the netlist's routing, left as it is, allows every pair that it joins a path that works.

use std::sync::Arc;

use super::Judge;
use super::batch::{Batch, Cases};
use crate::analysis::Budget;
use crate::analysis::routes::{Routes, Tracer, by_via};
use crate::base::error::{Error, Result};
use crate::base::packet::Header;
use crate::netlist::Design;
use crate::routing::Reach;

/// Of terminals, times the `via` that each pair can draw.
const MOST_PAIRS: u128 = 1 << 24;
const STEPS: u64 = 1 << 28;

pub struct Routable {
    terminals: usize,
    routes: Routes,
    /// A pair, numbered destination by destination, and a first step that it may take.
    starts: Vec<(u32, u32)>,
    has_second_pass: bool,
    reach: Option<Arc<Reach>>,
}

impl Routable {
    pub fn new(design: &Design, has_second_pass: bool) -> Result<Self> {
        let refusal = |why| Error::new(why).remedy("use `connected`").at("--criterion");
        if design.routes.central.is_some() {
            return Err(refusal("a controller chooses the paths, and no routing"));
        }
        Self::trace(design, has_second_pass)
            .ok_or_else(|| refusal("there are too many routes to follow"))
    }

    fn trace(design: &Design, has_second_pass: bool) -> Option<Self> {
        let (terminals, routing) = (design.terminals(), &*design.routing);
        if u128::from(terminals).pow(2) * u128::from(routing.vias()) > MOST_PAIRS {
            return None;
        }
        let (mut tracer, mut starts, mut budget) = (Tracer::new(design), Vec::new(), Budget(STEPS));
        let reach = design.routes.reach.clone();
        for destination in 0..terminals {
            let has_route =
                |&it: &_| reach.as_ref().is_none_or(|reach| reach.joins(it, destination));
            let everyone = (0..terminals).filter(has_route).map(|source| (source, 1.0)).collect();
            for (header, shares) in
                by_via(routing, Header { destination, ..Header::default() }, everyone)
            {
                let sources = shares.iter().map(|share| share.0);
                let steps = tracer.trace(header, sources.clone(), &mut budget)?;
                let pairs = sources.map(|source| destination * terminals + source);
                starts.extend(pairs.zip(steps.into_iter().map(|step| step as u32)));
                if tracer.routes.is_full() {
                    return None;
                }
            }
        }
        Some(Self {
            terminals: terminals as usize,
            routes: tracer.routes,
            starts,
            has_second_pass,
            reach,
        })
    }

    /// By pair, the cases in which it needs only one pass.
    fn joined(&self, batch: &Batch) -> Vec<Cases> {
        let mut arrives = Vec::with_capacity(self.routes.steps());
        for step in 0..self.routes.steps() {
            let onward = self.routes.nexts(step).map(|next| arrives[next]).reduce(|a, b| a | b);
            arrives.push(batch.working[self.routes.link(step)] & onward.unwrap_or(batch.all));
        }
        let mut joined = vec![0; self.terminals * self.terminals];
        self.starts
            .iter()
            .for_each(|&(pair, step)| joined[pair as usize] |= arrives[step as usize]);
        joined
    }
}

impl Judge for Routable {
    fn tolerated(&self, batch: &Batch, budget: &mut Budget) -> Cases {
        let (joined, mut cases) = (self.joined(batch), batch.with_terminals());
        budget.spend(self.routes.size() + self.starts.len() + joined.len());
        let joins = |source, destination| joined[destination * self.terminals + source];
        for (destination, source) in itertools::iproduct!(0..self.terminals, 0..self.terminals) {
            if self.reach.as_ref().is_some_and(|it| !it.joins(source as u32, destination as u32)) {
                continue;
            }
            let needed = cases & batch.needed[source] & batch.needed[destination];
            let mut apart = needed & !joins(source, destination);
            let mut relays = 0..if self.has_second_pass { self.terminals } else { 0 };
            while let Some(relay) = relays.next().filter(|_| apart != 0) {
                budget.spend(1);
                apart &= !(joins(source, relay) & joins(relay, destination));
            }
            cases &= !apart;
        }
        cases
    }
}
