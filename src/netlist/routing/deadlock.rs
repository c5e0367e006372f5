//! Where a design's packets can wait for each other, which decides what its routing must avoid.

use super::builders::KEY;
use crate::component::fifo::UNBOUNDED;
use crate::config::error::{Checked, ConfigError};
use crate::netlist::Design;
use crate::routing::proof::Fabric;
use crate::switch::design::SwitchDesign;
use crate::switch::ports::VcReallocation;
use crate::topology::{End, Shape};

impl Design {
    /// Whether a packet can wait for another while it holds a link.
    pub(crate) fn can_deadlock(&self) -> bool {
        let never_blocks = |it: &SwitchDesign| it.never_waits() || it.absorbs_everything();
        !self.switch_designs.iter().all(never_blocks) && self.routes.central.is_none()
    }

    /// What the proof of freedom from deadlock must know of the switches.
    pub(crate) fn fabric(&self) -> Fabric<'_> {
        let (waits, is_answered) = (self.can_deadlock(), self.answers().is_some());
        let channels_and_fills = |link| {
            let plan = self.link_plan(link);
            let drains = match self.graph.links()[link].to {
                End::Switch(switch, _) => self.switch_design(switch).absorbs_everything(),
                End::Terminal(_) => false,
            };
            let can_refuse =
                !drains && (plan.credits < UNBOUNDED || plan.reallocation == VcReallocation::Empty);
            (plan.link.channels, (plan.is_hop || is_answered) && waits && can_refuse)
        };
        let (channels, fills) = (0..self.graph.links().len()).map(channels_and_fills).unzip();
        let holds_bus = |switch| waits && self.switch_design(switch).holds_bus();
        let classes = Some(self.routes.entry_channels()).filter(|classes| !classes.is_empty());
        Fabric {
            graph: &self.graph,
            channels,
            fills,
            holds_bus: (0..self.graph.switches()).map(holds_bus).collect(),
            classes: classes.unwrap_or(vec![u64::MAX]),
            has_faults: false,
            reach: self.routes.reach.as_deref(),
            answers: self.answers(),
        }
    }
}

/// Refuses a default routing that buses make unsafe.
pub fn check_buses(design: &Design) -> Checked<()> {
    const MAX_STEPS: u64 = 1 << 28;
    let Some(bus) = design.switch_designs.iter().find(|it| it.holds_bus()) else { return Ok(()) };
    let (fabric, routing) = (design.fabric(), &*design.routing);
    let is_acyclic =
        design.graph.switches() == 1 || matches!(design.graph.shape(), Shape::Multistage(_));
    if is_acyclic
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
    Err(ConfigError::new("switching", message).remedy(remedy).in_switch(&bus.name))
}
