//! A switch as a netlist gives it, before it is placed and has ports.

use std::borrow::Cow;
use std::sync::Arc;

use super::architecture::{Architecture, Bufferless, Needs};
use super::pipeline::Pipeline;
use super::ports::{LinkPlan, PortConfig, VcReallocation};
use crate::base::TerminalId;
use crate::component::allocator::AllocatorDesign;
use crate::component::fifo::{FifoShape, Storage, UNBOUNDED};
use crate::component::gate::Threshold;
use crate::component::input_latch::InputLatch;
use crate::component::link::{FlowControl, PipelinedLink};
use crate::component::pacer::Rate;
use crate::component::priority_mask::Priorities;
use crate::routing::Selection;

pub use crate::topology::limits::MAX_PORTS;
/// The most virtual channels that a port can have.
pub const MAX_VCS: u8 = 64;

/// A `[switch.NAME]` table, checked.
#[derive(Debug, Clone)]
pub struct SwitchDesign {
    pub(crate) name: String,
    pub(crate) architecture: Arc<dyn Architecture>,
    pub(crate) architecture_name: &'static str,
    /// What it asks of the rest of the network, as its architecture gives it.
    pub needs: Needs,
    /// The cycles of its stages, as its architecture gives them.
    pub pipeline: Pipeline,
    /// How much of a packet a buffer takes before it passes any on.
    pub switching: Switching,
    pub(crate) input_latch: Option<InputLatch>,
    /// A queue for each VC. Without one, an input has only the skid registers that it needs.
    pub input_buffer: Option<BufferDesign>,
    /// A queue for each pair of input and output.
    pub pair_buffer: Option<PairBuffer>,
    /// One memory for the queues of all outputs.
    pub memory: Option<MemoryDesign>,
    /// The part of `route_lookup.cycles` that a head waits for.
    pub route_cycles: u8,
    /// Under lookahead routing, the cycles that computing the next switch's route takes.
    pub lookahead: Option<u8>,
    /// How it picks among the ways that an adaptive routing offers.
    pub(crate) selection: Selection,
    /// Whether a head that weighs queues keeps to its first choice.
    pub(crate) chooses_once: bool,
    /// Needed with more than one virtual channel.
    pub vc_allocator: Option<AllocatorDesign>,
    /// Whether a VC is free only once the credit of its last tail is back.
    pub(crate) waits_for_tail_credit: bool,
    /// Without the key, it takes no time.
    pub switch_allocator: AllocatorDesign,
    /// Which requests for the switch go first.
    pub priorities: Priorities,
    /// `crossbar.cycles`.
    pub crossbar_cycles: u8,
    /// The idle cycles of a crossbar's output after a tail.
    pub turnaround: u16,
    /// How much more than its links the crossbar can carry.
    pub speedup: Speedup,
    /// A queue for each VC of each output.
    pub output_buffer: Option<BufferDesign>,
    /// Whether a flit crosses to its output buffer only with a credit for the link beyond it.
    pub(crate) counts_link_credits: bool,
    pub(crate) front: Front,
    /// Whether each cycle is held to the rules, as it is with parts from outside the crate.
    pub(crate) checks_rules: bool,
}

/// The units that see a packet before it is queued.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Front {
    pub copies: bool,
    /// The entries of its wait buffer.
    pub combiner: Option<u32>,
    /// The same, in the mirror of a switch with a combiner.
    pub splitter: Option<u32>,
    /// The terminal towards which a reducer adds.
    pub root: Option<TerminalId>,
    pub cycles: u8,
}

impl Front {
    pub fn is_present(self) -> bool {
        self != Self::default()
    }
}

/// How a switch with buffers allocates them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switching {
    /// Flit by flit.
    Wormhole,
    /// A packet leaves once all of it has arrived.
    StoreAndForward,
    /// A packet cuts through unless it is blocked, and is then stored whole.
    VirtualCutThrough,
    /// A blocked packet leaves as soon as its way is free.
    PartialCutThrough,
}

/// Some like queues of flits.
#[derive(Debug, Clone, Copy)]
pub struct BufferDesign {
    /// The queues of one port.
    pub virtual_channels: u8,
    /// The flits in each queue.
    pub depth: u32,
    /// The slots that an input's VCs share besides.
    pub shared: u32,
    /// The most of those that one VC may take.
    pub shared_per_vc: u32,
    /// The stages before a flit is written.
    pub cycles: u8,
    /// Whether a flit that finds its queue empty skips those.
    pub bypass: bool,
    /// What the slots are made of.
    pub storage: Storage,
}

/// A queue for each pair of input and output.
#[derive(Debug, Clone, Copy)]
pub struct PairBuffer {
    /// The key that gives them.
    pub key: &'static str,
    /// Their size.
    pub queues: BufferDesign,
}

