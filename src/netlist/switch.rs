//! `[switch.NAME]`: a design, with one table for each component.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fault::{Checked, Fault};
use super::limits::MAX_DESIGNS;
use super::values::{Whole, check_name, kind_named, one, zero};
use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::arbiter;
use crate::component::crossbar::Crossbar;
use crate::component::fifo::Storage;
use crate::component::input_latch::InputLatch;
use crate::switch::design::{BufferDesign, MAX_CHANNELS, SwitchDesign};

type Cycles = Whole<u8, 0, 255>;
type Compose = fn(&SwitchSpec, name: &str) -> Checked<SwitchDesign>;

/// The first is the default.
const SWITCHINGS: [(&str, Compose); 1] = [("wormhole", SwitchSpec::wormhole)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SwitchSpec {
    /// The document has already added this file's keys.
    #[serde(rename = "file")]
    _file: Option<String>,
    switching: Option<String>,
    input_latch: Option<StageSpec>,
    input_buffer: Option<BufferSpec>,
    route_lookup: Option<LookupSpec>,
    vc_allocator: Option<AllocatorSpec>,
    switch_allocator: Option<AllocatorSpec>,
    crossbar: Option<StageSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StageSpec {
    #[serde(default = "one")]
    cycles: Cycles,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LookupSpec {
    #[serde(default = "zero")]
    cycles: Cycles,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BufferSpec {
    #[serde(default = "one")]
    virtual_channels: Whole<u8, 1, { MAX_CHANNELS as u64 }>,
    depth: Whole<u32, 1, { 1 << 20 }>,
    storage: Option<String>,
    #[serde(default = "zero")]
    cycles: Cycles,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AllocatorSpec {
    kind: String,
    arbiter: Option<String>,
    #[serde(default = "one")]
    cycles: Cycles,
}

/// Every design, placed or not, in the order of their names.
pub fn check_all(specs: &BTreeMap<String, SwitchSpec>) -> Checked<Vec<SwitchDesign>> {
    if !(1..=MAX_DESIGNS).contains(&specs.len()) {
        return Err(Fault::new("switch", format!("has {} designs", specs.len()))
            .remedy(format!("give 1 to {MAX_DESIGNS} tables such as `[switch.router]`")));
    }
    let check = |(name, spec): (&String, &SwitchSpec)| {
        spec.check(name).map_err(|fault| fault.under(name).under("switch"))
    };
    specs.iter().map(check).collect()
}

impl SwitchSpec {
    fn check(&self, name: &str) -> Checked<SwitchDesign> {
        check_name("", name)?;
        let switching = self.switching.as_deref().unwrap_or(SWITCHINGS[0].0);
        let (_, compose) = kind_named("switching", "switching method", switching, &SWITCHINGS)?;
        compose(self, name)
    }

    fn wormhole(&self, name: &str) -> Checked<SwitchDesign> {
        const ALLOCATOR: &str = "{ kind = \"separable-input-first\" }";
        let lacks = |component: &str, reason: &str, example: &str| {
            Fault::new(component, format!("is missing, and {reason}"))
                .remedy(format!("add `{component} = {example}`"))
        };
        let needed = |component, example| lacks(component, "a wormhole switch needs one", example);
        let allocator = |key: &str, spec: &Option<AllocatorSpec>| {
            spec.as_ref().map(AllocatorSpec::check).transpose().map_err(|fault| fault.under(key))
        };
        if self.input_latch.is_none() && self.input_buffer.is_none() {
            let reason = "a wormhole switch needs one or an `input_latch`";
            return Err(lacks("input_buffer", reason, "{ depth = 4 }"));
        }
        let crossbar =
            self.crossbar.as_ref().ok_or_else(|| needed("crossbar", "{ cycles = 1 }"))?;
        let design = SwitchDesign {
            name: name.into(),
            input_latch: self
                .input_latch
                .as_ref()
                .map(|latch| InputLatch { cycles: latch.cycles.0 }),
            input_buffer: self
                .input_buffer
                .as_ref()
                .map(BufferSpec::check)
                .transpose()
                .map_err(|fault| fault.under("input_buffer"))?,
            route_cycles: self.route_lookup.as_ref().map_or(0, |lookup| lookup.cycles.0),
            vc_allocator: allocator("vc_allocator", &self.vc_allocator)?,
            switch_allocator: allocator("switch_allocator", &self.switch_allocator)?
                .ok_or_else(|| needed("switch_allocator", ALLOCATOR))?,
            crossbar: Crossbar { cycles: crossbar.cycles.0 },
        };
        if design.channels() > 1 && design.vc_allocator.is_none() {
            let reason = format!("{} virtual channels need one", design.channels());
            return Err(lacks("vc_allocator", &reason, ALLOCATOR));
        }
        Ok(design)
    }
}

impl BufferSpec {
    fn check(&self) -> Checked<BufferDesign> {
        let storage = self.storage.as_deref().unwrap_or(Storage::NAMED[0].0);
        Ok(BufferDesign {
            storage: kind_named("storage", "storage", storage, &Storage::NAMED)?.1,
            virtual_channels: self.virtual_channels.0,
            depth: self.depth.0,
            cycles: self.cycles.0,
        })
    }
}

impl AllocatorSpec {
    fn check(&self) -> Checked<AllocatorDesign> {
        let (_, kind) = kind_named("kind", "allocator", &self.kind, &AllocatorKind::NAMED)?;
        let arbiter = self.arbiter.as_deref().unwrap_or(arbiter::ROUND_ROBIN.name);
        let arbiters = arbiter::KINDS.map(|kind| (kind.name, kind));
        let (_, arbiter) = kind_named("arbiter", "arbiter", arbiter, &arbiters)?;
        Ok(AllocatorDesign { kind, arbiter, cycles: self.cycles.0 })
    }
}
