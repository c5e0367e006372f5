//! Graphviz's DOT language.

use std::path::Path;

use graphviz_rust::dot_structures::{Attribute, EdgeTy, Graph, GraphAttributes, Id, Stmt, Vertex};
use itertools::Itertools;

use super::drawing::{Drawing, DrawnEdge};
use super::rows;
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::topology::Overrides;

/// The parser recurses, and on an error tries each level twice.
const MAX_DEPTH: usize = 8;
const KEYWORDS: [&str; 6] = ["strict", "graph", "digraph", "subgraph", "node", "edge"];

pub fn read(path: &Path, text: &str) -> Result<Drawing> {
    let graph = graphviz_rust::parse(&normalized(text)?).map_err(|report| {
        let error =
            Error::new("the DOT here cannot be read").remedy("check it with Graphviz's `dot`");
        let place = report.split_once("--> ").and_then(|it| it.1.split_once(':'));
        match place.and_then(|it| it.0.parse::<u64>().ok()) {
            Some(line) => error.at_line(path, line),
            None => error,
        }
    })?;
    let is_directed = matches!(graph, Graph::DiGraph { .. });
    let (Graph::Graph { strict, stmts, .. } | Graph::DiGraph { strict, stmts, .. }) = graph;
    let mut drawing = Drawing::default();
    walk(&stmts, Style { is_directed, ..Style::default() }, &mut drawing)?;
    if strict {
        drawing.drop_repeats();
    }
    Ok(drawing)
}

/// The same lines in the part of the language that the parser knows. That lacks subgraphs without
/// the keyword or at the start of an edge, keywords in capitals, and many unquoted names.
fn normalized(text: &str) -> Result<String> {
    let (mut plain, mut rest, mut depth, mut last) = (String::new(), text, 0usize, ["", ""]);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        let is = |token: &str, keyword| token.eq_ignore_ascii_case(keyword);
        let is_headed = last.iter().any(|it| is(it, "subgraph")) && last[1] != "{";
        if token == "{" && depth > 0 && !is_headed || is(token, "subgraph") {
            // An edge from the empty name is none.
            plain +=
                if ["--", "->"].contains(&last[1]) { " subgraph " } else { " \"\" -- subgraph " };
        }
        depth = (depth + usize::from(token == "{")).saturating_sub(usize::from(token == "}"));
        if depth > MAX_DEPTH + 1 {
            return Err(Error::new(format!("subgraphs are nested more than {MAX_DEPTH} deep")));
        }
        match token.as_bytes() {
            [b'/', b'/' | b'*', ..] | [b'#' | b' ' | b'\t' | b'\r' | b'\n', ..] => {
                plain.extend(token.matches('\n').chain([" "]));
                continue;
            }
            _ if is(token, "subgraph") => {}
            _ if KEYWORDS.iter().any(|it| is(token, it)) => plain += &token.to_lowercase(),
            [b'<', ..] => plain += &format!("\"{}\"", token.replace(['"', '\\'], "")),
            _ if token.starts_with(is_in_name) => plain += &format!("\"{token}\""),
            [b'-', b'0'..=b'9' | b'.', ..] => plain += &format!("\"{token}\""),
            _ => plain += token,
        }
        last = [last[1], token];
    }
    Ok(plain)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || !c.is_ascii()
}

/// One that is never closed takes all the rest.
fn token_length(text: &str) -> usize {
    let through =
        |skipped: usize, end: &str| text[skipped..].find(end).map(|it| skipped + it + end.len());
    let (mut is_escaped, mut open) = (true, 0);
    let closes_quote = |byte| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    let closes_html = |byte| {
        open += i64::from(byte == b'<') - i64::from(byte == b'>');
        open == 0
    };
    let length = match text.as_bytes() {
        [b'/', b'*', ..] => through(2, "*/"),
        [b'/', b'/', ..] | [b'#', ..] => through(1, "\n"),
        [b'"', ..] => text.bytes().position(closes_quote).map(|it| it + 1),
        [b'<', ..] => text.bytes().position(closes_html).map(|it| it + 1),
        [b'-', b'-' | b'>', ..] => Some(2),
        [b'-', ..] => text[1..].find(|c| !is_in_name(c)).map(|it| it + 1),
        _ => text.find(|c| !is_in_name(c)).map(|it| it.max(1)),
    };
    length.unwrap_or(text.len())
}

