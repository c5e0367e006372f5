//! The wavefront allocator: a square of cells, one for each input and output.
//! RTL: `flitwise_wavefront`.

use std::mem::{swap, take};

use super::pairs::Turn;
use super::ranks::Ranks;
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Builder, Family, Matching,
    Request, Size,
};
use crate::base::bits_for;
use crate::component::arbiter::{Entry, RoundRobin};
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
    squares: Box<[Square]>,
    square_of_input: Box<[u16]>,
    steps: bool,
    waves: Option<Waves>,
}

#[derive(Debug, Clone)]
struct Square {
    /// The sum of its first input's number and its first output's.
    corner: u32,
    side: u32,
    start: Register<u32>,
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
        let square = |(Block { size, .. }, [input, output]): (Block, [u32; 2])| {
            let side = size.inputs.max(size.outputs);
            Square {
                corner: input + output,
                side,
                start: Register::new(bits_for(side as usize), 0),
            }
        };
        let inputs = (0..).zip(blocks).flat_map(|(it, block)| vec![it; block.size.inputs as usize]);
        Self {
            ranks: Ranks::new(design, blocks),
            squares: Block::placed(blocks).map(square).collect(),
            square_of_input: inputs.collect(),
            steps,
            waves: (design.masking == Masking::InWaves).then(waves),
        }
    }

    #[inline(always)]
    fn square(&self, request: &Request) -> (usize, &Square) {
        let place = self.square_of_input[usize::from(request.input)].into();
        (place, &self.squares[place])
    }

    /// Gives each request's place in the list, in the order in which its switch's waves meet them.
    fn sort(&self, requests: &[Request], order: &mut Vec<Turn>) {
        order.clear();
        order.extend(requests.iter().zip(0..).map(|(request, place)| {
            let (number, square) = self.square(request);
            let wave = self.waves.map_or(0, |Waves { by_age, .. }| {
                u64::from(!request.priority) << 32
                    | u64::from(if by_age { !request.age } else { 0 })
            });
            Turn {
                square: number as u32,
                time: wave << 16 | u64::from(square.turn(request)),
                place,
            }
        }));
        if !order.is_sorted_by_key(|it| it.square) {
            order.sort_by_key(|it| it.square);
        }
        for rivals in order.chunk_by_mut(|a, b| a.square == b.square) {
            rivals.sort_unstable_by_key(|it| it.time);
        }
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
        let Matching { requests, pairs, .. } = matching;
        let (mut order, mut all) = (take(&mut pairs.order), take(&mut pairs.lists[0]));
        self.sort(requests, &mut order);
        swap(requests, &mut all);
        requests.clear();
        pairs.begin(self.ranks.size.inputs, self.ranks.size.outputs);
        let mut has_ties = false;
        for request in order.iter().map(|it| &all[it.place as usize]) {
            if pairs.are_free(*request) {
                pairs.join(*request);
            } else if pairs.are_joined(*request) {
                has_ties = true;
            } else {
                continue;
            }
            requests.push(*request);
        }
        (pairs.order, pairs.lists[0]) = (order, all);
        if has_ties {
            if matching.has_priorities {
                matching.keep_best(self.ranks.size.inputs, |it| (it.input.into(), it.priority));
            }
            self.ranks.choose(&mut matching.requests, &mut matching.scratch);
        }
        // Of a switch's grants the first decides, so it is written last.
        matching.moves.clear();
        matching.moves.extend(matching.requests.iter().rev().map(|grant| {
            let (place, square) = self.square(grant);
            let first = if self.steps { square.start.q() } else { square.diagonal(grant) };
            Entry { arbiter: place, requester: square.wrap(first + 1) as u16 }
        }));
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_choices(matching.grants());
        for &Entry { arbiter: square, requester: start } in &matching.moves {
            self.squares[square].start.clock(start.into());
        }
    }

    fn expand(&self, heads: &mut Matching) {
        heads.expand(false, |first, choices| {
            let square = self.square(first).1;
            let from_start = choices & u64::MAX.unbounded_shl(square.side - square.turn(first));
            1 << if from_start == 0 { choices } else { from_start }.trailing_zeros()
        });
    }

    /// The diagonals are laid out twice over, less one, and take turns to start. Each of several
    /// waves first masks the requests that are left.
    fn cost(&self, age_bits: f64) -> AllocatorCost {
        let (Size { inputs, outputs, .. }, side) =
            (self.ranks.size, f64::from(self.squares[0].side));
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
        self.squares[0].start.describe(reader, "start".into());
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
