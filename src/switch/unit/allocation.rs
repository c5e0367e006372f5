//! VC allocation and switch allocation. RTL: `flitwise_allocator`, behind `flitwise_precedence`.

use crate::base::bits_for;
use crate::base::flit::Flit;
use crate::component::allocator::{Allocator, AllocatorDesign, Block, Matching, Request, Size};
use crate::component::cost::logic::*;
use crate::component::cost::{Contents, Context, Event, Joint, Price, Step};
use crate::component::describe::{Cell, Name, Reader, Shown, Value};
use crate::component::priority_mask::{Priorities, PriorityMask, Urgency};
use crate::switch::lookup::Lookup;
use crate::switch::structure::Part;
use crate::switch::view::View;
use crate::switch::wires::Wires;

/// An allocator, behind a priority mask if some requests outrank others.
///
/// One that grants whole packets works on [`Wires::heads`], and any other on [`Wires::flits`].
#[derive(Debug, Clone)]
pub struct AllocationUnit {
    mask: Option<Box<PriorityMask>>,
    allocator: Box<dyn Allocator>,
    size: Size,
    /// `None` if it works beside another stage.
    cycles: Option<u8>,
    per_packet: bool,
    reads_age: bool,
    is_at_crosspoints: bool,
}

impl AllocationUnit {
    /// One without priorities, whose arbiters take their seeds from `seed` upwards.
    pub fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        Self::with_priorities(design, &[Block { size, seed }], Priorities::default(), 0)
    }

    /// One with a block for each switch that it serves, and a mask for some priorities among a
    /// number of `queues`.
    pub fn with_priorities(
        design: &AllocatorDesign,
        blocks: &[Block],
        priorities: Priorities,
        queues: usize,
    ) -> Self {
        let size = Block::sum(blocks);
        Self {
            mask: PriorityMask::new(priorities, design.masking, size, queues).map(Box::new),
            allocator: design.build(blocks),
            size,
            cycles: Some(design.cycles),
            per_packet: design.per_packet,
            reads_age: design.reads_age(),
            is_at_crosspoints: false,
        }
    }

    /// Makes it work beside the next stage, so that it adds no clock edge of its own.
    pub fn beside_next_stage(self) -> Self {
        Self { cycles: None, ..self }
    }

    /// Gives it a requester at each crosspoint, which is wired straight to its output's arbiter. An
    /// input may then ask for several outputs, and win them all.
    pub fn at_crosspoints(self, is_at_crosspoints: bool) -> Self {
        Self { is_at_crosspoints, ..self }
    }

    /// Cuts the requests down to the grants. `front` gives the flit at the front of a queue.
    #[inline(always)]
    pub fn allocate(&self, matching: &mut Matching, lookup: Lookup, front: impl Fn(usize) -> Flit) {
        if self.reads_age {
            matching.all_mut().for_each(|it| it.age = lookup.age(front(it.queue as usize)));
        }
        if matching.has_heads() {
            matching.is_masked = self.mask.is_some();
            self.allocator.expand(matching);
        }
        if matching.requests.is_empty() {
            return;
        }
        if matching.is_checked && self.size.choices == 1 && !self.is_at_crosspoints {
            matching.check_inputs_differ(self.size.inputs);
        }
        if let Some(mask) = self.mask.as_ref().filter(|_| matching.requests.len() > 1) {
            mask.apply(matching, |queue| {
                let flit = front(queue);
                Urgency { class: lookup.header(flit).class, is_head: flit.is_head() }
            });
        }
        matching.inputs_differ |= self.size.choices == 1;
        self.allocator.allocate(matching);
    }

    /// Whether a request's packet has the first claim on its output.
    #[inline]
    pub fn is_holder(&self, request: Request) -> bool {
        self.mask.as_ref().is_some_and(|mask| mask.is_holder(request))
    }

    /// If packets have such claims, `keeps` says of each grant whether its packet keeps its own.
    #[inline(always)]
    pub fn keep_outputs(&self, matching: &mut Matching, keeps: impl Fn(&Request) -> bool) {
        if self.mask.as_ref().is_some_and(|mask| mask.holds_outputs()) {
            matching.holds.extend(matching.requests.iter().map(|grant| (*grant, keeps(grant))));
        }
    }

    #[inline]
    fn matching<'a>(&self, wires: &'a Wires) -> &'a Matching {
        if self.per_packet { &wires.heads } else { &wires.flits }
    }

    /// What lets a head ask for the switch in the cycle in which it wins one of `vcs` VCs, of
    /// `output_vcs` in all. RTL: in `flitwise_bidder`.
    fn onward_area(&self, vcs: f64, output_vcs: f64) -> f64 {
        if !self.per_packet || vcs == 1.0 || self.cycles.unwrap_or(0) > 0 {
            return 0.0;
        }
        let credit = selector(output_vcs) + selector(vcs);
        let requests = GATE * (output_vcs + output_vcs / vcs);
        credit + requests + log2(vcs) * MUX2
    }

    /// The logic that steers requests to the arbiters and grants back, and the allocator's own.
    fn price(&self, context: &Context, contents: Contents) -> Price {
        let [inputs, choices, outputs] =
            [self.size.inputs, self.size.choices, self.size.outputs].map(f64::from);
        // How many of an input's choices can ask for one output.
        let ways = if self.size.overlapping { choices } else { 1.0 };
        let age_bits = if contents.reads_age { context.format.stamp.into() } else { 0.0 };
        let own = self.allocator.cost(age_bits);
        let requests = if choices > 1.0 { outputs * ways * 2.0 * GATE } else { 0.0 };
        let grants = outputs * 2.0 * GATE + encoder(choices);
        // An output learns that it is taken, and the VC and tail mark of the flit that took it.
        let marks = if self.per_packet { 0.0 } else { GATE + 2.0 * GATE * (1.0 + log2(ways)) };
        let (steering, unshared) = match self.is_at_crosspoints {
            // Each output has its own ages, so the arbiters share no first round of comparisons.
            true => (0.0, (outputs - 1.0) * (inputs / 2.0).floor() * comparator(age_bits)),
            false => (2.0 * log2(outputs) + log2(ways), 0.0),
        };
        let onward = self.onward_area(choices, outputs);
        let area = inputs * (requests + grants + onward + outputs * marks) + own.area + unshared;
        let depth = contents.depth + steering + own.depth;
        let event = if self.per_packet { Event::Packet } else { Event::Flit };
        let joint = if self.cycles.is_some() { Joint::InLine } else { Joint::Beside };
        context
            .arbitration(area, inputs, event)
            .on_path(Step { joint, ..Step::arbitrating(depth, self.cycles.unwrap_or(0)) })
    }
}

