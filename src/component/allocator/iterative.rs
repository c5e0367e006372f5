//! iSLIP and parallel iterative matching (PIM): request, grant, accept, and again for the rest.
//! RTL: `flitwise_iterative`.

use std::mem::{swap, take};

use super::ranks::{Ranks, at_grant_arbiter};
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Builder, Family, Matching,
};
use crate::component::arbiter::{Duty, Entry};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;

pub const ISLIP: AllocatorKind = AllocatorKind {
    name: "islip",
    builder: Builder::Bank(Iterative::build),
    family: Family::Iterative,
    is_random: false,
    has_rtl: true,
};

pub const PIM: AllocatorKind = AllocatorKind { name: "pim", is_random: true, ..ISLIP };

/// Only the first iteration moves an arbiter. In iSLIP an output's pointer moves only if its grant
/// was accepted, which is what drives the pointers apart. In PIM every draw is used up.
#[derive(Debug, Clone)]
struct Iterative {
    ranks: Ranks,
    iterations: u8,
    moves_unaccepted: bool,
}

impl Iterative {
    fn build(design: &AllocatorDesign, blocks: &[Block]) -> Box<dyn Allocator> {
        let ranks = Ranks::new(design, blocks);
        Box::new(Self {
            ranks,
            iterations: design.iterations,
            moves_unaccepted: design.kind.is_random,
        })
    }

    /// The iterations that may have several of some `ports` to choose from, as each matches a pair.
    fn picks_among(&self, ports: usize) -> usize {
        usize::from(self.iterations).min(ports.saturating_sub(1).max(1))
    }

    /// Cuts the requests down to those that are granted and accepted.
    fn iterate(&self, matching: &mut Matching, is_first: bool) {
        let Matching { requests, scratch, drawn, inputs_differ, .. } = matching;
        let ranks = &self.ranks;
        let has_chosen = ranks.grant(ranks.size.overlapping && !*inputs_differ, requests, scratch);
        if is_first && self.moves_unaccepted {
            drawn.clear();
            drawn.extend(requests.iter().map(at_grant_arbiter));
            if !has_chosen {
                let one_of_each = (|it: &Entry| it.arbiter, |_: &_| 0);
                scratch.keep_winners(drawn, ranks.size.outputs as usize, one_of_each);
            }
        }
        if !*inputs_differ && !ranks.accept(!has_chosen, requests, scratch) {
            ranks.choose(requests, scratch);
        }
    }
}

impl Allocator for Iterative {
    fn allocate(&self, matching: &mut Matching) {
        if self.iterations == 1 {
            return self.iterate(matching, true);
        }
        let [mut left, mut grants] = take(&mut matching.pairs.lists);
        matching.pairs.begin(self.ranks.size.inputs, self.ranks.size.outputs);
        left.clone_from(&matching.requests);
        grants.clear();
        for iteration in 1..=self.iterations {
            self.iterate(matching, iteration == 1);
            let Matching { requests, pairs, late, .. } = matching;
            *late += if iteration == 1 { 0 } else { requests.len() as u16 };
            requests.iter().for_each(|&grant| pairs.join(grant));
            grants.append(requests);
            left.retain(|&request| pairs.are_free(request));
            if left.is_empty() {
                break;
            }
            requests.extend(&left);
        }
        swap(&mut matching.requests, &mut grants);
        matching.pairs.lists = [left, grants];
    }

    fn commit(&mut self, Matching { requests: grants, late, drawn, .. }: &Matching) {
        let first = &grants[..grants.len() - usize::from(*late)];
        self.ranks.commit_choices(grants);
        self.ranks.commit_accepts(first);
        if self.moves_unaccepted {
            self.ranks.grant_arbiters.commit(drawn, |&entry| entry);
        } else {
            self.ranks.grant_arbiters.commit(first, at_grant_arbiter);
        }
    }

    fn expand(&self, heads: &mut Matching) {
        heads.expand(false, |first, choices| match self.moves_unaccepted {
            true => choices,
            false => self.ranks.first_choice(first, choices),
        });
    }

    /// Each later iteration finds the matched rows and columns, masks them, and adds its pairs.
    fn cost(&self, age_bits: f64) -> AllocatorCost {
        let (inputs, outputs) =
            (f64::from(self.ranks.size.inputs), f64::from(self.ranks.size.outputs));
        let (later, ages) =
            (f64::from(self.iterations - 1), self.ranks.cost_of_oldest_choices(age_bits));
        AllocatorCost {
            area: ages.area + later * inputs * outputs * 5.0 * GATE,
            depth: ages.depth + later * (2.0 + log2(inputs.max(outputs))),
        }
    }

    fn describe_input(&self, reader: &mut dyn Reader, input: usize) {
        let (ranks, picks) = (&self.ranks, self.picks_among(self.ranks.size.outputs as usize));
        ranks.describe_input(reader, input, picks);
        if ranks.size.overlapping {
            let duty = Duty { rank: Some(2), picks, ..Duty::alone(ranks.size.outputs as usize) };
            ranks.accept_arbiters.describe(reader, ("accept_arbiter", input).into(), input, duty);
        }
    }

    fn describe(&self, reader: &mut dyn Reader) {
        self.ranks.describe_outputs(
            reader,
            self.picks_among(self.ranks.size.inputs as usize),
            false,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    const ALL: [(u16, u16); 9] =
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)];

    #[test]
    fn islip_drifts_to_a_full_match_and_stays_there() {
        let sizes = tests::grants(AllocatorDesign::new(super::ISLIP), &ALL).map(|it| it.len());
        assert_eq!(sizes, [1, 2, 3, 3, 3]);
    }

    #[test]
    fn a_second_iteration_adds_a_pair_but_moves_no_pointer() {
        let design = AllocatorDesign { iterations: 2, ..AllocatorDesign::new(super::ISLIP) };
        let expected = [vec![(0, 0), (1, 1)], vec![(0, 1), (1, 0), (2, 2)]];
        assert_eq!(tests::grants(design, &ALL), expected);
    }
}
