//! The virtual-channel router.
//!
//! ```text
//!                        head ┌──────────────┐      ┌──────────────────┐
//!                     ┌───────► vc_allocator ├──────► switch_allocator │
//!                     │       └──────▲───────┘      └───▲─────────┬────┘
//!               ┌─────┴──┐      free │ ┌─────────┐      │ credit  │ grant
//!    flit in ───► inputs │           └─┤ outputs ├──────┘         │
//! credit out ◄──┤        │             └────▲────┘           ┌────▼─────┐
//!               └─────┬──┘        credit in ┘                │ crossbar ├──► flit out
//!                     └──────────────────────────────────────►          │
//!                                                            └──────────┘
//! ```
//!
//! A head at the front of its queue is routed, requests an output VC, and holds that VC until its
//! tail leaves. Each flit then requests the crossbar when the VC has a credit. With speed-up, a
//! flit's VC picks among its input's crossbar ports, and its input among its output's, each by the
//! remainder.

use crate::kit::*;

structure! {
    pub struct VcRouter {
        inputs: InputUnits,
        /// Without one there is a single VC, which a head takes by winning the switch.
        vc_allocator: Option<AllocationUnit>,
        switch_allocator: AllocationUnit,
        crossbar: SwitchTraversal,
        outputs: OutputUnits,
    }
    parameters {
        priorities: Priorities,
        vc_allocator_cycles: u8,
        read_ports: u16,
        write_ports: u16,
    }
}

impl VcRouter {
    pub fn new(placed @ Placed { design, ports, .. }: Placed) -> Self {
        let (units, priorities) = (InputUnits::new(placed), design.priorities);
        let [vcs, read_ports, write_ports] =
            [design.channels().into(), design.read_ports(), design.write_ports(ports)]
                .map(|count| count as u32);
        // The switch allocator matches the crossbar's ports, and has the first seeds.
        let blocks = |Member { inputs, outputs, seed }| {
            let ports = Size {
                inputs: inputs * read_ports,
                choices: vcs.div_ceil(read_ports),
                outputs: outputs * write_ports,
                overlapping: vcs > read_ports,
            };
            let size = Size {
                inputs: inputs * vcs,
                choices: vcs,
                outputs: outputs * vcs,
                overlapping: false,
            };
            let later = seed.wrapping_add(ports.inputs + ports.outputs);
            (Block { size: ports, seed }, Block { size, seed: later })
        };
        let (of_ports, of_vcs): (Vec<_>, Vec<_>) = placed.members().map(blocks).unzip();
        let queues = units.queue_numbers();
        let switch_allocator = AllocationUnit::with_priorities(
            &design.switch_allocator,
            &of_ports,
            priorities,
            queues,
        );
        let vc_allocator = design.vc_allocator.as_ref().map(|allocator| {
            // A head's requests are all of one class, so nothing tells those of one pair apart.
            let top_class =
                if allocator.masking == Masking::InPairs { 0 } else { priorities.top_class };
            let by_class = Priorities { top_class, ..Priorities::default() };
            let unit = AllocationUnit::with_priorities(allocator, &of_vcs, by_class, queues);
            if priorities.speculative { unit.beside_next_stage() } else { unit }
        });

        Self {
            inputs: units,
            vc_allocator,
            switch_allocator,
            crossbar: SwitchTraversal::new(placed, of_ports[0].size.inputs as usize)
                .reading_inputs(),
            outputs: OutputUnits::new(placed),
            priorities,
            vc_allocator_cycles: design.vc_allocator.map_or(0, |allocator| allocator.cycles),
            read_ports: read_ports as u16,
            write_ports: write_ports as u16,
        }
    }

    /// A queue's request for the crossbar.
    #[inline(always)]
    fn crossing(&self, queue: usize, port: Port) -> Request {
        let (input, vc) = self.inputs.place(queue);
        Request { input, choice: vc.into(), ..Request::new(queue, port) }
    }

    /// That request as it reaches the crossbar's own ports.
    #[inline(always)]
    fn with_speedup(
        &self,
        request @ Request { input, choice, port, .. }: Request,
        lookup: Lookup,
    ) -> Request {
        Request {
            input: input * self.read_ports + choice % self.read_ports,
            choice: choice / self.read_ports,
            output: port * self.write_ports + lookup.own_input(input) % self.write_ports,
            ..request
        }
    }

    /// A flit whose packet has an output VC requests the crossbar if that VC has a credit.
    #[inline(always)]
    fn request_switch(
        &self,
        queue: usize,
        (output, vc): (Port, Vc),
        lookup: Lookup,
        flits: &mut Matching,
    ) {
        let request = Request { vc, ..self.crossing(queue, output) };
        // In BookSim's router a holder without a credit still wins, and wastes the cycle.
        let is_null_request = || {
            self.priorities.booksim.releases_at_gap
                && self.switch_allocator.is_holder(self.with_speedup(request, lookup))
        };
        if self.outputs.can_send(output, vc, lookup.now) || is_null_request() {
            flits.requests.push(request);
        }
    }

