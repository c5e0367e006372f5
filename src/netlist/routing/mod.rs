//! `[routing]`: the options of the routing that `network.routing` names, and whether the switches
//! can carry it out.

mod builders;
mod cache;
mod control;
mod deadlock;
mod export;
mod order;
mod parallel;
mod reach;
mod rerouting;
mod subnetworks;
mod table;

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::extensions::Extensions;
use super::limits::Purpose;
use super::{Backpressure, Design};
use crate::base::Vc;
use crate::base::mask::low_bits;
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::one_of;
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::{Whole, kind_or_first};
use crate::routing::central::Planned;
use crate::routing::{Band, ByClass, Defined, Reach, Routing, Selection};
use crate::switch::design::{MAX_VCS, SwitchDesign};
use crate::topology::Graph;
use crate::topology::limits::MAX_COPIES;
use builders::{AnyBuild, Context, KEY, Unfit};
pub use builders::{ROUTINGS, is_built_in};
use control::{CentralPlan, CentralSpec, RecoverySpec};
pub use control::{RecoveryPlan, Resend};

/// With their coins. Each doubles the routes that a proof or a twin must list, so three is the most.
const TIES: [(&str, u32); 3] = [("by-destination", 0), ("random", 1), ("random-by-ring", 3)];
const DATELINES: [(&str, bool); 2] = [("where-needed", false), ("every-ring", true)];
const WAYPOINTS: [(&str, bool); 2] = [("anywhere", false), ("crossed-dimensions", true)];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoutingSpec {
    /// Virtual networks: the consecutive VCs of each message class, as in `[[0, 1], [2, 3]]`.
    /// Classes beyond the list take its last item. Default: all classes share all VCs.
    class_channels: Option<Vec<Vec<Whole<Vc, 0, { MAX_VCS as u64 - 1 }>>>>,
    /// What `ugal` and `dragonfly-ugal` add to the estimate of the non-minimal path, which is its
    /// hops times the flits queued. Default: 2.
    bias: Option<Whole<u32, 0, 1_000_000>>,
    /// The order in which `dimension-order` corrects the coordinates, as in `[1, 0]` for YX routing,
    /// or a list with an order for each of `network.copies`. Default: the lowest dimension first.
    dimension_order: Option<order::OrderSpec>,
    /// Which way `dimension-order` goes round a ring when both are as long. `by-destination` lets
    /// the destination decide, and `random` draws once at the source. `random-by-ring` draws for
    /// each of three dimensions, and further ones reuse those draws in order. Default:
    /// by-destination.
    #[schemars(transform = one_of(&TIES))]
    ties: Option<Tracked<String>>,
    /// A routing table of your own. Each switch's name has a table from a destination terminal, or
    /// `rest`, to an entry: the next switch, an output's number, a table, or a list of
    /// those of which the first that fits holds. Default: none.
    table: Option<table::TableSpec>,
    /// The physical network of each message class, among `network.copies`, as in `[0, 1]`. Default:
    /// messages take the copies in turn.
    #[serde(default)]
    class_copies: Vec<Whole<u32, 0, { MAX_COPIES - 1 }>>,
    /// Whether routes are recomputed to avoid the links and switches that have failed. Default:
    /// true.
    reroute: Option<Tracked<bool>>,
    /// Deadlock recovery, in place of avoidance. Default: none.
    recovery: Option<RecoverySpec>,
    /// Centralised control: one controller sets all switches at once. Default: none.
    central: Option<CentralSpec>,
    /// To match BookSim: whether a waiting head keeps its first choice under `ugal`,
    /// `dragonfly-ugal` or `adaptive-xy-yx`. Default: false.
    choose_once: Option<bool>,
    /// To match BookSim: the rings whose VCs `dimension-order` splits at a dateline. `where-needed`
    /// means those of four or more switches. Default: where-needed.
    #[schemars(transform = one_of(&DATELINES))]
    datelines: Option<Tracked<String>>,
    /// To match BookSim: where `valiant` and `ugal` draw the intermediate switch. With
    /// `crossed-dimensions`, in a grid, it differs from the source's only in dimensions that the
    /// packet must cross. Default: anywhere.
    #[schemars(transform = one_of(&WAYPOINTS))]
    waypoints: Option<String>,
}

