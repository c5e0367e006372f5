//! The wavefront allocator: a square of cells, one for each input and output.
//! RTL: `flitwise_wavefront`.

use std::mem::swap;

use super::pairs::{Pairs, Sorter};
use super::ranks::Ranks;
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Builder, Family, Matching,
    PerBlock, Request, Size,
};
use crate::base::bits_for;
use crate::component::arbiter::RoundRobin;
use crate::component::cost::logic::*;
use crate::component::describe::{Component, Reader};
use crate::component::priority_mask::Masking;
use crate::component::register::Register;

pub const WAVEFRONT: AllocatorKind = AllocatorKind {
    name: "wavefront",
    builder: Builder::Bank(|design, blocks| Box::new(Wavefront::new(design, blocks, false))),
    family: Family::Wavefront,
    is_random: false,
    has_rtl: true,
};

pub const STEPPING: AllocatorKind = AllocatorKind {
    name: "stepping-wavefront",
    builder: Builder::Bank(|design, blocks| Box::new(Wavefront::new(design, blocks, true))),
    ..WAVEFRONT
};

/// One cell: an and of its request and both tokens, and a gate to pass each on.
pub(super) const CELL_AREA: f64 = 2.0 * GATE + 2.0 * GATE;

/// No two cells of a diagonal share a row or a column, so each diagonal decides at once and passes
/// what is left on to the next. The next wave starts past the first diagonal that had a request
/// or, if it steps, past the one that this wave started with.
#[derive(Debug, Clone)]
struct Wavefront {
    ranks: Ranks,
    /// One for each switch.
    squares: PerBlock<Square>,
    longest_side: u32,
    steps: bool,
    waves: Option<Waves>,
}

#[derive(Debug, Clone)]
struct Square {
    /// The sum of its first input's number and its first output's.
    corner: u32,
    side: u32,
    start: Register<u32>,
    /// The wire that leads to `start`.
    next: u32,
}

impl Square {
    /// Brings a number below twice the side within it.
    #[inline]
    fn wrap(&self, number: u32) -> u32 {
        number.min(number.wrapping_sub(self.side))
    }

    #[inline(always)]
    fn diagonal(&self, request: &Request) -> u32 {
        self.wrap(u32::from(request.input) + u32::from(request.output) - self.corner)
    }

    /// How many diagonals the wave passes before a request's.
    #[inline(always)]
    fn turn(&self, request: &Request) -> u32 {
        self.wrap(self.diagonal(request) + self.side - self.start.q())
    }
}

/// What tells the waves apart, if there is one for each priority or age, the highest first.
#[derive(Debug, Clone, Copy)]
struct Waves {
    priority_bits: u32,
    by_age: bool,
}

impl Wavefront {
    fn new(design: &AllocatorDesign, blocks: &[Block], steps: bool) -> Self {
        let waves =
            || Waves { priority_bits: design.priority_bits, by_age: design.arbiter.reads_age() };
        let side = |size: Size| size.inputs.max(size.outputs);
        let square = |size, [input, output]: [u32; 2]| Square {
            corner: input + output,
            side: side(size),
            start: Register::new(bits_for(side(size) as usize), 0),
            next: 0,
        };
        Self {
            ranks: Ranks::new(design, blocks),
            squares: PerBlock::new(blocks, square),
            longest_side: blocks.iter().map(|block| side(block.size)).max().unwrap_or(0),
            steps,
            waves: (design.masking == Masking::InWaves).then(waves),
        }
    }

    /// The places of some requests, in the order in which the waves meet them. Their priorities
    /// differ only in some `bits`.
    fn sort<'a>(&self, requests: &[Request], bits: u16, sorter: &'a mut Sorter) -> &'a [u32] {
        let (bits, side) = (self.waves.map_or(0, |_| bits), u64::from(self.longest_side));
        let lowest = bits.trailing_zeros();
        let wave = move |priority: u16| u64::from(!priority & bits) >> lowest;
        let turn = move |request: &Request| u64::from(self.squares.of(request.input).turn(request));
        if self.waves.is_some_and(|it| it.by_age) {
            let wave = |it: &Request| wave(it.priority) << u32::BITS | u64::from(!it.age);
            return sorter.sort(requests.iter().map(|it| wave(it) * side + turn(it)), u64::MAX);
        }
        let times = requests.iter().map(move |it| wave(it.priority) * side + turn(it));
        sorter.sort(times, (wave(0) + 1) * side)
    }

    /// How often the square is laid out: once for each wave that can add a pair.
    fn rounds(&self) -> u32 {
        let pairs = self.ranks.size.inputs.min(self.ranks.size.outputs);
        match self.waves {
            None => 1,
            Some(Waves { by_age: true, .. }) => pairs,
            Some(Waves { priority_bits, .. }) => pairs.min(1 << priority_bits),
        }
    }
}

