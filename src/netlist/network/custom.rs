//! A network wired by hand, from `nodes` and `links`.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::num::NonZeroU16;

use itertools::Itertools;

use super::design_named;
use super::hierarchy::Library;
use super::wiring::{Node, Place, Wire, Wiring};
use crate::base::SwitchId;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{MAX_NAME_CHARACTERS, NumberOrList, check_name, required};
use crate::netlist::{clocks, link_types};
use crate::topology::keys::{LinkSpec, NetworkSpec, NodeSpec};
use crate::topology::{Overrides, Placement, Subnetwork};

pub fn wiring<'a>(spec: &NetworkSpec, library: &Library<'a>) -> Checked<Wiring<'a>> {
    let example = "[{ name = \"a\", terminals = 2 }]";
    let NumberOrList::List(nodes) = required(&spec.nodes, "nodes", example)? else {
        return Err(ConfigError::new("nodes", "cannot be a number in a custom network")
            .remedy(format!("list the switches, as in `nodes = {example}`")));
    };
    if nodes.is_empty() {
        let remedy = format!("give some, as in `{example}`");
        return Err(ConfigError::new("nodes", "is empty").remedy(remedy));
    }
    check_names(nodes)?;
    nodes.iter().try_for_each(|node| node.admit(library))?;
    let mut wiring = Wiring::default();
    for (item, node) in (0..).zip(nodes) {
        node.add_to(&mut wiring, item, library)
            .map_err(|refusal| refusal.under(item).under("nodes"))?;
    }
    renumber(&mut wiring.terminals, nodes)?;
    let placed_wires = wiring.wires.len();
    for (index, link) in spec.links.iter().flatten().enumerate() {
        let wire =
            link.wire(&wiring, library).map_err(|refusal| refusal.under(index).under("links"))?;
        wiring.wires.push(wire);
    }
    wiring.forget_altered_subnetworks(placed_wires);
    Ok(wiring)
}

fn check_names(nodes: &[NodeSpec]) -> Checked<()> {
    let mut items = BTreeMap::new();
    let refusal = |index: usize, message| {
        Err(ConfigError::new(&format!("nodes.{index}.name"), message)
            .remedy("give each node its own name"))
    };
    for (index, NodeSpec { name, .. }) in nodes.iter().enumerate() {
        check_name(&format!("nodes.{index}.name"), name)?;
        if let Some(first) = items.insert(name.as_str(), index) {
            return refusal(index, format!("`{name}` is already the name of node {first}"));
        }
    }
    for (index, NodeSpec { name, network, .. }) in nodes.iter().enumerate() {
        let Some((outer, _)) = name.split_once('.') else { continue };
        if network.is_some() {
            let key = format!("nodes.{index}.name");
            return Err(ConfigError::new(&key, "a placed network's name cannot hold a dot")
                .remedy("use `_` or `-`: a dot leads to the switches inside"));
        }
        if items.get(outer).is_some_and(|&item| nodes[item].network.is_some()) {
            let message = format!("`{name}` would be a name inside the network `{outer}`");
            return refusal(index, message);
        }
    }
    Ok(())
}

/// Gives the terminals the numbers that the nodes list, if they list any.
fn renumber(terminals: &mut Vec<SwitchId>, nodes: &[NodeSpec]) -> Checked<()> {
    let listed = nodes.iter().enumerate().flat_map(|(index, node)| {
        let list = match &node.terminals {
            Some(NumberOrList::List(list)) => &list[..],
            _ => &[],
        };
        list.iter().map(move |number| (index, number.0 as usize))
    });
    let count = terminals.len();
    let some = listed.clone().count();
    if some == 0 {
        return Ok(());
    }
    if some < count {
        return Err(ConfigError::new("nodes", format!("lists {some} of its {count} terminals"))
            .remedy("list the numbers of all of them, or give each node only a count"));
    }
    let mut homes = vec![None; count];
    for ((index, number), &switch) in listed.zip(terminals.iter()) {
        let flaw = match homes.get_mut(number).map(|home| home.replace(switch)) {
            Some(None) => continue,
            Some(Some(_)) => "is listed twice",
            None => "leaves a gap",
        };
        let key = format!("nodes.{index}.terminals");
        return Err(ConfigError::new(&key, format!("terminal {number} {flaw}"))
            .remedy(format!("use each number from 0 to {} once", count - 1)));
    }
    *terminals = homes.into_iter().flatten().collect();
    Ok(())
}

impl NodeSpec {
    fn terminals(&self) -> usize {
        match &self.terminals {
            None => 0,
            Some(NumberOrList::Number(count)) => count.0 as usize,
            Some(NumberOrList::List(numbers)) => numbers.len(),
        }
    }

    /// In the order of the switch's ports, which is that of the terminals' numbers.
    fn terminal_cycles(&self) -> Checked<Vec<u16>> {
        let (count, key) = (self.terminals(), "terminal_cycles");
        let cycles = match &self.terminal_cycles {
            None => return Ok(Vec::new()),
            Some(_) if count == 0 => {
                let message = "the node has no `terminals`";
                return Err(ConfigError::new(key, message).remedy("remove the key"));
            }
            Some(NumberOrList::Number(all)) => return Ok(vec![all.0; count]),
            Some(NumberOrList::List(each)) if each.len() == count => each.iter().map(|it| it.0),
            Some(NumberOrList::List(each)) => {
                let message = format!("has {} items for {count} terminals", each.len());
                return Err(ConfigError::new(key, message)
                    .remedy("give one number, or a list with one for each terminal"));
            }
        };
        let Some(NumberOrList::List(numbers)) = &self.terminals else {
            return Ok(cycles.collect());
        };
        Ok(numbers.iter().map(|it| it.0).zip(cycles).sorted().map(|it| it.1).collect())
    }

