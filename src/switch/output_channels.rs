//! What a sender knows of the virtual channels beyond its outputs.

use super::queue::{Obstacle, Obstacles};
use super::site::{Clearance, LinkPlan};
use super::stalls::Cause;
use crate::base::capacity::{Any, Capacity};
use crate::base::mask::{Fields, Mask, ones};
use crate::base::{Channel, Cycle, Port, rarely};
use crate::component::credit_counter::CreditCounter;
use crate::component::describe::{Cell, Reader};
use crate::component::link::FlowControl;
use crate::component::pacer::Pacer;

/// For each channel of each output: whether a packet holds it, and whether it has room.
#[derive(Debug, Clone)]
pub struct OutputChannels<C: Capacity = Any> {
    /// A power of two of bits for each output. A channel that its link does not have is never free.
    free: Mask<C>,
    credits: C::Array<CreditCounter<C::Count>>,
    /// One for each output, or none if a credit is all that any flit needs.
    rules: Box<[Rules]>,
    channels: u8,
    outputs: C::Fields,
}

#[derive(Debug, Clone, Copy)]
struct Rules {
    window: Window,
    capacity: u32,
    clearance: Clearance,
    pacer: Pacer,
}

/// How an output learns of room at its far end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Window {
    Credits,
    /// The last `shared` of a channel's credits each need a slot of the pool too.
    Pool {
        shared: u32,
        unused: u32,
    },
    /// The channels that were told to stop in a cycle.
    Stop {
        cycle: Cycle,
        channels: u64,
    },
    Open,
}

impl Rules {
    fn new(plan: &LinkPlan) -> Self {
        let window = match (plan.link.flow, plan.shared) {
            (FlowControl::Credits, 0) => Window::Credits,
            (FlowControl::Credits, shared) => Window::Pool { shared, unused: shared },
            (FlowControl::Stop, _) => Window::Stop { cycle: 0, channels: 0 },
            (FlowControl::Handshake | FlowControl::None, _) => Window::Open,
        };
        let pacer = Pacer::new(plan.link.beats, plan.turnaround);
        Self { window, capacity: plan.credits, clearance: plan.clearance, pacer }
    }

    fn are_needed(plan: &LinkPlan) -> bool {
        let usual = (Window::Credits, Clearance::Flit, 1, 0);
        (Self::new(plan).window, plan.clearance, plan.link.beats, plan.turnaround) != usual
    }
}

impl<C: Capacity> OutputChannels<C> {
    pub fn new(outputs: &[LinkPlan], channels: u8) -> Self {
        let counter =
            |index: usize| CreditCounter::new(outputs[index / usize::from(channels)].credits);
        let credits = (0..outputs.len() * usize::from(channels)).map(counter).collect();
        let fields = Fields::for_values(channels.into());
        let mut free = Mask::new(fields.number(outputs.len(), 0));
        for (output, plan) in outputs.iter().enumerate() {
            (0..plan.link.channels).for_each(|it| free.insert(fields.number(output, it.into())));
        }
        let ruled = Self::need_rules(outputs);
        let rules = outputs.iter().filter(|_| ruled).map(Rules::new).collect();
        Self { free, credits, rules, channels, outputs: fields.into() }
    }

    pub fn need_rules(outputs: &[LinkPlan]) -> bool {
        outputs.iter().any(Rules::are_needed)
    }

    /// Keeps each output's capacity, even where no rule needs it.
    pub fn counting(self, outputs: &[LinkPlan]) -> Self {
        Self { rules: outputs.iter().map(Rules::new).collect(), ..self }
    }

    /// Whether any flit needs more than a credit.
    #[inline(always)]
    pub fn have_rules(&self) -> bool {
        !C::IS_PLAIN && !self.rules.is_empty()
    }

    #[inline(always)]
    fn rules(&self, output: Port) -> Option<&Rules> {
        self.rules.get(usize::from(output)).filter(|_| !C::IS_PLAIN).inspect(|_| rarely())
    }

    /// Numbers the channels of all outputs.
    #[inline(always)]
    pub fn index(&self, output: Port, channel: Channel) -> usize {
        if C::IS_PLAIN {
            return self.bit(output, channel);
        }
        usize::from(output) * usize::from(self.channels) + usize::from(channel)
    }

