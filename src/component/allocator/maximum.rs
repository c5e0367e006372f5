//! A matching of the greatest size, by augmenting paths: a bound that no hardware reaches in a
//! cycle. The inputs take turns to be matched first: the next turn is that of the input after this
//! cycle's first or, in a stepping one, of the next input, whether it asks or not.

use smallvec::SmallVec;

use super::pairs::{Marks, Pairs};
use super::{Allocator, AllocatorKind, Matching, Request};

impl Allocator {
    pub(super) fn augment(&self, matching: &mut Matching, age: impl Fn(Request) -> u32) {
        let Matching { requests, contest, pairs, .. } = matching;
        requests.sort_unstable_by_key(|it| (it.input.wrapping_sub(self.start.q()), it.output));
        // Here an output is marked with the place of its input's first request.
        let Pairs { of_input: visited, of_output: owners, .. } = pairs;
        owners.begin(self.outputs);
        let mut firsts = (0..requests.len())
            .filter(|&it| it == 0 || requests[it - 1].input != requests[it].input)
            .collect::<SmallVec<[usize; 32]>>();
        if self.kind == AllocatorKind::SteppingMaximum {
            // It moves nobody until all that can have a free output have one.
            firsts.retain(|first| !settle(requests, *first, owners));
        }
        for first in firsts {
            visited.begin(self.outputs);
            place(requests, first, owners, visited);
        }
        let owner = |output| owners.get(output).map(|first| requests[first as usize].input);
        let mut grants = std::mem::take(&mut pairs.lists[0]);
        grants.clear();
        grants.extend(requests.iter().filter(|it| owner(it.output) == Some(it.input)));
        pairs.lists[0] = std::mem::replace(requests, grants);
        self.choose(requests, contest, age);
    }
}

/// The outputs that the input whose requests start at `first` asks for.
fn wanted(requests: &[Request], first: usize) -> impl Iterator<Item = u16> {
    let own = requests[first..].iter().take_while(move |it| it.input == requests[first].input);
    own.map(|request| request.output)
}

/// Gives that input the first of those that is free, if any is.
fn settle(requests: &[Request], first: usize, owners: &mut Marks) -> bool {
    let free = wanted(requests, first).find(|&output| owners.get(output).is_none());
    free.inspect(|&output| owners.set(output, first as u32)).is_some()
}

/// Finds it an output, moving others if it must.
fn place(requests: &[Request], first: usize, owners: &mut Marks, visited: &mut Marks) -> bool {
    settle(requests, first, owners) || {
        let freed = wanted(requests, first).find(|&output| {
            let is_new = visited.get(output).is_none();
            visited.set(output, 0);
            let owner = owners.get(output).filter(|_| is_new);
            owner.is_some_and(|owner| place(requests, owner as usize, owners, visited))
        });
        freed.inspect(|&output| owners.set(output, first as u32)).is_some()
    }
}
