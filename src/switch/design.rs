//! A switch as a netlist gives it, before it is placed and has ports.

use std::borrow::Cow;

use super::site::{Clearance, LinkPlan, Site};
use crate::base::TerminalId;
use crate::component::allocator::AllocatorDesign;
use crate::component::crossbar::Crossbar;
use crate::component::fifo::{FifoShape, Storage, UNBOUNDED};
use crate::component::gate::Threshold;
use crate::component::input_latch::InputLatch;
use crate::component::link::{FlowControl, PipelinedLink};
use crate::component::precedence::{Ranking, Sifting};
use crate::routing::Selection;

pub const MAX_PORTS: u32 = 1024;
pub const MAX_CHANNELS: u8 = 64;

#[derive(Debug, Clone)]
pub struct SwitchDesign {
    pub name: String,
    pub switching: Switching,
    pub organisation: Organisation,
    pub input_latch: Option<InputLatch>,
    /// A queue for each channel. Without one, an input has only the skid registers that it needs.
    pub input_buffer: Option<BufferDesign>,
    pub route_cycles: u8,
    /// How it picks among the ways that an adaptive routing offers.
    pub selection: Selection,
    /// Whether a head that weighs queues keeps to its first choice.
    pub chooses_once: bool,
    /// Whether the routing wants a head to take a channel only when its whole packet has room.
    pub clears_packets: bool,
    /// Needed with more than one virtual channel.
    pub vc_allocator: Option<AllocatorDesign>,
    /// Whether a channel is free only once the credit of its last tail is back.
    pub waits_for_tail_credit: bool,
    /// Of a bus, its arbiter and the cycles that winning it takes.
    pub switch_allocator: AllocatorDesign,
    pub ranking: Ranking,
    /// Of a bus, the cycles that a flit takes along it.
    pub crossbar: Crossbar,
    /// The idle cycles of a crossbar's output, or of a bus, after a tail.
    pub turnaround: u16,
    pub speedup: Speedup,
    pub output_buffer: Option<BufferDesign>,
    /// Whether a flit crosses to its output buffer only with a credit for the link beyond it.
    pub counts_link_credits: bool,
    pub front: Front,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switching {
    Wormhole,
    StoreAndForward,
    VirtualCutThrough,
    PartialCutThrough,
    /// A probe that finds its output taken waits, or else is refused.
    Circuit {
        backs_off: bool,
    },
    Deflection,
    Drop,
}

/// What lies between the inputs and the outputs.
#[derive(Debug, Clone, Copy)]
pub enum Organisation {
    Crossbar,
    /// A crossbar behind a queue at each input for each output.
    PerOutput(BufferDesign),
    /// A crossbar with a queue at each crosspoint.
    Crosspoint(BufferDesign),
    Bus(BusDesign),
    Fabric(Fabric),
}

/// What columns of two-by-two cells are wired to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fabric {
    /// Gives the flits that enter together to the outputs in the order of their values.
    Batcher,
    /// Gives each output one of the flits that want it, and drops the others.
    BatcherBanyan,
    /// Gives each flit back to its sender with a number of its own.
    Counting,
}

#[derive(Debug, Clone, Copy)]
pub struct BufferDesign {
    pub virtual_channels: u8,
    /// Flits in each queue.
    pub depth: u32,
    /// The slots that an input's channels share besides.
    pub shared: u32,
    pub cycles: u8,
    /// Whether a flit that finds its queue empty skips those cycles.
    pub bypass: bool,
    pub storage: Storage,
}