/// What a design keeps of its `[routing]`.
#[derive(Debug, Clone, Default)]
pub struct RoutingPlan {
    pub name: &'static str,
    /// Whether its table or function is the user's own.
    pub is_users: bool,
    /// Whether no route will be followed, so that its table need not be searched.
    is_only_billed: bool,
    /// The order of the dimensions, or empty for the lowest first.
    pub order: Vec<usize>,
    /// For each message class, or empty if all share the channels.
    pub class_channels: Vec<Range<Vc>>,
    /// The virtual channels that every hop has.
    pub channels: u8,
    /// Whether a head takes a hop's channel only when its whole packet has room there.
    pub clears_packets: bool,
    /// For each message class, or empty if any may take any copy of the network.
    pub class_copies: Vec<u32>,
    /// Whether the routes change when something fails.
    pub reroutes: bool,
    /// The pairs of terminals that have a route, unless all do.
    pub reach: Option<Arc<Reach>>,
    pub recovery: Option<RecoveryPlan>,
    pub central: Option<CentralPlan>,
}

impl RoutingSpec {
    pub fn is_given(&self) -> bool {
        let shapes_routes =
            self.class_channels.is_some() || self.bias.is_some() || self.dimension_order.is_some();
        let is_supervised = self.recovery.is_some() || self.central.is_some();
        shapes_routes || is_supervised || self.table.is_some() || !self.class_copies.is_empty()
    }

    /// Whether the routes of a design change when something in it fails.
    pub fn reroutes(&self, design: &Design) -> bool {
        self.reroute.read_if(!design.outages.is_empty()) != Some(&false)
    }

    /// For each copy of a network, its [`RoutingPlan::order`].
    pub fn orders(&self, graph: &Graph, copies: u32) -> Checked<Vec<Vec<usize>>> {
        let usual = Ok(vec![Vec::new(); copies as usize]);
        self.dimension_order.as_ref().map_or(usual, |it| order::by_copy(it, graph, copies))
    }

    pub fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// Gives a design its routing.
    pub fn apply(
        &self,
        name: Option<&str>,
        order: &[usize],
        extensions: &Extensions,
        purpose: Purpose,
        design: &mut Design,
    ) -> Checked<()> {
        let name = name.or(self.table.as_ref().map(|_| "table"));
        let is_default = name.is_none();
        let channels = narrowest(design).channels();
        let pauses = design.switch_designs.iter().any(SwitchDesign::pauses);
        let class_channels = self.class_channels(channels, pauses)?;
        let fewest = class_channels.iter().map(|it| it.len() as u8).min().unwrap_or(channels);
        let defined = extensions.routings.iter().find(|it| Some(it.0) == name);
        let (name, build): (_, Box<AnyBuild>) = match defined {
            Some((name, function)) => (
                *name,
                Box::new(|Context { graph, channels, .. }| {
                    if channels < function.fewest_vcs() {
                        return Err(Unfit::Channels(function.fewest_vcs()));
                    }
                    Ok(Arc::new(Defined {
                        graph: graph.clone(),
                        channels,
                        function: function.clone(),
                    }))
                }),
            ),
            None => builders::named(name, &design.graph, fewest)
                .map(|it| (it.0, Box::new(it.1) as _))?,
        };
        let options: [(_, _, &[&str]); _] = [
            ("bias", self.bias.is_some(), &["ugal", "dragonfly-ugal"]),
            (
                "choose_once",
                self.choose_once.is_some(),
                &["ugal", "dragonfly-ugal", "adaptive-xy-yx"],
            ),
            ("dimension_order", self.dimension_order.is_some(), &["dimension-order"]),
            ("ties", self.ties.is_some(), &["dimension-order"]),
            ("datelines", self.datelines.is_some(), &["dimension-order"]),
            ("waypoints", self.waypoints.is_some(), &["valiant", "ugal"]),
            ("table", self.table.is_some(), &["table"]),
        ];
        if let Some((key, _, owners)) = options.into_iter().find(|it| it.1 && !it.2.contains(&name))
        {
            let refusal = ConfigError::new(key, format!("means nothing to routing `{name}`"));
            let remedy = format!("remove the key, or use `{}`", owners[0]);
            return Err(refusal.remedy(remedy).under("routing"));
        }
        // Whether these are valid depends on the routes.
        let follows_routes = design.partition.is_some()
            || design.reduces()
            || design.switch_designs.iter().any(SwitchDesign::holds_bus);
        design.routes = RoutingPlan {
            name,
            is_users: self.table.is_some() || defined.is_some(),
            is_only_billed: purpose == Purpose::Bill && !follows_routes,
            order: order.to_vec(),
            class_channels,
            channels,
            clears_packets: false,
            class_copies: self.class_copies.iter().map(|copy| copy.0).collect(),
            reroutes: true,
            reach: None,
            recovery: self.recovery.as_ref().map(|it| it.check(design)).transpose()?,
            central: self.central.as_ref().map(CentralSpec::check).transpose()?,
        };
        design.routes.reach = self.reach(design)?;
        if !(is_default && self.try_own_routings(design)) {
            design.routes.name = name;
            design.routing = self.for_each_class(design, &build)?;
        }
        control::check(design)?;
        if self.central.is_some() {
            design.routing = Arc::new(Planned(design.routing.clone()));
        }

        let selection = design.routing.selection();
        let clears_packets =
            matches!(selection, Selection::MostFree { escape: 1.. }) || self.recovery.is_some();
        design.routes.clears_packets = clears_packets;
        for switch in &mut design.switch_designs {
            switch.selection = selection;
            switch.chooses_once = self.choose_once == Some(true);
        }
        check_switches(design, selection)?;
        if defined.is_none() && !self.table.as_ref().is_some_and(table::TableSpec::names_outputs) {
            design.spread_routing(matches!(name, "shortest-path" | "fastest-path"));
        }
        if is_default { deadlock::check_buses(design) } else { Ok(()) }
    }

