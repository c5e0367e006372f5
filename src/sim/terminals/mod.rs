//! The terminals: each takes messages from its sources, cuts them into packets and sends them, and
//! takes whatever arrives.

mod bandwidth;
mod ejection;
mod interleaving;
mod memories;
mod packetization;
mod processors;
mod reassembly;
mod receiving;
mod sending;
mod vias;

use std::collections::VecDeque;
use std::sync::Arc;

use bandwidth::MemoryBandwidth;
use ejection::EjectionQueues;
use memories::Memories;
use reassembly::Reassembly;
use vias::Vias;

use super::agenda::Agenda;
use super::engine::Region;
use super::gate::InjectionGate;
use super::interface::Interface;
use super::message_records::MessageRecords;
use super::retries::Retries;
use super::sources::Sources;
use super::supervision::Detours;
use crate::base::error::{Error, Result};
use crate::base::flit::{Flit, PacketId};
use crate::base::mask::Mask;
use crate::base::packet::Packets;
use crate::base::{Cycle, TerminalId, Vc};
use crate::component::link::FlowControl;
use crate::netlist::{CANNOT_WAIT, Design, InterfaceDesign, RecoveryPlan, SendQueuesDesign};
use crate::topology::End;
use crate::traffic::groups::Groups;
use crate::traffic::message::Message;

#[derive(Debug)]
pub struct Terminals {
    /// By endpoint: each of a terminal's links has its own.
    pub senders: Vec<Interface>,
    /// The endpoints of one terminal.
    links_each: usize,
    send_queues: Option<SendQueuesDesign>,
    /// By terminal, the messages begun so far.
    pub begun: Vec<u64>,
    pub gate: InjectionGate,
    detours: Option<Detours>,
    pub sources: Sources,
    pub message_records: MessageRecords,
    pub retries: Option<Retries>,
    pub reassembly: Option<Reassembly>,
    pub ejection: Option<Box<EjectionQueues>>,
    pub memories: Option<Memories>,
    bandwidth: Option<Box<MemoryBandwidth>>,
    /// By terminal.
    reply_cycles: Vec<Cycle>,
    /// Whether a packet can come back to be sent again: dropped, refused, diverted, or as a memory's reply.
    packets_return: bool,
    groups: Arc<Groups>,
    /// Whether switches copy a multicast. Otherwise it is sent to one receiver after another.
    switches_copy: bool,
    /// Whether any source waits for its messages to end, or has them answered.
    hears_of_ends: bool,
    /// The free slots that a message other than a reply needs before it starts.
    request_room: u32,
    /// Whether a terminal that sends one message at a time interrupts a request for a reply.
    replies_preempt: bool,
    /// Whether any link may take any message as soon as it is set up.
    takes_any: bool,
    /// The terminals that have something to send. The others rest until the agenda wakes them.
    sending: Mask,
    agenda: Agenda,
    /// The packets that ended in this cycle, which keep their names to its end for those who watch.
    ended: Vec<PacketId>,
    /// Since reset, less probes.
    pub flits_arrived: u64,
    /// How often a host has let a terminal take flits again.
    pub releases: u64,
    /// If a gauge wants it.
    pub log: Option<FlitLog>,
    design: InterfaceDesign,
    /// How a terminal answers what it receives.
    flow: FlowControl,
    /// The highest class that the header's wires can carry.
    last_class: u8,
    /// By class, or empty if all may take any.
    entry_channels: Vec<u64>,
    /// By class, the copy of the network that it takes, or empty if all may take any.
    class_copies: Vec<u32>,
    vias: Vias,
    seed: u64,
    first_link: usize,
    first_receiver: usize,
}

/// The flits that left an endpoint in this cycle, and those that reached one.
#[derive(Debug, Default)]
pub struct FlitLog {
    pub sent: Vec<(u32, Vc, Flit)>,
    pub arrived: Vec<(u32, Flit)>,
}

