//! The matrix arbiter. RTL: `flitwise_matrix`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::component::cost::logic::*;
use crate::component::describe::{Reader, Value};

pub const KIND: ArbiterKind = ArbiterKind {
    name: "matrix",
    build: |requesters, _| {
        Box::new(Matrix { places: (0..requesters as u64).collect(), last_place: requesters as u64 })
    },
    has_rtl: true,
    model_bytes: |requesters| 64 + 8 * requesters,
};

/// The requester that was served longest ago wins.
///
/// State: a bit for each pair of requesters that says which of the two wins; at reset, the lower.
/// Timing: combinational. Cost: those N(N-1)/2 flip-flops, and a gate for each ordered pair.
///
/// The bits always form one order, so the model keeps each requester's place in it.
#[derive(Debug, Clone)]
struct Matrix {
    places: Box<[u64]>,
    last_place: u64,
}

impl Arbiter for Matrix {
    fn pick(&self, bids: &[Bid]) -> usize {
        let requesters = bids.iter().map(|bid| bid.requester);
        requesters.min_by_key(|&requester| self.places[requester]).unwrap_or_default()
    }

    fn granted(&mut self, winner: usize) {
        self.last_place += 1;
        self.places[winner] = self.last_place;
    }

    fn describe(&self, reader: &mut dyn Reader, requesters: usize) {
        let pairs = (0..requesters).flat_map(|high| (0..high).map(move |low| (low, high)));
        let lower_wins = pairs.map(|(low, high)| self.places[low] < self.places[high]);
        let width = (requesters * (requesters - 1) / 2) as u64;
        reader.register("lower_wins", width, || Value::Bits(lower_wins.clone().collect()));
    }

    /// Each pair's bit blocks either of the two, and is set, cleared and reset.
    fn cost(&self, ArbiterSize { requesters: n, .. }: ArbiterSize) -> Option<ArbiterCost> {
        let pairs = n * (n - 1.0) / 2.0;
        let (pick, update) = (pairs * 3.0 * GATE + GATE * n, pairs * (MUX2 + 2.0 * GATE));
        Some(ArbiterCost { pick, update, depth: 2.0 + log2(n) })
    }

    fn reads_age(&self) -> bool {
        false
    }
}
