//! The logic of each kind of arbiter.

use super::logic::*;
use crate::base::packet::Header;
use crate::component::allocator::AllocatorKind;
use crate::component::describe::Cell;

const LFSR_BITS: f64 = 16.0;
/// The exclusive ors of the random arbiter's three shifts.
pub const LFSR_TAPS: f64 = 24.0;

/// As [`logic`], less the comparators that its place in an allocator makes needless.
pub fn logic_in(parent: Option<(Cell, bool)>, arbiter: &str, requesters: usize) -> (f64, f64) {
    let n = requesters as f64;
    let alone @ (area, depth) = logic(arbiter, n);
    match parent.filter(|_| arbiter == "oldest-first") {
        // One head's choices are all of one age, and of equals the first wins.
        Some((Cell::Allocator { per_packet: true, .. }, false)) => logic("fixed-priority", n),
        // All outputs see the same ages, so they share the first round of matches.
        Some((Cell::Allocator { kind: AllocatorKind::SeparableInputFirst, outputs, .. }, true)) => {
            let first_round = (n / 2.0).floor() * comparator(Header::STAMP_BITS.into());
            (area - first_round + first_round / outputs as f64, depth)
        }
        _ => alone,
    }
}

/// The area, less the flip-flops, and the depth from the requests to the grant.
pub fn logic(kind: &str, requesters: f64) -> (f64, f64) {
    let n = requesters;
    match kind {
        "fixed-priority" => (first_of(n), first_of_depth(n)),
        // The first request from the pointer on or, if there is none, the first of all.
        "round-robin" => {
            let pick = 2.0 * GATE * n + 2.0 * first_of(n) + MUX2 * n;
            let pointer = encoder(n) + log2(n) * (MUX2 + GATE);
            (pick + pointer, 1.0 + first_of_depth(n) + MUX2_DEPTH)
        }
        // Each pair's bit is set, cleared and reset, and blocks either of the two.
        "matrix" => {
            let pairs = n * (n - 1.0) / 2.0;
            (pairs * (MUX2 + 5.0 * GATE) + GATE * n, 2.0 + log2(n))
        }
        // Counts the requests, scales the LFSR to that count, and finds the request of that rank.
        "random" => {
            let bits = log2(n + 1.0);
            // A count of n = 2^k only shifts, and the last sum is needed only for its carry.
            let (rows, sums) = (log2(n), log2(n) - 1.0);
            let adders = sums * FULL_ADDER - sums.min(1.0) * (FULL_ADDER - HALF_ADDER);
            let scale = LFSR_BITS * (rows * GATE + adders);
            let rank = n * bits * (HALF_ADDER + XOR + GATE);
            let step = LFSR_TAPS * XOR + LFSR_BITS * (MUX2 + GATE);
            let carry = sums.min(1.0) * carry_depth(LFSR_BITS);
            (scale + rank + step, 2.0 * MUX2_DEPTH * (rows + sums) + carry + carry_depth(bits))
        }
        // A knock-out, in which each match but the final passes on the greater age.
        "oldest-first" => {
            let age = f64::from(Header::STAMP_BITS);
            let round = carry_depth(age) + mux_depth(2.0, age);
            let matches = (n - 1.0) * comparator(age) + (n - 2.0) * age * MUX2;
            (matches + decoder(n), log2(n) * round - mux_depth(2.0, age))
        }
        _ => unreachable!("a test holds that every arbiter has a formula"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::arbiter::KINDS;

    #[test]
    fn every_arbiter_grows_with_its_requesters() {
        for kind in KINDS {
            let (small, large) = (logic(kind.name, 2.0), logic(kind.name, 9.0));
            assert!(0.0 < small.0 && small.0 < large.0 && small.1 < large.1, "{}", kind.name);
        }
    }
}
