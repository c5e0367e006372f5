//! Routing tables, read off the routing that the model runs.

use std::collections::HashMap;

use bitvec::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::verilog::{GENERATED, Instance, lines, numbers, vector};
use crate::base::{Port, SwitchId, TerminalId, bits_for};
use crate::netlist::Design;
use crate::routing::{Position, Route, Selection};
use crate::topology::End;

pub const PACKAGE: &str = "flitwise_routes";
/// Of VCs x keys, each of which is one question to the routing.
const MAX_ENTRIES: u64 = 1 << 27;

/// For each output and then each channel, a bit for each key whose packets may take it.
type Table = BitVec;

pub struct Routes {
    keys: Keys,
    /// For each value of the class's pins, the channels on which it may leave a terminal. Empty if
    /// all may take any.
    entry_channels: Vec<u64>,
    switches: Vec<SwitchRoutes>,
    /// Under lookahead routing: for each switch, and then each terminal, the routes beyond its outputs.
    next_routes: Vec<Table>,
}

/// The values of the header's fields that a routing reads. A key is `{class, via, destination}`.
#[derive(Debug, Clone, Copy)]
struct Keys {
    classes: u32,
    vias: u32,
    terminals: u32,
}

/// Input VCs that route alike share a table, so a mesh's switch has only one.
struct SwitchRoutes {
    /// The name of its tables in the package.
    constant: String,
    outputs: usize,
    tables: Vec<Table>,
    /// For each input VC, the place in `tables` of its routes, and of its alternatives if it has any.
    of_vcs: Vec<u32>,
    alternatives: Vec<u32>,
}

impl Keys {
    fn new(design: &Design) -> Self {
        let bands = &design.routes.class_channels;
        let reads_class = bands.iter().any(|band| *band != bands[0]);
        let classes = if reads_class { u32::from(design.last_class()) + 1 } else { 1 };
        Self { classes, vias: design.routing.vias(), terminals: design.terminals() }
    }

    /// How many numbers a field of some `values` spans, with the fields below it.
    fn span(values: u32, below: u64) -> u64 {
        if values > 1 { u64::from(values) << bits_for(below as usize).max(1) } else { below }
    }

    fn addresses(self) -> u64 {
        Self::span(self.vias, self.terminals.into())
    }

    fn count(self) -> u64 {
        Self::span(self.classes, self.addresses())
    }

    /// Each key that a packet can have, with its header.
    fn headers(self) -> impl Iterator<Item = (usize, Header)> {
        let via_at = bits_for(self.terminals as usize).max(1);
        let class_at = via_at + bits_for(self.vias as usize);
        let header = move |key: u32| Header {
            destination: key % (1 << via_at),
            via: key % (1 << class_at) / (1 << via_at),
            class: (key >> class_at) as u8,
            ..Header::default()
        };
        let headers = (0..self.count() as u32).map(header).enumerate();
        headers.filter(move |(_, it)| it.destination < self.terminals && it.via < self.vias)
    }
}

impl Routes {
    pub fn check(design: &Design) -> Result<()> {
        if matches!(design.routing.selection(), Selection::ShortestQueue { .. }) {
            return Err(no_twin(design, "it weighs the length of each way by its queue"));
        }
        if design.flit_format().route > 0 && design.routing.selection() != Selection::Oblivious {
            return Err(no_twin(design, "a lookahead header would carry its alternatives"));
        }
        let channels = |switch| u64::from(design.switch_design(switch).channels());
        let vcs = |switch| design.graph.inputs(switch).len() as u64 * channels(switch);
        let vcs: u64 = (0..design.graph.switches()).map(vcs).sum();
        let entries = vcs.saturating_mul(Keys::new(design).count());
        if entries <= MAX_ENTRIES {
            return Ok(());
        }
        let message = format!(
            "the twin's routing tables would have {entries} entries, and the limit is {MAX_ENTRIES}"
        );
        Err(Error::new(message).remedy("write the twin of a smaller network of the same switches"))
    }

    pub fn new(design: &Design, names: &[String]) -> Result<Self> {
        let keys = Keys::new(design);
        let switches = (0..).zip(names).map(|(id, name)| SwitchRoutes::new(design, keys, id, name));
        let switches = switches.collect::<Result<_>>()?;
        let mut entry_channels = design.routes.entry_channels();
        if let Some(&last) = entry_channels.last() {
            entry_channels.resize(1 << design.flit_format().class.max(1), last);
        }
        let looks_ahead = |_: &End| design.flit_format().route > 0;
        let next_routes =
            design.graph.nodes().filter(looks_ahead).map(|it| next_routes(design, keys, it));
        Ok(Self { keys, entry_channels, switches, next_routes: next_routes.collect() })
    }

