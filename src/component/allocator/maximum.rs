//! A matching of the greatest size, by augmenting paths: a bound that no hardware reaches in a
//! cycle. The inputs take turns to be matched first.

use super::pairs::{Marks, Pairs};
use super::{Allocator, Matching, Request};

impl Allocator {
    pub(super) fn augment(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        let Matching { requests, contest, pairs, .. } = matching;
        requests.sort_unstable_by_key(|it| (it.input.wrapping_sub(self.start.q()), it.output));
        // Here an output is marked with the place of its input's first request.
        let Pairs { of_input: visited, of_output: owners, .. } = pairs;
        owners.begin(self.outputs);
        let mut first = 0;
        for of_input in requests.chunk_by(|a, b| a.input == b.input) {
            visited.begin(self.outputs);
            place(requests, first, owners, visited);
            first += of_input.len();
        }
        let owner = |output| owners.get(output).map(|first| requests[first as usize].input);
        let mut grants = std::mem::take(&mut pairs.lists[0]);
        grants.clear();
        grants.extend(requests.iter().filter(|it| owner(it.output) == Some(it.input)));
        pairs.lists[0] = std::mem::replace(requests, grants);
        self.choose(requests, contest, age);
    }
}

/// Finds an output for the input whose requests start at `first`, moving others if it must.
fn place(requests: &[Request], first: usize, owners: &mut Marks, visited: &mut Marks) -> bool {
    let own = requests[first..].iter().take_while(|it| it.input == requests[first].input);
    let mut outputs = own.map(|request| request.output);
    let found = outputs.clone().find(|&output| owners.get(output).is_none()).or_else(|| {
        outputs.find(|&output| {
            let is_new = visited.get(output).is_none();
            visited.set(output, 0);
            let owner = owners.get(output).filter(|_| is_new);
            owner.is_some_and(|owner| place(requests, owner as usize, owners, visited))
        })
    });
    found.inspect(|&output| owners.set(output, first as u32)).is_some()
}
