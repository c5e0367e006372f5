//! Any buffered switch, behind units that copy packets, or merge them.
//!
//! ```text
//!              ┌──────────┐ absorbed ┌──────────────────────────┐
//!    flit in ──► combiner ├─────────►│ wait buffer, accumulator │
//!              │ reducer  │          └──────────────────────────┘
//!              │ copier   │ passed, and those that follow it ┌────────┐
//!              │ splitter ├──────────────────────────────────► switch ├──► flit out
//!              └──────────┘                                  └───┬────┘
//! credit out ◄── one for each flit that arrived ◄────────────────┘
//! ```
//!
//! A unit decides a packet's [`Fate`] as its head enters a VC. A packet's copies stand behind it in
//! that VC and are routed as any other, so no packet ever waits for one of its own copies.

mod combiner;
mod copier;
mod reducer;
mod splitter;

use std::collections::VecDeque;

use combiner::Combiner;
pub use combiner::WaitBuffer;
use reducer::Reducer;
use smallvec::SmallVec;
pub use splitter::inner_ports;
use splitter::with_inner_view;

use super::design::{Front, SwitchDesign};
use super::logic::Clocked;
use super::lookup::Lookup;
use super::ports::PortConfig;
use super::queue::{Obstacles, Queue};
use super::unit::InputUnits;
use super::view::View;
use super::wires::{Transfers, Wires};
use crate::base::flit::{Flit, PacketId};
use crate::base::mask::Mask;
use crate::base::packet::{Packets, Verb};
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::component::cost::{Context, Event, Joint, Price, Step};
use crate::component::crossbar::Departure;
use crate::component::describe::{Cell, Reader};
use crate::component::link::Arrival;
use crate::routing::{Position, Routing};

/// What the units can reach as a cycle's flits arrive.
pub struct Admission<'a> {
    pub switch: SwitchId,
    pub routing: &'a dyn Routing,
    pub packets: &'a mut Packets,
    /// The one that a switch shares with its mirror.
    pub wait_buffer: &'a mut WaitBuffer,
    /// How many of its inputs bring a contribution to a reduction.
    pub contributors: u16,
}

type Followers = SmallVec<[PacketId; 4]>;

#[derive(Debug, Clone, Default)]
enum Fate {
    #[default]
    Passed,
    Absorbed,
    /// It is read out of its slots again for each of these.
    Copied(Followers),
    /// These come out of the wait buffer, each by the input that serves its output.
    Split(Followers),
}

/// What a flit gives back as it leaves its VC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Frees {
    Slot,
    WaitEntry,
    Nothing,
}

#[derive(Debug, Clone, Default)]
struct InputVc {
    /// Of the packet that is arriving.
    fate: Fate,
    /// For each flit that the switch has been given.
    frees: VecDeque<Frees>,
    slots_in_use: u32,
}

#[derive(Debug, Clone)]
pub struct Computing {
    switch: Box<dyn Clocked>,
    front: Front,
    /// The splitter's inputs come after these.
    linked_inputs: Port,
    arrived: Vec<(Port, Vc, Flit)>,
    ledger: Ledger,
    reducer: Reducer,
}

/// What must learn of the flits that leave the switch.
#[derive(Debug, Clone, Default)]
struct Ledger {
    vcs: Box<[InputVc]>,
    channels: usize,
    /// Credits, of which a link carries one a cycle.
    owed: VecDeque<(Port, Vc)>,
    freed_entries: u32,
    combiner: Combiner,
}

impl Computing {
    pub(super) fn new(switch: Box<dyn Clocked>, design: &SwitchDesign, ports: &PortConfig) -> Self {
        let channels = usize::from(design.channels());
        let vcs = vec![InputVc::default(); inner_ports(design, ports).inputs.len() * channels];
        Self {
            switch,
            front: design.front,
            linked_inputs: ports.inputs.len() as Port,
            arrived: Vec::new(),
            ledger: Ledger { vcs: vcs.into(), channels, ..Ledger::default() },
            reducer: Reducer::default(),
        }
    }

    fn decide(&mut self, at: Position, head: Flit, admission: &mut Admission) -> Fate {
        let (id, Front { copies, combiner, splitter, root, .. }) = (head.packet(), self.front);
        match (admission.packets[head].header.verb, combiner) {
            (Verb::Multicast, _) if copies => copier::copy(at, id, admission),
            (Verb::Request, Some(entries)) => {
                self.ledger.combiner.merge(at, id, entries, admission)
            }
            (Verb::Reply, _) if splitter.is_some() => {
                admission.wait_buffer.split(id, admission.packets)
            }
            (Verb::Contribute, _) if root.is_some() => self.reducer.add(id, admission),
            _ => Fate::Passed,
        }
    }

    fn admit_flit(&mut self, (input, channel, flit): (Port, Vc, Flit), admission: &mut Admission) {
        let vc = self.ledger.vc(input, channel);
        if flit.is_head() {
            let at = Position { switch: admission.switch, input, channel };
            self.ledger.vcs[vc].fate = self.decide(at, flit, admission);
        }
        let at = (input, channel);
        let InputVc { fate, slots_in_use, .. } = &mut self.ledger.vcs[vc];
        let freed = match fate {
            Fate::Absorbed => return self.ledger.owed.push_back(at),
            Fate::Copied(_) => Frees::Nothing,
            Fate::Passed | Fate::Split(_) => Frees::Slot,
        };
        *slots_in_use += 1;
        let fate = if flit.is_tail() { std::mem::take(fate) } else { Fate::Passed };
        self.give(at, flit, freed);
        match fate {
            Fate::Passed | Fate::Absorbed => {}
            Fate::Copied(copies) => {
                for &id in &copies {
                    let freed =
                        if copies.last() == Some(&id) { Frees::Slot } else { Frees::Nothing };
                    flits_of(id, admission.packets).for_each(|flit| self.give(at, flit, freed));
                }
            }
            Fate::Split(replies) => {
                let Admission { switch, routing, ref packets, .. } = *admission;
                for id in replies {
                    let route =
                        routing.route(Position { switch, input, channel }, &packets.get(id).header);
                    for flit in flits_of(id, packets) {
                        let freed = if flit.is_tail() { Frees::WaitEntry } else { Frees::Nothing };
                        self.give((self.linked_inputs + route.output, channel), flit, freed);
                    }
                }
            }
        }
    }

