//! `[routing]`: the options of the routing that `network.routing` names, and whether the switches
//! can carry it out.

mod table;

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;

use super::fault::{Checked, Fault};
use super::network::routing::{self, Build, Ground, KEY, Unfit};
use super::values::Whole;
use super::{Backpressure, Design};
use crate::base::Channel;
use crate::base::mask::low_bits;
use crate::component::fifo::UNBOUNDED;
use crate::routing::proof::Fabric;
use crate::routing::{Band, ByClass, Routing, Selection};
use crate::switch::design::{Core, MAX_CHANNELS, SwitchDesign};
use crate::switch::site::Clearance;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoutingSpec {
    class_channels: Option<Vec<Vec<Whole<Channel, 0, { MAX_CHANNELS as u64 - 1 }>>>>,
    bias: Option<Whole<u32, 0, 1_000_000>>,
    table: Option<table::TableSpec>,
}

/// What a design keeps of its `[routing]`.
#[derive(Debug, Clone, Default)]
pub struct RoutingPlan {
    pub name: &'static str,
    /// For each message class, or empty if all share the channels.
    pub class_channels: Vec<Range<Channel>>,
    /// The virtual channels that every hop has.
    pub channels: u8,
    /// Whether a head takes a hop's channel only when its whole packet has room there.
    pub clears_packets: bool,
}

impl RoutingSpec {
    /// Gives a design its routing.
    pub fn apply(&self, name: Option<&str>, design: &mut Design) -> Checked<()> {
        let name = name.or(self.table.as_ref().map(|_| "table"));
        let (name, build) = routing::named(name, &design.graph)?;
        let options =
            [("bias", self.bias.is_some(), "ugal"), ("table", self.table.is_some(), "table")];
        if let Some((key, _, owner)) = options.into_iter().find(|it| it.1 && it.2 != name) {
            let fault = Fault::new(key, format!("means nothing to routing `{name}`"));
            return Err(fault.remedy(format!("remove the key, or use `{owner}`")).under("routing"));
        }
        let channels = narrowest(design).channels();
        let class_channels = self.class_channels(channels)?;
        design.routes = RoutingPlan { name, class_channels, channels, clears_packets: false };
        design.routing =
            design.routes.for_each_class(|channels| self.build(design, build, channels))?;

        let selection = design.routing.selection();
        design.switch_designs.iter_mut().for_each(|switch| switch.selection = selection);
        design.routes.clears_packets = matches!(selection, Selection::MostFree { escape: 1.. });
        check_switches(design, selection)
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

    fn build(&self, design: &Design, build: Build, channels: u8) -> Checked<Arc<dyn Routing>> {
        if let Some(table) = &self.table {
            let table = table.check(&design.graph, channels);
            return Ok(Arc::new(table.map_err(|fault| fault.under("table").under("routing"))?));
        }
        let (name, switch) = (design.routes.name, narrowest(design));
        let ground = Ground {
            graph: &design.graph,
            channels,
            link_cycles: design.link.cycles,
            waits: !switch.switching.never_waits(),
            ugal_bias: self.bias.map_or(2, |bias| bias.0),
        };
        build(ground).map_err(|unfit| match unfit {
            Unfit::Other(fault) => fault,
            Unfit::Network(needed) => Fault::new(KEY, format!("`{name}` needs {needed}"))
                .remedy("remove the key, for a routing that suits the topology"),
            Unfit::Channels(_) if switch.switching.is_bufferless() && !ground.waits => {
                Fault::new(KEY, format!("`{name}` needs virtual channels, and so buffers"))
                    .remedy("remove the key")
            }
            Unfit::Channels(_) if switch.switching.is_bufferless() => {
                let fault = Fault::new("blocked_probe", "probes that wait can deadlock here");
                switch_fault(switch, fault.remedy("add `blocked_probe = \"back-off\"`"))
            }
            Unfit::Channels(needed) => {
                let message = format!(
                    "`{name}` needs {needed} virtual channels to be free of deadlock in this network"
                );
                if !design.routes.class_channels.is_empty() {
                    return Fault::new("routing.class_channels", message)
                        .remedy(format!("give each class {needed} or more"));
                }
                let fault = Fault::new("input_buffer.virtual_channels", message);
                let remedy = format!("give the design {needed} or more and a `vc_allocator`");
                switch_fault(switch, fault.remedy(remedy))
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

fn switch_fault(switch: &SwitchDesign, fault: Fault) -> Fault {
    fault.under(&switch.name).under("switch")
}

fn check_switches(design: &Design, selection: Selection) -> Checked<()> {
    let counts_room = design.routes.clears_packets;
    let weighs_queues = matches!(selection, Selection::ShortestQueue { .. });
    for switch in design.switch_designs.iter().filter(|_| selection != Selection::Oblivious) {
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
            let message =
                format!("`{}` needs `{}` to have {needed}", design.routes.name, switch.name);
            return Err(Fault::new(KEY, message).remedy("change the switch or the routing"));
        }
    }
    Ok(())
}

impl Design {
    /// What the proof of freedom from deadlock must know of the switches.
    pub(crate) fn fabric(&self) -> Fabric<'_> {
        let plans = (0..self.graph.links().len()).map(|link| self.link_plan(link));
        let waits = !self.switch_designs[0].switching.never_waits();
        let (channels, fills) = plans
            .map(|plan| {
                let can_refuse = plan.credits < UNBOUNDED || plan.clearance == Clearance::Empty;
                (plan.link.channels, plan.is_hop && waits && can_refuse)
            })
            .unzip();
        let holds_bus = |switch| {
            let switch = self.switch_design(switch);
            matches!(switch.core(), Core::Bus(_)) && !switch.switching.stores_packets()
        };
        let classes = Some(self.routes.entry_channels()).filter(|classes| !classes.is_empty());
        Fabric {
            graph: &self.graph,
            channels,
            fills,
            holds_bus: (0..self.graph.switches()).map(holds_bus).collect(),
            classes: classes.unwrap_or(vec![u64::MAX]),
            has_faults: false,
        }
    }
}
