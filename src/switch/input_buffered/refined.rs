//! The input-buffered switch, with rules on who may bid and who goes first.
//!
//! ```text
//!  ┌──────┐  ┌──────────────┐  ┌───────────┐  ┌────────────┐  ┌──────────────┐
//!  │ gate ├──► route lookup ├──► clearance ├──► precedence ├──► vc_allocator │
//!  └──────┘  └──────────────┘  └─────┬─────┘  └────────────┘  └──────┬───────┘
//!                        speculation │        ┌────────────┐  ┌──────▼───────────┐
//!                                    └────────► precedence ├──► switch_allocator │
//!                                             └────────────┘  └──────────────────┘
//! ```
//!
//! Its registers and clock edge are those of the plain switch. Store-and-forward and the two
//! cut-throughs are a gate and a clearance. Adaptive routing adds a selector after the lookup. With speed-up, a lane's channel picks among its input's
//! crossbar ports, and its input picks among its output's, each by the remainder.

use super::selector::Selector;
use super::{InputBuffered, allocator_sizes};
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Cycle, Port};
use crate::component::allocator::{Allocate, Allocator, Request};
use crate::component::describe::Reader;
use crate::component::precedence::{Claim, Precedence, Ranking, Sifting};
use crate::routing::{Route, Selection};
use crate::switch::design::SwitchDesign;
use crate::switch::inputs::Occupancy;
use crate::switch::io::{Io, Lookup, Pins};
use crate::switch::queue::{Obstacles, Queue};
use crate::switch::site::Site;
use crate::switch::view::View;
use crate::switch::{Machine, Wires};

#[derive(Debug, Clone)]
pub struct Refined {
    core: InputBuffered<Allocator>,
    for_channels: Precedence,
    for_switch: Precedence,
    selector: Selector,
    ranking: Ranking,
    read_ports: u16,
    write_ports: u16,
}

