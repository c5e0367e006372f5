//! `[clock.NAME]`: the clock domains, and which switch is in each.

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::obstacles::{self, refuse_any};
use super::{Design, tables};
use crate::base::SwitchId;
use crate::component::clock::{Clock, Passage};
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked::Tracked;
use crate::config::values::Real;
use crate::topology::{End, Link, LinkId};

pub const SECTION: &str = "clock";

pub type ClockSpecs = BTreeMap<String, Tracked<ClockSpec>>;
/// A `[clock.NAME]`, by its place among the names, from 1.
pub type ClockId = NonZeroU8;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockSpec {
    /// The clock's frequency over the global clock's, from 0.001 to 1, to three decimals. Required.
    ratio: Real<false>,
}

/// The clock that a key names.
pub fn named(document: &Document, key: &str, name: &Option<String>) -> Checked<Option<ClockId>> {
    tables::place(document, SECTION, key, name)
}

/// Each switch's clock, or none if all are on the global one. `own` may be short.
pub fn assign(
    specs: &ClockSpecs,
    (own, usual): (&[Option<ClockId>], Option<ClockId>),
    switches: u32,
) -> Checked<Vec<Clock>> {
    let check = |(domain, (name, spec)): (u8, (&String, &Tracked<ClockSpec>))| {
        let ticks = (spec.ratio.0 * f64::from(Clock::CYCLES)).round();
        if (1.0..=Clock::CYCLES.into()).contains(&ticks) {
            return Ok(Clock { domain, ticks: ticks as u16 });
        }
        let refusal = ConfigError::new("ratio", format!("cannot be {}", spec.ratio.0))
            .remedy("give 0.001 to 1: the global clock is the fastest");
        Err(refusal.under(name).under(SECTION))
    };
    let clocks = (1..=u8::MAX).zip(specs).map(check).collect::<Checked<Vec<_>>>()?;
    if usual.is_none() && own.iter().all(Option::is_none) {
        return Ok(Vec::new());
    }
    let specs: Vec<_> = specs.values().collect();
    let clock = |switch| {
        let Some(named) = own.get(switch).copied().flatten().or(usual) else {
            return Clock::GLOBAL;
        };
        specs[usize::from(named.get()) - 1].read();
        clocks[usize::from(named.get()) - 1]
    };
    Ok((0..switches as usize).map(clock).collect())
}

/// Only counts can cross between clocks, so every link that might needs credits or nothing.
pub fn check(design: &Design) -> Checked<()> {
    if design.clocks.is_empty() {
        return Ok(());
    }
    let obstacles = [
        obstacles::bufferless(design),
        (design.has_stop_wires(), "stop wires, or a shared buffer that pauses"),
        obstacles::computing(design),
        obstacles::central_control(design),
    ];
    refuse_any(SECTION, &obstacles)
}

impl Design {
    /// A copy of a switch has the original's.
    #[inline]
    pub(crate) fn clock(&self, switch: SwitchId) -> Clock {
        match self.clocks.len() {
            0 => Clock::GLOBAL,
            switches => self.clocks[switch as usize % switches],
        }
    }

    /// Those of a link's sender and receiver. A terminal is on the global clock.
    #[inline]
    pub(crate) fn clocks_at(&self, link: Link) -> [Clock; 2] {
        [link.from, link.to].map(|end| match end {
            End::Switch(switch, _) => self.clock(switch),
            End::Terminal(_) => Clock::GLOBAL,
        })
    }

    /// The most global cycles in one cycle of any switch.
    pub(crate) fn longest_tick(&self) -> u64 {
        self.clocks.iter().map(|clock| clock.start(1)).max().unwrap_or(1)
    }

    /// A flit's way from its grant to the next queue, through any elastic buffers, if nothing stops it.
    pub(crate) fn lone_passage(&self, link: LinkId) -> Passage {
        let [way, _] = self.passages(link);
        Passage { after: way.after + self.link_plan(link).elastic_delay(), ..way }
    }

    /// A flit's way along a link, and its credit's way back.
    pub(crate) fn passages(&self, link: LinkId) -> [Passage; 2] {
        let ([sender, receiver], plan) =
            (self.clocks_at(self.graph.links()[link]), self.link_plan(link));
        let crossing = u32::from(plan.link.synchronizer_cycles);
        let passage = |from, to, delay, after| Passage { from, before: delay - after, to, after };
        [
            passage(sender, receiver, plan.flit_delay(), crossing + plan.entry_cycles),
            passage(receiver, sender, plan.credit_delay(), crossing),
        ]
    }
}