    fn give(&mut self, (input, channel): (Port, Vc), flit: Flit, freed: Frees) {
        self.switch.receive_flits(&[Arrival::at(input, channel, flit)]);
        let vc = self.ledger.vc(input, channel);
        self.ledger.vcs[vc].frees.push_back(freed);
    }
}

/// The price of a unit, which works while a flit is written into its queue.
fn beside(area: f64, depth: f64) -> Price {
    let step = Step { joint: Joint::Beside, ..Step::new(depth, 0) };
    Price::of(area).switching_on(Event::Packet).on_path(step)
}

/// The bits of a payload that count as a number.
fn word_bits(context: &Context) -> f64 {
    context.format.payload.min(u64::BITS).into()
}

fn flits_of(id: PacketId, packets: &Packets) -> impl Iterator<Item = Flit> {
    let length = packets.get(id).header.length;
    (0..length).map(move |index| Flit::new(id, index, length))
}

impl Ledger {
    fn vc(&self, input: Port, channel: Vc) -> usize {
        usize::from(input) * self.channels + usize::from(channel)
    }

    /// Takes the switch's credits off its wires, and puts on those that the links carry.
    fn settle(&mut self, lookup: Lookup, transfers: &mut Transfers) {
        for Departure { flit, .. } in transfers.departures.iter().filter(|it| it.flit.is_head()) {
            self.combiner.left(flit.packet(), lookup.header(*flit));
        }
        for (input, channel) in transfers.credits.drain(..) {
            let vc = self.vc(input, channel);
            match self.vcs[vc].frees.pop_front() {
                Some(Frees::Slot) => {
                    self.vcs[vc].slots_in_use -= 1;
                    self.owed.push_back((input, channel));
                }
                Some(Frees::WaitEntry) => self.freed_entries += 1,
                _ => {}
            }
        }
        let mut signalled = Mask::new(self.vcs.len() / self.channels);
        self.owed.retain(|&(input, channel)| {
            let must_wait = signalled.contains(input.into());
            if !must_wait {
                signalled.insert(input.into());
                transfers.return_credit(input, channel);
            }
            must_wait
        });
    }
}

impl Clocked for Computing {
    fn inputs(&self) -> &InputUnits {
        self.switch.inputs()
    }

    fn receive_flits(&mut self, flits: &[Arrival<Flit>]) {
        self.arrived.extend(flits.iter().map(|it| (it.port, it.vc, it.item)));
    }

    fn bypassed(&self, input: Port) -> u64 {
        self.switch.bypassed(input)
    }

    fn admit(&mut self, admission: &mut Admission) {
        admission.wait_buffer.free(std::mem::take(&mut self.ledger.freed_entries));
        let mut arrived = std::mem::take(&mut self.arrived);
        arrived.sort_unstable_by_key(|&(input, ..)| input);
        arrived.drain(..).for_each(|arrival| self.admit_flit(arrival, admission));
        self.arrived = arrived;
    }

    fn receive_credits(&mut self, credits: &[Arrival<()>], now: Cycle) {
        self.switch.receive_credits(credits, now);
    }

    fn is_busy(&self) -> bool {
        self.switch.is_busy() || !self.ledger.owed.is_empty() || self.ledger.freed_entries > 0
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.switch.evaluate(lookup, wires);
    }

    fn tick(&mut self, lookup: Lookup, wires: &mut Wires) -> bool {
        self.switch.tick(lookup, wires);
        self.ledger.settle(lookup, &mut wires.transfers);
        self.is_busy()
    }

    fn slots_in_use(&self, input: Port, channel: Vc) -> u32 {
        let in_use = self.ledger.vcs[self.ledger.vc(input, channel)].slots_in_use;
        in_use.min(self.switch.slots_in_use(input, channel))
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.switch.queues(&mut |queue, flits| match queue {
            Queue::Input(input, _) if input >= self.linked_inputs => {}
            Queue::Input(input, channel) => visit(queue, self.slots_in_use(input, channel)),
            _ => visit(queue, flits),
        });
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        with_inner_view(view, |view| self.switch.obstacles(view, stalled));
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let Front { copies, combiner, splitter, root, .. } = self.front;
        let (inputs, outputs) = view.ports.counts();
        for (input, plan) in view.ports.inputs.iter().enumerate().filter(|_| copies) {
            reader.instance(("copier", input), Cell::GROUP, |reader| {
                for channel in 0..plan.link.channels {
                    let vc = &self.ledger.vcs[self.ledger.vc(input as Port, channel)];
                    let keeps_slots = vc.frees.front() == Some(&Frees::Nothing);
                    copier::describe(reader, channel, (outputs, plan.credits), keeps_slots);
                }
            });
        }
        if let Some(entries) = combiner {
            self.ledger.combiner.describe(reader, view, entries);
        }
        if let Some(entries) = splitter {
            let price = |context: &Context, _| {
                combiner::matcher_price(context, inputs as f64, entries.into())
            };
            reader.instance("splitter", Cell::new(&price), |_| ());
        }
        if root.is_some() {
            self.reducer.describe(reader, view);
        }
        with_inner_view(view, |view| self.switch.describe(reader, view));
    }
}
