//! The wiring of the switch.
//!
//! ```text
//!            ┌────────┐ head ┌───────────┐ free ┌─────────┐
//!  flit in ──► inputs ├──────► scheduler ◄──────┤ outputs ◄── credit in
//!            └───┬────┘      └─────┬─────┘      └────▲────┘
//!       bus 0 ═══╪═════════════════╪═════════════════╪═══──► flit out
//!       bus 1 ═══╧═════════════════╧═════════════════╧═══
//! ```
//!
//! Each free bus, lowest first, goes to the arbiter's next head whose output is idle and has room.
//! The packet keeps it until its tail, and the bus then rests for its turnaround. In a grant, the
//! choice is the bus.

use smallvec::SmallVec;

use super::parts::{Scheduler, SharedBus};
use crate::kit::*;

structure! {
    pub struct BusSwitch {
        inputs: InputUnits,
        scheduler: Scheduler,
        bus: Vec<SharedBus>,
        outputs: OutputUnits,
    }
    parameters {
        arbitration_cycles: u8,
    }
}

fn on_bus(bus: usize, input: usize, output: Port) -> Request {
    Request { choice: bus as u16, ..Request::new(input, output) }
}

impl BusSwitch {
    pub fn new(placed @ Placed { design, ports, seed }: Placed, buses: BusDesign) -> Self {
        let pacer = Pacer::new(Rate::new(1, buses.flit_cycles.into()), buses.turnaround);
        let stages = Delay::new(design.pipeline.traversal.into());
        let (arbiter, requesters) = (design.switch_allocator.arbiter, [ports.inputs.len()]);
        Self {
            inputs: InputUnits::new(placed),
            scheduler: Scheduler(ArbiterBank::new(arbiter, requesters.into_iter(), seed)),
            bus: vec![SharedBus { owner: None, pacer, stages }; buses.count.into()],
            outputs: OutputUnits::new(placed),
            arbitration_cycles: design.pipeline.head_allocation,
        }
    }

    /// The buses that can take a flit, each with its owner.
    fn rested(&self, now: Cycle) -> impl Iterator<Item = (usize, Option<Port>)> {
        let rested = self.bus.iter().enumerate().filter(move |(_, bus)| bus.pacer.is_ready(now));
        rested.map(|(number, bus)| (number, bus.owner))
    }

    /// Whether a head lacks only a bus.
    fn wants_bus(&self, input: usize, lookup: Lookup) -> bool {
        let output = self.inputs.route(input, lookup).output;
        let length = || self.inputs.length(input, lookup);
        self.outputs.with_room(output, self.outputs.free(output), length) != 0
            && self.outputs.can_send(output, 0, lookup.now)
    }

    fn schedule(&self, lookup: Lookup, Wires { ready, heads, transfers, .. }: &mut Wires) {
        let mut free = self.rested(lookup.now).filter(|it| it.1.is_none()).peekable();
        if free.peek().is_none() {
            return;
        }
        let waiting = ready.ones().filter(|&input| self.inputs.held(input).is_none());
        let wanting = waiting.filter(|&input| self.wants_bus(input, lookup));
        let mut requests: SmallVec<[Bid; 8]> =
            wanting.map(|input| Bid::new(input, lookup.age(self.inputs.front(input)))).collect();
        let output_of = |request: Bid| self.inputs.route(request.requester, lookup).output;
        for (place, (bus, _)) in free.enumerate() {
            if place == requests.len() {
                break;
            }
            self.scheduler.0.rank(0, &mut requests, place);
            let (winner, output) = (requests[place], output_of(requests[place]));
            heads.requests.push(on_bus(bus, winner.requester, output));
            let hold =
                Hold { queue: winner.requester, output, vc: 0, cycles: self.arbitration_cycles };
            self.inputs.acquire(transfers, hold);
            if bus + 1 < self.bus.len() {
                requests.retain(|&mut request| request == winner || output_of(request) != output);
            }
        }
    }
}

impl Logic for BusSwitch {
    /// The flit of each grant.
    type Next = SmallVec<[Flit; 8]>;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Self::Next {
        for (bus, owner) in self.rested(lookup.now) {
            if let Some(input) = owner.map(usize::from)
                && let Some((output, _)) = self.inputs.held(input)
                && wires.ready.contains(input)
                && self.outputs.can_send(output, 0, lookup.now)
            {
                wires.flits.requests.push(on_bus(bus, input, output));
            }
        }
        self.schedule(lookup, wires);
        let Wires { heads, flits, transfers, .. } = wires;
        flits.requests.extend(heads.grants().iter().filter(|_| self.arbitration_cycles == 0));
        let send = |grant: &Request| {
            let flit = self.inputs.read(transfers, grant.input.into());
            transfers.depart(Departure::new(flit, grant.port));
            flit
        };
        let sent = flits.grants().iter().map(send).collect();
        self.inputs
            .count_stalls(wires, |input| self.inputs.why_stalled(input, &self.outputs, lookup));
        sent
    }

    fn commit(&mut self, sent: Self::Next, wires: &Wires) {
        for grant in wires.heads.grants().iter().filter(|_| self.arbitration_cycles > 0) {
            self.bus[usize::from(grant.choice)].owner = Some(grant.input);
        }
        for (grant, flit) in wires.flits.grants().iter().zip(&sent) {
            let bus = &mut self.bus[usize::from(grant.choice)];
            bus.owner = (!flit.is_tail()).then_some(grant.input);
            bus.pacer.send(wires.now(), flit.is_tail());
        }
        let mut flits = Vec::new();
        for (number, SharedBus { stages, .. }) in (0..).zip(&mut self.bus) {
            let own = wires.flits.grants().iter().zip(&sent).filter(|it| it.0.choice == number);
            flits.splice(.., own.map(|it| *it.1));
            stages.clock(&mut flits);
        }
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let owner = |bus: &SharedBus| Some(Obstacle::Here(Queue::Input(bus.owner?, 0)));
        if let Some(owners) = self.bus.iter().map(owner).collect::<Option<Obstacles>>() {
            let heads = self.inputs.ready(view).filter(|&input| self.inputs.held(input).is_none());
            heads.for_each(|input| stalled(self.inputs.name(input), owners.clone()));
        }
        self.inputs.obstacles(&self.outputs, view, stalled);
    }
}
