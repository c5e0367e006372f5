//! What `rtl` prints.

use std::fmt::{self, Display};

use serde::Serialize;

use super::numbers::significant;
use super::table::table;
use crate::cost::{Figure, Size};
use crate::rtl::mapping::{Extent, Mapping};
use crate::rtl::synthesis::{Sizes, Synthesis};
use crate::rtl::verify::{Mismatch, Verification};

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub files: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesized>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Synthesized {
    Gates(Synthesis),
    Cells(Box<Mapping>),
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(verification) = &self.verify {
            write_verification(out, verification)?;
        }
        match &self.synthesis {
            Some(Synthesized::Gates(synthesis)) => write_synthesis(out, synthesis),
            Some(Synthesized::Cells(mapping)) => write_mapping(out, mapping),
            None => Ok(()),
        }
    }
}

/// Each of the bill's figures, and beside it what was found.
fn row(name: &str, count: String, [bill, found]: [[Option<Figure>; 3]; 2]) -> Vec<String> {
    let pairs = bill.into_iter().zip(found).flat_map(<[_; 2]>::from);
    let cells = pairs.map(|it: Option<Figure>| it.map(significant).unwrap_or_default());
    [name.to_owned(), count].into_iter().chain(cells).collect()
}

fn write_mapping(out: &mut fmt::Formatter, found: &Mapping) -> fmt::Result {
    let figures = |it: Extent| [Some(it.storage_bits), Some(it.area_um2), it.period_ps];
    let header =
        ["part", "count", "storage_bits", "mapped", "area_um2", "mapped", "period_ps", "mapped"];
    let parts = found.parts.iter();
    let parts =
        parts.map(|it| row(&it.name, it.count.to_string(), [it.bill, it.mapped].map(figures)));
    let total = row("total", String::new(), [found.bill, found.mapped].map(figures));
    writeln!(out, "\n{}\n", table(&header, parts.chain([total])))?;
    let Mapping { library, storage_ratio, area_ratio, period_ratio, critical_path: path, .. } =
        found;
    writeln!(
        out,
        "critical path  in {}, from {} to {}",
        path.switch, path.from.component, path.to.component
    )?;
    writeln!(out, "               {} -> {}", path.from.register, path.to.register)?;
    writeln!(out, "in the bill    {}", found.critical_stage)?;
    writeln!(
        out,
        "the bill over {library}: storage {storage_ratio:.3}, area {area_ratio:.3}, period {period_ratio:.3}"
    )
}

fn write_synthesis(out: &mut fmt::Formatter, found: &Synthesis) -> fmt::Result {
    let figures = |it: Size| [Some(it.storage_bits), Some(it.gates), it.depth];
    let row = |name, count, it: Sizes| row(name, count, [it.bill, it.yosys].map(figures));
    let header = ["part", "count", "storage_bits", "yosys", "gates", "yosys", "depth", "yosys"];
    let parts = found.parts.iter().map(|part| row(&part.name, part.count.to_string(), part.each));
    let rows = parts.chain([row("total", String::new(), found.total)]);
    writeln!(out, "\n{}\n", table(&header, rows))?;
    let Synthesis { storage_ratio, area_ratio, depth_ratio, .. } = found;
    writeln!(
        out,
        "the bill over Yosys: storage {storage_ratio:.3}, area {area_ratio:.3}, depth {depth_ratio:.3}"
    )
}

fn write_verification(out: &mut fmt::Formatter, found: &Verification) -> fmt::Result {
    let Verification { cycles, flits, credits, .. } = found;
    found.warnings.iter().try_for_each(|warning| writeln!(out, "{warning}"))?;
    if let Some(Mismatch { cycle, signal, model, twin }) = &found.first_mismatch {
        return writeln!(
            out,
            "MISMATCH in cycle {cycle}: {signal} is {model} in the model and {twin} in the twin"
        );
    }
    writeln!(out, "the twin matches the model: {cycles} cycles, {flits} flits, {credits} credits")?;
    if found.cut_short {
        writeln!(out, "the run goes on beyond that; --max-cycles compares more of it")?;
    }
    if found.deadlock {
        writeln!(out, "DEADLOCK in both; `flitwise run` names its channels")?;
    }
    Ok(())
}
