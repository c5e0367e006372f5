//! The pipelined link, and the calendar that carries what is in flight on all of them.

use std::ops::Range;

use super::describe::{Cell, Reader, Value};
use crate::base::flit::FlitFormat;
use crate::base::{Channel, Cycle, Port, bits_for};

/// What a link's backward wires say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FlowControl {
    /// That a slot of one channel has been freed.
    Credits,
    /// A wire for each channel, which is high while the sender must not send.
    Stop,
    /// That a circuit's probe was acknowledged, or refused: a wire for each.
    Handshake,
    /// There are none, and the receiver takes whatever comes.
    None,
}

impl FlowControl {
    /// The handshake's two wires, which the model carries as the channel of a credit.
    pub const ACKNOWLEDGE: Channel = 0;
    pub const REFUSE: Channel = 1;

    pub fn wires(self, channels: u8) -> u32 {
        match self {
            Self::Credits => FlitFormat::credit(channels),
            Self::Stop => channels.into(),
            Self::Handshake => 2,
            Self::None => 0,
        }
    }

    /// The name of those wires, and of their pipeline stages.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Credits | Self::None => ("credit", "credit_stage"),
            Self::Stop => ("stop", "stop_stage"),
            Self::Handshake => ("answer", "answer_stage"),
        }
    }

    /// What they hold when they signal a mask of channels.
    pub fn value(self, channels: u64) -> Value {
        match self {
            Self::Credits if channels == 0 => Value::Idle,
            Self::Credits => Value::Credit(channels.trailing_zeros() as Channel),
            _ => Value::Number(channels),
        }
    }
}

/// Wires that carry flits one way and credits the other.
///
/// State: a flit and a credit in each stage. Timing: `cycles` edges for a flit and
/// `cycles + credit_cycles` for a credit. The last of those edges writes the receiver's buffer or
/// the sender's credit counter, so a one-cycle link is bare wire. A narrow link sends a flit
/// in `beats`, lowest bits first. Cost: the wires, the stages, and a shift register at each end of
/// a narrow link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelinedLink {
    pub cycles: u16,
    pub credit_cycles: u16,
    pub channels: u8,
    pub flow: FlowControl,
    /// Its payload wires. The header has wires of its own beside them.
    pub payload: u32,
    /// The cycles that one flit takes to enter: more than 1 if the link is narrower than a flit.
    pub beats: u16,
}

impl PipelinedLink {
    /// From a flit's first beat entering the link until all of it has arrived.
    pub fn flit_cycles(&self) -> u32 {
        u32::from(self.cycles) + u32::from(self.beats) - 1
    }

    pub fn backward_wires(&self) -> u32 {
        self.flow.wires(self.channels)
    }

    /// `flit(n)` and `credit(n)` are what entered the link `n` cycles ago.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        format: FlitFormat,
        flit: impl Fn(usize) -> Value,
        credit: impl Fn(usize) -> Value,
    ) {
        let Self { cycles, credit_cycles, channels, flow, payload, beats } = *self;
        let (whole, backward) = (format.on_link(channels), self.backward_wires());
        let held_back = format.payload - payload;
        let (forward, stages, beats) = (whole - held_back, usize::from(cycles) - 1, beats.into());
        let during = |ages: Range<usize>| {
            ages.map(&flit).find(|value| *value != Value::Idle).unwrap_or(Value::Idle)
        };
        reader.instance(
            "link",
            Cell::Link { width: forward, channels, backward, cycles },
            |reader| {
                reader.input("flit", whole, || flit(0));
                reader.input(flow.names().0, backward, || credit(0));
                if beats > 1 {
                    reader.instance(
                        "serializer",
                        Cell::Serializer { width: whole, beats: self.beats },
                        |reader| {
                            reader.register("unsent", whole - payload, || during(1..beats));
                            let early = u32::from(self.beats - 1) * payload;
                            reader
                                .register("gathered", early, || during(stages + 1..stages + beats));
                            let beat = |first: usize| {
                                let beat =
                                    (1..beats).find(|beat| flit(first + beat) != Value::Idle);
                                Value::Number(beat.unwrap_or(0) as u64)
                            };
                            reader.register("beats_sent", bits_for(beats), || beat(0));
                            reader.register("beats_gathered", bits_for(beats), || beat(stages));
                        },
                    );
                }
                reader.stages("stage", stages, forward, |age| during(age..age + beats));
                reader.stages(
                    flow.names().1,
                    stages + usize::from(credit_cycles),
                    backward,
                    &credit,
                );
            },
        );
    }
}

