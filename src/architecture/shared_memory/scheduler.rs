//! Each output's choice of the class whose packet starts next.

use crate::kit::logic::*;
use crate::kit::*;

/// Strict priority, or deficit round robin (Shreedhar and Varghese, 1996).
///
/// Under the latter an output visits its classes in turn, and adds a class's weight to its deficit
/// at each visit. A class sends while its deficit covers its next packet. Visits take no time.
#[derive(Debug, Clone)]
pub struct Scheduler {
    /// By class, or empty under strict priority.
    weights: Box<[u32]>,
    /// By output, the class that was visited last.
    visited: Box<[u8]>,
    /// By output and class.
    deficits: Box<[u32]>,
    classes: usize,
    deficit_bits: u32,
}

/// A packet that starts, and the visits that its output paid until then.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    pub output: Port,
    pub class: usize,
    flits: u32,
    /// The classes that had a packet ready, as a mask.
    rivals: u64,
    visits: u64,
}

impl Scheduler {
    pub fn new(outputs: usize, memory: MemoryDesign, weights: Box<[u32]>) -> Self {
        let (classes, heaviest) = (memory.classes.into(), weights.iter().max().copied());
        Self {
            visited: vec![memory.classes - 1; outputs].into(),
            deficits: vec![0; outputs * weights.len()].into(),
            deficit_bits: bits_for((memory.flits + heaviest.unwrap_or(0)) as usize),
            weights,
            classes,
        }
    }

    /// Which of an output's next visits, from 1, is the first to a class.
    fn distance(&self, output: Port, class: usize) -> u64 {
        let visited = usize::from(self.visited[usize::from(output)]);
        ((class + self.classes - visited - 1) % self.classes + 1) as u64
    }

    /// `flits` gives the length of each of the `rivals`' packets.
    pub fn pick(&self, output: Port, rivals: u64, flits: impl Fn(usize) -> u32) -> Option<Turn> {
        let turn = |class, visits| Turn { output, class, flits: flits(class), rivals, visits };
        if self.weights.is_empty() {
            return rivals.checked_ilog2().map(|class| turn(class as usize, 0));
        }
        let visits = |class| {
            let deficit = self.deficits[usize::from(output) * self.classes + class];
            let (distance, round) = (self.distance(output, class), self.classes as u64);
            match flits(class).saturating_sub(deficit).div_ceil(self.weights[class]) {
                0 if distance == round => 0,
                rounds => distance + u64::from(rounds.saturating_sub(1)) * round,
            }
        };
        ones(rivals).map(|class| turn(class, visits(class))).min_by_key(|it| it.visits)
    }

    /// The clock edge at which a packet starts. A class that `has_more` keeps its deficit.
    pub fn start(&mut self, Turn { output, class, flits, rivals, visits }: Turn, has_more: bool) {
        if self.weights.is_empty() {
            return;
        }
        let first = usize::from(output) * self.classes;
        for rival in ones(rivals) {
            let rounds =
                (visits + self.classes as u64 - self.distance(output, rival)) / self.classes as u64;
            self.deficits[first + rival] += rounds as u32 * self.weights[rival];
        }
        let deficit = &mut self.deficits[first + class];
        *deficit = if has_more { *deficit - flits } else { 0 };
        self.visited[usize::from(output)] = class as u8;
    }

    fn price(&self, context: &Context) -> Price {
        let (outputs, classes) = (self.visited.len() as f64, self.classes as f64);
        let bits = if self.weights.is_empty() { 0.0 } else { f64::from(self.deficit_bits) };
        let each_class = bits * (2.0 * FULL_ADDER + MUX2) + comparator(bits);
        let area = outputs * (first_of(classes) + classes * each_class);
        let depth = first_of_depth(classes) + if bits > 0.0 { carry_depth(bits) } else { 0.0 };
        context
            .arbitration(area, outputs, Event::Packet)
            .on_path(Step { joint: Joint::Beside, ..Step::arbitrating(depth, 0) })
    }
}

impl Component for Scheduler {
    fn describe(&self, reader: &mut dyn Reader, name: Name) {
        if self.classes == 1 {
            return;
        }
        reader.instance(name, Cell::new(&|context, _| self.price(context)), |reader| {
            for (output, deficits) in self.deficits.chunks(self.classes).enumerate() {
                reader.instance(("to", output), Cell::GROUP, |reader| {
                    let visited = || Value::Number(self.visited[output].into());
                    reader.register("visited", bits_for(self.classes), visited);
                    for (class, &deficit) in deficits.iter().enumerate() {
                        let deficit = || Value::Number(deficit.into());
                        reader.register(("deficit", class), self.deficit_bits, deficit);
                    }
                });
            }
        });
    }
}
