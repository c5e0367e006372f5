//! The bill of a whole network.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

use super::package::on_chip_mm;
use super::sheet::{Sheet, WIRING, place_of};
use super::stages::{Stage, slowest};
use super::survey::{Instance, Reach, Survey};
use super::undescribed::{self, has_controller, has_ejection_buffer, link_types};
use crate::base::SwitchId;
use crate::component::cost::{Context, Figure, Tally};
use crate::component::describe::Reader;
use crate::netlist::Design;
use crate::sim::at_rest::{describe_switch, describe_terminal};
use crate::switch::design::Speedup;
use crate::topology::{End, LinkId};

#[derive(Debug)]
pub struct Bill<'a> {
    pub design: &'a Design,
    pub(super) context: Context,
    pub(super) switches: Alike,
    pub(super) terminals: Alike,
}

/// Switches or terminals, with one sheet for all that are alike.
#[derive(Debug, Default)]
pub(super) struct Alike {
    pub kinds: Vec<Kind>,
    /// For each switch or terminal, its place in `kinds`.
    pub places: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Kind {
    pub sheet: Sheet,
    pub first: u32,
    pub count: f64,
}

/// A named part of the bill.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub name: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// All the switches of one design.
#[derive(Debug, Clone, Default, Serialize)]
pub struct DesignBill {
    pub name: String,
    pub total: Tally,
    pub components: Vec<Line>,
    /// Of its slowest switch.
    pub stages: Vec<Stage>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clock {
    /// The stated clock, or else the estimate.
    pub ghz: Figure,
    pub stated: bool,
    pub estimated_ghz: Figure,
    /// Whether the stated clock is faster than the estimate.
    pub beyond_estimate: bool,
    /// The switch and the stage that set the estimate.
    pub switch: String,
    pub stage: String,
}

impl Alike {
    fn sort<K: Hash + Eq>(
        count: u32,
        key: impl Fn(u32) -> K,
        sheet: impl Fn(u32) -> Sheet,
    ) -> Self {
        let (mut alike, mut known) = (Self::default(), HashMap::new());
        for first in 0..count {
            let place = *known.entry(key(first)).or_insert_with(|| {
                alike.kinds.push(Kind { sheet: sheet(first), first, count: 0.0 });
                alike.kinds.len() - 1
            });
            alike.kinds[place].count += 1.0;
            alike.places.push(place as u32);
        }
        alike
    }

    pub fn sheet(&self, of: u32) -> &Sheet {
        &self.kinds[self.places[of as usize] as usize].sheet
    }

    fn sum(&self, part: impl Fn(&Sheet) -> &Tally) -> Tally {
        let mut sum = Tally::default();
        self.kinds.iter().for_each(|kind| sum.add(part(&kind.sheet), kind.count));
        sum
    }
}

impl Kind {
    fn add_components(&self, lines: &mut Vec<Line>) {
        for component in &self.sheet.components {
            let new = || Line { name: component.name.clone(), tally: Tally::default() };
            let place = place_of(lines, |line| line.name == component.name, new);
            lines[place].tally.add(&component.tally, self.count);
        }
    }
}

fn period_ps(stages: &[Stage]) -> f64 {
    slowest(stages).map_or(0.0, |stage| stage.ps.0)
}

/// Where each of a switch's outputs leads.
pub(super) fn reaches(design: &Design, switch: SwitchId) -> Vec<Reach> {
    let links = design.graph.links()[design.graph.outputs(switch)].iter();
    let reach = |link: &crate::topology::Link| match (link.hop(), link.two_way) {
        (None, _) => Reach::Terminal,
        (Some(_), false) => Reach::OneWayHop,
        (Some(_), true) => Reach::HalfHop,
    };
    links.map(reach).collect()
}

/// The one place that gives a link its length. A terminal stands beside its switch.
pub(super) fn link_mm(design: &Design, link: LinkId) -> f64 {
    let floorplan = design.packaging.floorplan(&design.graph);
    design.graph.links()[link].hop().map_or(0.0, |hop| floorplan.length_mm(hop))
}

impl<'a> Bill<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self::build(design, true)
    }

    /// As if every buffer were of flip-flops.
    pub fn without_sram(design: &'a Design) -> Self {
        Self::build(design, false)
    }

