//! `[link_type.NAME]`: what several links have in common.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::package::MAX_BEATS;
use super::{Design, tables};
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked::Tracked;
use crate::config::values::{Real, Whole};
use crate::package::Packaging;
use crate::topology::limits::LinkCycles;
use crate::topology::{Graph, LinkId, LinkTypeId, Overrides};

pub const SECTION: &str = "link_type";

pub type LinkTypeSpecs = BTreeMap<String, Tracked<LinkTypeSpec>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkTypeSpec {
    /// The payload wires, from 1/4,096 of a flit to a whole one. The link carries this share of a
    /// flit in each cycle. Default: `link.width`.
    width: Option<Whole<u32, 1, 65_536>>,
    /// The latency, for flits and credits alike. Default: `link.cycles`, or for a terminal's link
    /// `interface.link_cycles`.
    cycles: Option<LinkCycles>,
    /// The area of the PHY at each end, for each payload wire. Default: 0.
    um2_per_bit: Option<Real<true>>,
    /// The energy that both PHYs spend on each bit of payload that crosses. Default: 0.
    pj_per_bit: Option<Real<true>>,
}

/// The PHY of a type of link.
#[derive(Debug, Clone, Copy)]
pub struct LinkType {
    pub um2_per_bit: f64,
    pub pj_per_bit: f64,
}

/// The type that a key names.
pub fn named(document: &Document, key: &str, name: &Option<String>) -> Checked<Option<LinkTypeId>> {
    tables::place(document, SECTION, key, name)
}

/// The types of the links that have none by their own keys or their packages.
#[derive(Clone, Copy)]
pub struct UsualTypes {
    pub of_hops: Option<LinkTypeId>,
    pub of_terminals: Option<LinkTypeId>,
}

/// Gives each link its type, with that type's width and delay unless it has its own.
pub fn apply(
    specs: &LinkTypeSpecs,
    usual: UsualTypes,
    (packaging, flit): (&Packaging, u32),
    graph: &mut Graph,
) -> Checked<Vec<LinkType>> {
    let types: Vec<_> = specs.iter().collect();
    for id in (0..graph.links().len()).filter(|_| !types.is_empty()) {
        let link = graph.links()[id];
        let of_hop = |hop| packaging.link_type(graph, hop).or(usual.of_hops);
        let link_type = link.link_type.or(link.hop().map_or(usual.of_terminals, of_hop));
        let Some(place) = link_type else { continue };
        let (name, spec) = types[usize::from(place.get()) - 1];
        let width = spec.read().wires(flit).map_err(|it| it.under(name).under(SECTION))?;
        let cycles = spec.cycles.and_then(|cycles| NonZeroU16::new(cycles.0));
        graph.complete(id, Overrides { cycles, width, link_type });
    }
    let figure = |figure: Option<Real<true>>| figure.map_or(0.0, |it| it.0);
    let phy = |it: &Tracked<LinkTypeSpec>| LinkType {
        um2_per_bit: figure(it.um2_per_bit),
        pj_per_bit: figure(it.pj_per_bit),
    };
    Ok(specs.values().map(phy).collect())
}

impl LinkTypeSpec {
    /// `None` if it is as wide as a flit.
    fn wires(&self, flit: u32) -> Checked<Option<NonZeroU16>> {
        let (width, narrowest) = (self.width.map_or(flit, |it| it.0), flit.div_ceil(MAX_BEATS));
        if !(narrowest..=flit).contains(&width) {
            return Err(ConfigError::new("width", format!("a link cannot be {width} bits wide"))
                .remedy(format!("give {narrowest} to {flit}, which is `link.width`")));
        }
        Ok(NonZeroU16::new(width as u16).filter(|_| width < flit))
    }
}

impl Design {
    pub(crate) fn link_type(&self, link: LinkId) -> Option<LinkType> {
        self.graph.links()[link].link_type.map(|it| self.link_types[usize::from(it.get()) - 1])
    }
}
