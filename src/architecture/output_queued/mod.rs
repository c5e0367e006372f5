//! The output-queued switch, whose outputs each take several flits a cycle.

mod parts;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OutputQueued {}

impl Architecture for OutputQueued {
    fn is_implied(given: &Given) -> bool {
        given.has(Feature::OutputSpeedup)
            && !given.has(Feature::VcAllocator)
            && !given.has(Feature::VirtualChannels)
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[
            WholePackets,
            InputBuffer,
            Bypass,
            RouteLookup,
            SwitchAllocator,
            AllocatorKind,
            Arbiter,
            BodyFirst,
            Crossbar,
            OutputSpeedup,
            ClockSpeedup,
            OutputBuffer,
            Copier,
            Combiner,
            Reducer,
        ]
    }

    fn configure(&self, _: &mut SwitchDesign, given: &Given) -> Checked<()> {
        given.require_buffers()?;
        given.require(Feature::OutputSpeedup, "an output must take several flits at once")
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        Needs { reserves_packets: true, ..Needs::default() }
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(switch::OutputQueuedSwitch::new(placed))
    }

    fn rtl(&self, placed @ Placed { design, ports, .. }: Placed) -> Checked<Instance> {
        Ok((placed.cell_with_inputs("flitwise_output_queued"))
            .with_arbiter("ARBITER", design.switch_allocator.arbiter)?
            .set("GRANT_CYCLES", design.pipeline.switch_allocation)
            .set("CROSSBAR_CYCLES", design.crossbar_cycles)
            .set("WRITE_PORTS", design.write_ports(ports))
            .set("OUTPUT_DEPTH", design.output_buffer.map_or(0, |buffer| buffer.depth)))
    }
}