/// A memory in which all outputs queue.
#[derive(Debug, Clone, Copy)]
pub struct MemoryDesign {
    /// The key of its table, which has `flits` and `reserve`.
    pub key: &'static str,
    /// Its slots.
    pub flits: u32,
    /// How many of those each queue has to itself.
    pub reserve: u32,
    /// The queues of each output.
    pub classes: u8,
    /// Whether a packet that is refused waits at its input and pauses its sender. If not, it is dropped.
    pub pauses: bool,
}

impl MemoryDesign {
    /// The slots that are no queue's reserve in a switch of some outputs, if the reserves fit.
    pub fn shared(&self, outputs: usize) -> Option<u32> {
        let reserved = outputs as u64 * u64::from(self.classes) * u64::from(self.reserve);
        self.flits.checked_sub(reserved.try_into().ok()?)
    }
}

/// How much more than its links a crossbar can carry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Speedup {
    /// The flits that one input can give in a cycle.
    pub input: u16,
    /// The flits that one output can take in a cycle.
    pub output: u16,
    /// The ticks of the internal clock in [`Self::CYCLES`] cycles.
    pub(crate) ticks: u32,
}

impl Speedup {
    pub(crate) const FULL: u16 = u16::MAX;
    pub(crate) const CYCLES: u32 = 1000;
    pub(crate) const NONE: Self = Self { input: 1, output: 1, ticks: Self::CYCLES };
}

impl Switching {
    /// Whether a packet moves only to where there is room for all of it.
    pub fn stores_packets(self) -> bool {
        self != Self::Wormhole
    }

    /// What a switch's last queues wait for. Any before them wait for nothing.
    pub fn threshold(self, is_last: bool) -> Threshold {
        match self {
            Self::StoreAndForward if is_last => Threshold::Whole,
            Self::VirtualCutThrough if is_last => Threshold::WholeIfBlocked,
            _ => Threshold::Head,
        }
    }
}

impl BufferDesign {
    /// Of flip-flops, with no pool and no further stages.
    pub fn new(virtual_channels: u8, depth: u32) -> Self {
        let storage = Storage::default();
        Self {
            virtual_channels,
            depth,
            shared: 0,
            shared_per_vc: 0,
            cycles: 0,
            bypass: false,
            storage,
        }
    }

    /// One of its queues, for flits of some bits.
    pub fn shape(&self, width: u32) -> FifoShape {
        let Self { depth, cycles, storage, bypass, .. } = *self;
        FifoShape { cycles, storage, is_bypassed: bypass, ..FifoShape::new(width, depth) }
    }
}

impl SwitchDesign {
    /// The virtual channels of each port.
    pub fn channels(&self) -> u8 {
        self.input_buffer.map_or(1, |buffer| buffer.virtual_channels)
    }

    /// Whether a packet never waits while it holds a link, and so cannot deadlock.
    pub(crate) fn never_waits(&self) -> bool {
        self.needs.bufferless.is_some_and(|it| it != Bufferless::Circuit { backs_off: false })
    }

    pub(crate) fn pair_queues(&self) -> Option<BufferDesign> {
        self.pair_buffer.map(|buffer| buffer.queues)
    }

    /// Its buffers with their netlist keys, in the order in which a flit passes them.
    pub(crate) fn buffers(&self) -> impl Iterator<Item = (&'static str, BufferDesign)> {
        let buffers = [
            // A shared buffer's headroom follows from its links, and has no key.
            self.input_buffer.filter(|_| self.memory.is_none()).map(|it| ("input_buffer", it)),
            self.pair_buffer.map(|buffer| (buffer.key, buffer.queues)),
            self.output_buffer.map(|queues| ("output_buffer", queues)),
        ];
        buffers.into_iter().flatten()
    }

    /// The buffers that must hold a whole packet: the last, and any queues for pairs.
    pub(crate) fn packet_buffers(&self) -> impl Iterator<Item = (&'static str, BufferDesign)> {
        let needed = self.switching.stores_packets() || self.needs.reserves_packets;
        let skipped = self.input_buffer.is_some() && !self.stores_at_inputs();
        self.buffers().skip(skipped.into()).filter(move |_| needed)
    }

    /// Whether the queue that a link feeds is the switch's last, where a blocked packet is stored.
    pub fn stores_at_inputs(&self) -> bool {
        self.pair_queues().is_none() && self.output_buffer.is_none() && self.memory.is_none()
    }

    /// The flits that all of its buffers hold.
    pub(crate) fn buffer_slots(&self, inputs: u64, outputs: u64) -> u64 {
        let channels = u64::from(self.channels());
        let depth = |buffer: Option<BufferDesign>| buffer.map_or(0, |it| u64::from(it.depth));
        let shared = self.input_buffer.map_or(0, |it| u64::from(it.shared));
        inputs
            * (channels * depth(self.input_buffer) + shared + outputs * depth(self.pair_queues()))
            + outputs * channels * depth(self.output_buffer)
            + self.memory.map_or(0, |it| u64::from(it.flits))
    }