    #[inline(always)]
    fn bit(&self, output: Port, channel: Channel) -> usize {
        C::fields(self.outputs).number(output.into(), 0) | usize::from(channel)
    }

    #[inline(always)]
    pub fn free(&self, output: Port) -> u64 {
        C::fields(self.outputs).get(self.free.word(self.bit(output, 0) / 64), output.into())
    }

    #[inline(always)]
    fn credits(&self, output: Port, channel: Channel) -> CreditCounter<C::Count> {
        self.credits[self.index(output, channel)]
    }

    /// As [`FifoBank::warm`](crate::component::fifo::FifoBank::warm).
    #[inline(always)]
    pub fn warm(&self) -> u32 {
        self.free(0) as u32 ^ self.credits(0, 0).count()
    }

    /// Of the first output, for a sender that has no other and needs no rules.
    #[inline(always)]
    pub fn counter(&self, channel: Channel) -> CreditCounter<C::Count> {
        self.credits(0, channel)
    }

    #[inline(always)]
    pub fn counter_mut(&mut self, channel: Channel) -> &mut CreditCounter<C::Count> {
        &mut self.credits[channel.into()]
    }

    /// The credits that an output's channels have spent, if they [count](Self::counting) them.
    pub fn claimed(&self, output: Port) -> u64 {
        let capacity = self.rules[usize::from(output)].capacity;
        (0..self.channels).map(|it| u64::from(capacity - self.credits(output, it).count())).sum()
    }

    /// The slots that a channel has free, without those of a pool.
    pub fn own_room(&self, output: Port, channel: Channel) -> u32 {
        let shared = match self.rules.get(usize::from(output)) {
            Some(&Rules { window: Window::Pool { shared, .. }, .. }) => shared,
            _ => 0,
        };
        self.credits(output, channel).count().saturating_sub(shared)
    }

    /// Those of some channels that have the clearance for a packet.
    #[inline]
    pub fn cleared(&self, output: Port, channels: u64, length: impl FnOnce() -> u32) -> u64 {
        let needed = match self.rules.get(usize::from(output)) {
            None | Some(Rules { clearance: Clearance::Flit, .. }) => return channels,
            Some(Rules { clearance: Clearance::Packet, capacity, .. }) => length().min(*capacity),
            Some(Rules { clearance: Clearance::Empty, capacity, .. }) => *capacity,
        };
        let has_room = |channel| self.credits(output, channel as Channel).count() >= needed;
        ones(channels).fold(0, |mask, channel| mask | u64::from(has_room(channel)) << channel)
    }

    #[inline(always)]
    fn has_room(&self, output: Port, channel: Channel, now: Cycle) -> bool {
        let credits = self.credits(output, channel);
        match self.rules(output).map(|rules| &rules.window) {
            None | Some(Window::Credits) => credits.has_credit(),
            Some(&Window::Pool { shared, unused }) => credits.count() > shared || unused > 0,
            Some(&Window::Stop { cycle, channels }) => cycle != now || channels >> channel & 1 == 0,
            Some(Window::Open) => true,
        }
    }

    #[inline(always)]
    pub fn can_send(&self, output: Port, channel: Channel, now: Cycle) -> bool {
        match self.rules(output) {
            None => self.credits(output, channel).has_credit(),
            Some(rules) => rules.pacer.is_ready(now) && self.has_room(output, channel, now),
        }
    }

    /// The clock edge at which a packet takes a channel.
    #[inline(always)]
    pub fn claim(&mut self, output: Port, channel: Channel) {
        self.free.remove_if(self.bit(output, channel), true);
    }

    /// The clock edge at which a flit is granted a channel. A tail gives the channel up.
    #[inline(always)]
    pub fn spend(&mut self, output: Port, channel: Channel, is_tail: bool, now: Cycle) {
        self.free.insert_if(self.bit(output, channel), is_tail);
        let index = self.index(output, channel);
        let credits = &mut self.credits[index];
        let Some(rules) = self.rules.get_mut(usize::from(output)).filter(|_| !C::IS_PLAIN) else {
            return credits.spend();
        };
        rarely();
        rules.pacer.send(now, is_tail);
        match &mut rules.window {
            Window::Credits => credits.spend(),
            Window::Pool { shared, unused } => {
                *unused -= u32::from(credits.count() <= *shared);
                credits.spend();
            }
            Window::Stop { .. } | Window::Open => {}
        }
    }