/// Whether a pipe ends at a switch or at a terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sink {
    Switch = 0,
    Terminal = 1,
}

/// A fixed delay that ends at one port: a link with the stall-free stages before and after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pipe {
    /// An [`Arrival`]'s word, with twice the delay plus the kind of sink in place of a channel: how
    /// far ahead in the calendar its list is.
    word: u64,
}

impl Pipe {
    pub const MAX_DELAY: u32 = u16::MAX as u32 / 2;
    /// Marks a switch that another thread ticks. What it is sent is filed with the terminals'.
    pub const FAR: u32 = 1 << 31;

    pub fn new(sink: Sink, node: u32, port: Port, delay: u32) -> Self {
        assert!((1..=Self::MAX_DELAY).contains(&delay), "the netlist's limits bound each delay");
        Self { word: word(node, port, 2 * delay as u16 + sink as u16) }
    }

    #[inline(always)]
    fn lists_ahead(self) -> usize {
        usize::from(self.word as u16)
    }

    #[inline(always)]
    fn arrival<T>(self, channel: Channel, item: T) -> Arrival<T> {
        let word = self.word - self.lists_ahead() as u64 + u64::from(channel);
        Arrival { word: word.to_le_bytes(), item }
    }

    #[inline(always)]
    pub fn delay(self) -> Cycle {
        self.lists_ahead() as Cycle / 2
    }

    #[inline(always)]
    pub fn ends_at_switch(self) -> bool {
        self.lists_ahead().is_multiple_of(2) | ((self.word >> 32) as u32 >= Self::FAR)
    }

    /// The key under which [`Calendar::in_flight`] gives what was sent `age` cycles ago.
    pub fn place(self, age: usize) -> Place {
        self.arrival(0, ()).place(self.lists_ahead() - 2 * age)
    }
}

/// One stage of one pipe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    lists_ahead: usize,
    node: u32,
    port: Port,
}

impl Place {
    pub fn sink(self) -> Sink {
        if self.lists_ahead.is_multiple_of(2) { Sink::Switch } else { Sink::Terminal }
    }
}

fn word(node: u32, port: Port, low: u16) -> u64 {
    u64::from(node) << 32 | u64::from(port) << 16 | u64::from(low)
}

/// Something that comes out of a pipe.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arrival<T> {
    /// Written as one word, and read field by field.
    word: [u8; 8],
    item: T,
}

impl<T: Copy> Arrival<T> {
    /// The switch or terminal that it reaches.
    #[inline(always)]
    pub fn node(&self) -> u32 {
        u32::from_le_bytes(self.word.as_chunks().0[1])
    }

    #[inline(always)]
    pub fn port(&self) -> Port {
        Port::from_le_bytes(self.word.as_chunks().0[1])
    }

    #[inline(always)]
    pub fn channel(&self) -> Channel {
        self.word[0]
    }

    #[inline(always)]
    pub fn item(&self) -> T {
        self.item
    }

    pub fn for_node(self, node: u32) -> Self {
        Self { word: word(node, self.port(), self.channel().into()).to_le_bytes(), item: self.item }
    }

    fn place(self, lists_ahead: usize) -> Place {
        Place { lists_ahead, node: self.node(), port: self.port() }
    }
}

/// Everything in flight, filed under the cycle in which it arrives, so that an idle link or a long
/// one costs nothing.
#[derive(Debug)]
pub struct Calendar<T> {
    /// A ring of two lists a cycle, one for each kind of sink.
    lists: Box<[Vec<Arrival<T>>]>,
}

