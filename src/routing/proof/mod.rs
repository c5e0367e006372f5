//! Proves a routing free of deadlock, or finds channels that can wait for each other in a dependency cycle.
//!
//! Every header is followed from every terminal through every channel that the routing offers it.
//! A channel *depends* on those that a packet in it may ask for next. If the dependencies close no
//! dependency cycle, there is no deadlock (Dally and Seitz, 1987). With escape channels only those count, but
//! also where a packet reaches one from another by way of adaptive channels (Duato, 1993).

mod cycle;

use smallvec::SmallVec;

use super::{Position, Route, Routing, Selection, start};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{SwitchId, TerminalId, Vc};
use crate::topology::{End, Graph, LinkId};

/// What the proof must know of the hardware.
#[derive(Debug, Clone)]
pub struct Fabric<'a> {
    pub graph: &'a Graph,
    /// By link.
    pub channels: Vec<u8>,
    /// By link: whether its queues can fill.
    pub fills: Vec<bool>,
    /// By switch: whether a blocked packet holds a bus that all others there need.
    pub holds_bus: Vec<bool>,
    /// For each message class, the channels on which it leaves a terminal.
    pub classes: Vec<u64>,
    /// Whether a terminal may find no route, and then drops its message.
    pub has_faults: bool,
    pub answers: Option<Answers>,
}

/// Terminals that take a request only once a reply has left.
#[derive(Debug, Clone)]
pub struct Answers {
    /// The classes of requests.
    pub requests: Vec<u8>,
    /// The classes that must be able to enter the network before a reply has left.
    pub awaited: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    pub headers: u64,
    /// The channels of hops that some packet can take.
    pub channels: u64,
    /// Whether only each leg of a detour was followed, in place of all pairs of them.
    pub by_legs: bool,
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// Each can wait for the next, and the last for the first.
    Cycle(Vec<(LinkId, Vc)>),
    /// A packet gets here, and finds no way on to its terminal.
    Stranded(Position, Header),
}

/// Above this many steps, a detour is proved leg by leg.
const MAX_STEPS_OF_PAIRS: u64 = 1 << 28;

impl Fabric<'_> {
    /// An upper limit on the questions that the proof puts to the routing.
    pub fn steps(&self, routing: &dyn Routing) -> u64 {
        let vias = if self.goes_by_legs(routing) { 2 } else { routing.vias() };
        self.steps_of_one_via().saturating_mul(vias.into())
    }

    fn steps_of_one_via(&self) -> u64 {
        let vcs: u64 = self.channels.iter().map(|&channels| u64::from(channels)).sum();
        (vcs * self.classes.len() as u64).saturating_mul(self.graph.terminals().into())
    }

    /// A first leg reads only `via`, a second only the destination, and no packet goes back from
    /// the second to the first. So a packet that has only the one, or the other, shows them all.
    fn goes_by_legs(&self, routing: &dyn Routing) -> bool {
        let steps = self.steps_of_one_via().saturating_mul(routing.vias().into());
        routing.vias() == self.graph.terminals() && steps > MAX_STEPS_OF_PAIRS
    }

    pub fn prove(&self, routing: &dyn Routing) -> Proof {
        let (by_legs, terminals) = (self.goes_by_legs(routing), self.graph.terminals());
        let mut tracer = Tracer::new(self, routing);
        let mut headers = (0..self.classes.len()).flat_map(|class| {
            (0..terminals).map(move |destination| Header {
                destination,
                class: class as u8,
                ..Header::default()
            })
        });
        let traced = headers.try_for_each(|header| {
            if !by_legs {
                let mut vias = 0..routing.vias();
                return vias.try_for_each(|via| tracer.trace(header, 0..terminals, |_| via));
            }
            tracer.trace(header, 0..terminals, |_| header.destination)?;
            tracer.trace(header, 0..terminals, |source| source)
        });
        let (headers, channels) = (tracer.header.into(), tracer.channels_taken());
        Proof { headers, channels, by_legs, flaw: traced.err().or_else(|| tracer.cycle()) }
    }

    /// The links that packets among some terminals can take.
    pub fn links_among(&self, routing: &dyn Routing, terminals: &[TerminalId]) -> Vec<LinkId> {
        let mut tracer = Tracer::new(self, routing);
        for (class, &destination) in
            (0..self.classes.len()).flat_map(|class| terminals.iter().map(move |it| (class, it)))
        {
            let header = Header { destination, class: class as u8, ..Header::default() };
            for via in 0..routing.vias() {
                // A flaw in the routing is for the proof to report.
                _ = tracer.trace(header, terminals.iter().copied(), |_| via);
            }
        }
        (0..tracer.links.len()).filter(|&link| tracer.links[link].ever != 0).collect()
    }
}

