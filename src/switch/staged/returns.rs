//! What tells senders of freed slots, where one credit for each grant will not do.

use crate::base::mask::{Mask, ones};
use crate::base::{Channel, Port, bits_for};
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::link::FlowControl;
use crate::switch::design::SwitchDesign;
use crate::switch::io::Pins;
use crate::switch::site::{LinkPlan, Site};
use crate::switch::view::View;

/// A counter for each lane.
///
/// Under stop wires it counts the slots in use, and its wire is high while the rest could not take
/// a round trip of flits. Under credits it counts those that are owed, of which a link carries one
/// a cycle, the lowest channel's first.
#[derive(Debug, Clone)]
pub struct Returns {
    /// The slots that have been granted away and are still being read.
    pub releasing: Delay<(Port, Channel)>,
    counts: Box<[u32]>,
    /// For each input, the channels that have something to signal.
    signalling: Box<[u64]>,
    /// The inputs that have such a channel.
    active: Mask,
    plans: Box<[LinkPlan]>,
    channels: usize,
}

impl Returns {
    pub fn is_needed(design: &SwitchDesign, site: &Site) -> bool {
        design.queues_credits() || site.inputs.iter().any(|it| it.link.flow == FlowControl::Stop)
    }

    pub fn new(design: &SwitchDesign, site: &Site) -> Self {
        let (inputs, channels) = (site.inputs.len(), usize::from(design.channels()));
        Self {
            releasing: Delay::new(design.release_cycles()),
            counts: vec![0; inputs * channels].into(),
            signalling: vec![0; inputs].into(),
            active: Mask::new(inputs),
            plans: site.inputs.as_slice().into(),
            channels,
        }
    }

    fn stops(&self, input: usize) -> bool {
        self.plans[input].link.flow == FlowControl::Stop
    }

    #[inline(always)]
    fn count(&mut self, input: usize, channel: usize, change: i32) {
        let count = &mut self.counts[input * self.channels + channel];
        *count = count.wrapping_add_signed(change);
        let count = *count;
        let signals =
            if self.stops(input) { self.plans[input].must_stop(count) } else { count > 0 };
        let channels = &mut self.signalling[input];
        *channels = *channels & !(1 << channel) | u64::from(signals) << channel;
        self.active.set(input, *channels != 0);
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.releasing.is_empty() && self.active.is_empty()
    }

    pub fn arrived(&mut self, input: Port, channel: Channel) {
        if self.stops(input.into()) {
            self.count(input.into(), channel.into(), 1);
        }
    }

    /// An edge of the core's clock.
    #[inline]
    pub fn clock(&mut self) {
        while let Some((input, channel)) = self.releasing.leave() {
            self.count(input.into(), channel.into(), if self.stops(input.into()) { -1 } else { 1 });
        }
        self.releasing.clock();
    }

    /// Drives the backward wires for one cycle.
    pub fn signal(&mut self, pins: &mut (impl Pins + ?Sized)) {
        for word in 0..self.active.words() {
            for input in ones(self.active.word(word)).map(|bit| 64 * word + bit) {
                for channel in ones(self.signalling[input]) {
                    pins.return_credit(input as Port, channel as Channel);
                    if !self.stops(input) {
                        self.count(input, channel, -1);
                        break;
                    }
                }
            }
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, view: &View) {
        for (input, plan) in view.site.inputs.iter().enumerate() {
            let name = if self.stops(input) { "in_use" } else { "owed" };
            reader.instance(("returns", input), Cell::Group, |reader| {
                for channel in 0..usize::from(plan.link.channels) {
                    let count =
                        || Value::Number(self.counts[input * self.channels + channel].into());
                    reader.instance(
                        (name, channel),
                        Cell::Counter { limit: plan.credits },
                        |reader| {
                            reader.register("count", bits_for(plan.credits as usize + 1), count);
                        },
                    );
                }
            });
        }
    }
}
