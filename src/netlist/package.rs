//! `[package.LEVEL]` and `[placement]`: what the switches are packed in, and how far apart.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::link_types;
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::values::{Real, Whole, check_name};
use crate::package::{Level, Limits, Packaging, Placement};
use crate::topology::Graph;
use crate::topology::limits::{LinkCycles, MAX_LINK_CYCLES, MAX_SWITCHES};

/// The levels whose order is known, from the innermost out.
const KNOWN_LEVELS: [&str; 4] = ["chip", "board", "chassis", "cabinet"];
const MAX_LEVELS: usize = 8;
/// With the longest link and pipeline, this stays within what a link's model can hold.
pub const MAX_BEATS: u32 = 4096;
const DEFAULT_GAP_MM: f64 = 20.0;

type Positive = Real<false>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LevelSpec {
    /// The most switches in a unit. Default: 1.
    #[serde(default)]
    switches: Whole<u32, 1, MAX_SWITCHES>,
    /// The limit on a unit's signal pins. Default: none.
    pins: Option<Whole<u64, 0, { u64::MAX }>>,
    /// The limit on a unit's area. Default: none.
    area_mm2: Option<Positive>,
    /// The limit on a unit's peak power. Default: none.
    watts: Option<Positive>,
    /// Whether terminals are in their switch's unit, here and in all outer levels, so that their
    /// links take no pins. Default: false.
    #[serde(default)]
    holds_terminals: bool,
    /// The most payload wires of a link between switches that leaves a unit. A wider flit is
    /// serialised. Default: `link.width`.
    link_width: Option<Whole<u32, 1, 65_536>>,
    /// The least latency of a link between switches that leaves a unit. Default: `link.cycles`.
    link_cycles: Option<LinkCycles>,
    /// The `[link_type.NAME]` of a link between switches that leaves a unit. Default: `link.type`.
    link_type: Option<String>,
    /// The space between neighbouring units. Default: 20.
    gap_mm: Option<Real<true>>,
    /// The wires that one layer inside a unit carries across a millimetre. Default: the
    /// technology's.
    wires_per_mm: Option<Positive>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlacementSpec {
    /// The distance from one switch to the next in a unit. Default: the technology's `hop_mm`.
    pitch_mm: Option<Positive>,
    /// How far a signal travels in a cycle. A link then takes its length over this, rounded up, and
    /// at least `link.cycles`. Default: length adds no latency.
    mm_per_cycle: Option<Positive>,
    /// The wires that one layer outside all units carries across a millimetre. Default: the
    /// technology's.
    wires_per_mm: Option<Positive>,
}

/// `width` is a flit's payload.
pub fn check(
    specs: &BTreeMap<String, LevelSpec>,
    placement: Placement,
    width: u32,
    document: &Document,
) -> Checked<Packaging> {
    if specs.len() > MAX_LEVELS {
        return Err(ConfigError::new("package", format!("has {} levels", specs.len()))
            .remedy(format!("use at most {MAX_LEVELS}")));
    }
    let level = |(name, spec): (&String, &LevelSpec)| {
        spec.check(name, width, document).map_err(|refusal| refusal.under(name).under("package"))
    };
    let mut levels = specs.iter().map(level).collect::<Checked<Vec<_>>>()?;
    levels.sort_by_key(|level| (level.switches, rank(level)));
    for outer in 1..levels.len() {
        levels[..outer].iter().try_for_each(|inner| check_nesting(inner, &levels[outer]))?;
        levels[outer].holds_terminals |= levels[outer - 1].holds_terminals;
    }
    Ok(Packaging::new(levels, placement))
}

fn rank(level: &Level) -> Option<usize> {
    KNOWN_LEVELS.iter().position(|known| known.eq_ignore_ascii_case(&level.name))
}

fn check_nesting(inner: &Level, outer: &Level) -> Checked<()> {
    let (name, other) = (shown(&inner.name), shown(&outer.name));
    let refusal = match rank(inner).zip(rank(outer)) {
        Some((inside, outside)) if inside < outside => return Ok(()),
        Some((inside, outside)) if inside > outside => {
            let (room, needed) = (inner.switches, outer.switches);
            let message = format!("a {name} of {room} cannot hold a {other} of {needed} switches");
            ConfigError::new("switches", message).remedy(format!("give {needed} or more"))
        }
        _ if inner.switches < outer.switches => return Ok(()),
        _ => ConfigError::new("switches", format!("`{name}` and `{other}` are of one size"))
            .remedy("levels nest by size: give the outer one more `switches`"),
    };
    Err(refusal.under(&inner.name).under("package"))
}

impl LevelSpec {
    fn check(&self, name: &str, width: u32, document: &Document) -> Checked<Level> {
        check_name("", name)?;
        let (link_width, narrowest) = (self.link_width.map(|w| w.0), width.div_ceil(MAX_BEATS));
        if link_width.is_some_and(|wires| wires < narrowest) {
            let message = format!("a flit of {width} bits would take over {MAX_BEATS} cycles");
            let remedy = format!("give {narrowest} or more");
            return Err(ConfigError::new("link_width", message).remedy(remedy));
        }
        Ok(Level {
            name: name.into(),
            switches: self.switches.0,
            holds_terminals: self.holds_terminals,
            link_width,
            link_cycles: self.link_cycles.map(|cycles| cycles.0),
            link_type: link_types::named(document, "link_type", &self.link_type)?,
            gap_mm: self.gap_mm.map_or(DEFAULT_GAP_MM, |gap| gap.0),
            wires_per_mm: self.wires_per_mm.map(|wires| wires.0),
            limits: Limits {
                pins: self.pins.map(|pins| pins.0),
                area_mm2: self.area_mm2.map(|area| area.0),
                watts: self.watts.map(|watts| watts.0),
            },
        })
    }
}

impl PlacementSpec {
    /// `hop_mm` is the technology's pitch.
    pub fn placement(&self, hop_mm: f64) -> Placement {
        Placement {
            pitch_mm: self.pitch_mm.map_or(hop_mm, |pitch| pitch.0),
            mm_per_cycle: self.mm_per_cycle.map(|reach| reach.0),
            wires_per_mm: self.wires_per_mm.map(|wires| wires.0),
        }
    }
}

/// Slows each hop that has no delay of its own to what its packages and its length call for. This
/// is written into the graph, so that routing sees it too.
pub fn time_links(packaging: &Packaging, graph: &mut Graph, usual_cycles: u16) -> Checked<()> {
    for (id, cycles) in packaging.link_cycles(graph).into_iter().flatten().enumerate() {
        let link = graph.links()[id];
        if link.cycles.is_some() || cycles <= usual_cycles.into() {
            continue;
        }
        if u64::from(cycles) > MAX_LINK_CYCLES {
            let (from, to) = (graph.node_name(link.from), graph.node_name(link.to));
            let message =
                format!("the link from {from} to {to} would take over {MAX_LINK_CYCLES} cycles");
            return Err(ConfigError::new("placement.mm_per_cycle", message)
                .remedy("raise it, or place the switches closer"));
        }
        graph.set_cycles(id, NonZeroU16::new(cycles as u16));
    }
    Ok(())
}
