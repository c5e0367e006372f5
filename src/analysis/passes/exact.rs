//! Tries every way to fit the connections into a number of passes.

use super::Slot;
use super::fabric::{Fabric, Path, Ways};
use crate::analysis::Budget;
use crate::base::mask::ones;

/// The search goes a call deeper for each.
const MOST_CONNECTIONS: usize = 1024;
/// A connection's options are counted no further than this.
const PLENTY: u32 = 8;

pub enum Verdict {
    Found(Vec<Slot>),
    Impossible,
    Unknown,
}

pub fn search(fabric: &Fabric, ways: &[&Ways], passes: usize, budget: &mut Budget) -> Verdict {
    let paths: Option<Vec<_>> = ways.iter().map(|it| it.listed.as_deref()).collect();
    let fits = passes < u64::BITS as usize && ways.len() <= MOST_CONNECTIONS;
    let Some(paths) = paths.filter(|_| fits) else { return Verdict::Unknown };
    let (taken, slots) = (vec![0; fabric.links], vec![None; ways.len()]);
    let mut search = Search { paths, passes, taken, slots, budget };
    match (search.place_rest(0), search.budget.is_spent()) {
        (true, _) => {
            let slots = search.slots.into_iter().flatten();
            Verdict::Found(slots.map(|(pass, path)| (pass, path.clone())).collect())
        }
        (false, false) => Verdict::Impossible,
        (false, true) => Verdict::Unknown,
    }
}

struct Search<'a> {
    paths: Vec<&'a [Path]>,
    passes: usize,
    /// For each link, a mask of passes.
    taken: Vec<u64>,
    slots: Vec<Option<(usize, &'a Path)>>,
    budget: &'a mut Budget,
}

impl Search<'_> {
    /// Those of the `open` passes in which a path is free.
    fn free(&mut self, path: &Path, open: u64) -> u64 {
        self.budget.spend(path.len());
        path.iter().fold(open, |free, &link| free & !self.taken[link as usize])
    }

    fn most_constrained(&mut self, open: u64) -> Option<usize> {
        let (mut best, mut fewest) = (None, PLENTY);
        for connection in 0..self.paths.len() {
            if self.slots[connection].is_some() {
                continue;
            }
            let (mut options, mut paths) = (0, self.paths[connection].iter());
            while let Some(path) = paths.next().filter(|_| options < fewest) {
                options += self.free(path, open).count_ones();
            }
            if best.is_none() || options < fewest {
                (best, fewest) = (Some(connection), options.min(fewest));
            }
        }
        best
    }

    /// Empty passes are alike, so only one is open beyond those `in_use`.
    fn place_rest(&mut self, in_use: usize) -> bool {
        let open = (1 << self.passes.min(in_use + 1)) - 1;
        let Some(connection) = self.most_constrained(open) else { return true };
        for path in self.paths[connection] {
            for pass in ones(self.free(path, open)) {
                if self.budget.is_spent() {
                    return false;
                }
                self.slots[connection] = Some((pass, path));
                path.iter().for_each(|&link| self.taken[link as usize] ^= 1 << pass);
                if self.place_rest(in_use.max(pass + 1)) {
                    return true;
                }
                path.iter().for_each(|&link| self.taken[link as usize] ^= 1 << pass);
            }
        }
        self.slots[connection] = None;
        false
    }
}
