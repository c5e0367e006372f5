//! The control of one virtual channel of one input.

use crate::base::{Channel, Port, bits_for};
use crate::component::describe::{Cell, Reader, Value};

/// Steps a packet through its switch.
///
/// State: the output channel that the packet holds, if any, and a timer for a route lookup or
/// channel allocation of several cycles. Timing: the timer runs only while the lane has a flit.
/// Cost: those registers.
#[derive(Debug, Clone, Copy)]
#[repr(align(8))]
pub struct Lane {
    pub input: Port,
    pub channel: Channel,
    timer: u8,
    holding: bool,
    output: Port,
    output_channel: Channel,
}

/// What the flit at the front of a lane does in this cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Wait,
    Route,
    Cross(Port, Channel),
}

impl Lane {
    pub fn new(input: Port, channel: Channel, route_cycles: u8) -> Self {
        Self { input, channel, timer: route_cycles, holding: false, output: 0, output_channel: 0 }
    }

    #[inline(always)]
    pub fn step(&self) -> Step {
        match (self.timer, self.holding) {
            (0, true) => Step::Cross(self.output, self.output_channel),
            (0, false) => Step::Route,
            _ => Step::Wait,
        }
    }

    pub fn held(&self) -> Option<(Port, Channel)> {
        self.holding.then_some((self.output, self.output_channel))
    }

    #[inline(always)]
    pub fn count_down(&mut self) {
        self.timer -= 1;
    }

    /// The clock edge at which the head is granted a channel. It is the first of the allocator's.
    #[inline(always)]
    pub fn hold(&mut self, output: Port, channel: Channel, allocator_cycles: u8) {
        self.timer = allocator_cycles.saturating_sub(1);
        (self.holding, self.output, self.output_channel) = (true, output, channel);
    }

    /// The clock edge at which a flit wins the switch. Gives the channel that it leaves on.
    #[inline(always)]
    pub fn forward(&mut self, is_tail: bool, route_cycles: u8) -> Channel {
        self.holding = !is_tail;
        self.timer = route_cycles * u8::from(is_tail);
        self.output_channel
    }

    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        outputs: usize,
        channels: u8,
        longest_wait: u8,
    ) {
        let held = || self.held().map_or(Value::Idle, |(output, vc)| Value::Lane(output, vc));
        reader.instance("control", Cell::LaneControl { outputs, channels }, |reader| {
            reader.register("holds", 1 + bits_for(outputs) + bits_for(channels.into()), held);
            let width = bits_for(usize::from(longest_wait) + 1);
            reader.register("timer", width, || Value::Number(self.timer.into()));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_waits_routes_waits_crosses_and_starts_the_next_over() {
        let mut lane = Lane::new(0, 0, 1);
        assert_eq!(lane.step(), Step::Wait);
        lane.count_down();
        assert_eq!(lane.step(), Step::Route);
        lane.hold(3, 2, 2);
        assert_eq!(lane.step(), Step::Wait);
        lane.count_down();
        assert_eq!(lane.forward(false, 1), 2);
        assert_eq!(lane.step(), Step::Cross(3, 2));
        assert_eq!(lane.forward(true, 1), 2);
        assert_eq!((lane.step(), lane.held()), (Step::Wait, None));
    }
}
