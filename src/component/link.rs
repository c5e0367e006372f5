//! The pipelined link. RTL: `flitwise_link`.

use std::ops::Range;

use super::cost::logic::*;
use super::cost::{Carries, Contents, Context, Price, Step};
use super::describe::{Cell, Class, Reader, Shown, Value};
use crate::base::flit::FlitFormat;
use crate::base::{Port, Vc, bits_for};

/// A flit or a credit at the end of its link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arrival<T> {
    /// The engine's number for the switch or terminal that it reaches.
    pub node: u32,
    pub port: Port,
    pub vc: Vc,
    pub item: T,
}

impl<T> Arrival<T> {
    /// One that a switch gives to a part of itself.
    pub fn at(port: Port, vc: Vc, item: T) -> Self {
        Self { node: 0, port, vc, item }
    }
}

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
    /// The handshake's wire that accepts a probe. The model carries it as a credit for this VC.
    pub const ACKNOWLEDGE: Vc = 0;
    /// The handshake's wire that refuses a probe.
    pub const REFUSE: Vc = 1;

    /// How many backward wires a link of some virtual channels has.
    pub fn wires(self, channels: u8) -> u32 {
        match self {
            Self::Credits => FlitFormat::credit(channels),
            Self::Stop => channels.into(),
            Self::Handshake => 2,
            Self::None => 0,
        }
    }

    /// The name of those wires, and of their pipeline stages.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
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
            Self::Credits => Value::Credit(channels.trailing_zeros() as Vc),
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
    /// The clock edges that a flit takes.
    pub cycles: u16,
    /// How much longer a credit takes.
    pub credit_cycles: u16,
    /// Its virtual channels.
    pub channels: u8,
    /// What its backward wires say.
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

    pub(crate) fn backward_wires(&self) -> u32 {
        self.flow.wires(self.channels)
    }

    /// `flit(n)` and `credit(n)` are what entered the link `n` cycles ago.
    pub(crate) fn describe(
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
            Cell::new(&|context, contents| self.price(context, contents))
                .showing(Shown::Nothing)
                .of_class(Class::Link { width: forward, vcs: channels, backward }),
            |reader| {
                reader.input("flit", whole, || flit(0));
                reader.input(flow.names().0, backward, || credit(0));
                if beats > 1 {
                    reader.instance(
                        "serializer",
                        Cell::new(&|_, _| serializer_price(whole.into(), self.beats.into())),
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

    fn price(&self, context: &Context, contents: Contents) -> Price {
        let reach = if contents.is_hop { context.hop_mm_per_cycle } else { 0.0 };
        let (pieces, wire_mm) = (self.cycles, reach * f64::from(self.cycles));
        // Its last edge is the receiver's.
        Price { carries: Carries::Wires, ..Price::default() }.on_path(Step {
            wire_mm,
            pieces,
            edges: pieces - 1,
            ..Step::new(0.0, 0)
        })
    }
}

/// Each bit loads or shifts at the near end, and only shifts at the far one.
fn serializer_price(width: f64, beats: f64) -> Price {
    Price::of(width * MUX2 + 2.0 * counter(log2(beats)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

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
