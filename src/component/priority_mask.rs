//! The priority mask, which lets only the most urgent requests reach an allocator.
//! RTL: `flitwise_precedence`.

use super::allocator::{Matching, Request, Size};
use super::cost::logic::*;
use super::cost::{Context, Event, Joint, Price, Step};
use super::describe::{Cell, Reader, Value};
use crate::base::bits_for;

/// What makes one request outrank another. Of those that apply, the first decides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Priorities {
    /// A packet that has begun to cross keeps the first claim on its output until its tail.
    pub hold_for_packet: bool,
    /// A speculative request, of a head that has no output VC yet, gives way to the others.
    pub speculative: bool,
    /// A higher class goes first, up to this one.
    pub top_class: u8,
    /// A flit that follows a head goes before a head.
    pub body_first: bool,
    /// Variations that exist to match BookSim.
    pub booksim: BookSimPriorities,
}

/// The ways in which BookSim's router departs from the plain [`Priorities`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BookSimPriorities {
    /// A packet loses its hold when it has no flit or no credit, and the latter costs a cycle.
    pub releases_at_gap: bool,
    /// Speculative requests give way in each arbiter, and not in the mask before the allocator.
    pub speculation_in_arbiters: bool,
    /// A head speculates only if an output VC that it may take has a credit.
    pub speculation_needs_credit: bool,
}

impl Priorities {
    /// The bits of a priority that come from the request's flit.
    pub(crate) fn flit_bits(self) -> u32 {
        let flags = u32::from(self.speculative) + u32::from(self.body_first);
        flags + bits_for(usize::from(self.top_class) + 1)
    }
}

/// Where an allocator lets the higher priority go first. A holder always does so before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    /// At each input and then at each output, before the allocator.
    Before,
    /// In each arbiter of a separable allocator.
    InArbiters,
    /// Only among an input's requests for one output, so that the matching is blind to priorities.
    InPairs,
    /// A wavefront makes a wave for each priority and, if its arbiters read ages, for each age.
    InWaves,
}

impl Masking {
    /// As a netlist names them.
    pub const NAMED: [(&str, Self); 4] = [
        ("before", Self::Before),
        ("in-arbiters", Self::InArbiters),
        ("in-pairs", Self::InPairs),
        ("in-waves", Self::InWaves),
    ];
}

/// What a request's priority depends on.
#[derive(Debug, Clone, Copy)]
pub struct Urgency {
    /// The class of its packet.
    pub class: u8,
    /// Whether its flit is a head.
    pub is_head: bool,
}

/// Keeps the requests of the highest priority at each input and, of those, at each output.
#[derive(Debug, Clone)]
pub struct PriorityMask {
    priorities: Priorities,
    masking: Masking,
    size: Size,
    /// How many queues can make requests.
    queues: usize,
    /// If packets hold the switch: the queue that holds each output.
    holders: Box<[Option<u32>]>,
}

/// The bits of a priority, below which are the class and whether the flit follows a head.
const HOLDS: u16 = 1 << 10;
const NON_SPECULATIVE: u16 = 1 << 9;

impl PriorityMask {
    /// `None` if all requests are alike.
    pub fn new(
        priorities: Priorities,
        masking: Masking,
        size: Size,
        queues: usize,
    ) -> Option<Self> {
        let holders =
            vec![None; if priorities.hold_for_packet { size.outputs as usize } else { 0 }];
        (priorities != Priorities::default()).then(|| Self {
            priorities,
            masking,
            size,
            queues,
            holders: holders.into(),
        })
    }

    /// Whether the request's packet holds its output.
    #[inline]
    pub fn is_holder(&self, request: Request) -> bool {
        self.holders.get(usize::from(request.output)) == Some(&Some(request.queue))
    }

    #[inline(always)]
    fn priority(&self, request: &Request, urgency: impl Fn(usize) -> Urgency) -> u16 {
        let Priorities { top_class, body_first, .. } = self.priorities;
        let of_flit = (top_class > 0 || body_first).then(|| urgency(request.queue as usize));
        (u16::from(self.is_holder(*request)) * HOLDS)
            | (u16::from(!request.is_speculative) * NON_SPECULATIVE)
            | of_flit.map_or(0, |it| {
                u16::from(it.class.min(top_class)) << 1 | u16::from(body_first && !it.is_head)
            })
    }

    /// The bits of a priority that are left to the allocator.
    fn for_allocator(&self) -> u16 {
        match self.masking {
            Masking::InArbiters | Masking::InWaves => !HOLDS,
            _ => u16::from(self.priorities.booksim.speculation_in_arbiters) * NON_SPECULATIVE,
        }
    }

