//! A checked netlist: everything that a simulation needs, and nothing that changes in one.

use std::path::PathBuf;
use std::sync::Arc;

use super::cost::CostPlan;
use super::faults::Outage;
use super::fit::PacketLimit;
use super::link_types::LinkType;
use super::memory::MemoryPlan;
use super::routing::RoutingPlan;
use super::unread::UnreadKey;
use crate::base::{Cycle, SwitchId, TerminalId};
use crate::component::clock::Clock;
use crate::kernel;
use crate::package::Packaging;
use crate::routing::{Routing, Selection};
use crate::switch::architecture::Bufferless;
use crate::switch::design::SwitchDesign;
use crate::topology::Graph;
use crate::traffic::groups::Groups;
use crate::traffic::packing::Packing;
use crate::traffic::partition::Partition;
use crate::traffic::synthetic::Traffic;

/// A network of switches with its traffic, checked and ready to simulate.
#[derive(Debug, Clone)]
pub struct Design {
    pub(crate) graph: Graph,
    /// The box in which traffic patterns see the terminals.
    pub(crate) terminal_dims: Vec<u32>,
    /// The designs that are placed somewhere.
    pub(crate) switch_designs: Vec<SwitchDesign>,
    /// For each switch, its place in `switch_designs`.
    pub(crate) placements: Vec<u16>,
    pub(crate) routing: Arc<dyn Routing>,
    pub(crate) routes: RoutingPlan,
    pub(crate) link: LinkDesign,
    pub(crate) link_types: Vec<LinkType>,
    /// By switch, or empty if all are on the global clock.
    pub(crate) clocks: Vec<Clock>,
    pub(crate) packaging: Packaging,
    pub(crate) interface: InterfaceDesign,
    /// The width of the header's stamp, if an arbiter reads ages.
    pub(super) stamp_bits: u32,
    /// The same for the route that it carries under lookahead routing.
    pub(super) route_bits: u32,
    pub(crate) send_queues: Option<SendQueuesDesign>,
    /// A source for each class.
    pub(crate) traffic: Vec<Traffic>,
    /// The sources that send beside a trace or a kernel.
    pub(crate) background: Vec<Traffic>,
    /// In place of those.
    pub(crate) kernel: Option<kernel::Plan>,
    pub(crate) groups: Arc<Groups>,
    /// Those to which `interface.accept_cycles` applies, in rising order, unless it does to all.
    pub(crate) slow_terminals: Option<Vec<TerminalId>>,
    pub(crate) memory: Option<MemoryPlan>,
    pub(crate) packet_limit: Option<PacketLimit>,
    pub(crate) partition: Option<Arc<Partition>>,
    pub(crate) outages: Vec<Outage>,
    /// If its network has copies, or its terminals several ports.
    pub(super) original: Option<Arc<Design>>,
    /// By copy, the design with that copy alone. Empty if all are as the `original`.
    pub(super) unlike_copies: Vec<Arc<Design>>,
    pub(crate) run: RunPlan,
    pub(crate) cost: CostPlan,
    pub(super) unread: Vec<UnreadKey>,
    /// The files that it was read from, which no output may replace.
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct LinkDesign {
    /// Bits of payload in a flit.
    pub width: u32,
    pub cycles: u16,
    /// How much longer a credit takes than a flit.
    pub credit_cycles: u16,
    pub backpressure: Backpressure,
    /// The receiver's cycles that crossing between two clock domains takes.
    pub synchronizer_cycles: u8,
}

/// How a switch with buffers keeps its senders from overrunning them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backpressure {
    Credits,
    /// It stops them early enough for the buffer to take what is on its way.
    OnOff,
    /// It stops them when the buffer is full, and has skid registers for what is on its way.
    ReadyValid,
    /// Each stage of a link can keep a flit, and stops the stage before it.
    Elastic,
}

#[derive(Debug, Clone, Copy)]
pub struct InterfaceDesign {
    /// A terminal's links each way, to one copy of the network.
    pub ports: u32,
    pub link_cycles: u16,
    pub setup_cycles: Cycle,
    /// The stages that a flit passes before its terminal's link.
    pub send_cycles: u8,
    /// How much longer a terminal's credit takes than a flit.
    pub credit_cycles: u16,
    /// What a terminal gives its switch for each channel, unless it is all that the link can use.
    pub credits: Option<u32>,
    /// Whether a packet takes a channel only once all of its credits are back.
    pub waits_for_tail_credit: bool,
    /// From a message's arrival until terminals act on it.
    pub notice_cycles: Cycle,
    /// Whether a terminal with several links sends on one of them at a time.
    pub one_at_a_time: bool,
    /// Whether a packet's age counts from its message's creation, and not from its entry.
    pub stamps_creation: bool,
    pub packing: Packing,
    pub retry: Option<RetryDesign>,
    /// A sender that must try again first waits for fewer cycles than this, by chance.
    pub backoff_cycles: u16,
    /// The buffer in which a terminal puts misrouted flits back in order.
    pub reassembly_flits: Option<u32>,
    /// The cycles that a slow terminal takes for each flit.
    pub accept_cycles: u16,
    /// From a request's arrival until its reply is created.
    pub reply_cycles: Cycle,
    /// The requests that a terminal holds until their replies start. It then takes no more.
    pub reply_queue: Option<u32>,
    pub overhead: Option<Overhead>,
}

