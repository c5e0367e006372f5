//! Columns of two-by-two cells with a register after each: the stuff of sorting networks, banyans
//! and counting networks.
//!
//! The tokens that enter in one cycle move on together as a wave, a column in each cycle, and
//! nothing can stall them. A column joins each line with the one whose number differs from its own
//! by the column's mask.

use super::cost;
use crate::kit::*;

/// A flit, with what the cells read and write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub flit: Flit,
    pub key: u64,
    /// What a counter has written into its payload.
    pub number: u64,
}

/// By line, or empty if there are no tokens.
pub type Wave = Vec<Option<Token>>;

/// What each cell does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    /// Puts the smaller key on the lower line. An idle line counts as the greatest.
    Compare,
    /// Steers by the bit of the key in which its two lines differ.
    Route,
    /// Steers by the key's lowest bit, and strips it.
    Unwind,
    /// Sends tokens low and high by turns, and adds to each key the side from which it came.
    Balance,
    /// One column over all lines. Of sorted keys that are alike but for their low bits, it passes the
    /// first, and puts in those bits how many it has passed on lower lines.
    Trap,
    /// One column. Line i of n gives out the numbers i, i + n, i + 2n...
    Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CascadeShape {
    pub job: Job,
    /// A power of two.
    pub lines: usize,
    pub columns: u8,
    /// Of a flit, with its valid bit, and of its payload.
    pub width: u32,
    pub payload: u32,
    /// The wires that a key has beside the flit, where it enters. Without any, it is the payload.
    pub key_bits: u32,
}

impl CascadeShape {
    /// The wires that a key has after some columns.
    pub fn key_bits_after(&self, columns: u32) -> u32 {
        match self.job {
            Job::Unwind => self.key_bits - columns,
            Job::Balance => self.key_bits + columns,
            _ => self.key_bits,
        }
    }

    /// The bits of a payload that count as a number.
    pub fn word_bits(&self) -> u32 {
        self.payload.min(u64::BITS)
    }
}

#[derive(Debug, Clone)]
pub struct Cascade {
    name: &'static str,
    shape: CascadeShape,
    masks: Vec<usize>,
    state: State,
}

/// A cascade's registers.
#[derive(Debug, Clone)]
pub struct State {
    /// By column.
    waves: Vec<Wave>,
    /// By column and lower line, whether a balancer's next token goes high.
    toggles: Vec<bool>,
    /// By line, the tokens that a counter has served.
    counts: Vec<u64>,
}

/// Batcher's bitonic sorter. Each merger folds two sorted runs onto each other, and then halves.
pub fn bitonic(lines: usize) -> Vec<usize> {
    let merger =
        |level: u32| std::iter::once((2 << level) - 1).chain((0..level).rev().map(|bit| 1 << bit));
    (0..bits_for(lines)).flat_map(merger).collect()
}

/// The lowest bit first, which packs tokens together without conflict. Backwards, it spreads packed
/// and sorted tokens without conflict.
pub fn butterfly(lines: usize) -> Vec<usize> {
    (0..bits_for(lines)).map(|bit| 1 << bit).collect()
}

impl Cascade {
    /// It has a column for each mask, whatever `shape` says.
    pub fn new(name: &'static str, shape: CascadeShape, masks: Vec<usize>) -> Self {
        let (columns, has) = (masks.len(), |job| usize::from(shape.job == job));
        let state = State {
            waves: vec![Wave::new(); columns],
            toggles: vec![false; has(Job::Balance) * columns * shape.lines],
            counts: vec![0; has(Job::Count) * shape.lines],
        };
        Self { name, shape: CascadeShape { columns: columns as u8, ..shape }, masks, state }
    }

    pub fn columns(&self) -> u8 {
        self.shape.columns
    }

    pub fn is_empty(&self) -> bool {
        self.state.waves.iter().all(Wave::is_empty)
    }

    /// The wave in its last column's registers.
    pub fn output(&self) -> &Wave {
        &self.state.waves[self.masks.len() - 1]
    }