    /// Removes the requests that are outranked, and gives the rest their priorities. `urgency`
    /// gives that of a queue's front flit.
    #[inline(never)]
    pub fn apply(&self, matching: &mut Matching, urgency: impl Fn(usize) -> Urgency) {
        let (left, mut in_any, mut in_all) = (self.for_allocator(), 0, u16::MAX);
        for request in &mut matching.requests {
            request.priority = self.priority(request, &urgency);
            (in_any, in_all) = (in_any | request.priority, in_all & request.priority);
        }
        if (in_any ^ in_all) & !left != 0 {
            let at_ports = if self.masking == Masking::InPairs { HOLDS } else { u16::MAX } & !left;
            if self.size.choices > 1 && !matching.inputs_differ {
                matching
                    .keep_best(self.size.inputs, |it| (it.input.into(), it.priority & at_ports));
            }
            matching.keep_best(self.size.outputs, |it| (it.output.into(), it.priority & at_ports));
            if self.masking == Masking::InPairs && self.size.overlapping {
                matching.keep_best_of_each_pair(self.size.inputs);
            }
        }
        if in_any & !left != 0 {
            matching.requests.iter_mut().for_each(|it| it.priority &= left);
        }
        matching.priority_bits = (in_any ^ in_all) & left;
    }

    /// The clock edge, at which each granted queue keeps its output or gives it up.
    pub fn commit(&mut self, matching: &Matching) {
        for &(grant, keeps) in &matching.holds {
            let holder = &mut self.holders[usize::from(grant.output)];
            if holder.is_none_or(|queue| queue == grant.queue) {
                *holder = keeps.then_some(grant.queue);
            }
        }
    }

    /// Whether it must be told which grants keep their outputs.
    pub fn holds_outputs(&self) -> bool {
        self.priorities.hold_for_packet
    }

    /// Describes it as the instance `name`.
    pub fn describe(&self, reader: &mut dyn Reader, name: &str) {
        reader.instance(name, Cell::new(&|context, _| self.price(context)), |reader| {
            for (output, holder) in self.holders.iter().enumerate() {
                reader.register(("held", output), 1u32, || holder.is_some().into());
                let queue = || holder.map_or(Value::Idle, |it| Value::Number(it.into()));
                reader.register(("holder", output), bits_for(self.queues), queue);
            }
        });
    }

    /// For each bit of a priority, a request drops out if a rival has the bit and it has not: first
    /// at its input, then at its output.
    fn price(&self, context: &Context) -> Price {
        let Size { inputs, choices, outputs, overlapping } = self.size;
        let [inputs, choices, outputs] = [inputs, choices, outputs].map(f64::from);
        let holds = self.holds_outputs();
        let (requesters, bits) =
            (inputs * choices, f64::from(u32::from(holds) + self.priorities.flit_bits()));
        let rivals = if overlapping { requesters } else { inputs };
        let at_inputs = if choices > 1.0 { requesters } else { 0.0 };
        let masks = (at_inputs + outputs * rivals) * (bits * 3.0 * GATE + GATE);
        let holder = encoder(rivals) + decoder(rivals) + 2.0 * selector(rivals);
        let holders = outputs * (holder + (1.0 + log2(requesters)) * MUX2);
        let round = |rivals: f64| if rivals > 1.0 { 2.0 + log2(rivals) } else { 0.0 };
        let depth = bits * (round(choices) + round(rivals));
        context
            .arbitration(masks + if holds { holders } else { 0.0 }, inputs, Event::Flit)
            .on_path(Step { joint: Joint::Filter, ..Step::new(depth, 0) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of three heads of classes 0, 1 and 2.
    fn survivors(mask: &PriorityMask) -> Vec<u16> {
        let mut matching = Matching::default();
        matching.requests.extend([0, 1, 2].map(|input| Request::new(input, 0)));
        let urgency = |queue| Urgency { class: queue as u8, is_head: true };
        mask.apply(&mut matching, urgency);
        matching.requests.iter().map(|it| it.input).collect()
    }

    fn cross(mask: &mut PriorityMask, input: usize, keeps: bool) {
        let mut matching = Matching::default();
        matching.holds.push((Request::new(input, 0), keeps));
        mask.commit(&matching);
    }

    #[test]
    fn a_holder_outranks_any_class_until_its_tail() {
        let priorities =
            Priorities { hold_for_packet: true, top_class: 1, ..Priorities::default() };
        let mut mask =
            PriorityMask::new(priorities, Masking::Before, Size::of_ports(3, 1), 3).unwrap();
        assert_eq!(survivors(&mask), [1, 2]);
        cross(&mut mask, 0, true);
        cross(&mut mask, 1, false);
        assert_eq!(survivors(&mask), [0]);
        cross(&mut mask, 0, false);
        assert_eq!(survivors(&mask), [1, 2]);
    }
}
