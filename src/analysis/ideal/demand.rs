//! A traffic pattern as the share of each terminal's messages that goes to each other.

use bitvec::slice::BitSlice;

use crate::analysis::routes::Share;
use crate::base::TerminalId;
use crate::traffic::partition::Partition;
use crate::traffic::pattern::Pattern;

/// The most pairs of terminals that talk.
pub fn pairs(pattern: &Pattern, terminals: u32) -> u64 {
    match pattern {
        Pattern::Fixed(_) => terminals.into(),
        Pattern::Among { destinations, .. } => u64::from(terminals) * destinations.len() as u64,
        Pattern::NextGroup { size, .. } => u64::from(terminals) * u64::from(*size),
        Pattern::Incast(it) => it.sources.len() as u64 * it.destinations.len() as u64,
        Pattern::From { pattern, .. } => pairs(pattern, terminals),
        Pattern::Within { partition, pattern, .. } => {
            let parts = partition.members.len() as u32;
            u64::from(parts) * pairs(pattern, terminals / parts)
        }
        _ => u64::from(terminals).pow(2),
    }
}

/// The mean terminal's share of the load.
pub fn mean_pace(pattern: &Pattern, terminals: u32) -> f64 {
    (0..terminals).map(|source| pattern.pace(source)).sum::<f64>() / f64::from(terminals)
}

pub enum Demand<'a> {
    Uniform {
        terminals: u32,
        exclude_self: bool,
    },
    /// Each of some sources sends each of some destinations but perhaps itself the product of
    /// their weights. Replies swap the two.
    Product {
        sources: Vec<Share>,
        /// By terminal.
        destinations: Vec<f64>,
        exclude_self: bool,
    },
    /// Each group of `size` receives from the one that starts `behind` terminals before it.
    NextGroup {
        terminals: u32,
        size: u32,
        behind: u32,
    },
    From {
        sends: &'a BitSlice,
        is_reply: bool,
        demand: Box<Self>,
    },
    /// The share of all messages that each destination takes, and what the `rest` of them do.
    HotSpot {
        heat: Vec<f64>,
        is_reply: bool,
        rest: (f64, Box<Self>),
    },
    /// Each destination's sources.
    Fixed(Vec<Vec<TerminalId>>),
    /// Each destination's sources, with what they send it when the busiest sends 1.
    Weighted(Vec<Vec<Share>>),
    Within {
        partition: &'a Partition,
        only: Option<u32>,
        demand: Box<Self>,
    },
}

impl<'a> Demand<'a> {
    /// Of the pattern's messages, or of their replies.
    pub fn new(pattern: &'a Pattern, terminals: u32, is_reply: bool) -> Self {
        match *pattern {
            Pattern::Uniform { terminals, exclude_self } => {
                Self::Uniform { terminals, exclude_self }
            }
            Pattern::Among { ref destinations, exclude_self } => {
                let is_left_out = |it| exclude_self && destinations.binary_search(&it).is_ok();
                let choices = |it| (destinations.len() - usize::from(is_left_out(it))).max(1);
                let sources = (0..terminals).map(|it| (it, 1.0 / choices(it) as f64)).collect();
                let destinations = destinations.iter().map(|&it| (it, 1.0)).collect();
                Self::product([sources, destinations], terminals, is_reply, exclude_self)
            }
            Pattern::Incast(ref incast) => {
                // The bursts to each destination, while the mean source sends one message.
                let bursts = f64::from(incast.messages) * incast.sources.len() as f64
                    / (incast.burst_messages() * incast.destinations.len() as f64);
                let chance = |it| f64::from(incast.senders(it)) / f64::from(incast.candidates(it));
                let sources = incast.sources.iter().map(|&it| (it, bursts)).collect();
                let destinations = incast.destinations.iter().map(|&it| (it, chance(it))).collect();
                Self::product([sources, destinations], terminals, is_reply, true)
            }
            Pattern::NextGroup { terminals, size } => Self::NextGroup {
                terminals,
                size,
                behind: if is_reply { terminals - size } else { size },
            },
            Pattern::From { ref sends, ref pattern } => Self::From {
                sends,
                is_reply,
                demand: Self::new(pattern, terminals, is_reply).into(),
            },
            Pattern::HotSpot { ref hot, fraction, ref rest } => {
                let mut heat = vec![0.0; terminals as usize];
                let (total, mut before) = (f64::from(hot[hot.len() - 1].1), 0);
                for &(terminal, sum) in hot {
                    heat[terminal as usize] += fraction * f64::from(sum - before) / total;
                    before = sum;
                }
                let rest = (1.0 - fraction, Box::new(Self::new(rest, terminals, is_reply)));
                Self::HotSpot { heat, is_reply, rest }
            }
            Pattern::Broadcast | Pattern::Multicast { .. } => unreachable!("these have no ideal"),
            Pattern::Fixed(ref destinations) if is_reply => {
                Self::Fixed(destinations.iter().map(|&it| vec![it]).collect())
            }
            Pattern::Fixed(ref destinations) => {
                let mut sources = vec![Vec::new(); terminals as usize];
                (0..).zip(destinations).for_each(|(source, &it)| sources[it as usize].push(source));
                Self::Fixed(sources)
            }
            Pattern::Weighted(ref weights) => {
                let mut sources = vec![Vec::new(); terminals as usize];
                for ([from, to], share) in weights.shares() {
                    let [from, to] = if is_reply { [to, from] } else { [from, to] };
                    sources[to as usize].push((from, share));
                }
                Self::Weighted(sources)
            }
            Pattern::Within { ref partition, only, ref pattern } => {
                let demand =
                    Box::new(Self::new(pattern, partition.members[0].len() as u32, is_reply));
                Self::Within { partition, only, demand }
            }
        }
    }

