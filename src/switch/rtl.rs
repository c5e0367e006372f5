//! The parameters that the SystemVerilog cells of switches have in common. All have the same pins.

use super::architecture::Placed;
use super::ports::{LinkPlan, VcReallocation};
use crate::base::verilog::{Instance, numbers};
use crate::component::allocator::AllocatorDesign;
use crate::component::arbiter::ArbiterKind;
use crate::component::gate::Threshold;
use crate::component::link::FlowControl;
use crate::config::error::{Checked, ConfigError};

impl Placed<'_> {
    /// A module with the parameters that every switch has.
    pub fn cell(&self, module: &'static str) -> Instance {
        Instance::new(module, "")
            .inherit(&["ADDRESSES", "FLIT_BITS", "CHANNEL_BITS", "BACK_BITS", "STAMP_BITS"])
            .set("INPUTS", self.ports.inputs.len())
            .set("OUTPUTS", self.ports.outputs.len())
    }

    /// A module that also has the stages before and after its slots.
    pub fn bufferless_cell(&self, module: &'static str) -> Instance {
        self.cell(module)
            .set("ENTRY_CYCLES", self.design.entry_cycles())
            .set("CROSSBAR_CYCLES", self.design.crossbar_cycles)
    }

    /// A module that starts with `flitwise_inputs`.
    pub fn cell_with_inputs(&self, module: &'static str) -> Instance {
        let (design, inputs) = (self.design, &self.ports.inputs);
        let queues = design.input_buffer;
        // The cycles of queues for pairs are spent on the way in.
        let stages =
            [design.input_latch.map(|it| it.cycles), design.pair_queues().map(|it| it.cycles)];
        let stop_trip = |it: &LinkPlan| if stops(it) { it.round_trip() } else { 0 };
        self.cell(module)
            .inherit(&["LENGTH_BITS", "CLASS_BITS"])
            .set("LATCH_CYCLES", stages.into_iter().flatten().map(u32::from).sum::<u32>())
            .set("WRITE_CYCLES", queues.map_or(0, |buffer| buffer.cycles))
            .set("BYPASS", u8::from(queues.is_some_and(|buffer| buffer.bypass)))
            .set("ROUTE_CYCLES", design.route_cycles)
            .set_each("INPUT_CHANNELS", inputs, |it| it.link.channels)
            .set_each("INPUT_DEPTHS", inputs, |it| it.credits)
            .set_each("INPUT_ROUND_TRIPS", inputs, stop_trip)
            .set("SEED", self.seed)
    }

    /// A module that also ends with `flitwise_output_channels`.
    pub fn buffered_cell(&self, module: &'static str) -> Instance {
        self.cell_with_inputs(module).with_outputs(&self.design.crossbar_outputs(self.ports))
    }
}

fn stops(plan: &LinkPlan) -> bool {
    plan.link.flow == FlowControl::Stop
}

fn offered(what: &str, kind: &str, has_rtl: bool) -> Checked<String> {
    let missing = || ConfigError::new("", format!("the `{kind}` {what} has no twin"));
    has_rtl.then(|| format!("\"{kind}\"")).ok_or_else(missing)
}

impl Instance {
    /// Gives a parameter 32 bits for each link, the first lowest.
    pub fn set_each<N: Into<u32>>(
        self,
        parameter: &'static str,
        plans: &[LinkPlan],
        number: impl Fn(&LinkPlan) -> N,
    ) -> Self {
        self.set(parameter, numbers(plans.iter().map(|plan| number(plan).into())))
    }

    /// Adds what a sender must know of its outputs.
    pub(crate) fn with_outputs(self, outputs: &[LinkPlan]) -> Self {
        let reallocation = |plan: &LinkPlan| match plan.reallocation {
            VcReallocation::Flit => 0u8,
            VcReallocation::Packet => 1,
            VcReallocation::Empty => 2,
        };
        self.set_each("OUTPUT_CHANNELS", outputs, |it| it.link.channels)
            .set_each("OUTPUT_CREDITS", outputs, |it| it.credits)
            .set_each("OUTPUT_STOPS", outputs, stops)
            .set_each("OUTPUT_CLEARANCES", outputs, reallocation)
            .set_each("OUTPUT_BEATS", outputs, |it| it.link.rate.cycles)
            .set_each("OUTPUT_FLITS", outputs, |it| it.link.rate.flits)
    }

    /// Sets `THRESHOLD`.
    pub fn with_threshold(self, threshold: Threshold) -> Self {
        let name = match threshold {
            Threshold::Head => "head",
            Threshold::WholeIfBlocked => "whole-if-blocked",
            Threshold::Whole => "whole",
        };
        self.set("THRESHOLD", format_args!("\"{name}\""))
    }

    /// Names an arbiter in a parameter, if `flitwise_arbiter` has that kind.
    pub fn with_arbiter(self, parameter: &'static str, kind: ArbiterKind) -> Checked<Self> {
        Ok(self.set(parameter, offered("arbiter", kind.name, kind.has_rtl)?))
    }

    /// Gives an allocator's kind, arbiter, iterations and cycles to four parameters.
    pub fn with_allocator(
        self,
        [kind, arbiter, iterations, cycles]: [&'static str; 4],
        design: &AllocatorDesign,
    ) -> Checked<Self> {
        let named = self.set(kind, offered("allocator", design.kind.name, design.kind.has_rtl)?);
        let named = named.with_arbiter(arbiter, design.arbiter)?;
        Ok(named.set(iterations, design.iterations).set(cycles, design.cycles))
    }

    /// The same for the parameters that start with `SWITCH`.
    pub fn with_switch_allocator(self, design: &AllocatorDesign) -> Checked<Self> {
        let parameters =
            ["SWITCH_ALLOCATOR", "SWITCH_ARBITER", "SWITCH_ITERATIONS", "SWITCH_ALLOCATOR_CYCLES"];
        self.with_allocator(parameters, design)
    }
}
