//! The input-buffered router, with or without virtual channels.

mod router;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct VirtualChannel {}

impl Architecture for VirtualChannel {
    fn is_implied(_: &Given) -> bool {
        true
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[
            WholePackets,
            InputBuffer,
            VirtualChannels,
            SharedPool,
            Bypass,
            RouteLookup,
            Lookahead,
            VcAllocator,
            SwitchAllocator,
            AllocatorKind,
            Matching,
            Arbiter,
            Speculation,
            HoldForPacket,
            BodyFirst,
            PriorityMasking,
            PortMatching,
            PriorityClasses,
            Crossbar,
            Turnaround,
            InputSpeedup,
            OutputSpeedup,
            ClockSpeedup,
            OutputBuffer,
            Copier,
            Combiner,
            Reducer,
        ]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        given.require_buffers()?;
        given.require_crossbar()?;
        given.require_allocator()?;
        let vcs = design.channels();
        if vcs > 1 {
            given.require(Feature::VcAllocator, &format!("{vcs} virtual channels need one"))?;
        } else {
            given.forbid(Feature::InputSpeedup, "an input with one queue has one flit to give")?;
            given.forbid(
                Feature::OutputSpeedup,
                "with one VC, an output of this router takes one packet at a time",
            )?;
        }
        if usize::from(vcs) <= design.read_ports() {
            given.forbid(
                Feature::PortMatching,
                "no two virtual channels share a port of the crossbar",
            )?;
        }
        Ok(())
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        Needs { selects_vcs: true, allows_banks: true, ..Needs::default() }
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(router::VcRouter::new(placed))
    }

    fn rtl(&self, placed @ Placed { design, ports, .. }: Placed) -> Checked<Instance> {
        let Priorities { hold_for_packet, speculative, top_class, body_first, booksim } =
            design.priorities;
        let router = (placed.buffered_cell("flitwise_input_buffered"))
            .set("CHANNELS", design.channels())
            .with_threshold(design.switching.threshold(design.stores_at_inputs()))
            .set("HOLD_FOR_PACKET", u8::from(hold_for_packet))
            .set_if(design.switch_allocator.spans_outputs, "SWITCH_ACROSS_PORTS", 1)
            .set("SPECULATIVE", u8::from(speculative))
            .set("GUESS_IN_ARBITERS", u8::from(booksim.speculation_in_arbiters))
            .set("GUESS_NEEDS_CREDIT", u8::from(booksim.speculation_needs_credit))
            .set("TOP_CLASS", top_class)
            .set_if(booksim.releases_at_gap, "RELEASE_AT_GAP", 1)
            .set("BODY_FIRST", u8::from(body_first))
            .set("CROSSBAR_CYCLES", design.crossbar_cycles)
            .set("READ_PORTS", design.read_ports())
            .set("WRITE_PORTS", design.write_ports(ports))
            .set("TURNAROUND", design.turnaround);
        let router = match &design.vc_allocator {
            Some(it) => with_masking(router, "VC_PRECEDENCE", it.masking)
                .with_allocator(
                    ["VC_ALLOCATOR", "VC_ARBITER", "VC_ITERATIONS", "VC_ALLOCATOR_CYCLES"],
                    it,
                )?
                .set("VC_ACROSS_PORTS", u8::from(it.spans_outputs)),
            None => router.set("VC_ALLOCATOR", "\"none\"").set("VC_ALLOCATOR_CYCLES", 0),
        };
        with_masking(router, "SWITCH_PRECEDENCE", design.switch_allocator.masking)
            .with_switch_allocator(&design.switch_allocator)
    }
}

fn with_masking(router: Instance, parameter: &'static str, masking: Masking) -> Instance {
    let name = Masking::NAMED.iter().find(|it| it.1 == masking).map_or("", |it| it.0);
    router.set_if(masking != Masking::Before, parameter, format_args!("\"{name}\""))
}
