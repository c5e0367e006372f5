//! `[routing]`: the options of the routing that `network.routing` names, and whether the switches
//! can carry it out.

mod control;
mod table;

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use bitvec::slice::BitSlice;
use control::{CentralPlan, CentralSpec, RecoverySpec};
pub use control::{RecoveryPlan, Resend};
use schemars::JsonSchema;
use serde::Deserialize;

use super::copies::MAX_COPIES;
use super::definitions::Definitions;
use super::fault::{Checked, Fault};
use super::network::routing::{self, Built, Ground, KEY, Unfit};
use super::schema::one_of;
use super::values::{Whole, kind_or_first};
use super::{Backpressure, Design};
use crate::base::Channel;
use crate::base::mask::low_bits;
use crate::component::fifo::UNBOUNDED;
use crate::routing::central::Planned;
use crate::routing::proof::Fabric;
use crate::routing::{Band, ByClass, Defined, Routing, Rules, Search, Selection};
use crate::switch::design::{Core, MAX_CHANNELS, SwitchDesign, Switching};
use crate::switch::site::Clearance;
use crate::topology::{End, Shape};

const TIES: [(&str, bool); 2] = [("by-destination", false), ("random", true)];
const DATELINES: [(&str, bool); 2] = [("where-needed", false), ("every-ring", true)];
const WAYPOINTS: [(&str, bool); 2] = [("anywhere", false), ("crossed-dimensions", true)];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoutingSpec {
    class_channels: Option<Vec<Vec<Whole<Channel, 0, { MAX_CHANNELS as u64 - 1 }>>>>,
    bias: Option<Whole<u32, 0, 1_000_000>>,
    #[schemars(transform = one_of(&TIES))]
    ties: Option<String>,
    #[schemars(transform = one_of(&DATELINES))]
    datelines: Option<String>,
    #[schemars(transform = one_of(&WAYPOINTS))]
    waypoints: Option<String>,
    table: Option<table::TableSpec>,
    #[serde(default)]
    class_copies: Vec<Whole<u32, 0, { MAX_COPIES - 1 }>>,
    reroute: Option<bool>,
    recovery: Option<RecoverySpec>,
    central: Option<CentralSpec>,
}

/// What a design keeps of its `[routing]`.
#[derive(Debug, Clone, Default)]
pub struct RoutingPlan {
    pub name: &'static str,
    /// Whether its table or function is the user's own.
    pub is_users: bool,
    /// For each message class, or empty if all share the channels.
    pub class_channels: Vec<Range<Channel>>,
    /// The virtual channels that every hop has.
    pub channels: u8,
    /// Whether a head takes a hop's channel only when its whole packet has room there.
    pub clears_packets: bool,
    /// For each message class, or empty if any may take any copy of the network.
    pub class_copies: Vec<u32>,
    /// Whether the routes change when something fails.
    pub reroutes: bool,
    pub recovery: Option<RecoveryPlan>,
    pub central: Option<CentralPlan>,
}

impl RoutingSpec {
    pub fn is_given(&self) -> bool {
        let shapes_routes = self.class_channels.is_some() || self.bias.is_some();
        let is_supervised = self.recovery.is_some() || self.central.is_some();
        shapes_routes || is_supervised || self.table.is_some() || !self.class_copies.is_empty()
    }

    /// Gives a design its routing.
    pub fn apply(
        &self,
        name: Option<&str>,
        definitions: &Definitions,
        design: &mut Design,
    ) -> Checked<()> {
        let name = name.or(self.table.as_ref().map(|_| "table"));
        let is_default = name.is_none();
        let channels = narrowest(design).channels();
        let class_channels = self.class_channels(channels)?;
        let fewest = class_channels.iter().map(|it| it.len() as u8).min().unwrap_or(channels);
        let defined = definitions.routings.iter().find(|it| Some(it.0) == name);
        let (name, build): (_, Box<dyn Fn(Ground) -> Built>) = match defined {
            Some((name, function)) => (
                *name,
                Box::new(|Ground { graph, channels, .. }| {
                    Ok(Arc::new(Defined {
                        graph: graph.clone(),
                        channels,
                        function: function.clone(),
                    }))
                }),
            ),
            None => {
                routing::named(name, &design.graph, fewest).map(|it| (it.0, Box::new(it.1) as _))?
            }
        };
        let options: [(_, _, &[&str]); _] = [
            ("bias", self.bias.is_some(), &["ugal", "dragonfly-ugal"]),
            ("ties", self.ties.is_some(), &["dimension-order"]),
            ("datelines", self.datelines.is_some(), &["dimension-order"]),
            ("waypoints", self.waypoints.is_some(), &["valiant", "ugal"]),
            ("table", self.table.is_some(), &["table"]),
        ];
        if let Some((key, _, owners)) = options.into_iter().find(|it| it.1 && !it.2.contains(&name))
        {
            let fault = Fault::new(key, format!("means nothing to routing `{name}`"));
            let remedy = format!("remove the key, or use `{}`", owners[0]);
            return Err(fault.remedy(remedy).under("routing"));
        }
        design.routes = RoutingPlan {
            name,
            is_users: self.table.is_some() || defined.is_some(),
            class_channels,
            channels,
            clears_packets: false,
            class_copies: self.class_copies.iter().map(|copy| copy.0).collect(),
            reroutes: self.reroute.unwrap_or(true),
            recovery: self.recovery.as_ref().map(|it| it.check(design)).transpose()?,
            central: self.central.as_ref().map(CentralSpec::check).transpose()?,
        };
        design.routing =
            design.routes.for_each_class(|channels| self.build(design, &build, channels))?;
        control::check(design)?;
        if self.central.is_some() {
            design.routing = Arc::new(Planned(design.routing.clone()));
        }

        let selection = design.routing.selection();
        let clears_packets =
            matches!(selection, Selection::MostFree { escape: 1.. }) || self.recovery.is_some();
        design.routes.clears_packets = clears_packets;
        for switch in &mut design.switch_designs {
            (switch.selection, switch.clears_packets) = (selection, clears_packets);
        }
        check_switches(design, selection)?;
        if is_default { check_buses(design) } else { Ok(()) }
    }