    /// The values of `{via, destination}`.
    pub fn addresses(&self) -> u32 {
        self.keys.addresses() as u32
    }

    /// Only an input-buffered switch can have channels for each class, or alternatives.
    pub fn give_to(&self, switch: SwitchId, instance: Instance) -> Instance {
        let routes = &self.switches[switch as usize];
        let adapts = !routes.alternatives.is_empty();
        let instance = match self.next_routes.is_empty() {
            true => instance,
            false => instance
                .inherit(&["ROUTE_AT", "ROUTE_BITS"])
                .set("NEXT_ROUTES", next_constant(switch as usize)),
        };
        instance
            .set("TABLES", routes.tables.len())
            .set("ROUTES", format!("{PACKAGE}::{}", routes.constant))
            .set("LANE_TABLES", numbers(routes.of_vcs.iter().copied()))
            .set_if(self.keys.classes > 1, "KEYS", self.keys.count())
            .set_if(adapts, "ADAPTIVE", 1)
            .set_if(adapts, "LANE_ALTERNATIVES", numbers(routes.alternatives.iter().copied()))
    }

    pub fn give_to_interface(
        &self,
        terminal: TerminalId,
        channels: u8,
        instance: Instance,
    ) -> Instance {
        let (looks_ahead, node) =
            (!self.next_routes.is_empty(), self.switches.len() + terminal as usize);
        let instance = (instance.set_if(looks_ahead, "KEYS", self.keys.count())).set_if(
            looks_ahead,
            "NEXT_ROUTES",
            next_constant(node),
        );
        let masks = self.entry_channels.iter().map(|mask| format!("{channels}'b{mask:b}"));
        match masks.len() {
            0 => instance,
            classes => instance.set("CLASSES", classes).set("CLASS_CHANNELS", vector(masks)),
        }
    }

    pub fn package(&self) -> String {
        let mut text = format!(
            "{GENERATED}\n//\n\
             // Each switch's routing tables. A row has a bit for each key, with key 0 on the right, which is\n\
             // set if its packets may take that output or virtual channel. A key is a packet's destination,\n\
             // or {{class, via, destination}} if the routing reads those.\n\
             package {PACKAGE};\n"
        );
        for switch in &self.switches {
            let bits: usize = switch.tables.iter().map(|table| table.len()).sum();
            text += &format!("  localparam logic [{}:0] {} = {{\n", bits - 1, switch.constant);
            for (number, table) in switch.tables.iter().enumerate().rev() {
                for (index, row) in table.chunks(self.keys.count() as usize).enumerate().rev() {
                    let comma = if (number, index) == (0, 0) { ' ' } else { ',' };
                    let what = match index.checked_sub(switch.outputs) {
                        Some(channel) => format!("channel {channel}"),
                        None => format!("output {index}"),
                    };
                    text += &format!("    {}{comma}  // table {number}, {what}\n", literal(row));
                }
            }
            text += "  };\n";
        }
        for (node, table) in self.next_routes.iter().enumerate() {
            let rows = table.chunks(self.keys.count() as usize).rev().map(literal);
            let (last, rows) = (table.len() - 1, lines(4, rows));
            text +=
                &format!("  localparam logic [{last}:0] NEXT_ROUTES{node} = {{\n{rows}\n  }};\n");
        }
        text + "endpackage\n"
    }
}

