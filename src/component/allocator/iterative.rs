//! iSLIP and parallel iterative matching (PIM): request, grant, accept, and again for the rest.
//!
//! Only the first iteration moves an arbiter. In iSLIP an output's pointer moves only if its grant
//! was accepted, which is what drives the pointers apart. In PIM every draw is used up.

use std::mem::{swap, take};

use super::{Allocator, AllocatorKind, Matching, Request};
use crate::component::arbiter::Entry;

impl Allocator {
    /// Where no two choices want one output, the arbiter over the choices also accepts.
    #[inline(always)]
    fn at_acceptor(&self, request: Request) -> Entry {
        if !self.overlapping {
            return self.at_input(request);
        }
        let arbiter = (self.inputs + self.outputs) as usize + usize::from(request.input);
        Entry { arbiter, requester: request.output }
    }

    pub(super) fn iterate(&self, matching: &mut Matching, age: impl Fn(Request) -> u32) {
        let Matching { requests, contest, pairs, moves, .. } = matching;
        let [mut offers, mut grants] = take(&mut pairs.lists);
        pairs.begin(self.inputs, self.outputs);
        grants.clear();
        moves.clear();
        for iteration in 1..=self.iterations {
            offers.clone_from(requests);
            self.arbiters.arbitrate(&mut offers, contest, |it| self.at_output(it), &age);
            if iteration == 1 && self.kind == AllocatorKind::Pim {
                moves.extend(offers.iter().map(|&offer| self.at_output(offer)));
                moves.sort_unstable();
                moves.dedup();
            }
            self.arbiters.arbitrate(&mut offers, contest, |it| self.at_acceptor(it), &age);
            self.choose(&mut offers, contest, &age);
            if iteration == 1 {
                moves.extend(offers.iter().map(|&grant| self.at_acceptor(grant)));
            }
            if iteration == 1 && self.kind == AllocatorKind::Islip {
                moves.extend(offers.iter().map(|&grant| self.at_output(grant)));
            }
            grants.extend(&offers);
            if iteration == self.iterations || offers.len() == requests.len() {
                break;
            }
            offers.iter().for_each(|&grant| pairs.join(grant));
            requests.retain(|&request| pairs.are_free(request));
        }
        swap(requests, &mut grants);
        pairs.lists = [offers, grants];
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    const ALL: [(u16, u16); 9] =
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)];

    #[test]
    fn islip_drifts_to_a_full_match_and_stays_there() {
        let sizes =
            tests::grants(AllocatorDesign::new(AllocatorKind::Islip), &ALL).map(|it| it.len());
        assert_eq!(sizes, [1, 2, 3, 3, 3]);
    }

    #[test]
    fn a_second_iteration_adds_a_pair_but_moves_no_pointer() {
        let design =
            AllocatorDesign { iterations: 2, ..AllocatorDesign::new(AllocatorKind::Islip) };
        let expected = [vec![(0, 0), (1, 1)], vec![(0, 1), (1, 0), (2, 2)]];
        assert_eq!(tests::grants(design, &ALL), expected);
    }
}
