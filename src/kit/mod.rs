//! All that a switch is built from. The built-in architectures use nothing else.
//!
//! A new switch is three things:
//!
//! 1. a [`structure!`] whose fields are [`Part`]s, such as [`InputUnits`], a [`Fifo`] and a [`SwitchTraversal`];
//! 2. its [`Logic`], in which `evaluate` decides and `commit` only writes;
//! 3. an [`Architecture`], whose fields are its netlist keys.
//!
//! `docs/own-switch.md` builds one step by step, and `examples/minbd` is a complete one.

pub use crate::base::flit::{Flit, FlitFormat};
pub use crate::base::mask::{Mask, ones};
pub use crate::base::packet::Header;
pub use crate::base::verilog::Instance;
pub use crate::base::{Cycle, Port, Vc, bits_for};
pub use crate::component::allocator::{
    Allocator, AllocatorCost, AllocatorDesign, AllocatorKind, Block, Matching, Request, Size,
};
pub use crate::component::arbiter::{
    Arbiter, ArbiterBank, ArbiterCost, ArbiterKind, ArbiterSize, Bid, Duty, Entry, RoundRobin,
    Scratch,
};
pub use crate::component::cost::{Contents, Context, Event, Joint, Measure, Price, Step, logic};
pub use crate::component::credit_counter::CreditCounter;
pub use crate::component::crossbar::{Crossbar, Departure};
pub use crate::component::delay::Delay;
pub use crate::component::describe::{Cell, Component, Name, Reader, Shown, Value};
pub use crate::component::fifo::{
    Fifo, FifoBank, FifoShape, Placement, ReadPort, Storage, describe_read_port,
};
pub use crate::component::gate::{Gate, Threshold};
pub use crate::component::input_latch::InputLatch;
pub use crate::component::lfsr::Lfsr;
pub use crate::component::link::{FlowControl, PipelinedLink};
pub use crate::component::output_buffer::OutputBuffer;
pub use crate::component::pacer::{Pacer, Rate};
pub use crate::component::priority_mask::{BookSimPriorities, Masking, Priorities};
pub use crate::component::register::Register;
pub use crate::config::error::{Checked, ConfigError};
pub use crate::config::schema::one_of;
pub use crate::config::values::{Real, Whole, kind_named, kind_or_first};
pub use crate::routing::Route;
pub use crate::structure;
pub use crate::switch::architecture::{
    Architecture, Bufferless, BusDesign, Needs, Placed, Registry, Service,
};
pub use crate::switch::bank::Member;
pub use crate::switch::design::{
    BufferDesign, MAX_PORTS, MAX_VCS, MemoryDesign, PairBuffer, Speedup, SwitchDesign, Switching,
};
pub use crate::switch::feature::{Feature, Given};
pub use crate::switch::keys::{BufferSpec, Cycles, MAX_DEPTH, Turnaround, one_cycle};
pub use crate::switch::logic::{Logic, Switch};
pub use crate::switch::lookup::Lookup;
pub use crate::switch::pipeline::Pipeline;
pub use crate::switch::ports::{LinkPlan, PortConfig};
pub use crate::switch::queue::{Obstacle, Obstacles, Queue};
pub use crate::switch::stalls::{Cause, Stalls};
pub use crate::switch::structure::{Part, Structure};
pub use crate::switch::unit::{
    AllocationUnit, InputUnits, OutputPorts, OutputUnits, SwitchTraversal,
};
pub use crate::switch::view::View;
pub use crate::switch::wires::{Hold, Transfers, Wires};
