//! Where each terminal sends.

use std::sync::Arc;

use bitvec::vec::BitVec;

use super::incast::Incast;
use super::message::Message;
use super::partition::Partition;
use super::weights::{Flows, Weights};
use crate::base::TerminalId;
use crate::base::random::Stream;

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// Any terminal, equally likely.
    Uniform { terminals: u32, exclude_self: bool },
    /// Any of some terminals, which are in rising order.
    Among { destinations: Arc<[TerminalId]>, exclude_self: bool },
    /// Any terminal of the next group, where each group is so many terminals in a row.
    NextGroup { terminals: u32, size: u32 },
    /// From several terminals to one at the same time.
    Incast(Arc<Incast>),
    /// A pattern in which only some terminals send.
    From { sends: Arc<BitVec>, pattern: Box<Pattern> },
    /// One of `hot` with the chance `fraction`, and otherwise as `rest` says. Each hot terminal
    /// has the sum of the weights up to its own.
    HotSpot { hot: Vec<(TerminalId, u32)>, fraction: f64, rest: Box<Pattern> },
    /// Each terminal has one destination.
    Fixed(Vec<TerminalId>),
    /// To every other terminal.
    Broadcast,
    /// To one of the netlist's groups, each equally likely.
    Multicast { groups: u32 },
    /// By a weight for each pair, as from a matrix or a list of flows.
    Weighted(Arc<Weights>),
    /// A pattern of one part's terminals, in each part or `only` in one.
    Within { partition: Arc<Partition>, only: Option<u32>, pattern: Box<Pattern> },
}

/// What a pattern decides of one message.
#[derive(Debug, Clone, Copy, Default)]
pub struct Drawn {
    pub destination: TerminalId,
    pub is_hot: bool,
    /// If it belongs to a flow.
    pub bits: Option<u64>,
}

impl Pattern {
    /// Two thirds to the terminal's own number, and a third to the next.
    pub fn diagonal(terminals: u32) -> Self {
        Self::of_pairs(terminals, |source| [(source, 2.0), ((source + 1) % terminals, 1.0)])
    }

    /// To the terminal's own place in either half of the terminals.
    pub fn asymmetric(terminals: u32) -> Self {
        let half = terminals / 2;
        let place = |source: u32| source.checked_rem(half).unwrap_or(0);
        Self::of_pairs(terminals, |source| [(place(source), 1.0), (place(source) + half, 1.0)])
    }

    /// From each terminal's two destinations and their weights.
    fn of_pairs(terminals: u32, pair: impl Fn(TerminalId) -> [(TerminalId, f64); 2]) -> Self {
        let cells =
            (0..terminals).flat_map(|from| pair(from).map(|(to, weight)| ([from, to], weight)));
        Self::Weighted(Arc::new(Weights::of_matrix(cells).expect("a network has a terminal")))
    }

    #[inline(always)]
    pub fn draw(&self, source: TerminalId, random: &mut Stream) -> Drawn {
        let destination = match self {
            Self::Uniform { terminals, exclude_self: false } => random.below(*terminals),
            Self::Uniform { terminals, exclude_self: true } => {
                let other = random.below(terminals - 1);
                other + u32::from(other >= source)
            }
            Self::Among { destinations, exclude_self } => {
                let own = exclude_self.then(|| destinations.binary_search(&source).ok()).flatten();
                let place = random.below(destinations.len() as u32 - u32::from(own.is_some()));
                let is_past_own = own.is_some_and(|own| place as usize >= own);
                destinations[place as usize + usize::from(is_past_own)]
            }
            Self::NextGroup { terminals, size } => {
                ((source / size + 1) * size + random.below(*size)) % terminals
            }
            Self::Incast(_) => unreachable!("a burst's receiver is drawn with its cycle"),
            Self::From { pattern, .. } => return pattern.draw_inner(source, random),
            Self::HotSpot { hot, fraction, rest } => {
                if random.fraction() <= *fraction {
                    let lot = random.below(hot[hot.len() - 1].1);
                    let destination = hot[hot.partition_point(|&(_, sum)| sum <= lot)].0;
                    return Drawn { destination, is_hot: true, bits: None };
                }
                rest.draw_inner(source, random).destination
            }
            Self::Fixed(destinations) => destinations[source as usize],
            Self::Broadcast => Message::EVERYONE,
            Self::Multicast { groups } => Message::group(random.below(*groups) as u16),
            Self::Weighted(weights) => {
                let (destination, bits) = weights.draw(source, random);
                return Drawn { destination, is_hot: false, bits };
            }
            Self::Within { partition, pattern, .. } => {
                let (part, source) = partition.place(source);
                let drawn = pattern.draw_inner(source, random);
                let destination = partition.members[part as usize][drawn.destination as usize];
                return Drawn { destination, ..drawn };
            }
        };
        Drawn { destination, is_hot: false, bits: None }
    }

