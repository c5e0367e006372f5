//! The vocabulary that every other module shares.

pub mod digest;
pub mod error;
pub mod flit;
pub mod foreign;
pub mod input;
pub mod interrupt;
pub mod invocation;
pub mod mask;
pub mod output;
pub mod output_set;
pub mod packed;
pub mod packet;
pub mod prefetch;
pub mod random;
pub mod verilog;

/// A tick of the global clock, counted from 0.
pub type Cycle = u64;
/// A terminal's number, counted from 0.
pub type TerminalId = u32;
/// A switch's number, counted from 0.
pub type SwitchId = u32;
/// An input or an output of one switch.
pub type Port = u16;
/// A virtual channel of one link.
pub type Vc = u8;

/// The latest cycle that an input may name, which leaves the clock room to finish the run.
pub const LAST_CYCLE: Cycle = 1 << 62;
/// The largest message that an input may ask for.
pub const MAX_MESSAGE_BYTES: u64 = 1 << 28;
/// The largest transfer of a trace, which is cut into packets.
pub const MAX_TRANSFER_BYTES: u64 = 1 << 48;

/// The wires needed to tell `values` values apart.
pub fn bits_for(values: usize) -> u32 {
    values.next_power_of_two().trailing_zeros()
}
