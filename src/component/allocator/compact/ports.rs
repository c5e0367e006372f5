//! The compact switch allocator. An input's lanes are one field of a word.

use std::hint::black_box;

use super::channels::CompactChannels;
use super::describe;
use crate::base::capacity::Capacity;
use crate::base::mask::Fields;
use crate::component::allocator::{
    Allocate, AllocatorDesign, AllocatorKind, Matching, Request, Shaping, Size,
};
use crate::component::arbiter::{RoundRobin, RoundRobinWord};
use crate::component::describe::Reader;

#[derive(Debug, Clone)]
pub struct Compact<C: Capacity> {
    at_inputs: RoundRobinWord,
    /// Their pointers count lanes, and pass all of a winning input's.
    at_outputs: C::Array<RoundRobin<u8>>,
    inputs: C::Fields,
    kind: AllocatorKind,
}

impl<C: Capacity> Allocate for Compact<C> {
    type Capacity = C;
    type ForChannels = CompactChannels<C>;

    fn new(design: &AllocatorDesign, size: Size, _seed: u32) -> Self {
        Self {
            at_inputs: RoundRobinWord::default(),
            at_outputs: std::iter::repeat_n(RoundRobin::default(), size.outputs).collect(),
            inputs: Fields::for_values(size.choices).into(),
            kind: design.kind,
        }
    }

    #[inline(always)]
    fn warm(&self) {
        black_box(self.at_inputs);
    }

    #[inline(always)]
    fn begin(matching: &mut Matching) {
        matching.leaders.begin();
    }

    #[inline(always)]
    fn request(
        &self,
        Matching { leaders, .. }: &mut Matching,
        _first_lane: usize,
        mut lanes: u64,
        wants: impl Fn(usize) -> Option<Request>,
    ) {
        let inputs = C::fields(self.inputs);
        let (mut picks, mut led) = (self.at_inputs.pick(inputs, lanes), leaders.led);
        while picks != 0 {
            let lane = picks.trailing_zeros() as usize;
            picks &= picks - 1;
            if let Some(Request { output, .. }) = wants(lane) {
                leaders.challenge(
                    &mut led,
                    (lane, output.into()),
                    true,
                    self.at_outputs[output.into()],
                );
            } else {
                lanes ^= 1 << lane;
                picks |= self.at_inputs.pick(inputs, lanes & inputs.around(lane));
            }
        }
        leaders.led = led;
    }

    #[inline(always)]
    fn allocate(&self, _: &mut Matching, _age: impl Fn(Request) -> u32) {}

    #[inline(always)]
    fn grants<'m>(&self, matching: &'m Matching) -> impl Iterator<Item = Request> + use<'m, C> {
        let inputs = C::fields(self.inputs);
        matching.leaders.grants::<C>().map(move |(lane, output)| {
            let ((input, choice), output) = (inputs.place(lane), output as u16);
            let (input, choice) = (input as u16, choice as u16);
            Request { input, choice, output, port: output, queue: lane as u32 }
        })
    }

    #[inline(always)]
    fn queues(matching: &Matching) -> u64 {
        matching.leaders.led.lanes
    }

    #[inline(always)]
    fn granted(&mut self, Request { output, queue, .. }: Request) {
        let (inputs, lane) = (C::fields(self.inputs), queue as usize);
        self.at_inputs.granted(inputs, lane);
        self.at_outputs[output.into()].pass(lane | (inputs.width() - 1));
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
        let inputs = C::fields(self.inputs);
        let at_inputs = (0..shaping.0.inputs).map(|input| self.at_inputs.arbiter(inputs, input));
        let at_outputs = (0..shaping.0.outputs)
            .map(|it| self.at_outputs[it].renumbered(|lane| inputs.place(lane).0));
        let arbiters = at_inputs.chain(at_outputs);
        describe((reader, name), (self.kind, shaping), arbiters, self.grants(matching));
    }
}