#[derive(Debug, Clone, Copy)]
pub struct BusDesign {
    pub count: u16,
    /// The cycles for which each flit has the bus.
    pub flit_cycles: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Speedup {
    /// The flits that one input can give, and one output take, in a cycle.
    pub input: u16,
    pub output: u16,
    /// The ticks of the internal clock in [`Self::CYCLES`] cycles.
    pub ticks: u32,
}

/// The composition that a design comes to.
#[derive(Debug, Clone, Copy)]
pub enum Core {
    InputBuffered,
    Refined,
    OutputQueued,
    QueueMatrix(BufferDesign),
    Bus(BusDesign),
    Circuit,
    Deflecting,
    Dropping,
    Cascaded(Fabric),
}

impl Speedup {
    pub const FULL: u16 = u16::MAX;
    pub const CYCLES: u32 = 1000;
    pub const NONE: Self = Self { input: 1, output: 1, ticks: Self::CYCLES };
}

impl Switching {
    /// Whether a packet moves only to where there is room for all of it.
    pub fn stores_packets(self) -> bool {
        matches!(self, Self::StoreAndForward | Self::VirtualCutThrough | Self::PartialCutThrough)
    }

    /// Whether a flit that has arrived must move on at once.
    pub fn is_bufferless(self) -> bool {
        matches!(self, Self::Circuit { .. } | Self::Deflection | Self::Drop)
    }

    /// Whether a packet never waits while it holds a link, and so cannot deadlock.
    pub fn never_waits(self) -> bool {
        self.is_bufferless() && self != Self::Circuit { backs_off: false }
    }

    pub fn threshold(self) -> Threshold {
        match self {
            Self::StoreAndForward => Threshold::Whole,
            Self::VirtualCutThrough => Threshold::WholeIfBlocked,
            _ => Threshold::Head,
        }
    }
}

impl BufferDesign {
    pub fn shape(&self, width: u32) -> FifoShape {
        FifoShape {
            cycles: self.cycles,
            storage: self.storage,
            ..FifoShape::new(width, self.depth)
        }
    }
}

impl SwitchDesign {
    pub fn core(&self) -> Core {
        let is_plain = self.switching == Switching::Wormhole
            && self.ranking == Ranking::default()
            && self.selection == Selection::Oblivious
            && !self.waits_for_tail_credit
            && !self.clears_packets
            && (self.speedup.input, self.speedup.output) == (1, 1);
        match (self.switching, self.organisation) {
            (_, Organisation::Fabric(fabric)) => Core::Cascaded(fabric),
            (Switching::Circuit { .. }, _) => Core::Circuit,
            (Switching::Deflection, _) => Core::Deflecting,
            (Switching::Drop, _) => Core::Dropping,
            (_, Organisation::Bus(buses)) => Core::Bus(buses),
            (_, Organisation::PerOutput(it) | Organisation::Crosspoint(it)) => {
                Core::QueueMatrix(it)
            }
            _ if is_plain => Core::InputBuffered,
            _ if self.speedup.output > 1 && self.vc_allocator.is_none() => Core::OutputQueued,
            _ => Core::Refined,
        }
    }

    pub fn fabric(&self) -> Option<Fabric> {
        if let Organisation::Fabric(fabric) = self.organisation { Some(fabric) } else { None }
    }

    /// Whether each flit is a packet of its own.
    pub fn takes_lone_flits(&self) -> bool {
        self.switching == Switching::Deflection || self.fabric().is_some()
    }

    pub fn looks_routes_up(&self) -> bool {
        self.fabric().is_none_or(|fabric| fabric == Fabric::BatcherBanyan)
    }

    pub fn channels(&self) -> u8 {
        self.input_buffer.map_or(1, |buffer| buffer.virtual_channels)
    }

    /// The queues for each pair of input and output.
    pub fn pair_buffer(&self) -> Option<BufferDesign> {
        match self.organisation {
            Organisation::PerOutput(buffer) | Organisation::Crosspoint(buffer) => Some(buffer),
            Organisation::Crossbar | Organisation::Bus(_) | Organisation::Fabric(_) => None,
        }
    }

    /// Its buffers with their netlist keys, in the order in which a flit passes them.
    pub fn buffers(&self) -> impl Iterator<Item = (&'static str, BufferDesign)> {
        let is_crosspoint = matches!(self.organisation, Organisation::Crosspoint(_));
        let pairs = if is_crosspoint { "crosspoint_buffer" } else { "input_buffer" };
        let buffers = [self.input_buffer, self.pair_buffer(), self.output_buffer];
        let named = ["input_buffer", pairs, "output_buffer"].into_iter().zip(buffers);
        named.filter_map(|(key, buffer)| Some((key, buffer?)))
    }

