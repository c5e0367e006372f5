//! A network read from a file that has a link on each line, or is in DOT or GraphML.

mod counts;
mod dot;
mod drawing;
mod graphml;
mod rows;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::repeat_n;
use std::num::NonZeroU16;
use std::path::Path;

use super::hierarchy::Library;
use super::wiring::{Place, Wire, Wiring};
use super::{NetworkSpec, regular};
use crate::base::SwitchId;
use crate::base::error::{Error, Result};
use crate::base::foreign::{self, Role};
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::names::{Item, Items, beginning_with, range};
use crate::config::values::{check_name, required};
use crate::topology::digraph::{Digraph, Search};
use crate::topology::{Overrides, Shape};

/// One line of the file.
struct Row {
    ends: [String; 2],
    cycles: Option<NonZeroU16>,
    line: u64,
}

/// A link in a file of any format.
struct Edge {
    ends: [SwitchId; 2],
    there: Overrides,
    back: Option<Overrides>,
    /// Whether an edge that reverses it is its way back, and no link of its own.
    has_reverse: bool,
    line: Option<u64>,
}

/// `table` is the key of the network's own table.
pub fn wiring<'a>(
    spec: &NetworkSpec,
    library: &Library<'a>,
    table: &[&str],
) -> Checked<Wiring<'a>> {
    required(&spec.file, "file", "\"links.csv\"")?;
    let each = regular::concentration(spec, &Shape::Irregular)?.on_each_switch();
    let (path, text) = library.document.edge_list(table);
    let in_file =
        |error: Error| ConfigError { key: vec!["file".into()], error: error.in_file(path) };
    let mut wiring = read(path, text, spec.one_way).map_err(in_file)?;
    let switches = wiring.nodes.len() as u64;
    if !wiring.terminals.is_empty() && spec.terminals_on.is_none() && spec.concentration.is_none() {
        if !wiring.exits.is_empty() && table != ["network"] {
            return Err(ConfigError::new("file", "a one-way multistage network cannot be placed"));
        }
        library.admit("file", switches, (wiring.wires.len() + wiring.terminals.len()) as u64)?;
        return Ok(wiring);
    }
    (wiring.terminals, wiring.exits) = Default::default();
    wiring.nodes.iter_mut().for_each(|node| node.terminal_cycles.clear());
    let homes = match &spec.terminals_on {
        None => (0..switches as SwitchId).collect(),
        Some(list) => switches_in(list, &wiring).map_err(|it| it.under("terminals_on"))?,
    };
    library.admit("file", switches, wiring.wires.len() as u64 + homes.len() as u64 * each)?;
    wiring.terminals.extend(homes.into_iter().flat_map(|it| repeat_n(it, each as usize)));
    Ok(wiring)
}

/// In the order of their numbers.
fn switches_in(list: &Items, wiring: &Wiring) -> Checked<BTreeSet<SwitchId>> {
    let numbered =
        |it: u32| wiring.find(&it.to_string()).or_else(|_| wiring.find(&format!("s{it}")));
    let named = |name: &str| match (
        wiring.places.contains_key(name),
        range(name),
        name.strip_suffix('*'),
    ) {
        (false, Some(numbers), _) => numbers.map(numbered).collect(),
        (false, _, Some(start)) => {
            let switch =
                |place: &Place| if let Place::Switch(it) = place { Some(*it) } else { None };
            Ok(beginning_with(&wiring.places, start).filter_map(switch).collect())
        }
        _ => wiring.find(name).map(|it| vec![it]),
    };
    let mut switches = BTreeSet::new();
    for (index, item) in list.items.iter().enumerate() {
        let found: Checked<Vec<_>> = match item {
            &Item::Number(number) => numbered(number).map(|it| vec![it]),
            Item::Name(name) => named(name),
        };
        let found = found.map_err(|refusal| list.blame(index, refusal))?;
        if found.is_empty() {
            return Err(list.blame(index, ConfigError::new("", "names no switch of the file")));
        }
        switches.extend(found);
    }
    Ok(switches)
}

