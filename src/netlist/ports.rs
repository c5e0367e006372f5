//! How the designs at the two ends of each link settle its timing and size.

use super::{Backpressure, Design};
use crate::base::flit::FlitFormat;
use crate::base::packet::Verb;
use crate::base::{SwitchId, TerminalId, bits_for};
use crate::component::clock::Clock;
use crate::component::elastic_buffer::ElasticBuffer;
use crate::component::fifo::UNBOUNDED;
use crate::component::link::{FlowControl, PipelinedLink};
use crate::component::pacer::Rate;
use crate::switch::architecture::Bufferless;
use crate::switch::design::SwitchDesign;
use crate::switch::ports::{ElasticPlan, LinkPlan, PortConfig, VcReallocation};
use crate::topology::{End, Link, LinkId};

/// The designs of a link's sender and receiver. A terminal has none.
type Ends<'a> = [Option<&'a SwitchDesign>; 2];

impl Design {
    /// The highest class that any switch tells apart.
    pub(crate) fn top_class(&self) -> u8 {
        self.switch_designs.iter().map(|design| design.priorities.top_class).max().unwrap_or(0)
    }

    /// The highest class that a header carries: for that, or to pick its channels.
    pub(crate) fn last_class(&self) -> u8 {
        self.top_class().max(self.routes.class_channels.len().saturating_sub(1) as u8)
    }

    /// The width of a stamp whose ages do not wrap: 16 bits, unless a packet can be held up for
    /// longer than those count, in its source queue or behind all that the buffers can hold.
    pub(super) fn size_stamps(&mut self) {
        let graph = &self.graph;
        let reads_age = self.switch_designs.iter().any(|it| it.needs.reads_age);
        let slots = |switch| {
            let (inputs, outputs) = (graph.inputs(switch).len(), graph.outputs(switch).len());
            self.switch_design(switch).buffer_slots(inputs as u64, outputs as u64)
        };
        let longest_wait = || {
            let paces = graph.links().iter().map(|&link| self.cycles_per_flit(link).ceil() as u64);
            let slots = (0..graph.switches()).map(slots).fold(0, u64::saturating_add);
            slots.saturating_mul(paces.fold(self.interface.accept_cycles.into(), u64::max))
        };
        let is_long =
            reads_age && (self.interface.stamps_creation || longest_wait() > u16::MAX.into());
        self.stamp_bits = if is_long { u32::BITS } else { u16::BITS };
    }

    /// A lookahead route is an output's number, with a bit for each output if there are alternatives.
    pub(super) fn size_routes(&mut self) {
        if self.switch_designs[0].lookahead.is_some() {
            let outputs = self.graph.most_ports_with(self.interface.ports) as u32;
            self.route_bits =
                bits_for(outputs as usize).max(1) + u32::from(self.routes_adaptively()) * outputs;
        }
    }

    pub(crate) fn flit_format(&self) -> FlitFormat {
        let designs = || self.switch_designs.iter();
        let bits_if = |is_read: bool, bits| if is_read { bits } else { 0 };
        let address = bits_for(self.terminals() as usize);
        let limit = self.packet_limit.as_ref().filter(|_| self.bufferless().is_none());
        let longest = limit.map_or(1, |limit| limit.flits.min(self.interface.packing.packet_flits));
        // A packet that is longer than every queue says only that.
        let queues = designs().filter_map(|design| design.input_buffer).map(|buffer| buffer.depth);
        let deepest = queues.filter(|_| self.routes.clears_packets).max().unwrap_or(1);
        let longest = longest.max(deepest.min(self.interface.packing.packet_flits));
        let is_traced_back = self.misroutes() || self.has_operations();
        FlitFormat {
            payload: self.link.width,
            destination: address,
            stamp: bits_if(designs().any(|it| it.needs.reads_age), self.stamp_bits),
            length: bits_for(longest as usize),
            class: bits_for(usize::from(self.last_class()) + 1),
            via: bits_for(self.routing.vias() as usize),
            route: self.route_bits,
            source: bits_if(is_traced_back, address),
            extension: bits_if(self.computes() || self.has_operations(), Verb::BITS)
                + bits_if(self.switch_designs[0].front.copies, self.terminals()),
        }
    }

