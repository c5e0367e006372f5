//! How a component says what it is made of.
//!
//! A description is a walk over a tree of instances, each with its cell, registers and ports.
//! Values are closures, so a reader that wants only the structure pays for none of them.

use std::fmt;

use bitvec::vec::BitVec;

use super::allocator::{AllocatorShape, Size};
use super::cascade::CascadeShape;
use super::fifo::FifoShape;
use crate::base::flit::Flit;
use crate::base::{Channel, Port};

/// The name of an instance or a signal, with its index if it is one of several.
#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub stem: &'a str,
    pub index: Option<usize>,
}

impl<'a> From<&'a str> for Name<'a> {
    fn from(stem: &'a str) -> Self {
        Self { stem, index: None }
    }
}

impl<'a> From<(&'a str, usize)> for Name<'a> {
    fn from((stem, index): (&'a str, usize)) -> Self {
        Self { stem, index: Some(index) }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.stem)?;
        self.index.map_or(Ok(()), |index| write!(out, "{index}"))
    }
}

/// What an instance is, with the parameters that size it. A switch describes its cells in the
/// order in which a flit passes them, which is how the bill finds its pipeline stages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    /// Only gathers other instances under one name.
    Group,
    Switch {
        inputs: usize,
        outputs: usize,
    },
    Interface {
        channels: u8,
    },
    /// A further one of an interface.
    SendQueue {
        channels: u8,
    },
    InputLatch {
        width: u32,
        cycles: u8,
    },
    Fifo(FifoShape),
    /// Slots that the model only counts, and so describes no registers for.
    Store(FifoShape),
    Lfsr,
    /// Chooses between a flit that has just arrived and one that has passed the write stages.
    Bypass {
        queues: u8,
        width: u32,
        cycles: u8,
    },
    /// Holds a head back until enough of its packet has arrived.
    Gate,
    /// Leads one input's flits to the queues of their outputs.
    Steering {
        queues: usize,
        depth: u32,
    },
    /// Keeps only the most urgent requests at each input and output of an allocator.
    Precedence {
        size: Size,
        tier_bits: u32,
        /// Whether it remembers the packet that holds each output.
        holds: bool,
    },
    /// Asks each of its arbiters `picks` times in a cycle, each time without the last winner.
    Scheduler {
        inputs: usize,
        outputs: usize,
        picks: usize,
        cycles: u8,
    },
    /// Asks one arbiter once for each bus, each time without the heads whose output is taken.
    BusScheduler {
        inputs: usize,
        outputs: usize,
        buses: usize,
        cycles: u8,
    },
    /// Orders the flits by age, and gives each in turn the best output that is left.
    Deflector {
        inputs: usize,
        /// The inputs that come from switches, and so go first whatever their age.
        hops: usize,
        outputs: usize,
        cycles: u8,
    },
    /// Reads a lane's packet out once for each output that has receivers of it.
    Copier {
        outputs: usize,
        pointer_bits: u32,
    },
    /// Compares each arriving request with those in `slots`, and adds it to one that matches.
    Combiner {
        inputs: usize,
        slots: u32,
    },
    /// Compares each arriving reply with a wait buffer's entries, and answers those that match.
    Splitter {
        inputs: usize,
        entries: u32,
    },
    Reducer {
        inputs: usize,
    },
    /// Columns of two-by-two cells, which it holds line by line.
    Cascade(CascadeShape),
    CascadeLine(CascadeShape),
    /// Gives each line another priority in each cycle.
    Turns {
        lines: usize,
    },
    /// One of `buses`.
    Bus {
        inputs: usize,
        outputs: usize,
        buses: usize,
        width: u32,
        cycles: u16,
    },
    /// Counts up and down to `limit`.
    Counter {
        limit: u32,
    },
    /// Hands the crossbar one input's granted flit, from among `slots` of each queue.
    ReadPort {
        queues: u16,
        slots: u32,
        width: u32,
    },
    /// The state that steers one virtual channel's packet through its switch.
    LaneControl {
        outputs: usize,
        channels: u8,
    },
    /// Counts cycles, and takes the stamp at the front of each queue from that count.
    Ages {
        queues: usize,
    },
    RouteLookup {
        outputs: usize,
        cycles: u8,
    },
    /// Finds a head's alternatives, and takes the one with the most open channels.
    Selector {
        outputs: usize,
        channels: u8,
    },
    /// Takes the one of two ways whose hops times queued flits are fewer.
    Weigher {
        outputs: usize,
        /// The most flits that can be queued beyond one.
        flits: u32,
    },
    CreditCounter {
        credits: u32,
    },
    Arbiter {
        kind: &'static str,
        requesters: usize,
    },
    Allocator(AllocatorShape),
    Crossbar {
        inputs: usize,
        outputs: usize,
        width: u32,
        cycles: u8,
    },
    /// The shift registers at both ends of a link that is narrower than a flit.
    Serializer {
        width: u32,
        beats: u16,
    },
    Link {
        width: u32,
        channels: u8,
        /// The wires that run the other way.
        backward: u32,
        cycles: u16,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Register,
    Input,
    Output,
}

