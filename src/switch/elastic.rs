//! A switch with the elastic buffers of the links that reach it. RTL: `flitwise_elastic_link`.
//!
//! ```text
//!               ┌────────┐ valid ┌────────┐ valid ┌────────┐   ┌────────┐
//!    flit in ───► stage1 ├───────► stage2 ├───────► stage3 ├───► switch │
//! credit out ◄──┤        ◄───────┤        ◄───────┤        ◄───┤        │
//!               └────────┘ ready └────────┘ ready └────────┘   └────────┘
//! ```
//!
//! The pipelines of the two switches cannot stall. So the sender counts the free slots of the first
//! stage, and the last stage those of the receiver's queues, each over one cycle of wire.

use super::logic::Clocked;
use super::lookup::Lookup;
use super::ports::{InFlight, LinkPlan, PortConfig, Side};
use super::queue::{Obstacles, Queue};
use super::unit::InputUnits;
use super::view::View;
use super::wires::Wires;
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Cycle, Port, Vc};
use crate::component::clock::Clock;
use crate::component::cost::Price;
use crate::component::credit_counter::CreditCounter;
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::elastic_buffer::ElasticBuffer;
use crate::component::link::Arrival;

#[derive(Debug, Clone)]
pub struct Elastic {
    /// By input. A link of one cycle has no stages.
    links: Box<[Option<ElasticLink>]>,
    /// The links that hold a flit.
    occupied: Mask,
    /// The flits on their way from a last stage to their queues, and the credits on their way back.
    entering: Delay<Arrival<Flit>>,
    releasing: Delay<(Port, Vc)>,
    switch: Box<dyn Clocked>,
    clock: Clock,
}

#[derive(Debug, Clone)]
struct ElasticLink {
    stages: Box<[ElasticBuffer]>,
    credits: Box<[CreditCounter]>,
    flits: u32,
    queue_slots: u32,
}

impl ElasticLink {
    fn new(plan: &LinkPlan) -> Option<Self> {
        let (elastic, channels) = (plan.elastic?, plan.link.channels);
        let slots = |stage| if stage == 0 { plan.credits } else { ElasticBuffer::SLOTS };
        Some(Self {
            stages: (0..elastic.stages).map(|it| ElasticBuffer::new(channels, slots(it))).collect(),
            credits: vec![CreditCounter::new(elastic.credits); channels.into()].into(),
            flits: 0,
            queue_slots: elastic.credits,
        })
    }

    /// The VCs whose queues have room, as a mask.
    fn has_credits(&self) -> u64 {
        self.credits.iter().rev().fold(0, |mask, it| mask << 1 | u64::from(it.count() > 0))
    }

    /// The flits that leave its first stage and its last in this cycle.
    fn leaving(&self) -> [Option<(Vc, Flit)>; 2] {
        let after = |stage: usize| self.stages.get(stage + 1).map(ElasticBuffer::ready);
        let leaving = |it: usize| self.stages[it].leaving(after(it).unwrap_or(self.has_credits()));
        [0, self.stages.len() - 1].map(leaving)
    }

    /// The clock edge of every stage. Each sees the next one's ready wires as they were before it.
    fn clock(&mut self) {
        let mut ready = self.has_credits();
        for stage in (0..self.stages.len()).rev() {
            let leaving = self.stages[stage].leaving(ready);
            ready = self.stages[stage].ready();
            let Some((vc, flit)) = leaving else { continue };
            self.stages[stage].pop(vc);
            if let Some(next) = self.stages.get_mut(stage + 1) {
                next.push(vc, flit);
            } else {
                self.credits[usize::from(vc)].spend(1);
                self.flits -= 1;
            }
        }
    }

    fn describe(&self, reader: &mut dyn Reader, input: usize, width: u32) {
        reader.instance(("elastic", input), Cell::new(&|_, _| Price::default()), |reader| {
            for (place, stage) in self.stages.iter().enumerate() {
                stage.describe(reader, ("stage", place + 1).into(), width);
            }
            for (vc, credits) in self.credits.iter().enumerate() {
                reader
                    .instance(("vc", vc), Cell::GROUP, |it| credits.describe(it, self.queue_slots));
            }
        });
    }
}

impl Elastic {
    pub fn new(switch: Box<dyn Clocked>, ports: &PortConfig) -> Self {
        let mut plans = ports.inputs.iter().filter_map(|plan| plan.elastic);
        let plan = plans.next().expect("some link is elastic");
        Self {
            links: ports.inputs.iter().map(ElasticLink::new).collect(),
            occupied: Mask::new(ports.inputs.len()),
            entering: Delay::new(plan.entry_cycles.into()),
            releasing: Delay::new(plan.release_cycles.into()),
            switch,
            clock: ports.clock,
        }
    }

    fn link(&self, input: Port) -> Option<&ElasticLink> {
        self.links[usize::from(input)].as_ref()
    }

    /// Shows the switch its surroundings. `freed` are the slots that it grants away in this cycle.
    fn with_inner_view(&self, view: &View, freed: &[(Port, Vc)], look: impl FnOnce(&View)) {
        let in_flight = BehindStages { elastic: self, freed, on_links: view.in_flight };
        look(&View::new(view.design, &view.ports.at_receiver(), view.lookup, &in_flight));
    }
}

