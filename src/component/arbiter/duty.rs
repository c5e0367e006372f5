//! An arbiter's cost in its place.

use super::{Arbiter, ArbiterSize};
use crate::component::cost::{Context, Measure, Price, Step};
use crate::component::describe::{Cell, Name, Reader, Shown};

/// How an arbiter is used, which its cost depends on.
#[derive(Debug, Clone, Copy)]
pub struct Duty {
    /// How many requesters it has.
    pub requesters: usize,
    /// Its rank within the allocator or scheduler round it. `None` if it stands alone.
    pub rank: Option<u8>,
    /// How often it picks in a cycle, one pick after another.
    pub picks: usize,
    /// How many of those picks move its priority.
    pub updates: usize,
    /// Whether its requests can differ in age.
    pub has_ages: bool,
    /// How many arbiters see the same ages.
    pub peers: usize,
}

impl Duty {
    /// An arbiter that stands alone, and picks once in a cycle.
    pub fn alone(requesters: usize) -> Self {
        Self { requesters, rank: None, picks: 1, updates: 1, has_ages: true, peers: 1 }
    }

    /// The only rank of a scheduler, which picks several winners in a cycle.
    pub fn repeated(requesters: usize, picks: usize) -> Self {
        Self { rank: Some(0), picks, updates: picks, ..Self::alone(requesters) }
    }

    /// Describes an arbiter with this duty, unless it has a single requester.
    pub fn describe(self, reader: &mut dyn Reader, name: Name, arbiter: &dyn Arbiter) {
        if self.requesters > 1 {
            let price = |context: &Context, _| self.price(context, arbiter);
            let cell = Cell::new(&price).showing(Shown::Nothing);
            reader.instance(name, cell, |reader| arbiter.describe(reader, self.requesters));
        }
    }

    fn price(self, context: &Context, arbiter: &dyn Arbiter) -> Price {
        let age_bits = if self.has_ages { context.format.stamp.into() } else { 0.0 };
        let size =
            ArbiterSize { requesters: self.requesters as f64, age_bits, peers: self.peers as f64 };
        let Some(cost) = arbiter.cost(size) else { return Price::default() };
        let (picks, updates) = (self.picks as f64, self.updates as f64);
        // Of several winners in a cycle, each is an event of its own.
        let worked = picks * cost.pick / updates + cost.update;
        let price = Price {
            depth: picks * cost.depth,
            rank: self.rank.unwrap_or(0),
            reads_age: arbiter.reads_age(),
            billed_as: Some(Measure::ArbiterGates),
            ..Price::of(picks * cost.pick + updates * cost.update)
        };
        let price = price.spending(context.switching_fj(worked, 0.0)).count(Measure::Arbiters, 1.0);
        if self.rank.is_none() { price.on_path(Step::new(cost.depth, 0)) } else { price }
    }
}
