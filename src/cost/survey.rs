//! Reads the description of one switch or terminal, and prices each instance in it.

use std::fmt::Write;

use smallvec::SmallVec;

use crate::base::flit::FlitFormat;
use crate::component::cost::logic::FLIP_FLOP;
use crate::component::cost::{Contents, Context, Event, Measure, Price, Tally};
use crate::component::describe::{Cell, Class, Name, Reader, Role, Signal, Value};

/// Where a link leads, which decides whose bill its wires are on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    Terminal,
    OneWayHop,
    /// One direction of a two-way hop.
    HalfHop,
}

/// One instance, less its children.
#[derive(Debug)]
pub struct Instance<'a> {
    /// Below its switch, as in `in0.vc1.fifo`; empty for the switch itself.
    pub path: &'a str,
    /// The path without indices, which like instances share.
    pub family: &'a str,
    /// The outermost cell that it is, or is in.
    pub component: &'a str,
    /// The outermost group that that is in, if any: `in`, `out`.
    pub group: &'a str,
    pub tally: Tally,
    pub price: Price,
    pub event: Event,
    pub event_fj: f64,
    /// Flip-flops outside any bank, whose clock is not gated.
    pub clocked_bits: f64,
    /// If it is a link: the wires, both ways.
    pub link_wires: Option<(Reach, Tally)>,
}

/// The component that has a switch's pins, and the registers that are in no cell.
const PORTS: &str = "ports";

pub struct Survey<'a, F> {
    context: &'a Context,
    weights: &'a [(Measure, f64)],
    /// The description meets links in the order of the outputs.
    links: std::slice::Iter<'a, Reach>,
    found: F,
    open: Vec<Open>,
    path: String,
    family: String,
}

/// An instance that has been entered and not yet left.
#[derive(Default)]
struct Open {
    /// Where its name starts in `path` and in `family`, with the dot before it.
    starts: (usize, usize),
    component: Option<std::ops::Range<usize>>,
    /// That of the instance round it, unless it has its own. A flit's is the outermost.
    event: Option<Event>,
    register_bits: f64,
    memory_bits: f64,
    port_bits: f64,
    reads_age: bool,
    /// The deepest child of each rank.
    ranks: SmallVec<[f64; 3]>,
}

impl<'a, F: FnMut(Instance)> Survey<'a, F> {
    pub fn new(
        context: &'a Context,
        weights: &'a [(Measure, f64)],
        links: &'a [Reach],
        found: F,
    ) -> Self {
        let (path, family) = Default::default();
        Self { context, weights, links: links.iter(), found, open: Vec::new(), path, family }
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("a description starts with an instance")
    }

    fn link_wires(&self, reach: Reach, cell: Cell) -> Option<(Reach, Tally)> {
        let Class::Link { width, vcs: channels, backward } = cell.appearance.class else {
            return None;
        };
        let [forward, header, marks, backward] =
            [width, self.context.format.header(), FlitFormat::credit(channels), backward]
                .map(f64::from);
        // A flit has a valid bit and a channel's number, as a credit does.
        let payload = forward - header - marks;
        let links = match reach {
            Reach::Terminal => 0.0,
            Reach::OneWayHop => 1.0,
            Reach::HalfHop => 0.5,
        };
        let mut tally = Tally::default();
        tally[Measure::Links] = links;
        tally[Measure::NetworkWidth] = links * payload;
        tally[Measure::Wires] = forward + backward;
        tally[Measure::PayloadWires] = payload;
        tally[Measure::HeaderWires] = header;
        tally[Measure::FlowControlWires] = marks + backward;
        tally.weigh(self.weights);
        Some((reach, tally))
    }

    fn tally(&self, open: &Open, price: &Price) -> Tally {
        let mut tally = price.tally(open.register_bits, open.memory_bits, &self.context.technology);
        if open.component.is_none() {
            tally[Measure::Pins] = open.port_bits;
        }
        tally.weigh(self.weights);
        tally
    }
}

impl<F: FnMut(Instance)> Reader for Survey<'_, F> {
    fn enter(&mut self, name: Name, cell: Cell) -> bool {
        let starts = (self.path.len(), self.family.len());
        let (mut component, mut event) = (None, None);
        if let Some(parent) = self.open.last() {
            _ = write!(self.path, ".{name}");
            self.family.extend([".", name.stem]);
            let own =
                (cell.appearance.class != Class::Group).then(|| starts.1 + 1..self.family.len());
            component = parent.component.clone().or(own);
            event = (cell.price)(self.context, Contents::default()).event.or(parent.event);
        }
        self.open.push(Open { starts, component, event, ..Open::default() });
        true
    }

    fn leave(&mut self, cell: Cell) {
        let mut open = self.open.pop().expect("each instance is left once");
        let is_link = matches!(cell.appearance.class, Class::Link { .. });
        let reach = if is_link { self.links.next() } else { None };
        let contents = Contents {
            depth: open.ranks.iter().sum(),
            reads_age: open.reads_age,
            is_hop: reach.is_some_and(|&reach| reach != Reach::Terminal),
        };
        let price = (cell.price)(self.context, contents);
        open.register_bits += price.hidden_bits;
        if let Some(parent) = self.open.last_mut() {
            parent.reads_age |= price.reads_age;
            let rank = usize::from(price.rank);
            parent.ranks.resize(parent.ranks.len().max(rank + 1), 0.0);
            parent.ranks[rank] = parent.ranks[rank].max(price.depth);
        }
        let logic_fj = price.event_fj.unwrap_or(self.context.switching_fj(price.area, 0.0));
        let groups = open.component.as_ref().map(|name| &self.family[..name.start]);
        let instance = Instance {
            path: self.path.get(1..).unwrap_or_default(),
            family: &self.family,
            component: open.component.clone().map_or(PORTS, |name| &self.family[name]),
            group: groups.and_then(|it| it.split('.').nth(1)).unwrap_or_default(),
            tally: self.tally(&open, &price),
            event: open.event.unwrap_or(Event::Flit),
            event_fj: logic_fj + self.context.switching_fj(open.register_bits * FLIP_FLOP, 0.0),
            clocked_bits: open.register_bits,
            link_wires: reach.and_then(|&reach| self.link_wires(reach, cell)),
            price,
        };
        (self.found)(instance);
        self.path.truncate(open.starts.0);
        self.family.truncate(open.starts.1);
    }

    fn signal(&mut self, signal: Signal, _: &dyn Fn() -> Value) {
        let open = self.innermost();
        match signal.role {
            Role::Register => open.register_bits += signal.width as f64,
            Role::Input | Role::Output => open.port_bits += signal.width as f64,
        }
    }

    fn memory(&mut self, _: &str, words: usize, width: u64, _: &dyn Fn(usize) -> Value) {
        self.innermost().memory_bits += words as f64 * width as f64;
    }
}

impl Instance<'_> {
    /// With its wires, if it is a hop.
    pub fn billed(&self) -> Tally {
        let mut tally = self.tally;
        if let Some((Reach::OneWayHop | Reach::HalfHop, wires)) = &self.link_wires {
            tally.add(wires, 1.0);
        }
        tally
    }
}
