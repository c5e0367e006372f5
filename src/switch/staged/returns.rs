//! What tells senders of freed slots, where one credit for each grant will not do.

use crate::base::flit::Flit;
use crate::base::mask::{Mask, ones};
use crate::base::{Port, Vc, bits_for};
use crate::component::cost::Price;
use crate::component::cost::logic::*;
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Class, Reader, Value};
use crate::component::link::{Arrival, FlowControl};
use crate::switch::design::SwitchDesign;
use crate::switch::ports::{LinkPlan, PortConfig};
use crate::switch::view::View;

/// A counter for each input VC.
///
/// Under stop wires it counts the slots in use, and its wire is high while the rest could not take
/// a round trip of flits. Under credits it counts those that are owed, of which a link carries one
/// a cycle, the lowest channel's first.
#[derive(Debug, Clone)]
pub struct Returns {
    /// The slots that have been granted away and are still being read.
    pub releasing: Delay<(Port, Vc)>,
    counts: Box<[u32]>,
    /// For each input, the channels that have something to signal.
    signalling: Box<[u64]>,
    /// The inputs that have such a channel.
    active: Mask,
    /// By input, the link that has stop wires. Empty if none has.
    stopping: Box<[Option<LinkPlan>]>,
    channels: usize,
}

impl Returns {
    pub fn is_needed(design: &SwitchDesign, ports: &PortConfig) -> bool {
        design.queues_credits() || ports.inputs.iter().any(|it| it.link.flow == FlowControl::Stop)
    }

    pub fn new(design: &SwitchDesign, ports: &PortConfig) -> Self {
        let (inputs, channels) = (ports.inputs.len(), usize::from(design.channels()));
        let stopping =
            ports.inputs.iter().map(|&it| (it.link.flow == FlowControl::Stop).then_some(it));
        let has_stops = stopping.clone().any(|plan| plan.is_some());
        Self {
            releasing: Delay::new(design.release_cycles()),
            counts: vec![0; inputs * channels].into(),
            signalling: vec![0; inputs].into(),
            active: Mask::new(inputs),
            stopping: stopping.filter(|_| has_stops).collect(),
            channels,
        }
    }

    #[inline(always)]
    fn stopping(&self, input: usize) -> Option<&LinkPlan> {
        self.stopping.get(input)?.as_ref()
    }

    #[inline(always)]
    fn stops(&self, input: usize) -> bool {
        self.stopping(input).is_some()
    }

    /// The clock edge at which a slot behind stop wires is taken or freed.
    #[inline(never)]
    fn count_use(&mut self, input: usize, channel: usize, change: i32) {
        let count = &mut self.counts[input * self.channels + channel];
        *count = count.wrapping_add_signed(change);
        let count = *count;
        let signals = self.stopping(input).is_some_and(|plan| plan.must_stop(count));
        let channels = &mut self.signalling[input];
        *channels = *channels & !(1 << channel) | u64::from(signals) << channel;
        self.active.set(input, *channels != 0);
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.releasing.is_empty() && self.active.is_empty()
    }

    pub fn arrived(&mut self, flits: &[Arrival<Flit>]) {
        for flit in if self.stopping.is_empty() { &[] } else { flits } {
            if self.stops(flit.port.into()) {
                self.count_use(flit.port.into(), flit.vc.into(), 1);
            }
        }
    }

    /// An edge of the core's clock, at which it takes the slots that have been granted away.
    pub fn clock(&mut self, granted: &mut Vec<(Port, Vc)>) {
        self.releasing.clock(granted);
        for (input, channel) in granted.iter().map(|it| (usize::from(it.0), usize::from(it.1))) {
            if self.stops(input) {
                self.count_use(input, channel, -1);
            } else {
                self.counts[input * self.channels + channel] += 1;
                self.signalling[input] |= 1 << channel;
                self.active.insert(input);
            }
        }
        granted.clear();
    }

    /// Drives the backward wires for one cycle.
    pub fn evaluate(&self, signals: &mut Vec<(Port, Vc)>) {
        for input in self.active.ones() {
            let channels = self.signalling[input];
            signals.push((input as Port, channels.trailing_zeros() as Vc));
            if self.stops(input) {
                signals.extend(ones(channels).skip(1).map(|vc| (input as Port, vc as Vc)));
            }
        }
    }

    /// The edge of the links' clock, after which a credit that was sent is no longer owed.
    pub fn commit(&mut self, signals: &[(Port, Vc)]) {
        for (input, channel) in signals.iter().map(|it| (usize::from(it.0), usize::from(it.1))) {
            if !self.stops(input) {
                let (owed, channels) = (
                    &mut self.counts[input * self.channels + channel],
                    &mut self.signalling[input],
                );
                *owed -= 1;
                // The VC that was sent is the lowest, so this clears its bit if it is owed no more.
                *channels &= channels.wrapping_sub(u64::from(*owed == 0));
                self.active.remove_if(input, *channels == 0);
            }
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, view: &View) {
        for (input, plan) in view.ports.inputs.iter().enumerate() {
            let name = if self.stops(input) { "in_use" } else { "owed" };
            reader.instance(("returns", input), Cell::GROUP, |reader| {
                for channel in 0..usize::from(plan.link.channels) {
                    let count =
                        || Value::Number(self.counts[input * self.channels + channel].into());
                    reader.instance(
                        (name, channel),
                        Cell::new(&|_, _| counter_price(plan.credits)).of_class(Class::Counter),
                        |reader| {
                            reader.register("count", bits_for(plan.credits as usize + 1), count);
                        },
                    );
                }
            });
        }
    }
}

/// Its count is tested against a constant, at a gate for each bit.
fn counter_price(limit: u32) -> Price {
    let bits = log2(f64::from(limit) + 1.0);
    Price::of(up_down_counter(bits) + GATE * bits)
}
