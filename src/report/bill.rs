//! The bill as a table, as JSON and as CSV.

use std::fmt::{self, Display, Formatter};
use std::io;

use serde::Serialize;

use super::numbers::significant;
use super::table::{row, table};
use crate::base::error::{Error, Result};
use crate::base::output::as_text;
use crate::cost::package::Packages;
use crate::cost::{Bill, Clock, DesignBill, Figure, Line, Tally};

/// A table and a JSON document are made in memory, unlike CSV.
const MAX_ROWS: usize = 100_000;

/// The measures of a table's rows. The others are in its totals.
const COLUMNS: [&str; 7] =
    ["gates", "area_mm2", "storage_bits", "buffer_slots", "crosspoints", "wires", "pins"];

/// What the rows of a bill are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    Component,
    Design,
    Switch,
    Instance,
}

impl By {
    fn heading(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn rows<'a>(self, bill: &'a Bill) -> Box<dyn Iterator<Item = Line> + 'a> {
        let graph = &bill.design.graph;
        let switches = (0..graph.switches()).map(|switch| (switch, graph.switch_name(switch)));
        let of_design = |it: DesignBill| Line { name: it.name, tally: it.total };
        match self {
            Self::Component => Box::new(bill.components().into_iter()),
            Self::Design => Box::new(bill.designs().into_iter().map(of_design)),
            Self::Switch => {
                Box::new(switches.map(|(switch, name)| Line { name, tally: *bill.switch(switch) }))
            }
            Self::Instance => Box::new(switches.flat_map(|(switch, name)| {
                bill.instances(switch).into_iter().map(move |line| {
                    let dot = if line.name.is_empty() { "" } else { "." };
                    Line { name: format!("{name}{dot}{}", line.name), ..line }
                })
            })),
        }
    }
}

/// What `flitwise cost` prints.
#[derive(Debug, Serialize)]
pub struct Statement<'a> {
    total: Tally,
    terminals: Tally,
    clock: Clock,
    peak_watts: Figure,
    #[serde(flatten)]
    packages: &'a Packages,
    components: Vec<Line>,
    designs: Vec<DesignBill>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    switches: Vec<Line>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    instances: Vec<Line>,
    #[serde(skip)]
    rows: Vec<Line>,
    #[serde(skip)]
    by: By,
    #[serde(skip)]
    weighted: bool,
}

impl<'a> Statement<'a> {
    pub fn new(bill: &Bill, packages: &'a Packages, by: By) -> Result<Self> {
        let rows: Vec<_> = by.rows(bill).take(MAX_ROWS + 1).collect();
        if rows.len() > MAX_ROWS {
            let message = format!("the bill by {} has more than {MAX_ROWS} rows", by.heading());
            return Err(Error::new(message).remedy("use --csv, which has no limit"));
        }
        let rows_if = |wanted| if by == wanted { rows.clone() } else { Vec::new() };
        let clock = bill.clock();
        Ok(Self {
            total: bill.total(),
            terminals: bill.terminals(),
            peak_watts: Figure(bill.peak_watts(clock.ghz.0)),
            clock,
            packages,
            components: bill.components(),
            designs: bill.designs(),
            switches: rows_if(By::Switch),
            instances: rows_if(By::Instance),
            rows,
            by,
            weighted: !bill.design.cost.weights.is_empty(),
        })
    }

    fn rows(&self) -> String {
        let columns: Vec<_> =
            COLUMNS.into_iter().chain(self.weighted.then_some("weighted")).collect();
        let line = |(name, tally): (&str, &Tally)| {
            let cell = |column: &&str| tally.figures().find(|figure| figure.0 == *column);
            row(name, columns.iter().filter_map(cell).map(|(_, figure)| significant(figure)))
        };
        let rows = self.rows.iter().map(|line| (line.name.as_str(), &line.tally));
        let footer = [("total", &self.total), ("terminals", &self.terminals)];
        table(&[&[&*self.by.heading()], &columns[..]].concat(), rows.chain(footer).map(line))
    }

    /// The measures that the rows leave out.
    fn other_totals(&self) -> String {
        let figures = self.total.figures().zip(self.terminals.figures());
        let others =
            figures.filter(|((name, _), _)| !COLUMNS.contains(name) && *name != "weighted");
        let rows =
            others.map(|((name, total), (_, ends))| row(name, [total, ends].map(significant)));
        table(&["measure", "total", "terminals"], rows)
    }
}

impl Display for Statement<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}\n\n{}\n", self.rows(), self.other_totals())?;
        for design in &self.designs {
            let stages = design.stages.iter();
            let rows =
                stages.map(|it| row(&it.name, [it.gates, it.wire_mm, it.ps].map(significant)));
            let heading = format!("stage of {}", design.name);
            writeln!(out, "{}\n", table(&[&heading, "gates", "wire_mm", "ps"], rows))?;
        }
        write!(out, "{}", self.packages)?;
        writeln!(out, "clock       {}", self.clock)?;
        writeln!(out, "peak power  {} W", significant(self.peak_watts))
    }
}

impl Display for Clock {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.stated {
            let doubt = if self.beyond_estimate { "but only" } else { "and" };
            write!(out, "{} GHz as stated, {doubt} ", self.ghz)?;
        }
        let estimate = significant(self.estimated_ghz);
        write!(out, "{estimate} GHz estimated, set by {} in {}", self.stage, self.switch)
    }
}

pub fn write_csv(bill: &Bill, by: By, out: impl io::Write) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_field(by.heading())?;
    writer.write_record(Tally::default().figures().map(|(name, _)| name))?;
    let footer = [("total", bill.total()), ("terminals", bill.terminals())];
    let rows = by.rows(bill).map(|it| (it.name, it.tally));
    for (name, tally) in rows.chain(footer.map(|(name, tally)| (name.into(), tally))) {
        writer.write_field(as_text(&name))?;
        writer.write_record(tally.figures().map(|(_, figure)| figure.to_string()))?;
    }
    Ok(writer.flush()?)
}
