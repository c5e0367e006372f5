//! What a trace holds.

use std::fmt::{self, Display};

use super::table::table;
use crate::trace::Info;

/// The most stations or regions that are listed.
const LISTED: usize = 64;

pub struct Contents<'a>(pub &'a Info);

impl Display for Contents<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Info { format, messages, bytes, multicasts, waiting, facts, .. } = self.0;
        writeln!(out, "format        {format}")?;
        writeln!(
            out,
            "messages      {messages}, of {bytes} bytes; {multicasts} multicast, {waiting} wait for others"
        )?;
        if let Some(size) = &self.0.size {
            writeln!(
                out,
                "bytes         min {}, mean {:.1}, max {}",
                size.min, size.mean, size.max
            )?;
        }
        if let Info { first_cycle: Some(first), last_cycle: Some(last), .. } = self.0 {
            let (seconds, ghz) = (self.0.duration_seconds, self.0.clock_ghz);
            writeln!(out, "cycles        {first} to {last}: {seconds} s at {ghz} GHz")?;
        }
        writeln!(out, "terminals     {} needed", self.0.terminals)?;
        for (name, side) in [("sources", &self.0.sources), ("destinations", &self.0.destinations)] {
            if let Some(busiest) = side.busiest {
                let (count, bytes) = (side.count, side.busiest_bytes);
                writeln!(
                    out,
                    "{name:14}{count}; the busiest is terminal {busiest}, with {bytes} bytes"
                )?;
            }
        }
        let seats =
            facts.stations.iter().map(|it| vec![it.station.to_string(), it.terminal.to_string()]);
        list(out, &["station", "terminal"], seats)?;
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