    fn product(
        mut ends: [Vec<Share>; 2],
        terminals: u32,
        is_reply: bool,
        exclude_self: bool,
    ) -> Self {
        ends.rotate_left(is_reply.into());
        let ([sources, weights], mut destinations) = (ends, vec![0.0; terminals as usize]);
        weights.into_iter().for_each(|(it, weight)| destinations[it as usize] = weight);
        Self::Product { sources, destinations, exclude_self }
    }

    pub fn senders(&self, destination: TerminalId) -> Vec<Share> {
        match *self {
            Self::Uniform { terminals, exclude_self } => {
                let chance = 1.0 / f64::from(terminals - u32::from(exclude_self));
                let sources = (0..terminals).filter(|&it| !exclude_self || it != destination);
                sources.map(|source| (source, chance)).collect()
            }
            Self::Product { ref sources, ref destinations, exclude_self } => {
                let weight = destinations[destination as usize];
                let sources = sources.iter().take_while(|_| weight > 0.0);
                let others = sources.filter(|it| !exclude_self || it.0 != destination);
                others.map(|&(source, share)| (source, share * weight)).collect()
            }
            Self::NextGroup { terminals, size, behind } => {
                let first = (destination / size * size + terminals - behind) % terminals;
                (first..first + size).map(|source| (source, 1.0 / f64::from(size))).collect()
            }
            Self::From { sends, is_reply, ref demand } => {
                let mut senders = demand.senders(destination);
                senders.retain(|it| sends[if is_reply { destination } else { it.0 } as usize]);
                senders
            }
            Self::HotSpot { ref heat, is_reply, rest: (fraction, ref rest) } => {
                let mut chances = if is_reply {
                    heat.clone()
                } else {
                    vec![heat[destination as usize]; heat.len()]
                };
                for (source, chance) in rest.senders(destination) {
                    chances[source as usize] += fraction * chance;
                }
                (0..).zip(chances).filter(|share| share.1 > 0.0).collect()
            }
            Self::Fixed(ref sources) => {
                sources[destination as usize].iter().map(|&it| (it, 1.0)).collect()
            }
            Self::Weighted(ref sources) => sources[destination as usize].clone(),
            Self::Within { partition, only, ref demand } => {
                let (part, destination) = partition.place(destination);
                if only.is_some_and(|only| only != part) {
                    return Vec::new();
                }
                let members = &partition.members[part as usize];
                let shares = demand.senders(destination).into_iter();
                shares.map(|(source, share)| (members[source as usize], share)).collect()
            }
        }
    }
}
