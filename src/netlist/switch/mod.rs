//! `[switch.NAME]`: a design, with one table for each component.
//!
//! Each table is checked on its own in `parts`, the design is put together here, and `rules`
//! refuses the combinations that make no sense.

mod parts;
mod rules;

use std::collections::BTreeMap;

pub use parts::built_in_arbiters;
use parts::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::fault::{Checked, Fault};
use super::limits::MAX_DESIGNS;
use super::schema::one_of;
use super::tracked::Tracked;
use super::values::{Whole, check_name, kind_named, kind_or_first};
use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::arbiter::OLDEST_FIRST;
use crate::component::crossbar::Crossbar;
use crate::component::input_latch::InputLatch;
use crate::component::precedence::Ranking;
use crate::routing::Selection;
use crate::switch::design::{
    BusDesign, Fabric, Front, Organisation, Speedup, SwitchDesign, Switching,
};

const BLOCKED_PROBES: [(&str, bool); 2] = [("wait", false), ("back-off", true)];

const METHODS: [(&str, Switching); 7] = [
    ("wormhole", Switching::Wormhole),
    ("store-and-forward", Switching::StoreAndForward),
    ("virtual-cut-through", Switching::VirtualCutThrough),
    ("partial-cut-through", Switching::PartialCutThrough),
    ("circuit", Switching::Circuit { backs_off: false }),
    ("deflection", Switching::Deflection),
    ("drop", Switching::Drop),
];

