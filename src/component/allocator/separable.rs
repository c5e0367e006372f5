//! Separable allocation: two ranks of arbiters, one after the other. RTL: `flitwise_separable`.

use super::ranks::{Ranks, at_grant_arbiter};
use super::{Allocator, AllocatorCost, AllocatorKind, Builder, Family, Matching};
use crate::component::arbiter::Duty;
use crate::component::cost::logic::*;
use crate::component::describe::Reader;

pub const INPUT_FIRST: AllocatorKind = AllocatorKind {
    name: "separable-input-first",
    builder: Builder::Bank(|design, blocks| {
        Box::new(Separable { ranks: Ranks::new(design, blocks), is_input_first: true })
    }),
    family: Family::Separable,
    is_random: false,
    has_rtl: true,
};

pub const OUTPUT_FIRST: AllocatorKind = AllocatorKind {
    name: "separable-output-first",
    builder: Builder::Bank(|design, blocks| {
        Box::new(Separable { ranks: Ranks::new(design, blocks), is_input_first: false })
    }),
    ..INPUT_FIRST
};

/// Input first, each input picks one of its choices, and each output then picks one of the inputs
/// that chose it. Output first, each output picks an input, and each input then picks one of its
/// choices that were granted. Only the arbiters on the path of a grant move their priority.
#[derive(Debug, Clone)]
struct Separable {
    ranks: Ranks,
    is_input_first: bool,
}

impl Separable {
    /// Whether it picks among an input's choices only once that input has an output.
    fn matches_ports_first(&self) -> bool {
        self.ranks.spans_outputs && self.ranks.size.overlapping
    }

    /// Each input's arbiter hears only its requests of the highest priority.
    #[inline(always)]
    fn mask_inputs(&self, matching: &mut Matching) {
        if matching.has_priorities() {
            matching.keep_best(self.ranks.size.inputs, |it| (it.input.into(), it.priority));
        }
    }

    /// Says whether that leaves each input with one request.
    fn rank_inputs(&self, matching: &mut Matching) -> bool {
        self.mask_inputs(matching);
        self.ranks.accept(
            self.ranks.size.overlapping,
            &mut matching.requests,
            &mut matching.scratch,
        )
    }

    fn rank_outputs(&self, matching: &mut Matching, inputs_differ: bool) {
        if matching.has_priorities() {
            matching.keep_best(self.ranks.size.outputs, |it| (it.output.into(), it.priority));
        }
        let may_tie = self.ranks.size.overlapping && !inputs_differ;
        self.ranks.grant(may_tie, &mut matching.requests, &mut matching.scratch);
    }
}

impl Allocator for Separable {
    fn allocate(&self, matching: &mut Matching) {
        let mut inputs_differ = matching.inputs_differ;
        if self.is_input_first && !inputs_differ {
            inputs_differ = self.rank_inputs(matching);
        }
        self.rank_outputs(matching, inputs_differ);
        if !self.is_input_first && !inputs_differ {
            inputs_differ = self.rank_inputs(matching);
        }
        if !inputs_differ {
            self.mask_inputs(matching);
            self.ranks.choose(&mut matching.requests, &mut matching.scratch);
        }
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_accepts(matching.grants());
        self.ranks.grant_arbiters.commit(matching.grants(), at_grant_arbiter);
        if self.matches_ports_first() {
            self.ranks.commit_choices(matching.grants());
        }
    }

    fn expand(&self, heads: &mut Matching) {
        let picks_first = self.is_input_first && !heads.is_masked;
        heads.expand(picks_first, |first, choices| self.ranks.first_choice(first, choices));
    }

    fn cost(&self, age_bits: f64) -> AllocatorCost {
        if !self.is_input_first || age_bits == 0.0 {
            return self.ranks.cost_of_oldest_choices(age_bits);
        }
        // Each input passes on the age of the choice that it picked.
        let choices = if self.ranks.per_packet { 1 } else { self.ranks.size.choices };
        let area = f64::from(self.ranks.size.inputs) * age_bits * selector(choices.into());
        AllocatorCost { area, depth: carry_depth(age_bits) }
    }

    fn describe_input(&self, reader: &mut dyn Reader, input: usize) {
        self.ranks.describe_input(reader, input, 1);
        if self.matches_ports_first() {
            let duty = Duty { rank: Some(2), ..Duty::alone(self.ranks.size.choices as usize) };
            let name = ("channel_arbiter", input).into();
            self.ranks.choice_arbiters.describe(reader, name, input, duty);
        }
    }

    fn describe(&self, reader: &mut dyn Reader) {
        self.ranks.describe_outputs(reader, 1, self.is_input_first);
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;
    use super::{INPUT_FIRST, OUTPUT_FIRST};

    fn grants(kind: AllocatorKind, wanted: &[(u16, u16)]) -> [Vec<(u16, u16)>; 2] {
        tests::grants(AllocatorDesign::new(kind), wanted)
    }

    #[test]
    fn the_order_of_the_ranks_decides_which_match_is_missed() {
        let wanted = [(0, 0), (0, 1), (1, 1)];
        assert_eq!(grants(INPUT_FIRST, &wanted)[0], [(0, 0), (1, 1)]);
        assert_eq!(grants(OUTPUT_FIRST, &wanted)[0], [(0, 0)]);
    }

    #[test]
    fn across_ports_an_input_takes_turns_among_outputs_however_many_channels_want_each() {
        let design = AllocatorDesign::new(INPUT_FIRST);
        let size = Size { inputs: 1, choices: 4, outputs: 2, overlapping: true };
        let wanted = [0, 1, 2, 3].map(|choice: u16| Request {
            input: 0,
            choice,
            output: choice / 3,
            port: choice / 3,
            queue: choice.into(),
            ..Request::default()
        });
        let turns = |spans_outputs| {
            let mut allocator =
                AllocatorDesign { spans_outputs, ..design }.build(&[Block { size, seed: 0 }]);
            [(); 4].map(|()| {
                tests::cycle(&mut *allocator, &mut Matching::default(), &wanted)[0].output
            })
        };
        assert_eq!([turns(false), turns(true)], [[0, 0, 0, 1], [0, 1, 0, 1]]);
    }

    #[test]
    fn a_loser_keeps_its_priority_so_the_arbiters_drift_apart() {
        let all = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let expected = [vec![(0, 0)], vec![(0, 1), (1, 0)]];
        assert_eq!(grants(INPUT_FIRST, &all), expected);
        assert_eq!(grants(OUTPUT_FIRST, &all), expected);
    }
}
