//! GraphML, as NetworkX, igraph, Gephi and yEd write it.

use std::num::NonZeroU16;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::drawing::{Drawing, DrawnEdge};
use super::rows::{self, DELAYS};
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::topology::Overrides;

/// An element that is open.
#[derive(Clone, Copy)]
enum Open {
    Graph {
        is_directed: bool,
    },
    Node(usize),
    Edge,
    /// The key that gives the edges' cycles.
    Key,
    DefaultCycles,
    Cycles,
    Other,
}

struct Edge {
    ends: [String; 2],
    is_directed: bool,
    cycles: Option<NonZeroU16>,
    line: u64,
}

/// The key that gives the edges' cycles.
struct Key {
    id: String,
    /// The place of its name in [`DELAYS`], of which the first wins.
    rank: usize,
    default: Option<NonZeroU16>,
}

#[derive(Default)]
struct Document {
    drawing: Drawing,
    /// They may come before their nodes.
    edges: Vec<Edge>,
    key: Option<Key>,
    open: Vec<Open>,
    has_graph: bool,
}

pub fn read(path: &Path, text: &str) -> Result<Drawing> {
    let (mut reader, mut document, mut line) = (Reader::from_str(text), Document::default(), 1);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let start = reader.buffer_position() as usize;
        let taken = match reader.read_event() {
            Ok(Event::Eof) if document.open.is_empty() => return document.finish(path),
            Ok(Event::Eof) => Err(Error::new("the GraphML ends inside an element")),
            Ok(Event::Start(element)) => document.enter(&element, line),
            Ok(Event::End(_)) => Ok(_ = document.open.pop()),
            Ok(Event::Text(text)) => document.take(text.xml10_content().trim()),
            Ok(Event::CData(text)) => document.take(text.xml10_content().trim()),
            Ok(_) => Ok(()),
            Err(cause) => Err(malformed(cause)),
        };
        taken.map_err(|error| error.at_line(path, line))?;
        let passed = &text.as_bytes()[start..reader.buffer_position() as usize];
        line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
    }
}

fn malformed(cause: impl ToString) -> Error {
    Error::new(format!("the GraphML is not well formed: {}", shown(&cause.to_string())))
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    let found = element.try_get_attribute(name).map_err(malformed)?;
    let value = found.map(|it| it.normalized_value(XmlVersion::Explicit1_0));
    Ok(value.transpose().map_err(malformed)?.map(String::from))
}

impl Document {
    fn enter(&mut self, element: &BytesStart, line: u64) -> Result<()> {
        let (tag, get) = (element.local_name().into_inner(), |name| attribute(element, name));
        let need =
            |name| get(name)?.ok_or_else(|| Error::new(format!("the `{tag}` has no `{name}`")));
        let open = match (self.open.last().copied(), tag) {
            (_, "key") if self.open.len() == 1 => {
                let name = get("attr.name")?.unwrap_or_default().to_lowercase();
                let is_of_edges = get("for")?.is_none_or(|it| it == "edge" || it == "all");
                let rank = DELAYS.iter().position(|it| *it == name && is_of_edges);
                match rank.filter(|&rank| self.key.as_ref().is_none_or(|it| rank < it.rank)) {
                    Some(rank) => {
                        self.key = Some(Key { id: need("id")?, rank, default: None });
                        Open::Key
                    }
                    None => Open::Other,
                }
            }
            (Some(Open::Key), "default") => Open::DefaultCycles,
            (parent, "graph") => {
                if let Some(Open::Node(group)) = parent {
                    self.drawing.nodes[group].is_group = true;
                } else if std::mem::replace(&mut self.has_graph, true) {
                    return Err(Error::new("the file has a second graph").remedy("keep one"));
                }
                Open::Graph { is_directed: get("edgedefault")?.is_some_and(|it| it == "directed") }
            }
            (Some(Open::Graph { .. }), "node") => Open::Node(self.drawing.node(&need("id")?)),
            (Some(Open::Graph { is_directed }), "edge") => {
                let is_directed =
                    get("directed")?.map_or(is_directed, |it| it == "true" || it == "1");
                let cycles = self.key.as_ref().and_then(|key| key.default);
                let ends = [need("source")?, need("target")?];
                self.edges.push(Edge { ends, is_directed, cycles, line });
                Open::Edge
            }
            (Some(Open::Graph { .. }), "hyperedge") => {
                return Err(Error::new("a `hyperedge` is no link").remedy("draw a bus as a node"));
            }
            (Some(Open::Edge), "data")
                if Some(&need("key")?) == self.key.as_ref().map(|it| &it.id) =>
            {
                Open::Cycles
            }
            _ => Open::Other,
        };
        self.open.push(open);
        Ok(())
    }

    fn take(&mut self, text: &str) -> Result<()> {
        let cycles = match self.open.last().filter(|_| !text.is_empty()) {
            Some(Open::DefaultCycles) => self.key.as_mut().map(|key| &mut key.default),
            Some(Open::Cycles) => self.edges.last_mut().map(|edge| &mut edge.cycles),
            _ => None,
        };
        if let Some(cycles) = cycles {
            *cycles = Some(rows::cycles(text)?);
        }
        Ok(())
    }

    fn finish(mut self, path: &Path) -> Result<Drawing> {
        for Edge { ends, is_directed, cycles, line } in self.edges {
            let [from, to] = ends.map(|id| {
                let unknown = || Error::new(format!("no `node` has the id `{}`", shown(&id)));
                self.drawing.find(&id).ok_or_else(|| unknown().at_line(path, line))
            });
            let own = [Overrides { cycles, ..Overrides::default() }; 2];
            self.drawing.add(DrawnEdge {
                ends: [from?, to?],
                is_directed,
                own,
                line: Some(line),
            })?;
        }
        Ok(self.drawing)
    }
}