    pub(crate) fn designs_at(&self, link: Link) -> Ends<'_> {
        [link.from, link.to].map(|end| match end {
            End::Switch(switch, _) => Some(self.switch_design(switch)),
            End::Terminal(_) => None,
        })
    }

    /// Whether a terminal takes more than a cycle for each flit.
    pub(crate) fn is_slow(&self, terminal: TerminalId) -> bool {
        self.interface.accept_cycles > 1
            && self.slow_terminals.as_ref().is_none_or(|it| it.binary_search(&terminal).is_ok())
    }

    fn payload_wires(&self, link: Link) -> u32 {
        let between_packages = || self.packaging.link_width(&self.graph, link.hop()?);
        let narrowed = link.width.map(|wires| wires.get().into()).or_else(between_packages);
        narrowed.map_or(self.link.width, |wires| wires.min(self.link.width))
    }

    /// What a link carries in the cycles of its sender's clock.
    fn rate(&self, link: Link, payload: u32) -> Rate {
        let [sender, receiver] = self.clocks_at(link);
        Rate::new(payload, self.link.width).min(sender.rate_into(receiver))
    }

    /// The global cycles for which a flit has a link, on average.
    pub(crate) fn cycles_per_flit(&self, link: Link) -> f64 {
        self.rate(link, self.payload_wires(link)).cycles_per_flit()
            / self.clocks_at(link)[0].ratio()
    }

    /// The flits that a link can carry in a cycle, of which its utilisation is a share.
    pub(crate) fn capacity(&self, link: Link) -> f64 {
        1.0 / self.cycles_per_flit(link)
    }

    /// A link has the channels that both of its ends have.
    fn wires(&self, link: Link, [sender, receiver]: Ends) -> PipelinedLink {
        let (usual_cycles, credit_cycles) = match link.hop() {
            Some(_) => (self.link.cycles, self.link.credit_cycles),
            None if receiver.is_some() => (self.interface.link_cycles, 0),
            None => (self.interface.link_cycles, self.interface.credit_cycles),
        };
        let cycles = link.cycles.map_or(usual_cycles, u16::from);
        let channels =
            sender.into_iter().chain(receiver).map(SwitchDesign::channels).min().unwrap_or(1);
        let flow = match self.bufferless() {
            Some(Bufferless::Circuit { .. }) => FlowControl::Handshake,
            Some(Bufferless::Misroute) if sender.is_none() => FlowControl::Credits,
            Some(_) => FlowControl::None,
            None => receiver.map_or(FlowControl::Credits, |it| self.flow_into(it)),
        };
        let (payload, [from, to]) = (self.payload_wires(link), self.clocks_at(link));
        let beats = Rate::new(payload, self.link.width).most_phits() as u16;
        let synchronizer_cycles = if from == to { 0 } else { self.link.synchronizer_cycles };
        let rate = self.rate(link, payload);
        PipelinedLink {
            cycles,
            credit_cycles,
            channels,
            flow,
            payload,
            beats,
            rate,
            synchronizer_cycles,
        }
    }

    fn flow_into(&self, receiver: &SwitchDesign) -> FlowControl {
        match (receiver.memory, self.link.backpressure) {
            (Some(memory), _) if !memory.pauses => FlowControl::None,
            (Some(_), _) | (_, Backpressure::OnOff | Backpressure::ReadyValid) => FlowControl::Stop,
            (None, Backpressure::Credits | Backpressure::Elastic) => FlowControl::Credits,
        }
    }

    /// Where the receiver has no buffer of a stated depth (a bare latch, or a terminal), it takes
    /// as many flits as the round trip needs.
    pub(crate) fn link_plan(&self, link: LinkId) -> LinkPlan {
        let link = self.graph.links()[link];
        let ends @ [sender, receiver] = self.designs_at(link);
        let wires = self.wires(link, ends);
        // Behind an output buffer, or a counter of freed slots, a link starts afresh.
        let from_crossbar = sender.filter(|design| design.output_buffer.is_none());
        let is_counted =
            wires.flow == FlowControl::Stop || receiver.is_some_and(SwitchDesign::queues_credits);
        let release = receiver.map_or(0, SwitchDesign::release_cycles);
        let buffer = receiver.and_then(|design| design.input_buffer);
        let (shared, pool) = buffer.map_or((0, 0), |it| (it.shared_per_vc, it.shared));
        let holds_packets =
            buffer.is_some() && shared == 0 && receiver.is_some_and(SwitchDesign::stores_at_inputs);
        let has_packet_room = holds_packets && wires.flow == FlowControl::Credits;
        let clears =
            |it: &SwitchDesign| it.switching.stores_packets() || self.routes.clears_packets;
        let plan = LinkPlan {
            link: wires,
            exit_cycles: match sender {
                Some(_) => from_crossbar.map_or(0, SwitchDesign::crossing_cycles),
                None => self.interface.send_cycles.into(),
            },
            entry_cycles: receiver.map_or(0, SwitchDesign::entry_cycles),
            release_cycles: if is_counted { 0 } else { release },
            credits: 0,
            shared,
            pool,
            elastic: None,
            reallocation: match sender {
                Some(design) if design.waits_for_tail_credit => VcReallocation::Empty,
                None if self.interface.waits_for_tail_credit => VcReallocation::Empty,
                Some(design) if has_packet_room && clears(design) => VcReallocation::Packet,
                _ => VcReallocation::Flit,
            },
            turnaround: from_crossbar.map_or(0, |design| design.turnaround),
            is_hop: link.hop().is_some(),
        };
        let stated =
            receiver.map_or(self.interface.credits, |_| buffer.map(|it| it.depth + shared));
        let before = sender.filter(|it| it.counts_link_credits);
        let unseen =
            release - plan.release_cycles + before.map_or(0, SwitchDesign::crossing_cycles);
        if self.link.backpressure == Backpressure::Elastic && receiver.is_some() {
            return elastic(plan, stated.unwrap_or(ElasticBuffer::SLOTS), unseen);
        }
        let depth = stated.unwrap_or(plan.round_trip() + unseen);
        let has_skid = buffer.is_none()
            || self.link.backpressure == Backpressure::ReadyValid
            || receiver.is_some_and(SwitchDesign::pauses);
        let credits = match wires.flow {
            FlowControl::Handshake | FlowControl::None => 1,
            FlowControl::Stop if has_skid => UNBOUNDED.min(depth + plan.round_trip() - 1),
            FlowControl::Stop | FlowControl::Credits => depth,
        };
        LinkPlan { credits, ..plan }
    }

    pub(crate) fn port_config(&self, switch: SwitchId) -> PortConfig {
        PortConfig {
            format: self.flit_format(),
            members: Vec::new(),
            clock: self.clock(switch),
            inputs: self.graph.inputs(switch).map(|link| self.link_plan(link)).collect(),
            outputs: self.graph.outputs(switch).map(|link| self.link_plan(link)).collect(),
        }
    }

    pub(crate) fn terminal_port_config(&self, terminal: TerminalId) -> PortConfig {
        let end = End::Terminal(terminal);
        PortConfig {
            format: self.flit_format(),
            members: Vec::new(),
            clock: Clock::GLOBAL,
            inputs: vec![self.link_plan(self.graph.reaching(end))],
            outputs: vec![self.link_plan(self.graph.leaving(end))],
        }
    }
}

/// Turns each stage of a link into an elastic buffer. The stages of the two switches cannot stall,
/// so the buffer that follows them has a further slot for each, and two slots give the full rate.
fn elastic(plan: LinkPlan, depth: u32, unseen: u32) -> LinkPlan {
    let with_skid =
        |round_trip: u32| UNBOUNDED.min(depth + round_trip + unseen - ElasticBuffer::SLOTS);
    let stages @ 1.. = plan.link.cycles - 1 else {
        return LinkPlan { credits: with_skid(plan.round_trip()), ..plan };
    };
    let elastic = ElasticPlan {
        stages,
        entry_cycles: plan.entry_cycles as u16,
        release_cycles: plan.release_cycles as u8,
        credits: with_skid(ElasticBuffer::SLOTS + plan.entry_cycles + plan.release_cycles),
    };
    let link = PipelinedLink { cycles: 1, ..plan.link };
    let first =
        LinkPlan { link, entry_cycles: 0, release_cycles: 0, elastic: Some(elastic), ..plan };
    LinkPlan { credits: first.round_trip(), ..first }
}
