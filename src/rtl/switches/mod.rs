//! The cell and parameters of each kind of switch. All kinds have the same pins.

mod bus;
mod circuit;
mod deflecting;
mod dropping;
mod input_buffered;
mod output_queued;
mod queue_matrix;
mod refined;
mod staged;

use super::cells::offers;
use super::verilog::{Instance, numbers};
use crate::base::error::{Error, Result};
use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::link::FlowControl;
use crate::switch::design::{Core, SwitchDesign};
use crate::switch::is_staged;
use crate::switch::site::{LinkPlan, Site};

/// A design in its place in a network.
pub struct Placed<'a> {
    pub name: &'a str,
    pub design: &'a SwitchDesign,
    pub site: &'a Site,
    pub seed: u32,
}

/// The instance of a switch, without its routes and pins.
pub fn instance(placed: &Placed) -> Result<Instance> {
    let Placed { design, site, .. } = *placed;
    let switch = if is_staged(design, site) { staged::instance(placed) } else { core(placed) };
    switch.map_err(|error| {
        error.at(format_args!("switch.{}", design.name)).remedy("docs/rtl.md lists what has a twin")
    })
}

fn core(placed: &Placed) -> Result<Instance> {
    match placed.design.core() {
        Core::InputBuffered => input_buffered::instance(placed),
        Core::Refined => refined::instance(placed),
        Core::OutputQueued => output_queued::instance(placed),
        Core::QueueMatrix(queues) => queue_matrix::instance(placed, queues),
        Core::Bus(buses) => bus::instance(placed, buses),
        Core::Circuit => circuit::instance(placed),
        Core::Deflecting => deflecting::instance(placed),
        Core::Dropping => dropping::instance(placed),
    }
}

impl Placed<'_> {
    /// A cell with the parameters that every switch has.
    fn cell(&self, module: &'static str) -> Instance {
        Instance::new(module, self.name)
            .inherit(&["TERMINALS", "FLIT_BITS", "CHANNEL_BITS", "BACK_BITS"])
            .set("STAMP_BITS", if self.design.reads_age() { self.site.format.stamp } else { 0 })
            .set("INPUTS", self.site.inputs.len())
            .set("OUTPUTS", self.site.outputs.len())
    }

    /// One that also has the sizes of the queues at both ends of its links.
    fn buffered_cell(&self, module: &'static str) -> Instance {
        let Site { inputs, outputs, .. } = self.site;
        self.cell(module)
            .set("INPUT_CHANNELS", each(inputs, |it| it.link.channels))
            .set("INPUT_DEPTHS", each(inputs, |it| it.credits))
            .set("OUTPUT_CHANNELS", each(outputs, |it| it.link.channels))
            .set("OUTPUT_CREDITS", each(outputs, |it| it.credits))
            .set("OUTPUT_STOPS", each(outputs, |it| it.link.flow == FlowControl::Stop))
            .set("OUTPUT_BEATS", each(outputs, |it| it.link.beats))
            .set("SEED", self.seed)
    }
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
