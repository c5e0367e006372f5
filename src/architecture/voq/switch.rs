//! The wiring of the switch.
//!
//! ```text
//!            ┌────────┐  ┌──────────┬─────────────────┐  ┌──────────────────┐  ┌─────────┐
//!  flit in ──► inputs ├──► steering ► queue for out 0 ├──► switch_allocator ◄──┤ outputs ◄── credit in
//!            └────────┘  │          ► queue for out 1 │  └────────┬─────────┘  └─────────┘
//!                        │  queues  │ ...             │      ┌────▼─────┐
//!                        │          │                 ├──────► crossbar ├──► flit out
//!                        └──────────┴─────────────────┘      └──────────┘
//! ```
//!
//! A link has one pool of credits, so a flit waits at its input until its own queue has room.
//! Queues that stand at the inputs share their input's crossbar ports, and need a matching. Those
//! at the crosspoints do not: each output just picks.

use super::queues::{PairQueues, Steered};
use crate::kit::*;

structure! {
    pub struct VoqSwitch {
        inputs: InputUnits,
        queues: PairQueues,
        switch_allocator: AllocationUnit,
        crossbar: SwitchTraversal,
        outputs: OutputUnits,
    }
    parameters {
        stores_packets: bool,
        /// The crossbar ports of each input, unless every queue has its own.
        read_ports: Option<u16>,
    }
}

pub struct Next {
    steered: Steered,
    /// The queues whose heads asked for their outputs.
    heads: Vec<usize>,
}

impl VoqSwitch {
    pub fn new(placed @ Placed { design, ports, seed }: Placed, read_ports: Option<u16>) -> Self {
        let (inputs, outputs) = ports.counts();
        let (queues, crossbar) = (PairQueues::new(placed), SwitchTraversal::new(placed, inputs));
        let (mut size, mut allocator) = (Size::of_ports(inputs, outputs), design.switch_allocator);
        match read_ports.map(u32::from) {
            Some(each) => {
                (size.inputs, size.choices) = (size.inputs * each, size.outputs.div_ceil(each))
            }
            None => allocator.kind = AllocatorKind::OUTPUT_FIRST,
        }
        let (blocks, numbers) = (&[Block { size, seed }], queues.number(inputs, 0));
        let switch_allocator =
            AllocationUnit::with_priorities(&allocator, blocks, design.priorities, numbers)
                .at_crosspoints(read_ports.is_none());
        Self {
            inputs: InputUnits::new(placed).finding_ages_of(inputs * outputs),
            queues,
            switch_allocator,
            crossbar: crossbar.reading_queues(read_ports.map_or(0, |_| size.inputs), size.choices),
            outputs: OutputUnits::new(placed),
            stores_packets: design.switching.stores_packets(),
            read_ports,
        }
    }

    /// The output of an input's front flit, and whether its queue has room.
    #[inline(always)]
    fn heading(&self, input: usize, lookup: Lookup) -> (Port, bool) {
        let route = || self.inputs.route(input, lookup).output;
        let (output, needed) = match self.inputs.held(input) {
            Some((output, _)) => (output, 1),
            None if self.stores_packets => (route(), self.inputs.length(input, lookup)),
            None => (route(), 1),
        };
        let used = self.queues.fifos.count(self.queues.number(input, output));
        (output, needed <= self.queues.depth - used)
    }

    fn steer(&self, lookup: Lookup, Wires { ready, transfers, .. }: &mut Wires) -> Steered {
        let mut steered = Steered::new();
        for input in ready.ones() {
            let (output, has_room) = self.heading(input, lookup);
            if has_room {
                transfers.hold(Hold { queue: input, output, vc: 0, cycles: 0 });
                steered
                    .push((self.queues.number(input, output), self.inputs.read(transfers, input)));
            } else {
                transfers.stalls.count(Cause::NoCredit, self.inputs.holds_several_packets(input));
            }
        }
        steered
    }

    /// A queue's request for the crossbar, or why it can make none.
    fn request(&self, queue: usize, front: Flit, lookup: Lookup) -> Result<Request, Cause> {
        let (input, output) = self.queues.pair(queue);
        let free = self.outputs.free(output);
        if front.is_head()
            && self.outputs.with_room(output, free, || lookup.header(front).length) == 0
        {
            return Err(if free == 0 { Cause::NoChannel } else { Cause::NoCredit });
        }
        if !self.outputs.can_send(output, 0, lookup.now) {
            return Err(self.outputs.why_not_sent(output, 0, lookup.now));
        }
        let (input, choice) = match self.read_ports {
            None => (input, 0),
            Some(each) => (input * each + output % each, output / each),
        };
        Ok(Request { input, choice, ..Request::new(queue, output) })
    }
}

impl Logic for VoqSwitch {
    type Next = Next;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Next {
        let (steered, mut heads) = (self.steer(lookup, wires), Vec::new());
        let front = |queue| self.queues.front(queue, &steered);
        let Wires { flits, transfers, .. } = wires;
        for &queue in &self.queues.ready(&steered, lookup) {
            if self.queues.gate.remembers() && front(queue).is_head() {
                heads.push(queue);
            }
            match self.request(queue, front(queue), lookup) {
                Ok(request) => flits.requests.push(request),
                Err(cause) => transfers.stalls.count(cause, false),
            }
        }
        let requests = flits.requests.len();
        self.switch_allocator.allocate(flits, lookup, front);
        transfers.stalls.lost_arbitration += (requests - flits.grants().len()) as u64;
        self.switch_allocator.keep_outputs(flits, |grant| !front(grant.queue as usize).is_tail());
        for grant in flits.grants() {
            self.crossbar.send(transfers, front(grant.queue as usize), grant.port);
        }
        Next { steered, heads }
    }

    fn commit(&mut self, Next { steered, heads }: Next, wires: &Wires) {
        let PairQueues { fifos, gate, .. } = &mut self.queues;
        let granted = || wires.flits.grants().iter().map(|grant| grant.queue as usize);
        heads.into_iter().for_each(|queue| gate.note(queue, granted().all(|it| it != queue)));
        steered.iter().for_each(|&(queue, flit)| fifos.push(queue, flit));
        granted().for_each(|queue| _ = fifos.pop(queue));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let Self { inputs, queues, outputs, .. } = self;
        let here = |queue| Obstacles::from_elem(Obstacle::Here(queues.name(queue)), 1);
        for input in inputs.ready(view) {
            if let (output, false) = self.heading(input, view.lookup) {
                stalled(inputs.name(input), here(queues.number(input, output)));
            }
        }
        let plans = view.design.crossbar_outputs(view.ports);
        let mut holders = vec![None; plans.len()];
        for queue in queues.fifos.occupied().ones().filter(|&it| !queues.fifos.front(it).is_head())
        {
            holders[usize::from(queues.pair(queue).1)] = Some(queue);
        }
        for queue in queues.ready(&Steered::new(), view.lookup) {
            let (output, front) = (queues.pair(queue).1, queues.fifos.front(queue));
            let (plan, length) = (&plans[usize::from(output)], || view.lookup.header(front).length);
            let obstacles = if front.is_head() && outputs.free(output) == 0 {
                holders[usize::from(output)].map(here)
            } else if front.is_head() && outputs.with_room(output, 1, length) == 0 {
                Some(outputs.beyond(output, 0, plan))
            } else {
                outputs.beyond_if_full(output, 0, plan)
            };
            obstacles.into_iter().for_each(|obstacles| stalled(queues.name(queue), obstacles));
        }
    }
}