impl Part for AllocationUnit {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        if let Some(mask) = &self.mask {
            mask.describe(reader, if self.per_packet { "vc_precedence" } else { "precedence" });
        }
        let [inputs, choices, outputs] =
            [self.size.inputs, self.size.choices, self.size.outputs].map(|it| it as usize);
        // A choice that is an output says nothing more.
        let vc = |it: &Request| {
            if self.size.overlapping || self.per_packet { it.choice as u8 } else { 0 }
        };
        let grant = |input| {
            let grant =
                self.matching(view.wires).grants().iter().find(|it| usize::from(it.input) == input);
            grant.map_or(Value::Idle, |it| Value::Target(it.port, vc(it)))
        };
        let price = |context: &Context, contents| self.price(context, contents);
        reader.instance(
            name,
            Cell::new(&price).showing(Shown::Ports).among_vcs(choices),
            |reader| {
                for input in 0..inputs {
                    reader.output(
                        ("grant", input),
                        1 + bits_for(outputs) + bits_for(choices),
                        || grant(input),
                    );
                    self.allocator.describe_input(reader, input);
                }
                self.allocator.describe(reader);
            },
        );
    }

    #[inline(always)]
    fn clock(&mut self, wires: &Wires) {
        let matching = self.matching(wires);
        if !matching.grants().is_empty() {
            self.allocator.commit(matching);
            self.mask.iter_mut().for_each(|mask| mask.commit(matching));
        }
    }
}
