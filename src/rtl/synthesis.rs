//! Synthesizes the twin in Yosys, and sets what that finds beside the bill.

use std::fs;

use serde::Serialize;

use super::Twin;
use super::network::PART_MODULE;
use super::tool::{YOSYS, output_of, scratch};
use crate::base::error::{Error, Result};
use crate::base::output::cannot_write;
use crate::cost::{Bill, Size};
use crate::topology::End;

/// Leaves only NANDs, NORs, inverters and plain flip-flops, whose transistors `stat` knows.
const SCRIPT: &str = "synth -flatten -nordff -nofsm -noabc -top TOP; dffunmap; abc -g cmos2; opt_clean; \
     stat -tech cmos; ltp -noff";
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
    pub fn synthesize(&self) -> Result<Synthesis> {
        // A terminal's retry and reassembly buffers are beyond the twin's pins.
        let design = &mut self.network.design.clone();
        (design.interface.retry, design.interface.reassembly_flits) = (None, None);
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
        let folder = scratch()?;
        let top = folder.path().join("part.sv");
        fs::write(&top, self.network.part(node)).map_err(|cause| cannot_write(&top, cause))?;
        let mut yosys = YOSYS.command();
        yosys.args(["-f", "verilog -sv -defer", "-p", &SCRIPT.replace("TOP", PART_MODULE)]);
        let log = output_of(yosys.args(&self.below_top).arg(top).current_dir(self.folder))?;
        read(&log.stdout).ok_or_else(|| {
            let name = self.network.design.graph.node_name(node);
            Error::new(format!("Yosys could not reduce {name} to gates and flip-flops"))
                .remedy("a cell may have no latch, asynchronous reset or black box")
        })
    }
}

/// A count of transistors that ends in `+` leaves some cells out, and is no number.
fn read(log: &str) -> Option<Size> {
    let last = |label: &str| {
        let (_, rest) = log.rsplit_once(label)?;
        rest.trim_start().split(['\r', '\n', ')']).next()?.parse::<f64>().ok()
    };
    let gates = last("Estimated number of transistors:")? / TRANSISTORS_IN_A_GATE;
    Some(Size::new(last("$_DFF_P_")?, gates, Some(last("(length=")?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_figures_count_and_only_if_they_are_whole() {
        let log = "  $_DFF_P_  9\n  $_DFF_P_   7\n  $_NAND_  3\n\n\
            Estimated number of transistors:  124\nLongest topological path in top (length=2):\n";
        assert_eq!(read(log), Some(Size::new(7.0, 31.0, Some(2.0))));
        assert_eq!(read(&log.replace("124", "124+")), None);
    }
}