impl Allocator for Wavefront {
    fn allocate(&self, matching: &mut Matching) {
        let Matching { requests: grants, pairs, scratch, priority_bits, .. } = matching;
        pairs.begin(self.ranks.size.inputs, self.ranks.size.outputs);
        // Here an output is marked with the place of its grant.
        let Pairs { of_input, of_output, lists: [requests, tied], sorter, .. } = pairs;
        swap(requests, grants);
        grants.clear();
        tied.clear();
        for &place in self.sort(requests, *priority_bits, sorter) {
            let request = &requests[place as usize];
            match of_output.get(request.output).map(|grant| &grants[grant as usize]) {
                Some(grant) if grant.input == request.input => tied.extend([*grant, *request]),
                None if of_input.get(request.input).is_none() => {
                    of_input.set(request.input, 0);
                    of_output.set(request.output, grants.len() as u32);
                    grants.push(*request);
                }
                _ => {}
            }
        }
        // Of an input's choices for the output that it has won, one is kept.
        if !tied.is_empty() {
            if *priority_bits != 0 {
                let inputs = self.ranks.size.inputs as usize;
                scratch.keep_best(tied, inputs, |it| (it.input.into(), it.priority.into()));
            }
            self.ranks.choose(tied, scratch);
            for choice in &*tied {
                if let Some(grant) = of_output.get(choice.output) {
                    grants[grant as usize] = *choice;
                }
            }
        }
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_choices(matching.grants());
        // Of a switch's grants the first decides, so it is written last.
        for grant in matching.grants().iter().rev() {
            let square = self.squares.of_mut(grant.input);
            square.next = 1 + if self.steps { square.start.q() } else { square.diagonal(grant) };
        }
        for grant in matching.grants() {
            let square = self.squares.of_mut(grant.input);
            square.start.clock(square.wrap(square.next));
        }
    }

    fn expand(&self, heads: &mut Matching) {
        heads.expand(false, |first, choices| {
            let square = self.squares.of(first.input);
            let from_start = choices & u64::MAX.unbounded_shl(square.side - square.turn(first));
            1 << if from_start == 0 { choices } else { from_start }.trailing_zeros()
        });
    }

    /// The diagonals are laid out twice over, less one, and take turns to start. Each of several
    /// waves first masks the requests that are left.
    fn cost(&self, age_bits: f64) -> AllocatorCost {
        let (Size { inputs, outputs, .. }, side) = (self.ranks.size, f64::from(self.longest_side));
        let (pairs, diagonals) = (f64::from(inputs) * f64::from(outputs), 2.0 * side - 1.0);
        let turns = if self.steps { counter(log2(side)) } else { RoundRobin::logic(side).area() };
        let bits = self.waves.map_or(0.0, |it| f64::from(it.priority_bits) + age_bits);
        let wave = diagonals * pairs / side * CELL_AREA + pairs * bits * 3.0 * GATE;
        let depth = 2.0 * diagonals + bits * (2.0 + log2(pairs));
        let ages = self.ranks.cost_of_oldest_choices(self.waves.map_or(0.0, |_| age_bits));
        let rounds = f64::from(self.rounds());
        AllocatorCost {
            area: ages.area + rounds * wave + turns + pairs * GATE,
            depth: ages.depth + rounds * depth,
        }
    }

    fn describe_input(&self, reader: &mut dyn Reader, input: usize) {
        if self.ranks.size.overlapping {
            self.ranks.describe_input(reader, input, 1);
        }
    }

    fn describe(&self, reader: &mut dyn Reader) {
        self.squares.of(0).start.describe(reader, "start".into());
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    #[test]
    fn the_diagonals_that_have_requests_take_turns_to_go_first() {
        let design = AllocatorDesign::new(super::WAVEFRONT);
        let (first, second) = (vec![(0, 0), (2, 2)], vec![(0, 2)]);
        let grants = tests::grants(design, &[(0, 0), (0, 2), (2, 2)]);
        assert_eq!(grants, [first.clone(), first.clone(), second, first]);
    }

    #[test]
    fn a_later_wave_takes_what_the_earlier_ones_left() {
        let plain = AllocatorDesign::new(super::WAVEFRONT);
        let oldest = AllocatorDesign { arbiter: tests::oldest_first(), ..plain };
        // Their ages are 0, 2, 4 and 1.
        let wanted = [(0, 0), (1, 1), (1, 0), (2, 1)];
        let first = |design| tests::grants::<1>(design, &wanted)[0].clone();
        let in_waves = |design| first(AllocatorDesign { masking: Masking::InWaves, ..design });
        assert_eq!([first(oldest), in_waves(plain)], [[(0, 0), (2, 1)]; 2]);
        assert_eq!(in_waves(oldest), [(1, 0), (2, 1)]);
    }

    #[test]
    fn a_stepping_one_gives_idle_diagonals_their_turns_too() {
        let design = AllocatorDesign::new(super::STEPPING);
        let (first, second) = (vec![(0, 0)], vec![(2, 0)]);
        let grants = tests::grants(design, &[(0, 0), (2, 0)]);
        assert_eq!(grants, [first.clone(), second.clone(), second, first]);
    }
}