    /// The clock edge before cycle `now`, at which the backward wires name a channel.
    #[inline(always)]
    pub fn receive(&mut self, output: Port, channel: Channel, now: Cycle) {
        let index = self.index(output, channel);
        let credits = &mut self.credits[index];
        let Some(rules) = self.rules.get_mut(usize::from(output)).filter(|_| !C::IS_PLAIN) else {
            return credits.refund();
        };
        rarely();
        match &mut rules.window {
            Window::Credits => credits.refund(),
            Window::Pool { shared, unused } => {
                credits.refund();
                *unused += u32::from(credits.count() <= *shared);
            }
            Window::Stop { cycle, channels } => {
                *channels = if *cycle == now { *channels } else { 0 } | 1 << channel;
                *cycle = now;
            }
            Window::Open => {}
        }
    }

    /// Why a flit that holds its channel did not go.
    #[inline(always)]
    pub fn why_not_sent(&self, output: Port, channel: Channel, now: Cycle) -> Cause {
        if self.has_room(output, channel, now) { Cause::LostArbitration } else { Cause::NoCredit }
    }

    /// Why a head got none of the channels that its route allows.
    #[inline]
    pub fn why_not_taken(&self, output: Port, allowed: u64, length: u32, now: Cycle) -> Cause {
        let free = allowed & self.free(output);
        match ones(self.cleared(output, free, || length)).next() {
            Some(channel) => self.why_not_sent(output, channel as Channel, now),
            None if free == 0 => Cause::NoChannel,
            None => Cause::NoCredit,
        }
    }

    /// The queues of which one must move before a channel has more room.
    pub fn beyond(&self, output: Port, channel: Channel, plan: &LinkPlan) -> Obstacles {
        let claimed = |channel| plan.credits - self.credits(output, channel).count();
        let in_pool = |other: &Channel| claimed(*other) + plan.shared > plan.credits;
        let channels = (0..plan.link.channels).filter(|other| *other == channel || in_pool(other));
        channels
            .map(|channel| Obstacle::Beyond { output, channel, claimed: claimed(channel) })
            .collect()
    }

    /// Those, if it may have no room for a flit. Only the link can tell whether a stop will last.
    pub fn beyond_if_full(
        &self,
        output: Port,
        channel: Channel,
        plan: &LinkPlan,
    ) -> Option<Obstacles> {
        let may_be_full = plan.link.flow == FlowControl::Stop || !self.has_room(output, channel, 0);
        may_be_full.then(|| self.beyond(output, channel, plan))
    }

    pub fn describe(&self, reader: &mut dyn Reader, output: Port, plan: &LinkPlan, now: Cycle) {
        self.describe_link(reader, output, plan, now);
        for channel in 0..plan.link.channels {
            reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                self.describe_holding(reader, output, channel);
                self.describe_room(reader, (output, channel), plan, now);
            });
        }
    }

    /// What the channels of an output have in common.
    pub fn describe_link(
        &self,
        reader: &mut dyn Reader,
        output: Port,
        plan: &LinkPlan,
        now: Cycle,
    ) {
        let Some(Rules { pacer, window, .. }) = self.rules.get(usize::from(output)) else { return };
        pacer.describe(reader, now);
        if let Window::Pool { unused, .. } = *window {
            <CreditCounter>::new(unused).describe(reader, plan.shared);
        }
    }

    pub fn describe_holding(&self, reader: &mut dyn Reader, output: Port, channel: Channel) {
        reader.register("held", 1u32, || (self.free(output) >> channel & 1 == 0).into());
    }

    pub fn describe_room(
        &self,
        reader: &mut dyn Reader,
        (output, channel): (Port, Channel),
        plan: &LinkPlan,
        now: Cycle,
    ) {
        let stopped = || (!self.has_room(output, channel, now)).into();
        match plan.link.flow {
            FlowControl::Credits => self.credits(output, channel).describe(reader, plan.credits),
            FlowControl::Stop => reader.register("stopped", 1u32, stopped),
            FlowControl::Handshake | FlowControl::None => {}
        }
    }
}