/// Builds the graph of dependencies. Its first nodes are the channels of each link in turn; then
/// come a bus for each switch, and nodes that are made as they are needed.
struct Tracer<'a> {
    fabric: &'a Fabric<'a>,
    routing: &'a dyn Routing,
    /// The channels that count.
    escape: u64,
    stride: usize,
    /// For each node that all headers share, those that it depends on.
    shared: Vec<SmallVec<[u32; 4]>>,
    /// The edges of the other nodes.
    edges: Vec<(u32, u32)>,
    nodes: u32,
    links: Vec<Visits>,
    /// Counts the headers.
    header: u32,
    pending: Vec<(LinkId, Vc, Header)>,
}

#[derive(Debug, Clone, Default)]
struct Visits {
    /// The last header that took the link, and its channels; those of any header.
    header: u32,
    channels: u64,
    ever: u64,
    /// That header's node for the adaptive channels.
    adaptive: Option<u32>,
    /// A node for each set of channels that is asked for, which spares an edge to each.
    sets: SmallVec<[(u64, u32); 2]>,
}

impl<'a> Tracer<'a> {
    fn new(fabric: &'a Fabric, routing: &'a dyn Routing) -> Self {
        let stride = fabric.channels.iter().copied().max().unwrap_or(1).into();
        let nodes = fabric.channels.len() * stride + fabric.holds_bus.len();
        let escape = match routing.selection() {
            Selection::MostFree { escape } if escape != 0 => escape,
            _ => u64::MAX,
        };
        Self {
            fabric,
            routing,
            escape,
            stride,
            shared: vec![SmallVec::new(); nodes],
            edges: Vec::new(),
            nodes: nodes as u32,
            links: vec![Visits::default(); fabric.channels.len()],
            header: 0,
            pending: Vec::new(),
        }
    }

