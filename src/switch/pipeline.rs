//! A switch's pipeline stages, from which link delays, waveforms and zero-load latency follow.

use super::design::SwitchDesign;

/// The cycles of each stage from a switch's input queues to its outputs.
///
/// ```text
///  link ► latch ► route_on_entry ► queue ► route ► head_allocation ► switch_allocation ► traversal ► link
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pipeline {
    /// Route computation that every flit passes on its way in, where nothing can wait.
    pub route_on_entry: u8,
    /// Route computation, for a head at the front of its queue.
    pub route: u8,
    /// The allocation that only a head waits for: of a VC, a bus or a circuit.
    pub head_allocation: u8,
    /// From a flit's request until its grant takes effect.
    pub switch_allocation: u8,
    /// From then until it reaches its link or its output buffer.
    pub traversal: u16,
    /// Whether a flit keeps its input slot until its grant takes effect.
    pub reads_after_grant: bool,
}

impl Pipeline {
    /// The canonical router's stages, as the standard keys give them. A speculative router allocates
    /// VCs beside the switch.
    pub fn canonical(design: &SwitchDesign) -> Self {
        let in_series = design.vc_allocator.filter(|_| !design.priorities.speculative);
        Self {
            route_on_entry: 0,
            route: design.route_cycles,
            head_allocation: in_series.map_or(0, |allocator| allocator.cycles),
            switch_allocation: design.switch_allocator.cycles,
            traversal: design.crossbar_cycles.into(),
            reads_after_grant: true,
        }
    }

    /// The same stages where a flit never waits in its input's slot.
    pub fn bufferless(design: &SwitchDesign) -> Self {
        Self {
            route_on_entry: design.route_cycles,
            route: 0,
            reads_after_grant: false,
            ..Self::canonical(design)
        }
    }

    /// The same stages where a head wins a path for its whole packet.
    pub fn per_packet(design: &SwitchDesign) -> Self {
        let head_allocation = design.switch_allocator.cycles;
        Self {
            head_allocation,
            switch_allocation: 0,
            reads_after_grant: false,
            ..Self::canonical(design)
        }
    }
}
