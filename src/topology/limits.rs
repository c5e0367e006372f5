//! How large a graph may be.

use crate::base::TerminalId;
use crate::config::values::Whole;

pub const MAX_SWITCHES: u64 = 1 << 24;
pub const MAX_TERMINALS: u64 = 1 << 24;
/// The most inputs, or outputs, that a switch can have.
pub const MAX_PORTS: u32 = 1024;
/// Enough for the most switches, two to a row.
pub const MAX_DIMENSIONS: usize = 24;
pub const MAX_COPIES: u64 = 64;
/// With the longest credit delay and pipeline, this stays within what a link's model can hold.
pub const MAX_LINK_CYCLES: u64 = 20_000;

pub type LinkCycles = Whole<u16, 1, MAX_LINK_CYCLES>;
pub type TerminalNumber = Whole<TerminalId, 0, { MAX_TERMINALS - 1 }>;
