//! What the standard keys ask of each other, in any architecture.

use crate::component::fifo::UNBOUNDED;
use crate::component::priority_mask::BookSimPriorities;
use crate::config::error::Checked;
use crate::netlist::obstacles::senseless_if;
use crate::switch::design::SwitchDesign;
use crate::switch::feature::Feature::*;
use crate::switch::feature::Given;

pub fn check(design: &SwitchDesign, given: &Given) -> Checked<()> {
    let forbid = |applies: bool, feature, reason| {
        if applies { given.forbid(feature, reason) } else { Ok(()) }
    };
    let (stores_packets, queues) = (design.switching.stores_packets(), design.input_buffer);
    if stores_packets && design.buffers().next().is_none() && design.memory.is_none() {
        let reason = "a latch cannot store a packet: it takes this or an `output_buffer`";
        given.require(InputBuffer, reason)?;
    }
    let has_one_queue = !given.has(VirtualChannels);
    forbid(has_one_queue, SharedPool, "there are no virtual channels to share a pool")?;
    forbid(stores_packets, SharedPool, "a pool cannot promise room for a whole packet")?;
    forbid(queues.is_some_and(|it| it.depth == UNBOUNDED), SharedPool, "the queues have no bound")?;
    forbid(queues.is_some_and(|it| it.cycles == 0), Bypass, "the buffer has no `cycles` to skip")?;
    let is_beside =
        design.vc_allocator.is_some_and(|it| it.cycles == 1) && design.switch_allocator.cycles > 0;
    let needs = "it takes a `vc_allocator` of one cycle beside a switch allocator of one or more";
    forbid(!is_beside, Speculation, needs)?;
    check_booksim_options(design, given).map_err(|it| it.under("switch_allocator"))?;
    if given.has(OutputSpeedup) || given.has(ClockSpeedup) {
        given.require(OutputBuffer, "flits cross faster than a link takes them")?;
        given.forbid(Turnaround, "an output that is sped up does not rest")?;
    }
    Ok(())
}

fn check_booksim_options(design: &SwitchDesign, given: &Given) -> Checked<()> {
    let BookSimPriorities { releases_at_gap, speculation_in_arbiters, speculation_needs_credit } =
        design.priorities.booksim;
    let (holds, speculates) = (given.has(HoldForPacket), given.has(Speculation));
    let is_unfit = releases_at_gap && !(holds && given.has(VcAllocator));
    senseless_if(is_unfit, "release_at_gap", "it takes `hold_for_packet` and a `vc_allocator`")?;
    let is_unfit = speculation_needs_credit && !speculates;
    senseless_if(is_unfit, "guess_needs_credit", "it takes `speculative`")?;
    if speculation_in_arbiters {
        let (key, is_unfit) = ("guess_in_arbiters", !speculates || given.has(Matching));
        senseless_if(is_unfit, key, "it takes a separable allocator that speculates")?;
        senseless_if(given.has(PriorityMasking), key, "`precedence` places all priorities")?;
    }
    let can_count =
        !design.switching.stores_packets() && given.has(OutputBuffer) && given.has(VcAllocator);
    let needs = "it takes a wormhole switch with a `vc_allocator` and an `output_buffer`";
    senseless_if(design.counts_link_credits && !can_count, "link_credits", needs)
}
