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
//! A *lane* is one virtual channel of one input. A head at the front of its lane is routed, bids
//! for a channel of its output, and holds that channel until its tail leaves. Each flit then bids
//! for the crossbar when the channel has a credit. `docs/timing.md` gives the cycle of each step.

mod describe;
mod lane;
mod obstacles;

use lane::{Lanes, Step};

use super::design::SwitchDesign;
use super::io::{Io, Lookup};
use super::output_channels::OutputChannels;
use super::site::Site;
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Cycle, Port};
use crate::component::allocator::{Allocator, Matching, Request, Size};
use crate::component::fifo::FifoBank;

#[derive(Debug, Clone)]
pub struct InputBuffered {
    input_buffer: FifoBank,
    lanes: Lanes,
    /// Without one there is a single channel, which a head takes by winning the switch.
    vc_allocator: Option<Allocator>,
    switch_allocator: Allocator,
    outputs: OutputChannels,
    channels: u8,
    route_cycles: u8,
    vc_allocator_cycles: u8,
}

/// What the combinational logic decides in one cycle: the write enables of the clock edge.
#[derive(Debug, Default)]
pub struct Wires {
    /// The lanes whose heads are part-way through a stage of several cycles.
    waiting: Vec<usize>,
    /// Input: a lane. Choice and output: a channel of the output that its head is routed to.
    channels: Matching,
    /// Input and output: ports. Choice: the input's channel.
    crossbar: Matching,
}

