//! The choice that a head makes among the ways that an adaptive routing offers.

use crate::base::{Cycle, bits_for};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::register::Register;
use crate::routing::{Alternatives, Route, Selection};
use crate::switch::design::SwitchDesign;
use crate::switch::inputs::Inputs;
use crate::switch::io::Lookup;
use crate::switch::output_channels::OutputChannels;
use crate::switch::site::LinkPlan;
use crate::switch::view::View;

/// Gives the route that each lane's head bids for, less the channels that it cannot take.
///
/// State: if a head chooses once, the way that it keeps to while it waits. Timing: combinational,
/// after the route lookup. Cost: a count for each alternative, and a tree that compares them.
#[derive(Debug, Clone)]
pub struct Selector {
    selection: Selection,
    /// By lane, or empty if a head chooses anew in each cycle.
    kept: Box<[Register<Option<u8>>]>,
}

impl Selector {
    pub fn new(design: &SwitchDesign, lanes: usize) -> Self {
        let kept = vec![Register::default(); if design.chooses_once { lanes } else { 0 }];
        Self { selection: design.selection, kept: kept.into() }
    }

    #[inline]
    pub fn select(
        &self,
        (inputs, lane): (&Inputs, usize),
        outputs: &OutputChannels,
        lookup: Lookup,
    ) -> Route {
        let open = |Route { output, channels }| {
            let (free, length) = (channels & outputs.free(output), || inputs.length(lane, lookup));
            Route { output, channels: outputs.cleared(output, free, length) }
        };
        let chosen = match self.selection {
            Selection::Oblivious => None,
            Selection::MostFree { .. } => {
                let all = inputs.alternatives(lane, lookup);
                let ways = all.iter().map(|it| open(it.route));
                ways.filter(|way| way.channels != 0).min_by_key(|way| way.channels.count_zeros())
            }
            Selection::ShortestQueue { bias } => {
                let ways = inputs.alternatives(lane, lookup);
                let kept = self.kept.get(lane).and_then(Register::q);
                let place = kept.unwrap_or_else(|| shortest(&ways, bias, outputs));
                ways.get(usize::from(place)).map(|it| open(it.route))
            }
        };
        chosen.unwrap_or_else(|| open(inputs.route(lane, lookup)))
    }

    /// The clock edge of the ready lanes, once channels are taken and before credits are spent.
    #[inline]
    pub fn clock(
        &mut self,
        (inputs, ready): (&Inputs, &[usize]),
        outputs: &OutputChannels,
        lookup: Lookup,
    ) {
        let Selection::ShortestQueue { bias } = self.selection else { return };
        for &lane in ready {
            let Some(kept) = self.kept.get_mut(lane) else { return };
            let choose = || shortest(&inputs.alternatives(lane, lookup), bias, outputs);
            kept.clock(inputs.lanes.held(lane).is_none().then(|| kept.q().unwrap_or_else(choose)));
        }
    }

    /// A lane's, if it has one. Queues are weighed only where a packet enters the network.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        View { design, site, lookup, .. }: &View,
        (inputs, lane): (&Inputs, usize),
        beyond: &OutputChannels,
    ) {
        let (outputs, channels) = (site.outputs.len(), design.channels());
        let is_entry = !site.inputs[usize::from(inputs.lanes.place(lane).0)].is_hop;
        let cell = match self.selection {
            Selection::MostFree { .. } => Cell::Selector { outputs, channels },
            Selection::ShortestQueue { .. } if is_entry => {
                let room = |plan: &LinkPlan| plan.credits.saturating_mul(plan.link.channels.into());
                Cell::Weigher { outputs, flits: site.outputs.iter().map(room).max().unwrap_or(0) }
            }
            _ => return,
        };
        let chosen = |part: fn(Route) -> u64| {
            let way = || self.select((inputs, lane), beyond, *lookup);
            let open = inputs.is_routing(lane).then(way).filter(|way| way.channels != 0);
            open.map_or(Value::Idle, |way| Value::Number(part(way)))
        };
        reader.instance("selector", cell, |reader| {
            reader.output("output", bits_for(outputs), || chosen(|way| way.output.into()));
            reader.output("channels", channels.into(), || chosen(|way| way.channels));
            if let Some(kept) = self.kept.get(lane).map(Register::q) {
                reader.register("has_chosen", 1u32, || kept.is_some().into());
                reader.register("detours", 1u32, || (kept > Some(0)).into());
            }
        });
    }
}

/// The place of the way with the least hops times flits queued. All but the first start at `bias`.
fn shortest(ways: &Alternatives, bias: u32, outputs: &OutputChannels) -> u8 {
    let wait = |&place: &usize| {
        let queued = outputs.claimed(ways[place].route.output);
        Cycle::from(ways[place].hops) * queued + if place == 0 { 0 } else { bias.into() }
    };
    (0..ways.len()).min_by_key(wait).unwrap_or(0) as u8
}
