//! The wavefront allocator: a square of cells, one for each input and output.
//!
//! No two cells of a diagonal share a row or a column, so each diagonal decides at once and passes
//! what is left on to the next. The next wave starts past the first diagonal that had a request
//! or, in a stepping one, past the one that this wave started with.

use super::{Allocator, AllocatorDesign, Matching, Request};
use crate::component::precedence::Sifting;

/// What tells its waves apart, if it makes one for each rank of request, the highest first.
#[derive(Debug, Clone, Copy)]
pub struct Waves {
    pub tier_bits: u8,
    by_age: bool,
}

impl Waves {
    pub fn of(design: &AllocatorDesign) -> Option<Self> {
        let waves = Self { tier_bits: design.tier_bits as u8, by_age: design.arbiter.reads_age };
        (design.precedence == Sifting::InWaves).then_some(waves)
    }
}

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

    pub(super) fn sweep(
        &self,
        matching: &mut Matching,
        age: impl Fn(Request) -> u32,
        tier: impl Fn(Request) -> u16,
    ) {
        let Matching { requests, contest, pairs, .. } = matching;
        let behind = self.side() - u32::from(self.start.q());
        let turn = |request| self.wrap(self.diagonal(request) + behind);
        match self.waves {
            None => requests.sort_unstable_by_key(|&it| turn(it)),
            Some(Waves { by_age, .. }) => {
                requests.sort_unstable_by_key(|&it| (!tier(it), by_age.then(|| !age(it)), turn(it)))
            }
        }
        pairs.begin(self.inputs, self.outputs);
        requests.retain(|&request| {
            if pairs.are_free(request) {
                pairs.join(request);
            }
            pairs.are_joined(request)
        });
        if self.waves.is_some() {
            contest.keep_best(requests, self.inputs as usize, |it| (it.input.into(), tier(it)));
        }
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
    fn a_later_wave_takes_what_the_earlier_ones_left() {
        let plain = AllocatorDesign::new(AllocatorKind::Wavefront);
        let oldest = AllocatorDesign { arbiter: crate::component::arbiter::OLDEST_FIRST, ..plain };
        // Their ages are 0, 2, 4 and 1.
        let wanted = [(0, 0), (1, 1), (1, 0), (2, 1)];
        let first = |design| tests::grants::<1>(design, &wanted)[0].clone();
        let in_waves = |design| first(AllocatorDesign { precedence: Sifting::InWaves, ..design });
        assert_eq!([first(oldest), in_waves(plain)], [[(0, 0), (2, 1)]; 2]);
        assert_eq!(in_waves(oldest), [(1, 0), (2, 1)]);
    }

    #[test]
    fn a_stepping_one_gives_idle_diagonals_their_turns_too() {
        let design = AllocatorDesign::new(AllocatorKind::SteppingWavefront);
        let (first, second) = (vec![(0, 0)], vec![(2, 0)]);
        let grants = tests::grants(design, &[(0, 0), (2, 0)]);
        assert_eq!(grants, [first.clone(), second.clone(), second, first]);
    }
}
