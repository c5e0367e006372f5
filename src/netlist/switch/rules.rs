//! The combinations of components that make no sense, each with its reason.

use super::SwitchSpec;
use crate::component::fifo::UNBOUNDED;
use crate::component::precedence::Sifting;
use crate::netlist::fault::{Checked, Fault};
use crate::switch::design::{Core, Organisation, Speedup, SwitchDesign, Switching};

/// A key, and whether the design uses it.
type Use = (&'static str, bool);

/// Refuses the first of some keys that is used, if `applies`.
fn forbid(applies: bool, keys: &[Use], reason: &str) -> Checked<()> {
    match keys.iter().find(|(_, used)| applies && *used) {
        Some((key, _)) => {
            Err(Fault::new(key, format!("makes no sense here: {reason}")).remedy("remove it"))
        }
        None => Ok(()),
    }
}

/// Refuses a design that lacks a key, if `applies`.
fn require(applies: bool, (key, used): Use, reason: &str, example: &str) -> Checked<()> {
    if used || !applies {
        return Ok(());
    }
    Err(Fault::new(key, format!("is missing, and {reason}"))
        .remedy(format!("add `{key} = {example}`")))
}

pub fn check(spec: &SwitchSpec, design: &SwitchDesign) -> Checked<()> {
    const ALLOCATOR: &str = "{ kind = \"separable-input-first\" }";
    let SwitchDesign { switching, organisation, ranking, speedup, .. } = *design;
    let (core, given) = (design.core(), spec.switch_allocator.as_ref());
    let queues = design.buffers().next().map(|it| it.1).filter(|_| spec.input_buffer.is_some());

    let input_buffer = ("input_buffer", spec.input_buffer.is_some());
    let output_buffer = ("output_buffer", spec.output_buffer.is_some());
    let crosspoint_buffer = ("crosspoint_buffer", spec.crosspoint_buffer.is_some());
    let channels =
        ("input_buffer.virtual_channels", queues.is_some_and(|it| it.virtual_channels > 1));
    let shared = ("input_buffer.shared", queues.is_some_and(|it| it.shared > 0));
    let bypass = ("input_buffer.bypass", queues.is_some_and(|it| it.bypass));
    let vc_allocator = ("vc_allocator", spec.vc_allocator.is_some());
    let switch_allocator = ("switch_allocator", given.is_some());
    let kind = ("switch_allocator.kind", given.is_some_and(|it| it.kind.is_some()));
    let matcher = (kind.0, !design.switch_allocator.kind.is_separable());
    let arbiter = ("switch_allocator.arbiter", given.is_some_and(|it| it.arbiter.is_some()));
    let speculative = ("switch_allocator.speculative", ranking.speculative);
    let hold = ("switch_allocator.hold_for_packet", ranking.hold_for_packet);
    let body_first = ("switch_allocator.body_first", ranking.body_first);
    let classes = ("priority_classes", ranking.top_class > 0);
    let crossbar = ("crossbar", spec.crossbar.is_some());
    let turnaround = ("crossbar.turnaround", design.turnaround > 0);
    let input_speedup = ("crossbar.input_speedup", speedup.input > 1);
    let output_speedup = ("crossbar.output_speedup", speedup.output > 1);
    let clock_speedup = ("crossbar.clock_speedup", speedup.ticks > Speedup::CYCLES);
    let bus = ("bus", spec.bus.is_some());
    let blocked_probe = ("blocked_probe", spec.blocked_probe.is_some());

    let has_fabric = design.fabric().is_some();
    forbid(
        has_fabric,
        &[("switching", switching != Switching::Drop)],
        "nothing waits in a `fabric`",
    )?;
    forbid(has_fabric, &[crossbar, switch_allocator, bus], "a `fabric` takes its place")?;
    let route_lookup = ("route_lookup", spec.route_lookup.is_some());
    forbid(!design.looks_routes_up(), &[route_lookup], "this fabric reads no destination")?;
    let bufferless = switching.is_bufferless();
    let stores = [input_buffer, crosspoint_buffer, output_buffer, vc_allocator];
    forbid(bufferless, &stores, "this switching method has no buffers and no virtual channels")?;
    let delays = [bus, turnaround, input_speedup, output_speedup, clock_speedup];
    forbid(bufferless, &delays, "a flit without a buffer must cross a plain crossbar at once")?;
    let units = [
        ("copier", spec.copier.is_some()),
        ("combiner", spec.combiner.is_some()),
        ("reducer", spec.reducer.is_some()),
    ];
    forbid(bufferless, &units, "it works on the packets in a queue")?;
    let ranks = [speculative, hold, body_first, classes];
    forbid(bufferless, &ranks, "without buffers only heads compete, and their arbiter decides")?;
    forbid(!matches!(core, Core::Circuit), &[blocked_probe], "only a circuit has a probe")?;
    forbid(
        switching == Switching::Deflection,
        &[kind, arbiter],
        "deflection serves the oldest first",
    )?;
    let has_latch = spec.input_latch.is_some();
    let reason = "a switch with buffers needs one or an `input_latch`";
    require(!bufferless && !has_latch, input_buffer, reason, "{ depth = 4 }")?;
    let stored = (input_buffer.0, design.buffers().next().is_some());
    let reason = "a latch cannot store a packet: it takes this or an `output_buffer`";
    require(switching.stores_packets(), stored, reason, "{ depth = 8 }")?;

    forbid(bus.1, &[crossbar, switch_allocator], "a `bus` takes its place")?;
    forbid(bus.1, &[classes], "a bus's arbiter alone decides")?;
    require(!bus.1 && !has_fabric, crossbar, "a switch needs one or a `bus`", "{ cycles = 1 }")?;
    let is_crossbar = matches!(organisation, Organisation::Crossbar);
    let reason = "only an input's own queues in front of a crossbar have virtual channels";
    forbid(!is_crossbar, &[channels, vc_allocator], reason)?;
    forbid(
        !is_crossbar,
        &[output_speedup],
        "in this organisation an output takes one packet at a time",
    )?;
    let per_output = matches!(organisation, Organisation::PerOutput(_));
    forbid(per_output, &[bypass], "every flit is steered to its output's queue")?;

    let only_picks = matches!(core, Core::OutputQueued) || crosspoint_buffer.1;
    let matches = !(only_picks || bus.1 || design.takes_lone_flits());
    require(matches, switch_allocator, "this switch needs one", ALLOCATOR)?;
    require(matches, kind, "has no default", "\"separable-input-first\"")?;
    forbid(only_picks, &[matcher], "each output picks by itself, so there is nothing to match")?;
    let reason = "an output that takes several packets at once admits them in its arbiter's order";
    forbid(matches!(core, Core::OutputQueued), &[hold, classes], reason)?;

    require(
        channels.1,
        vc_allocator,
        &format!("{} virtual channels need one", design.channels()),
        ALLOCATOR,
    )?;
    forbid(!channels.1, &[shared], "there are no virtual channels to share a pool")?;
    forbid(switching.stores_packets(), &[shared], "a pool cannot promise room for a whole packet")?;
    forbid(queues.is_some_and(|it| it.depth == UNBOUNDED), &[shared], "the queues have no bound")?;
    forbid(
        queues.is_some_and(|it| it.cycles == 0),
        &[bypass],
        "the buffer has no `cycles` to skip",
    )?;
    let beside =
        design.vc_allocator.is_some_and(|it| it.cycles == 1) && design.switch_allocator.cycles > 0;
    let reason = "it takes a `vc_allocator` of one cycle beside a switch allocator of one or more";
    forbid(!beside, &[speculative], reason)?;

    forbid(
        !channels.1 && !per_output,
        &[input_speedup],
        "an input with one queue has one flit to give",
    )?;
    let reason = "with one channel and a `vc_allocator`, an output takes one packet at a time";
    forbid(vc_allocator.1 && !channels.1, &[output_speedup], reason)?;
    let release = ("switch_allocator.release_at_gap", ranking.releases_at_gap);
    let reason = "it takes `hold_for_packet` and a `vc_allocator`";
    forbid(!hold.1 || !vc_allocator.1, &[release], reason)?;
    let careful = ("switch_allocator.guess_needs_credit", ranking.guesses_need_credit);
    forbid(!speculative.1, &[careful], "it takes `speculative`")?;
    let guess = ("switch_allocator.guess_in_arbiters", ranking.guesses_reach_arbiters);
    forbid(
        !speculative.1 || matcher.1,
        &[guess],
        "it takes a separable allocator that speculates",
    )?;
    let is_sifted_later = design.switch_allocator.precedence != Sifting::Before;
    forbid(is_sifted_later, &[guess], "`precedence` places all tiers")?;
    let matches_channels = matches!(core, Core::InputBuffered | Core::Refined);
    let precedence = ("switch_allocator.precedence", is_sifted_later);
    forbid(!matches_channels, &[precedence], "it takes an input-buffered switch with a crossbar")?;
    let across = (
        "switch_allocator.across_ports",
        given.is_some_and(|it| it.across_ports.as_deref() == Some(&true)),
    );
    let shares_ports = matches_channels && usize::from(design.channels()) > design.read_ports();
    forbid(!shares_ports, &[across], "no two virtual channels share a port of the crossbar")?;
    let link_credits = ("switch_allocator.link_credits", design.counts_link_credits);
    let has_channels_beyond = output_buffer.1 && vc_allocator.1 && !switching.stores_packets();
    let reason = "it takes a wormhole switch with a `vc_allocator` and an `output_buffer`";
    forbid(!has_channels_beyond, &[link_credits], reason)?;
    let is_faster = output_speedup.1 || clock_speedup.1;
    require(
        is_faster,
        output_buffer,
        "flits cross faster than a link takes them",
        "{ depth = 8 }",
    )?;
    forbid(is_faster, &[turnaround], "an output that is sped up does not rest")
}
