//! What steers requests to an allocator's arbiters and grants back, and what matches without them.

use super::{Contents, Context, Event, Price, arbiters};
use crate::component::allocator::{AllocatorKind, AllocatorShape, Size};
use crate::cost::logic::*;
use crate::cost::stages::{Part, Step};

/// One cell of a wavefront: an and of its request and both tokens, and a gate to pass each on.
const WAVEFRONT_CELL: f64 = 2.0 * GATE + 2.0 * GATE;

impl Context {
    pub(super) fn allocator(&self, shape: AllocatorShape, contents: Contents) -> Price {
        let AllocatorShape { kind, size, cycles, per_packet, .. } = shape;
        let [inputs, choices, outputs] =
            [size.inputs, size.choices, size.outputs].map(|it| it as f64);
        // How many of an input's choices can ask for one output.
        let ways = if size.overlapping { choices } else { 1.0 };
        let age = if contents.reads_age { f64::from(self.format.stamp) } else { 0.0 };
        // An age is a subtraction away from its stamp.
        let (ages, age_depth) = match kind {
            _ if age == 0.0 => (0.0, 0.0),
            _ if !kind.is_separable() && !kind.iterates() && shape.wave_bits.is_none() => {
                (0.0, 0.0)
            }
            AllocatorKind::SeparableInputFirst => {
                (age * selector(if per_packet { 1.0 } else { choices }), carry_depth(age))
            }
            // For each output, an input finds its oldest choice by one comparison after another.
            _ => {
                let chain = (ways - 1.0) * (carry_depth(age) + mux_depth(2.0, age));
                (outputs * (ways - 1.0) * (comparator(age) + age * MUX2), carry_depth(age) + chain)
            }
        };
        let requests = if choices > 1.0 { outputs * ways * 2.0 * GATE } else { 0.0 };
        let grants = outputs * 2.0 * GATE + encoder(choices);
        // An output learns that it is taken, and the channel and tail mark of the flit that took it.
        let marks = if per_packet { 0.0 } else { GATE + 2.0 * GATE * (1.0 + log2(ways)) };
        let (matcher, matcher_depth) = matcher(shape, age);
        let area = inputs * (requests + grants + outputs * marks + ages) + matcher;
        let depth = contents.depth + 2.0 * log2(outputs) + log2(ways) + age_depth + matcher_depth;
        let event = if per_packet { Event::Packet } else { Event::Flit };
        self.decision(area, inputs, event).on_path(Step {
            // The priorities must have moved before the next cycle's requests.
            feedback: Some(depth + MUX2_DEPTH),
            part: if cycles.is_some() { Part::InLine } else { Part::Beside },
            ..Step::new(depth, cycles.unwrap_or(0))
        })
    }

    /// For each bit of a tier, a request drops out if a rival has the bit and it has not: first at
    /// its input, then at its output.
    pub(super) fn precedence(&self, size: Size, tier_bits: u32, holds: bool) -> Price {
        let [inputs, choices, outputs] =
            [size.inputs, size.choices, size.outputs].map(|it| it as f64);
        let (bidders, bits) = (inputs * choices, f64::from(tier_bits));
        let rivals = if size.overlapping { bidders } else { inputs };
        let at_inputs = if choices > 1.0 { bidders } else { 0.0 };
        let sieves = (at_inputs + outputs * rivals) * (bits * 3.0 * GATE + GATE);
        let holder = encoder(rivals) + decoder(rivals) + 2.0 * selector(rivals);
        let holders = outputs * (holder + (1.0 + log2(bidders)) * MUX2);
        let round = |rivals: f64| if rivals > 1.0 { 2.0 + log2(rivals) } else { 0.0 };
        let depth = bits * (round(choices) + round(rivals));
        self.decision(sieves + if holds { holders } else { 0.0 }, inputs, Event::Flit)
            .on_path(Step { part: Part::Filter, ..Step::new(depth, 0) })
    }
}

/// The area and depth that a kind adds to the two ranks of a separable allocator.
fn matcher(shape: AllocatorShape, age_bits: f64) -> (f64, f64) {
    let AllocatorShape { kind, size, iterations, wave_bits, .. } = shape;
    let (inputs, outputs) = (size.inputs as f64, size.outputs as f64);
    let (pairs, side) = (inputs * outputs, inputs.max(outputs));
    match kind {
        AllocatorKind::SeparableInputFirst | AllocatorKind::SeparableOutputFirst => (0.0, 0.0),
        // Each later iteration finds the matched rows and columns, masks them, and adds its pairs.
        AllocatorKind::Islip | AllocatorKind::Pim => {
            let later = f64::from(iterations - 1);
            (later * pairs * 5.0 * GATE, later * (2.0 + log2(side)))
        }
        // The diagonals are laid out twice over, less one, and take turns to start.
        AllocatorKind::Wavefront | AllocatorKind::SteppingWavefront => {
            let diagonals = 2.0 * side - 1.0;
            let turns = match kind {
                AllocatorKind::Wavefront => arbiters::logic("round-robin", side).area(),
                _ => counter(log2(side)),
            };
            let start = turns + pairs * GATE;
            // Each of several waves first sieves the pairs that are left.
            let bits = wave_bits.map_or(0.0, |bits| f64::from(bits) + age_bits);
            let wave = diagonals * pairs / side * WAVEFRONT_CELL + pairs * bits * 3.0 * GATE;
            let (waves, depth) =
                (f64::from(iterations), 2.0 * diagonals + bits * (2.0 + log2(pairs)));
            (waves * wave + start, waves * depth)
        }
        // A search for each pair of the matching, one after another, each at least a wave.
        AllocatorKind::Maximum | AllocatorKind::SteppingMaximum => {
            let searches = inputs.min(outputs);
            (searches * pairs * WAVEFRONT_CELL, searches * 2.0 * side)
        }
    }
}
