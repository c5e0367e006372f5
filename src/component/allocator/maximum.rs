//! Maximum-size matching, by augmenting paths: a bound that no hardware reaches in a cycle.

use smallvec::SmallVec;

use super::pairs::{Marks, Pairs};
use super::ranks::Ranks;
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Builder, Family, Matching,
    Request, Size, wavefront,
};
use crate::base::bits_for;
use crate::component::describe::{Component, Reader};
use crate::component::register::Register;

pub const MAXIMUM: AllocatorKind = AllocatorKind {
    name: "maximum",
    builder: Builder::Switch(|design, size, seed| {
        Box::new(Maximum::new(design, size, seed, false))
    }),
    family: Family::Other,
    is_random: false,
    has_rtl: false,
};

pub const STEPPING: AllocatorKind = AllocatorKind {
    name: "stepping-maximum",
    builder: Builder::Switch(|design, size, seed| Box::new(Maximum::new(design, size, seed, true))),
    ..MAXIMUM
};

/// The inputs take turns to be matched first. The next turn is that of the input after this cycle's
/// first or, if it steps, of the next input, whether that asks or not.
#[derive(Debug, Clone)]
struct Maximum {
    ranks: Ranks,
    start: Register<u16>,
    steps: bool,
}

impl Maximum {
    fn new(design: &AllocatorDesign, size: Size, seed: u32, steps: bool) -> Self {
        let start = Register::new(bits_for(size.inputs.max(size.outputs) as usize), 0);
        Self { ranks: Ranks::new(design, &[Block { size, seed }]), start, steps }
    }
}

impl Allocator for Maximum {
    fn allocate(&self, Matching { requests, scratch, pairs, .. }: &mut Matching) {
        requests.sort_unstable_by_key(|it| (it.input.wrapping_sub(self.start.q()), it.output));
        // Here an output is marked with the place of its input's first request.
        let Pairs { of_input: visited, of_output: owners, .. } = pairs;
        owners.begin(self.ranks.size.outputs);
        let mut firsts = (0..requests.len())
            .filter(|&it| it == 0 || requests[it - 1].input != requests[it].input)
            .collect::<SmallVec<[usize; 32]>>();
        if self.steps {
            // It moves nobody until all that can have a free output have one.
            firsts.retain(|first| !settle(requests, *first, owners));
        }
        for first in firsts {
            visited.begin(self.ranks.size.outputs);
            place(requests, first, owners, visited);
        }
        let owner = |output| owners.get(output).map(|first| requests[first as usize].input);
        let mut grants = std::mem::take(&mut pairs.lists[0]);
        grants.clear();
        grants.extend(requests.iter().filter(|it| owner(it.output) == Some(it.input)));
        pairs.lists[0] = std::mem::replace(requests, grants);
        self.ranks.choose(requests, scratch);
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_choices(matching.grants());
        let Size { inputs, outputs, .. } = self.ranks.size;
        let next = match self.steps {
            true => (u32::from(self.start.q()) + 1) % inputs,
            false => (u32::from(matching.grants()[0].input) + 1) % inputs.max(outputs),
        };
        self.start.clock(next as u16);
    }

    /// A search for each pair of the matching, one after another, each at least a wavefront.
    fn cost(&self, _age_bits: f64) -> AllocatorCost {
        let (inputs, outputs) =
            (f64::from(self.ranks.size.inputs), f64::from(self.ranks.size.outputs));
        let searches = inputs.min(outputs);
        AllocatorCost {
            area: searches * inputs * outputs * wavefront::CELL_AREA,
            depth: searches * 2.0 * inputs.max(outputs),
        }
    }

    fn describe_input(&self, reader: &mut dyn Reader, input: usize) {
        if self.ranks.size.overlapping {
            self.ranks.describe_input(reader, input, 1);
        }
    }

    fn describe(&self, reader: &mut dyn Reader) {
        self.start.describe(reader, "start".into());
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