/// What is in flight round the switch, where its inputs are the last stages' outputs.
struct BehindStages<'a> {
    elastic: &'a Elastic,
    freed: &'a [(Port, Vc)],
    on_links: &'a dyn InFlight,
}

impl BehindStages<'_> {
    fn link(&self, side: Side) -> Option<(Port, &ElasticLink)> {
        let Side::Input(input) = side else { return None };
        Some((input as Port, self.elastic.link(input as Port)?))
    }
}

impl InFlight for BehindStages<'_> {
    fn flit(&self, side: Side, age: usize) -> Value {
        let Some((input, link)) = self.link(side) else { return self.on_links.flit(side, age) };
        let mut entering = self.elastic.entering.aged(age).filter(|it| it.port == input);
        let flit =
            if age == 0 { link.leaving()[1] } else { entering.next().map(|it| (it.vc, it.item)) };
        flit.map_or(Value::Idle, |(vc, flit)| Value::Moving(vc, flit))
    }

    fn credit(&self, side: Side, age: usize) -> u64 {
        let Some((input, _)) = self.link(side) else { return self.on_links.credit(side, age) };
        let freed = self.freed.iter().copied().filter(|_| age == 0);
        let freed = freed.chain(self.elastic.releasing.aged(age)).filter(|it| it.0 == input);
        freed.fold(0, |mask, (_, vc)| mask | 1 << vc)
    }

    fn next_route(&self, output: usize, vc: Vc, flit: Flit) -> Value {
        self.on_links.next_route(output, vc, flit)
    }
}

impl Clocked for Elastic {
    fn inputs(&self) -> &InputUnits {
        self.switch.inputs()
    }

    fn receive_flits(&mut self, flits: &[Arrival<Flit>]) {
        for flit in flits {
            match &mut self.links[usize::from(flit.port)] {
                Some(link) => {
                    link.stages[0].push(flit.vc, flit.item);
                    link.flits += 1;
                    self.occupied.insert(flit.port.into());
                }
                None => self.switch.receive_flits(&[*flit]),
            }
        }
    }

    fn receive_credits(&mut self, credits: &[Arrival<()>], now: Cycle) {
        self.switch.receive_credits(credits, now);
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.switch.evaluate(lookup, wires);
    }

    fn tick(&mut self, lookup: Lookup, wires: &mut Wires) -> bool {
        self.switch.tick(lookup, wires);
        let (credits, mut entering) = (&mut wires.transfers.credits, Vec::new());
        let mut freed = credits.extract_if(.., |it| self.link(it.0).is_some()).collect();
        self.occupied.retain(|input| {
            let Some(link) = &mut self.links[input] else { return false };
            let [first, last] = link.leaving();
            credits.extend(first.map(|(vc, _)| (input as Port, vc)));
            entering.extend(last.map(|(vc, flit)| Arrival::at(input as Port, vc, flit)));
            if let Some((_, head)) = last.filter(|it| it.1.is_head()) {
                let [stages, entry] = [link.stages.len() as Cycle, self.entering.cycles().into()];
                let [from, until] = [lookup.now + 1 - stages, lookup.now + 1 + entry]
                    .map(|it| self.clock.start(it));
                lookup.around.packets.add_propagation(head.packet(), until - from);
            }
            link.clock();
            link.flits > 0
        });
        self.releasing.clock(&mut freed);
        for (input, vc) in freed {
            let links = self.links[usize::from(input)].iter_mut();
            links.for_each(|link| link.credits[usize::from(vc)].refund());
        }
        self.entering.clock(&mut entering);
        self.switch.receive_flits(&entering);
        self.is_busy()
    }

    fn is_busy(&self) -> bool {
        self.switch.is_busy()
            || !(self.occupied.is_empty() && self.entering.is_empty() && self.releasing.is_empty())
    }

    /// The first stage's flits count only while none of them can ever move before the queue does.
    fn slots_in_use(&self, input: Port, vc: Vc) -> u32 {
        let queued = self.switch.slots_in_use(input, vc);
        let Some(link) = self.link(input) else { return queued };
        let is_full = |stage: &ElasticBuffer| stage.ready() >> vc & 1 == 0;
        let is_blocked = queued == link.queue_slots && link.stages[1..].iter().all(is_full);
        if is_blocked { link.stages[0].count(vc) } else { 0 }
    }

    fn bypassed(&self, input: Port) -> u64 {
        self.switch.bypassed(input)
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.switch.queues(visit);
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        self.with_inner_view(view, &[], |view| self.switch.obstacles(view, stalled));
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        for (input, link) in self.links.iter().enumerate() {
            link.iter().for_each(|it| it.describe(reader, input, view.ports.format.stored()));
        }
        let mut wires = Wires::default();
        self.switch.evaluate(view.lookup, &mut wires);
        self.with_inner_view(view, &wires.transfers.credits, |it| self.switch.describe(reader, it));
    }
}
