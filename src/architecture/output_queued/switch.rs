//! The wiring of the switch.
//!
//! ```text
//!            ┌────────┐ head ┌───────────┐ room ┌─────────┐
//!  flit in ──► inputs ├──────► scheduler ◄──────┤ outputs ◄──────┐
//!            └───┬────┘      └─────┬─────┘      └─────────┘      │
//!                │            ┌────▼─────┐  write ports  ┌───────┴───────┐
//!                └────────────► crossbar ├═══════════════► output buffer ├──► flit out
//!                             └──────────┘               └───────────────┘
//! ```
//!
//! A head takes one of its output's write ports, and the slots for its whole packet, so the flits
//! behind it never wait. Heads are admitted in their arbiter's order until one does not fit. In a
//! grant, the choice is the write port.

use smallvec::SmallVec;

use super::parts::{Inputs, Output, Outputs, Scheduler};
use crate::kit::*;

structure! {
    pub struct OutputQueuedSwitch {
        inputs: Inputs,
        scheduler: Scheduler,
        crossbar: SwitchTraversal,
        outputs: Outputs,
    }
    parameters {
        write_ports: usize,
    }
}

/// A flit that crosses, and the slots that it reserves.
pub struct Crossing {
    departure: Departure,
    reserved: u32,
}

impl OutputQueuedSwitch {
    pub fn new(placed @ Placed { design, ports, seed }: Placed) -> Self {
        let (inputs, write_ports) = (ports.inputs.len(), design.write_ports(ports));
        let plans = design.crossbar_outputs(ports);
        let output = |plan: &LinkPlan| Output {
            room: CreditCounter::new(plan.credits),
            busy: Mask::new(write_ports),
        };
        let selects_among = if write_ports == inputs { 1 } else { inputs };
        let (arbiter, requesters) = (design.switch_allocator.arbiter, plans.iter().map(|_| inputs));
        Self {
            inputs: Inputs { units: InputUnits::new(placed), write_ports: vec![0; inputs].into() },
            scheduler: Scheduler(ArbiterBank::new(arbiter, requesters, seed)),
            crossbar: SwitchTraversal::new(placed, selects_among).reading_inputs(),
            outputs: Outputs(plans.iter().map(output).collect()),
            write_ports,
        }
    }

    fn bids(&self, rivals: impl Iterator<Item = usize>, lookup: Lookup) -> SmallVec<[Bid; 8]> {
        rivals.map(|input| Bid::new(input, lookup.age(self.inputs.front(input)))).collect()
    }

    /// Grants one output to as many of the heads that want it as it has write ports and room for.
    fn admit(&self, rivals: &[(Port, usize)], lookup: Lookup, grants: &mut Vec<Request>) {
        let output = rivals[0].0;
        let Output { room, busy } = &self.outputs.0[usize::from(output)];
        let (mut requests, mut room) =
            (self.bids(rivals.iter().map(|it| it.1), lookup), room.count());
        let free_ports = (0..self.write_ports).filter(|&port| !busy.contains(port));
        for (place, free_port) in (0..requests.len()).zip(free_ports) {
            self.scheduler.0.rank(output.into(), &mut requests, place);
            let input = requests[place].requester;
            let Some(left) = room.checked_sub(self.inputs.length(input, lookup)) else { break };
            room = left;
            let has_own_port = self.write_ports == self.inputs.write_ports.len();
            let choice = if has_own_port { input } else { free_port } as u16;
            grants.push(Request { choice, ..Request::new(input, output) });
        }
    }

    /// Whether a head's output has no room for its packet.
    fn lacks_room(&self, input: usize, lookup: Lookup) -> bool {
        let output = self.inputs.route(input, lookup).output;
        self.outputs.0[usize::from(output)].room.count() < self.inputs.length(input, lookup)
    }
}

impl Logic for OutputQueuedSwitch {
    type Next = SmallVec<[Crossing; 8]>;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Self::Next {
        let Wires { ready, heads, flits, transfers, .. } = wires;
        let mut wanted = SmallVec::<[(Port, usize); 8]>::new();
        for input in ready.ones() {
            if let Some((output, _)) = self.inputs.held(input) {
                let choice = self.inputs.write_ports[input];
                flits.requests.push(Request { choice, ..Request::new(input, output) });
            } else {
                wanted.push((self.inputs.route(input, lookup).output, input));
            }
        }
        wanted.sort_unstable();
        wanted
            .chunk_by(|a, b| a.0 == b.0)
            .for_each(|rivals| self.admit(rivals, lookup, &mut heads.requests));
        flits.requests.extend(heads.grants());

        let cross = |&Request { input, choice: write_port, port: output, .. }: &Request| {
            let (queue, mut reserved) = (usize::from(input), 0);
            if self.inputs.held(queue).is_none() {
                self.inputs.acquire(transfers, Hold { queue, output, vc: 0, cycles: 0 });
                reserved = self.inputs.length(queue, lookup);
            }
            let departure =
                Departure { flit: self.inputs.read(transfers, queue), output, vc: 0, write_port };
            self.crossbar.send_on_held_vc(transfers, departure);
            Crossing { departure, reserved }
        };
        let crossings = flits.grants().iter().map(cross).collect();
        self.inputs.count_stalls(wires, |input| {
            if self.lacks_room(input, lookup) { Cause::NoCredit } else { Cause::LostArbitration }
        });
        crossings
    }

    fn commit(&mut self, crossings: Self::Next, _: &Wires) {
        for Crossing { departure, reserved } in crossings {
            let Output { room, busy } = &mut self.outputs.0[usize::from(departure.output)];
            room.spend(reserved);
            busy.set(departure.write_port.into(), !departure.flit.is_tail());
        }
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let plans = view.design.crossbar_outputs(view.ports);
        let heads = self.inputs.ready(view).filter(|&input| self.inputs.held(input).is_none());
        let wanted: Vec<_> =
            heads.map(|input| (input, self.inputs.route(input, view.lookup).output)).collect();
        for &(input, output) in &wanted {
            // One that would fit may still stand behind one that does not, in the arbiter's order.
            let rivals = wanted.iter().filter(|it| it.1 == output).map(|it| it.0);
            let (place, mut requests) = (usize::from(output), self.bids(rivals, view.lookup));
            self.scheduler.0.rank(place, &mut requests, 0);
            if self.lacks_room(requests[0].requester, view.lookup) {
                let claimed = plans[place].credits - self.outputs.0[place].room.count();
                let beyond = Obstacle::Beyond { output, channel: 0, claimed };
                stalled(self.inputs.name(input), Obstacles::from_elem(beyond, 1));
            }
        }
    }
}
