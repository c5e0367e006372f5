//! A network wired by hand, from `nodes` and `links`.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use bitvec::bitvec;
use serde::Deserialize;

use super::{NetworkSpec, Plan, design_named, required};
use crate::base::SwitchId;
use crate::netlist::fault::{Checked, Fault};
use crate::netlist::limits::{self, Batch};
use crate::netlist::settings::LinkCycles;
use crate::netlist::values::{NumberOrList, Whole, check_name, one, zero};
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use crate::topology::{Graph, GraphBuilder, Own};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeSpec {
    name: String,
    #[serde(default = "zero")]
    terminals: Whole<u32, 0, { MAX_PORTS as u64 }>,
    switch: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    between: Option<Vec<String>>,
    from: Option<String>,
    to: Option<String>,
    cycles: Option<LinkCycles>,
    width: Option<Whole<u16, 1, { u16::MAX as u64 }>>,
    #[serde(default = "one")]
    count: Whole<u32, 1, { MAX_PORTS as u64 }>,
}

/// One item of `links`, with its ends found.
#[derive(Clone, Copy)]
struct Wiring {
    from: SwitchId,
    to: SwitchId,
    two_way: bool,
    own: Own,
    count: u32,
}

type Numbers<'a> = BTreeMap<&'a str, SwitchId>;

pub fn plan<'a>(spec: &NetworkSpec, designs: &'a [SwitchDesign]) -> Checked<Plan<'a>> {
    let example = "[{ name = \"a\", terminals = 2 }]";
    let NumberOrList::List(nodes) = required(&spec.nodes, "nodes", example)? else {
        return Err(Fault::new("nodes", "cannot be a number in a custom network")
            .remedy(format!("list the switches, as in `nodes = {example}`")));
    };
    if spec.switch.is_some() {
        spec.design(designs)?;
    }
    let numbers = number(nodes)?;
    let terminals: u64 = nodes.iter().map(|node| u64::from(node.terminals.0)).sum();
    limits::check_counts("nodes", nodes.len() as u64, terminals)?;
    let home = nodes.iter().position(|node| node.terminals.0 > 0).ok_or_else(|| {
        Fault::new("nodes", "the network has no terminals").remedy("give a node `terminals = 1`")
    })?;
    let links = spec.links.iter().flatten().enumerate();
    let wirings = links
        .map(|(index, link)| {
            link.wiring(&numbers).map_err(|fault| fault.under(index).under("links"))
        })
        .collect::<Checked<Vec<_>>>()?;

    let mut batches = Vec::new();
    for (index, (node, ports)) in nodes.iter().zip(count_ports(nodes, &wirings)).enumerate() {
        let in_node = |fault: Fault| fault.under(index).under("nodes");
        let design = match &node.switch {
            Some(name) => design_named(name, designs).map_err(in_node)?,
            None => spec.design(designs)?,
        };
        let [inputs, outputs] = check_ports(&node.name, ports).map_err(in_node)?;
        batches.push(Batch { design, switches: 1, inputs, outputs });
    }
    check_connected(nodes, &wirings, home)?;
    let nodes = nodes.iter().map(|node| (node.name.clone(), node.terminals.0)).unzip();
    Ok(Plan::irregular(batches, terminals as u32, move || build(nodes, &wirings)))
}

fn number(nodes: &[NodeSpec]) -> Checked<Numbers<'_>> {
    let mut numbers = Numbers::new();
    for (index, NodeSpec { name, .. }) in nodes.iter().enumerate() {
        let key = format!("nodes.{index}.name");
        check_name(&key, name)?;
        if let Some(first) = numbers.insert(name, index as SwitchId) {
            return Err(Fault::new(&key, format!("`{name}` is already the name of node {first}"))
                .remedy("give each node its own name"));
        }
    }
    Ok(numbers)
}

