//! The logic of each kind of arbiter.

use super::{Context, Price, Seat};
use crate::component::allocator::{AllocatorKind, AllocatorShape};
use crate::component::describe::Cell;
use crate::cost::logic::*;
use crate::cost::stages::Step;
use crate::netlist::cost::Measure;

const LFSR_BITS: f64 = 16.0;
/// The exclusive ors of its three shifts, and each bit's enable and reset.
pub const LFSR_STEP: f64 = 24.0 * XOR + LFSR_BITS * (MUX2 + GATE);

/// An arbiter, less its flip-flops.
#[derive(Debug, Clone, Copy)]
pub struct Logic {
    /// The area that picks a winner, and that which then moves the priority.
    pick: f64,
    update: f64,
    /// From the requests to the grant.
    depth: f64,
}

impl Logic {
    pub fn area(self) -> f64 {
        self.pick + self.update
    }
}

impl Context {
    pub(super) fn arbiter(&self, kind: &str, requesters: usize, seat: Seat) -> Price {
        let Logic { pick, update, depth } =
            logic_in(seat, kind, requesters as f64, self.format.stamp.into());
        let (picks, updates) = turns(seat);
        // Of several winners in a cycle, each is an event of its own.
        let worked = picks * pick / updates + update;
        let price = Price {
            depth: picks * depth,
            billed_as: Some(Measure::ArbiterGates),
            event_fj: Some(self.switching_fj(worked, 0.0)),
            ..Price::of(picks * pick + updates * update)
        }
        .count(Measure::Arbiters, 1.0);
        if matches!(seat, Seat::Alone) { price.on_path(Step::new(depth, 0)) } else { price }
    }
}

/// How often in a cycle it picks, one pick after another, and how many of those move its priority.
fn turns(seat: Seat) -> (f64, f64) {
    match seat {
        // It only keeps one of the choices that want the matched output.
        Seat::Input(Cell::Allocator(shape)) if shape.size.overlapping => (1.0, 1.0),
        Seat::Input(cell) | Seat::Accept(cell) | Seat::Output(cell) => match cell {
            Cell::Allocator(shape) => (shape.iterations.into(), 1.0),
            Cell::Scheduler { picks, .. } | Cell::BusScheduler { buses: picks, .. } => {
                (picks as f64, picks as f64)
            }
            _ => (1.0, 1.0),
        },
        Seat::Alone => (1.0, 1.0),
    }
}

/// As [`logic`], less the comparators that its place in an allocator makes needless.
fn logic_in(seat: Seat, arbiter: &str, n: f64, age_bits: f64) -> Logic {
    let alone = match arbiter {
        "oldest-first" => knock_out(n, age_bits),
        // The side of the pointer on which a requester stands is one more bit of its age.
        "oldest-in-turn" => {
            let Logic { pick, depth, .. } = knock_out(n, age_bits + 1.0);
            Logic { pick: pick + GATE * n, depth, ..logic("round-robin", n) }
        }
        _ => logic(arbiter, n),
    };
    match seat {
        // One head's choices are all of one age, which leaves only the rule for equals.
        Seat::Input(Cell::Allocator(shape)) if shape.per_packet => match arbiter {
            "oldest-first" => logic("fixed-priority", n),
            "oldest-in-turn" => logic("round-robin", n),
            _ => alone,
        },
        // All outputs see the same ages, so they share the first round of matches.
        Seat::Output(Cell::Allocator(AllocatorShape {
            kind: AllocatorKind::SeparableInputFirst,
            size,
            ..
        })) if arbiter == "oldest-first" => {
            let first_round = (n / 2.0).floor() * comparator(age_bits);
            Logic { pick: alone.pick - first_round + first_round / size.outputs as f64, ..alone }
        }
        _ => alone,
    }
}

pub fn logic(kind: &str, requesters: f64) -> Logic {
    let n = requesters;
    match kind {
        "fixed-priority" => Logic { pick: first_of(n), update: 0.0, depth: first_of_depth(n) },
        // The first request from the pointer on or, if there is none, the first of all.
        "round-robin" => Logic {
            pick: 2.0 * GATE * n + 2.0 * first_of(n) + MUX2 * n,
            update: encoder(n) + log2(n) * (MUX2 + GATE),
            depth: 1.0 + first_of_depth(n) + MUX2_DEPTH,
        },
        // Each pair's bit blocks either of the two, and is set, cleared and reset.
        "matrix" => {
            let pairs = n * (n - 1.0) / 2.0;
            let (pick, update) = (pairs * 3.0 * GATE + GATE * n, pairs * (MUX2 + 2.0 * GATE));
            Logic { pick, update, depth: 2.0 + log2(n) }
        }
        // Counts the requests, scales the LFSR to that count, and finds the request of that rank.
        "random" => {
            let bits = log2(n + 1.0);
            // A count of n = 2^k only shifts, and the last sum is needed only for its carry.
            let (rows, sums) = (log2(n), log2(n) - 1.0);
            let adders = sums * FULL_ADDER - sums.min(1.0) * (FULL_ADDER - HALF_ADDER);
            let scale = LFSR_BITS * (rows * GATE + adders);
            let rank = n * bits * (HALF_ADDER + XOR + GATE);
            let carry = sums.min(1.0) * carry_depth(LFSR_BITS);
            let depth = 2.0 * MUX2_DEPTH * (rows + sums) + carry + carry_depth(bits);
            Logic { pick: scale + rank, update: LFSR_STEP, depth }
        }
        // The LFSR times a constant stands in for the pointer, and is ready before the requests.
        "random-start" => {
            let search = logic("round-robin", n);
            let sums = f64::from((n as u32).count_ones().saturating_sub(1));
            Logic { pick: search.pick + sums * LFSR_BITS * FULL_ADDER, update: LFSR_STEP, ..search }
        }
        _ => unreachable!("a test holds that every arbiter has a formula"),
    }
}

/// Each match but the final passes on the greater age.
fn knock_out(n: f64, age: f64) -> Logic {
    let round = carry_depth(age) + mux_depth(2.0, age);
    let matches = (n - 1.0) * comparator(age) + (n - 2.0) * age * MUX2;
    Logic { pick: matches + decoder(n), update: 0.0, depth: log2(n) * round - mux_depth(2.0, age) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::arbiter::KINDS;

    #[test]
    fn every_arbiter_grows_with_its_requesters() {
        for kind in KINDS {
            let [small, large] = [2.0, 9.0].map(|n| logic_in(Seat::Alone, kind.name, n, 16.0));
            assert!(0.0 < small.area() && small.area() < large.area(), "{}", kind.name);
            assert!(small.depth < large.depth, "{}", kind.name);
        }
    }
}