    fn trace(
        &mut self,
        header: Header,
        sources: impl Iterator<Item = TerminalId>,
        via: impl Fn(u32) -> u32,
    ) -> Result<(), Flaw> {
        let Fabric { graph, channels, classes, has_faults, .. } = self.fabric;
        let is_adaptive = self.routing.selection() != Selection::Oblivious;
        self.header += 1;
        for source in sources {
            let link = graph.leaving(End::Terminal(source));
            let allowed = classes[usize::from(header.class)] & low_bits(channels[link]);
            let header = Header { via: via(source), ..header };
            if !has_faults
                || self.routing.route(start(graph, source), &header).output != Route::NOWHERE
            {
                self.visit(link, allowed, &header);
            }
        }
        while let Some((link, channel, header)) = self.pending.pop() {
            let (switch, input) = match graph.links()[link].to {
                End::Switch(switch, input) => (switch, input),
                End::Terminal(terminal) => {
                    self.await_reply(self.vc(link, channel.into()), terminal, header.class);
                    continue;
                }
            };
            let at = Position { switch, input, channel };
            let waiter = self.waiter(link, channel, switch);
            self.follow((at, &header), (self.routing.route(at, &header), self.escape), waiter)?;
            if is_adaptive {
                for way in &self.routing.alternatives(at, &header) {
                    self.follow((at, &header), (way.route, u64::MAX), waiter)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn follow(
        &mut self,
        (at, header): (Position, &Header),
        (route, needed): (Route, u64),
        waiter: Option<u32>,
    ) -> Result<(), Flaw> {
        let (next, allowed) =
            self.lead(at, route, needed, header).ok_or(Flaw::Stranded(at, *header))?;
        self.visit(next, allowed, header);
        waiter.into_iter().for_each(|waiter| self.depend(waiter, next, allowed));
        Ok(())
    }

    /// A request at its terminal waits for the channels on which replies leave that.
    fn await_reply(&mut self, waiter: u32, terminal: TerminalId, class: u8) {
        let Fabric { graph, channels, classes, answers: Some(answers), .. } = self.fabric else {
            return;
        };
        let band = |class: &u8| usize::from(*class).min(classes.len() - 1);
        if answers.requests.iter().any(|request| band(request) == usize::from(class)) {
            let link = graph.leaving(End::Terminal(terminal));
            let allowed = answers.awaited.iter().fold(0, |all, it| all | classes[band(it)]);
            self.depend(waiter, link, allowed & low_bits(channels[link]));
        }
    }

    /// The channels of a link that count. A terminal's link has no adaptive ones.
    fn escape_on(&self, link: LinkId) -> u64 {
        self.fabric.graph.links()[link].hop().map_or(u64::MAX, |_| self.escape)
    }

    /// A route's link and channels, if it has one that is `needed` and leads to no other terminal.
    fn lead(
        &self,
        at: Position,
        route: Route,
        needed: u64,
        header: &Header,
    ) -> Option<(LinkId, u64)> {
        let Fabric { graph, channels, .. } = self.fabric;
        let link = graph.outputs(at.switch).nth(route.output.into())?;
        let allowed = route.channels & low_bits(channels[link]);
        let is_sound = match graph.links()[link].to {
            End::Terminal(terminal) => terminal == header.destination && allowed != 0,
            End::Switch(..) => allowed & needed != 0,
        };
        is_sound.then_some((link, allowed))
    }

    #[inline(always)]
    fn visit(&mut self, link: LinkId, channels: u64, header: &Header) {
        let visits = &mut self.links[link];
        if visits.header != self.header {
            (visits.header, visits.channels, visits.adaptive) = (self.header, 0, None);
        }
        for channel in ones(channels & !visits.channels) {
            self.pending.push((link, channel as Vc, *header));
        }
        visits.channels |= channels;
        visits.ever |= channels;
    }

    fn vc(&self, link: LinkId, channel: usize) -> u32 {
        (link * self.stride + channel) as u32
    }

    /// The node that waits while a head in this channel does, if anything can wait for that.
    fn waiter(&mut self, link: LinkId, channel: Vc, switch: SwitchId) -> Option<u32> {
        let vc = self.vc(link, channel.into());
        if self.fabric.holds_bus[switch as usize] {
            let bus = self.vc(self.links.len(), switch as usize);
            self.add(vc, bus);
            return Some(bus);
        }
        if self.fabric.answers.is_none() {
            self.fabric.graph.links()[link].hop()?;
        }
        Some(if self.escape_on(link) >> channel & 1 == 1 { vc } else { self.adaptive_node(link) })
    }

    fn adaptive_node(&mut self, link: LinkId) -> u32 {
        let node = self.links[link].adaptive.unwrap_or_else(|| self.new_node());
        *self.links[link].adaptive.insert(node)
    }

    fn depend(&mut self, waiter: u32, link: LinkId, channels: u64) {
        if !self.fabric.fills[link] {
            return;
        }
        let escape = self.escape_on(link);
        if channels & !escape != 0 {
            let node = self.adaptive_node(link);
            self.add_own(waiter, node);
        }
        let channels = channels & escape;
        if channels != 0 {
            let known = self.links[link].sets.iter().find(|set| set.0 == channels).map(|set| set.1);
            let set = known.unwrap_or_else(|| self.new_set(link, channels));
            self.add(waiter, set);
        }
    }

    fn new_node(&mut self) -> u32 {
        self.nodes += 1;
        self.nodes - 1
    }

    fn new_set(&mut self, link: LinkId, channels: u64) -> u32 {
        let set = self.new_node();
        self.links[link].sets.push((channels, set));
        ones(channels).for_each(|channel| self.edges.push((set, self.vc(link, channel))));
        set
    }

    fn add(&mut self, from: u32, to: u32) {
        match self.shared.get_mut(from as usize) {
            Some(known) if known.contains(&to) => {}
            Some(known) => known.push(to),
            None => self.add_own(from, to),
        }
    }

    /// An edge that only this header has. A link's channels are traced together, and repeat it.
    fn add_own(&mut self, from: u32, to: u32) {
        if !self.edges.iter().rev().take(8).any(|&edge| edge == (from, to)) {
            self.edges.push((from, to));
        }
    }

    fn channels_taken(&self) -> u64 {
        let links = self.fabric.graph.links().iter().zip(&self.links);
        links.filter(|it| it.0.hop().is_some()).map(|it| u64::from(it.1.ever.count_ones())).sum()
    }

    fn cycle(mut self) -> Option<Flaw> {
        for (from, nodes) in (0..).zip(&self.shared) {
            self.edges.extend(nodes.iter().map(|&to| (from, to)));
        }
        let cycle = cycle::find(self.nodes as usize, self.edges)?.into_iter();
        let vcs = cycle.map(|it| (it as usize / self.stride, it as usize % self.stride));
        let vcs = vcs.filter(|vc| vc.0 < self.links.len());
        Some(Flaw::Cycle(vcs.map(|(link, channel)| (link, channel as Vc)).collect()))
    }
}
