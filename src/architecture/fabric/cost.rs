//! What the columns cost. Each line is billed half of each cell that it passes.

use super::cascade::{CascadeShape, Job};
use crate::kit::logic::*;
use crate::kit::{Measure, Price, Step};

/// What a comparator reads: the key and the valid bit.
fn compared_bits(shape: CascadeShape) -> f64 {
    f64::from(1 + if shape.key_bits > 0 { shape.key_bits } else { shape.word_bits() })
}

/// The line's own number gives the low bits.
fn count_bits(shape: CascadeShape) -> f64 {
    (f64::from(shape.word_bits()) - log2(shape.lines as f64)).max(0.0)
}

/// The whole adds only its depth.
pub fn cascade(shape: CascadeShape) -> Price {
    let address = log2(shape.lines as f64);
    let crossing = mux_depth(2.0, 2.0 * f64::from(shape.width + shape.key_bits));
    let column = match shape.job {
        Job::Compare => carry_depth(compared_bits(shape)) + crossing,
        Job::Route | Job::Unwind | Job::Balance => MUX2_DEPTH + crossing,
        // Neighbours are compared, and a tree of adders counts those that pass.
        Job::Trap => MUX2_DEPTH + log2(address) + address * carry_depth(address),
        Job::Count => carry_depth(count_bits(shape)),
    };
    Price::default().on_path(Step::new(column * f64::from(shape.columns), shape.columns))
}

pub fn line(shape: CascadeShape) -> Price {
    let (address, columns) = (log2(shape.lines as f64), f64::from(shape.columns));
    let setting = match shape.job {
        Job::Compare => comparator(compared_bits(shape)),
        Job::Route | Job::Unwind => MUX2 + GATE,
        Job::Balance => 3.0 * XOR,
        Job::Trap => return Price::of(address * (XOR + GATE + 2.0 * FULL_ADDER)),
        Job::Count => return Price::of(counter(count_bits(shape))),
    };
    let wires = |column| f64::from(shape.width + shape.key_bits_after(column));
    let crossings = MUX2 * (1..=shape.columns.into()).map(wires).sum::<f64>();
    Price::of(crossings + columns * setting / 2.0).count(Measure::Crosspoints, 2.0 * columns)
}

/// Counts cycles. Each input's own number is constant, so it only inverts some of the bits.
pub fn turns(lines: f64) -> Price {
    Price::of(counter(log2(lines)) + GATE * log2(lines)).with_flip_flops(log2(lines))
}
