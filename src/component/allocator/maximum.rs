//! Maximum-size matching, by augmenting paths: a bound that no hardware reaches in a cycle.

use smallvec::SmallVec;

use super::pairs::{Marks, Pairs};
use super::ranks::Ranks;
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Builder, Family, Matching,
    PerBlock, Request, Size, wavefront,
};
use crate::base::bits_for;
use crate::component::describe::{Component, Reader};
use crate::component::register::Register;

pub const MAXIMUM: AllocatorKind = AllocatorKind {
    name: "maximum",
    builder: Builder::Bank(|design, blocks| Box::new(Maximum::new(design, blocks, false))),
    family: Family::Other,
    is_random: false,
    has_rtl: false,
};

pub const STEPPING: AllocatorKind = AllocatorKind {
    name: "stepping-maximum",
    builder: Builder::Bank(|design, blocks| Box::new(Maximum::new(design, blocks, true))),
    ..MAXIMUM
};

/// The inputs take turns to be matched first. The next turn is that of the input after this cycle's
/// first or, if it steps, of the next input, whether that asks or not.
#[derive(Debug, Clone)]
struct Maximum {
    ranks: Ranks,
    rotations: PerBlock<Rotation>,
    steps: bool,
}

/// The order in which one switch's inputs are matched, which begins at `start`.
#[derive(Debug, Clone)]
struct Rotation {
    size: Size,
    first_input: u32,
    start: Register<u16>,
}

impl Rotation {
    /// An input's place in the order in which all are matched.
    #[inline(always)]
    fn place(&self, input: u16) -> u32 {
        let (input, start) = (u32::from(input), u32::from(self.start.q()).min(self.size.inputs));
        input + if input < self.first_input + start { self.size.inputs } else { 0 } - start
    }
}

impl Maximum {
    fn new(design: &AllocatorDesign, blocks: &[Block], steps: bool) -> Self {
        let rotation = |size: Size, [first_input, _]: [u32; 2]| {
            let start = Register::new(bits_for(size.inputs.max(size.outputs) as usize), 0);
            Rotation { size, first_input, start }
        };
        Self {
            ranks: Ranks::new(design, blocks),
            rotations: PerBlock::new(blocks, rotation),
            steps,
        }
    }
}

impl Allocator for Maximum {
    fn allocate(&self, Matching { requests: grants, scratch, pairs, .. }: &mut Matching) {
        let Size { inputs, outputs, overlapping, .. } = self.ranks.size;
        // Here an output is marked with the place of its input's first request.
        let Pairs { of_input: visited, of_output: owners, lists: [requests, _], sorter, .. } =
            pairs;
        let places = grants.iter().map(|it| self.rotations.of(it.input).place(it.input).into());
        requests.clear();
        requests.extend(sorter.sort(places, inputs.into()).iter().map(|&it| grants[it as usize]));
        owners.begin(outputs);
        let (mut first, mut unsettled) = (0, SmallVec::<[usize; 32]>::new());
        while let Some(&Request { input, .. }) = requests.get(first) {
            let count = requests[first..].iter().take_while(|it| it.input == input).count();
            requests[first..][..count].sort_unstable_by_key(|it| it.output);
            if !settle(requests, first, owners) {
                // If it steps, it moves nobody until all that can have a free output have one.
                match self.steps {
                    true => unsettled.push(first),
                    false => search(requests, first, owners, (visited, outputs)),
                }
            }
            first += count;
        }
        unsettled.into_iter().for_each(|it| search(requests, it, owners, (visited, outputs)));
        let owner = |output| owners.get(output).map(|first| requests[first as usize].input);
        grants.clear();
        grants.extend(requests.iter().filter(|it| owner(it.output) == Some(it.input)));
        if overlapping {
            self.ranks.choose(grants, scratch);
        }
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_choices(matching.grants());
        let mut next_switch = 0;
        for input in matching.grants().iter().map(|grant| grant.input) {
            // Of a switch's grants the first decides.
            if u32::from(input) >= next_switch {
                let Rotation { size, first_input, start } = self.rotations.of_mut(input);
                let next = match self.steps {
                    true => (u32::from(start.q()) + 1) % size.inputs,
                    false => (u32::from(input) - *first_input + 1) % size.inputs.max(size.outputs),
                };
                start.clock(next as u16);
                next_switch = *first_input + size.inputs;
            }
        }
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
        self.rotations.of(0).start.describe(reader, "start".into());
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

fn search(
    requests: &[Request],
    first: usize,
    owners: &mut Marks,
    (visited, outputs): (&mut Marks, u32),
) {
    visited.begin(outputs);
    place(requests, first, owners, visited);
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
