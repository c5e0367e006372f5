//! Working space for the allocators that build a matching pair by pair.

use super::Request;

/// A value for some of many places, all of which are forgotten at once.
#[derive(Debug, Clone, Default)]
pub struct Marks {
    marks: Vec<(u64, u32)>,
    round: u64,
}

impl Marks {
    pub fn begin(&mut self, places: u32) {
        self.round += 1;
        if self.marks.len() < places as usize {
            self.marks.resize(places as usize, (0, 0));
        }
    }

    #[inline]
    pub fn get(&self, place: u16) -> Option<u32> {
        let (round, value) = self.marks[usize::from(place)];
        (round == self.round).then_some(value)
    }

    #[inline]
    pub fn set(&mut self, place: u16, value: u32) {
        self.marks[usize::from(place)] = (self.round, value);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Pairs {
    pub of_input: Marks,
    pub of_output: Marks,
    pub lists: [Vec<Request>; 2],
}

impl Pairs {
    pub fn begin(&mut self, inputs: u32, outputs: u32) {
        self.of_input.begin(inputs);
        self.of_output.begin(outputs);
    }

    #[inline]
    pub fn are_free(&self, Request { input, output, .. }: Request) -> bool {
        self.of_input.get(input).is_none() && self.of_output.get(output).is_none()
    }

    #[inline]
    pub fn are_joined(&self, Request { input, output, .. }: Request) -> bool {
        self.of_output.get(output) == Some(input.into())
    }

    #[inline]
    pub fn join(&mut self, Request { input, output, .. }: Request) {
        self.of_input.set(input, output.into());
        self.of_output.set(output, input.into());
    }
}
