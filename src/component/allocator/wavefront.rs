//! The wavefront allocator: a square of cells, one for each input and output.
//! RTL: `flitwise_wavefront`.

use super::ranks::Ranks;
use super::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Family, Matching, Request, Size,
};
use crate::base::bits_for;
use crate::component::arbiter::RoundRobin;
use crate::component::cost::logic::*;
use crate::component::describe::{Component, Reader};
use crate::component::priority_mask::Masking;
use crate::component::register::Register;

pub const WAVEFRONT: AllocatorKind = AllocatorKind {
    name: "wavefront",
    build: |design, size, seed| Box::new(Wavefront::new(design, size, seed, false)),
    family: Family::Wavefront,
    is_random: false,
    has_rtl: true,
};

pub const STEPPING: AllocatorKind = AllocatorKind {
    name: "stepping-wavefront",
    build: |design, size, seed| Box::new(Wavefront::new(design, size, seed, true)),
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
    start: Register<u32>,
    steps: bool,
    waves: Option<Waves>,
}

/// What tells the waves apart, if there is one for each priority or age, the highest first.
#[derive(Debug, Clone, Copy)]
struct Waves {
    priority_bits: u32,
    by_age: bool,
}

impl Wavefront {
    fn new(design: &AllocatorDesign, size: Size, seed: u32, steps: bool) -> Self {
        let waves =
            || Waves { priority_bits: design.priority_bits, by_age: design.arbiter.reads_age() };
        Self {
            ranks: Ranks::new(design, size, seed),
            start: Register::new(bits_for(size.inputs.max(size.outputs) as usize), 0),
            steps,
            waves: (design.masking == Masking::InWaves).then(waves),
        }
    }

    fn side(&self) -> u32 {
        self.ranks.size.inputs.max(self.ranks.size.outputs)
    }

    /// Brings a number below twice the side within it.
    #[inline]
    fn wrap(&self, number: u32) -> u32 {
        number.min(number.wrapping_sub(self.side()))
    }

    #[inline]
    fn diagonal(&self, request: Request) -> u32 {
        self.wrap(u32::from(request.input) + u32::from(request.output))
    }

    /// How many diagonals the wave passes before a request's.
    #[inline]
    fn turn(&self, request: Request) -> u32 {
        self.wrap(self.diagonal(request) + self.side() - self.start.q())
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
        let Matching { requests, pairs, inputs_differ, outputs_differ, .. } = matching;
        match self.waves {
            None => requests.sort_unstable_by_key(|&it| self.turn(it)),
            Some(Waves { by_age, .. }) => {
                requests.sort_unstable_by_key(|&it| {
                    (!it.priority, by_age.then_some(!it.age), self.turn(it))
                });
            }
        }
        if *inputs_differ && *outputs_differ {
            return;
        }
        pairs.begin(self.ranks.size.inputs, self.ranks.size.outputs);
        requests.retain(|&request| {
            if pairs.are_free(request) {
                pairs.join(request);
            }
            pairs.are_joined(request)
        });
        if self.waves.is_some() {
            matching.keep_best(self.ranks.size.inputs, |it| (it.input.into(), it.priority));
        }
        self.ranks.choose(&mut matching.requests, &mut matching.scratch);
    }

    fn commit(&mut self, matching: &Matching) {
        self.ranks.commit_choices(matching.grants());
        let first = if self.steps { self.start.q() } else { self.diagonal(matching.grants()[0]) };
        self.start.clock(self.wrap(first + 1));
    }

    fn shortlist(&self, first: Request, choices: u64, has_rivals: bool) -> u64 {
        let from_start = choices & u64::MAX.unbounded_shl(self.side() - self.turn(first));
        let earliest = if from_start == 0 { choices } else { from_start };
        if has_rivals { choices } else { 1 << earliest.trailing_zeros() }
    }

    /// The diagonals are laid out twice over, less one, and take turns to start. Each of several
    /// waves first masks the requests that are left.
    fn cost(&self, age_bits: f64) -> AllocatorCost {
        let (Size { inputs, outputs, .. }, side) = (self.ranks.size, f64::from(self.side()));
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
        self.start.describe(reader, "start".into());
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
