//! `[switch.NAME]`: a design, with one table for each component.
//!
//! The standard keys are checked one by one in `parts`. The table's `architecture` then refuses
//! those that it has no use for and reads its own, and `rules` holds the keys to each other.

mod architecture;
mod parts;
mod rules;

use parts::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Extensions;
use super::document::Document;
use super::limits::MAX_DESIGNS;
use crate::component::allocator::{AllocatorDesign, AllocatorKind, Family};
use crate::component::input_latch::InputLatch;
use crate::component::priority_mask::Priorities;
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::one_of;
use crate::config::values::{Whole, check_name};
use crate::routing::Selection;
use crate::switch::architecture::Needs;
use crate::switch::design::{Front, PairBuffer, Speedup, SwitchDesign};
use crate::switch::feature::{Feature, Given};
use crate::switch::keys::BufferSpec;
use crate::switch::pipeline::Pipeline;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchSpec {
    /// A file that holds the design's keys, relative to the netlist. Keys beside this one override
    /// the file's. Default: none.
    #[serde(rename = "file")]
    _file: Option<String>,
    /// The kind of switch. Default: the built-in one that the other keys imply.
    #[schemars(transform = one_of(&Extensions::installed().architectures))]
    architecture: Option<String>,
    /// The flow control method. What most texts call virtual cut-through is `partial-cut-through`;
    /// under `virtual-cut-through`, a blocked packet is stored whole before it goes on. Default:
    /// wormhole.
    #[schemars(transform = one_of(&architecture::methods(Extensions::installed())))]
    switching: Option<String>,
    /// How many message classes the allocators tell apart. A higher class goes first, and classes
    /// beyond these count as the highest. Default: 1.
    #[serde(default)]
    priority_classes: Whole<u16, 1, 256>,
    /// Registers between each link and the rest of the switch. A switch with buffers needs this or
    /// an `input_buffer`.
    input_latch: Option<LatchSpec>,
    /// The queues at each input.
    input_buffer: Option<InputBufferSpec>,
    /// Route computation.
    route_lookup: Option<RouteLookupSpec>,
    /// The virtual-channel allocator, which gives each head an output VC.
    vc_allocator: Option<VcAllocatorSpec>,
    /// The switch allocator, which matches inputs to outputs in each cycle.
    switch_allocator: Option<SwitchAllocatorSpec>,
    /// The crossbar and its speedup. A design needs this, a `bus` or a `fabric`.
    crossbar: Option<CrossbarSpec>,
    /// The queues at each output, one for each VC.
    output_buffer: Option<BufferSpec>,
    /// The unit that replicates a multicast where its receivers' routes part.
    copier: Option<LookupSpec>,
    /// The unit that merges requests for one word of memory, as in a combining network.
    combiner: Option<CombinerSpec>,
    /// The unit that adds up the contributions to an in-network reduction.
    reducer: Option<ReducerSpec>,
}

/// Every design, placed or not, in the order of their names.
pub fn check_all(document: &Document, extensions: &Extensions) -> Checked<Vec<SwitchDesign>> {
    let names = document.keys(&["switch"]);
    if !(1..=MAX_DESIGNS).contains(&names.len()) {
        return Err(ConfigError::new("switch", format!("has {} designs", names.len()))
            .remedy(format!("give 1 to {MAX_DESIGNS} tables such as `[switch.router]`")));
    }
    let check = |&name: &&str| {
        let table = Table { document, extensions, name };
        let spec = table.read_standard_keys()?;
        spec.check(table).map_err(|error| {
            // A `--set` with a misspelt name makes a new design, which then lacks nearly everything.
            let is_new = |name: &str| document.set_order(&format!("switch.{name}")).is_some();
            let written = names.iter().copied().filter(|name| !is_new(name));
            let is_stray = is_new(name) && spec.crossbar.is_none() && !table.has_own_keys();
            if is_stray { error.expected_one_of(name, written) } else { error }.in_switch(name)
        })
    };
    names.iter().map(check).collect()
}

/// One design's place in a netlist.
#[derive(Clone, Copy)]
struct Table<'a> {
    document: &'a Document,
    extensions: &'a Extensions,
    name: &'a str,
}

