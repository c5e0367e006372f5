//! The input-buffered wormhole switch.
//!
//! ```text
//!                           ┌──────────────┐  ┌──────────────┐  ┌──────────────────┐
//!                     head ─► route lookup ├──► vc_allocator ├──► switch_allocator ◄─┐
//!                       │   └──────────────┘  └──────▲───────┘  └────────┬─────────┘ │
//!                       │                            └─ free ─┐    grant │     credit│
//!            ┌───────┐ ┌┴─────────────┐                   ┌───┴──────────┼───────────┴┐
//!  flit in ──► latch ├─► input_buffer │                   │   outputs    │            ◄── credit in
//!            └───────┘ │ a FIFO and a │                   └──────────────┼────────────┘
//! credit out ◄─────────┤ control for  │                            ┌─────▼────┐
//!                      │ each lane    ├────────────────────────────► crossbar ├─────────► flit out
//!                      └──────────────┘                            └──────────┘
//! ```
//!
//! A head at the front of its lane is routed, bids for a channel of its output, and holds that
//! channel until its tail leaves. Each flit then bids for the crossbar when the channel has a
//! credit. `docs/timing.md` gives the cycle of each step.

mod describe;
mod form;
mod refined;
mod selector;

use std::hint::black_box;

pub use form::{build, plain_size};
pub use refined::Refined;

use super::design::SwitchDesign;
use super::inputs::lanes::{Step, Steps};
use super::inputs::{Inputs, Occupancy};
use super::io::{Io, Pins, Rehearsal};
use super::output_channels::OutputChannels;
use super::queue::{Obstacles, Queue};
use super::site::Site;
use super::stalls::Cause;
use super::view::View;
use super::{Machine, Wires};
use crate::base::capacity::Capacity;
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Cycle, Port, rarely};
use crate::component::allocator::{Allocate, Matching, Request, Size};
use crate::component::describe::Reader;
use crate::routing::Route;

#[derive(Debug, Clone)]
pub struct InputBuffered<A: Allocate> {
    inputs: Inputs<A::Capacity>,
    /// Without one there is a single channel, which a head takes by winning the switch.
    vc_allocator: Option<A::ForChannels>,
    switch_allocator: A,
    outputs: OutputChannels<A::Capacity>,
    vc_allocator_cycles: u8,
    /// From reaching the front of its lane until a lone head wins the switch.
    head_cycles: u16,
}

/// The switch allocator matches the crossbar's ports, and the channel allocator lanes with the
/// outputs' channels.
fn allocator_sizes(design: &SwitchDesign, site: &Site) -> (Size, Size) {
    let (inputs, outputs) = (site.inputs.len(), site.outputs.len());
    let (channels, read_ports) = (usize::from(design.channels()), design.read_ports());
    let ports = Size {
        inputs: inputs * read_ports,
        choices: channels.div_ceil(read_ports),
        outputs: outputs * design.write_ports(site),
        overlapping: channels > read_ports,
    };
    let (inputs, outputs) = (inputs * channels, outputs * channels);
    (ports, Size { inputs, choices: channels, outputs, overlapping: false })
}

