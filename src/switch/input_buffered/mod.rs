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

use lane::{Lane, Step};

use super::design::SwitchDesign;
use super::io::{Io, Lookup};
use super::output_channels::OutputChannels;
use super::site::Site;
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Port};
use crate::component::allocator::{Allocator, Request, Size};
use crate::component::arbiter::Contest;
use crate::component::fifo::FifoBank;

#[derive(Debug, Clone)]
pub struct InputBuffered {
    input_buffer: FifoBank,
    lanes: Box<[Lane]>,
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
    waiting: Vec<u16>,
    /// Input: a lane. Choice: a channel of the output. Tag: the output.
    channel_grants: Vec<Request>,
    /// Input and output: ports. Choice: the input's channel. Tag: the lane.
    switch_grants: Vec<Request>,
    contest: Contest,
}

impl InputBuffered {
    /// Arbiters take their seeds from `seed` upwards, the switch allocator's first.
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let channels = design.channels();
        let (switch_size, channel_size) = Self::allocator_sizes(site, channels);
        let channel_seed = seed.wrapping_add((switch_size.inputs + switch_size.outputs) as u32);
        let lane = |index: usize| {
            let (input, channel) = (index / usize::from(channels), index % usize::from(channels));
            Lane::new(input as Port, channel as Channel, design.route_cycles)
        };
        Self {
            input_buffer: FifoBank::new(channel_size.inputs),
            lanes: (0..channel_size.inputs).map(lane).collect(),
            vc_allocator: design
                .vc_allocator
                .map(|it| Allocator::new(&it, channel_size, channel_seed)),
            switch_allocator: Allocator::new(&design.switch_allocator, switch_size, seed),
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

    #[inline(always)]
    fn lane(&self, input: Port, channel: Channel) -> usize {
        usize::from(input) * usize::from(self.channels) + usize::from(channel)
    }

    /// The last edge of a link writes its flit into the buffer.
    #[inline(always)]
    pub fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.input_buffer.push(self.lane(input, channel), flit);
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
        let Wires { waiting, channel_grants, switch_grants, contest } = wires;
        waiting.clear();
        channel_grants.clear();
        switch_grants.clear();
        let age = |lane: u16| lookup.age(self.input_buffer.front(lane.into()));

        for lane in self.input_buffer.occupied().ones() {
            match self.lanes[lane].step() {
                Step::Cross(output, channel) => {
                    self.bid_for_switch(lane, output, channel, switch_grants)
                }
                Step::Route => self.bid_for_channel(lane, lookup, channel_grants, switch_grants),
                Step::Wait => waiting.push(lane as u16),
            }
        }
        if let Some(vc_allocator) = &self.vc_allocator {
            vc_allocator.allocate(channel_grants, contest, |request| age(request.input));
            if self.vc_allocator_cycles == 0 {
                for &Request { input: lane, choice, tag: output, .. } in &*channel_grants {
                    self.bid_for_switch(lane.into(), output, choice as Channel, switch_grants);
                }
            }
        }
        self.switch_allocator.allocate(switch_grants, contest, |request| age(request.tag));
    }

    /// A head asks for every free channel that its route allows.
    #[inline(always)]
    fn bid_for_channel(
        &self,
        lane: usize,
        lookup: Lookup,
        channel_bids: &mut Vec<Request>,
        switch_bids: &mut Vec<Request>,
    ) {
        let Lane { input, channel, .. } = self.lanes[lane];
        let route = lookup.route(input, channel, self.input_buffer.front(lane));
        for free in ones(route.channels & self.outputs.free(route.output)) {
            if self.vc_allocator.is_some() {
                let output = self.outputs.index(route.output, free as Channel) as u16;
                channel_bids.push(Request {
                    input: lane as u16,
                    choice: free as u16,
                    output,
                    tag: route.output,
                });
            } else {
                self.bid_for_switch(lane, route.output, free as Channel, switch_bids);
            }
        }
    }

    /// A flit asks for its output if there is room for it at the far end.
    #[inline(always)]
    fn bid_for_switch(&self, lane: usize, output: Port, channel: Channel, bids: &mut Vec<Request>) {
        if self.outputs.credits(output, channel).has_credit() {
            let Lane { input, channel: choice, .. } = self.lanes[lane];
            bids.push(Request { input, choice: choice.into(), output, tag: lane as u16 });
        }
    }

    /// The clock edge.
    #[inline(always)]
    fn clock(&mut self, io: &mut Io, wires: &Wires) {
        for &lane in &wires.waiting {
            self.lanes[usize::from(lane)].count_down();
        }
        for &grant in &wires.channel_grants {
            if let Some(vc_allocator) = &mut self.vc_allocator {
                vc_allocator.granted(grant);
            }
            self.hold(io, grant.input.into(), grant.tag, grant.choice as Channel);
        }
        for &grant in &wires.switch_grants {
            let lane = usize::from(grant.tag);
            if self.vc_allocator.is_none() && self.lanes[lane].step() == Step::Route {
                self.hold(io, lane, grant.output, 0);
            }
            self.switch_allocator.granted(grant);
            let flit = self.input_buffer.pop(lane);
            let channel = self.lanes[lane].forward(flit.is_tail(), self.route_cycles);
            self.outputs.spend(grant.output, channel, flit.is_tail());
            io.send(grant.output, channel, flit);
            io.return_credit(grant.input, grant.choice as Channel);
        }
    }

    /// The head of a lane takes a channel of its output.
    #[inline(always)]
    fn hold(&mut self, io: &mut Io, lane: usize, output: Port, channel: Channel) {
        self.outputs.claim(output, channel);
        self.lanes[lane].hold(output, channel, self.vc_allocator_cycles);
        let head_cycles = u64::from(self.route_cycles) + u64::from(self.vc_allocator_cycles);
        io.log_hop(self.input_buffer.front(lane), output, head_cycles);
    }

    /// The flits in one lane.
    pub fn queued(&self, input: Port, channel: Channel) -> u32 {
        self.input_buffer.len(self.lane(input, channel))
    }
}