    /// A head requests each output VC that it could take and, if it speculates, the crossbar too.
    #[inline(always)]
    fn request_vc(
        &self,
        queue: usize,
        lookup: Lookup,
        heads: &mut Matching,
        flits: &mut Matching,
        transfers: &mut Transfers,
    ) {
        let Route { output: port, channels } =
            self.inputs.select_route(queue, &self.outputs, lookup, transfers);
        if self.vc_allocator.is_none() {
            if channels != 0 {
                self.request_switch(queue, (port, 0), lookup, flits);
            }
            return;
        }
        let (input, vc) = self.inputs.place(queue);
        let [input, output] =
            [(input, vc), (port, 0)].map(|(port, vc)| self.outputs.index(port, vc) as u16);
        heads.request_any(Request { input, output, ..Request::new(queue, port) }, channels);
        let may_speculate = |vc| {
            !self.priorities.booksim.speculation_needs_credit
                || self.outputs.can_send(port, vc as Vc, lookup.now)
        };
        if self.priorities.speculative && ones(channels).any(may_speculate) {
            flits.requests.push(Request { is_speculative: true, ..self.crossing(queue, port) });
        }
    }

    #[inline(never)]
    fn request(&self, lookup: Lookup, Wires { ready, heads, flits, transfers, .. }: &mut Wires) {
        for queue in ready.ones() {
            match self.inputs.held(queue) {
                Some(target) => self.request_switch(queue, target, lookup, flits),
                None => self.request_vc(queue, lookup, heads, flits, transfers),
            }
        }
    }

    #[inline(never)]
    fn allocate_vcs(&self, lookup: Lookup, Wires { heads, flits, transfers, .. }: &mut Wires) {
        let Some(vc_allocator) = &self.vc_allocator else { return };
        vc_allocator.allocate(heads, lookup, |queue| self.inputs.front(queue));
        for grant in heads.grants() {
            let (queue, output, vc) = (grant.queue as usize, grant.port, grant.choice as Vc);
            self.inputs
                .acquire(transfers, Hold { queue, output, vc, cycles: self.vc_allocator_cycles });
            if self.vc_allocator_cycles == 0 {
                self.request_switch(queue, (output, vc), lookup, flits);
            }
        }
    }

    #[inline(never)]
    fn allocate_switch(&self, lookup: Lookup, flits: &mut Matching) {
        if (self.read_ports, self.write_ports) != (1, 1) {
            flits.requests.iter_mut().for_each(|it| *it = self.with_speedup(*it, lookup));
        }
        self.switch_allocator.allocate(flits, lookup, |queue| self.inputs.front(queue));
    }

    /// The output VC on which a grant's flit leaves. Speculation fails if the head got no VC, or one
    /// that has no credit, and so does a null request.
    #[inline(always)]
    fn confirm(&self, grant: &Request, now: Cycle, transfers: &Transfers) -> Option<Vc> {
        if !grant.is_speculative && !self.priorities.booksim.releases_at_gap {
            return Some(grant.vc);
        }
        let queue = grant.queue as usize;
        let (output, vc) = self.inputs.held(queue).or_else(|| transfers.acquired_by(queue))?;
        self.outputs.can_send(output, vc, now).then_some(vc)
    }

    /// Sends the flits that have won the switch.
    #[inline(never)]
    fn traverse(&self, now: Cycle, Wires { flits, transfers, .. }: &mut Wires) {
        let releases_at_gap = self.priorities.booksim.releases_at_gap;
        if self.vc_allocator.is_none() {
            for (queue, output) in flits.grants().iter().map(|it| (it.queue as usize, it.port)) {
                if self.inputs.held(queue).is_none() {
                    self.inputs.acquire(transfers, Hold { queue, output, vc: 0, cycles: 0 });
                }
            }
        }
        self.switch_allocator.keep_outputs(flits, |grant| {
            let queue = grant.queue as usize;
            let is_at_gap = releases_at_gap && self.inputs.count(queue) == 1;
            !self.inputs.front(queue).is_tail()
                && !is_at_gap
                && self.confirm(grant, now, transfers).is_some()
        });
        let used = match self.priorities.speculative || releases_at_gap {
            true => flits.confirmed(|grant| self.confirm(grant, now, transfers)),
            false => flits.grants(),
        };
        self.inputs.read_granted(transfers, used);
        self.crossbar.send_granted(transfers, used, |queue| self.inputs.front(queue));
    }

    #[inline(always)]
    fn why_stalled(&self, queue: usize, lookup: Lookup) -> Cause {
        match self.inputs.held(queue) {
            None if self.vc_allocator.is_some() && self.outputs.need_only_credits() => {
                Cause::NoChannel
            }
            _ => self.inputs.why_stalled(queue, &self.outputs, lookup),
        }
    }
}

impl Logic for VcRouter {
    type Next = ();

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.request(lookup, wires);
        self.allocate_vcs(lookup, wires);
        self.allocate_switch(lookup, &mut wires.flits);
        self.traverse(lookup.now, wires);
        self.inputs.count_stalls(wires, |queue| self.why_stalled(queue, lookup));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        self.inputs.obstacles(&self.outputs, view, stalled);
    }
}