fn text_of(id: &Id) -> String {
    let (Id::Html(text) | Id::Escaped(text) | Id::Plain(text) | Id::Anonymous(text)) = id;
    let inner = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text);
    let parts = inner.split("\\\\").map(|it| it.replace("\\\"", "\"").replace("\\\n", ""));
    parts.collect_vec().join("\\").replace("&amp;", "&")
}

/// What an edge's attributes say, over the defaults of its subgraph.
#[derive(Clone, Copy, Default)]
struct Style {
    is_directed: bool,
    is_backwards: bool,
    there: Overrides,
    back: Overrides,
}

impl Style {
    fn with(mut self, attributes: &[Attribute]) -> Result<Self> {
        for Attribute(key, value) in attributes {
            let (key, value) = (text_of(key).to_lowercase(), text_of(value));
            let (own, key) = match key.strip_prefix("back_") {
                Some(key) => (&mut self.back, key),
                None => (&mut self.there, &*key),
            };
            match key {
                "cycles" | "latency" | "delay" => own.cycles = Some(rows::cycles(&value)?),
                "dir" if ["forward", "back", "both", "none"].contains(&&*value) => {
                    self.is_backwards = value == "back";
                    self.is_directed = self.is_backwards || value == "forward";
                }
                "dir" => {
                    return Err(Error::new(format!(
                        "an edge's `dir` cannot be `{}`",
                        shown(&value)
                    ))
                    .remedy("give `forward`, `back`, `both` or `none`"));
                }
                _ => {}
            }
        }
        Ok(self)
    }

    fn edge(self, from: usize, to: usize) -> DrawnEdge {
        let ends = if self.is_backwards { [to, from] } else { [from, to] };
        let back = Overrides { cycles: self.back.cycles.or(self.there.cycles), ..self.back };
        DrawnEdge { ends, is_directed: self.is_directed, own: [self.there, back], line: None }
    }
}

/// Gives the nodes that the statements name.
fn walk(statements: &[Stmt], mut usual: Style, drawing: &mut Drawing) -> Result<Vec<usize>> {
    let mut named = Vec::new();
    for statement in statements {
        match statement {
            Stmt::Node(node) => {
                let place = drawing.node(&text_of(&node.id.0));
                for label in node.attributes.iter().filter(|it| text_of(&it.0) == "label") {
                    drawing.nodes[place].label = Some(text_of(&label.1));
                }
                named.push(place);
            }
            Stmt::Subgraph(inner) => named.extend(walk(&inner.stmts, usual, drawing)?),
            Stmt::GAttribute(GraphAttributes::Edge(attributes)) => {
                usual = usual.with(attributes)?
            }
            Stmt::GAttribute(_) | Stmt::Attribute(_) => {}
            Stmt::Edge(edge) => {
                let (style, mut before) = (usual.with(&edge.attributes)?, Vec::new());
                let chain = match &edge.ty {
                    EdgeTy::Pair(from, to) => vec![from, to],
                    EdgeTy::Chain(chain) => chain.iter().collect(),
                };
                for vertex in chain {
                    let nodes = match vertex {
                        Vertex::N(node) if text_of(&node.0).is_empty() => Vec::new(),
                        Vertex::N(node) => vec![drawing.node(&text_of(&node.0))],
                        Vertex::S(inner) => walk(&inner.stmts, usual, drawing)?,
                    };
                    for (&from, &to) in before.iter().cartesian_product(&nodes) {
                        drawing.add(style.edge(from, to))?;
                    }
                    named.extend(&nodes);
                    before = nodes;
                }
            }
        }
    }
    Ok(named.into_iter().unique().collect())
}