    /// Passes each wave through its next column, and adds to `trapped`.
    pub fn evaluate(&self, entering: &Wave, trapped: &mut Vec<Flit>) -> State {
        let State { waves, toggles, counts } = &self.state;
        let moving = std::iter::once(entering).chain(waves).take(waves.len());
        let waves = moving.cloned().collect();
        let mut next = State { waves, toggles: toggles.clone(), counts: counts.clone() };
        for (column, wave) in next.waves.iter_mut().enumerate() {
            match self.shape.job {
                Job::Trap => self.trap(wave, trapped),
                Job::Count => self.count(wave, &mut next.counts),
                _ => self.exchange(column, wave, &mut next.toggles),
            }
        }
        next
    }

    pub fn commit(&mut self, next: State) {
        self.state = next;
    }

    fn exchange(&self, column: usize, wave: &mut Wave, toggles: &mut [bool]) {
        let mask = self.masks[column];
        for low in (0..wave.len()).filter(|&line| line < line ^ mask) {
            let high = low ^ mask;
            let keys = [low, high].map(|line| wave[line].map(|token| token.key));
            // Two tokens never ask for one line, so either can set the cell.
            let steered_by = |bit: u64| match keys {
                [Some(key), _] => key & bit != 0,
                [None, key] => key.is_some_and(|key| key & bit == 0),
            };
            let crosses = match self.shape.job {
                Job::Compare => keys[1].is_some_and(|high| keys[0].is_none_or(|low| low > high)),
                Job::Route => steered_by(mask as u64),
                Job::Unwind => steered_by(1),
                _ => {
                    let toggle = &mut toggles[column * self.shape.lines + low];
                    let crosses = *toggle == keys[0].is_some();
                    *toggle ^= keys[0].is_some() != keys[1].is_some();
                    crosses
                }
            };
            for (side, line) in [(0, low), (1, high)] {
                match (self.shape.job, &mut wave[line]) {
                    (Job::Unwind, Some(token)) => token.key >>= 1,
                    (Job::Balance, Some(token)) => token.key = token.key << 1 | side,
                    _ => {}
                }
            }
            if crosses {
                wave.swap(low, high);
            }
        }
    }

    fn trap(&self, wave: &mut Wave, trapped: &mut Vec<Flit>) {
        let low_bits = bits_for(self.shape.lines);
        let (mut previous, mut passed) = (None, 0);
        for line in wave {
            let Some(token) = line else { continue };
            let wanted = token.key >> low_bits;
            if previous.replace(wanted) == Some(wanted) {
                trapped.push(token.flit);
                *line = None;
            } else {
                token.key = wanted << low_bits | passed;
                passed += 1;
            }
        }
    }