impl<A: Allocate> InputBuffered<A> {
    /// The switch allocator's arbiters take the first seeds.
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let (switch_size, channel_size) = allocator_sizes(design, site);
        let channel_seed = seed.wrapping_add((switch_size.inputs + switch_size.outputs) as u32);
        let vc_allocator =
            design.vc_allocator.map(|it| Allocate::new(&it, channel_size, channel_seed));
        let vc_allocator_cycles = design.vc_allocator.map_or(0, |allocator| allocator.cycles);
        let in_series = if design.ranking.speculative { 0 } else { vc_allocator_cycles };
        Self {
            inputs: Inputs::new(design, site),
            vc_allocator,
            switch_allocator: A::new(&design.switch_allocator, switch_size, seed),
            outputs: OutputChannels::new(&design.crossbar_outputs(site), design.channels()),
            vc_allocator_cycles,
            head_cycles: u16::from(design.route_cycles) + u16::from(in_series),
        }
    }

    #[inline(always)]
    fn cycle(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        if let Some(grant) = self.unopposed(pins.lookup().now) {
            return self.forward(pins, grant);
        }
        self.evaluate(pins, wires);
        self.log_stalls(pins, wires);
        self.clock(pins, wires);
    }

    #[inline(always)]
    fn allocates_channels(&self) -> bool {
        A::Capacity::CHANNELS > Some(1) || self.vc_allocator.is_some()
    }

    /// The grant of a flit that can go and is alone in the switch, which needs no contest.
    #[inline(always)]
    fn unopposed(&self, now: Cycle) -> Option<Request> {
        let occupied = self.inputs.buffer.occupied();
        let is_alone = occupied.words() == 1 && occupied.word(0).is_power_of_two();
        let lane = (is_alone && self.switch_allocator.is_separable())
            .then(|| occupied.word(0).trailing_zeros())?;
        let Step::Cross(output, channel) = self.inputs.lanes.step(lane as usize) else {
            return None;
        };
        let (input, choice) = self.inputs.lanes.place(lane as usize);
        let grant = Request { input, choice: choice.into(), output, port: output, queue: lane };
        self.outputs.can_send(output, channel, now).then_some(grant)
    }

    /// The combinational phase.
    #[inline(always)]
    fn evaluate(&self, pins: &(impl Pins + ?Sized), wires: &mut Wires) {
        let now = pins.lookup().now;
        let Wires { waiting, channels, crossbar, .. } = wires;
        if !A::Capacity::IS_PLAIN {
            waiting.clear();
        }
        A::ForChannels::begin(channels);
        A::begin(crossbar);
        let (lanes, occupied) = (&self.inputs.lanes, self.inputs.buffer.occupied());
        for word in 0..occupied.words() {
            let Steps { first_lane, wait, route, cross } = lanes.steps(occupied, word);
            for bit in ones(wait) {
                rarely();
                waiting.push(first_lane + bit);
            }
            for bit in ones(route) {
                let Route { output, channels: allowed } =
                    self.inputs.route(first_lane + bit, pins.lookup());
                let free = allowed & self.outputs.free(output);
                if self.allocates_channels() {
                    self.bid_for_channel(first_lane + bit, output, free, channels);
                } else {
                    self.bid_for_switch((first_lane, free << bit), |_| (output, 0), now, crossbar);
                }
            }
            if cross != 0 {
                self.bid_for_switch((first_lane, cross), |lane| lanes.target(lane), now, crossbar);
            }
        }
        let age = |request| self.inputs.age(request, pins.lookup());
        if let Some(vc_allocator) = &self.vc_allocator {
            vc_allocator.allocate(channels, age);
            if !A::Capacity::IS_PLAIN && self.vc_allocator_cycles == 0 {
                rarely();
                for grant in vc_allocator.grants(channels) {
                    let lane = grant.queue as usize;
                    let target = |_| (grant.port, grant.choice as Channel);
                    self.bid_for_switch((lane / 64 * 64, 1 << (lane % 64)), target, now, crossbar);
                }
            }
        }
        self.switch_allocator.allocate(crossbar, age);
    }

    /// A head asks for each of some free channels of its output.
    #[inline(always)]
    fn bid_for_channel(&self, lane: usize, port: Port, free: u64, channels: &mut Matching) {
        let Some(vc_allocator) = &self.vc_allocator else { return };
        let (input, channel) = self.inputs.lanes.place(lane);
        let input = self.outputs.index(input, channel) as u16;
        vc_allocator.request(channels, lane, free, |choice| {
            let output = self.outputs.index(port, choice as Channel) as u16;
            Some(Request { input, choice: choice as u16, output, port, queue: lane as u32 })
        });
    }

    /// The `ready` lanes of a word each ask for their output, if there is room at its far end.
    #[inline(always)]
    fn bid_for_switch(
        &self,
        (first_lane, ready): (usize, u64),
        target: impl Fn(usize) -> (Port, Channel),
        now: Cycle,
        crossbar: &mut Matching,
    ) {
        self.switch_allocator.request(crossbar, first_lane, ready, |bit| {
            let lane = first_lane + bit;
            let (input, choice) = self.inputs.lanes.place(lane);
            let (output, channel) = target(lane);
            let request =
                Request { input, choice: choice.into(), output, port: output, queue: lane as u32 };
            self.outputs.can_send(output, channel, now).then_some(request)
        });
    }

    #[inline(always)]
    fn log_stalls(&self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        let Self { inputs, outputs, .. } = self;
        inputs.log_stalls_of::<A, _>(pins, wires, |lane, pins| match inputs.lanes.held(lane) {
            Some((output, channel)) => outputs.why_not_sent(output, channel, pins.lookup().now),
            None if self.allocates_channels() && !outputs.have_rules() => Cause::NoChannel,
            None => inputs.why_stalled(lane, outputs, pins.lookup()),
        });
    }

    /// The clock edge.
    #[inline(always)]
    fn clock(&mut self, pins: &mut (impl Pins + ?Sized), wires: &Wires) {
        for &lane in wires.waiting.iter().filter(|_| !A::Capacity::IS_PLAIN) {
            rarely();
            self.inputs.lanes.count_down(lane);
        }
        self.take_channels(pins, &wires.channels);
        self.switch_allocator.matched(&wires.crossbar);
        for grant in self.switch_allocator.grants(&wires.crossbar) {
            self.forward(pins, grant);
        }
    }

    #[inline(always)]
    fn forward(&mut self, pins: &mut (impl Pins + ?Sized), grant: Request) {
        self.switch_allocator.granted(grant);
        let (channel, flit) = self.cross(pins, grant);
        pins.send(grant.port, channel, flit);
        pins.return_credit(grant.input, grant.choice as Channel);
    }

    #[inline(always)]
    fn take_channels(&mut self, pins: &mut (impl Pins + ?Sized), channels: &Matching) {
        let Some(allocator) = &mut self.vc_allocator else { return };
        allocator.matched(channels);
        for grant in allocator.grants(channels) {
            self.vc_allocator.iter_mut().for_each(|allocator| allocator.granted(grant));
            self.hold(pins, grant.queue as usize, grant.port, grant.choice as Channel);
        }
    }

    /// Takes a flit that has won the switch out of its lane, and gives its output channel.
    #[inline(always)]
    fn cross(&mut self, pins: &mut (impl Pins + ?Sized), grant: Request) -> (Channel, Flit) {
        let lane = grant.queue as usize;
        if !self.allocates_channels() && self.inputs.lanes.held(lane).is_none() {
            self.hold(pins, lane, grant.port, 0);
        }
        let (output, channel) = self.inputs.lanes.target(lane);
        let (_, flit) = self.inputs.forward(lane);
        self.outputs.spend(output, channel, flit.is_tail(), pins.lookup().now);
        (channel, flit)
    }

    /// The head of a lane takes a channel of its output.
    #[inline(always)]
    fn hold(
        &mut self,
        pins: &mut (impl Pins + ?Sized),
        lane: usize,
        output: Port,
        channel: Channel,
    ) {
        self.outputs.claim(output, channel);
        self.inputs.hold(lane, output, channel, self.vc_allocator_cycles);
        pins.log_hop(self.inputs.buffer.front(lane), output, self.head_cycles.into());
    }
}

impl<A: Allocate> Machine for InputBuffered<A> {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    #[inline(always)]
    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    #[inline(always)]
    fn receive_credit(&mut self, output: Port, channel: Channel, now: Cycle) {
        self.outputs.receive(output, channel, now);
    }

    #[inline(always)]
    fn warm(&self) {
        let Inputs { buffer, lanes, .. } = &self.inputs;
        if A::Capacity::FITS_A_WORD {
            black_box(buffer.warm(lanes.count()) ^ lanes.warm() ^ self.outputs.warm());
            self.vc_allocator.iter().for_each(Allocate::warm);
            self.switch_allocator.warm();
        }
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.cycle(pins, wires);
    }

    #[inline(always)]
    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.cycle(io, wires);
        !self.inputs.is_empty()
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        self.inputs.obstacles(&self.outputs, view, stalled);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let mut wires = Wires::default();
        self.evaluate(&Rehearsal::new(view.lookup), &mut wires);
        self.describe_with(reader, view, &wires, |_, _| (), |_, _| ());
    }
}
