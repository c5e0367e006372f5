//! Builds the channel dependency graph, header by header.
//!
//! Most routings treat most channels of a link alike. So the channels that go on in the same ways
//! are followed as one mask, and a dependency is kept with the mask of those that have it.

use smallvec::SmallVec;

use super::{Fabric, Flaw, cycle};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{TerminalId, Vc};
use crate::routing::{Position, Route, Routing, Selection, start};
use crate::topology::{End, LinkId};

/// The graph's first nodes are the channels of each link in turn. A switch's bus counts as a further
/// link of one channel. The other nodes are made as they are needed.
pub struct Tracer<'a> {
    fabric: &'a Fabric<'a>,
    routing: &'a dyn Routing,
    /// The channels of a hop that count.
    escape: u64,
    stride: usize,
    links: Vec<Visits>,
    /// By link or bus, for all headers.
    dependencies: Vec<SmallVec<[Dependency; 2]>>,
    /// By link, a node for each set of channels that is asked for, which spares an edge to each.
    sets: Vec<SmallVec<[(u64, u32); 2]>>,
    /// The edges of those nodes, and the edges that only one header has.
    edges: Vec<(u32, u32)>,
    nodes: u32,
    /// How many have been traced.
    pub headers: u32,
    /// Links, each with the channels that have yet to be followed and the header's `via`.
    pending: Vec<(u32, u32, u64)>,
}

#[derive(Debug, Clone)]
struct Visits {
    to: End,
    /// The channels that it has, and those of them that count: a terminal's link has no adaptive ones.
    all: u64,
    escape: u64,
    fills: bool,
    /// Whether anything can wait for its channels.
    is_awaited: bool,
    /// The last header that took the link, and its channels; those of any header.
    header: u32,
    channels: u64,
    ever: u64,
    /// That header's node for the adaptive channels.
    adaptive: Option<u32>,
}

/// Some channels of a link, the `waiters`, can wait for the `asked` ones of the `next`.
#[derive(Debug, Clone)]
struct Dependency {
    waiters: u64,
    next: u32,
    asked: u64,
    set: u32,
}

/// What waits while a head does.
#[derive(Debug, Clone, Copy)]
enum Waiter {
    Nothing,
    Channels(LinkId, u64),
    Adaptive(u32),
}

impl<'a> Tracer<'a> {
    pub fn new(fabric: &'a Fabric, routing: &'a dyn Routing) -> Self {
        let stride = fabric.channels.iter().copied().max().unwrap_or(1).into();
        let links_and_buses = fabric.channels.len() + fabric.holds_bus.len();
        let escape = match routing.selection() {
            Selection::MostFree { escape } if escape != 0 => escape,
            _ => u64::MAX,
        };
        let links = fabric.graph.links().iter().enumerate().map(|(id, link)| Visits {
            to: link.to,
            all: low_bits(fabric.channels[id]),
            escape: link.hop().map_or(u64::MAX, |_| escape),
            fills: fabric.fills[id],
            is_awaited: link.hop().is_some() || fabric.answers.is_some(),
            header: 0,
            channels: 0,
            ever: 0,
            adaptive: None,
        });
        Self {
            fabric,
            routing,
            escape,
            stride,
            links: links.collect(),
            dependencies: vec![SmallVec::new(); links_and_buses],
            sets: vec![SmallVec::new(); fabric.channels.len()],
            edges: Vec::new(),
            nodes: (links_and_buses * stride) as u32,
            headers: 0,
            pending: Vec::new(),
        }
    }

