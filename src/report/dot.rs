//! A network in Graphviz's DOT language.

use std::io::{self, Write};

use itertools::Itertools;

use crate::topology::{End, Graph};

/// Names are only labels, so none can be taken for a keyword or for another node.
fn id(end: End) -> String {
    match end {
        End::Switch(switch, _) => format!("s{switch}"),
        End::Terminal(terminal) => format!("t{terminal}"),
    }
}

/// Graphviz reads escapes and HTML entities in a label.
fn label(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub fn write(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "digraph network {{")?;
    for node in graph.nodes() {
        let shape = if matches!(node, End::Switch(..)) { "box" } else { "plaintext" };
        let (id, label) = (id(node), label(&graph.node_name(node)));
        writeln!(out, "    {id} [label=\"{label}\", shape={shape}];")?;
    }
    for (number, link) in graph.links().iter().enumerate() {
        let is_first_way = link.hop().map_or(matches!(link.to, End::Switch(..)), |(a, b)| a < b);
        if is_first_way || !link.two_way {
            let back = graph.both_ways(number).nth(1).and_then(|it| graph.links()[it].cycles);
            let attributes = [
                link.two_way.then(|| "dir=none".into()),
                link.cycles.map(|cycles| format!("cycles={cycles}")),
                back.filter(|_| back != link.cycles).map(|cycles| format!("back_cycles={cycles}")),
            ];
            let list = attributes.into_iter().flatten().join(", ");
            let style = if list.is_empty() { list } else { format!(" [{list}]") };
            writeln!(out, "    {} -> {}{style};", id(link.from), id(link.to))?;
        }
    }
    writeln!(out, "}}")
}
