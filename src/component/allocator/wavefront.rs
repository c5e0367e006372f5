//! The wavefront allocator: a square of cells, one for each input and output.
//!
//! No two cells of a diagonal share a row or a column, so each diagonal decides at once and passes
//! what is left on to the next. The next wave starts past the first diagonal that had a request
//! or, in a stepping one, past the one that this wave started with.

use super::{Allocator, Matching, Request};

impl Allocator {
    fn side(&self) -> u32 {
        self.inputs.max(self.outputs)
    }

    /// Brings a number below twice the side within it.
    #[inline(always)]
    pub(super) fn wrap(&self, number: u32) -> u32 {
        number.min(number.wrapping_sub(self.side()))
    }

    #[inline(always)]
    pub(super) fn diagonal(&self, request: Request) -> u32 {
        self.wrap(u32::from(request.input) + u32::from(request.output))
    }

    pub(super) fn sweep(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        let Matching { requests, contest, pairs, .. } = matching;
        let behind = self.side() - u32::from(self.start.q());
        requests.sort_unstable_by_key(|&request| self.wrap(self.diagonal(request) + behind));
        pairs.begin(self.inputs, self.outputs);
        requests.retain(|&request| {
            if pairs.are_free(request) {
                pairs.join(request);
            }
            pairs.are_joined(request)
        });
        self.choose(requests, contest, age);
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    #[test]
    fn the_diagonals_that_have_requests_take_turns_to_go_first() {
        let design = AllocatorDesign::new(AllocatorKind::Wavefront);
        let (first, second) = (vec![(0, 0), (2, 2)], vec![(0, 2)]);
        let grants = tests::grants(design, &[(0, 0), (0, 2), (2, 2)]);
        assert_eq!(grants, [first.clone(), first.clone(), second, first]);
    }

    #[test]
    fn a_stepping_one_gives_idle_diagonals_their_turns_too() {
        let design = AllocatorDesign::new(AllocatorKind::SteppingWavefront);
        let (first, second) = (vec![(0, 0)], vec![(2, 0)]);
        let grants = tests::grants(design, &[(0, 0), (2, 0)]);
        assert_eq!(grants, [first.clone(), second.clone(), second, first]);
    }
}
