//! `network.routing`. A new routing is a function that says whether it fits a plan, and a line in
//! [`ROUTINGS`].

use std::sync::Arc;

use super::Plan;
use crate::netlist::fault::{Checked, Fault};
use crate::netlist::values::kind_named;
use crate::routing::{DimensionOrder, Routing, ShortestPath};
use crate::topology::Graph;

/// Makes the routing once there is a graph, given the `cycles` of a link that has none of its own.
pub type BuildRouting = Box<dyn FnOnce(&Graph, u16) -> Arc<dyn Routing>>;
type Fit = fn(&Plan) -> Checked<BuildRouting>;

const KEY: &str = "network.routing";
const ROUTINGS: [(&str, Fit); 2] =
    [("dimension-order", dimension_order), ("shortest-path", shortest_path)];

pub fn check(name: &str, plan: &Plan) -> Checked<BuildRouting> {
    let (_, fit) = kind_named(KEY, "routing", name, &ROUTINGS)?;
    fit(plan)
}

fn dimension_order(plan: &Plan) -> Checked<BuildRouting> {
    let Some(grid) = plan.grid.clone() else {
        return Err(Fault::new(KEY, "`dimension-order` needs a mesh or a torus")
            .remedy("remove the key, or use `--set network.routing=shortest-path`"));
    };
    let design = plan.batches[0].design;
    let (channels, needed) = (design.channels(), DimensionOrder::channels_needed(&grid));
    if channels < needed && !design.switching.never_waits() {
        if design.switching.is_bufferless() {
            return Err(Fault::new("blocked_probe", "probes that wait can deadlock on a torus")
                .remedy("add `blocked_probe = \"back-off\"`, or use a mesh")
                .under(&design.name)
                .under("switch"));
        }
        let message = format!("a torus needs {needed} virtual channels to be free of deadlock");
        return Err(Fault::new("input_buffer.virtual_channels", message)
            .remedy(format!("give the design {needed} or more and a `vc_allocator`, or use a mesh"))
            .under(&design.name)
            .under("switch"));
    }
    Ok(Box::new(move |graph, _| Arc::new(DimensionOrder::new(graph, &grid, channels))))
}

fn shortest_path(plan: &Plan) -> Checked<BuildRouting> {
    let (switches, terminals) = (plan.switches(), u64::from(plan.terminals));
    let searches = switches.min(terminals);
    let costs = [
        ("table entries", switches * terminals, ShortestPath::MAX_ENTRIES),
        ("steps of search", searches * plan.hops(), ShortestPath::MAX_STEPS),
    ];
    if let Some((noun, cost, limit)) = costs.into_iter().find(|(_, cost, limit)| cost > limit) {
        let remedy = if plan.grid.is_some() { "`dimension-order`" } else { "a smaller network" };
        let message = format!("`shortest-path` would take {cost} {noun}, and the limit is {limit}");
        return Err(Fault::new(KEY, message).remedy(format!("use {remedy}")));
    }
    Ok(Box::new(|graph, link_cycles| Arc::new(ShortestPath::new(graph, link_cycles))))
}
