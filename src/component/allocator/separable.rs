//! Separable allocation: two ranks of arbiters, one after the other.

use super::{Allocator, Request};
use crate::component::arbiter::Contest;

impl Allocator {
    /// Each input picks one of its choices; each output then picks one of the inputs that chose it.
    #[inline(always)]
    pub(super) fn input_first(
        &self,
        requests: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u16,
    ) {
        self.arbiters.arbitrate(requests, contest, Self::at_input, &age);
        self.arbiters.arbitrate(requests, contest, |request| self.at_output(request), &age);
    }

    /// Each output picks an input; each input then picks one of its choices that were granted.
    #[inline(always)]
    pub(super) fn output_first(
        &self,
        requests: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u16,
    ) {
        self.arbiters.arbitrate(requests, contest, |request| self.at_output(request), &age);
        self.arbiters.arbitrate(requests, contest, Self::at_input, &age);
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;
    use crate::component::arbiter::ROUND_ROBIN;

    /// The (input, output) pairs granted in each of two cycles, when a choice is an output.
    fn grants(kind: AllocatorKind, wanted: &[(u16, u16)]) -> [Vec<(u16, u16)>; 2] {
        let design = AllocatorDesign { kind, arbiter: ROUND_ROBIN, cycles: 0 };
        let mut allocator = Allocator::new(&design, Size { inputs: 2, choices: 2, outputs: 2 }, 0);
        let request = |&(input, output)| Request { input, choice: output, output, tag: 0 };
        [(); 2].map(|()| {
            let mut grants = wanted.iter().map(request).collect();
            allocator.allocate(&mut grants, &mut Contest::default(), |_| 0);
            grants.iter().for_each(|&grant| allocator.granted(grant));
            grants.iter().map(|grant| (grant.input, grant.output)).collect()
        })
    }

    #[test]
    fn the_order_of_the_ranks_decides_which_match_is_missed() {
        let wanted = [(0, 0), (0, 1), (1, 1)];
        assert_eq!(grants(AllocatorKind::SeparableInputFirst, &wanted)[0], [(0, 0), (1, 1)]);
        assert_eq!(grants(AllocatorKind::SeparableOutputFirst, &wanted)[0], [(0, 0)]);
    }

    #[test]
    fn a_loser_keeps_its_priority_so_the_arbiters_drift_apart() {
        let all = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let expected = [vec![(0, 0)], vec![(0, 1), (1, 0)]];
        assert_eq!(grants(AllocatorKind::SeparableInputFirst, &all), expected);
        assert_eq!(grants(AllocatorKind::SeparableOutputFirst, &all), expected);
    }
}
