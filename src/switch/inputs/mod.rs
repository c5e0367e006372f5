//! The input side that every kind of switch shares.
//!
//! ```text
//!            ┌───────┐  ┌──────┐  ┌──────┐  ┌──────────────┐
//!  flit in ──► latch ├──► FIFO ├──► gate ├──► route lookup ├──► the core's allocators
//!            └───────┘  └──────┘  └──────┘  └──────────────┘
//!                       └── for each lane, with its control ─┘
//! ```
//!
//! A *lane* is one virtual channel of one input. Where a design has no input buffer, the FIFO is
//! the latch's skid registers.

mod describe;
pub mod lanes;
mod obstacles;

use lanes::{Lanes, Step, Steps};

use super::Wires;
use super::design::SwitchDesign;
use super::io::{Lookup, Pins};
use super::output_channels::OutputChannels;
use super::queue::Queue;
use super::site::Site;
use super::stalls::Cause;
use crate::base::capacity::{Any, Capacity};
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Port, rarely};
use crate::component::allocator::{Allocate, Allocator, Request};
use crate::component::fifo::FifoBank;
use crate::component::gate::{Gate, Threshold};
use crate::routing::{Alternatives, Position, Route};

#[derive(Debug, Clone)]
pub struct Inputs<C: Capacity = Any> {
    pub(super) buffer: FifoBank<C>,
    pub(super) lanes: Lanes<C>,
    gate: Gate,
    pub(super) route_cycles: u8,
}

/// What can be seen of any switch's inputs from outside.
pub trait Occupancy {
    fn is_empty(&self) -> bool;

    /// The flits in one lane.
    fn queued(&self, input: Port, channel: Channel) -> u32;

    /// Gives each queue that holds a flit, and how many.
    fn queues(&self, visit: &mut dyn FnMut(Queue, u32));

    /// The head at the front of a channel's queue, if it holds no output yet.
    fn waiting_head(&self, input: Port, channel: Channel) -> Option<Flit>;
}

impl<C: Capacity> Occupancy for Inputs<C> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.buffer.occupied().is_empty()
    }

    fn queued(&self, input: Port, channel: Channel) -> u32 {
        self.buffer.len(self.lanes.number(input, channel))
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.buffer.occupied().ones().for_each(|it| visit(self.queue(it), self.buffer.len(it)));
    }

    fn waiting_head(&self, input: Port, channel: Channel) -> Option<Flit> {
        let lane = self.lanes.number(input, channel);
        let is_waiting = self.buffer.len(lane) > 0 && self.lanes.held(lane).is_none();
        is_waiting.then(|| self.buffer.front(lane))
    }
}

impl<C: Capacity> Inputs<C> {
    pub fn new(design: &SwitchDesign, site: &Site) -> Self {
        let route_cycles = if design.routes_on_entry() { 0 } else { design.route_cycles };
        let lanes = Lanes::new(site.inputs.len(), design.channels(), route_cycles);
        let stores = design.stores_at_inputs();
        let threshold = if stores { design.switching.threshold() } else { Threshold::Head };
        let (buffer, gate) = (FifoBank::new(lanes.count()), Gate::new(threshold, lanes.count()));
        Self { buffer, lanes, gate, route_cycles }
    }

    #[inline(always)]
    pub fn receive(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.buffer.push(self.lanes.number(input, channel), flit);
    }

    pub fn queue(&self, lane: usize) -> Queue {
        let (input, channel) = self.lanes.place(lane);
        Queue::Input(input, channel)
    }

    #[inline(always)]
    pub fn route(&self, lane: usize, lookup: Lookup) -> Route {
        let (input, channel) = self.lanes.place(lane);
        lookup.route(input, channel, self.buffer.front(lane))
    }

    pub fn alternatives(&self, lane: usize, lookup: Lookup) -> Alternatives {
        let (input, channel) = self.lanes.place(lane);
        let at = Position { switch: lookup.switch, input, channel };
        lookup.routing.alternatives(at, lookup.header(self.buffer.front(lane)))
    }

    /// The flits of the packet at the front of a lane.
    #[inline(always)]
    pub fn length(&self, lane: usize, lookup: Lookup) -> u32 {
        lookup.header(self.buffer.front(lane)).length
    }

    #[inline(always)]
    pub fn age(&self, request: Request, lookup: Lookup) -> u32 {
        lookup.age(self.buffer.front(request.queue as usize))
    }

    /// Whether a lane's front packet is past its gate.
    #[inline(always)]
    fn is_admitted(&self, lane: usize, lookup: Lookup) -> bool {
        self.lanes.held(lane).is_some()
            || self.gate.admits(lane, || self.buffer.len(lane) >= self.length(lane, lookup))
    }