    /// The buffers that must hold a whole packet: the last, and any queues for pairs.
    pub fn packet_buffers(&self) -> impl Iterator<Item = (&'static str, BufferDesign)> {
        let needed = self.switching.stores_packets() || matches!(self.core(), Core::OutputQueued);
        let skipped = self.input_buffer.is_some() && !self.stores_at_inputs();
        self.buffers().skip(skipped.into()).filter(move |_| needed)
    }

    /// Whether the queue that a link feeds is the switch's last, where a blocked packet is stored.
    pub fn stores_at_inputs(&self) -> bool {
        self.pair_buffer().is_none() && self.output_buffer.is_none()
    }

    /// The flits that all of its buffers hold.
    pub fn buffer_slots(&self, inputs: u64, outputs: u64) -> u64 {
        let channels = u64::from(self.channels());
        let depth = |buffer: Option<BufferDesign>| buffer.map_or(0, |it| u64::from(it.depth));
        let shared = self.input_buffer.map_or(0, |it| u64::from(it.shared));
        inputs
            * (channels * depth(self.input_buffer) + shared + outputs * depth(self.pair_buffer()))
            + outputs * channels * depth(self.output_buffer)
    }

    pub fn unbounded_buffer(&self) -> Option<&'static str> {
        self.buffers().find(|(_, buffer)| buffer.depth == UNBOUNDED).map(|(key, _)| key)
    }

    /// Whether all that arrives moves on to a buffer without a bound, whatever lies beyond that.
    pub fn absorbs_everything(&self) -> bool {
        let later = [self.pair_buffer(), self.output_buffer.filter(|_| !self.counts_link_credits)];
        later.into_iter().flatten().any(|buffer| buffer.depth == UNBOUNDED)
    }

    /// Whether a packet that is blocked keeps a bus that others need.
    pub fn holds_bus(&self) -> bool {
        matches!(self.core(), Core::Bus(_))
            && !self.switching.stores_packets()
            && !self.absorbs_everything()
    }

    /// Whether two keys would give it virtual channels, and leave it the same kind of switch.
    pub fn could_have_channels(&self) -> bool {
        matches!(self.core(), Core::InputBuffered | Core::Refined)
    }

    /// Where nothing can wait, a route is looked up on the way in, in a pipeline.
    pub fn routes_on_entry(&self) -> bool {
        matches!(self.switching, Switching::Deflection | Switching::Drop)
    }

    /// From the end of a link until a flit stands in its queue.
    pub fn entry_cycles(&self) -> u32 {
        let written = self.input_buffer.iter().filter(|it| !it.bypass).map(|it| it.cycles);
        let stages = written
            .chain(self.input_latch.map(|latch| latch.cycles))
            .chain(self.pair_buffer().map(|buffer| buffer.cycles))
            .chain([self.front.cycles])
            .chain(self.routes_on_entry().then_some(self.route_cycles));
        stages.map(u32::from).sum()
    }

    /// From the front of its queue until a lone head wins the switch.
    pub fn head_cycles(&self) -> u32 {
        let allocator = self.vc_allocator.filter(|_| !self.ranking.speculative);
        let stages = [
            if self.routes_on_entry() { 0 } else { self.route_cycles },
            allocator.map_or(0, |it| it.cycles),
            self.switch_allocator.cycles - self.grant_cycles(),
        ];
        stages.map(u32::from).iter().sum()
    }

    /// From winning the switch until a flit starts across. On a bus or a circuit only the head wins.
    pub fn grant_cycles(&self) -> u8 {
        match self.core() {
            Core::Bus(_) | Core::Circuit | Core::Cascaded(_) => 0,
            _ => self.switch_allocator.cycles,
        }
    }

