//! The minimally buffered deflection router of Fallin and others (NOCS 2012).
//!
//! ```text
//!  flit in ──► inputs ──┬──► ejection_buffer ───────────► ┌──────────┐
//!                       └──► arbiter: oldest first ─────► │ crossbar ├──► flit out
//!                              ▲               │          └──────────┘
//!                              └─ side_buffer ◄┘ one loser in each cycle
//! ```
//!
//! It departs from the paper in two ways. Flits are ranked by age, not by a golden and a silver
//! flit. And a terminal's link takes one flit a cycle, so a second ejection waits in a small buffer.

use std::cmp::Reverse;

use flitwise::kit::logic::{carry_depth, comparator, first_of, first_of_depth, selector};
use flitwise::kit::*;
use schemars::JsonSchema;
use serde::Deserialize;
use smallvec::SmallVec;

/// The cycles for which the side buffer may find no free slot before it takes one by force.
const REDIRECTION_THRESHOLD: u8 = 2;

/// Its own netlist keys.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct MinBd {
    /// Holds flits that would otherwise be deflected.
    side_buffer: SideBuffer,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct SideBuffer {
    /// Its flits.
    depth: Whole<u32, 1, 4096>,
}

impl Architecture for MinBd {
    fn accepts(&self) -> &'static [Feature] {
        &[Feature::RouteLookup, Feature::SwitchAllocator, Feature::Crossbar]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        if !given.has(Feature::Crossbar) {
            design.crossbar_cycles = 1;
        }
        Ok(())
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        let bufferless = Some(Bufferless::Misroute);
        Needs { bufferless, lone_flits: true, reads_age: true, ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::bufferless(design)
    }

    fn build(&self, placed @ Placed { ports, .. }: Placed) -> Switch {
        let fifo = |depth| {
            let shape = FifoShape::new(ports.format.stored(), depth);
            Fifo::new(FifoShape { placement: Placement::Aside, ..shape })
        };
        let is_hop = |plans: &[LinkPlan]| plans.iter().map(|plan| plan.is_hop).collect();
        Switch::new(Router {
            inputs: InputUnits::new(placed),
            side_buffer: fifo(self.side_buffer.depth.0),
            starved: Register::new(2, 0),
            ejection_buffer: fifo(2),
            arbiter: AgeArbiter,
            crossbar: SwitchTraversal::new(placed, ports.inputs.len() + 2),
            outputs: OutputPorts,
            from_hop: is_hop(&ports.inputs),
            to_hop: is_hop(&ports.outputs),
            slots: ports.outputs.iter().filter(|plan| plan.is_hop).count(),
        })
    }
}

structure! {
    struct Router {
        inputs: InputUnits,
        side_buffer: Fifo,
        /// The cycles for which the side buffer's front flit has found no free slot.
        starved: Register<u8>,
        ejection_buffer: Fifo,
        arbiter: AgeArbiter,
        crossbar: SwitchTraversal,
        outputs: OutputPorts,
    }
    parameters {
        from_hop: Vec<bool>,
        to_hop: Vec<bool>,
        /// The flits that can go on to other routers in one cycle.
        slots: usize,
    }
}

/// The inputs of the router's own registers.
#[derive(Default)]
struct Next {
    reinjects: bool,
    buffered: Option<Flit>,
    ejected: Option<Flit>,
}

/// A flit that is in the router in this cycle.
#[derive(Clone, Copy)]
struct Candidate {
    flit: Flit,
    wanted: usize,
    /// The oldest has the lowest.
    rank: (Reverse<u32>, u32),
}

impl Logic for Router {
    type Next = Next;