impl SwitchRoutes {
    fn new(design: &Design, keys: Keys, switch: SwitchId, name: &str) -> Result<Self> {
        let (routing, outputs) = (&design.routing, design.graph.outputs(switch).len());
        let (channels, row_bits) = (design.switch_design(switch).channels(), keys.count() as usize);
        let (mut tables, mut known) = (Vec::new(), HashMap::new());
        let mut table_of = |ways: Vec<(usize, Route)>| {
            let ways = ways.into_iter().filter(|(_, way)| way.output != Route::NOWHERE);
            let ways = ways.map(|(key, way)| (key, way.output, way.channels & low_bits(channels)));
            *known.entry(ways.collect::<Vec<_>>()).or_insert_with_key(|ways| {
                let mut table = bitvec![0; (outputs + usize::from(channels)) * row_bits];
                for &(key, output, allowed) in ways {
                    for row in ones(allowed).map(|it| outputs + it).chain([output.into()]) {
                        table.set(row * row_bits + key, true);
                    }
                }
                tables.push(table);
                tables.len() as u32 - 1
            })
        };
        let (mut of_vcs, mut alternatives) = (Vec::new(), Vec::new());
        for input in 0..design.graph.inputs(switch).len() as Port {
            for at in (0..channels).map(|channel| Position { switch, input, channel }) {
                let routes = keys.headers().map(|(key, it)| (key, routing.route(at, &it)));
                of_vcs.push(table_of(routes.collect()));
                if routing.selection() != Selection::Oblivious {
                    alternatives.push(table_of(alternatives_at(design, keys, at)?));
                }
            }
        }
        let constant = format!("{}_ROUTES", name.to_uppercase());
        Ok(Self { constant, outputs, tables, of_vcs, alternatives })
    }
}

fn next_constant(node: usize) -> String {
    format!("{PACKAGE}::NEXT_ROUTES{node}")
}

/// For each output of a switch or terminal, each VC and each bit of the next switch's output, a row.
fn next_routes(design: &Design, keys: Keys, node: End) -> Table {
    let (graph, row_bits, bits) =
        (&design.graph, keys.count() as usize, design.flit_format().route as usize);
    let (links, channels) = match node {
        End::Switch(switch, _) => (graph.outputs(switch), design.switch_design(switch).channels()),
        End::Terminal(_) => {
            let link = graph.leaving(node);
            (link..link + 1, design.link_plan(link).link.channels)
        }
    };
    let mut table = bitvec![0; links.len() * usize::from(channels) * bits * row_bits];
    let ways = links.flat_map(|link| (0..channels).map(move |channel| (link, channel)));
    for ((link, channel), rows) in ways.zip(table.chunks_mut(bits * row_bits)) {
        let End::Switch(switch, input) = graph.links()[link].to else { continue };
        let channel = channel.min(design.link_plan(link).link.channels - 1);
        for (key, header) in keys.headers() {
            let output = design.routing.route(Position { switch, input, channel }, &header).output;
            let set = ones(output.into()).filter(|_| output != Route::NOWHERE);
            set.for_each(|bit| rows.set(bit * row_bits + key, true));
        }
    }
    table
}

/// A table has one set of channels for each key, and the selector takes the lowest of equal outputs.
fn alternatives_at(design: &Design, keys: Keys, at: Position) -> Result<Vec<(usize, Route)>> {
    let mut all = Vec::new();
    for (key, header) in keys.headers() {
        let ways = design.routing.alternatives(at, &header).into_iter().map(|it| it.route);
        if !ways.clone().is_sorted_by(|a, b| a.output < b.output && a.channels == b.channels) {
            return Err(no_twin(design, "its alternatives differ in more than their outputs"));
        }
        all.extend(ways.map(|way| (key, way)));
    }
    Ok(all)
}

fn no_twin(design: &Design, reason: &str) -> Error {
    let message = format!("`{}` has no twin, as {reason}", design.routes.name);
    Error::new(message).at("network.routing").remedy("docs/rtl.md lists what has a twin")
}

/// In binary while that is short enough to read.
fn literal(row: &BitSlice) -> String {
    let (base, digit_bits) = if row.len() <= 64 { ('b', 1) } else { ('h', 4) };
    let digits = row.chunks(digit_bits).rev().map(|bits| format!("{:x}", bits.load_le::<u8>()));
    format!("{}'{base}{}", row.len(), digits.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_the_header_fields_side_by_side() {
        let keys = Keys { classes: 2, vias: 3, terminals: 5 };
        assert_eq!((keys.addresses(), keys.count(), keys.headers().count()), (24, 64, 30));
        let last = Header { class: 1, via: 2, destination: 4, ..Header::default() };
        assert_eq!(keys.headers().last(), Some((32 + 2 * 8 + 4, last)));
    }

    #[test]
    fn a_row_has_terminal_zero_on_the_right() {
        assert_eq!(literal(bits![1, 1, 0]), "3'b011");
        let mut row = bitvec![0; 66];
        row.set(1, true);
        row.set(64, true);
        assert_eq!(literal(&row), "66'h10000000000000002");
    }
}
