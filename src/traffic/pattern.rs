//! Where each terminal sends.

use std::sync::Arc;

use super::message::Message;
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
    /// To every other terminal.
    Broadcast,
    /// To one of the netlist's groups, each equally likely.
    Multicast { groups: u32 },
    /// A pattern of one part's terminals, in each part or `only` in one.
    Within { partition: Arc<Partition>, only: Option<u32>, pattern: Box<Pattern> },
}

impl Pattern {
    /// A destination, and whether it was drawn as a hot one.
    #[inline]
    pub fn draw(&self, source: TerminalId, random: &mut Stream) -> (TerminalId, bool) {
        let destination = match self {
            Self::Uniform { terminals, exclude_self: false } => random.below(*terminals),
            Self::Uniform { terminals, exclude_self: true } => {
                let other = random.below(terminals - 1);
                other + u32::from(other >= source)
            }
            Self::HotSpot { hot, fraction, rest } => {
                if random.fraction() <= *fraction {
                    return (hot[random.below(hot.len() as u32) as usize], true);
                }
                rest.draw(source, random).0
            }
            Self::Fixed(destinations) => destinations[source as usize],
            Self::Broadcast => Message::EVERYONE,
            Self::Multicast { groups } => Message::group(random.below(*groups) as u16),
            Self::Within { partition, pattern, .. } => {
                let (part, source) = partition.place(source);
                let (place, is_hot) = pattern.draw(source, random);
                return (partition.members[part as usize][place as usize], is_hot);
            }
        };
        (destination, false)
    }

    pub fn is_multicast(&self) -> bool {
        matches!(self, Self::Broadcast | Self::Multicast { .. })
    }

    pub fn is_sent_by(&self, source: TerminalId) -> bool {
        match self {
            Self::Within { partition, only: Some(part), .. } => partition.place(source).0 == *part,
            _ => true,
        }
    }
}
