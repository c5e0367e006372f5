//! The pipelined link. RTL: `flitwise_link`.

use std::ops::Range;

use super::clock::Synchronizer;
use super::cost::logic::*;
use super::cost::{Carries, Contents, Context, Price, Step};
use super::describe::{Cell, Class, Reader, Shown, Value};
use super::pacer::Rate;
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
/// the sender's credit counter, so a one-cycle link is bare wire. A narrow link sends its flits
/// as one stream of bits, lowest first, so one phit can hold the end of a flit and the start of the
/// next. Cost: the wires, the stages, and a shift register at each end of a narrow link.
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
    /// The most cycles that one flit takes to enter: more than 1 if the link is narrower than a flit.
    pub beats: u16,
    /// What its sender may give it, by its width and its receiver's clock.
    pub rate: Rate,
    /// The edges that a flit or a credit then takes to enter another clock domain, or 0.
    pub synchronizer_cycles: u8,
}

impl PipelinedLink {
    /// From a flit's first beat entering the link until all of it has arrived.
    pub fn flit_cycles(&self) -> u32 {
        u32::from(self.cycles) + u32::from(self.beats) - 1 + u32::from(self.synchronizer_cycles)
    }

    /// From a credit's entering the link until its sender can spend it.
    pub fn backward_cycles(&self) -> u32 {
        u32::from(self.cycles + self.credit_cycles) + u32::from(self.synchronizer_cycles)
    }

    pub(crate) fn backward_wires(&self) -> u32 {
        self.flow.wires(self.channels)
    }

    /// `flit(n)` and `credit(n)` are what entered the link `n` cycles ago.
    pub(crate) fn describe(
        &self,
        reader: &mut dyn Reader,
        (format, credits): (FlitFormat, u32),
        flit: impl Fn(usize) -> Value,
        credit: impl Fn(usize) -> Value,
    ) {
        let Self { cycles, credit_cycles, channels, flow, payload, beats, .. } = *self;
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
                if !format.payload.is_multiple_of(payload) {
                    self.describe_gearbox(reader, format, &flit);
                } else if beats > 1 {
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
        if let cycles @ 1.. = self.synchronizer_cycles {
            let synchronizer = Synchronizer { cycles, channels, credits };
            synchronizer.describe(reader, whole, |stage| flit(stages + beats + stage));
        }
    }

    /// Where flits do not end with a phit, each end shifts a flit to its place in the stream. The
    /// far end holds its header back for as long as the flit can take.
    fn describe_gearbox(
        &self,
        reader: &mut dyn Reader,
        format: FlitFormat,
        flit: &impl Fn(usize) -> Value,
    ) {
        let (rate, phits) = (Rate::new(self.payload, format.payload), usize::from(self.beats));
        let [count, offset] = [rate.cycles, rate.flits].map(|it| f64::from(bits_for(it as usize)));
        let (stream, whole) =
            (f64::from(format.payload + self.payload), format.on_link(self.channels));
        let price = |_: &_, _| {
            let each_end = offset * stream * MUX2 + 2.0 * up_down_counter(count);
            let gathered = f64::from(self.beats - 1) * f64::from(self.payload);
            let unsent = f64::from(format.payload - self.payload / rate.flits);
            let headers = f64::from(self.beats - 1) * (f64::from(whole - format.payload) + offset);
            Price::of(2.0 * each_end + stream * GATE)
                .with_flip_flops(unsent + gathered + headers + 2.0 * count)
        };
        reader.instance("gearbox", Cell::new(&price), |reader| {
            reader.output("flit", whole, || flit(usize::from(self.cycles) + phits - 2));
        });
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
        let (beats, rate, synchronizer_cycles) = (1, Rate::FULL, 0);
        let link = PipelinedLink {
            cycles: 2,
            credit_cycles: 1,
            channels: 2,
            flow,
            payload: 8,
            beats,
            rate,
            synchronizer_cycles,
        };
        let format = FlitFormat { payload: 8, destination: 3, ..FlitFormat::default() };
        assert_eq!(
            registers(|reader| link.describe(
                reader,
                (format, 4),
                |_| Value::Idle,
                |_| Value::Idle
            )),
            ["link.stage1[15]=Idle", "link.credit_stage1[2]=Idle", "link.credit_stage2[2]=Idle"]
        );
    }
}
