//! What a sender knows of the virtual channels beyond its outputs.

use super::site::LinkPlan;
use crate::base::mask::low_bits;
use crate::base::{Channel, Cycle, Port};
use crate::component::credit_counter::CreditCounter;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::pacer::Pacer;

/// For each channel of each output: whether a packet holds it, and its credits.
#[derive(Debug, Clone)]
pub struct OutputChannels {
    /// A mask for each output. A channel that its link does not have is never free.
    free: Box<[u64]>,
    credits: Box<[CreditCounter]>,
    /// One for each output, or none if every output can take a flit in every cycle.
    pacers: Box<[Pacer]>,
    channels: u8,
}

impl OutputChannels {
    pub fn new(outputs: &[LinkPlan], channels: u8) -> Self {
        let counters = |plan: &LinkPlan| {
            std::iter::repeat_n(CreditCounter::new(plan.credits), channels.into())
        };
        let mut credits = Vec::with_capacity(outputs.len() * usize::from(channels));
        credits.extend(outputs.iter().flat_map(counters));
        let free = outputs.iter().map(|plan| low_bits(plan.link.channels)).collect();
        let paced = outputs.iter().any(|plan| plan.link.beats > 1);
        let pacers = outputs.iter().filter(|_| paced).map(|plan| Pacer::new(plan.link.beats));
        Self { free, credits: credits.into(), pacers: pacers.collect(), channels }
    }

    /// Numbers the channels of all outputs.
    #[inline(always)]
    pub fn index(&self, output: Port, channel: Channel) -> usize {
        usize::from(output) * usize::from(self.channels) + usize::from(channel)
    }

    #[inline(always)]
    pub fn free(&self, output: Port) -> u64 {
        self.free[usize::from(output)]
    }

    #[inline(always)]
    pub fn credits(&self, output: Port, channel: Channel) -> CreditCounter {
        self.credits[self.index(output, channel)]
    }

    #[inline(always)]
    pub fn can_send(&self, output: Port, channel: Channel, now: Cycle) -> bool {
        self.credits(output, channel).has_credit()
            && self.pacers.get(usize::from(output)).is_none_or(|pacer| pacer.is_ready(now))
    }

    /// The clock edge at which a packet takes a channel.
    #[inline(always)]
    pub fn claim(&mut self, output: Port, channel: Channel) {
        self.free[usize::from(output)] &= !(1 << channel);
    }

    /// The clock edge at which a flit is granted a channel. A tail gives the channel up.
    #[inline(always)]
    pub fn spend(&mut self, output: Port, channel: Channel, is_tail: bool, now: Cycle) {
        if let Some(pacer) = self.pacers.get_mut(usize::from(output)) {
            pacer.send(now);
        }
        self.credits[self.index(output, channel)].spend();
        self.free[usize::from(output)] |= u64::from(is_tail) << channel;
    }

    /// The clock edge at which a credit comes back.
    #[inline(always)]
    pub fn refund(&mut self, output: Port, channel: Channel) {
        self.credits[self.index(output, channel)].refund();
    }

    pub fn describe(&self, reader: &mut dyn Reader, output: Port, plan: &LinkPlan, now: Cycle) {
        if let Some(pacer) = self.pacers.get(usize::from(output)) {
            pacer.describe(reader, now);
        }
        for channel in 0..plan.link.channels {
            reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                reader.register("held", 1u32, || Value::Number(!self.free(output) >> channel & 1));
                self.credits(output, channel).describe(reader, plan.credits);
            });
        }
    }
}
