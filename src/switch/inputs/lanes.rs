//! The control of each virtual channel of each input.

use crate::base::capacity::{Any, Capacity, Number};
use crate::base::mask::{Fields, Mask};
use crate::base::{Channel, Port, bits_for, rarely};
use crate::component::describe::{Cell, Reader, Value};

/// Steps a packet through its switch, for each lane.
///
/// State: the output channel that the packet holds, if any, and a timer for a route lookup or
/// channel allocation of several cycles. Timing: the timer runs only while the lane has a flit.
/// Cost: those registers.
///
/// Each input takes a power of two of lane numbers, so its lanes are bits of one word of a mask.
#[derive(Debug, Clone)]
pub struct Lanes<C: Capacity = Any> {
    lanes: C::Array<Lane<C::Lane>>,
    count: u32,
    holding: Mask<C>,
    /// Those whose timers have not run out.
    waiting: Mask<C>,
    inputs: C::Fields,
}

#[derive(Debug, Clone, Copy, Default)]
struct Lane<N> {
    /// Its output's channel, numbered as a lane is.
    exit: N,
    timer: u8,
}

/// What the flit at the front of a lane does in this cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Wait,
    Route,
    Cross(Port, Channel),
}

/// One word of lanes that have a flit, by their [`Step`].
#[derive(Debug, Clone, Copy)]
pub struct Steps {
    pub first_lane: usize,
    pub wait: u64,
    pub route: u64,
    pub cross: u64,
}

impl<C: Capacity> Lanes<C> {
    pub fn new(inputs: usize, channels: u8, route_cycles: u8) -> Self {
        let fields = Fields::for_values(channels.into());
        let count = fields.number(inputs, 0);
        let mut waiting = Mask::new(count);
        (0..count).for_each(|lane| waiting.insert_if(lane, route_cycles > 0));
        let lanes =
            std::iter::repeat_n(Lane { timer: route_cycles, ..Lane::default() }, count).collect();
        Self {
            lanes,
            count: count as u32,
            holding: Mask::new(count),
            waiting,
            inputs: fields.into(),
        }
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    fn waiting(&self, word: usize) -> u64 {
        if C::IS_PLAIN { 0 } else { self.waiting.word(word) }
    }

    #[inline(always)]
    pub fn number(&self, input: Port, channel: Channel) -> usize {
        C::fields(self.inputs).number(input.into(), channel.into())
    }

    #[inline(always)]
    pub fn place(&self, lane: usize) -> (Port, Channel) {
        let (input, channel) = C::fields(self.inputs).place(lane);
        (input as Port, channel as Channel)
    }

    #[inline(always)]
    pub fn steps(&self, occupied: &Mask<C>, word: usize) -> Steps {
        let (occupied, waiting) = (occupied.word(word), self.waiting(word));
        let (ready, holding) = (occupied & !waiting, self.holding.word(word));
        let (route, cross) = (ready & !holding, ready & holding);
        Steps { first_lane: 64 * word, wait: occupied & waiting, route, cross }
    }

    #[inline(always)]
    pub fn step(&self, lane: usize) -> Step {
        match self.held(lane) {
            _ if !C::IS_PLAIN && self.waiting.contains(lane) => Step::Wait,
            Some((output, channel)) => Step::Cross(output, channel),
            None => Step::Route,
        }
    }

    #[inline(always)]
    pub fn held(&self, lane: usize) -> Option<(Port, Channel)> {
        self.holding.contains(lane).then(|| self.target(lane))
    }

    /// The output channel of a lane that holds one.
    #[inline(always)]
    pub fn target(&self, lane: usize) -> (Port, Channel) {
        self.place(self.lanes[lane].exit.into() as usize)
    }

    /// As [`FifoBank::warm`](crate::component::fifo::FifoBank::warm).
    #[inline(always)]
    pub fn warm(&self) -> u32 {
        (self.holding.word(0) ^ self.lanes[0].exit.into()) as u32
    }

    #[inline(always)]
    pub fn count_down(&mut self, lane: usize) {
        self.lanes[lane].timer -= 1;
        self.waiting.remove_if(lane, self.lanes[lane].timer == 0);
    }

    /// The clock edge at which the head is granted a channel. It is the first of the allocator's.
    #[inline(always)]
    pub fn hold(&mut self, lane: usize, output: Port, channel: Channel, allocator_cycles: u8) {
        self.lanes[lane] = Lane { exit: Number::of(self.number(output, channel) as u64), timer: 0 };
        self.holding.insert(lane);
        if !C::IS_PLAIN && allocator_cycles > 1 {
            rarely();
            self.wait(lane, allocator_cycles - 1);
        }
    }

    /// The clock edge at which a lane gives up its channel, or its head, before the tail.
    pub fn release(&mut self, lane: usize, route_cycles: u8) {
        self.forward(lane, true, route_cycles);
    }

    /// The clock edge at which a flit wins the switch. Gives the channel that it leaves on.
    #[inline(always)]
    pub fn forward(&mut self, lane: usize, is_tail: bool, route_cycles: u8) -> Channel {
        self.holding.remove_if(lane, is_tail);
        if !C::IS_PLAIN && route_cycles > 0 {
            rarely();
            self.wait(lane, route_cycles * u8::from(is_tail));
        }
        self.target(lane).1
    }

    #[inline(always)]
    fn wait(&mut self, lane: usize, cycles: u8) {
        self.lanes[lane].timer = cycles;
        self.waiting.insert_if(lane, cycles > 0);
    }

    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        lane: usize,
        (outputs, channels): (usize, u8),
        longest_wait: u8,
    ) {
        let held = || self.held(lane).map_or(Value::Idle, |(output, vc)| Value::Lane(output, vc));
        reader.instance("control", Cell::LaneControl { outputs, channels }, |reader| {
            reader.register("holds", 1 + bits_for(outputs) + bits_for(channels.into()), held);
            let width = bits_for(usize::from(longest_wait) + 1);
            reader.register("timer", width, || Value::Number(self.lanes[lane].timer.into()));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_waits_routes_waits_crosses_and_starts_the_next_over() {
        let mut lanes: Lanes = Lanes::new(1, 4, 1);
        assert_eq!(lanes.step(0), Step::Wait);
        lanes.count_down(0);
        assert_eq!(lanes.step(0), Step::Route);
        lanes.hold(0, 3, 2, 2);
        assert_eq!(lanes.step(0), Step::Wait);
        lanes.count_down(0);
        assert_eq!(lanes.forward(0, false, 1), 2);
        assert_eq!(lanes.step(0), Step::Cross(3, 2));
        assert_eq!(lanes.forward(0, true, 1), 2);
        assert_eq!((lanes.step(0), lanes.held(0)), (Step::Wait, None));
    }

    #[test]
    fn a_lane_knows_its_input_and_channel() {
        let lanes: Lanes = Lanes::new(40, 3, 0);
        assert_eq!(lanes.place(lanes.number(17, 2)), (17, 2));
    }
}
