//! Every link's figures, as a table and as the cells of a CSV file.

use super::numbers::rate;
use super::table::table;
use crate::sim::results::{EveryLink, LinkFigures, LinkUse};

impl EveryLink {
    pub fn table(&self) -> String {
        let row = |LinkFigures { link, peak_rate, .. }: &LinkFigures| {
            let LinkUse { from, output, to, flits, utilization } = link;
            let (name, busy) = (format!("{from} -> {to}"), format!("{:.1}%", 100.0 * utilization));
            vec![name, output.to_string(), flits.to_string(), busy, rate(*peak_rate)]
        };
        let peak = format!("peak rate over {} cycles", self.peak_window);
        table(&["link", "output", "flits", "utilisation", &peak], self.links.iter().map(row))
    }

    /// A header, and a line for each link.
    pub fn cells(&self) -> impl Iterator<Item = Vec<String>> {
        let header = [
            "from",
            "output",
            "to",
            "flits",
            "utilization",
            "capacity",
            "peak_rate",
            "peak_window",
        ];
        let line = |LinkFigures { link, capacity, peak_rate }: &LinkFigures| {
            let LinkUse { from, output, to, flits, utilization } = link;
            let cells: [&dyn ToString; 8] =
                [from, output, to, flits, utilization, capacity, peak_rate, &self.peak_window];
            cells.map(ToString::to_string).into()
        };
        std::iter::once(header.map(String::from).into()).chain(self.links.iter().map(line))
    }
}
