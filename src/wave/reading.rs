//! What a probe shows in one cycle, in a form that outlasts the frame.

use std::slice;

use bitvec::vec::BitVec;
use itertools::Itertools;

use super::survey::{Detail, Survey};
use crate::base::flit::Flit;
use crate::base::packet::Header;
use crate::base::{Port, Vc};
use crate::component::describe::{Cell, Class, Name, Reader, Signal, Value};
use crate::netlist::Design;
use crate::sim::frame::Frame;
use crate::traffic::message::Message;

/// A queue shows this many flits, and counts the rest.
const QUEUE_SHOWN: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    Idle,
    Number(u64),
    Bits(BitVec),
    Flit(Sighting),
    Credit(Vc),
    Target(Port, Vc),
    /// The oldest flits of a queue that has any, and how many more slots are taken.
    Queue(Vec<Sighting>, usize),
}

/// A flit, with what is known of its message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    pub flit: Flit,
    /// None in a buffer slot.
    pub channel: Option<Vc>,
    /// How many messages entered the network before its own.
    pub message: u64,
    pub sent: Message,
    pub header: Header,
}

impl Reading {
    fn of(value: Value, frame: &Frame) -> Self {
        let sighting = |channel, flit| {
            let (header, (number, message)) = (frame.header(flit), frame.message(flit));
            Self::Flit(Sighting { flit, channel, message: number, sent: message, header })
        };
        match value {
            Value::Idle => Self::Idle,
            Value::Number(number) => Self::Number(number),
            Value::Bits(bits) => Self::Bits(bits),
            Value::Stored(flit) => sighting(None, flit),
            Value::Moving(channel, flit) => sighting(Some(channel), flit),
            Value::Credit(channel) => Self::Credit(channel),
            Value::Target(port, channel) => Self::Target(port, channel),
        }
    }

    pub fn flits(&self) -> &[Sighting] {
        match self {
            Self::Flit(sighting) => slice::from_ref(sighting),
            Self::Queue(oldest, _) => oldest,
            _ => &[],
        }
    }
}

/// How readings are written for people.
#[derive(Debug, Clone, Copy, Default)]
pub struct Notation {
    /// Whether the network has virtual channels to tell apart.
    pub channels: bool,
}

impl Notation {
    pub fn of(design: &Design) -> Self {
        Self { channels: design.switch_designs.iter().any(|switch| switch.channels() > 1) }
    }

    /// `name` gives what stands before a flit's index.
    pub fn write(self, reading: &Reading, name: impl Fn(u64) -> String) -> String {
        let on = |channel: Option<Vc>| {
            channel.filter(|_| self.channels).map_or(String::new(), |it| format!("/{it}"))
        };
        let flit = |&Sighting { flit, channel, message, .. }: &Sighting| {
            let head = if flit.is_head() { "[" } else { "" };
            let tail = if flit.is_tail() { "]" } else { "" };
            format!("{head}{}{}{tail}{}", name(message), flit.sequence(), on(channel))
        };
        match reading {
            Reading::Idle => ".".into(),
            Reading::Number(number) => number.to_string(),
            Reading::Bits(bits) => bits.iter().rev().map(|it| u8::from(*it)).join(""),
            Reading::Flit(sighting) => flit(sighting),
            Reading::Credit(channel) => format!("+{}", on(Some(*channel))),
            Reading::Target(port, channel) => format!(">{port}{}", on(Some(*channel))),
            Reading::Queue(oldest, behind) => {
                let more = (*behind > 0).then(|| format!("({behind} more)"));
                oldest.iter().map(flit).chain(more).join(" ")
            }
        }
    }
}

impl Survey {
    /// Gives `take` the reading of each probe in turn.
    pub fn read(&self, (frame, place): (&Frame, usize), take: &mut dyn FnMut(Reading)) {
        let (steps, detail) = (self.steps.iter(), self.detail);
        frame.describe(place, &mut Sampler { frame, steps, detail, take, queue: None });
    }
}

struct Sampler<'a> {
    frame: &'a Frame<'a>,
    steps: slice::Iter<'a, bool>,
    detail: Detail,
    take: &'a mut dyn FnMut(Reading),
    /// Inside a FIFO that is read as one queue.
    queue: Option<Pointers>,
}

#[derive(Default)]
struct Pointers {
    read: usize,
    count: usize,
}

impl Sampler<'_> {
    fn step(&mut self) -> bool {
        *self.steps.next().expect("every frame describes what the survey saw")
    }
}

impl Reader for Sampler<'_> {
    fn enter(&mut self, _: Name, cell: Cell) -> bool {
        let wanted = self.step();
        let is_fifo = matches!(cell.appearance.class, Class::Fifo { .. });
        if wanted && is_fifo && self.detail == Detail::Outline {
            self.queue = Some(Pointers::default());
        }
        wanted
    }

    fn leave(&mut self, _: Cell) {
        self.queue = None;
    }

    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value) {
        if let Some(queue) = &mut self.queue {
            match (signal.name.stem, value()) {
                ("read_pointer", Value::Number(read)) => queue.read = read as usize,
                ("count", Value::Number(count)) => queue.count = count as usize,
                _ => {}
            }
        } else if self.step() {
            (self.take)(Reading::of(value(), self.frame));
        }
    }

    fn memory(&mut self, _: &str, words: usize, _: u64, word: &dyn Fn(usize) -> Value) {
        let frame = self.frame;
        let slot = |index| Reading::of(word(index % words), frame);
        let wanted = self.queue.is_none() && self.step();
        match self.queue {
            Some(Pointers { count: 0, .. }) => (self.take)(Reading::Idle),
            Some(Pointers { read, count }) => {
                let shown = count.min(QUEUE_SHOWN);
                let oldest = (read..read + shown).flat_map(|it| slot(it).flits().first().copied());
                let oldest: Vec<_> = oldest.collect();
                let behind = count - oldest.len();
                (self.take)(Reading::Queue(oldest, behind));
            }
            None if wanted => (0..words).map(slot).for_each(&mut self.take),
            None => {}
        }
    }
}