impl LinkSpec {
    fn wiring(&self, numbers: &Numbers) -> Checked<Wiring> {
        let (ends, two_way) = match (self.between.as_deref(), &self.from, &self.to) {
            (Some([a, b]), None, None) => ([("between.0", a), ("between.1", b)], true),
            (None, Some(from), Some(to)) => ([("from", from), ("to", to)], false),
            _ => {
                return Err(Fault::new("", "a link needs exactly two ends").remedy(
                    "give `between = [\"a\", \"b\"]` for both ways, or `from` and `to` for one",
                ));
            }
        };
        let find = |(key, name): (&str, &String)| {
            let unknown = || Fault::unknown(key, "node", name, numbers.keys().copied());
            numbers.get(name.as_str()).copied().ok_or_else(unknown)
        };
        let (from, to) = (find(ends[0])?, find(ends[1])?);
        if from == to {
            return Err(Fault::new("", format!("joins `{}` to itself", ends[0].1))
                .remedy("name two different nodes"));
        }
        let cycles = self.cycles.and_then(|cycles| NonZeroU16::new(cycles.0));
        let own = Own { cycles, width: self.width.and_then(|width| NonZeroU16::new(width.0)) };
        Ok(Wiring { from, to, two_way, own, count: self.count.0 })
    }
}

impl Wiring {
    /// Its ends as sender and receiver, for each way that it runs.
    fn ways(&self) -> impl Iterator<Item = (usize, usize)> {
        let (from, to) = (self.from as usize, self.to as usize);
        [(from, to)].into_iter().chain(self.two_way.then_some((to, from)))
    }
}

/// Each node's inputs and outputs.
fn count_ports(nodes: &[NodeSpec], wirings: &[Wiring]) -> Vec<[u64; 2]> {
    let mut ports: Vec<_> = nodes.iter().map(|node| [u64::from(node.terminals.0); 2]).collect();
    for wiring in wirings {
        for (from, to) in wiring.ways() {
            ports[to][0] += u64::from(wiring.count);
            ports[from][1] += u64::from(wiring.count);
        }
    }
    ports
}

fn check_ports(name: &str, ports: [u64; 2]) -> Checked<[u32; 2]> {
    for (count, (noun, way)) in ports.into_iter().zip([("inputs", "to"), ("outputs", "from")]) {
        if count == 0 {
            return Err(Fault::new("", format!("`{name}` has no {noun}"))
                .remedy(format!("add a link {way} it, or remove it")));
        }
        if count > MAX_PORTS.into() {
            let message = format!("`{name}` has {count} {noun}, and the limit is {MAX_PORTS}");
            return Err(Fault::new("", message).remedy("give it fewer terminals or links"));
        }
    }
    Ok(ports.map(|count| count as u32))
}

/// All switches reach each other if they all reach, and are reached from, any one of them.
fn check_connected(nodes: &[NodeSpec], wirings: &[Wiring], home: usize) -> Checked<()> {
    let ways = || wirings.iter().flat_map(Wiring::ways);
    let backwards = ways().map(|(from, to)| (to, from));
    let (stray, from, to) = if let Some(stray) = unreached(nodes.len(), ways(), home) {
        (stray, home, stray)
    } else if let Some(stray) = unreached(nodes.len(), backwards, home) {
        (stray, stray, home)
    } else {
        return Ok(());
    };
    let message = format!("no path leads from `{}` to `{}`", nodes[from].name, nodes[to].name);
    Err(Fault::new(&format!("nodes.{stray}"), message)
        .remedy("add a link: every switch must reach every other"))
}

/// The first node that no path leads to from `start`.
fn unreached(
    nodes: usize,
    ways: impl Iterator<Item = (usize, usize)>,
    start: usize,
) -> Option<usize> {
    let mut neighbours = vec![Vec::new(); nodes];
    for (from, to) in ways {
        neighbours[from].push(to);
    }
    let mut reached = bitvec![0; nodes];
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        if !reached.replace(node, true) {
            pending.extend(&neighbours[node]);
        }
    }
    reached.first_zero()
}

fn build((names, terminals): (Vec<String>, Vec<u32>), wirings: &[Wiring]) -> Graph {
    let mut builder = GraphBuilder::named(names);
    for (switch, terminals) in (0..).zip(terminals) {
        for _ in 0..terminals {
            builder.terminal(switch, switch);
        }
    }
    // One-way links come last, so that a two-way link has one port number as input and output.
    let (two_way, one_way): (Vec<Wiring>, _) = wirings.iter().partition(|wiring| wiring.two_way);
    for Wiring { from, to, two_way, own, count } in two_way.into_iter().chain(one_way) {
        let add = if two_way { GraphBuilder::two_way } else { GraphBuilder::one_way };
        for _ in 0..count {
            add(&mut builder, from, to, own);
        }
    }
    builder.finish()
}
