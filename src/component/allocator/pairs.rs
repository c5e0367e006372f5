//! Working space for the allocators that build a matching pair by pair.

use super::Request;
use crate::component::arbiter::next_round;

/// A value for some of many places, all of which are forgotten at once.
#[derive(Debug, Clone, Default)]
pub struct Marks {
    /// Each value above the `round` in which it was set.
    marks: Vec<u64>,
    round: u64,
}

impl Marks {
    pub fn begin(&mut self, places: u32) {
        self.round = next_round(self.round, &mut self.marks, places as usize);
    }

    #[inline(always)]
    pub fn get(&self, place: u16) -> Option<u32> {
        self.marks[usize::from(place)].checked_sub(self.round).map(|value| value as u32)
    }

    #[inline(always)]
    pub fn set(&mut self, place: u16, value: u32) {
        self.marks[usize::from(place)] = self.round + u64::from(value);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Pairs {
    pub of_input: Marks,
    pub of_output: Marks,
    pub lists: [Vec<Request>; 2],
    pub order: Vec<Turn>,
}

/// When a wave meets the request at some place in a list.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    pub square: u32,
    pub time: u64,
    pub place: u32,
}

impl Pairs {
    pub fn begin(&mut self, inputs: u32, outputs: u32) {
        self.of_input.begin(inputs);
        self.of_output.begin(outputs);
    }

    #[inline(always)]
    pub fn are_free(&self, Request { input, output, .. }: Request) -> bool {
        self.of_input.get(input).is_none() && self.of_output.get(output).is_none()
    }

    #[inline(always)]
    pub fn are_joined(&self, Request { input, output, .. }: Request) -> bool {
        self.of_output.get(output) == Some(input.into())
    }

    #[inline(always)]
    pub fn join(&mut self, Request { input, output, .. }: Request) {
        self.of_input.set(input, output.into());
        self.of_output.set(output, input.into());
    }
}
