//! The linear-feedback shift register.

use super::cost::logic::{GATE, MUX2, XOR};
use super::cost::{Event, Price};
use super::describe::{Cell, Component, Name, Reader, Shown};
use super::register::Register;

/// A 16-bit pseudo-random number generator.
///
/// State: 16 bits, never all 0. Timing: it steps only when a draw is used. Cost: the register and
/// 24 exclusive ors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lfsr(Register<u16>);

impl Lfsr {
    /// An odd stride that sets neighbouring seeds' reset values far apart.
    const STRIDE: u64 = 40_507;

    pub(crate) const BITS: f64 = 16.0;
    /// The exclusive ors of its three shifts, and each bit's enable and reset.
    pub(crate) const STEP_AREA: f64 = 24.0 * XOR + Self::BITS * (MUX2 + GATE);

    /// Each seed gives another reset value.
    pub fn new(seed: u32) -> Self {
        let nonzero = u64::from(seed) * Self::STRIDE % u64::from(u16::MAX) + 1;
        Self(Register::new(u16::BITS, nonzero as u16))
    }

    /// Its value, scaled to lie below `bound`.
    #[inline]
    pub fn below(&self, bound: usize) -> usize {
        (usize::from(self.0.q()) * bound) >> u16::BITS
    }

    /// A xorshift step renews every bit, where a one-bit shift would tie each draw to the last.
    #[inline]
    pub fn step(&mut self) {
        let mut state = self.0.q();
        state ^= state << 7;
        state ^= state >> 9;
        state ^= state << 8;
        self.0.clock(state);
    }

    /// Only its register, for an owner whose own cost includes the step.
    pub(crate) fn describe_state(&self, reader: &mut dyn Reader) {
        self.0.describe(reader, "lfsr".into());
    }
}

impl Component for Lfsr {
    fn describe(&self, reader: &mut dyn Reader, name: Name) {
        let price = |_: &_, _| Price::of(Self::STEP_AREA).switching_on(Event::Packet);
        let cell = Cell::new(&price).showing(Shown::Nothing);
        reader.instance(name, cell, |reader| self.describe_state(reader));
    }
}
