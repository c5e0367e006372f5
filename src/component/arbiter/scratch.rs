//! Finds the best request of each group in a list, in time that follows the list alone.

use super::Bid;

/// Working space for [`arbitrate`](super::ArbiterBank::arbitrate). It carries nothing from one call to the next.
#[derive(Debug, Clone, Default)]
pub struct Scratch {
    /// The best score at each arbiter. Scores rise with `round`, so none needs clearing.
    pub(super) best: Vec<u64>,
    round: u64,
    /// At each arbiter, the greatest word of these fields: `winners_round`, score, place in the list.
    winners: Vec<u64>,
    winners_round: u8,
    /// By request, the place of the next one at its arbiter.
    pub(super) next: Vec<u32>,
    /// The arbiters that have several.
    pub(super) contested: Vec<usize>,
    pub(super) bids: Vec<Bid>,
}

/// Makes room for some values of 32 bits, each kept above the round in which it was written. Gives
/// a new round, above all of those.
#[inline]
pub(crate) fn next_round(round: u64, values: &mut Vec<u64>, count: usize) -> u64 {
    const STEP: u64 = 2 << u32::BITS;
    let next = round.checked_add(STEP).unwrap_or_else(|| {
        values.fill(0);
        STEP
    });
    if values.len() < count {
        values.resize(count, 0);
    }
    next
}

impl Scratch {
    #[inline]
    pub(super) fn begin(&mut self, arbiters: usize) -> u64 {
        self.round = next_round(self.round, &mut self.best, arbiters);
        self.round
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    #[inline(always)]
    pub fn keep_best<R: Copy>(
        &mut self,
        requests: &mut Vec<R>,
        groups: usize,
        score: impl Fn(&R) -> (usize, u32),
    ) {
        let round = self.begin(groups);
        let best = &mut self.best[..groups];
        let mut has_rivals = false;
        for request in &*requests {
            let (group, score) = score(request);
            has_rivals |= best[group] >= round;
            best[group] = best[group].max(round + u64::from(score));
        }
        if !has_rivals {
            return;
        }
        keep(requests, |_, request| {
            let (group, score) = score(request);
            best[group] == round + u64::from(score)
        });
    }

    /// The same, but of equals it keeps only the last, which spares working a score out again.
    #[inline(always)]
    pub(crate) fn keep_winners<R: Copy>(
        &mut self,
        requests: &mut Vec<R>,
        groups: usize,
        (group, score): (impl Fn(&R) -> usize, impl Fn(&R) -> u32),
    ) {
        const PLACE_BITS: u32 = 24;
        if requests.len() < 2 {
            return;
        }
        assert!(
            requests.len() >> PLACE_BITS == 0,
            "the netlist's limits bound a switch's requests"
        );
        if self.winners_round == u8::MAX || self.winners.len() < groups {
            self.forget_winners(groups);
        }
        self.winners_round += 1;
        let round = u64::from(self.winners_round) << (u32::BITS + PLACE_BITS);
        let (winners, mut most) = (&mut self.winners[..groups], 0);
        for (request, place) in requests.iter().zip(round..) {
            let (group, score) = (group(request), score(request));
            let earlier = winners[group];
            most = earlier.max(most);
            winners[group] = earlier.max(place | u64::from(score) << PLACE_BITS);
        }
        if most >= round {
            keep(requests, |place, request| {
                (winners[group(request)] ^ place as u64).trailing_zeros() >= PLACE_BITS
            });
        }
    }

    #[cold]
    fn forget_winners(&mut self, groups: usize) {
        let groups = self.winners.len().max(groups);
        self.winners.clear();
        self.winners.resize(groups, 0);
        self.winners_round = 0;
    }
}

/// `Vec::retain` without its branch, which the outcome of an arbitration would defeat.
#[inline(always)]
pub(super) fn keep<R: Copy>(requests: &mut Vec<R>, won: impl Fn(usize, &R) -> bool) {
    let mut kept = 0;
    let list = &mut requests[..];
    for index in 0..list.len() {
        let has_won = won(index, &list[index]);
        list[kept] = list[index];
        kept += usize::from(has_won);
    }
    requests.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_scores_are_forgotten_when_the_rounds_run_out() {
        let mut scratch =
            Scratch { round: (4u64 << u32::BITS).wrapping_neg(), ..Scratch::default() };
        for (scores, best) in [([9, u32::MAX], u32::MAX), ([2, 1], 2), ([0, 1], 1)] {
            let mut requests = scores.to_vec();
            scratch.keep_best(&mut requests, 1, |&score| (0, score));
            assert_eq!(requests, [best]);
        }
        for falling in (0..600).rev() {
            let mut requests = vec![(1, falling), (0, 7), (1, falling + 1), (0, 3)];
            scratch.keep_winners(&mut requests, 2, (|it: &(_, _)| it.0, |it: &(_, _)| it.1));
            assert_eq!(requests, [(0, 7), (1, falling + 1)]);
        }
    }
}
