//! A network read from a file that has a link on each line.

mod counts;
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
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::names::{Item, Items, beginning_with, range};
use crate::config::values::{check_name, required};
use crate::topology::digraph::{Digraph, Search};
use crate::topology::{Own, Shape};

/// One line of the file.
struct Row {
    ends: [String; 2],
    cycles: Option<NonZeroU16>,
    line: u64,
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
    let in_file = |error| ConfigError { key: vec!["file".into()], error };
    let mut wiring = read(path, text, spec.one_way == Some(true)).map_err(in_file)?;
    let switches = wiring.nodes.len() as u64;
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

fn read<'a>(path: &Path, text: &str, one_way: bool) -> Result<Wiring<'a>> {
    let rows = rows::read(path, text)?;
    if rows.is_empty() {
        return Err(Error::new("the file lists no links").in_file(path).remedy(rows::FORM));
    }
    let (names, ends) = number(path, &rows)?;
    let mut wiring = Wiring::default();
    names.into_iter().for_each(|name| wiring.add(name, None, None));
    // The wires whose other direction has no row yet.
    let mut unanswered = BTreeMap::<_, VecDeque<usize>>::new();
    for (row, &[from, to]) in rows.iter().zip(&ends) {
        if from == to {
            let error = Error::new(format!("the link joins `{}` to itself", shown(&row.ends[0])));
            return Err(error.at_line(path, row.line).remedy("remove the line"));
        }
        let own = Own { cycles: row.cycles, ..Own::default() };
        if let Some(wire) = unanswered.get_mut(&(to, from)).and_then(VecDeque::pop_front) {
            wiring.wires[wire].back = Some(own);
        } else {
            unanswered.entry((from, to)).or_default().push_back(wiring.wires.len());
            let back = (!one_way).then_some(own);
            wiring.wires.push(Wire { from, to, there: own, back, count: 1 });
        }
    }
    // A part that no link joins to the rest, in either direction, is most likely a title.
    let arcs = ends.iter().flat_map(|&[from, to]| [(from, to, 0), (to, from, 0)]);
    let graph = Digraph::new(wiring.nodes.len(), arcs);
    let mut search = Search::new(&graph);
    search.run(&graph, 0);
    let Some(row) = ends.iter().position(|it| !search.has_reached(it[0])) else {
        return Ok(wiring);
    };
    let [from, to] = [0, ends[row][0]].map(|node| shown(&wiring.nodes[node as usize].name));
    Err(Error::new(format!("no path leads from `{from}` to `{to}`"))
        .at_line(path, rows[row].line)
        .remedy("add a link, or start with `#` any line that is none, such as a title or header"))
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
