//! What makes a kind of switch: its keys, its needs, its pipeline, its wiring and its RTL.

use std::fmt::Debug;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::design::SwitchDesign;
use super::feature::{Feature, Given};
use super::logic::Switch;
use super::pipeline::Pipeline;
use super::ports::PortConfig;
use crate::base::verilog::Instance;
use crate::config::error::{Checked, ConfigError};

/// A kind of switch. The fields of the type that implements it are its own netlist keys.
pub trait Architecture: Debug + Send + Sync + 'static {
    /// The standard keys that it has a use for. Any other is refused.
    fn accepts(&self) -> &'static [Feature];

    /// Checks the design that the standard keys describe, and completes it.
    fn configure(&self, _design: &mut SwitchDesign, _given: &Given) -> Checked<()> {
        Ok(())
    }

    /// What it asks of links, terminals and the routing.
    fn needs(&self, _design: &SwitchDesign) -> Needs {
        Needs::default()
    }

    /// The cycles of its stages.
    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::canonical(design)
    }

    /// One switch at reset.
    fn build(&self, placed: Placed) -> Switch;

    /// The SystemVerilog module of one switch, with its parameters.
    fn rtl(&self, placed: Placed) -> Checked<Instance> {
        let name = placed.design.architecture_name;
        Err(ConfigError::new("", format!("the `{name}` architecture has no twin")))
    }

    /// The name and text of each SystemVerilog module that it brings.
    fn cells(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The value of `switching` that selects it, if any.
    fn switching() -> Option<&'static str>
    where
        Self: Sized,
    {
        None
    }

    /// Whether a table that has no `architecture` key means this one.
    fn is_implied(_given: &Given) -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// Takes the architectures that netlists can name.
pub trait Registry {
    /// Adds one under a name.
    fn add<A: Architecture + DeserializeOwned + JsonSchema>(&mut self, name: &'static str);
}

/// A design in its place in a network.
#[derive(Debug, Clone, Copy)]
pub struct Placed<'a> {
    /// What its `[switch.NAME]` table says.
    pub design: &'a SwitchDesign,
    /// Its links.
    pub ports: &'a PortConfig,
    /// Its arbiters and LFSRs take their seeds from this one upwards.
    pub seed: u32,
}

/// What a switch asks of the rest of the network. The default is a buffered switch's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    /// What becomes of a flit that cannot go on, if it cannot wait for a credit.
    pub bufferless: Option<Bufferless>,
    /// Whether each flit must be a packet of its own.
    pub lone_flits: bool,
    /// Whether headers must carry a time stamp.
    pub reads_age: bool,
    /// Whether it can have virtual channels, and select among an adaptive routing's alternatives.
    pub selects_vcs: bool,
    /// Whether a head reserves room for its whole packet in the output buffer.
    pub reserves_packets: bool,
    /// The buses that its inputs share, if it has no crossbar.
    pub buses: Option<BusDesign>,
    /// What it does in place of taking flits to their destinations.
    pub service: Option<Service>,
    /// Whether one circuit may stand for several switches, which is faster to simulate. It must then
    /// keep no state but for each port, and give its allocators a `Block` for each
    /// of [`Placed::members`]. A switch from outside the crate stays apart, so that its rules can be checked.
    pub allows_banks: bool,
}

/// How a switch without buffers resolves a conflict. All switches of a network must agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bufferless {
    /// A probe sets up a circuit before any data is sent.
    Circuit {
        /// Whether a probe that finds its output taken is refused, and does not wait.
        backs_off: bool,
    },
    /// The loser leaves by another output. Terminals wait for credits, and reassemble what arrives.
    Misroute,
    /// The loser is dropped.
    Drop,
}

/// Some like buses.
#[derive(Debug, Clone, Copy)]
pub struct BusDesign {
    /// How many there are.
    pub count: u16,
    /// The cycles for which each flit has the bus.
    pub flit_cycles: u8,
    /// The idle cycles after a tail.
    pub turnaround: u16,
}

/// What a switch that reads no destination computes for its terminals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    /// Gives the flits that enter together to the outputs in the order of their values.
    Sort,
    /// Gives each flit back to its sender with a number of its own.
    Count,
}