    /// Depth first, from the highest channel down. That order decides which cycle is reported.
    pub fn trace(
        &mut self,
        mut header: Header,
        sources: impl Iterator<Item = TerminalId>,
        via: impl Fn(u32) -> u32,
    ) -> Result<(), Flaw> {
        let Fabric { graph, classes, has_faults, reach, .. } = self.fabric;
        let is_adaptive = self.routing.selection() != Selection::Oblivious;
        let reads_channel = self.routing.reads_channel();
        self.headers += 1;
        let destination = header.destination;
        for source in sources.filter(|&it| reach.is_none_or(|reach| reach.joins(it, destination))) {
            let link = graph.leaving(End::Terminal(source));
            header.via = via(source);
            if !has_faults
                || self.routing.route(start(graph, source), &header).output != Route::NOWHERE
            {
                let allowed = classes[usize::from(header.class)] & self.links[link].all;
                self.visit(link, allowed, header.via);
            }
        }
        while let Some((id, via, channels)) = self.pending.pop() {
            header.via = via;
            let (link, channel) = (id as LinkId, channels.ilog2() as Vc);
            let Visits { to, escape, .. } = self.links[link];
            let at = match to {
                End::Switch(switch, input) => Position { switch, input, channel },
                End::Terminal(terminal) => {
                    self.await_reply(Waiter::Channels(link, channels), terminal, header.class);
                    continue;
                }
            };
            let is_escape = escape >> channel & 1 == 1;
            let of_a_kind = channels & if is_escape { escape } else { !escape };
            let lowest = channel + 1 - (of_a_kind << (63 - channel)).leading_ones() as Vc;
            let (route, mut lowest) = match reads_channel {
                true => self.routing.route_down_to(at, lowest, &header),
                false => (self.routing.route(at, &header), lowest),
            };
            let ways_on = |channel| self.routing.alternatives(Position { channel, ..at }, &header);
            let ways = is_adaptive.then(|| ways_on(channel));
            if let Some(ways) = ways.as_ref().filter(|_| reads_channel) {
                let other = (lowest..channel).rfind(|&it| ways_on(it) != *ways);
                lowest = other.map_or(lowest, |it| it + 1);
            }
            let rest = channels & ((1 << lowest) - 1);
            if rest != 0 {
                self.pending.push((id, via, rest));
            }
            let waiter = match self.bus(link) {
                Some(bus) => Waiter::Channels(bus, 1),
                None if !self.links[link].is_awaited => Waiter::Nothing,
                None if is_escape => Waiter::Channels(link, channels & !rest),
                None => Waiter::Adaptive(self.adaptive_node(link)),
            };
            self.follow((at, &header), (route, self.escape), waiter)?;
            for way in ways.iter().flatten() {
                self.follow((at, &header), (way.route, u64::MAX), waiter)?;
            }
        }
        Ok(())
    }

    /// The route must have a channel that is `needed`, and lead to no other terminal.
    #[inline(always)]
    fn follow(
        &mut self,
        (at, header): (Position, &Header),
        (route, needed): (Route, u64),
        waiter: Waiter,
    ) -> Result<(), Flaw> {
        let stranded = || Flaw::Stranded(at, *header);
        let next = self.fabric.graph.outputs(at.switch).nth(route.output.into());
        let next = next.ok_or_else(stranded)?;
        let allowed = route.channels & self.links[next].all;
        let is_sound = match self.links[next].to {
            End::Terminal(terminal) => terminal == header.destination && allowed != 0,
            End::Switch(..) => allowed & needed != 0,
        };
        if !is_sound {
            return Err(stranded());
        }
        self.visit(next, allowed, header.via);
        self.depend(waiter, next, allowed);
        Ok(())
    }

    /// A request at its terminal waits for the channels on which replies leave that.
    fn await_reply(&mut self, waiter: Waiter, terminal: TerminalId, class: u8) {
        let Fabric { graph, classes, answers: Some(answers), .. } = self.fabric else { return };
        let band = |class: &u8| usize::from(*class).min(classes.len() - 1);
        if answers.requests.iter().any(|request| band(request) == usize::from(class)) {
            let link = graph.leaving(End::Terminal(terminal));
            let allowed = answers.awaited.iter().fold(0, |all, it| all | classes[band(it)]);
            self.depend(waiter, link, allowed & self.links[link].all);
        }
    }

    #[inline(always)]
    fn visit(&mut self, link: LinkId, channels: u64, via: u32) {
        let visits = &mut self.links[link];
        if visits.header != self.headers {
            (visits.header, visits.channels, visits.adaptive) = (self.headers, 0, None);
        }
        if channels & !visits.channels != 0 {
            self.pending.push((link as u32, via, channels & !visits.channels));
            visits.channels |= channels;
            visits.ever |= channels;
        }
    }