    fn class_channels(&self, channels: u8) -> Checked<Vec<Range<Channel>>> {
        let range = |(class, listed): (usize, &Vec<Whole<Channel, 0, _>>)| {
            let fault =
                |message: &str| Fault::new(&format!("routing.class_channels.{class}"), message);
            let first = listed.first().ok_or_else(|| fault("has no channel"))?.0;
            if !listed.iter().zip(first..).all(|(channel, expected)| channel.0 == expected) {
                return Err(fault("leaves a gap").remedy("list channels in a row, as in `[2, 3]`"));
            }
            match first + listed.len() as u8 {
                end if end <= channels => Ok(first..end),
                _ => Err(fault(&format!("goes beyond channel {}, the last", channels - 1))
                    .remedy("raise `input_buffer.virtual_channels`")),
            }
        };
        self.class_channels.iter().flatten().take(256).enumerate().map(range).collect()
    }

    fn build(
        &self,
        design: &Design,
        build: &dyn Fn(Ground) -> Built,
        channels: u8,
    ) -> Checked<Arc<dyn Routing>> {
        let deflects = design.bufferless() == Some(Switching::Deflection);
        if let Some(table) = &self.table {
            let table = table.check(&design.graph, channels, deflects);
            return Ok(Arc::new(table.map_err(|fault| fault.under("table").under("routing"))?));
        }
        let (name, switch) = (design.routes.name, narrowest(design));
        let ground = Ground {
            graph: &design.graph,
            channels,
            link_cycles: design.link.cycles,
            waits: design.can_deadlock() && self.recovery.is_none(),
            deflects,
            ugal_bias: self.bias.map_or(2, |bias| bias.0),
            has_random_ties: kind_or_first("routing.ties", "choice", &self.ties, &TIES)?,
            splits_short_rings: kind_or_first(
                "routing.datelines",
                "choice",
                &self.datelines,
                &DATELINES,
            )?,
            keeps_dimensions: kind_or_first(
                "routing.waypoints",
                "choice",
                &self.waypoints,
                &WAYPOINTS,
            )?,
        };
        build(ground).map_err(|unfit| match unfit {
            Unfit::Other(fault) => fault,
            Unfit::Network(needed) => Fault::new(KEY, format!("`{name}` needs {needed}"))
                .remedy("remove the key, for a routing that suits the topology"),
            Unfit::Channels(_) if switch.switching.never_waits() => {
                Fault::new(KEY, format!("`{name}` needs virtual channels, and so buffers"))
                    .remedy("remove the key")
            }
            Unfit::Channels(_) if switch.switching.is_bufferless() => {
                let fault = Fault::new("blocked_probe", "probes that wait can deadlock here");
                fault.remedy("add `blocked_probe = \"back-off\"`").in_switch(&switch.name)
            }
            Unfit::Channels(needed) => {
                let message = format!(
                    "`{name}` needs {needed} virtual channels to be free of deadlock in this network"
                );
                if !design.routes.class_channels.is_empty() {
                    return Fault::new("routing.class_channels", message)
                        .remedy(format!("give each class {needed} or more"));
                }
                let other = if ground.has_a_table() { "set `network.routing = \"table\"`, or " } else { "" };
                if !switch.could_have_channels() {
                    let message = format!("{message}, and `{}` can have none", switch.name);
                    let remedy = format!("{other}use a crossbar behind plain input buffers");
                    return Fault::new(KEY, message).remedy(remedy);
                }
                let fault = Fault::new("input_buffer.virtual_channels", message);
                let remedy = format!("{other}give the design {needed} or more and a `vc_allocator`");
                fault.remedy(remedy).in_switch(&switch.name)
            }
        })
    }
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
        let mask = |range: &Range<Channel>| low_bits(range.end) & !low_bits(range.start);
        self.class_channels.iter().map(mask).collect()
    }
}