const FABRICS: [(&str, Fabric); 3] = [
    ("batcher", Fabric::Batcher),
    ("batcher-banyan", Fabric::BatcherBanyan),
    ("counting", Fabric::Counting),
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchSpec {
    /// A file of further keys, which those beside it override.
    #[serde(rename = "file")]
    _file: Option<String>,
    #[schemars(transform = one_of(&METHODS))]
    switching: Option<String>,
    #[schemars(transform = one_of(&BLOCKED_PROBES))]
    blocked_probe: Option<String>,
    #[serde(default)]
    priority_classes: Whole<u16, 1, 256>,
    input_latch: Option<LatchSpec>,
    input_buffer: Option<InputBufferSpec>,
    route_lookup: Option<LookupSpec>,
    vc_allocator: Option<VcAllocatorSpec>,
    switch_allocator: Option<SwitchAllocatorSpec>,
    crossbar: Option<CrossbarSpec>,
    crosspoint_buffer: Option<BufferSpec>,
    bus: Option<BusSpec>,
    #[schemars(transform = one_of(&FABRICS))]
    fabric: Option<String>,
    output_buffer: Option<BufferSpec>,
    copier: Option<LookupSpec>,
    combiner: Option<CombinerSpec>,
    reducer: Option<ReducerSpec>,
}

/// Every design, placed or not, in the order of their names.
pub fn check_all(
    specs: &BTreeMap<String, Tracked<SwitchSpec>>,
    arbiters: Arbiters,
    document: &Document,
) -> Checked<Vec<SwitchDesign>> {
    if !(1..=MAX_DESIGNS).contains(&specs.len()) {
        return Err(Fault::new("switch", format!("has {} designs", specs.len()))
            .remedy(format!("give 1 to {MAX_DESIGNS} tables such as `[switch.router]`")));
    }
    let check = |(name, spec): (&String, &Tracked<SwitchSpec>)| {
        let design = spec
            .compose(name, arbiters)
            .and_then(|design| rules::check(spec, &design).map(|()| design));
        design.map_err(|fault| {
            // A `--set` with a misspelt name makes a new design, which then lacks nearly everything.
            let is_new = |name: &str| document.set_order(&format!("switch.{name}")).is_some();
            let written = specs.keys().map(String::as_str).filter(|name| !is_new(name));
            let is_stray = is_new(name) && spec.crossbar.is_none() && spec.bus.is_none();
            if is_stray { fault.expected_one_of(name, written) } else { fault }.in_switch(name)
        })
    };
    specs.iter().map(check).collect()
}

/// Checks a component's table, if the design has it.
fn part<S, T>(key: &str, spec: &Option<S>, check: impl Fn(&S) -> Checked<T>) -> Checked<Option<T>> {
    spec.as_ref().map(check).transpose().map_err(|fault| fault.under(key))
}

impl SwitchSpec {
    fn switching(&self) -> Checked<Switching> {
        let backs_off =
            kind_or_first("blocked_probe", "choice", &self.blocked_probe, &BLOCKED_PROBES)?;
        if self.fabric.is_some() && self.switching.is_none() {
            return Ok(Switching::Drop);
        }
        Ok(match kind_or_first("switching", "switching method", &self.switching, &METHODS)? {
            Switching::Circuit { .. } => Switching::Circuit { backs_off },
            other => other,
        })
    }

    fn fabric(&self) -> Checked<Option<Fabric>> {
        let named = self.fabric.as_ref().map(|word| kind_named("fabric", "fabric", word, &FABRICS));
        Ok(named.transpose()?.map(|(_, fabric)| fabric))
    }

    fn ranking(&self, organisation: Organisation) -> Ranking {
        let top_class = (self.priority_classes.0 - 1) as u8;
        let is = |flag: fn(&SwitchAllocatorSpec) -> bool| {
            self.switch_allocator.as_ref().is_some_and(flag)
        };
        // An output is taken for a whole packet, so it idles if its input turns to another queue.
        let has_voqs = matches!(organisation, Organisation::PerOutput(_));
        let holds = self.switch_allocator.as_ref().and_then(|it| it.hold_for_packet);
        Ranking {
            hold_for_packet: holds.unwrap_or(has_voqs),
            releases_at_gap: is(|it| it.release_at_gap),
            speculative: is(|it| it.speculative),
            guesses_reach_arbiters: is(|it| it.guess_in_arbiters),
            guesses_need_credit: is(|it| it.guess_needs_credit),
            body_first: is(|it| it.body_first),
            top_class,
        }
    }

    fn compose(&self, name: &str, arbiters: Arbiters) -> Checked<SwitchDesign> {
        check_name("", name)?;
        let switching = self.switching()?;
        let input_buffer = part("input_buffer", &self.input_buffer, InputBufferSpec::check)?;
        let crosspoints = part("crosspoint_buffer", &self.crosspoint_buffer, BufferSpec::check)?;
        let organisation = match (&self.bus, input_buffer, crosspoints) {
            (None, None | Some((_, false)), None) => Organisation::Crossbar,
            (None, Some((buffer, true)), None) => Organisation::PerOutput(buffer),
            (None, None | Some((_, false)), Some(buffer)) => Organisation::Crosspoint(buffer),
            (Some(bus), None | Some((_, false)), None) => {
                Organisation::Bus(BusDesign { count: bus.count.0, flit_cycles: bus.flit_cycles.0 })
            }
            _ => {
                return Err(Fault::new("", "has two organisations").remedy(
                    "keep one of `bus`, `crosspoint_buffer` and `queues = \"per-output\"`",
                ));
            }
        };
        let mut switch_allocator = part("bus", &self.bus, |it| it.arbitration(arbiters))?
            .or(part("switch_allocator", &self.switch_allocator, |it| it.check(arbiters))?)
            .unwrap_or(AllocatorDesign::new(AllocatorKind::SeparableInputFirst));
        if switching == Switching::Deflection {
            switch_allocator.arbiter = OLDEST_FIRST;
        }
        let (ranking, mut vc_allocator) = (
            self.ranking(organisation),
            part("vc_allocator", &self.vc_allocator, |it| it.check(arbiters))?,
        );
        let by_class = Ranking { top_class: ranking.top_class, ..Ranking::default() };
        vc_allocator.iter_mut().for_each(|it| it.tier_bits = by_class.claim_bits());
        switch_allocator.tier_bits = ranking.claim_bits();
        let of_crossbar = self.crossbar.as_ref().map(|it| (it.cycles.0, it.turnaround.0));
        let of_bus = self.bus.as_ref().map(|it| (it.cycles.0, it.turnaround.0));
        let (cycles, turnaround) = of_bus.or(of_crossbar).unwrap_or_default();
        Ok(SwitchDesign {
            name: name.into(),
            switching,
            organisation: self.fabric()?.map_or(organisation, Organisation::Fabric),
            input_latch: self.input_latch.as_ref().map(|it| InputLatch { cycles: it.cycles.0 }),
            input_buffer: input_buffer.filter(|(_, per_output)| !per_output).map(|it| it.0),
            selection: Selection::Oblivious,
            chooses_once: false,
            clears_packets: false,
            route_cycles: self.route_lookup.as_ref().map_or(0, |lookup| lookup.cycles.0),
            vc_allocator,
            waits_for_tail_credit: self
                .vc_allocator
                .as_ref()
                .is_some_and(|it| it.wait_for_tail_credit),
            switch_allocator,
            ranking,
            crossbar: Crossbar { cycles },
            turnaround,
            speedup: part("crossbar", &self.crossbar, CrossbarSpec::speedup)?
                .unwrap_or(Speedup::NONE),
            output_buffer: part("output_buffer", &self.output_buffer, BufferSpec::check)?,
            counts_link_credits: self.switch_allocator.as_ref().is_some_and(|it| it.link_credits),
            front: self.front(),
        })
    }

    /// The units work side by side, so the slowest sets their cycles.
    fn front(&self) -> Front {
        let (copier, combiner, reducer) = (&self.copier, &self.combiner, &self.reducer);
        let cycles = [
            copier.as_ref().map(|it| it.cycles.0),
            combiner.as_ref().map(|it| it.cycles.0),
            reducer.as_ref().map(|it| it.cycles.0),
        ];
        Front {
            copies: copier.is_some(),
            combiner: combiner.as_ref().map(|it| it.entries.0).filter(|&entries| entries > 0),
            splitter: None,
            root: reducer.as_ref().map(|it| it.root.0),
            cycles: cycles.into_iter().flatten().max().unwrap_or(0),
        }
    }
}