impl Refined {
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let (switch_size, channel_size) = allocator_sizes(design, site);
        let mut core = InputBuffered::new(design, site, seed);
        if matches!(design.selection, Selection::ShortestQueue { .. }) {
            core.outputs = core.outputs.counting(&design.crossbar_outputs(site));
        }
        Self {
            selector: Selector::new(design, core.inputs.lanes.count()),
            core,
            for_channels: Precedence::new(design.ranking_for_channels(), channel_size)
                .sifting(design.vc_allocator.map_or(Sifting::Before, |it| it.precedence)),
            for_switch: Precedence::new(design.ranking, switch_size)
                .sifting(design.switch_allocator.precedence),
            ranking: design.ranking,
            read_ports: design.read_ports() as u16,
            write_ports: design.write_ports(site) as u16,
        }
    }

    /// A lane's request for the crossbar.
    #[inline]
    fn crossing(&self, lane: usize, port: Port) -> Request {
        let (input, channel) = self.core.inputs.lanes.place(lane);
        let (channel, queue) = (u16::from(channel), lane as u32);
        if (self.read_ports, self.write_ports) == (1, 1) {
            return Request { input, choice: channel, output: port, port, queue };
        }
        Request {
            input: input * self.read_ports + channel % self.read_ports,
            choice: channel / self.read_ports,
            output: port * self.write_ports + input % self.write_ports,
            port,
            queue,
        }
    }

    /// Whether a head bids for the switch before it knows which of some channels it gets.
    #[inline]
    fn may_guess(&self, Route { output, channels }: Route, now: Cycle) -> bool {
        let can_send = |channel| self.core.outputs.can_send(output, channel as Channel, now);
        ones(channels).any(|channel| !self.ranking.guesses_need_credit || can_send(channel))
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        let core @ InputBuffered { inputs, outputs, vc_allocator, .. } = &self.core;
        inputs.survey(lookup, wires);
        let Wires { ready, channels, crossbar, .. } = wires;
        let bid = |lane, output, channel| {
            outputs.can_send(output, channel, lookup.now).then(|| self.crossing(lane, output))
        };
        for &lane in &*ready {
            if let Some((output, channel)) = inputs.lanes.held(lane) {
                let is_holder = |it: &Request| self.for_switch.is_holder(*it);
                let in_vain = || self.ranking.releases_at_gap.then(|| self.crossing(lane, output));
                crossbar
                    .requests
                    .extend(bid(lane, output, channel).or_else(|| in_vain().filter(is_holder)));
                continue;
            }
            let route = self.selector.select((inputs, lane), outputs, lookup);
            let cleared = route.channels;
            core.bid_for_channel(lane, route.output, cleared, channels);
            if cleared != 0 && vc_allocator.is_none() {
                crossbar.requests.extend(bid(lane, route.output, 0));
            } else if self.ranking.speculative && self.may_guess(route, lookup.now) {
                crossbar.requests.push(self.crossing(lane, route.output));
            }
        }

        let age = |request| inputs.age(request, lookup);
        let claim = |request: Request| {
            let flit = inputs.buffer.front(request.queue as usize);
            let is_speculative =
                self.ranking.speculative && inputs.lanes.held(request.queue as usize).is_none();
            Claim { class: lookup.header(flit).class, is_head: flit.is_head(), is_speculative }
        };
        if let Some(vc_allocator) = vc_allocator {
            self.for_channels.allocate((vc_allocator, channels), claim, age);
            for grant in channels.grants().iter().filter(|_| core.vc_allocator_cycles == 0) {
                crossbar.requests.extend(bid(
                    grant.queue as usize,
                    grant.port,
                    grant.choice as Channel,
                ));
            }
        }
        self.for_switch.allocate((&core.switch_allocator, crossbar), claim, age);
    }

    #[inline(always)]
    fn cycle(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        if let Some(Request { queue, port, .. }) = self.core.unopposed(pins.lookup().now) {
            let grant = self.crossing(queue as usize, port);
            self.core.switch_allocator.granted(grant);
            return self.forward(pins, grant);
        }
        self.evaluate(pins.lookup(), wires);
        self.core.log_stalls(pins, wires);
        self.clock(pins, wires);
    }

    #[inline(always)]
    fn clock(&mut self, pins: &mut (impl Pins + ?Sized), wires: &Wires) {
        let (core, now) = (&mut self.core, pins.lookup().now);
        core.inputs.clock(wires);
        core.take_channels(pins, &wires.channels);
        self.selector.clock((&core.inputs, &wires.ready), &core.outputs, pins.lookup());
        core.switch_allocator.clock(&wires.crossbar);
        for &grant in wires.crossbar.grants() {
            let lane = grant.queue as usize;
            // A guess was wrong if its head got no channel, or one that has no credit.
            let may_go = |(output, channel)| self.core.outputs.can_send(output, channel, now);
            let Ranking { speculative, releases_at_gap, .. } = self.ranking;
            if (speculative || releases_at_gap)
                && !self.core.inputs.lanes.held(lane).is_some_and(may_go)
            {
                self.for_switch.crossed(grant, true);
            } else {
                self.forward(pins, grant);
            }
        }
    }

    #[inline(always)]
    fn forward(&mut self, pins: &mut (impl Pins + ?Sized), grant: Request) {
        let (core, lane) = (&mut self.core, grant.queue as usize);
        let (channel, flit) = core.cross(pins, grant);
        let is_at_gap = self.ranking.releases_at_gap && core.inputs.buffer.len(lane) == 0;
        self.for_switch.crossed(grant, flit.is_tail() || is_at_gap);
        pins.send_by(grant.output - grant.port * self.write_ports, grant.port, channel, flit);
        let (input, channel) = core.inputs.lanes.place(lane);
        pins.return_credit(input, channel);
    }
}

impl Machine for Refined {
    fn inputs(&self) -> &dyn Occupancy {
        &self.core.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.core.receive_flit(input, channel, flit);
    }

    fn receive_credit(&mut self, output: Port, channel: Channel, now: Cycle) {
        self.core.receive_credit(output, channel, now);
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.cycle(pins, wires);
    }

    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.cycle(io, wires);
        !self.core.inputs.is_empty()
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        self.core.obstacles(view, stalled);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut wires, lanes) = (Wires::default(), self.core.inputs.lanes.count());
        self.evaluate(view.lookup, &mut wires);
        let selector = |reader: &mut dyn Reader, lane| {
            self.selector.describe(reader, view, (&self.core.inputs, lane), &self.core.outputs);
        };
        self.core.describe_with(reader, view, &wires, selector, |reader, is_for_channels| {
            if is_for_channels {
                self.for_channels.describe(reader, "vc_precedence", lanes);
            } else {
                self.for_switch.describe(reader, "precedence", lanes);
            }
        });
    }
}
