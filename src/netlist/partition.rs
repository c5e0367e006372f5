//! `[partition]`: independent subnetworks, each with its own traffic.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Design;
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::one_of;
use crate::config::values::{NumberOrList, Whole, kind_or_first};
use crate::topology::End;
use crate::traffic::partition::Partition;

pub const MAX_PARTS: u64 = 256;
/// Some seconds' work.
const MAX_STEPS: u64 = 1 << 32;

const CUTS: [(&str, bool); 2] = [("blocks", false), ("interleaving", true)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartitionSpec {
    /// The number of equal parts, up to 256 in all; or, in a grid, a list with one for each
    /// dimension. Required.
    parts: NumberOrList<Whole<u32, 1, MAX_PARTS>>,
    /// How terminals are assigned to parts: in `blocks` of neighbours, or by `interleaving`, which
    /// puts terminal t in part t modulo `parts`. Default: blocks.
    #[schemars(transform = one_of(&CUTS))]
    by: Option<String>,
}

impl PartitionSpec {
    /// `dims` is the box in which the terminals stand.
    pub fn check(&self, dims: &[u32]) -> Checked<Partition> {
        let interleaved = kind_or_first("partition.by", "way to cut", &self.by, &CUTS)?;
        let refuse = |message: String, remedy: &str| {
            Err(ConfigError::new("partition.parts", message).remedy(remedy))
        };
        let parts = match &self.parts {
            NumberOrList::List(list) => list.iter().map(|parts| parts.0).collect(),
            NumberOrList::Number(parts) => spread(parts.0, dims, interleaved),
        };
        if parts.len() != dims.len() {
            let message = format!("has {} items for {} dimensions", parts.len(), dims.len());
            return refuse(message, "give one number, or a list with one for each dimension");
        }
        if dims.iter().zip(&parts).any(|(size, parts)| size % parts != 0) {
            let message = format!("does not cut terminals that stand in {dims:?} evenly");
            return refuse(message, "give numbers that divide those");
        }
        if parts.iter().map(|&parts| u64::from(parts)).product::<u64>() > MAX_PARTS {
            return refuse(format!("makes more than {MAX_PARTS} parts"), "give fewer");
        }
        Ok(Partition::new(dims, &parts, interleaved))
    }
}

/// Cuts the slowest dimensions first, so that a part's terminals are numbered in a row, or else the
/// fastest.
fn spread(mut left: u32, dims: &[u32], interleaved: bool) -> Vec<u32> {
    let mut parts = vec![1; dims.len()];
    for turn in 0..dims.len() {
        let dimension = if interleaved { turn } else { dims.len() - 1 - turn };
        let takes_some = turn + 1 < dims.len() && left.is_multiple_of(dims[dimension]);
        parts[dimension] = if takes_some { dims[dimension] } else { left };
        left /= parts[dimension];
    }
    parts
}

/// Refuses parts whose packets could meet on a link or a bus.
pub fn check_independence(partition: &Partition, design: &Design) -> Checked<()> {
    let (graph, fabric) = (&design.graph, design.fabric());
    let steps = u64::from(graph.terminals()) * u64::from(design.routing.vias());
    let each_header = graph.links().len() / partition.members.len();
    if steps.saturating_mul(each_header as u64) > MAX_STEPS {
        let message = format!("showing the parts independent would take over {MAX_STEPS} steps");
        return Err(ConfigError::new("partition", message).remedy("use a smaller network"));
    }
    let (mut link_users, mut bus_users) =
        (vec![None; graph.links().len()], vec![None; graph.switches() as usize]);
    for (part, members) in partition.members.iter().enumerate() {
        for id in fabric.links_among(&*design.routing, members) {
            let link = graph.links()[id];
            let user = match link.from {
                End::Switch(it, _) if design.switch_design(it).needs.buses.is_some() => {
                    &mut bus_users[it as usize]
                }
                _ => &mut link_users[id],
            };
            if let Some(other) = user.replace(part).filter(|&other| other != part) {
                let (from, to) = (graph.node_name(link.from), graph.node_name(link.to));
                let message = format!("parts {other} and {part} can meet between {from} and {to}");
                return Err(ConfigError::new("partition", message)
                    .remedy("change `parts`, `by` or the routing, so that they share no link"));
            }
        }
    }
    Ok(())
}
