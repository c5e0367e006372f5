//! What the standard keys ask of each other, in any architecture.

use crate::component::fifo::UNBOUNDED;
use crate::component::priority_mask::BookSimPriorities;
use crate::config::error::{Checked, ConfigError};
use crate::switch::design::SwitchDesign;
use crate::switch::feature::Feature::*;
use crate::switch::feature::Given;

pub fn check(design: &SwitchDesign, given: &Given) -> Checked<()> {
    let forbid = |applies: bool, feature, reason| {
        if applies { given.forbid(feature, reason) } else { Ok(()) }
    };
    let (stores_packets, queues) = (design.switching.stores_packets(), design.input_buffer);
    if stores_packets && design.buffers().next().is_none() {
        given.require(
            InputBuffer,
            "a latch cannot store a packet: it takes this or an `output_buffer`",
        )?;
    }
    forbid(
        !given.has(VirtualChannels),
        SharedPool,
        "there are no virtual channels to share a pool",
    )?;
    forbid(stores_packets, SharedPool, "a pool cannot promise room for a whole packet")?;
    forbid(queues.is_some_and(|it| it.depth == UNBOUNDED), SharedPool, "the queues have no bound")?;
    forbid(queues.is_some_and(|it| it.cycles == 0), Bypass, "the buffer has no `cycles` to skip")?;
    let is_beside =
        design.vc_allocator.is_some_and(|it| it.cycles == 1) && design.switch_allocator.cycles > 0;
    forbid(
        !is_beside,
        Speculation,
        "it takes a `vc_allocator` of one cycle beside a switch allocator of one or more",
    )?;
    check_booksim_options(design, given)?;
    if given.has(OutputSpeedup) || given.has(ClockSpeedup) {
        given.require(OutputBuffer, "flits cross faster than a link takes them")?;
        given.forbid(Turnaround, "an output that is sped up does not rest")?;
    }
    Ok(())
}

fn check_booksim_options(design: &SwitchDesign, given: &Given) -> Checked<()> {
    let BookSimPriorities { releases_at_gap, speculation_in_arbiters, speculation_needs_credit } =
        design.priorities.booksim;
    let has = |features: &[_]| features.iter().all(|&it| given.has(it));
    let is_wormhole = !design.switching.stores_packets();
    let misplaced = [
        (
            "release_at_gap",
            releases_at_gap && !has(&[HoldForPacket, VcAllocator]),
            "it takes `hold_for_packet` and a `vc_allocator`",
        ),
        (
            "guess_needs_credit",
            speculation_needs_credit && !has(&[Speculation]),
            "it takes `speculative`",
        ),
        (
            "guess_in_arbiters",
            speculation_in_arbiters && (!has(&[Speculation]) || has(&[Matching])),
            "it takes a separable allocator that speculates",
        ),
        (
            "guess_in_arbiters",
            speculation_in_arbiters && has(&[PriorityMasking]),
            "`precedence` places all priorities",
        ),
        (
            "link_credits",
            design.counts_link_credits && !(is_wormhole && has(&[OutputBuffer, VcAllocator])),
            "it takes a wormhole switch with a `vc_allocator` and an `output_buffer`",
        ),
    ];
    match misplaced.into_iter().find(|it| it.1) {
        Some((key, _, reason)) => {
            Err(ConfigError::senseless(key, reason).under("switch_allocator"))
        }
        None => Ok(()),
    }
}