impl<T: Copy> Calendar<T> {
    pub fn new(longest_delay: Cycle) -> Self {
        let cycles = (longest_delay as usize + 1).next_power_of_two();
        Self { lists: vec![Vec::new(); 2 * cycles].into() }
    }

    #[inline(always)]
    fn list(&self, now: Cycle, lists_ahead: usize) -> usize {
        (2 * now as usize + lists_ahead) & (self.lists.len() - 1)
    }

    #[inline(always)]
    pub fn send(&mut self, now: Cycle, pipe: Pipe, channel: Channel, item: T) {
        let list = self.list(now, pipe.lists_ahead());
        self.lists[list].push(pipe.arrival(channel, item));
    }

    /// Takes out what reaches one kind of sink in this cycle.
    #[inline(always)]
    pub fn arrivals(
        &mut self,
        now: Cycle,
        sink: Sink,
    ) -> impl ExactSizeIterator<Item = Arrival<T>> {
        let list = self.list(now, sink as usize);
        self.lists[list].drain(..)
    }

    /// What reaches one kind of sink in this cycle, left in place.
    pub fn arriving(&mut self, now: Cycle, sink: Sink) -> &mut Vec<Arrival<T>> {
        let list = self.list(now, sink as usize);
        &mut self.lists[list]
    }

    pub fn is_empty(&self) -> bool {
        self.lists.iter().all(Vec::is_empty)
    }

    /// How far ahead anything can be filed.
    pub fn horizon(&self) -> Cycle {
        self.lists.len() as Cycle / 2
    }

    /// Whether anything arrives in a cycle within the horizon.
    #[inline]
    pub fn has_arrivals(&self, cycle: Cycle) -> bool {
        (0..2).any(|sink| !self.lists[self.list(cycle, sink)].is_empty())
    }

    pub fn in_flight(&self, now: Cycle) -> impl Iterator<Item = (Place, Arrival<T>)> {
        (0..self.lists.len()).flat_map(move |lists_ahead| {
            self.lists[self.list(now, lists_ahead)]
                .iter()
                .map(move |&arrival| (arrival.place(lists_ahead), arrival))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn items_come_out_after_the_delay_one_a_cycle() {
        let pipe = Pipe::new(Sink::Terminal, 7, 0, 3);
        let mut calendar = Calendar::new(3);
        let mut seen = Vec::new();
        for now in 0..12 {
            assert_eq!(calendar.arrivals(now, Sink::Switch).len(), 0);
            seen.extend(
                calendar.arrivals(now, Sink::Terminal).map(|arrival| (now, arrival.item())),
            );
            if [0, 1, 6].contains(&now) {
                calendar.send(now, pipe, 0, now);
            }
        }
        assert_eq!(seen, [(3, 0), (4, 1), (9, 6)]);
        assert_eq!(calendar.in_flight(12).count(), 0);
    }

    #[test]
    fn an_item_in_flight_is_found_at_its_stage() {
        let pipe = Pipe::new(Sink::Switch, 7, 2, 5);
        let mut calendar = Calendar::new(5);
        calendar.send(10, pipe, 1, ());
        assert_eq!((12..20).find(|&cycle| calendar.has_arrivals(cycle)), Some(15));
        assert!(calendar.in_flight(12).map(|(place, _)| place).eq([pipe.place(2)]));
    }

    #[test]
    fn the_last_edge_belongs_to_the_receiver() {
        let flow = FlowControl::Credits;
        let link =
            PipelinedLink { cycles: 2, credit_cycles: 1, channels: 2, flow, payload: 8, beats: 1 };
        let format = FlitFormat { payload: 8, destination: 3, ..FlitFormat::default() };
        assert_eq!(
            registers(|reader| link.describe(reader, format, |_| Value::Idle, |_| Value::Idle)),
            ["link.stage1[15]=Idle", "link.credit_stage1[2]=Idle", "link.credit_stage2[2]=Idle"]
        );
    }
}