impl Terminals {
    pub fn new(design: &Design, sources: Sources, home: &Region) -> Self {
        let (count, graph, interface) = (design.terminals(), &design.graph, design.interface);
        let sender = |terminal| {
            let plan = design.link_plan(graph.leaving(End::Terminal(terminal)));
            Interface::new(design, terminal, &plan)
        };
        // Each terminal finds out for itself when its first message is due.
        let mut sending = Mask::new(count as usize);
        (0..count as usize).for_each(|terminal| sending.insert(terminal));
        let flow = design.link_plan(graph.reaching(End::Terminal(0))).link.flow;
        Self {
            senders: (0..graph.terminals()).map(sender).collect(),
            links_each: (graph.terminals() / count) as usize,
            send_queues: design.send_queues.clone(),
            begun: vec![0; count as usize],
            gate: InjectionGate::new(count, design.routes.central.is_some()),
            detours: design.routes.recovery.map(|RecoveryPlan { resend, .. }| Detours {
                resend,
                waiting: vec![VecDeque::new(); count as usize],
            }),
            class_copies: design.routes.class_copies.clone(),
            sources,
            message_records: MessageRecords::default(),
            retries: interface.retry.map(|it| Retries::new(it, interface.backoff_cycles, count)),
            reassembly: interface.reassembly_flits.map(|flits| Reassembly::new(count, flits)),
            ejection: EjectionQueues::of(design).map(Box::new),
            memories: design.has_operations().then(|| Memories::new(count)),
            bandwidth: MemoryBandwidth::of(design).map(Box::new),
            reply_cycles: design.reply_cycles(),
            packets_return: interface.retry.is_some()
                || interface.reassembly_flits.is_some()
                || design.routes.recovery.is_some()
                || design.has_operations(),
            groups: design.groups.clone(),
            switches_copy: design.switch_designs[0].front.copies,
            hears_of_ends: (design.all_traffic())
                .any(|it| it.is_answered() || it.outstanding.is_some() || it.batch.is_some()),
            request_room: design.request_room(),
            replies_preempt: design.replies_preempt(),
            takes_any: design.routes.class_copies.is_empty()
                && design.send_queues.is_none()
                && design.request_room() == 0
                && interface.overhead.is_none(),
            sending,
            agenda: Agenda::new(count),
            ended: Vec::new(),
            flits_arrived: 0,
            releases: 0,
            log: None,
            design: interface,
            flow,
            last_class: design.last_class(),
            entry_channels: design.routes.entry_channels(),
            vias: Vias::new(design),
            seed: design.run.seed,
            first_link: home.outputs.len(),
            first_receiver: home.inputs.len(),
        }
    }

    pub fn offer(&mut self, message: Message, now: Cycle) {
        if self.sources.offer(Message { created: now, ..message }) {
            self.agenda.book(now, now + self.design.setup_cycles, message.source);
        }
    }

    /// Gives every terminal a queue in which flits can wait for its host.
    pub fn let_host_hold(&mut self, design: &Design) -> Result<()> {
        if design.bufferless().is_some() {
            return Err(Error::new(CANNOT_WAIT).remedy("give the ejection queues no bound"));
        }
        self.ejection.get_or_insert_with(|| EjectionQueues::new(design).into());
        Ok(())
    }

    /// Stops a terminal from taking flits, or lets it again.
    pub fn hold(&mut self, terminal: TerminalId, is_held: bool) {
        let Some(ejection) = &mut self.ejection else { return };
        let was_held = std::mem::replace(&mut ejection.host_is_full[terminal as usize], is_held);
        self.releases += u64::from(was_held && !is_held);
    }

    pub fn waits_for_host(&self) -> bool {
        self.ejection.as_ref().is_some_and(|it| it.waits_for_host())
    }

    /// The first cycle from `now` in which one has something to do, if any will.
    #[inline]
    pub fn next_due(&self, now: Cycle) -> Option<Cycle> {
        let is_resting =
            self.sending.is_empty() && self.ejection.as_ref().is_none_or(|it| it.is_empty());
        if is_resting { self.agenda.next_due(now) } else { Some(now) }
    }

    /// Whether an endpoint sends the messages of a class.
    #[inline(always)]
    pub fn carries(&self, endpoint: usize, class: u8) -> bool {
        carries(&self.class_copies, self.copy_of(endpoint), class)
    }

    #[inline(always)]
    fn copy_of(&self, endpoint: usize) -> usize {
        let each = self.begun.len() * self.design.ports as usize;
        if endpoint < each { 0 } else { endpoint / each }
    }

    /// Forgets what ended in the last cycle.
    #[inline]
    pub fn begin_cycle(&mut self, packets: &mut Packets) {
        if !self.ended.is_empty() {
            packets.remove_all(&mut self.ended);
            self.message_records.begin_cycle();
        }
        if let Some(FlitLog { sent, arrived }) = &mut self.log {
            sent.clear();
            arrived.clear();
        }
    }
}

/// The entry for a class, where the last stands for all higher ones.
#[inline(always)]
fn of_class<T: Copy>(entries: &[T], class: u8) -> Option<T> {
    entries.get(usize::from(class)).or(entries.last()).copied()
}

#[inline(always)]
fn carries(class_copies: &[u32], copy: usize, class: u8) -> bool {
    of_class(class_copies, class).is_none_or(|own| own as usize == copy)
}