    fn admit(&self, library: &Library) -> Checked<()> {
        let (switches, links) = match self.network.as_ref().map(|name| library.subnetwork(name)) {
            Some(inner) => (inner.nodes.len(), inner.terminals.len() + inner.wires.len()),
            None => (1, self.terminals()),
        };
        library.admit("nodes", switches as u64, links as u64)
    }

    fn add_to<'a>(&self, wiring: &mut Wiring<'a>, item: u32, library: &Library<'a>) -> Checked<()> {
        let design = self.switch.as_ref().map(|name| design_named(name, library.designs));
        let (design, first) = (design.transpose()?, wiring.nodes.len() as SwitchId);
        let terminal_cycles = self.terminal_cycles()?;
        let clock = clocks::named(library.document, "clock", &self.clock)?;
        let terminal_link_type =
            link_types::named(library.document, "terminal_link_type", &self.terminal_link_type)?;
        let Some(inner) = self.network.as_ref().map(|name| library.subnetwork(name)) else {
            wiring.add(self.name.clone(), design, Some(item));
            let node = &mut wiring.nodes[first as usize];
            (node.terminal_cycles, node.terminal_link_type) = (terminal_cycles, terminal_link_type);
            node.clock = clock;
            wiring.terminals.extend(repeat_n(first, self.terminals()));
            return Ok(());
        };
        if self.terminals.is_some() {
            return Err(ConfigError::new("terminals", "a placed network brings its own terminals")
                .remedy("remove the key"));
        }
        for node in &inner.nodes {
            let design = node.design.or(design).or(inner.design);
            let clock = node.clock.or(clock).or(inner.clock);
            let terminal_link_type = node.terminal_link_type.or(terminal_link_type);
            wiring.nodes.push(Node { design, clock, terminal_link_type, ..self.copy(node, item)? });
        }
        wiring.subnetworks.extend(inner.subnetworks.iter().map(|placed| Subnetwork {
            graph: placed.graph.clone(),
            first_switch: first + placed.first_switch,
            first_terminal: wiring.terminals.len() as u32 + placed.first_terminal,
        }));
        let generated = inner.subnetworks.first().filter(|_| inner.placements.is_empty());
        wiring.placements.push(Placement {
            name: self.name.clone(),
            switches: first..wiring.nodes.len() as SwitchId,
            generated: generated.map(|it| it.graph.clone()),
            placements: inner.placements.clone(),
        });
        wiring.terminals.extend(inner.terminals.iter().map(|switch| first + switch));
        let moved = |wire: &Wire| Wire { from: first + wire.from, to: first + wire.to, ..*wire };
        wiring.wires.extend(inner.wires.iter().map(moved));
        wiring.places.insert(self.name.clone(), Place::Network(inner.clone(), first));
        Ok(())
    }

    /// One switch of the network that this places.
    fn copy<'a>(&self, node: &Node<'a>, item: u32) -> Checked<Node<'a>> {
        let name = format!("{}.{}", self.name, node.name);
        if name.chars().count() > MAX_NAME_CHARACTERS {
            let message = format!("`{name}` would be over {MAX_NAME_CHARACTERS} characters long");
            let remedy = "use shorter names, or nest less deeply";
            return Err(ConfigError::new("name", message).remedy(remedy));
        }
        Ok(Node { name, item: Some(item), terminal_cycles: node.terminal_cycles.clone(), ..*node })
    }
}

impl LinkSpec {
    fn wire(&self, wiring: &Wiring, library: &Library) -> Checked<Wire> {
        let find = |name: &str, key: &str| wiring.find(name).map_err(|refusal| refusal.under(key));
        let (from, to) = match (self.between.as_deref(), &self.from, &self.to) {
            (Some([a, b]), None, None) => {
                let end = |name, key| find(name, key).map_err(|refusal| refusal.under("between"));
                (end(a, "0")?, end(b, "1")?)
            }
            (None, Some(from), Some(to)) => (find(from, "from")?, find(to, "to")?),
            _ => {
                return Err(ConfigError::new("", "a link needs exactly two ends").remedy(
                    "give `between = [\"a\", \"b\"]` for both ways, or `from` and `to` for one",
                ));
            }
        };
        if from == to {
            let name = &wiring.nodes[from as usize].name;
            return Err(ConfigError::new("", format!("joins `{name}` to itself"))
                .remedy("name two different nodes"));
        }
        let two_way = self.between.is_some();
        let cycles = match &self.cycles {
            None => [0; 2],
            Some(NumberOrList::Number(both)) => [both.0; 2],
            Some(NumberOrList::List(list)) if two_way && list.len() == 2 => [list[0].0, list[1].0],
            Some(NumberOrList::List(_)) => {
                let message = "does not have one item for each direction";
                return Err(ConfigError::new("cycles", message)
                    .remedy("give one number or, with `between`, `[there, back]`"));
            }
        };
        let width = self.width.and_then(|width| NonZeroU16::new(width.0));
        let link_type = link_types::named(library.document, "type", &self.link_type)?;
        let [there, back] =
            cycles.map(|cycles| Overrides { cycles: NonZeroU16::new(cycles), width, link_type });
        Ok(Wire { from, to, there, back: two_way.then_some(back), count: self.count.0 })
    }
}
