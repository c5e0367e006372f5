//! Maps the twin onto a cell library in Yosys, times it in OpenSTA, and sets that beside the bill.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::Twin;
use super::critical_path::{CriticalPath, REPORT};
use super::network::PART_MODULE;
use super::synthesis::{Circuit, FLIP_FLOP, TO_GATES};
use super::tool::{OPENSTA, YOSYS, output_of, scratch};
use crate::base::error::{Error, Result};
use crate::base::output::cannot_write;
use crate::cost::{Bill, Figure, Liberty};
use crate::topology::End;

/// Each flip-flop is named after its register, which is all that mapping leaves of the hierarchy.
const TO_CELLS: &str = "splitnets; opt_clean; rename -wire t:$_DFF_P_; delete t:$scopeinfo; \
    tee -q -o gates.json stat -json -tech cmos; dfflibmap -liberty cells.lib; \
    abc -liberty cells.lib -constr ends.txt -script map.abc; opt_clean -purge; \
    tee -q -o cells.json stat -json -tech cmos; write_verilog -noattr -noexpr -simple-lhs mapped.v";

/// Balances the logic, maps it for least delay, recovers area off the critical path, and then
/// buffers and sizes it.
const ABC: &str = "&get -n; &st; &sopb; &st; &sopb; &st; &dch; &nf; &put; \
    topo; buffer -p -c; topo; upsize -c; dnsize -c\n";

#[derive(Debug, Clone, Serialize)]
pub struct Mapping {
    pub library: String,
    /// Each is the bill's over the mapped circuit's.
    pub storage_ratio: f64,
    pub area_ratio: f64,
    pub period_ratio: f64,
    /// All switches and terminals, and the period of the slowest switch.
    pub bill: Extent,
    pub mapped: Extent,
    /// The stage that sets the bill's period.
    pub critical_stage: String,
    pub critical_path: CriticalPath,
    pub parts: Vec<Part>,
}

/// One switch or terminal with the links that it drives. It stands for all that are billed alike.
#[derive(Debug, Clone, Serialize)]
pub struct Part {
    pub name: String,
    pub count: u64,
    pub bill: Extent,
    pub mapped: Extent,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Extent {
    pub storage_bits: Figure,
    pub area_um2: Figure,
    /// Terminals are not timed.
    pub period_ps: Option<Figure>,
}

impl Extent {
    fn new(storage_bits: f64, area_um2: f64, period_ps: Option<f64>) -> Self {
        let [storage_bits, area_um2] = [storage_bits, area_um2].map(Figure);
        Self { storage_bits, area_um2, period_ps: period_ps.map(Figure) }
    }

    fn of_all(parts: &[Part], side: fn(&Part) -> Extent) -> Self {
        let sum = |of: fn(Self) -> Figure| {
            parts.iter().map(|part| part.count as f64 * of(side(part)).0).sum()
        };
        let period = parts.iter().filter_map(|it| Some(side(it).period_ps?.0)).reduce(f64::max);
        Self::new(sum(|it| it.storage_bits), sum(|it| it.area_um2), period)
    }
}

pub fn require_tools() -> Result<()> {
    OPENSTA.require()
}

impl Twin<'_> {
    pub fn map(&self, liberty: &Liberty) -> Result<Mapping> {
        let mut design = self.design_within_pins();
        // Nothing is placed, so no wire has a length.
        let mut technology = liberty.technology()?;
        technology.wire_ps_per_mm = 0.0;
        design.cost.technology = technology.clone();
        let bill = Bill::without_sram(&design);

        let (folder, _listed) = scratch()?;
        let (driver, load) = liberty.driver_and_load();
        write(folder.path(), "cells.lib", &liberty.text)?;
        write(folder.path(), "ends.txt", &format!("set_driving_cell {driver}\nset_load {load}\n"))?;
        write(folder.path(), "map.abc", ABC)?;
        write(folder.path(), "report.tcl", &REPORT.replace("TOP", PART_MODULE))?;

        let (mut parts, mut stages, mut paths) = (Vec::new(), Vec::new(), Vec::new());
        for (node, count, size) in bill.unlike_nodes() {
            let name = design.graph.node_name(node);
            let (flip_flops, area) =
                self.map_part(node, liberty, folder.path()).map_err(|error| error.at(&name))?;
            let mut periods = None;
            if let End::Switch(switch, _) = node {
                let stage = bill.slowest_stage(switch);
                let path = CriticalPath::find(folder.path(), &name, &bill.components())?;
                periods = Some((stage.ps.0, path.ps.0));
                stages.push(stage);
                paths.push(path);
            }
            let ((billed, timed), bits) = (periods.unzip(), size.storage_bits.0);
            parts.push(Part {
                name,
                count: count as u64,
                bill: Extent::new(bits, technology.area_um2(size.gates.0, bits), billed),
                mapped: Extent::new(flip_flops, area, timed),
            });
        }
        let stage = stages.into_iter().max_by(|a, b| a.ps.0.total_cmp(&b.ps.0));
        let path = paths.into_iter().max_by(|a, b| a.ps.0.total_cmp(&b.ps.0));
        let (stage, critical_path) = stage.zip(path).expect("a network has a switch");
        let (bill, mapped) =
            (Extent::of_all(&parts, |it| it.bill), Extent::of_all(&parts, |it| it.mapped));
        Ok(Mapping {
            library: liberty.name.clone(),
            storage_ratio: bill.storage_bits.0 / mapped.storage_bits.0,
            area_ratio: bill.area_um2.0 / mapped.area_um2.0,
            period_ratio: stage.ps.0 / critical_path.ps.0,
            bill,
            mapped,
            critical_stage: stage.name.clone(),
            critical_path,
            parts,
        })
    }

    /// Leaves `mapped.v` in the folder, and gives its flip-flops and its area.
    fn map_part(&self, node: End, liberty: &Liberty, folder: &Path) -> Result<(f64, f64)> {
        write(folder, "part.sv", &self.network.looped_part(node))?;
        let script = format!("{TO_GATES}; {TO_CELLS}").replace("TOP", PART_MODULE);
        let twin = std::path::absolute(self.folder).map_err(|it| cannot_write(self.folder, it))?;
        let mut yosys = YOSYS.command();
        yosys.args(["-q", "-f", "verilog -sv -defer", "-p", &script]).current_dir(folder);
        output_of(yosys.args(self.below_top.iter().map(|it| twin.join(it))).arg("part.sv"))?;

        let cells = |file| {
            let json = fs::read_to_string(folder.join(file)).unwrap_or_default();
            Circuit::read(&json).map(|it| it.num_cells_by_type)
        };
        let area = |(cell, count): (String, f64)| {
            let unmapped = || {
                Error::new(format!("Yosys left `{cell}`, for which the library has no cell"))
                    .remedy(
                        "a cell from `--cells` may have no latch or black box; \
                    with the built-in cells, try another library",
                    )
            };
            Ok(count * liberty.area_um2(&cell).ok_or_else(unmapped)?)
        };
        let flip_flops = cells("gates.json")?.get(FLIP_FLOP).copied().unwrap_or(0.0);
        Ok((flip_flops, cells("cells.json")?.into_iter().map(area).sum::<Result<_>>()?))
    }
}

fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    fs::write(&path, text).map_err(|cause| cannot_write(&path, cause))
}
