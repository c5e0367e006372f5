//! The compact channel allocator. It numbers the outputs' channels as the inputs' lanes are.

use std::hint::black_box;

use super::describe;
use crate::base::capacity::Capacity;
use crate::base::mask::Fields;
use crate::component::allocator::{
    Allocate, AllocatorDesign, AllocatorKind, Matching, Request, Shaping, Size,
};
use crate::component::arbiter::RoundRobin;
use crate::component::describe::Reader;

#[derive(Debug, Clone)]
pub struct CompactChannels<C: Capacity> {
    arbiters: C::Array<Pair>,
    ports: C::Fields,
    channels: u8,
    kind: AllocatorKind,
}

/// The arbiters of a lane and of the output channel of the same number, which so share a line of cache.
#[derive(Debug, Clone, Copy, Default)]
struct Pair {
    at_input: RoundRobin<u8>,
    at_output: RoundRobin<u8>,
}

/// The general allocator's number for a lane or an output channel, which leaves no gaps.
#[inline(always)]
fn packed(ports: Fields, channels: u8, number: usize) -> usize {
    let (port, channel) = ports.place(number);
    port * usize::from(channels) + channel
}

impl<C: Capacity> Allocate for CompactChannels<C> {
    type Capacity = C;
    type ForChannels = Self;

    fn new(design: &AllocatorDesign, size: Size, _seed: u32) -> Self {
        Self {
            arbiters: std::iter::repeat_n(Pair::default(), C::ENTRIES).collect(),
            ports: Fields::for_values(size.choices).into(),
            channels: size.choices as u8,
            kind: design.kind,
        }
    }

    #[inline(always)]
    fn warm(&self) {
        black_box(self.arbiters[C::ENTRIES / 4]);
    }

    #[inline(always)]
    fn begin(matching: &mut Matching) {
        matching.leaders.begin();
    }

    /// `wants` has a request for every choice.
    #[inline(always)]
    fn request(
        &self,
        Matching { leaders, .. }: &mut Matching,
        lane: usize,
        choices: u64,
        wants: impl Fn(usize) -> Option<Request>,
    ) {
        // With several channels, it is too rare that none is free for the host to mispredict often.
        if choices == 0 && C::CHANNELS != Some(1) {
            return;
        }
        let first = self.arbiters[lane].at_input.first_of(choices.max(1));
        if let Some(Request { port, choice, .. }) = wants(first.into()) {
            let exit = C::fields(self.ports).number(port.into(), choice.into());
            let mut led = leaders.led;
            leaders.challenge(&mut led, (lane, exit), choices != 0, self.arbiters[exit].at_output);
            leaders.led = led;
        }
    }

    #[inline(always)]
    fn allocate(&self, _: &mut Matching, _age: impl Fn(Request) -> u32) {}

    #[inline(always)]
    fn grants<'m>(&self, matching: &'m Matching) -> impl Iterator<Item = Request> + use<'m, C> {
        let (ports, channels) = (C::fields(self.ports), self.channels);
        matching.leaders.grants::<C>().map(move |(lane, exit)| {
            let (port, choice) = ports.place(exit);
            let [input, output] = [lane, exit].map(|it| packed(ports, channels, it) as u16);
            Request { input, choice: choice as u16, output, port: port as u16, queue: lane as u32 }
        })
    }

    #[inline(always)]
    fn queues(matching: &Matching) -> u64 {
        matching.leaders.led.lanes
    }

    #[inline(always)]
    fn granted(&mut self, Request { choice, port, queue, .. }: Request) {
        let exit = C::fields(self.ports).number(port.into(), choice.into());
        self.arbiters[queue as usize].at_input.pass(choice.into());
        self.arbiters[exit].at_output.pass(queue as usize);
    }

    #[inline(always)]
    fn matched(&mut self, _: &Matching) {}

    fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        shaping: Shaping<impl Into<Option<u8>>>,
        matching: &Matching,
    ) {
        let (ports, channels) = (C::fields(self.ports), usize::from(self.channels));
        let pair =
            |packed: usize| self.arbiters[ports.number(packed / channels, packed % channels)];
        let at_inputs =
            (0..shaping.0.inputs).map(|it| pair(it).at_input.renumbered(|choice| choice));
        let at_outputs = (0..shaping.0.outputs)
            .map(|it| pair(it).at_output.renumbered(|lane| packed(ports, self.channels, lane)));
        let arbiters = at_inputs.chain(at_outputs);
        describe((reader, name), (self.kind, shaping), arbiters, self.grants(matching));
    }
}
