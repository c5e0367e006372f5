//! The small circuits that cells are made of.
//!
//! An area is in gate equivalents: two-input NANDs, of four transistors. A depth is the gates that
//! a signal passes, where a fan-out of four costs one.

/// A two-input gate.
pub const GATE: f64 = 1.0;
/// One bit of a register.
pub const FLIP_FLOP: f64 = 4.0;
/// A two-way multiplexer, and also the enable of a flip-flop.
pub const MUX2: f64 = 3.0;
/// An exclusive or.
pub const XOR: f64 = 3.0;
/// A half adder.
pub const HALF_ADDER: f64 = XOR + GATE;
/// A full adder.
pub const FULL_ADDER: f64 = 2.0 * HALF_ADDER + GATE;
/// The gates through a two-way multiplexer, or an exclusive or.
pub const MUX2_DEPTH: f64 = 2.0;

/// The bits that number `n` things, and the levels of a binary tree over them.
pub fn log2(n: f64) -> f64 {
    (n.ceil() as u64).next_power_of_two().ilog2().into()
}

/// The depth of the buffers that let one signal drive `loads`.
pub fn fan_out(loads: f64) -> f64 {
    (log2(loads) / 2.0).ceil()
}

/// One bit of a tree of two-way multiplexers, steered by a number.
pub fn mux(inputs: f64) -> f64 {
    MUX2 * (inputs - 1.0)
}

/// One bit of an and-or tree, steered by a wire for each input.
pub fn selector(inputs: f64) -> f64 {
    if inputs > 1.0 { 2.0 * GATE * inputs } else { 0.0 }
}

/// From the select of a multiplexer `width` bits wide to its output.
pub fn mux_depth(inputs: f64, width: f64) -> f64 {
    if inputs > 1.0 { fan_out(width) + MUX2_DEPTH * log2(inputs) } else { 0.0 }
}

/// From a number to a wire for each value.
pub fn decoder(outputs: f64) -> f64 {
    if outputs > 1.0 { 1.5 * GATE * outputs } else { 0.0 }
}

/// The depth of a [`decoder`].
pub fn decoder_depth(outputs: f64) -> f64 {
    1.0 + log2(log2(outputs))
}

/// From a wire for each value to a number: each bit is the or of half the wires.
pub fn encoder(inputs: f64) -> f64 {
    GATE * log2(inputs) * inputs / 2.0
}

/// A priority encoder, which keeps the first of several requests.
pub fn first_of(requests: f64) -> f64 {
    2.5 * GATE * (requests - 1.0)
}

/// The depth of [`first_of`].
pub fn first_of_depth(requests: f64) -> f64 {
    1.0 + log2(requests)
}

/// Counts one way, with a reset.
pub fn counter(bits: f64) -> f64 {
    bits * (HALF_ADDER + GATE)
}

/// Counts both ways, with a reset and a test for zero.
pub fn up_down_counter(bits: f64) -> f64 {
    bits * (FULL_ADDER + GATE)
}

/// Says which of two numbers is the greater: each bit has a half adder and a node of a carry tree.
pub fn comparator(bits: f64) -> f64 {
    bits * (HALF_ADDER + 3.0 * GATE)
}

/// An adder with a carry tree, of which each bit has a node.
pub fn adder(bits: f64) -> f64 {
    bits * (FULL_ADDER + 3.0 * GATE)
}

/// The depth of an adder or a comparator with a carry tree.
pub fn carry_depth(bits: f64) -> f64 {
    MUX2_DEPTH * (1.0 + log2(bits))
}