    /// Begins a cycle by sorting the lanes into those that are ready and those whose timers run.
    #[inline(always)]
    pub fn survey(&self, lookup: Lookup, wires: &mut Wires) {
        wires.begin();
        wires.ready.clear();
        let occupied = self.buffer.occupied();
        for word in 0..occupied.words() {
            let Steps { first_lane, wait, route, cross } = self.lanes.steps(occupied, word);
            let is_admitted = |lane: &usize| self.gate.is_open() || self.is_admitted(*lane, lookup);
            let admitted = |lanes| ones(lanes).map(|bit| first_lane + bit).filter(is_admitted);
            admitted(wait).for_each(|lane| wires.waiting.push(lane));
            admitted(route | cross).for_each(|lane| wires.ready.push(lane));
        }
    }

    /// The clock edge after a survey. Every ready head counts as blocked until it [holds](Self::hold).
    #[inline(always)]
    pub fn clock(&mut self, wires: &Wires) {
        wires.waiting.iter().for_each(|&lane| self.lanes.count_down(lane));
        if !self.gate.remembers() {
            return;
        }
        for &lane in &wires.ready {
            self.gate.note(lane, self.lanes.held(lane).is_none());
        }
    }

    /// The clock edge at which a head is granted a channel, by an allocator of some `cycles`.
    #[inline(always)]
    pub fn hold(&mut self, lane: usize, output: Port, channel: Channel, cycles: u8) {
        if !C::IS_PLAIN {
            self.gate.note(lane, false);
        }
        self.lanes.hold(lane, output, channel, cycles);
    }

    /// The clock edge at which a lane's front flit leaves. Gives it, with the channel that it holds.
    #[inline(always)]
    pub fn forward(&mut self, lane: usize) -> (Channel, Flit) {
        let flit = self.buffer.pop(lane);
        (self.lanes.forward(lane, flit.is_tail(), self.route_cycles), flit)
    }

    /// Why a ready lane that asks `outputs` for its way did not get it.
    pub fn why_stalled(&self, lane: usize, outputs: &OutputChannels<C>, lookup: Lookup) -> Cause {
        if let Some((output, channel)) = self.lanes.held(lane) {
            return outputs.why_not_sent(output, channel, lookup.now);
        }
        let Route { output, channels } = self.route(lane, lookup);
        outputs.why_not_taken(output, channels, self.length(lane, lookup), lookup.now)
    }

    /// Counts the ready lanes that won nothing, if stalls are measured. Comes before the clock edge.
    #[inline(always)]
    pub fn log_stalls(
        &self,
        pins: &mut (impl Pins + ?Sized),
        wires: &mut Wires,
        why: impl Fn(usize, Lookup) -> Cause,
    ) {
        self.log_stalls_of::<Allocator, _>(pins, wires, |lane, pins| why(lane, pins.lookup()));
    }

    /// The same for the grants of any form of allocator.
    #[inline(always)]
    pub fn log_stalls_of<A: Allocate, P: Pins + ?Sized>(
        &self,
        pins: &mut P,
        Wires { channels, crossbar, served, .. }: &mut Wires,
        why: impl Fn(usize, &P) -> Cause,
    ) {
        if pins.stalls().is_none() {
            return;
        }
        let occupied = self.buffer.occupied();
        let lanes =
            || channels.grants().iter().chain(crossbar.grants()).map(|it| it.queue as usize);
        let words = occupied.words();
        if words > 1 {
            served.clear();
            served.resize(words, 0);
            lanes().for_each(|lane| served[lane / 64] |= 1 << (lane % 64));
        }
        for word in 0..words {
            let steps = self.lanes.steps(occupied, word);
            let served = if words > 1 {
                served[word]
            } else {
                A::ForChannels::queues(channels) | A::queues(crossbar)
            };
            for bit in ones((steps.cross | steps.route) & !served) {
                let lane = steps.first_lane + bit;
                if C::IS_PLAIN || self.gate.is_open() || {
                    rarely();
                    self.is_admitted(lane, pins.lookup())
                } {
                    let (cause, blocks) =
                        (why(lane, pins), self.buffer.holds_several_packets(lane));
                    pins.stalls().into_iter().for_each(|stalls| stalls.count(cause, blocks));
                }
            }
        }
    }
}

/// The request of an input that has one channel.
#[inline(always)]
pub fn request(lane: usize, output: Port) -> Request {
    Request { input: lane as u16, choice: 0, output, port: output, queue: lane as u32 }
}