#[derive(Debug, Clone, Copy)]
pub struct Signal<'a> {
    pub role: Role,
    pub name: Name<'a>,
    pub width: u64,
}

/// What a signal holds in one cycle.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// Its valid bit is low, or it is an empty slot.
    Idle,
    Number(u64),
    /// A value too wide for a number, lowest bit first.
    Bits(BitVec),
    /// A flit in a buffer slot.
    Stored(Flit),
    /// A flit on its way, with its virtual channel.
    Moving(Channel, Flit),
    /// A credit on its way back to a virtual channel.
    Credit(Channel),
    /// One virtual channel of one port.
    Lane(Port, Channel),
}

impl From<bool> for Value {
    fn from(bit: bool) -> Self {
        Self::Number(bit.into())
    }
}

/// Receives a description. Every cycle of a run gives the same calls in the same order.
pub trait Reader {
    /// Opens an instance. If this says no, its contents and its `leave` are skipped.
    fn enter(&mut self, name: Name, cell: Cell) -> bool;

    fn leave(&mut self);

    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value);

    /// A bank of `words` like registers.
    fn memory(&mut self, stem: &str, words: usize, width: u64, word: &dyn Fn(usize) -> Value) {
        for index in 0..words {
            let name = (stem, index).into();
            self.signal(Signal { role: Role::Register, name, width }, &|| word(index));
        }
    }
}

/// The words that components describe themselves in.
impl dyn Reader + '_ {
    pub fn instance<'a>(
        &mut self,
        name: impl Into<Name<'a>>,
        cell: Cell,
        contents: impl FnOnce(&mut Self),
    ) {
        if self.enter(name.into(), cell) {
            contents(self);
            self.leave();
        }
    }

    pub fn register<'a>(
        &mut self,
        name: impl Into<Name<'a>>,
        width: impl Into<u64>,
        value: impl Fn() -> Value,
    ) {
        self.wires(Role::Register, name.into(), width.into(), &value);
    }

    pub fn input<'a>(&mut self, name: impl Into<Name<'a>>, width: u32, value: impl Fn() -> Value) {
        self.wires(Role::Input, name.into(), width.into(), &value);
    }

    pub fn output<'a>(&mut self, name: impl Into<Name<'a>>, width: u32, value: impl Fn() -> Value) {
        self.wires(Role::Output, name.into(), width.into(), &value);
    }

    /// The registers of a pipeline of `cycles` stages. Stage 1 holds what entered a cycle ago.
    pub fn stages(&mut self, stem: &str, cycles: usize, width: u32, held: impl Fn(usize) -> Value) {
        for stage in 1..=cycles {
            self.register((stem, stage), width, || held(stage));
        }
    }

    /// A signal with only one possible value has no wires, and is left out.
    fn wires(&mut self, role: Role, name: Name, width: u64, value: &dyn Fn() -> Value) {
        if width > 0 {
            self.signal(Signal { role, name, width }, value);
        }
    }
}

/// Each register in a description as `path[width]=value`, for the components' tests.
#[cfg(test)]
pub fn registers(describe: impl FnOnce(&mut dyn Reader)) -> Vec<String> {
    #[derive(Default)]
    struct Listing {
        path: Vec<String>,
        lines: Vec<String>,
    }
    impl Reader for Listing {
        fn enter(&mut self, name: Name, _: Cell) -> bool {
            self.path.push(format!("{name}."));
            true
        }
        fn leave(&mut self) {
            self.path.pop();
        }
        fn signal(&mut self, Signal { role, name, width }: Signal, value: &dyn Fn() -> Value) {
            if role == Role::Register {
                self.lines.push(format!("{}{name}[{width}]={:?}", self.path.concat(), value()));
            }
        }
    }
    let mut listing = Listing::default();
    describe(&mut listing);
    listing.lines
}
