//! One walk over a switch or terminal, which settles the signals that later frames are read for.

use super::paths::Inside;
use crate::component::describe::{
    Appearance, Cell, Class, Name, Reader, Role, Shown, Signal, Value,
};
use crate::sim::frame::Frame;

/// A signal that is read in every frame.
#[derive(Debug, Clone)]
pub struct Probe {
    /// From inside its switch or terminal.
    pub path: String,
    /// The nearest instance round it that is more than a group.
    pub cell: Appearance,
    /// Whether it is in no instance inside that.
    pub is_top_level: bool,
    pub role: Role,
    pub width: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Every register and port.
    Signals,
    /// A queue is one probe. A bare name stands for the signals that [`tell_the_story`].
    Outline,
}

#[derive(Debug)]
pub struct Survey {
    pub probes: Vec<Probe>,
    pub detail: Detail,
    /// Whether to follow up each call that the description makes, in their order.
    pub steps: Vec<bool>,
}

/// Pins, queues, grants, held VCs and credits, but not the stages that only pass them on.
fn tell_the_story(cell: Appearance, signal: Signal) -> bool {
    let is_port = signal.role != Role::Register;
    match cell.shown {
        Shown::All => true,
        Shown::Ports => is_port,
        Shown::Unnumbered => is_port || signal.name.index.is_none(),
        Shown::Nothing => false,
    }
}

impl Survey {
    /// Surveys the switch or terminal at `place`, unless it would take more than `room` probes.
    pub fn new(
        (frame, place): (&Frame, usize),
        asked: Inside,
        detail: Detail,
        room: usize,
    ) -> Option<Self> {
        let survey = Self { probes: Vec::new(), detail, steps: Vec::new() };
        let mut surveyor = Surveyor { survey, asked, room, path: String::new(), open: Vec::new() };
        frame.describe(place, &mut surveyor);
        (!surveyor.is_overfull()).then_some(surveyor.survey)
    }
}

struct Surveyor<'a> {
    survey: Survey,
    asked: Inside<'a>,
    room: usize,
    /// Of the innermost open instance, with a dot after it.
    path: String,
    open: Vec<Open>,
}

/// An instance that has been entered, and the lengths of things from before.
struct Open {
    cell: Appearance,
    path: usize,
    steps: usize,
    probes: usize,
}

impl Surveyor<'_> {
    fn is_overfull(&self) -> bool {
        self.survey.probes.len() > self.room
    }

    fn cell(&self) -> Appearance {
        let mut cells = self.open.iter().rev().map(|open| open.cell);
        cells.find(|&cell| cell.class != Class::Group).unwrap_or(Cell::GROUP.appearance)
    }

    /// Takes one step, and says whether it is followed up.
    fn decide(&mut self, cell: Appearance, signal: Signal) -> bool {
        let Self { asked, path, .. } = self;
        let picked = asked.has_parts() && asked.picks(&format!("{path}{}", signal.name));
        let belongs = self.survey.detail == Detail::Signals || tell_the_story(cell, signal);
        let wanted = picked || (self.asked.whole && belongs);
        self.survey.steps.push(wanted);
        wanted
    }

    fn add(&mut self, Signal { role, name, width }: Signal) {
        if !self.is_overfull() {
            let (path, is_top_level) = (format!("{}{name}", self.path), self.path.is_empty());
            self.survey.probes.push(Probe { path, cell: self.cell(), is_top_level, role, width });
        }
    }
}

impl Reader for Surveyor<'_> {
    fn enter(&mut self, name: Name, Cell { appearance: cell, .. }: Cell) -> bool {
        if self.is_overfull() {
            return false;
        }
        if let (Class::Fifo { width }, Detail::Outline) = (cell.class, self.survey.detail) {
            let queue = Signal { role: Role::Register, name, width: width.into() };
            if self.decide(cell, queue) {
                self.add(queue);
            }
            return false;
        }
        let Survey { probes, steps, .. } = &mut self.survey;
        let open = Open { cell, path: self.path.len(), steps: steps.len(), probes: probes.len() };
        steps.push(true);
        if !self.open.is_empty() {
            self.path += &format!("{name}.");
        }
        self.open.push(open);
        true
    }

    fn leave(&mut self, _: Cell) {
        let open = self.open.pop().expect("a description leaves only what it entered");
        self.path.truncate(open.path);
        if self.survey.probes.len() == open.probes {
            self.survey.steps.truncate(open.steps);
            self.survey.steps.push(false);
        }
    }

    fn signal(&mut self, signal: Signal, _: &dyn Fn() -> Value) {
        if self.decide(self.cell(), signal) {
            self.add(signal);
        }
    }

    /// A bank is taken whole or not at all, so that passing over a deep one costs nothing.
    fn memory(&mut self, stem: &str, words: usize, width: u64, _: &dyn Fn(usize) -> Value) {
        let bank = Signal { role: Role::Register, name: stem.into(), width };
        if self.decide(self.cell(), bank) {
            (0..words).for_each(|index| self.add(Signal { name: (stem, index).into(), ..bank }));
        }
    }
}