/// The queues of a terminal that has a packet under way from each.
#[derive(Debug, Clone)]
pub struct SendQueuesDesign {
    /// Not empty. The last stands for all higher classes.
    pub by_class: Vec<u8>,
    /// Whether a packet keeps its turn for as long as it can send.
    pub holds_for_packet: bool,
    /// Whether a head picks no channel when a queue of its class or a higher one requests ahead of it.
    pub is_polled: bool,
}

impl SendQueuesDesign {
    pub fn count(&self) -> usize {
        self.by_class.iter().max().map_or(1, |&last| usize::from(last) + 1)
    }
}

/// The send queue of a class, which is 0 if there is only one.
pub fn queue_of(send_queues: &Option<SendQueuesDesign>, class: u8) -> u8 {
    let last = |it: &SendQueuesDesign| it.by_class.len() - 1;
    send_queues.as_ref().map_or(0, |it| it.by_class[usize::from(class).min(last(it))])
}

/// What each message costs its sender's processor, and its receiver's.
#[derive(Debug, Clone, Copy)]
pub struct Overhead {
    pub send_cycles: Cycle,
    pub receive_cycles: Cycle,
}

#[derive(Debug, Clone, Copy)]
pub struct RetryDesign {
    /// From a packet's arrival or loss until its sender knows.
    pub cycles: Cycle,
    /// The buffer in which a sender keeps its packets until then.
    pub flits: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct RunPlan {
    pub warmup: Cycle,
    /// The length of the measured window.
    pub cycles: Cycle,
    pub seed: u64,
    /// What ends the warm-up early, and what the window.
    pub warmup_settle: Option<Settle>,
    pub settle: Option<Settle>,
    /// The mean latency at which a run is given up.
    pub latency_limit: Option<f64>,
}

/// A phase has settled when its running figures have hardly moved in some periods in a row.
#[derive(Debug, Clone, Copy)]
pub struct Settle {
    pub period: Cycle,
    pub times: u64,
    /// The shares of itself by which each may move, if it is looked at.
    pub latency: Option<f64>,
    pub accepted: Option<f64>,
}

impl Design {
    /// How many terminals the network has.
    pub fn terminals(&self) -> u32 {
        self.graph.original().terminals()
    }

    /// The sources that the network must be able to carry, with a trace or without.
    pub(crate) fn all_traffic(&self) -> impl Iterator<Item = &Traffic> {
        self.traffic.iter().chain(&self.background)
    }

    /// How conflicts are resolved if the switches have no buffers, which a whole network must agree on.
    pub(crate) fn bufferless(&self) -> Option<Bufferless> {
        self.switch_designs[0].needs.bufferless
    }

    pub(crate) fn misroutes(&self) -> bool {
        self.bufferless() == Some(Bufferless::Misroute)
    }

    pub(crate) fn switches_circuits(&self) -> bool {
        matches!(self.bufferless(), Some(Bufferless::Circuit { .. }))
    }

    pub(crate) fn routes_adaptively(&self) -> bool {
        self.routing.selection() != Selection::Oblivious
    }

    /// Whether its own traffic goes on without end, unlike a trace, a kernel or a batch.
    pub(crate) fn has_endless_traffic(&self) -> bool {
        !self.traffic.is_empty() && self.traffic.iter().all(|it| it.batch.is_none())
    }

    /// Whether any link has stop wires.
    pub(crate) fn has_stop_wires(&self) -> bool {
        matches!(self.link.backpressure, Backpressure::OnOff | Backpressure::ReadyValid)
            || self.switch_designs.iter().any(SwitchDesign::pauses)
    }

    /// Of any one switch.
    pub(crate) fn most_outputs(&self) -> usize {
        (0..self.graph.switches()).map(|it| self.graph.outputs(it).len()).max().unwrap_or(0)
    }

    /// What the netlist asks for that the simulation does outside the switches, if anything.
    pub(crate) fn beyond_switches(&self) -> Option<(&'static str, &'static str)> {
        let features = [
            (!self.clocks.is_empty(), ("clock", "a crossing between clock domains")),
            (!self.outages.is_empty(), ("fault", "a network with faults")),
            (self.routes.recovery.is_some(), ("routing.recovery", "deadlock recovery")),
            (self.routes.central.is_some(), ("routing.central", "centralised control")),
            (self.computes(), ("switch", "a switch that copies, combines or reduces")),
            (self.has_operations(), ("traffic.operation", "a memory")),
            (self.interface.accept_cycles > 1, ("interface.accept_cycles", "a slow terminal")),
            (self.memory.is_some(), ("memory", "a memory's bandwidth")),
            (self.interface.reply_queue.is_some(), ("interface.reply_queue", "a reply queue")),
            (self.interface.overhead.is_some(), ("interface.overhead", "a terminal's processor")),
        ];
        features.into_iter().find(|it| it.0).map(|it| it.1)
    }

    /// Whether anything acts on the network between cycles.
    pub(crate) fn is_supervised(&self) -> bool {
        !self.outages.is_empty() || self.routes.recovery.is_some() || self.routes.central.is_some()
    }

    /// The packets that a terminal can have under way on one link.
    pub(crate) fn queues_each(&self) -> usize {
        self.send_queues.as_ref().map_or(1, SendQueuesDesign::count)
    }

    /// How many classes its own traffic has.
    pub(crate) fn classes(&self) -> usize {
        let forms = self.traffic.iter().flat_map(Traffic::forms);
        forms.map(|form| usize::from(form.class) + 1).max().unwrap_or(0)
    }

    pub(crate) fn switch_design(&self, switch: SwitchId) -> &SwitchDesign {
        &self.switch_designs[usize::from(self.placements[switch as usize])]
    }
}