    /// Ends the recursion, so that the outermost draw can be inlined.
    #[cold]
    fn draw_inner(&self, source: TerminalId, random: &mut Stream) -> Drawn {
        self.draw(source, random)
    }

    /// All that [`draw`](Self::draw) can give a terminal that sends, or an incast's bursts.
    pub fn destinations(&self, source: TerminalId) -> Vec<TerminalId> {
        let but_self = |mut all: Vec<_>, exclude_self: bool| {
            all.retain(|&it| !exclude_self || it != source);
            all
        };
        match self {
            &Self::Uniform { terminals, exclude_self } => {
                but_self((0..terminals).collect(), exclude_self)
            }
            Self::Among { destinations, exclude_self } => {
                but_self(destinations.to_vec(), *exclude_self)
            }
            Self::NextGroup { terminals, size } => {
                (0..*size).map(|it| ((source / size + 1) * size + it) % terminals).collect()
            }
            Self::Incast(incast) => but_self(incast.destinations.clone(), true),
            Self::From { pattern, .. } => pattern.destinations(source),
            Self::HotSpot { hot, fraction, rest } => {
                let mut all = if *fraction < 1.0 { rest.destinations(source) } else { Vec::new() };
                all.extend(hot.iter().map(|it| it.0).filter(|_| *fraction > 0.0));
                all
            }
            Self::Fixed(destinations) => vec![destinations[source as usize]],
            Self::Broadcast => vec![Message::EVERYONE],
            Self::Multicast { groups } => {
                (0..*groups).map(|it| Message::group(it as u16)).collect()
            }
            Self::Weighted(weights) => weights.destinations(source).collect(),
            Self::Within { partition, pattern, .. } => {
                let (part, source) = partition.place(source);
                let members = &partition.members[part as usize];
                pattern.destinations(source).iter().map(|&it| members[it as usize]).collect()
            }
        }
    }

    /// The pattern, wherever it is confined to.
    pub fn inner(&self) -> &Self {
        match self {
            Self::Within { pattern, .. } | Self::From { pattern, .. } => pattern.inner(),
            _ => self,
        }
    }

    pub fn weights(&self) -> Option<&Weights> {
        if let Self::Weighted(weights) = self.inner() { Some(weights) } else { None }
    }

    pub fn incast(&self) -> Option<&Incast> {
        if let Self::Incast(incast) = self { Some(incast) } else { None }
    }

    pub fn flows(&self) -> Option<Flows> {
        self.weights()?.flows
    }

    pub fn is_multicast(&self) -> bool {
        matches!(self.inner(), Self::Broadcast | Self::Multicast { .. })
            || self.weights().is_some_and(Weights::has_multicast)
    }

    /// A terminal's messages, for each of one that sends at the full load.
    pub fn pace(&self, source: TerminalId) -> f64 {
        match self {
            Self::Weighted(weights) => weights.pace(source),
            Self::Incast(incast) => incast.sources.binary_search(&source).is_ok().into(),
            Self::From { sends, pattern } if sends[source as usize] => pattern.pace(source),
            Self::From { .. } => 0.0,
            Self::Within { partition, only, pattern } => match partition.place(source) {
                (part, _) if only.is_some_and(|only| only != part) => 0.0,
                (_, source) => pattern.pace(source),
            },
            _ => 1.0,
        }
    }
}
