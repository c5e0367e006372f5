//! The choice that a head makes among the ways that an adaptive routing offers.

use crate::base::capacity::Capacity;
use crate::base::{Cycle, bits_for};
use crate::component::describe::{Cell, Reader, Value};
use crate::routing::{Alternative, Route, Selection};
use crate::switch::inputs::Inputs;
use crate::switch::io::Lookup;
use crate::switch::output_channels::OutputChannels;
use crate::switch::site::LinkPlan;
use crate::switch::view::View;

/// Gives the route that a lane's head bids for, less the channels that it cannot take.
///
/// State: none, so a head that waits chooses anew in each cycle. Timing: combinational, after the
/// route lookup. Cost: a count for each alternative, and a tree that compares them.
#[inline]
pub fn select<C: Capacity>(
    selection: Selection,
    (inputs, lane): (&Inputs<C>, usize),
    outputs: &OutputChannels<C>,
    lookup: Lookup,
) -> Route {
    let open = |Route { output, channels }| {
        let free = channels & outputs.free(output);
        Route { output, channels: outputs.cleared(output, free, || inputs.length(lane, lookup)) }
    };
    let chosen = match selection {
        Selection::Oblivious => None,
        Selection::MostFree { .. } => {
            let all = inputs.alternatives(lane, lookup);
            let ways = all.iter().map(|it| open(it.route));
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

/// A lane's selector, if it has one. Queues are weighed only where a packet enters the network.
pub fn describe<C: Capacity>(
    reader: &mut dyn Reader,
    view: &View,
    (inputs, lane): (&Inputs<C>, usize),
    beyond: &OutputChannels<C>,
) {
    let View { design, site, lookup, .. } = *view;
    let (outputs, channels) = (site.outputs.len(), design.channels());
    let cell = match design.selection {
        Selection::MostFree { .. } => Cell::Selector { outputs, channels },
        Selection::ShortestQueue { .. }
            if !site.inputs[usize::from(inputs.lanes.place(lane).0)].is_hop =>
        {
            let room = |plan: &LinkPlan| plan.credits.saturating_mul(plan.link.channels.into());
            Cell::Weigher { outputs, flits: site.outputs.iter().map(room).max().unwrap_or(0) }
        }
        _ => return,
    };
    let chosen = |part: fn(Route) -> u64| {
        let way = || select(design.selection, (inputs, lane), beyond, lookup);
        let open = inputs.is_routing(lane).then(way).filter(|way| way.channels != 0);
        open.map_or(Value::Idle, |way| Value::Number(part(way)))
    };
    reader.instance("selector", cell, |reader| {
        reader.output("output", bits_for(outputs), || chosen(|way| way.output.into()));
        reader.output("channels", channels.into(), || chosen(|way| way.channels));
    });
}
