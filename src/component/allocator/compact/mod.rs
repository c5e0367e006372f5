//! The usual allocators in a form that is quicker to simulate: separable and input first, with
//! round-robin arbiters, for at most 64 lanes and output channels. The grants are those of
//! [`Allocator`].
//!
//! Each input picks a choice as it asks, and that challenges the leader at its output. So all of an
//! input's requests must come in one call.

mod channels;
mod ports;

use std::hint::select_unpredictable;

pub use ports::Compact;

use super::{
    Allocate, Allocator, AllocatorDesign, AllocatorKind, Matching, Request, Shaping, Size,
};
use crate::base::capacity::Capacity;
use crate::base::mask::{low_bits, ones};
use crate::component::arbiter::{ArbiterBank, ROUND_ROBIN, RoundRobin};
use crate::component::describe::Reader;

const WORD: usize = u64::BITS as usize;

/// The lane that leads at each output so far, and so in the end is granted it.
#[derive(Debug)]
pub struct Leaders {
    by_output: [u8; WORD],
    led: Led,
}

/// The outputs that have a leader, and the lanes that lead.
#[derive(Debug, Clone, Copy, Default)]
struct Led {
    outputs: u64,
    lanes: u64,
}

impl Default for Leaders {
    fn default() -> Self {
        Self { by_output: [0; WORD], led: Led::default() }
    }
}

impl Leaders {
    #[inline(always)]
    fn begin(&mut self) {
        self.led = Led::default();
    }

    /// The output's arbiter decides between a lane and the leader. With none, the lane meets itself.
    /// One that does not ask takes the same steps to no effect, which spares the host a branch.
    #[inline(always)]
    fn challenge(
        &mut self,
        led: &mut Led,
        (lane, output): (usize, usize),
        asks: bool,
        arbiter: RoundRobin<u8>,
    ) {
        let (lane, leader) = (lane as u16, &mut self.by_output[output % WORD]);
        let is_led = led.outputs & 1 << output != 0;
        let rival = select_unpredictable(is_led, (*leader).into(), lane);
        let wins = asks & (arbiter.rank(lane) > arbiter.rank(rival));
        let winner = select_unpredictable(wins, lane, rival);
        led.outputs |= u64::from(asks) << output;
        led.lanes = led.lanes & !(1 << rival) | u64::from(asks | is_led) << winner;
        *leader = winner as u8;
    }

    /// Each as its lane and output.
    #[inline(always)]
    fn grants<C: Capacity>(&self) -> impl Iterator<Item = (usize, usize)> {
        let leader = |output| usize::from(self.by_output[output]) % C::ENTRIES;
        ones(self.led.outputs & low_bits(C::ENTRIES as u8))
            .map(move |output| (leader(output), output))
    }
}

impl AllocatorDesign {
    pub fn can_be_compact(&self, size: Size) -> bool {
        // With one choice, the order of the two ranks makes no difference.
        let is_input_first = self.kind == AllocatorKind::SeparableInputFirst
            || (self.kind.is_separable() && size.choices == 1);
        is_input_first && !self.spans_outputs && self.arbiter.name == ROUND_ROBIN.name
    }
}

/// As the general allocator that has the same arbiters, the inputs' first.
fn describe(
    (reader, name): (&mut dyn Reader, &str),
    (kind, shaping): (AllocatorKind, Shaping<impl Into<Option<u8>>>),
    arbiters: impl Iterator<Item = RoundRobin>,
    grants: impl Iterator<Item = Request>,
) {
    let general = Allocator {
        arbiters: ArbiterBank::RoundRobin(arbiters.collect()),
        ..Allocator::new(&AllocatorDesign::new(kind), shaping.0, 0)
    };
    let grants = Matching { requests: grants.collect(), ..Matching::default() };
    general.describe(reader, name, shaping, &grants);
}
