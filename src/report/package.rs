//! The packages and the placement, as the bill prints them.

use std::fmt::{self, Display, Formatter};

use itertools::chain;

use super::numbers::significant;
use super::table::{row, table};
use crate::cost::Figure;
use crate::cost::package::{Excess, LevelBill, Packages, Wiring};

const UNIT_COLUMNS: &str =
    "package count switches slices links pins area_mm2 watts widest_link widest_hop";

fn unit_row(level: &LevelBill) -> Vec<String> {
    let counts = [level.count, level.switches.into(), level.slices.into(), level.links, level.pins];
    let widths = [level.widest_link, level.widest_hop];
    let widths = widths.map(|width| width.map_or("-".into(), |width| width.to_string()));
    let figures = [level.area_mm2, level.watts].map(significant);
    row(&level.name, chain!(counts.map(|count| count.to_string()), figures, widths))
}

fn wiring_row((name, wiring): (&str, &Wiring)) -> Vec<String> {
    let (wires, layers) = (Figure(wiring.cut_wires as f64), Figure(wiring.layers.into()));
    row(name, [wiring.width_mm, wiring.height_mm, wires, layers].map(significant))
}

impl Display for Packages {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { levels, placement, .. } = self;
        if !levels.is_empty() {
            let header: Vec<_> = UNIT_COLUMNS.split(' ').collect();
            writeln!(out, "{}\n", table(&header, levels.iter().map(unit_row)))?;
        }
        let Some([from, to]) = &placement.longest_wire else { return Ok(()) };
        let planes = levels.iter().map(|level| (level.name.as_str(), &level.wiring));
        let planes = planes.chain([("network", &placement.wiring)]);
        let rows = planes.filter(|(_, wiring)| wiring.cut_wires > 0).map(wiring_row);
        let header = ["wiring of", "width_mm", "height_mm", "cut_wires", "layers"];
        writeln!(out, "{}\n", table(&header, rows))?;
        let [longest, average] =
            [placement.longest_wire_mm, placement.average_wire_mm].map(significant);
        writeln!(out, "wires       {average} mm on average, at most {longest} ({from} to {to})")
    }
}

impl Display for Excess {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { level, key, limit, .. } = self;
        let [needed, excess] = [self.needed, self.excess].map(significant);
        write!(out, "package.{level}.{key}: a {level} needs {needed}")?;
        if self.sliced {
            write!(out, " even with a slice for each bit")?;
        }
        write!(out, ", which is {excess} over the limit of {limit}")
    }
}
