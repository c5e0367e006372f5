//! The standard keys of a switch, each of which an architecture may accept.

use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::arbiter::ArbiterKind;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::kind_or_first;

macro_rules! features {
    ($($feature:ident = $key:literal, $example:literal, $meaning:literal;)+) => {
        /// What a netlist asks of a switch through one of the standard keys. Any switch may have an `input_latch`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Feature {
            $(#[doc = concat!("`", $key, "`: ", $meaning, ".")] $feature,)+
        }

        impl Feature {
            /// Its key, and a typical value.
            pub(crate) fn key(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$feature => ($key, $example),)+
                }
            }
        }
    };
}

features! {
    WholePackets = "switching", "\"virtual-cut-through\"", "store-and-forward or cut-through";
    InputBuffer = "input_buffer", "{ depth = 4 }", "a FIFO at each input";
    VirtualChannels = "input_buffer.virtual_channels", "2", "several VCs at each input";
    VirtualOutputQueues = "input_buffer.queues", "\"per-output\"", "a queue for each output";
    SharedPool = "input_buffer.shared", "8", "slots that an input's VCs share";
    Bypass = "input_buffer.bypass", "true", "a way round the buffer's write stages";
    RouteLookup = "route_lookup", "{ cycles = 1 }", "the stages of route computation";
    Lookahead = "route_lookup.lookahead", "true", "route computation for the next switch";
    VcAllocator = "vc_allocator", "{ kind = \"separable-input-first\" }", "VC allocation";
    SwitchAllocator = "switch_allocator", "{ kind = \"separable-input-first\" }", "the stages of switch allocation";
    AllocatorKind = "switch_allocator.kind", "\"separable-input-first\"", "a named allocator";
    Matching = "switch_allocator.kind", "\"islip\"", "an allocator that is not separable";
    Arbiter = "switch_allocator.arbiter", "\"matrix\"", "a named arbiter";
    Speculation = "switch_allocator.speculative", "true", "switch allocation beside VC allocation";
    HoldForPacket = "switch_allocator.hold_for_packet", "true", "scheduling by packet";
    BodyFirst = "switch_allocator.body_first", "true", "priority for flits that follow a head";
    PriorityMasking = "switch_allocator.precedence", "\"in-arbiters\"", "priorities inside the allocator";
    PortMatching = "switch_allocator.across_ports", "true", "input arbiters over outputs, not VCs";
    PriorityClasses = "priority_classes", "2", "priority by message class";
    Crossbar = "crossbar", "{ cycles = 1 }", "the stages of switch traversal";
    Turnaround = "crossbar.turnaround", "1", "idle cycles after a tail";
    InputSpeedup = "crossbar.input_speedup", "2", "several crossbar ports for an input";
    OutputSpeedup = "crossbar.output_speedup", "2", "several crossbar ports for an output";
    ClockSpeedup = "crossbar.clock_speedup", "1.5", "a faster internal clock";
    OutputBuffer = "output_buffer", "{ depth = 8 }", "a FIFO at each output";
    Copier = "copier", "{}", "multicast";
    Combiner = "combiner", "{ entries = 8 }", "combining of requests";
    Reducer = "reducer", "{}", "reduction";
}

/// What one `[switch.NAME]` table gives.
pub struct Given<'a> {
    pub(crate) features: Vec<Feature>,
    pub(crate) mentions: &'a dyn Fn(&str) -> bool,
    pub(crate) arbiters: &'a [(&'static str, ArbiterKind)],
}

impl Given<'_> {
    /// Whether it asks for a feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether it has a dotted key, whatever the value.
    pub fn mentions(&self, key: &str) -> bool {
        (self.mentions)(key)
    }

    /// Refuses it if it lacks a feature. The reason follows "is missing, and".
    pub fn require(&self, feature: Feature, reason: &str) -> Checked<()> {
        let (key, example) = feature.key();
        let missing = ConfigError::new(key, format!("is missing, and {reason}"));
        if self.has(feature) {
            Ok(())
        } else {
            Err(missing.remedy(format!("add `{key} = {example}`")))
        }
    }

    /// Refuses it if it has a feature.
    pub fn forbid(&self, feature: Feature, reason: &str) -> Checked<()> {
        let (key, _) = feature.key();
        if self.has(feature) { Err(ConfigError::senseless(key, reason)) } else { Ok(()) }
    }

    /// Refuses it if flits have nowhere to wait.
    pub fn require_buffers(&self) -> Checked<()> {
        if self.mentions("input_latch") {
            return Ok(());
        }
        self.require(Feature::InputBuffer, "a switch with buffers needs one or an `input_latch`")
    }

    /// Refuses it if it has no crossbar.
    pub fn require_crossbar(&self) -> Checked<()> {
        self.require(Feature::Crossbar, "a switch needs one or a `bus`")
    }

    /// Refuses it if it names no switch allocator.
    pub fn require_allocator(&self) -> Checked<()> {
        self.require(Feature::SwitchAllocator, "this switch needs one")?;
        self.require(Feature::AllocatorKind, "has no default")
    }

    /// Arbitration of some cycles by the arbiter that a key names, or else by round-robin.
    pub fn arbitration(
        &self,
        key: &str,
        word: &Option<String>,
        cycles: u8,
    ) -> Checked<AllocatorDesign> {
        let arbiter = kind_or_first(key, "arbiter", word, self.arbiters)?;
        Ok(AllocatorDesign { arbiter, cycles, ..AllocatorDesign::new(AllocatorKind::INPUT_FIRST) })
    }
}