    fn count(&self, wave: &mut Wave, counts: &mut [u64]) {
        let (lines, unused) = (self.shape.lines as u64, u64::BITS - self.shape.word_bits());
        for ((line, token), count) in (0..).zip(wave).zip(counts) {
            if let Some(token) = token {
                token.number = (*count * lines + line) << unused >> unused;
                *count += 1;
            }
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader) {
        let price = |_: &_, _| cost::line(self.shape);
        reader.instance(self.name, Cell::new(&|_, _| cost::cascade(self.shape)), |reader| {
            for line in 0..self.shape.lines {
                let cell = Cell::new(&price);
                reader.instance(("line", line), cell, |reader| self.describe_line(reader, line));
            }
        });
    }

    fn describe_line(&self, reader: &mut dyn Reader, line: usize) {
        let shape = self.shape;
        for (column, wave) in self.state.waves.iter().enumerate() {
            let (stage, token) = (column + 1, wave.get(line).copied().flatten());
            let read = |field: fn(Token) -> Value| move || token.map_or(Value::Idle, field);
            let key = read(|it| Value::Number(it.key));
            reader.register(("stage", stage), shape.width, read(|it| Value::Moving(0, it.flit)));
            reader.register(("key", stage), shape.key_bits_after(stage as u32), key);
            match shape.job {
                Job::Compare if shape.key_bits == 0 => {
                    reader.output(("key", stage), shape.word_bits(), key);
                }
                Job::Balance if line < line ^ self.masks[column] => {
                    let toggle = self.state.toggles[column * shape.lines + line];
                    reader.register(("toggle", stage), 1u32, || toggle.into());
                }
                Job::Count => {
                    let bits = shape.word_bits().saturating_sub(bits_for(shape.lines));
                    reader.register("count", bits, || Value::Number(self.state.counts[line]));
                    reader.output("number", shape.word_bits(), read(|it| Value::Number(it.number)));
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn below(lfsr: &mut Lfsr, bound: u32) -> u32 {
        lfsr.step();
        lfsr.below(bound as usize) as u32
    }

    fn cascade(job: Job, lines: usize, masks: Vec<usize>) -> Cascade {
        let shape = CascadeShape { job, lines, columns: 0, width: 0, payload: 64, key_bits: 0 };
        Cascade::new("", shape, masks)
    }

    /// Each token's flit is named after the line on which it entered.
    fn wave(keys: impl Iterator<Item = Option<u64>>) -> Wave {
        let token = |(line, key): (u32, Option<u64>)| {
            Some(Token { flit: Flit::new(line, 0, 1), key: key?, number: 0 })
        };
        (0..).zip(keys).map(token).collect()
    }

    fn through(cascades: &mut [Cascade], wave: Wave) -> Wave {
        cascades.iter_mut().fold(wave, |mut wave, cascade| {
            for column in 0..cascade.columns() {
                assert!(column == 0 || cascade.output().is_empty());
                cascade.commit(cascade.evaluate(&std::mem::take(&mut wave), &mut Vec::new()));
            }
            cascade.output().clone()
        })
    }

    /// A network of comparators that sorts all zeros and ones sorts anything.
    #[test]
    fn the_sorter_sorts_every_pattern_of_bits() {
        let mut sorter = [cascade(Job::Compare, 8, bitonic(8))];
        for bits in 0..256u64 {
            let sorted = through(&mut sorter, wave((0..8).map(|it| Some(bits >> it & 1))));
            assert!(sorted.iter().flatten().map(|it| it.key).is_sorted(), "{bits:b}");
        }
        assert_eq!([2, 16, 1024].map(|lines| bitonic(lines).len()), [1, 10, 55]);
    }

    #[test]
    fn each_output_that_is_wanted_gets_the_first_token_that_wants_it() {
        let mut stream = Lfsr::new(1);
        for lines in [2, 4, 8, 32].repeat(200) {
            let mut fabric = [
                cascade(Job::Compare, lines, bitonic(lines)),
                cascade(Job::Trap, lines, vec![0]),
                cascade(Job::Unwind, lines, butterfly(lines)),
                cascade(Job::Route, lines, butterfly(lines).into_iter().rev().collect()),
            ];
            let lines = lines as u32;
            let range = lines + below(&mut stream, 2 * lines);
            let want = |_| Some(below(&mut stream, range)).filter(|&it| it < lines);
            let wants: Vec<_> = (0..lines).map(want).collect();
            let keys =
                (0..).zip(&wants).map(|(line, it)| it.map(|it| u64::from(it * lines + line)));
            let arrived = through(&mut fabric, wave(keys));
            for (output, token) in (0..).zip(arrived) {
                let first = wants.iter().position(|&it| it == Some(output));
                assert_eq!(token.map(|it| it.flit.packet() as usize), first, "{wants:?}");
            }
        }
    }

    #[test]
    fn each_wave_takes_the_next_numbers_and_finds_its_way_back() {
        let mut stream = Lfsr::new(1);
        for lines in [2, 4, 16, 64] {
            let mut fabric = [
                cascade(Job::Balance, lines, bitonic(lines)),
                cascade(Job::Count, lines, vec![0]),
                cascade(Job::Unwind, lines, bitonic(lines).into_iter().rev().collect()),
            ];
            let mut next = 0;
            for _ in 0..200 {
                let share = below(&mut stream, 8);
                let asked = wave((0..lines).map(|_| (below(&mut stream, 8) <= share).then_some(0)));
                let answered = through(&mut fabric, asked.clone());
                let flits =
                    |wave: &Wave| wave.iter().map(|it| it.map(|it| it.flit)).collect::<Vec<_>>();
                assert_eq!(flits(&answered), flits(&asked));
                let mut numbers: Vec<_> = answered.iter().flatten().map(|it| it.number).collect();
                numbers.sort_unstable();
                assert!(numbers.iter().copied().eq(next..next + numbers.len() as u64));
                next += numbers.len() as u64;
            }
        }
    }
}
