//! What one terminal sends to another.

use crate::base::{Cycle, TerminalId};

/// What one terminal sends to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The terminal that sends it.
    pub source: u32,
    /// The terminal that receives it.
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
}

impl Message {
    /// The destination of a multicast to every terminal but its source.
    pub const EVERYONE: u32 = u32::MAX;

    /// A message of class 0 that carries no value.
    pub fn new(source: TerminalId, destination: TerminalId, bytes: u64) -> Self {
        let bits = bytes.saturating_mul(8);
        Self { source, destination, bits, class: 0, value: None, tag: 0, created: 0 }
    }
}
