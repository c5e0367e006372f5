//! A switch's port configuration: the links round it, and what is on them.

use std::borrow::Cow;

use super::bank::Member;
use crate::base::Vc;
use crate::base::flit::{Flit, FlitFormat};
use crate::component::clock::Clock;
use crate::component::describe::{Reader, Value};
use crate::component::link::PipelinedLink;
use crate::component::pacer::Rate;

/// One link, with the stall-free stages at its two ends.
///
/// ```text
///  flit:    grant ── exit_cycles ──► link ── entry_cycles ──► queue
///  credit:  counter ◄── link ◄── release_cycles ── the flit's next grant
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LinkPlan {
    /// Its wires.
    pub link: PipelinedLink,
    pub(crate) exit_cycles: u32,
    pub(crate) entry_cycles: u32,
    pub(crate) release_cycles: u32,
    /// The most flits that one VC can have at the far end.
    pub credits: u32,
    /// How many of those slots are in a pool.
    pub shared: u32,
    /// The slots of that pool, which all the VCs share.
    pub pool: u32,
    /// If the link has elastic buffers, the rest of this is about its way to the first of them.
    pub(crate) elastic: Option<ElasticPlan>,
    pub(crate) reallocation: VcReallocation,
    /// The cycles that it rests after a tail.
    pub turnaround: u16,
    /// Whether both of its ends are switches.
    pub is_hop: bool,
}

/// The elastic buffers of a link, and its way from the last of them to the receiver's queue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ElasticPlan {
    pub stages: u16,
    pub entry_cycles: u16,
    pub release_cycles: u8,
    pub credits: u32,
}

/// The VC reallocation policy: the room that a head needs at the far end before it takes a VC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VcReallocation {
    /// None: each flit waits for its own slot.
    Flit,
    /// For its whole packet, or as much as there can be.
    Packet,
    /// The whole queue, which shows that the last tail has left it.
    Empty,
}

impl LinkPlan {
    /// Whether it leads from one part of a switch to another, and so has no pins and no stages.
    pub fn is_internal(&self) -> bool {
        self.link.cycles == 0
    }

    /// From the sender's grant until the flit stands in the receiver's queue.
    pub fn flit_delay(&self) -> u32 {
        self.exit_cycles + self.link.flit_cycles() + self.entry_cycles
    }

    /// From the receiver's grant until the sender can claim the slot again.
    pub fn credit_delay(&self) -> u32 {
        self.release_cycles + self.link.backward_cycles()
    }

    /// The most flits that can arrive after the receiver has last let its stop wire rest.
    pub fn round_trip(&self) -> u32 {
        // Between clock domains, each way may just miss an edge.
        self.flit_delay() + self.credit_delay() + 2 * u32::from(self.link.synchronizer_cycles > 0)
    }

    /// The cycles along its wires, with any elastic buffers.
    pub(crate) fn wire_cycles(&self) -> u16 {
        self.link.cycles + self.elastic.map_or(0, |it| it.stages)
    }

    /// What elastic buffers add to the flit delay of a lone flit.
    pub(crate) fn elastic_delay(&self) -> u32 {
        self.elastic.map_or(0, |it| u32::from(it.stages) + u32::from(it.entry_cycles))
    }

    /// As its receiver sees it, which is from the last elastic buffer on.
    pub(crate) fn at_receiver(self) -> Self {
        let Some(ElasticPlan { entry_cycles, release_cycles, credits, .. }) = self.elastic else {
            return self;
        };
        Self {
            link: PipelinedLink { beats: 1, rate: Rate::FULL, synchronizer_cycles: 0, ..self.link },
            exit_cycles: 0,
            entry_cycles: entry_cycles.into(),
            release_cycles: release_cycles.into(),
            credits,
            elastic: None,
            ..self
        }
    }

    /// Whether a queue that holds this many flits must stop its sender.
    pub fn must_stop(&self, held: u32) -> bool {
        held + self.round_trip() > self.credits
    }
}

