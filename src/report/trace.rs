//! What a trace holds.

use std::fmt::{self, Display};

use super::table::{section, table};
use crate::trace::{Info, ProgramSize};

/// The most stations or regions that are listed.
const LISTED: usize = 64;

impl Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { format, messages, bytes, multicasts, waiting, facts, .. } = self;
        section(out, "format", [format.to_string()])?;
        let counts = format!(
            "{messages}, of {bytes} bytes; {multicasts} multicast, {waiting} wait for others"
        );
        section(out, "messages", [counts])?;
        let program = self.program.iter().flat_map(|it| {
            let ProgramSize { ranks, processors, nodes, dependencies, collectives, computing_cycles } = it;
            [
                format!("{ranks} ranks with {processors} processors; the busiest computes for {computing_cycles} cycles"),
                format!("{nodes} nodes with {dependencies} dependencies; {collectives} are parts of collectives"),
            ]
        });
        section(out, "program", program)?;
        let operations = facts.operations.iter().map(|(kind, it)| match it.bytes {
            0 => format!("{} {kind}", it.count),
            bytes => format!("{} {kind}, of {bytes} bytes", it.count),
        });
        section(out, "operations", operations)?;
        section(out, "cannot run", facts.cannot_run.clone())?;
        let left_out = facts.left_out();
        let left_out =
            left_out.map(|(kind, it)| format!("{} {kind}, of {} bytes", it.count, it.bytes));
        section(out, "left out", left_out)?;
        let sizes = self.size.iter();
        let sizes = sizes.map(|it| format!("min {}, mean {:.1}, max {}", it.min, it.mean, it.max));
        section(out, "bytes", sizes)?;
        let (seconds, ghz) = (self.duration_seconds, self.clock_ghz);
        let span = |(first, last)| format!("{first} to {last}: {seconds} s at {ghz} GHz");
        section(out, "cycles", self.first_cycle.zip(self.last_cycle).map(span))?;
        section(out, "terminals", [format!("{} needed", self.terminals)])?;
        for (label, side) in [("sources", &self.sources), ("destinations", &self.destinations)] {
            let (count, bytes) = (side.count, side.busiest_bytes);
            let line = |it| format!("{count}; the busiest is terminal {it}, with {bytes} bytes");
            section(out, label, side.busiest.map(line))?;
        }
        let stations =
            facts.stations.iter().map(|it| vec![it.station.to_string(), it.terminal.to_string()]);
        list(out, &["station", "terminal"], stations)?;
        let regions = facts.regions.iter().enumerate().map(|(number, it)| {
            vec![number.to_string(), it.cycles.to_string(), it.messages.to_string()]
        });
        list(out, &["region", "cycles", "messages"], regions)
    }
}

fn list(
    out: &mut fmt::Formatter,
    header: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> fmt::Result {
    let count = rows.len();
    if count > 0 {
        writeln!(out, "\n{}", table(header, rows.take(LISTED)))?;
    }
    if count > LISTED {
        writeln!(out, "and {} more, which --json lists", count - LISTED)?;
    }
    Ok(())
}
