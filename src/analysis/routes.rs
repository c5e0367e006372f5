//! Every way that the routing lets some packets go, found by asking the routing itself.

use smallvec::SmallVec;

use super::Budget;
use crate::base::TerminalId;
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::netlist::Design;
use crate::routing::proof::Fabric;
use crate::routing::{Position, Routing};
use crate::topology::{End, LinkId};

/// A *step* is a link that packets with one header take. Those from all sources share their steps,
/// and each step comes after all that can follow it.
#[derive(Debug, Default)]
pub struct Routes {
    /// Each step's link, and where its `nexts` end.
    steps: Vec<(u32, u32)>,
    nexts: Vec<u32>,
}

impl Routes {
    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// What a visit to all of it costs.
    pub fn size(&self) -> usize {
        self.steps.len() + self.nexts.len()
    }

    /// Whether it takes as much memory as it may.
    pub fn is_full(&self) -> bool {
        self.size() > 1 << 25
    }

    #[inline]
    pub fn link(&self, step: usize) -> LinkId {
        self.steps[step].0 as usize
    }

    /// The steps that can follow one: first the one taken in an empty network, and none after a
    /// packet's last link.
    #[inline]
    pub fn nexts(&self, step: usize) -> impl ExactSizeIterator<Item = usize> {
        let nexts = &self.nexts[self.first_next(step)..self.first_next(step + 1)];
        nexts.iter().map(|&next| next as usize)
    }

    pub fn truncate(&mut self, steps: usize) {
        self.nexts.truncate(self.first_next(steps));
        self.steps.truncate(steps);
    }

    #[inline]
    fn first_next(&self, step: usize) -> usize {
        step.checked_sub(1).map_or(0, |before| self.steps[before].1 as usize)
    }
}

/// A link, and the mask of its channels that a packet may be on.
type LinkVcs = (LinkId, u64);

/// A step that waits for those after it to be numbered.
struct Open {
    vcs: LinkVcs,
    /// The last first.
    untried: SmallVec<[LinkVcs; 2]>,
    nexts: SmallVec<[u32; 4]>,
}

/// A step of the current header, and the place of the one before it on the same link.
struct Known {
    vcs: LinkVcs,
    step: u32,
    earlier: u32,
}

const NONE: u32 = u32::MAX;

pub struct Tracer<'a> {
    fabric: Fabric<'a>,
    routing: &'a dyn Routing,
    /// By link, its last place in `known`.
    latest: Vec<u32>,
    /// By link, the VCs that any header so far may take.
    used: Vec<u64>,
    known: Vec<Known>,
    open: Vec<Open>,
    pub routes: Routes,
}