    /// Lets subnetworks keep their own routings, and says whether that suits the design.
    fn try_own_routings(&self, design: &mut Design) -> bool {
        // A reply that retraces its request, and a reduction, need the tree that a table's paths form.
        if design.has_operations() || design.reduces() {
            return false;
        }
        let Ok(routing) = self.for_each_class(design, &subnetworks::unless_worse) else {
            return false;
        };
        (design.routes.name, design.routing) = (subnetworks::NAME, routing);
        deadlock::check_buses(design).is_ok()
    }

    fn for_each_class(&self, design: &Design, build: &AnyBuild) -> Checked<Arc<dyn Routing>> {
        design.routes.for_each_class(|channels| self.build(design, build, channels))
    }

    /// A switch that `pauses` stops one VC for each class.
    fn class_channels(&self, channels: u8, pauses: bool) -> Checked<Vec<Range<Vc>>> {
        let range = |(class, listed): (usize, &Vec<Whole<Vc, 0, _>>)| {
            let refusal = |message: &str| {
                ConfigError::new(&format!("routing.class_channels.{class}"), message)
            };
            let first = listed.first().ok_or_else(|| refusal("has no channel"))?.0;
            if !listed.iter().zip(first..).all(|(channel, expected)| channel.0 == expected) {
                return Err(
                    refusal("leaves a gap").remedy("list channels in a row, as in `[2, 3]`")
                );
            }
            match first + listed.len() as u8 {
                end if end <= channels => Ok(first..end),
                _ => Err(refusal(&format!("goes beyond channel {}, the last", channels - 1))
                    .remedy("raise `input_buffer.virtual_channels`")),
            }
        };
        if self.class_channels.is_none() && pauses && channels > 1 {
            return Ok((0..channels).map(|class| class..class + 1).collect());
        }
        self.class_channels.iter().flatten().take(256).enumerate().map(range).collect()
    }

    fn build(&self, design: &Design, build: &AnyBuild, channels: u8) -> Checked<Arc<dyn Routing>> {
        if let Some(table) = &self.table {
            let listed = table.build(&design.graph, channels);
            let listed = listed.map_err(|refusal| refusal.within("routing.table"))?;
            return Ok(if listed.cases.is_empty() {
                Arc::new(listed.table)
            } else {
                Arc::new(listed)
            });
        }
        let choice = |key, word, choices| kind_or_first(key, "choice", word, choices);
        let rings = || design.graph.rings();
        let ties = self.ties.cloned_and_read_if(rings().any(|it| it % 2 == 0));
        let datelines = self.datelines.cloned_and_read_if(rings().any(|it| it <= 3));
        let context = Context {
            graph: &design.graph,
            channels,
            link_cycles: design.link.cycles,
            beats: &|link| design.cycles_per_flit(design.graph.links()[link]),
            waits: design.can_deadlock() && self.recovery.is_none(),
            misroutes: design.misroutes(),
            ugal_bias: self.bias.map_or(2, |bias| bias.0),
            order: &design.routes.order,
            tie_coins: kind_or_first("routing.ties", "choice", &ties, &TIES)?,
            splits_short_rings: choice("routing.datelines", &datelines, &DATELINES)?,
            keeps_dimensions: choice("routing.waypoints", &self.waypoints, &WAYPOINTS)?,
            is_only_billed: design.routes.is_only_billed,
        };
        build(context).map_err(|unfit| match unfit {
            Unfit::Other(refusal) => refusal,
            Unfit::Network(needed) => {
                ConfigError::new(KEY, format!("`{}` needs {needed}", design.routes.name))
                    .remedy("remove the key, for a routing that suits the topology")
            }
            Unfit::Channels(needed) => too_few_channels(design, context, needed),
        })
    }
}

