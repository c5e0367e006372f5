//! How a component says what it is made of.
//!
//! A description is a walk over a tree of instances, each with its cell, registers and ports.
//! Values are closures, so a reader that wants only the structure pays for none of them.

use std::fmt;

use bitvec::vec::BitVec;

use super::cost::{Contents, Context, Measure, Price};
use crate::base::flit::Flit;
use crate::base::{Port, Vc};

/// The name of an instance or a signal, with its index if it is one of several.
#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    /// The name without its index.
    pub stem: &'a str,
    /// Its place among like ones.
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

/// What an instance is: its cost, and how it shows in a cycle table.
///
/// A switch describes its cells in the order in which a flit passes them, which is how the bill
/// finds its pipeline stages.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(crate) price: &'a dyn Fn(&Context, Contents) -> Price,
    pub(crate) appearance: Appearance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Appearance {
    pub class: Class,
    pub shown: Shown,
    /// How many virtual channels a [`Value::Target`] in it tells apart.
    pub vcs: Option<usize>,
}

/// The cells that a reader must recognise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Logic,
    Group,
    Switch,
    Counter,
    Fifo { width: u32 },
    Link { width: u32, vcs: u8, backward: u32 },
}

/// The signals of a cell that a cycle table shows unless it is asked for more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    /// Every register and port.
    All,
    /// Only inputs and outputs.
    Ports,
    /// Ports, and registers that are not numbered, as pipeline stages are.
    Unnumbered,
    /// None.
    Nothing,
}

impl Cell<'static> {
    /// Only gathers other instances under one name.
    pub const GROUP: Self = Self::new(&|_, _| Price::default()).of_class(Class::Group);

    pub(crate) const SWITCH: Self =
        Self::new(&|_, _| Price::default().count(Measure::Switches, 1.0))
            .of_class(Class::Switch)
            .showing(Shown::Unnumbered);
}

impl<'a> Cell<'a> {
    /// A cell with a cost formula. Its registers are billed besides.
    pub const fn new(price: &'a dyn Fn(&Context, Contents) -> Price) -> Self {
        Self { price, appearance: Appearance { class: Class::Logic, shown: Shown::All, vcs: None } }
    }

    /// Hides some of its signals from a cycle table.
    pub const fn showing(mut self, shown: Shown) -> Self {
        self.appearance.shown = shown;
        self
    }

    /// Says how many virtual channels a [`Value::Target`] in it tells apart.
    pub const fn among_vcs(mut self, vcs: usize) -> Self {
        self.appearance.vcs = Some(vcs);
        self
    }

    pub(crate) const fn of_class(mut self, class: Class) -> Self {
        self.appearance.class = class;
        self
    }
}

/// A component that can describe itself with no knowledge of the switch round it, and so can be a
/// field of any switch.
pub trait Component {
    /// Gives the instance `name`, with its registers and ports, to a reader.
    fn describe(&self, reader: &mut dyn Reader, name: Name);

    /// Whether it has work to do in later cycles. A switch with none is not ticked until a flit arrives.
    fn is_busy(&self) -> bool {
        false
    }

    /// The rule that its owner has broken, if any, as in "overflows".
    fn misuse(&self) -> Option<&'static str> {
        None
    }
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
    /// An unsigned number.
    Number(u64),
    /// A value too wide for a number, lowest bit first.
    Bits(BitVec),
    /// A flit in a buffer slot.
    Stored(Flit),
    /// A flit on its way, with its virtual channel.
    Moving(Vc, Flit),
    /// A credit on its way back to a virtual channel.
    Credit(Vc),
    /// One virtual channel of one port.
    Target(Port, Vc),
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

    /// Closes the instance that was opened last.
    fn leave(&mut self, cell: Cell);

    /// One register or port of the open instance.
    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value);

    /// A bank of `words` like registers.
    fn memory(&mut self, stem: &str, words: usize, width: u64, word: &dyn Fn(usize) -> Value) {
        for index in 0..words {
            let name = (stem, index).into();
            self.signal(Signal { role: Role::Register, name, width }, &|| word(index));
        }
    }
}

impl dyn Reader + '_ {
    /// An instance of a cell, with the registers, ports and instances that `contents` gives.
    pub fn instance<'a>(
        &mut self,
        name: impl Into<Name<'a>>,
        cell: Cell,
        contents: impl FnOnce(&mut Self),
    ) {
        if self.enter(name.into(), cell) {
            contents(self);
            self.leave(cell);
        }
    }

    /// A register, which is billed and appears in waveforms.
    pub fn register<'a>(
        &mut self,
        name: impl Into<Name<'a>>,
        width: impl Into<u64>,
        value: impl Fn() -> Value,
    ) {
        self.wires(Role::Register, name.into(), width.into(), &value);
    }

    /// An input port.
    pub fn input<'a>(&mut self, name: impl Into<Name<'a>>, width: u32, value: impl Fn() -> Value) {
        self.wires(Role::Input, name.into(), width.into(), &value);
    }

    /// An output port.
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
        fn leave(&mut self, _: Cell) {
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
