//! Where each terminal sends.

use std::sync::Arc;

use super::partition::Partition;
use crate::base::TerminalId;
use crate::base::random::Stream;

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// Any terminal, equally likely.
    Uniform { terminals: u32, exclude_self: bool },
    /// One of `hot` with the chance `fraction`, and otherwise as `rest` says.
    HotSpot { hot: Vec<TerminalId>, fraction: f64, rest: Box<Pattern> },
    /// Each terminal has one destination.
    Fixed(Vec<TerminalId>),
    /// A pattern of one part's terminals, in each part or `only` in one.
    Within { partition: Arc<Partition>, only: Option<u32>, pattern: Box<Pattern> },
}

impl Pattern {
    #[inline]
    pub fn destination(&self, source: TerminalId, random: &mut Stream) -> TerminalId {
        match self {
            Self::Uniform { terminals, exclude_self: false } => random.below(*terminals),
            Self::Uniform { terminals, exclude_self: true } => {
                let other = random.below(terminals - 1);
                other + u32::from(other >= source)
            }
            Self::HotSpot { hot, fraction, rest } => {
                if random.fraction() <= *fraction {
                    hot[random.below(hot.len() as u32) as usize]
                } else {
                    rest.destination(source, random)
                }
            }
            Self::Fixed(destinations) => destinations[source as usize],
            Self::Within { partition, pattern, .. } => {
                let (part, source) = partition.place(source);
                partition.members[part as usize][pattern.destination(source, random) as usize]
            }
        }
    }

    pub fn is_sent_by(&self, source: TerminalId) -> bool {
        match self {
            Self::Within { partition, only: Some(part), .. } => partition.place(source).0 == *part,
            _ => true,
        }
    }
}