    pub(crate) fn unbounded_buffer(&self) -> Option<&'static str> {
        self.buffers().find(|(_, buffer)| buffer.depth == UNBOUNDED).map(|(key, _)| key)
    }

    /// Whether its shared memory pauses its senders.
    pub(crate) fn pauses(&self) -> bool {
        self.memory.is_some_and(|it| it.pauses)
    }

    /// Whether it drops the packets that it has no way or no room for.
    pub(crate) fn drops(&self) -> bool {
        self.needs.bufferless == Some(Bufferless::Drop) || self.memory.is_some_and(|it| !it.pauses)
    }

    /// Whether it takes all that arrives, whatever lies beyond it: into a buffer without a bound, or
    /// one that drops what it cannot hold.
    pub(crate) fn absorbs_everything(&self) -> bool {
        let later = [self.pair_queues(), self.output_buffer.filter(|_| !self.counts_link_credits)];
        later.into_iter().flatten().any(|buffer| buffer.depth == UNBOUNDED)
            || self.memory.is_some_and(|it| !it.pauses)
    }

    /// Whether a packet that is blocked keeps a bus that others need.
    pub(crate) fn holds_bus(&self) -> bool {
        self.needs.buses.is_some() && !self.switching.stores_packets() && !self.absorbs_everything()
    }

    /// From the end of a link until a flit stands in its queue.
    pub(crate) fn entry_cycles(&self) -> u32 {
        let written = self.input_buffer.iter().filter(|it| !it.bypass).map(|it| it.cycles);
        let stages = written
            .chain(self.input_latch.map(|latch| latch.cycles))
            .chain(self.pair_queues().map(|buffer| buffer.cycles))
            .chain([self.front.cycles, self.pipeline.route_on_entry]);
        stages.map(u32::from).sum()
    }

    /// From the front of its queue until a lone head wins the switch.
    pub fn head_cycles(&self) -> u32 {
        u32::from(self.pipeline.route) + u32::from(self.pipeline.head_allocation)
    }

    /// From leaving its input's queue until a flit is read out of its slot, which is then free.
    pub(crate) fn release_cycles(&self) -> u32 {
        if self.pipeline.reads_after_grant { self.pipeline.switch_allocation.into() } else { 0 }
    }

    /// From winning the switch until a flit enters its link, or stands in its output buffer.
    pub(crate) fn crossing_cycles(&self) -> u32 {
        let written = self.output_buffer.map_or(0, |buffer| buffer.cycles);
        let Pipeline { switch_allocation, traversal, .. } = self.pipeline;
        u32::from(switch_allocation) + u32::from(traversal) + u32::from(written)
    }

    /// The longest that a flit can spend in its stages, or wait for a resting output.
    pub(crate) fn longest_pause(&self) -> u64 {
        let head = self.allocators().map(|it| it.cycles).chain([self.route_cycles]);
        let stages = head.chain(self.buffers().map(|it| it.1.cycles)).map(u32::from);
        let rest = self.needs.buses.map_or(self.turnaround, |buses| buses.turnaround);
        u64::from(stages.sum::<u32>() + self.crossing_cycles() + u32::from(rest))
    }

    /// Whether one input can free more slots in a cycle than its link can carry credits.
    pub(crate) fn queues_credits(&self) -> bool {
        self.speedup.ticks > Speedup::CYCLES || self.read_ports() > 1
    }

    /// The flits that one input's channels can give the crossbar in a cycle.
    pub fn read_ports(&self) -> usize {
        self.speedup.input.min(self.channels().into()).into()
    }

    /// The flits that one output can take from the crossbar in a cycle.
    pub fn write_ports(&self, ports: &PortConfig) -> usize {
        let most = if self.vc_allocator.is_some() { MAX_VCS.into() } else { Speedup::FULL };
        ports.inputs.len().min(self.speedup.output.min(most).into())
    }

    /// What the crossbar's outputs lead to: the links, or else the output buffers.
    pub fn crossbar_outputs<'a>(&self, ports: &'a PortConfig) -> Cow<'a, [LinkPlan]> {
        let Some(buffer) = self.output_buffer else { return ports.outputs.as_slice().into() };
        let whole = self.switching.stores_packets();
        let most = |plan: &LinkPlan| {
            if self.counts_link_credits { plan.credits - plan.shared } else { UNBOUNDED }
        };
        let to_buffer = |plan: &LinkPlan| LinkPlan {
            link: PipelinedLink {
                flow: FlowControl::Credits,
                beats: 1,
                rate: Rate::FULL,
                ..plan.link
            },
            credits: buffer.depth.min(most(plan)),
            shared: 0,
            pool: 0,
            reallocation: match (self.counts_link_credits, whole) {
                (true, _) => plan.reallocation,
                (false, true) => VcReallocation::Packet,
                (false, false) => VcReallocation::Flit,
            },
            turnaround: self.turnaround,
            ..*plan
        };
        ports.outputs.iter().map(to_buffer).collect()
    }

    pub(crate) fn allocators(&self) -> impl Iterator<Item = &AllocatorDesign> {
        self.vc_allocator.iter().chain([&self.switch_allocator])
    }
}
