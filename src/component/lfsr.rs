//! The linear-feedback shift register.

use super::describe::Reader;
use super::register::Register;

/// The hardware's source of chance.
///
/// State: 16 bits, never all 0. Timing: it steps only when a draw is used. Cost: the register and
/// 24 exclusive ors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lfsr(Register<u16>);

impl Lfsr {
    /// An odd stride that sets neighbouring seeds' reset values far apart.
    const STRIDE: u64 = 40_507;

    pub fn new(seed: u32) -> Self {
        let nonzero = u64::from(seed) * Self::STRIDE % u64::from(u16::MAX) + 1;
        Self(Register::reset_to(nonzero as u16))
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

    pub fn describe(&self, reader: &mut dyn Reader) {
        self.0.describe(reader, "lfsr", u16::BITS);
    }
}
