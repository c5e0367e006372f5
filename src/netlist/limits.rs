//! How large a netlist and its network may be. Each limit is applied before the memory is taken.

use crate::component::allocator::AllocatorDesign;
use crate::config::error::{Checked, ConfigError};
use crate::switch::design::SwitchDesign;
use crate::topology::limits::{MAX_SWITCHES, MAX_TERMINALS};

/// Of a netlist and its design files together.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// Of one file's tables and values, once they are read.
pub const MAX_TREE_BYTES: u64 = 1 << 30;
pub const MAX_NESTING: usize = 16;
pub const MAX_DESIGNS: usize = u16::MAX as usize;
/// Of all networks that are known link by link, subnetworks and each copy of them included.
pub const MAX_LISTED_SWITCHES: u64 = 1 << 20;
pub const MAX_LISTED_LINKS: u64 = 1 << 22;
const MAX_MODEL_BYTES: u128 = 16 << 30;

const SWITCH_BYTES: u64 = 300;
const PORT_BYTES: u64 = 100;
const CHANNEL_BYTES: u64 = 48;
const TERMINAL_BYTES: u64 = 150;

const QUEUE_BYTES: u64 = 40;

/// What a netlist is checked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Simulation,
    /// Builds the graph, and one switch of each kind.
    Analysis,
    /// Likewise, but the routing need not know its routes.
    Bill,
    /// Likewise, but no default routing.
    Outline,
}

/// Switches that are alike in design and ports.
#[derive(Debug, Clone, Copy)]
pub struct SwitchGroup<'a> {
    pub design: &'a SwitchDesign,
    pub switches: u32,
    pub inputs: u32,
    pub outputs: u32,
}

impl SwitchGroup<'_> {
    fn bytes_of_one(&self) -> u64 {
        let (inputs, outputs) = (u64::from(self.inputs), u64::from(self.outputs));
        let channels = u64::from(self.design.channels());
        // An input's arbiter chooses among channels, and an output's among the inputs.
        let arbiters = |allocator: &AllocatorDesign, per_port: u64| {
            let bytes = allocator.arbiter.model_bytes;
            let among = if allocator.spans_outputs { outputs * channels } else { channels };
            inputs * per_port * bytes(among) + outputs * per_port * bytes(inputs * per_port)
        };
        let has_pairs = self.design.pair_queues().is_some() || self.design.speedup.output > 1;
        SWITCH_BYTES
            + u64::from(has_pairs) * inputs * outputs.next_power_of_two() * QUEUE_BYTES
            + u64::from(self.design.output_buffer.is_some()) * outputs * channels * QUEUE_BYTES
            + inputs.max(outputs) * (PORT_BYTES + channels * CHANNEL_BYTES)
            + arbiters(&self.design.switch_allocator, 1)
            + self.design.vc_allocator.as_ref().map_or(0, |allocator| arbiters(allocator, channels))
    }
}

/// `key` is the one that sets the network's size.
pub fn check_counts(key: &str, switches: u64, terminals: u64) -> Checked<()> {
    let counts = [("switches", switches, MAX_SWITCHES), ("terminals", terminals, MAX_TERMINALS)];
    let Some((noun, _, limit)) = counts.into_iter().find(|(_, count, limit)| count > limit) else {
        return Ok(());
    };
    Err(ConfigError::new(key, format!("makes more than {limit} {noun}"))
        .remedy("use a smaller network"))
}

/// The same limits, for copies of a network whose terminals may have several ports.
pub fn check_copies<'a>(
    census: &[SwitchGroup<'a>],
    terminals: u32,
    [copies, ports]: [u32; 2],
    purpose: Purpose,
) -> Checked<()> {
    let key = if copies > 1 { "network.copies" } else { "interface.ports" };
    let switches: u64 = census.iter().map(|group| u64::from(group.switches)).sum();
    let endpoints = u64::from(terminals) * u64::from(copies * ports);
    check_counts(key, switches * u64::from(copies), endpoints)?;
    let added = (u64::from(terminals) * u64::from(ports - 1)).div_ceil(switches) as u32;
    let grown = |it: &SwitchGroup<'a>| SwitchGroup {
        switches: it.switches * copies,
        inputs: it.inputs + added,
        outputs: it.outputs + added,
        ..*it
    };
    check_memory(key, &census.iter().map(grown).collect::<Vec<_>>(), endpoints as u32, purpose)
}

pub fn check_memory(
    key: &str,
    census: &[SwitchGroup],
    terminals: u32,
    purpose: Purpose,
) -> Checked<()> {
    let of_group = |group: &SwitchGroup| {
        let (count, one) = (u128::from(group.switches), u128::from(group.bytes_of_one()));
        let wires = u128::from(u64::from(group.outputs) * PORT_BYTES);
        if purpose == Purpose::Simulation { count * one } else { one + count * wires }
    };
    let bytes = census.iter().map(of_group).sum::<u128>()
        + u128::from(u64::from(terminals) * TERMINAL_BYTES);
    if bytes <= MAX_MODEL_BYTES {
        return Ok(());
    }
    let (needed, limit) = (bytes.div_ceil(1 << 30), MAX_MODEL_BYTES >> 30);
    let message = format!("the model would take about {needed} GiB, and the limit is {limit}");
    Err(ConfigError::new(key, message)
        .remedy("use fewer switches, ports or virtual channels, or round-robin arbiters"))
}