    /// The one that a head keeps while it is blocked at the end of a link.
    fn bus(&self, link: LinkId) -> Option<LinkId> {
        let End::Switch(switch, _) = self.links[link].to else { return None };
        self.fabric.holds_bus[switch as usize].then_some(self.links.len() + switch as usize)
    }

    #[inline(always)]
    fn depend(&mut self, waiter: Waiter, next: LinkId, channels: u64) {
        let Visits { fills, escape, .. } = self.links[next];
        if !fills || matches!(waiter, Waiter::Nothing) {
            return;
        }
        if channels & !escape != 0 {
            let node = self.adaptive_node(next);
            self.add_own(waiter, node);
        }
        match (waiter, channels & escape) {
            (_, 0) => {}
            (Waiter::Channels(link, waiters), asked) => {
                let mut known = self.dependencies[link].iter_mut();
                if let Some(known) = known.find(|it| it.next == next as u32 && it.asked == asked) {
                    known.waiters |= waiters;
                } else {
                    let (set, next) = (self.set(next, asked), next as u32);
                    self.dependencies[link].push(Dependency { waiters, next, asked, set });
                }
            }
            (_, asked) => {
                let set = self.set(next, asked);
                self.add_own(waiter, set);
            }
        }
    }

    fn add_own(&mut self, waiter: Waiter, to: u32) {
        match waiter {
            Waiter::Nothing => {}
            Waiter::Channels(link, channels) => {
                self.edges.extend(vcs(self.stride, link, channels).map(|vc| (vc, to)));
            }
            Waiter::Adaptive(node) => self.edges.push((node, to)),
        }
    }

    fn new_node(&mut self) -> u32 {
        self.nodes += 1;
        self.nodes - 1
    }

    fn adaptive_node(&mut self, link: LinkId) -> u32 {
        let node = self.links[link].adaptive.unwrap_or_else(|| self.new_node());
        *self.links[link].adaptive.insert(node)
    }

    fn set(&mut self, link: LinkId, channels: u64) -> u32 {
        if let Some(&(_, set)) = self.sets[link].iter().find(|set| set.0 == channels) {
            return set;
        }
        let set = self.new_node();
        self.sets[link].push((channels, set));
        self.edges.extend(vcs(self.stride, link, channels).map(|vc| (set, vc)));
        set
    }

    pub fn links_taken(&self) -> impl Iterator<Item = LinkId> {
        (0..self.links.len()).filter(|&link| self.links[link].ever != 0)
    }

    pub fn channels_taken(&self) -> u64 {
        let hops = self.links_taken().filter(|&it| self.fabric.graph.links()[it].hop().is_some());
        hops.map(|link| u64::from(self.links[link].ever.count_ones())).sum()
    }

    pub fn cycle(mut self) -> Option<Flaw> {
        for link in 0..self.links.len() {
            if let Some(bus) = self.bus(link) {
                let waiter = Waiter::Channels(link, self.links[link].ever);
                self.add_own(waiter, (bus * self.stride) as u32);
            }
        }
        for (link, dependencies) in std::mem::take(&mut self.dependencies).iter().enumerate() {
            dependencies
                .iter()
                .for_each(|it| self.add_own(Waiter::Channels(link, it.waiters), it.set));
        }
        let cycle = cycle::find(self.nodes as usize, self.edges)?.into_iter();
        let vcs = cycle.map(|it| (it as usize / self.stride, it as usize % self.stride));
        let vcs = vcs.filter(|vc| vc.0 < self.links.len());
        Some(Flaw::Cycle(vcs.map(|(link, channel)| (link, channel as Vc)).collect()))
    }
}

/// The nodes of some channels of a link.
fn vcs(stride: usize, link: LinkId, channels: u64) -> impl Iterator<Item = u32> {
    ones(channels).map(move |channel| (link * stride + channel) as u32)
}