/// Blames the key whose change would give a routing the channels that it needs.
fn too_few_channels(design: &Design, context: Context, needed: u8) -> ConfigError {
    let (name, switch) = (design.routes.name, narrowest(design));
    if switch.never_waits() {
        return ConfigError::new(KEY, format!("`{name}` needs virtual channels, and so buffers"))
            .remedy("remove the key");
    }
    if switch.needs.bufferless.is_some() {
        return ConfigError::new("blocked_probe", "probes that wait can deadlock here")
            .remedy("add `blocked_probe = \"back-off\"`")
            .in_switch(&switch.name);
    }
    let message =
        format!("`{name}` needs {needed} virtual channels to be free of deadlock in this network");
    if !design.routes.class_channels.is_empty() {
        return ConfigError::new("routing.class_channels", message)
            .remedy(format!("give each class {needed} or more"));
    }
    let other = if context.has_a_table() { "set `network.routing = \"table\"`, or " } else { "" };
    if !switch.needs.selects_vcs {
        return ConfigError::new(KEY, format!("{message}, and `{}` can have none", switch.name))
            .remedy(format!("{other}use a crossbar behind plain input buffers"));
    }
    ConfigError::new("input_buffer.virtual_channels", message)
        .remedy(format!("{other}give the design {needed} or more and a `vc_allocator`"))
        .in_switch(&switch.name)
}

impl RoutingPlan {
    /// One routing, from what `build` makes for the number of channels of each class.
    pub fn for_each_class<E>(
        &self,
        build: impl Fn(u8) -> Result<Arc<dyn Routing>, E>,
    ) -> Result<Arc<dyn Routing>, E> {
        if self.class_channels.is_empty() {
            return build(self.channels);
        }
        let mut bands: Vec<Band> = Vec::new();
        for channels in self.class_channels.iter().cloned() {
            let alike = bands.iter().find(|band| band.channels.len() == channels.len());
            let routing = match alike {
                Some(band) => band.routing.clone(),
                None => build(channels.len() as u8)?,
            };
            bands.push(Band { channels, routing });
        }
        Ok(Arc::new(ByClass(bands)))
    }

    /// For each class, the channels on which it may leave a terminal.
    pub fn entry_channels(&self) -> Vec<u64> {
        let mask = |range: &Range<Vc>| low_bits(range.end) & !low_bits(range.start);
        self.class_channels.iter().map(mask).collect()
    }
}

/// The design with the fewest channels.
fn narrowest(design: &Design) -> &SwitchDesign {
    design.switch_designs.iter().min_by_key(|it| it.channels()).expect("a network has a switch")
}

fn check_switches(design: &Design, selection: Selection) -> Checked<()> {
    let counts_room = design.routes.clears_packets;
    let weighs_queues = matches!(selection, Selection::ShortestQueue { .. });
    let (key, feature) = match design.routes.recovery {
        Some(_) => ("routing.recovery", "recovery"),
        None => (KEY, design.routes.name),
    };
    let asks_more = selection != Selection::Oblivious || counts_room;
    for switch in design.switch_designs.iter().filter(|_| asks_more) {
        let lacks = [
            (!switch.needs.selects_vcs, "a crossbar behind input buffers"),
            (
                (counts_room || weighs_queues) && design.link.backpressure != Backpressure::Credits,
                "credits",
            ),
            (
                counts_room && (switch.output_buffer.is_some() || switch.input_buffer.is_none()),
                "its buffers at the inputs alone",
            ),
            (
                counts_room && switch.input_buffer.is_some_and(|buffer| buffer.shared > 0),
                "buffers that channels do not share",
            ),
        ];
        if let Some((_, needed)) = lacks.into_iter().find(|lack| lack.0) {
            let message = format!("`{feature}` needs `{}` to have {needed}", switch.name);
            return Err(ConfigError::new(key, message).remedy("change the switch or the routing"));
        }
    }
    Ok(())
}
