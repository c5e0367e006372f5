//! What a sender knows of the virtual channels beyond its outputs.

use super::site::LinkPlan;
use crate::base::mask::low_bits;
use crate::base::{Channel, Port};
use crate::component::credit_counter::CreditCounter;
use crate::component::describe::{Cell, Reader, Value};

/// For each channel of each output: whether a packet holds it, and its credits.
#[derive(Debug, Clone)]
pub struct OutputChannels {
    /// A mask for each output. A channel that its link does not have is never free.
    free: Box<[u64]>,
    credits: Box<[CreditCounter]>,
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
        Self { free, credits: credits.into(), channels }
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

    /// The clock edge at which a packet takes a channel.
    #[inline(always)]
    pub fn claim(&mut self, output: Port, channel: Channel) {
        self.free[usize::from(output)] &= !(1 << channel);
    }

    /// The clock edge at which a flit is granted a channel. A tail gives the channel up.
    #[inline(always)]
    pub fn spend(&mut self, output: Port, channel: Channel, is_tail: bool) {
        self.credits[self.index(output, channel)].spend();
        self.free[usize::from(output)] |= u64::from(is_tail) << channel;
    }

    /// The clock edge at which a credit comes back.
    #[inline(always)]
    pub fn refund(&mut self, output: Port, channel: Channel) {
        self.credits[self.index(output, channel)].refund();
    }

    pub fn describe(&self, reader: &mut dyn Reader, output: Port, plan: &LinkPlan) {
        for channel in 0..plan.link.channels {
            reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                reader.register("held", 1u32, || Value::Number(!self.free(output) >> channel & 1));
                self.credits(output, channel).describe(reader, plan.credits);
            });
        }
    }
}
