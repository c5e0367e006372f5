//! The cell and parameters of each kind of switch. All kinds have the same pins.

mod bus;
mod circuit;
mod deflecting;
mod dropping;
mod input_buffered;
mod output_buffers;
mod output_queued;
mod queue_matrix;

pub use output_buffers::OutputBuffers;

use super::cells::offers;
use super::verilog::{Instance, numbers};
use crate::base::error::{Error, Result};
use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::gate::Threshold;
use crate::component::link::FlowControl;
use crate::switch::design::{Core, Speedup, SwitchDesign};
use crate::switch::site::{Clearance, LinkPlan, Site};

/// A design in its place in a network.
pub struct Placed<'a> {
    pub name: &'a str,
    pub design: &'a SwitchDesign,
    pub site: &'a Site,
    pub seed: u32,
}

/// The instance of a switch, without its routes and pins.
pub fn instance(placed: &Placed) -> Result<Instance> {
    let design = placed.design;
    core(placed).map_err(|error| {
        error.at(format_args!("switch.{}", design.name)).remedy("docs/rtl.md lists what has a twin")
    })
}

fn core(placed: &Placed) -> Result<Instance> {
    let design = placed.design;
    if design.speedup.ticks > Speedup::CYCLES {
        return Err(Error::new("a faster internal clock has no twin"));
    }
    if design.input_buffer.is_some_and(|buffer| buffer.shared > 0) {
        return Err(Error::new("a shared pool has no twin"));
    }
    match design.core() {
        Core::InputBuffered | Core::Refined => input_buffered::instance(placed),
        Core::OutputQueued => output_queued::instance(placed),
        Core::QueueMatrix(queues) => queue_matrix::instance(placed, queues),
        Core::Bus(buses) => bus::instance(placed, buses),
        Core::Circuit => circuit::instance(placed),
        Core::Deflecting => Ok(deflecting::instance(placed)),
        Core::Cascaded(_) => Err(Error::new("a sorting or counting fabric has no twin")),
        Core::Dropping => dropping::instance(placed),
    }
}

impl Placed<'_> {
    /// A cell with the parameters that every switch has.
    fn cell(&self, module: &'static str) -> Instance {
        Instance::new(module, self.name)
            .inherit(&["ADDRESSES", "FLIT_BITS", "CHANNEL_BITS", "BACK_BITS", "STAMP_BITS"])
            .set("INPUTS", self.site.inputs.len())
            .set("OUTPUTS", self.site.outputs.len())
    }

    /// One that also has the stages before and after its slots.
    fn bufferless_cell(&self, module: &'static str) -> Instance {
        self.cell(module)
            .set("ENTRY_CYCLES", self.design.entry_cycles())
            .set("CROSSBAR_CYCLES", self.design.crossbar.cycles)
    }

    /// One that starts with `flitwise_inputs` and ends with `flitwise_output_channels`.
    fn buffered_cell(&self, module: &'static str) -> Instance {
        with_outputs(self.cell_with_inputs(module), &self.design.crossbar_outputs(self.site))
    }

    fn cell_with_inputs(&self, module: &'static str) -> Instance {
        let (design, inputs) = (self.design, &self.site.inputs);
        let queues = design.input_buffer;
        // The cycles of queues for pairs are spent on the way in.
        let stages =
            [design.input_latch.map(|it| it.cycles), design.pair_buffer().map(|it| it.cycles)];
        let stop_trip = |it: &LinkPlan| if stops(it) { it.round_trip() } else { 0 };
        self.cell(module)
            .inherit(&["LENGTH_BITS", "CLASS_BITS"])
            .set("LATCH_CYCLES", stages.into_iter().flatten().map(u32::from).sum::<u32>())
            .set("WRITE_CYCLES", queues.map_or(0, |buffer| buffer.cycles))
            .set("BYPASS", u8::from(queues.is_some_and(|buffer| buffer.bypass)))
            .set("ROUTE_CYCLES", design.route_cycles)
            .set("INPUT_CHANNELS", each(inputs, |it| it.link.channels))
            .set("INPUT_DEPTHS", each(inputs, |it| it.credits))
            .set("INPUT_ROUND_TRIPS", each(inputs, stop_trip))
            .set("SEED", self.seed)
    }

    /// Only a switch's last queues have a gate.
    fn threshold_if(&self, is_last: bool) -> &'static str {
        match self.design.switching.threshold() {
            Threshold::WholeIfBlocked if is_last => "\"whole-if-blocked\"",
            Threshold::Whole if is_last => "\"whole\"",
            _ => "\"head\"",
        }
    }
}

/// Adds what a sender must know of its outputs.
fn with_outputs(sender: Instance, outputs: &[LinkPlan]) -> Instance {
    let clearance = |plan: &LinkPlan| match plan.clearance {
        Clearance::Flit => 0u8,
        Clearance::Packet => 1,
        Clearance::Empty => 2,
    };
    sender
        .set("OUTPUT_CHANNELS", each(outputs, |it| it.link.channels))
        .set("OUTPUT_CREDITS", each(outputs, |it| it.credits))
        .set("OUTPUT_STOPS", each(outputs, stops))
        .set("OUTPUT_CLEARANCES", each(outputs, clearance))
        .set("OUTPUT_BEATS", each(outputs, |it| it.link.beats))
}

fn stops(plan: &LinkPlan) -> bool {
    plan.link.flow == FlowControl::Stop
}

/// A list with a number for each link.
fn each<N: Into<u32>>(plans: &[LinkPlan], number: impl Fn(&LinkPlan) -> N) -> String {
    numbers(plans.iter().map(|plan| number(plan).into()))
}

const SWITCH_ALLOCATOR: [&str; 4] =
    ["SWITCH_ALLOCATOR", "SWITCH_ARBITER", "SWITCH_ITERATIONS", "SWITCH_ALLOCATOR_CYCLES"];

fn allocator(
    switch: Instance,
    [kind, arbiter, iterations, cycles]: [&'static str; 4],
    design: &AllocatorDesign,
) -> Result<Instance> {
    let named = AllocatorKind::NAMED.iter().find(|(_, kind)| *kind == design.kind);
    Ok(switch
        .set(kind, offered("allocator", named.map_or("", |(name, _)| name))?)
        .set(arbiter, offered("arbiter", design.arbiter.name)?)
        .set(iterations, design.iterations)
        .set(cycles, design.cycles))
}

/// A kind's name as a string parameter.
fn offered(chooser: &str, kind: &str) -> Result<String> {
    let missing = || Error::new(format!("the `{kind}` {chooser} has no twin"));
    offers(chooser, kind).then(|| format!("\"{kind}\"")).ok_or_else(missing)
}
