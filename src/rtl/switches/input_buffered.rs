//! The input-buffered switch. One cell serves the plain and the refined.

use super::{Placed, SWITCH_ALLOCATOR, allocator};
use crate::base::error::Result;
use crate::component::precedence::Sifting;
use crate::rtl::verilog::Instance;

const VC_ALLOCATOR: [&str; 4] =
    ["VC_ALLOCATOR", "VC_ARBITER", "VC_ITERATIONS", "VC_ALLOCATOR_CYCLES"];

pub fn instance(placed: &Placed) -> Result<Instance> {
    let Placed { design, site, .. } = *placed;
    let switch = (placed.buffered_cell("flitwise_input_buffered"))
        .set("CHANNELS", design.channels())
        .set("THRESHOLD", placed.threshold_if(design.stores_at_inputs()))
        .set("HOLD_FOR_PACKET", u8::from(design.ranking.hold_for_packet))
        .set_if(design.switch_allocator.spans_outputs, "SWITCH_ACROSS_PORTS", 1)
        .set("SPECULATIVE", u8::from(design.ranking.speculative))
        .set("GUESS_IN_ARBITERS", u8::from(design.ranking.guesses_reach_arbiters))
        .set("GUESS_NEEDS_CREDIT", u8::from(design.ranking.guesses_need_credit))
        .set("TOP_CLASS", design.ranking.top_class)
        .set_if(design.ranking.releases_at_gap, "RELEASE_AT_GAP", 1)
        .set("BODY_FIRST", u8::from(design.ranking.body_first))
        .set("CROSSBAR_CYCLES", design.crossbar.cycles)
        .set("READ_PORTS", design.read_ports())
        .set("WRITE_PORTS", design.write_ports(site))
        .set("TURNAROUND", design.crossbar_turnaround());
    let switch = match &design.vc_allocator {
        Some(it) => {
            let switch = sifting(switch, "VC_PRECEDENCE", it.precedence);
            allocator(switch, VC_ALLOCATOR, it)?.set("VC_ACROSS_PORTS", u8::from(it.spans_outputs))
        }
        None => switch.set("VC_ALLOCATOR", "\"none\"").set("VC_ALLOCATOR_CYCLES", 0),
    };
    let switch = sifting(switch, "SWITCH_PRECEDENCE", design.switch_allocator.precedence);
    allocator(switch, SWITCH_ALLOCATOR, &design.switch_allocator)
}

fn sifting(switch: Instance, parameter: &'static str, sifting: Sifting) -> Instance {
    let named = Sifting::NAMED.iter().find(|it| it.1 == sifting).map_or("", |it| it.0);
    switch.set_if(sifting != Sifting::Before, parameter, format_args!("\"{named}\""))
}
