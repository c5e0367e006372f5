//! What `rtl` prints.

use std::fmt::{self, Display};

use serde::Serialize;

use super::numbers::significant;
use super::table::table;
use crate::cost::{Figure, Size};
use crate::rtl::synthesis::{Sizes, Synthesis};
use crate::rtl::verify::{Mismatch, Verification};

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub files: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesis>,
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(verification) = &self.verify {
            write_verification(out, verification)?;
        }
        self.synthesis.iter().try_for_each(|synthesis| write_synthesis(out, synthesis))
    }
}

fn write_synthesis(out: &mut fmt::Formatter, found: &Synthesis) -> fmt::Result {
    let row = |name: &str, count: String, Sizes { bill, yosys }: Sizes| {
        let figures = |it: Size| [Some(it.storage_bits), Some(it.gates), it.depth];
        let pairs = figures(bill).into_iter().zip(figures(yosys)).flat_map(<[_; 2]>::from);
        let cells = pairs.map(|it: Option<Figure>| it.map(significant).unwrap_or_default());
        [name.to_owned(), count].into_iter().chain(cells).collect()
    };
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
