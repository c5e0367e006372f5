//! Separable allocation: two ranks of arbiters, one after the other.

use super::{Allocator, AllocatorKind, Matching, Request};
use crate::component::arbiter::Contest;

impl Allocator {
    /// Either order, where each arbiter hears only its requests of the best tier.
    pub(super) fn rank_by_rank(
        &self,
        Matching { requests, contest, .. }: &mut Matching,
        age: impl Fn(Request) -> u32,
        tier: impl Fn(Request) -> u16,
    ) {
        let inputs_first = self.kind == AllocatorKind::SeparableInputFirst;
        for is_at_inputs in [inputs_first, !inputs_first] {
            let entry = |it| if is_at_inputs { self.at_input(it) } else { self.at_output(it) };
            let arbiters = (self.inputs + self.outputs) as usize;
            contest.keep_best(requests, arbiters, |it| (entry(it).arbiter, tier(it)));
            self.arbiters.arbitrate(requests, contest, entry, &age);
        }
        if self.matches_ports_first() {
            contest.keep_best(requests, self.inputs as usize, |it| (it.input.into(), tier(it)));
            self.choose(requests, contest, age);
        }
    }

    /// Each input picks one of its choices; each output then picks one of the inputs that chose it.
    #[inline(always)]
    pub(super) fn input_first(
        &self,
        requests: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u32,
    ) {
        self.arbiters.arbitrate(requests, contest, |it| self.at_input(it), &age);
        self.arbiters.arbitrate(requests, contest, |request| self.at_output(request), &age);
    }

    /// Each output picks an input; each input then picks one of its choices that were granted.
    #[inline(always)]
    pub(super) fn output_first(
        &self,
        requests: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u32,
    ) {
        self.arbiters.arbitrate(requests, contest, |request| self.at_output(request), &age);
        self.arbiters.arbitrate(requests, contest, |it| self.at_input(it), &age);
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    fn grants(kind: AllocatorKind, wanted: &[(u16, u16)]) -> [Vec<(u16, u16)>; 2] {
        tests::grants(AllocatorDesign::new(kind), wanted)
    }

    #[test]
    fn the_order_of_the_ranks_decides_which_match_is_missed() {
        let wanted = [(0, 0), (0, 1), (1, 1)];
        assert_eq!(grants(AllocatorKind::SeparableInputFirst, &wanted)[0], [(0, 0), (1, 1)]);
        assert_eq!(grants(AllocatorKind::SeparableOutputFirst, &wanted)[0], [(0, 0)]);
    }

    #[test]
    fn across_ports_an_input_takes_turns_among_outputs_however_many_channels_want_each() {
        let design = AllocatorDesign::new(AllocatorKind::SeparableInputFirst);
        let size = Size { inputs: 1, choices: 4, outputs: 2, overlapping: true };
        let wanted = [0, 1, 2, 3].map(|choice: u16| Request {
            input: 0,
            choice,
            output: choice / 3,
            port: choice / 3,
            queue: choice.into(),
        });
        let turns = |spans_outputs| {
            let mut allocator =
                Allocator::new(&AllocatorDesign { spans_outputs, ..design }, size, 0);
            [(); 4]
                .map(|()| tests::cycle(&mut allocator, &mut Matching::default(), &wanted)[0].output)
        };
        assert_eq!([turns(false), turns(true)], [[0, 0, 0, 1], [0, 1, 0, 1]]);
    }

    #[test]
    fn a_loser_keeps_its_priority_so_the_arbiters_drift_apart() {
        let all = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let expected = [vec![(0, 0)], vec![(0, 1), (1, 0)]];
        assert_eq!(grants(AllocatorKind::SeparableInputFirst, &all), expected);
        assert_eq!(grants(AllocatorKind::SeparableOutputFirst, &all), expected);
    }
}
