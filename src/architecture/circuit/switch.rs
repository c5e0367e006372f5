//! The wiring of the switch.
//!
//! ```text
//!             ┌──────────┐ probe ┌──────────────────┐ free ┌─────────┐
//!   flit in ──► one slot ├───────► switch_allocator ◄──────┤ outputs │
//!             └────┬─────┘       └────────┬─────────┘      └────┬────┘
//!                  │                 ┌────▼─────┐               │
//!                  └─────────────────► crossbar ├───────────────┼──► flit out
//! answer out ◄───────────────────────┴──────────┴───────────────◄─── answer in
//! ```
//!
//! A probe wins an output and holds it. The answer runs back along the held path, a link at a
//! time. Data then passes without arbitration, and its tail tears the circuit down. A probe that
//! finds its output taken waits in its slot, or is refused, which frees the path behind it.

use smallvec::SmallVec;

use super::outputs::Outputs;
use crate::kit::*;

structure! {
    pub struct CircuitSwitch {
        inputs: InputUnits,
        switch_allocator: AllocationUnit,
        crossbar: SwitchTraversal,
        outputs: Outputs,
    }
    parameters {
        allocator_cycles: u8,
        backs_off: bool,
        /// By output, what the probe, its answer and the data add to a lone message's latency.
        setup_cycles: Box<[u32]>,
    }
}

impl CircuitSwitch {
    pub fn new(placed @ Placed { design, ports, seed }: Placed, backs_off: bool) -> Self {
        let (inputs, outputs) = ports.counts();
        let size = Size::of_ports(inputs, outputs);
        let setup_cycles = |plan: &LinkPlan| design.head_cycles() + plan.round_trip();
        Self {
            inputs: InputUnits::new(placed),
            switch_allocator: AllocationUnit::new(&design.switch_allocator, size, seed),
            crossbar: SwitchTraversal::new(placed, inputs),
            outputs: Outputs::new(placed),
            allocator_cycles: design.pipeline.head_allocation,
            backs_off,
            setup_cycles: ports.outputs.iter().map(setup_cycles).collect(),
        }
    }

    /// The output that a probe wants, if it is free.
    fn free_output(&self, input: usize, lookup: Lookup) -> Option<Port> {
        Some(self.inputs.route(input, lookup).output).filter(|&it| self.outputs.units.free(it) != 0)
    }
}

impl Logic for CircuitSwitch {
    /// The inputs whose probes are refused, here or further on.
    type Next = SmallVec<[usize; 4]>;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Self::Next {
        let Wires { ready, heads: probes, flits, transfers, .. } = wires;
        for input in ready.ones() {
            if let Some((output, _)) = self.inputs.held(input) {
                flits.requests.push(Request::new(input, output));
            } else if let Some(output) = self.free_output(input, lookup) {
                probes.requests.push(Request::new(input, output));
            }
        }
        self.switch_allocator.allocate(probes, lookup, |input| self.inputs.front(input));
        for &Request { input, port: output, .. } in probes.grants() {
            let (queue, setup_cycles) = (input.into(), self.setup_cycles[usize::from(output)]);
            transfers.hold(Hold { queue, output, vc: 0, cycles: self.allocator_cycles });
            transfers.claim(self.inputs.front(queue), output, 0, setup_cycles);
        }
        flits.requests.extend(probes.grants().iter().filter(|_| self.allocator_cycles == 0));
        for grant in flits.grants() {
            let flit = self.inputs.read(transfers, grant.input.into());
            self.crossbar.send_on_held_vc(transfers, Departure::new(flit, grant.port));
        }

        let mut refused = SmallVec::new();
        for input in ready.ones().filter(|_| self.backs_off) {
            if self.inputs.held(input).or(transfers.acquired_by(input)).is_none() {
                self.inputs.read(transfers, input);
                transfers.return_credit(input as Port, FlowControl::REFUSE);
                refused.push(input);
            }
        }
        for &(output, answer) in &self.outputs.answers {
            let input = self.outputs.source(output);
            transfers.return_credit(input, answer);
            refused.extend((answer == FlowControl::REFUSE).then_some(input.into()));
        }
        self.inputs.count_stalls(wires, |input| {
            self.free_output(input, lookup).map_or(Cause::NoChannel, |_| Cause::LostArbitration)
        });
        refused
    }

    fn commit(&mut self, refused: Self::Next, _: &Wires) {
        refused.into_iter().for_each(|input| self.inputs.release(input));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        if self.backs_off {
            return;
        }
        let mut waits =
            |input, obstacle| stalled(Queue::Input(input, 0), Obstacles::from_elem(obstacle, 1));
        for output in self.outputs.unanswered.ones().map(|it| it as Port) {
            waits(self.outputs.source(output), Obstacle::Beyond { output, channel: 0, claimed: 0 });
        }
        for input in self.inputs.ready(view).filter(|&input| self.inputs.held(input).is_none()) {
            let output = self.inputs.route(input, view.lookup).output;
            if self.outputs.unanswered.contains(output.into()) {
                waits(input as Port, Obstacle::Here(Queue::Input(self.outputs.source(output), 0)));
            }
        }
    }
}
