//! A network in Graphviz's DOT language.

use std::io::{self, Write};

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
    for link in graph.links() {
        let is_first_way = link.hop().map_or(matches!(link.to, End::Switch(..)), |(a, b)| a < b);
        if is_first_way || !link.two_way {
            let style = if link.two_way { " [dir=none]" } else { "" };
            writeln!(out, "    {} -> {}{style};", id(link.from), id(link.to))?;
        }
    }
    writeln!(out, "}}")
}