    fn build(design: &'a Design, has_sram: bool) -> Self {
        let (graph, weights) = (&design.graph, &design.cost.weights);
        let stretch =
            |link| on_chip_mm(design, link) / f64::from(design.link_plan(link).wire_cycles());
        let context = Context {
            technology: design.cost.technology.clone(),
            has_sram,
            format: design.flit_format(),
            routing: design.routing.logic(),
            terminals: design.terminals().into(),
            most_outputs: design.most_outputs() as f64,
            has_class_channels: !design.routes.class_channels.is_empty(),
            hop_mm_per_cycle: (0..graph.links().len()).map(stretch).fold(0.0, f64::max),
        };
        let switch_key = |it| {
            let placed = (
                design.placements[it as usize],
                has_controller(design, it),
                link_types(design, End::Switch(it, 0)),
            );
            (placed, design.port_config(it), reaches(design, it))
        };
        let switches = Alike::sort(graph.switches(), switch_key, |it| {
            let describe = |reader: &mut dyn Reader| describe_switch(design, it, reader);
            let (links, speedup) = (reaches(design, it), design.switch_design(it).speedup);
            let parts = undescribed::of_switch(&context, design, it);
            Sheet::new(&context, weights, &links, speedup, describe, parts).on(design.clock(it))
        });
        let terminal_key = |it| {
            (
                design.terminal_port_config(it),
                has_ejection_buffer(design, it),
                link_types(design, End::Terminal(it)),
            )
        };
        let terminals = Alike::sort(graph.terminals(), terminal_key, |it| {
            let describe = |reader: &mut dyn Reader| describe_terminal(design, it, reader);
            let parts = undescribed::of_terminal(&context, design, it);
            Sheet::new(&context, weights, &[Reach::Terminal], Speedup::NONE, describe, parts)
        });
        Self { design, context, switches, terminals }
    }

    /// The switches and the hops between them.
    pub fn total(&self) -> Tally {
        self.switches.sum(|sheet| &sheet.total)
    }

    /// The terminals' interfaces, and their links both ways.
    pub fn terminals(&self) -> Tally {
        let mut sum = self.terminals.sum(|sheet| &sheet.total);
        for ends in [&self.terminals, &self.switches] {
            sum.add(&ends.sum(|sheet| &sheet.terminal_wires), 1.0);
        }
        sum
    }

    /// All the hardware: the total and the terminals' interfaces. Its wires are the hops'.
    pub fn with_terminals(&self) -> Tally {
        let mut sum = self.total();
        sum.add(&self.terminals.sum(|sheet| &sheet.total), 1.0);
        sum
    }

    /// One switch, with the hops that it drives.
    pub fn switch(&self, switch: SwitchId) -> &Tally {
        &self.switches.sheet(switch).total
    }

    /// Each instance of one switch that costs anything, less its children, by its path there.
    pub fn instances(&self, switch: SwitchId) -> Vec<Line> {
        let (mut lines, links) = (Vec::new(), reaches(self.design, switch));
        let note = |it: Instance| lines.push(Line { name: it.path.into(), tally: it.billed() });
        let mut survey = Survey::new(&self.context, &self.design.cost.weights, &links, note);
        describe_switch(self.design, switch, &mut survey);
        drop(survey);
        let parts = undescribed::of_switch(&self.context, self.design, switch);
        let rest = Sheet::default().with(&self.context, &self.design.cost.weights, parts);
        let wiring = self.switches.sheet(switch).components.iter().filter(|it| it.name == WIRING);
        let rest = rest.components.iter().chain(wiring);
        lines.extend(rest.map(|it| Line { name: it.name.clone(), tally: it.tally }));
        lines.retain(|line| line.tally != Tally::default());
        lines
    }

    pub fn components(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        self.switches.kinds.iter().for_each(|kind| kind.add_components(&mut lines));
        lines
    }

    pub fn designs(&self) -> Vec<DesignBill> {
        let names = self.design.switch_designs.iter().map(|design| design.name.clone());
        let mut bills: Vec<_> =
            names.map(|name| DesignBill { name, ..DesignBill::default() }).collect();
        for kind in &self.switches.kinds {
            let bill = &mut bills[usize::from(self.design.placements[kind.first as usize])];
            bill.total.add(&kind.sheet.total, kind.count);
            kind.add_components(&mut bill.components);
            if period_ps(&kind.sheet.stages) > period_ps(&bill.stages) {
                bill.stages.clone_from(&kind.sheet.stages);
            }
        }
        bills
    }

    pub fn slowest_stage(&self, switch: SwitchId) -> &Stage {
        slowest(&self.switches.sheet(switch).stages).expect("a switch has a register")
    }

    pub fn clock(&self) -> Clock {
        let kinds = self.switches.kinds.iter();
        let (stage, switch) = kinds
            .filter_map(|kind| Some((slowest(&kind.sheet.stages)?, kind.first)))
            .min_by(|a, b| b.0.ps.0.total_cmp(&a.0.ps.0))
            .expect("a network has a switch, and a switch has a register");
        let (stated, estimated) = (self.design.cost.clock_ghz, 1e3 / stage.ps.0);
        Clock {
            ghz: Figure(stated.unwrap_or(estimated)),
            stated: stated.is_some(),
            estimated_ghz: Figure(estimated),
            beyond_estimate: stated.is_some_and(|ghz| ghz > Figure(estimated).tidy()),
            switch: self.design.graph.switch_name(switch),
            stage: stage.name.clone(),
        }
    }
}