impl InputBuffered {
    /// Arbiters take their seeds from `seed` upwards, the switch allocator's first.
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let channels = design.channels();
        let (switch_size, channel_size) = Self::allocator_sizes(site, channels);
        let channel_seed = seed.wrapping_add((switch_size.inputs + switch_size.outputs) as u32);
        let lanes = Lanes::new(site.inputs.len(), channels, design.route_cycles);
        // A head that gets its channel in no time bids after the other lanes of its input have.
        let chained = design.vc_allocator.is_some_and(|allocator| allocator.cycles == 0);
        let build =
            if chained && channels > 1 { Allocator::new } else { Allocator::for_whole_inputs };
        Self {
            input_buffer: FifoBank::new(lanes.count()),
            lanes,
            vc_allocator: (design.vc_allocator)
                .map(|it| Allocator::for_whole_inputs(&it, channel_size, channel_seed)),
            switch_allocator: build(&design.switch_allocator, switch_size, seed),
            outputs: OutputChannels::new(&site.outputs, channels),
            channels,
            route_cycles: design.route_cycles,
            vc_allocator_cycles: design.vc_allocator.map_or(0, |allocator| allocator.cycles),
        }
    }

    fn allocator_sizes(site: &Site, channels: u8) -> (Size, Size) {
        let (inputs, choices, outputs) = (site.inputs.len(), channels.into(), site.outputs.len());
        let ports = Size { inputs, choices, outputs };
        (ports, Size { inputs: inputs * choices, choices, outputs: outputs * choices })
    }

    /// The last edge of a link writes its flit into the buffer.
    #[inline(always)]
    pub fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.input_buffer.push(self.lanes.number(input, channel), flit);
    }

    #[inline(always)]
    pub fn receive_credit(&mut self, output: Port, channel: Channel) {
        self.outputs.refund(output, channel);
    }

    /// Whether a tick would change nothing.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.input_buffer.occupied().is_empty()
    }

    #[inline(always)]
    pub fn tick(&mut self, io: &mut Io, wires: &mut Wires) {
        self.evaluate(io.lookup(), wires);
        self.clock(io, wires);
    }

    /// The combinational phase.
    #[inline(always)]
    pub fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        let Wires { waiting, channels, crossbar } = wires;
        waiting.clear();
        channels.begin();
        crossbar.begin();

        let occupied = self.input_buffer.occupied();
        for word in 0..occupied.words() {
            let steps = self.lanes.steps(occupied, word);
            for bit in ones(steps.wait) {
                waiting.push(steps.first_lane + bit);
            }
            for bit in ones(steps.route) {
                self.bid_for_channel(steps.first_lane + bit, lookup, channels, crossbar);
            }
            for (input, ready) in self.lanes.by_input(steps.first_lane, steps.cross) {
                self.bid_for_switch(
                    input,
                    ready,
                    |lane| self.lanes.target(lane),
                    lookup.now,
                    crossbar,
                );
            }
        }

        let age = |bid: Request| lookup.age(self.input_buffer.front(bid.queue as usize));
        if let Some(vc_allocator) = &self.vc_allocator {
            vc_allocator.allocate(channels, age);
            if self.vc_allocator_cycles == 0 {
                for grant in channels.grants() {
                    let (input, channel) = self.lanes.place(grant.queue as usize);
                    let target = |_| (grant.port, grant.choice as Channel);
                    self.bid_for_switch(input, 1 << channel, target, lookup.now, crossbar);
                }
            }
        }
        self.switch_allocator.allocate(crossbar, age);
    }

    /// A head asks for every free channel that its route allows.
    #[inline(always)]
    fn bid_for_channel(
        &self,
        lane: usize,
        lookup: Lookup,
        channels: &mut Matching,
        crossbar: &mut Matching,
    ) {
        let (input, channel) = self.lanes.place(lane);
        let route = lookup.route(input, channel, self.input_buffer.front(lane));
        let (port, free) = (route.output, route.channels & self.outputs.free(route.output));
        let Some(vc_allocator) = &self.vc_allocator else {
            return self.bid_for_switch(input, free, |_| (port, 0), lookup.now, crossbar);
        };
        let input = input * u16::from(self.channels) + u16::from(channel);
        vc_allocator.request(channels, input, free, |choice| {
            let output = self.outputs.index(port, choice as Channel) as u16;
            Some(Request { input, choice, output, port, queue: lane as u32 })
        });
    }

    /// The `ready` channels of an input each ask for their output, if there is room at its far end.
    #[inline(always)]
    fn bid_for_switch(
        &self,
        input: Port,
        ready: u64,
        target: impl Fn(usize) -> (Port, Channel),
        now: Cycle,
        crossbar: &mut Matching,
    ) {
        self.switch_allocator.request(crossbar, input, ready, |choice| {
            let lane = self.lanes.number(input, choice as Channel);
            let (output, channel) = target(lane);
            let request = Request { input, choice, output, port: output, queue: lane as u32 };
            self.outputs.can_send(output, channel, now).then_some(request)
        });
    }

    /// The clock edge.
    #[inline(always)]
    fn clock(&mut self, io: &mut Io, wires: &Wires) {
        for &lane in &wires.waiting {
            self.lanes.count_down(lane);
        }
        for &grant in wires.channels.grants() {
            if let Some(vc_allocator) = &mut self.vc_allocator {
                vc_allocator.granted(grant);
            }
            self.hold(io, grant.queue as usize, grant.port, grant.choice as Channel);
        }
        for &grant in wires.crossbar.grants() {
            let lane = grant.queue as usize;
            if self.vc_allocator.is_none() && self.lanes.held(lane).is_none() {
                self.hold(io, lane, grant.port, 0);
            }
            self.switch_allocator.granted(grant);
            let flit = self.input_buffer.pop(lane);
            let channel = self.lanes.forward(lane, flit.is_tail(), self.route_cycles);
            self.outputs.spend(grant.port, channel, flit.is_tail(), io.now);
            io.send(grant.port, channel, flit);
            io.return_credit(grant.input, grant.choice as Channel);
        }
    }

    /// The head of a lane takes a channel of its output.
    #[inline(always)]
    fn hold(&mut self, io: &mut Io, lane: usize, output: Port, channel: Channel) {
        self.outputs.claim(output, channel);
        self.lanes.hold(lane, output, channel, self.vc_allocator_cycles);
        let head_cycles = u64::from(self.route_cycles) + u64::from(self.vc_allocator_cycles);
        io.log_hop(self.input_buffer.front(lane), output, head_cycles);
    }

    /// The flits in one lane.
    pub fn queued(&self, input: Port, channel: Channel) -> u32 {
        self.input_buffer.len(self.lanes.number(input, channel))
    }
}