/// All that sizes a switch besides its design.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PortConfig {
    /// The width of each field of a flit.
    pub format: FlitFormat,
    /// The link that reaches each input.
    pub inputs: Vec<LinkPlan>,
    /// The link that leaves each output.
    pub outputs: Vec<LinkPlan>,
    /// Empty, unless these are the ports of a bank of switches.
    pub(crate) members: Vec<Member>,
    pub(crate) clock: Clock,
}

/// One of the links of a switch or terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Input(usize),
    Output(usize),
}

/// What is in flight round one switch or terminal, by the cycles since the grant that sent it.
pub trait InFlight {
    fn flit(&self, side: Side, age: usize) -> Value;
    /// The channels that the backward wires name, as a mask.
    fn credit(&self, side: Side, age: usize) -> u64;

    /// The output that a flit takes at the switch beyond one of these outputs.
    fn next_route(&self, _output: usize, _vc: Vc, _flit: Flit) -> Value {
        Value::Idle
    }
}

/// Links with nothing on them.
pub struct Quiet;

impl InFlight for Quiet {
    fn flit(&self, _: Side, _: usize) -> Value {
        Value::Idle
    }

    fn credit(&self, _: Side, _: usize) -> u64 {
        0
    }
}

impl PortConfig {
    /// How many inputs come from other switches.
    pub fn input_hops(&self) -> usize {
        self.inputs.iter().filter(|plan| plan.is_hop).count()
    }

    /// How many inputs and outputs there are.
    pub fn counts(&self) -> (usize, usize) {
        (self.inputs.len(), self.outputs.len())
    }

    /// As the switch sees them from behind any elastic buffers.
    pub(crate) fn at_receiver(&self) -> Cow<'_, Self> {
        if self.inputs.iter().all(|plan| plan.elastic.is_none()) {
            return Cow::Borrowed(self);
        }
        let inputs = self.inputs.iter().map(|plan| plan.at_receiver()).collect();
        Cow::Owned(Self { inputs, ..self.clone() })
    }

    /// The flit that left an input's link `cycles` ago. At 0 it is on the input's pins.
    pub(crate) fn received(&self, in_flight: &dyn InFlight, input: usize, cycles: usize) -> Value {
        let plan = &self.inputs[input];
        let on_pins = (plan.exit_cycles + plan.link.flit_cycles()) as usize - 1;
        in_flight.flit(Side::Input(input), on_pins + cycles)
    }

    /// An input's pins.
    pub(crate) fn describe_input(
        &self,
        reader: &mut dyn Reader,
        in_flight: &dyn InFlight,
        input: usize,
    ) {
        let LinkPlan { link, release_cycles, .. } = self.inputs[input];
        let credit =
            || link.flow.value(in_flight.credit(Side::Input(input), release_cycles as usize));
        reader.input("flit", self.format.on_link(link.channels), || {
            self.received(in_flight, input, 0)
        });
        reader.output(link.flow.names().0, link.backward_wires(), credit);
    }

    /// An output's pins, and the link that it drives.
    pub(crate) fn describe_output(
        &self,
        reader: &mut dyn Reader,
        in_flight: &dyn InFlight,
        output: usize,
    ) {
        let plan = &self.outputs[output];
        let (side, link) = (Side::Output(output), plan.link);
        let flit = |cycles| in_flight.flit(side, plan.exit_cycles as usize + cycles);
        let credit =
            |cycles| link.flow.value(in_flight.credit(side, plan.release_cycles as usize + cycles));
        let on_pins = link.backward_cycles() as usize - 1;
        reader.output("flit", self.format.on_link(link.channels), || flit(0));
        reader.input(link.flow.names().0, link.backward_wires(), || credit(on_pins));
        link.describe(reader, (self.format, plan.credits), flit, credit);
    }
}
