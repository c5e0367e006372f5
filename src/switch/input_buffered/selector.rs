//! The choice that a head makes among the ways that an adaptive routing offers.

use crate::base::Cycle;
use crate::routing::{Alternative, Route, Selection};
use crate::switch::inputs::Inputs;
use crate::switch::io::Lookup;
use crate::switch::output_channels::OutputChannels;

/// Gives the route that a lane's head bids for, less the channels that it cannot take.
///
/// State: none, so a head that waits chooses anew in each cycle. Timing: combinational, after the
/// route lookup. Cost: a count for each alternative, and a tree that compares them.
#[inline]
pub fn select(
    selection: Selection,
    (inputs, lane): (&Inputs, usize),
    outputs: &OutputChannels,
    lookup: Lookup,
) -> Route {
    let open = |Route { output, channels }| {
        let free = channels & outputs.free(output);
        Route { output, channels: outputs.cleared(output, free, || inputs.length(lane, lookup)) }
    };
    let chosen = match selection {
        Selection::Oblivious => None,
        Selection::MostFree { .. } => {
            let ways = inputs.alternatives(lane, lookup).into_iter().map(|it| open(it.route));
            ways.filter(|way| way.channels != 0).min_by_key(|way| way.channels.count_zeros())
        }
        Selection::ShortestQueue { bias } => {
            let wait = |(place, it): &(usize, Alternative)| {
                let queued = outputs.claimed(it.route.output);
                Cycle::from(it.hops) * queued + if *place == 0 { 0 } else { bias.into() }
            };
            let ways = inputs.alternatives(lane, lookup).into_iter().enumerate();
            ways.min_by_key(wait).map(|(_, it)| open(it.route))
        }
    };
    chosen.unwrap_or_else(|| open(inputs.route(lane, lookup)))
}