    fn evaluate(&self, lookup: Lookup, Wires { ready, transfers, .. }: &mut Wires) -> Next {
        let candidate = |flit| Candidate {
            flit,
            wanted: lookup.route(0, 0, flit).output.into(),
            rank: (Reverse(lookup.age(flit)), lookup.header(flit).source),
        };
        let (mut next, mut flits) = (Next::default(), SmallVec::<[Candidate; 8]>::new());
        let mut granted = SmallVec::<[Option<Flit>; 8]>::from_elem(None, self.to_hop.len());

        // Ejection: one flit for each terminal's link, and one more for the buffer.
        if let Some(flit) = self.ejection_buffer.front() {
            granted[candidate(flit).wanted] = Some(flit);
        }
        for input in ready.ones().filter(|&input| self.from_hop[input]) {
            flits.push(candidate(self.inputs.read(transfers, input)));
        }
        flits.sort_by_key(|it| it.rank);
        flits.retain(|&mut Candidate { flit, wanted, .. }| {
            let can_buffer = next.ejected.is_none() && self.ejection_buffer.room() > 0;
            match &mut granted[wanted] {
                _ if self.to_hop[wanted] => return true,
                link @ None => *link = Some(flit),
                Some(_) if can_buffer => next.ejected = Some(flit),
                Some(_) => return true,
            }
            false
        });

        // The side buffer takes a free slot. If it starves, it swaps with the youngest flit.
        if let Some(flit) = self.side_buffer.front() {
            if flits.len() == self.slots && self.starved.q() >= REDIRECTION_THRESHOLD {
                next.buffered = flits.pop().map(|youngest| youngest.flit);
            }
            next.reinjects = flits.len() < self.slots;
            flits.extend(next.reinjects.then(|| candidate(flit)));
        }

        // Terminals inject into the slots that are left.
        for input in ready.ones().filter(|&input| !self.from_hop[input]) {
            let entering @ Candidate { flit, wanted, .. } = candidate(self.inputs.front(input));
            if !self.to_hop[wanted] && granted[wanted].is_none() {
                granted[wanted] = Some(flit);
            } else if self.to_hop[wanted] && flits.len() < self.slots {
                flits.push(entering);
            } else {
                transfers.stalls.count(Cause::NoChannel, false);
                continue;
            }
            self.inputs.read(transfers, input);
        }

        // Each flit takes its output if no older one has. One loser is buffered, and the rest are deflected.
        flits.sort_by_key(|it| it.rank);
        flits.retain(|it| *granted[it.wanted].get_or_insert(it.flit) != it.flit);
        for &Candidate { flit, wanted, .. } in &flits {
            transfers.stalls.count(Cause::LostArbitration, false);
            let has_room = self.side_buffer.room() > 0 || next.reinjects;
            if next.buffered.is_none() && has_room && self.to_hop[wanted] {
                next.buffered = Some(flit);
            } else {
                let free = (0..granted.len()).find(|&it| self.to_hop[it] && granted[it].is_none());
                granted[free.expect("each flit had a slot")] = Some(flit);
            }
        }

        for (output, flit) in (0..).zip(&granted) {
            flit.iter().for_each(|&flit| self.crossbar.send(transfers, flit, output));
        }
        next
    }

    fn commit(&mut self, Next { reinjects, buffered, ejected }: Next, _: &Wires) {
        let is_starving = self.side_buffer.count() > 0 && !reinjects;
        self.starved.clock(if is_starving { self.starved.q() + 1 } else { 0 });
        self.side_buffer.clock(reinjects, buffered);
        self.ejection_buffer.clock(self.ejection_buffer.count() > 0, ejected);
    }
}

/// The logic that ranks the flits and gives each an output. It has a cost, and no state.
#[derive(Debug, Clone)]
struct AgeArbiter;

impl Part for AgeArbiter {
    fn describe(&self, reader: &mut dyn Reader, name: Name, View { design, ports, .. }: &View) {
        let (flits, outputs) = (ports.inputs.len() as f64 + 1.0, ports.outputs.len() as f64);
        let price = |context: &Context, _| {
            let key = f64::from(context.format.stamp + context.format.source);
            let ranking = flits * (flits - 1.0) / 2.0 * comparator(key);
            let area = ranking + flits * (first_of(outputs) + outputs * selector(flits));
            let depth = carry_depth(key) + flits * first_of_depth(outputs);
            let step = Step::new(depth, design.pipeline.switch_allocation);
            context.arbitration(area, flits, Event::Flit).on_path(step)
        };
        reader.instance(name, Cell::new(&price), |_| ());
    }
}