    /// From leaving its input's queue until a flit is read out of its slot, which is then free.
    pub fn release_cycles(&self) -> u32 {
        match self.core() {
            Core::InputBuffered | Core::Refined | Core::OutputQueued => self.grant_cycles().into(),
            _ => 0,
        }
    }

    /// From winning the switch until a flit enters its link, or stands in its output buffer.
    pub fn crossing_cycles(&self) -> u32 {
        let slow_bus = if let Core::Bus(buses) = self.core() { buses.flit_cycles - 1 } else { 0 };
        let written = self.output_buffer.map_or(0, |buffer| buffer.cycles);
        [self.grant_cycles(), self.crossbar.cycles, slow_bus, written].map(u32::from).iter().sum()
    }

    /// The longest that a flit can spend in its stages, or wait for a resting output.
    pub fn longest_pause(&self) -> u64 {
        let allocators = self.vc_allocator.iter().chain([&self.switch_allocator]);
        let head = allocators.map(|it| it.cycles).chain([self.route_cycles]);
        let stages = head.chain(self.buffers().map(|it| it.1.cycles)).map(u32::from);
        u64::from(stages.sum::<u32>() + self.crossing_cycles() + u32::from(self.turnaround))
    }

    /// Whether one input can free more slots in a cycle than its link can carry credits.
    pub fn queues_credits(&self) -> bool {
        self.speedup.ticks > Speedup::CYCLES || self.read_ports() > 1
    }

    /// The flits that one input's channels can give the crossbar in a cycle.
    pub fn read_ports(&self) -> usize {
        self.speedup.input.min(self.channels().into()).into()
    }

    /// The crossbar ports that one input's queues for outputs share, unless each has its own.
    pub fn shared_rows(&self, site: &Site) -> Option<u16> {
        let is_shared = matches!(self.organisation, Organisation::PerOutput(_))
            && usize::from(self.speedup.input) < site.outputs.len();
        is_shared.then_some(self.speedup.input.min(MAX_CHANNELS.into()))
    }

    /// The flits that one output can take from the crossbar in a cycle.
    pub fn write_ports(&self, site: &Site) -> usize {
        let most = if self.vc_allocator.is_some() { MAX_CHANNELS.into() } else { Speedup::FULL };
        site.inputs.len().min(self.speedup.output.min(most).into())
    }

    /// A bus rests in place of its outputs.
    pub fn crossbar_turnaround(&self) -> u16 {
        if matches!(self.organisation, Organisation::Bus(_)) { 0 } else { self.turnaround }
    }

    /// What the crossbar's outputs lead to: the links, or else the output buffers.
    pub fn crossbar_outputs<'a>(&self, site: &'a Site) -> Cow<'a, [LinkPlan]> {
        let Some(buffer) = self.output_buffer else { return site.outputs.as_slice().into() };
        let whole = self.switching.stores_packets();
        let to_buffer = |plan: &LinkPlan| LinkPlan {
            link: PipelinedLink { flow: FlowControl::Credits, beats: 1, ..plan.link },
            credits: buffer.depth.min(if self.counts_link_credits {
                plan.credits - plan.shared
            } else {
                UNBOUNDED
            }),
            shared: 0,
            clearance: match (self.counts_link_credits, whole) {
                (true, _) => plan.clearance,
                (false, true) => Clearance::Packet,
                (false, false) => Clearance::Flit,
            },
            turnaround: self.crossbar_turnaround(),
            ..*plan
        };
        site.outputs.iter().map(to_buffer).collect()
    }

    /// What the channel allocator goes by. A head's requests are all of one class.
    pub fn ranking_for_channels(&self) -> Ranking {
        let is_blind = self.vc_allocator.is_none_or(|it| it.precedence == Sifting::InPairs);
        Ranking {
            top_class: if is_blind { 0 } else { self.ranking.top_class },
            ..Ranking::default()
        }
    }

    pub fn reads_age(&self) -> bool {
        let mut allocators = self.vc_allocator.iter().chain([&self.switch_allocator]);
        allocators.any(|allocator| allocator.arbiter.reads_age)
    }
}
