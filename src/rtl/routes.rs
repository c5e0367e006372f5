//! Routing tables, read off the routing that the model runs.

use std::collections::HashMap;

use bitvec::prelude::*;

use super::verilog::GENERATED;
use crate::base::error::{Error, Result};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::netlist::Design;
use crate::routing::Position;

pub const PACKAGE: &str = "flitwise_routes";
/// Of lanes x terminals, each of which is one question to the routing.
const MAX_ENTRIES: u64 = 1 << 27;

/// For each output and then each channel, a bit for each terminal whose packets may take it.
type Table = BitVec;

pub struct Routes {
    terminals: usize,
    pub switches: Vec<SwitchRoutes>,
}

/// Lanes that route alike share a table, so a mesh's switch has only one.
pub struct SwitchRoutes {
    name: String,
    outputs: usize,
    pub tables: Vec<Table>,
    /// For each lane, its place in `tables`.
    pub lanes: Vec<u32>,
}

impl Routes {
    pub fn check_size(design: &Design) -> Result<()> {
        let lanes = |switch| {
            design.graph.inputs(switch).len() as u64
                * u64::from(design.switch_design(switch).channels())
        };
        let lanes: u64 = (0..design.graph.switches()).map(lanes).sum();
        let entries = lanes.saturating_mul(design.terminals().into());
        if entries <= MAX_ENTRIES {
            return Ok(());
        }
        let message = format!(
            "the twin's routing tables would have {entries} entries, and the limit is {MAX_ENTRIES}"
        );
        Err(Error::new(message).remedy("write the twin of a smaller network of the same switches"))
    }

    pub fn new(design: &Design, names: &[String]) -> Self {
        let switches = (0..).zip(names).map(|(id, name)| SwitchRoutes::new(design, id, name));
        Self { terminals: design.terminals() as usize, switches: switches.collect() }
    }

    pub fn package(&self) -> String {
        let mut text = format!(
            "{GENERATED}\n//\n// Each switch's routing tables. A row has a bit for each terminal, with terminal 0 on the\n\
             // right, which is set if its packets may take that output or virtual channel.\n\
             package {PACKAGE};\n"
        );
        for switch in &self.switches {
            let bits: usize = switch.tables.iter().map(|table| table.len()).sum();
            text += &format!("  localparam logic [{}:0] {} = {{\n", bits - 1, switch.constant());
            for (number, table) in switch.tables.iter().enumerate().rev() {
                for (index, row) in table.chunks(self.terminals).enumerate().rev() {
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
        text + "endpackage\n"
    }
}

impl SwitchRoutes {
    fn new(design: &Design, switch: SwitchId, name: &str) -> Self {
        let (terminals, outputs) =
            (design.terminals() as usize, design.graph.outputs(switch).len());
        let channels = design.switch_design(switch).channels();
        let mut routes = Self { name: name.into(), outputs, tables: Vec::new(), lanes: Vec::new() };
        let mut known = HashMap::new();
        for input in 0..design.graph.inputs(switch).len() as Port {
            for channel in 0..channels {
                let route = |destination| {
                    let header = Header { destination, ..Header::default() };
                    let route = design.routing.route(Position { switch, input, channel }, &header);
                    (usize::from(route.output), route.channels & low_bits(channels))
                };
                let answers: Vec<_> = (0..design.terminals()).map(route).collect();
                let place = known.entry(answers).or_insert_with_key(|answers| {
                    let mut table = bitvec![0; (outputs + usize::from(channels)) * terminals];
                    for (terminal, &(output, allowed)) in answers.iter().enumerate() {
                        for row in ones(allowed).map(|channel| outputs + channel).chain([output]) {
                            table.set(row * terminals + terminal, true);
                        }
                    }
                    routes.tables.push(table);
                    routes.tables.len() as u32 - 1
                });
                routes.lanes.push(*place);
            }
        }
        routes
    }

    /// The name of its tables in the package.
    pub fn constant(&self) -> String {
        format!("{}_ROUTES", self.name.to_uppercase())
    }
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
    fn a_row_has_terminal_zero_on_the_right() {
        assert_eq!(literal(bits![1, 1, 0]), "3'b011");
        let mut row = bitvec![0; 66];
        row.set(1, true);
        row.set(64, true);
        assert_eq!(literal(&row), "66'h10000000000000002");
    }
}