impl<'a> Tracer<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self {
            fabric: design.fabric(),
            routing: &*design.routing,
            latest: vec![NONE; design.graph.links().len()],
            used: vec![0; design.graph.links().len()],
            known: Vec::new(),
            open: Vec::new(),
            routes: Routes::default(),
        }
    }

    /// Adds the steps of one header, and gives each source's first. `None` if the budget runs out
    /// or a packet can fail to arrive.
    pub fn trace(
        &mut self,
        header: Header,
        sources: impl Iterator<Item = TerminalId>,
        budget: &mut Budget,
    ) -> Option<Vec<usize>> {
        self.known.drain(..).for_each(|known| self.latest[known.vcs.0] = NONE);
        let classes = &self.fabric.classes;
        let channels = classes[usize::from(header.class).min(classes.len() - 1)];
        let first_step = |source| {
            let vcs = self.vcs(self.fabric.graph.leaving(End::Terminal(source)), channels);
            self.follow(vcs, &header, budget)
        };
        sources.map(first_step).collect()
    }

    /// How many of a link's VCs the headers so far may take.
    pub fn channels_used(&self, link: LinkId) -> u32 {
        self.used[link].count_ones()
    }

    /// A switch without buffers has one channel, whatever its routing asks for.
    fn vcs(&self, link: LinkId, channels: u64) -> LinkVcs {
        (link, (channels & low_bits(self.fabric.channels[link])).max(1))
    }

    fn follow(&mut self, first: LinkVcs, header: &Header, budget: &mut Budget) -> Option<usize> {
        // A detour takes a link twice at most, so a longer path is a dependency cycle.
        let longest = 2 * self.latest.len();
        let mut vcs = first;
        loop {
            let mut step = self.find(vcs);
            if step.is_none() {
                let untried = self.onward(vcs, header, budget)?;
                self.open.push(Open { vcs, untried, nexts: SmallVec::new() });
            }
            if budget.is_spent() || self.open.len() > longest {
                return None;
            }
            vcs = loop {
                let Some(open) = self.open.last_mut() else { return step.map(|it| it as usize) };
                open.nexts.extend(step);
                match open.untried.pop() {
                    Some(next) => break next,
                    None => step = self.open.pop().map(|open| self.number(open)),
                }
            };
        }
    }

    fn on_link(&self, link: LinkId) -> impl Iterator<Item = &Known> {
        let at = |place: u32| self.known.get(place as usize);
        std::iter::successors(at(self.latest[link]), move |it| at(it.earlier))
    }

    fn find(&self, vcs: LinkVcs) -> Option<u32> {
        self.on_link(vcs.0).find(|known| known.vcs == vcs).map(|known| known.step)
    }

    /// Sets of VCs of a link that go on in the same ways are one step.
    fn number(&mut self, Open { vcs, nexts, .. }: Open) -> u32 {
        let goes_on_alike = |&step: &u32| {
            self.routes.nexts(step as usize).eq(nexts.iter().map(|&next| next as usize))
        };
        let alike = self.on_link(vcs.0).map(|known| known.step).find(goes_on_alike);
        let step = alike.unwrap_or_else(|| {
            self.routes.nexts.extend(nexts);
            self.routes.steps.push((vcs.0 as u32, self.routes.nexts.len() as u32));
            self.routes.steps() as u32 - 1
        });
        let earlier = std::mem::replace(&mut self.latest[vcs.0], self.known.len() as u32);
        self.used[vcs.0] |= vcs.1;
        self.known.push(Known { vcs, step, earlier });
        step
    }

    /// The links that can follow a VC, the preferred one last.
    fn onward(
        &self,
        (link, channels): LinkVcs,
        header: &Header,
        budget: &mut Budget,
    ) -> Option<SmallVec<[LinkVcs; 2]>> {
        let (graph, mut onward) = (self.fabric.graph, SmallVec::<[LinkVcs; 2]>::new());
        let End::Switch(switch, input) = graph.links()[link].to else { return Some(onward) };
        for channel in ones(channels) {
            let at = Position { switch, input, channel: channel as u8 };
            let alternatives = self.routing.alternatives(at, header);
            let routes = alternatives.iter().map(|it| it.route);
            for route in routes.chain([self.routing.route(at, header)]) {
                budget.spend(1);
                let next = graph.outputs(switch).nth(route.output.into())?;
                let vcs = self.vcs(next, route.channels);
                match onward.iter_mut().find(|it| it.0 == next) {
                    Some(same) => same.1 |= vcs.1,
                    None => onward.push(vcs),
                }
            }
        }
        onward.reverse();
        Some(onward)
    }
}

/// A source, and the share of its messages that something takes.
pub type Share = (TerminalId, f64);

/// Sorts the shares that go to a header's destination by the `via` that their sources draw.
pub fn by_via(
    routing: &dyn Routing,
    header: Header,
    shares: Vec<Share>,
) -> Vec<(Header, Vec<Share>)> {
    if routing.vias() == 1 {
        return vec![(header, shares)];
    }
    let mut sorted = vec![Vec::new(); routing.vias() as usize];
    for (source, share) in shares {
        let vias = routing.possible_vias(source, header.destination);
        vias.iter().for_each(|&via| sorted[via as usize].push((source, share / vias.len() as f64)));
    }
    let drawn = (0..).zip(sorted).filter(|(_, shares)| !shares.is_empty());
    drawn.map(|(via, shares)| (Header { via, ..header }, shares)).collect()
}
