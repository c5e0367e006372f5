//! The cell and parameters of each kind of switch. All kinds have the same pins.

use super::cells::offers;
use super::verilog::{Instance, numbers};
use crate::base::error::{Error, Result};
use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::switch::Switch;
use crate::switch::design::SwitchDesign;
use crate::switch::site::{LinkPlan, Site};

/// The instance of a switch, without its routes and pins.
pub fn instance(name: &str, design: &SwitchDesign, site: &Site, seed: u32) -> Result<Instance> {
    let channels = |plans: &[LinkPlan]| numbers(plans.iter().map(|plan| plan.link.channels.into()));
    let credits = |plans: &[LinkPlan]| numbers(plans.iter().map(|plan| plan.credits));
    if !matches!(Switch::new(design, site, seed), Switch::Plain(_)) {
        return Err(Error::new("this kind of switch has no twin")
            .at(format_args!("switch.{}", design.name)));
    }
    let switch = input_buffered(name, design).map_err(|error| {
        error.at(format_args!("switch.{}", design.name)).remedy("docs/rtl.md lists what has a twin")
    })?;
    Ok(switch
        .inherit(&["TERMINALS", "FLIT_BITS", "CHANNEL_BITS"])
        .set("STAMP_BITS", if design.reads_age() { site.format.stamp } else { 0 })
        .set("INPUTS", site.inputs.len())
        .set("INPUT_CHANNELS", channels(&site.inputs))
        .set("INPUT_DEPTHS", credits(&site.inputs))
        .set("OUTPUTS", site.outputs.len())
        .set("OUTPUT_CHANNELS", channels(&site.outputs))
        .set("OUTPUT_CREDITS", credits(&site.outputs))
        .set("OUTPUT_BEATS", numbers(site.outputs.iter().map(|plan| plan.link.beats.into())))
        .set("SEED", seed))
}

fn input_buffered(name: &str, design: &SwitchDesign) -> Result<Instance> {
    let switch = Instance::new("flitwise_input_buffered", name)
        .set("CHANNELS", design.channels())
        .set("LATCH_CYCLES", design.input_latch.map_or(0, |latch| latch.cycles))
        .set("WRITE_CYCLES", design.input_buffer.map_or(0, |buffer| buffer.cycles))
        .set("ROUTE_CYCLES", design.route_cycles);
    let switch = match &design.vc_allocator {
        Some(it) => allocator(switch, ["VC_ALLOCATOR", "VC_ARBITER", "VC_ALLOCATOR_CYCLES"], it)?,
        None => switch.set("VC_ALLOCATOR", "\"none\"").set("VC_ALLOCATOR_CYCLES", 0),
    };
    let parameters = ["SWITCH_ALLOCATOR", "SWITCH_ARBITER", "SWITCH_ALLOCATOR_CYCLES"];
    Ok(allocator(switch, parameters, &design.switch_allocator)?
        .set("CROSSBAR_CYCLES", design.crossbar.cycles))
}

fn allocator(
    switch: Instance,
    [kind, arbiter, cycles]: [&'static str; 3],
    design: &AllocatorDesign,
) -> Result<Instance> {
    let named = AllocatorKind::NAMED.iter().find(|(_, kind)| *kind == design.kind);
    Ok(switch
        .set(kind, offered("allocator", named.map_or("", |(name, _)| name))?)
        .set(arbiter, offered("arbiter", design.arbiter.name)?)
        .set(cycles, design.cycles))
}

/// A kind's name as a string parameter.
fn offered(chooser: &str, kind: &str) -> Result<String> {
    let missing = || Error::new(format!("the `{kind}` {chooser} has no twin"));
    offers(chooser, kind).then(|| format!("\"{kind}\"")).ok_or_else(missing)
}