fn read<'a>(path: &Path, text: &str, one_way: Option<bool>) -> Result<Wiring<'a>> {
    if foreign::is_graphml(text) {
        return graphml::read(path, text)?.wiring(path, one_way);
    }
    if foreign::is_dot(text) {
        return dot::read(path, text)?.wiring(path, one_way);
    }
    foreign::refuse_text(text.as_bytes(), Role::Network)?;
    foreign::refuse_json(text.as_bytes(), Role::Network)?;
    let rows = rows::read(path, text)?;
    if rows.is_empty() {
        return Err(Error::new("the file lists no links").in_file(path).remedy(rows::FORM));
    }
    let (names, ends) = number(path, &rows)?;
    let edge = |(row, ends): (&Row, _)| {
        let there = Overrides { cycles: row.cycles, ..Overrides::default() };
        let back = (one_way != Some(true)).then_some(there);
        Edge { ends, there, back, has_reverse: true, line: Some(row.line) }
    };
    join(path, names, &rows.iter().zip(ends).map(edge).collect::<Vec<_>>())
}

/// The switches and their links, without terminals.
fn join<'a>(path: &Path, names: Vec<String>, edges: &[Edge]) -> Result<Wiring<'a>> {
    let locate = |error: Error, edge: Option<&Edge>| match edge.and_then(|it| it.line) {
        Some(line) => error.at_line(path, line),
        None => error,
    };
    let mut wiring = Wiring::default();
    names.into_iter().for_each(|name| wiring.add(name, None, None));
    // The wires whose other direction has no edge yet.
    let mut unanswered = BTreeMap::<_, VecDeque<usize>>::new();
    for edge @ &Edge { ends: [from, to], there, back, has_reverse, .. } in edges {
        if from == to {
            let name = shown(&wiring.nodes[from as usize].name);
            let error = Error::new(format!("the link joins `{name}` to itself"));
            return Err(locate(error.remedy("remove it"), Some(edge)));
        }
        let reversed = unanswered.get_mut(&(to, from)).filter(|_| has_reverse);
        if let Some(wire) = reversed.and_then(VecDeque::pop_front) {
            wiring.wires[wire].back = Some(there);
            continue;
        }
        if has_reverse {
            unanswered.entry((from, to)).or_default().push_back(wiring.wires.len());
        }
        wiring.wires.push(Wire { from, to, there, back, count: 1 });
    }
    // A part that no link joins to the rest, in either direction, is most likely a title.
    let arcs =
        edges.iter().flat_map(|&Edge { ends: [from, to], .. }| [(from, to, 0), (to, from, 0)]);
    let graph = Digraph::new(wiring.nodes.len(), arcs);
    let mut search = Search::new(&graph);
    search.run(&graph, 0);
    let edge = edges.iter().find(|it| !search.has_reached(it.ends[0]));
    let lone = || (0..wiring.nodes.len() as SwitchId).find(|&it| !search.has_reached(it));
    let Some(apart) = edge.map(|it| it.ends[0]).or_else(lone) else { return Ok(wiring) };
    let [from, to] = [0, apart].map(|node| shown(&wiring.nodes[node as usize].name));
    let error = Error::new(format!("no path leads from `{from}` to `{to}`"))
        .remedy("add a link, or remove what is none; in a list, start a title or header with `#`");
    Err(locate(error, edge))
}

/// The switches' names in the order of their numbers, and those numbers for the ends of each row.
/// Switches that the file numbers keep that order, and named ones take the order of first mention.
fn number(path: &Path, rows: &[Row]) -> Result<(Vec<String>, Vec<[SwitchId; 2]>)> {
    let numbers = |row: &Row| Some([rows::whole(&row.ends[0])?, rows::whole(&row.ends[1])?]);
    if let Some(ends) = rows.iter().map(numbers).collect::<Option<Vec<_>>>() {
        let mut used = ends.concat();
        used.sort_unstable();
        used.dedup();
        let place = |end| used.partition_point(|&other| other < end) as SwitchId;
        let names = used.iter().map(|number| format!("s{number}")).collect();
        return Ok((names, ends.iter().map(|ends| ends.map(place)).collect()));
    }
    let (mut names, mut known) = (Vec::<String>::new(), BTreeMap::new());
    let mut number = |name: &String| {
        check_name("", name).map_err(|refusal| refusal.error)?;
        let likeness = name.trim_end_matches(['.', ',', ';']).to_lowercase();
        let number = *known.entry(likeness).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        });
        if names[number] != *name {
            let (name, other) = (shown(name), shown(&names[number]));
            return Err(Error::new(format!("`{name}` and `{other}` may be one switch or two"))
                .remedy("spell them alike, or make them differ more plainly"));
        }
        Ok(number as SwitchId)
    };
    let ends = rows.iter().map(|row| {
        let [from, to] = row.ends.each_ref().map(&mut number);
        from.and_then(|from| Ok([from, to?])).map_err(|error| error.at_line(path, row.line))
    });
    let ends = ends.collect::<Result<_>>()?;
    Ok((names, ends))
}
