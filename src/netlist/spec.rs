//! The top level of a netlist, and the order in which its sections are checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::clocks::{self, ClockSpecs};
use super::copies::Variant;
use super::cost::CostSpec;
use super::document::Document;
use super::extensions::Extensions;
use super::faults::{self, OutageSpec};
use super::groups::{Directory, GroupSpecs};
use super::interface::{self, InterfaceSpec};
use super::limits::{self, Purpose};
use super::link_types::{self, LinkTypeSpecs, UsualTypes};
use super::memory::{self, MemorySpec};
use super::multicast::MulticastSpec;
use super::network::Subnetworks;
use super::package::{self, LevelSpec, PlacementSpec};
use super::partition::{self, PartitionSpec};
use super::routing::{RoutingPlan, RoutingSpec};
use super::settings::{LinkSpec, RunSpec};
use super::switch::{self, SwitchSpec};
use super::traffic::{Setting, TrafficSpec};
use super::unread::TrafficSource;
use super::{Design, computing, fabric, fit, kernel, replies, tables};
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::either;
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::Whole;
use crate::routing::ByClass;
use crate::topology::keys::NetworkSpec;
use crate::traffic::pattern::Pattern;

/// The newest version of the format that this program reads.
const VERSION: u64 = 1;

/// Switches, the network made of them, and its traffic.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "flitwise netlist")]
pub struct NetlistSpec {
    /// The version of the netlist format. A newer one than the program reads is refused. Default:
    /// 1.
    #[serde(rename = "version")]
    #[schemars(with = "Whole<u64, 1, VERSION>")]
    _version: Option<IgnoredAny>,
    /// The designs of switches (routers), by name. A component that is not listed is not there. A
    /// switch takes its radix from its place in the network.
    #[schemars(with = "BTreeMap<String, SwitchSpec>")]
    switch: BTreeMap<String, Tracked<IgnoredAny>>,
    /// The links (channels) between switches.
    link: LinkSpec,
    /// Types of link, by name, each with a width, a latency and a PHY.
    #[serde(default)]
    link_type: LinkTypeSpecs,
    /// Clock domains, by name. Terminals, and the switches that name none, are on the global clock.
    #[serde(default)]
    clock: ClockSpecs,
    /// The network interface, by which each terminal sends and receives.
    #[serde(default)]
    interface: InterfaceSpec,
    /// Memories, whose bandwidth the terminals in front of them share.
    memory: Option<MemorySpec>,
    /// The topology, and its routing algorithm. A key of another topology is an error.
    network: NetworkSpec,
    /// Networks, by name, that the nodes of a `custom` one may place. Each takes the keys of
    /// `[network]`, except `routing`, `copies` and `reversed_copies`.
    #[serde(default)]
    subnetwork: Subnetworks,
    /// The options of the routing algorithm, which `network.routing` names.
    #[serde(default)]
    routing: RoutingSpec,
    /// The levels of packaging, such as `chip`, `board` and `cabinet`, by name. Up to 8 levels nest
    /// by their `switches`. One package of a level is a unit.
    #[serde(default)]
    package: BTreeMap<String, LevelSpec>,
    /// The floorplan: the distances between switches.
    #[serde(default)]
    placement: PlacementSpec,
    /// A partition of the terminals into independent parts.
    partition: Option<PartitionSpec>,
    /// Links and switches that fail. Each entry has one of `link`, `switch`, `random_links` and
    /// `random_switches`.
    #[serde(default)]
    fault: Vec<OutageSpec>,
    /// The groups of terminals that one message may go to.
    multicast: Option<Tracked<MulticastSpec>>,
    /// Named groups of terminals, for `sources`, `destinations` and `hot_terminals`. Each is a
    /// number, a range such as `"0-15"`, a name, or a list of those. A name is that of a group, a
    /// switch or a placed network, and may end in `*`. `"not NAME"` leaves terminals out.
    #[serde(default)]
    group: GroupSpecs,
    /// The workload: synthetic traffic or, with `kernel`, a parallel program. A trace replaces it.
    #[schemars(schema_with = "either::<TrafficSpec, kernel::KernelSpec>")]
    traffic: Option<TrafficSpec>,
    /// Synthetic traffic that is sent beside a trace or a kernel. It takes the keys of `[traffic]`,
    /// except `reply` and `operation`.
    background: Option<Tracked<TrafficSpec>>,
    /// The warm-up, the measurement window and the seed.
    #[serde(default)]
    run: RunSpec,
    /// The weights, the clock and the technology of the cost model.
    cost: CostSpec,
}

