//! What one terminal sends to another.

use crate::base::packet::Verb;
use crate::base::{Cycle, TerminalId};

/// What one terminal sends to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The terminal that sends it.
    pub source: u32,
    /// The terminal that receives it, or [`EVERYONE`](Self::EVERYONE), or a [`group`](Self::group).
    pub destination: u32,
    /// The size of its payload.
    pub bits: u64,
    /// Its traffic class, 0 unless set.
    pub class: u8,
    /// A word that travels with it.
    pub value: Option<u64>,
    /// The sender's own label, which comes back with the delivery and steers nothing.
    pub tag: u64,
    pub(crate) created: Cycle,
    pub(crate) origin: Origin,
    pub(crate) verb: Verb,
    /// The word of its destination's memory that a request names.
    pub(crate) address: u16,
}

/// Where a message came from. Generators count in the order of the netlist's classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Offered,
    /// A program's write, or its read's request or reply, on the copy of the network that it names.
    Access {
        copy: u8,
        is_request: bool,
    },
    /// `kind` is its place in the generator's mix.
    Drawn {
        generator: u8,
        kind: u8,
    },
    /// Its tag is the cycle in which its request was created.
    Reply {
        generator: u8,
    },
}

impl Origin {
    /// Whether it comes from a host or a workload, and not from the netlist's sources.
    #[inline]
    pub fn is_offered(self) -> bool {
        matches!(self, Self::Offered | Self::Access { .. })
    }
}

impl Message {
    /// The destination of a multicast to every terminal but its source.
    pub const EVERYONE: u32 = u32::MAX;
    /// Every destination from here on is a multicast.
    pub(crate) const LAST_GROUP: u32 = Self::group(u16::MAX);

    /// The destination of a multicast to one of the netlist's `multicast.groups`.
    pub const fn group(index: u16) -> u32 {
        Self::EVERYONE - 1 - index as u32
    }

    /// A message of class 0 that carries no value.
    pub fn new(source: TerminalId, destination: TerminalId, bytes: u64) -> Self {
        Self {
            source,
            destination,
            bits: bytes.saturating_mul(8),
            class: 0,
            value: None,
            tag: 0,
            created: 0,
            origin: Origin::Offered,
            verb: Verb::Deliver,
            address: 0,
        }
    }

    /// The only copy of the network that may carry it.
    pub(crate) fn copy(&self) -> Option<u8> {
        if let Origin::Access { copy, .. } = self.origin { Some(copy) } else { None }
    }

    #[inline]
    pub(crate) fn is_multicast(&self) -> bool {
        self.destination >= Self::LAST_GROUP
    }
}
