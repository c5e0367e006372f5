//! Synthesizes the twin in Yosys, and sets what that finds beside the bill.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Twin;
use super::network::PART_MODULE;
use super::tool::{YOSYS, output_of, scratch};
use crate::base::error::{Error, Result};
use crate::base::output::cannot_write;
use crate::cost::{Bill, Size};
use crate::netlist::Design;
use crate::topology::End;

pub(super) const TO_GATES: &str = "synth -flatten -nordff -nofsm -noabc -top TOP; dffunmap";
/// Leaves only NANDs, NORs, inverters and plain flip-flops, whose transistors `stat` knows. Newer
/// versions also leave a `$scopeinfo` for each module that they flatten, which is no hardware.
const SCRIPT: &str =
    "abc -g cmos2; opt_clean; delete t:$scopeinfo; stat -json -tech cmos; ltp -noff";
pub(super) const FLIP_FLOP: &str = "$_DFF_P_";
const GATES: [&str; 4] = ["$_NAND_", "$_NOR_", "$_NOT_", "$_BUF_"];
const TRANSISTORS_IN_A_GATE: f64 = 4.0;

#[derive(Debug, Clone, Serialize)]
pub struct Synthesis {
    /// Each is the bill's over Yosys's.
    pub storage_ratio: f64,
    pub area_ratio: f64,
    pub depth_ratio: f64,
    /// All switches and terminals, and the depth of the deepest switch.
    #[serde(flatten)]
    pub total: Sizes,
    pub parts: Vec<Part>,
}

/// One switch or terminal with the links that it drives. It stands for all that are billed alike.
#[derive(Debug, Clone, Serialize)]
pub struct Part {
    pub name: String,
    pub count: u64,
    #[serde(flatten)]
    pub each: Sizes,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Sizes {
    pub bill: Size,
    pub yosys: Size,
}

pub fn require_tools() -> Result<()> {
    YOSYS.require()
}

impl Twin<'_> {
    /// A terminal's retry and reassembly buffers are beyond the twin's pins.
    pub(super) fn design_within_pins(&self) -> Design {
        let mut design = self.network.design.clone();
        (design.interface.retry, design.interface.reassembly_flits) = (None, None);
        design
    }

    pub fn synthesize(&self) -> Result<Synthesis> {
        let design = &self.design_within_pins();
        let (mut total, mut parts) = (Sizes::default(), Vec::new());
        // Yosys has no SRAM to build a buffer from.
        for (node, count, bill) in Bill::without_sram(design).unlike_nodes() {
            let mut yosys = self.synthesize_part(node)?;
            // The bill does not time terminals.
            yosys.depth = yosys.depth.filter(|_| bill.depth.is_some());
            total.bill.add(bill, count);
            total.yosys.add(yosys, count);
            let name = design.graph.node_name(node);
            parts.push(Part { name, count: count as u64, each: Sizes { bill, yosys } });
        }
        let ratio = |of: fn(Size) -> f64| of(total.bill) / of(total.yosys);
        Ok(Synthesis {
            storage_ratio: ratio(|it| it.storage_bits.0),
            area_ratio: ratio(|it| it.gates.0),
            depth_ratio: ratio(|it| it.depth.map_or(0.0, |depth| depth.0)),
            total,
            parts,
        })
    }

    fn synthesize_part(&self, node: End) -> Result<Size> {
        let (folder, _listed) = scratch()?;
        let top = folder.path().join("part.sv");
        fs::write(&top, self.network.part(node)).map_err(|cause| cannot_write(&top, cause))?;
        let mut yosys = YOSYS.command();
        let script = format!("{TO_GATES}; {SCRIPT}").replace("TOP", PART_MODULE);
        yosys.args(["-f", "verilog -sv -defer", "-p", &script]);
        let log = output_of(yosys.args(&self.below_top).arg(top).current_dir(self.folder))?;
        read(&log.stdout).map_err(|error| error.at(self.network.design.graph.node_name(node)))
    }
}

/// What `stat -json` prints.
#[derive(Deserialize)]
struct Statistics {
    design: Circuit,
}

#[derive(Deserialize)]
pub(super) struct Circuit {
    pub num_cells_by_type: BTreeMap<String, f64>,
    /// Ends in `+` if it leaves some cells out.
    estimated_num_transistors: String,
}

impl Circuit {
    /// From text that starts with what `stat -json` prints.
    pub(super) fn read(json: &str) -> Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(json);
        Ok(Statistics::deserialize(&mut reader).map_err(|_| unreadable())?.design)
    }
}

fn unreadable() -> Error {
    Error::new("Yosys ran, but flitwise cannot read its statistics")
        .remedy("this is no fault of the design; Yosys 0.23 and 0.69 are known to work")
}

fn read(log: &str) -> Result<Size> {
    let json = &log[log.rfind("\n{").ok_or_else(unreadable)?..];
    let design = Circuit::read(json)?;
    let kinds = design.num_cells_by_type.keys();
    let others = kinds.filter(|it| *it != FLIP_FLOP && !GATES.contains(&it.as_str())).join("`, `");
    let transistors: f64 = match design.estimated_num_transistors.parse() {
        Ok(transistors) => transistors,
        Err(_) if others.is_empty() => return Err(unreadable()),
        Err(_) => {
            let message = format!("Yosys left `{others}`, whose area it does not know");
            return Err(Error::new(message).remedy(
                "a cell from `--cells` may have no latch, asynchronous reset or black box; \
                with the built-in cells, try another version of Yosys",
            ));
        }
    };
    let depth = json.rsplit_once("(length=").and_then(|it| it.1.split_once(')')?.0.parse().ok());
    let depth = depth.ok_or_else(unreadable)?;
    let flip_flops = design.num_cells_by_type.get(FLIP_FLOP).copied().unwrap_or(0.0);
    Ok(Size::new(flip_flops, transistors / TRANSISTORS_IN_A_GATE, Some(depth)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = r#"9. Printing statistics.
{
   "design": {
      "num_cells_by_type": { "$_DFF_P_": 7, "$_NAND_": 3 },
      "estimated_num_transistors": "124"
   }
}
Longest topological path in top (length=2):
"#;

    #[test]
    fn the_figures_count_only_if_they_are_whole() {
        assert_eq!(read(LOG), Ok(Size::new(7.0, 31.0, Some(2.0))));
        let latched = LOG.replace("124", "124+").replace("NAND", "DLATCH_P");
        assert!(read(&latched).unwrap_err().to_string().starts_with("Yosys left `$_DLATCH_P_`"));
    }

    #[test]
    fn statistics_in_another_form_are_not_blamed_on_the_design() {
        for log in [String::new(), LOG.replace("num_cells", "cells"), LOG.replace("length", "size")]
        {
            assert!(read(&log).unwrap_err().to_string().contains("no fault of the design"));
        }
    }
}