/// The design with the fewest channels.
fn narrowest(design: &Design) -> &SwitchDesign {
    let fewer = |a: &'_ SwitchDesign, b: &'_ SwitchDesign| b.channels() < a.channels();
    let designs = &design.switch_designs;
    designs.iter().fold(&designs[0], |best, other| if fewer(best, other) { other } else { best })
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
            (!matches!(switch.core(), Core::Refined), "a crossbar behind input buffers"),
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
            return Err(Fault::new(key, message).remedy("change the switch or the routing"));
        }
    }
    Ok(())
}

/// Refuses a default routing that buses make unsafe.
fn check_buses(design: &Design) -> Checked<()> {
    const MAX_STEPS: u64 = 1 << 28;
    let Some(bus) = design.switch_designs.iter().find(|it| it.holds_bus()) else { return Ok(()) };
    let (fabric, routing) = (design.fabric(), &*design.routing);
    let has_no_circle =
        design.graph.switches() == 1 || matches!(design.graph.shape(), Shape::Multistage(_));
    if has_no_circle
        || !design.can_deadlock()
        || fabric.steps(routing) <= MAX_STEPS && fabric.prove(routing).flaw.is_none()
    {
        return Ok(());
    }
    let message = "a blocked packet keeps its bus, so these buses can wait for each other for good";
    let remedy = format!(
        "give `virtual-cut-through` and buffers that hold a packet, or accept the risk with `{KEY} = \"{}\"`",
        design.routes.name
    );
    Err(Fault::new("switching", message).remedy(remedy).in_switch(&bus.name))
}

impl Design {
    /// Whether a packet can wait for another while it holds a link.
    pub(crate) fn can_deadlock(&self) -> bool {
        let never_blocks =
            |it: &SwitchDesign| it.switching.never_waits() || it.absorbs_everything();
        !self.switch_designs.iter().all(never_blocks) && self.routes.central.is_none()
    }

    /// Tables that avoid some links. Terminals that they cannot join safely are left apart.
    pub(crate) fn routing_without(&self, failed: &BitSlice) -> Arc<dyn Routing> {
        let search = Search { graph: &self.graph, link_cycles: self.link.cycles, failed };
        let Ok(routing) = self.routes.for_each_class::<Infallible>(|channels| {
            Ok(Arc::new(if self.can_deadlock() {
                search.safe(channels).table
            } else {
                search.fill(Rules::Balanced).table
            }))
        });
        routing
    }

    /// Refuses a network with faults that is too large for those tables.
    pub(super) fn check_rerouting(&self) -> Checked<()> {
        let search = Search { graph: &self.graph, link_cycles: 1, failed: BitSlice::empty() };
        let is_needed = self.routes.reroutes && !self.outages.is_empty();
        if is_needed && !search.fits(Rules::UpDown { layers: 1, channels: 1 }) {
            return Err(Fault::new("fault", "the tables that avoid a fault would be too large")
                .remedy("use a smaller network, or add `routing.reroute = false`"));
        }
        Ok(())
    }

    /// What the proof of freedom from deadlock must know of the switches.
    pub(crate) fn fabric(&self) -> Fabric<'_> {
        let plans = (0..self.graph.links().len()).map(|link| self.link_plan(link));
        let (waits, is_answered) = (self.can_deadlock(), self.answers().is_some());
        let (channels, fills) = plans
            .zip(self.graph.links())
            .map(|(plan, link)| {
                let drains = matches!(link.to, End::Switch(it, _) if self.switch_design(it).absorbs_everything());
                let can_refuse = !drains && (plan.credits < UNBOUNDED || plan.clearance == Clearance::Empty);
                (plan.link.channels, (plan.is_hop || is_answered) && waits && can_refuse)
            })
            .unzip();
        let holds_bus = |switch| waits && self.switch_design(switch).holds_bus();
        let classes = Some(self.routes.entry_channels()).filter(|classes| !classes.is_empty());
        Fabric {
            graph: &self.graph,
            channels,
            fills,
            holds_bus: (0..self.graph.switches()).map(holds_bus).collect(),
            classes: classes.unwrap_or(vec![u64::MAX]),
            has_faults: false,
            answers: self.answers(),
        }
    }
}