pub fn check(
    document: &Document,
    extensions: &Extensions,
    purpose: Purpose,
    source: TrafficSource,
) -> Checked<Design> {
    document.check_version("netlist", VERSION)?;
    let is_replayed = source == TrafficSource::Trace;
    let has_kernel = !is_replayed && kernel::is_named(document);
    let is_synthetic = !is_replayed && !has_kernel;
    let spec: NetlistSpec = document.read_at(&[], |it| it != "traffic" || is_synthetic)?;
    let has_window = spec.traffic.as_ref().is_some_and(|it| !it.has_batch());
    let run = spec.run.plan(has_window);
    let cost = spec.cost.check()?;
    let designs = switch::check_all(document, extensions)?;
    tables::check_names(link_types::SECTION, spec.link_type.keys())?;
    tables::check_names(clocks::SECTION, spec.clock.keys())?;
    let plan = spec.network.check(&spec.subnetwork, &designs, document, purpose)?;
    let copies = spec.network.copies.map_or(1, |copies| copies.0);
    limits::check_copies(&plan.census, plan.terminals, [copies, spec.interface.ports()], purpose)?;
    let partition =
        spec.partition.map(|it| it.check(&plan.terminal_dims)).transpose()?.map(Arc::new);
    let placement = spec.placement.placement(cost.technology.hop_mm);
    let packaging = package::check(&spec.package, placement, spec.link.width(), document)?;
    let groups =
        spec.multicast.as_ref().map_or(&MulticastSpec::default(), |it| it).check(plan.terminals)?;
    if spec.traffic.as_ref().is_some_and(TrafficSpec::has_operation) {
        limits::check_copies(&plan.census, plan.terminals, [2, 1], purpose)?;
    }
    let terminal_dims = plan.terminal_dims.clone();

    let usual_clock = clocks::named(document, "network.clock", &spec.network.clock)?;
    let usual_types = UsualTypes {
        of_hops: link_types::named(document, "link.type", &spec.link.link_type)?,
        of_terminals: link_types::named(
            document,
            "interface.link_type",
            &spec.interface.link_type,
        )?,
    };

    // Only now is the network's memory taken.
    let clocks = clocks::assign(&spec.clock, (&plan.clocks, usual_clock), plan.switches() as u32)?;
    let (mut graph, switch_designs, placements) = plan.build();
    let directory = Directory::new(&spec.group, &graph)?;
    let setting = Setting {
        terminals: graph.terminals(),
        shape: graph.shape(),
        directory: &directory,
        links: spec.interface.links_at_once(copies)?,
        dims: &terminal_dims,
        packing: spec.interface.packing(spec.link.width())?,
        groups: groups.listed.len() as u32,
        seed: run.seed,
        partition: partition.as_ref(),
        document,
    };
    let traffic = spec.traffic.map(|traffic| traffic.check("traffic", setting)).transpose()?;
    let background = spec.background.as_ref().map(|it| it.check_background(setting)).transpose()?;
    spec.background.read_if(source != TrafficSource::OwnTraffic || has_kernel);
    let sources = || traffic.iter().chain(&background).flatten();
    spec.multicast
        .read_if(sources().any(|it| matches!(it.pattern.inner(), Pattern::Multicast { .. })));

    switch_designs.iter().for_each(|placed| _ = spec.switch[&placed.name].read());
    let link_types = link_types::apply(
        &spec.link_type,
        usual_types,
        (&packaging, spec.link.width()),
        &mut graph,
    )?;
    let link = spec.link.check(&graph, &switch_designs, !clocks.is_empty())?;
    fit::check_widths(&graph, link.width)?;
    package::time_links(&packaging, &mut graph, link.cycles)?;
    let interface = spec.interface.check(
        (link.width, copies),
        &switch_designs,
        sources(),
        is_replayed || (traffic.is_none() && !has_kernel),
    )?;
    let slow_terminals = spec.interface.slow_terminals(graph.terminals())?;
    let mut design = Design {
        routing: Arc::new(ByClass(Vec::new())),
        routes: RoutingPlan::default(),
        packet_limit: None,
        graph,
        terminal_dims,
        switch_designs,
        placements,
        link,
        link_types,
        clocks,
        packaging,
        interface,
        stamp_bits: 0,
        route_bits: 0,
        send_queues: spec.interface.send_queues()?,
        traffic: traffic.unwrap_or_default(),
        background: background.unwrap_or_default(),
        kernel: None,
        groups: Arc::new(groups),
        slow_terminals,
        memory: None,
        partition,
        outages: Vec::new(),
        original: None,
        unlike_copies: Vec::new(),
        run,
        cost,
        unread: Vec::new(),
        files: document.files(),
    };
    let files: Vec<_> = design.all_traffic().filter_map(|it| it.file.clone()).collect();
    design.files.extend(files);
    design.memory = spec.memory.map(|memory| memory.check(&design)).transpose()?;
    design.packet_limit = fit::packet_limit(&design)?;
    fit::check(&design)?;
    design.size_stamps();
    if has_kernel && design.interface.overhead.is_some() {
        return Err(ConfigError::new("interface.overhead", "a kernel pays overheads of its own")
            .remedy("give `traffic.send_cycles` and `traffic.receive_cycles` in its place"));
    }
    design.kernel =
        has_kernel.then(|| kernel::check(document, &spec.group, &design)).transpose()?;
    let name = spec.network.routing.as_deref();
    let variants = Variant::of_each(&spec.network, &spec.routing, &design, copies)?;
    design.copied(&variants, |mut design, order| {
        if purpose == Purpose::Outline && name.is_none() && !spec.routing.is_given() {
            faults::check(&spec.fault, &design)?;
            return Ok(design);
        }
        spec.routing.apply(name, order, extensions, purpose, &mut design)?;
        design.check_traffic_has_routes()?;
        design.outages = faults::check(&spec.fault, &design)?;
        design.routes.reroutes = spec.routing.reroutes(&design);
        design.partition.iter().try_for_each(|it| partition::check_independence(it, &design))?;
        replies::bound_memories(&mut design);
        interface::separate_paused_classes(&mut design);
        design.size_routes();
        check_features(&design, copies)?;
        Ok(design)
    })
}

/// Holds a routed design's features to each other, and to its faults.
pub fn check_features(design: &Design, copies: u32) -> Checked<()> {
    design.check_rerouting()?;
    fabric::check(design)?;
    clocks::check(design)?;
    fit::check_lookahead(design)?;
    interface::check_send_queues(design)?;
    memory::check_holding(design)?;
    replies::check(design)?;
    computing::check(design, copies)
}