/// Checks a component's table, if the design has it.
fn part<S, T>(key: &str, spec: &Option<S>, check: impl Fn(&S) -> Checked<T>) -> Checked<Option<T>> {
    spec.as_ref().map(check).transpose().map_err(|error| error.under(key))
}

impl SwitchSpec {
    fn check(&self, table @ Table { document, extensions, name }: Table) -> Checked<SwitchDesign> {
        check_name("", name)?;
        let method = architecture::method(&self.switching, extensions)?;
        let input_buffer = part("input_buffer", &self.input_buffer, InputBufferSpec::check)?;
        let top_class = (self.priority_classes.0 - 1) as u8;
        let switch_allocator = part("switch_allocator", &self.switch_allocator, |it| {
            it.check(extensions, top_class > 0)
        })?
        .unwrap_or(AllocatorDesign::new(AllocatorKind::INPUT_FIRST));
        let speedup =
            part("crossbar", &self.crossbar, CrossbarSpec::speedup)?.unwrap_or(Speedup::NONE);
        let stated = self.switch_allocator.as_ref().map(SwitchAllocatorSpec::priorities);
        let priorities = Priorities { top_class, ..stated.unwrap_or_default() };

        let switching = method.buffered();
        let features =
            self.features(switching, input_buffer, &switch_allocator, priorities, speedup);
        let given = Given {
            features,
            mentions: &|key| document.has_at(["switch", name].into_iter().chain(key.split('.'))),
            arbiters: &extensions.arbiters,
        };
        let (architecture_name, kind) =
            table.choose_architecture(&self.architecture, method, &given)?;
        let architecture = table.read_own_keys(architecture_name, kind, &given)?;

        let by_class = Priorities { top_class, ..Priorities::default() };
        let vc_allocator =
            part("vc_allocator", &self.vc_allocator, |it| it.check(extensions, top_class > 0))?;
        let waits_for_tail_credit = self.vc_allocator.iter().any(|it| it.wait_for_tail_credit);
        let route_cycles = self.route_lookup.as_ref().map_or(0, |lookup| lookup.cycles.0);
        let crossbar_cycles = self.crossbar.as_ref().map_or(0, |it| it.cycles.0);
        let lookahead = given.has(Feature::Lookahead).then_some(route_cycles);
        let beside_lookahead = switch_allocator.cycles.saturating_add(crossbar_cycles);
        let mut design = SwitchDesign {
            name: name.into(),
            architecture: architecture.clone(),
            architecture_name,
            needs: Needs::default(),
            pipeline: Pipeline::default(),
            switching,
            input_latch: self.input_latch.as_ref().map(|it| InputLatch { cycles: it.cycles.0 }),
            input_buffer: input_buffer.filter(|it| !it.is_per_output).map(|it| it.queues),
            pair_buffer: input_buffer
                .filter(|it| it.is_per_output)
                .map(|it| PairBuffer { key: "input_buffer", queues: it.queues }),
            memory: None,
            route_cycles: route_cycles.saturating_sub(lookahead.map_or(0, |_| beside_lookahead)),
            lookahead,
            selection: Selection::Oblivious,
            chooses_once: false,
            vc_allocator: vc_allocator
                .map(|it| AllocatorDesign { priority_bits: by_class.flit_bits(), ..it }),
            waits_for_tail_credit,
            switch_allocator: AllocatorDesign {
                priority_bits: priorities.flit_bits(),
                ..switch_allocator
            },
            priorities,
            crossbar_cycles,
            turnaround: self.crossbar.as_ref().map_or(0, |it| it.turnaround.0),
            speedup,
            output_buffer: part("output_buffer", &self.output_buffer, BufferSpec::check)?,
            counts_link_credits: self.switch_allocator.as_ref().is_some_and(|it| it.link_credits),
            front: self.front(),
            checks_rules: false,
        };
        architecture.configure(&mut design, &given)?;
        rules::check(&design, &given)?;
        design.needs = architecture.needs(&design);
        design.needs.reads_age =
            design.needs.reads_age || design.allocators().any(AllocatorDesign::reads_age);
        design.pipeline = architecture.pipeline(&design);
        design.checks_rules =
            !kind.is_built_in || design.allocators().any(|it| it.kind.family == Family::Defined);
        Ok(design)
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
