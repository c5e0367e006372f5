//! Traffic in which each terminal has its own pace and its own destinations.

use super::message::Message;
use super::packing::Packing;
use super::size::Size;
use crate::base::TerminalId;
use crate::base::random::Stream;

/// A load is that of the terminal that sends the most flits. The others send in proportion.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    /// By source, as far as any sends.
    rows: Vec<Vec<Choice>>,
    /// The weight of the busiest terminal's row.
    unit: f64,
    /// If the weights are the rates of flows.
    pub flows: Option<Flows>,
    /// The busiest terminal's messages per cycle, if they are those of flows without sizes.
    pub rate: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flows {
    /// The busiest terminal's flits per cycle, and per message.
    pub load: f64,
    pub mean_flits: f64,
    pub mean_bytes: f64,
    /// From the smallest to the largest.
    pub sizes: Size,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Choice {
    /// Its weight, and those before it in its row.
    until: f64,
    destination: TerminalId,
    bytes: u32,
}

fn total(row: &[Choice]) -> f64 {
    row.last().map_or(0.0, |choice| choice.until)
}

fn weighed(row: &[Choice]) -> impl Iterator<Item = (&Choice, f64)> {
    let starts = std::iter::once(0.0).chain(row.iter().map(|choice| choice.until));
    row.iter().zip(starts).map(|(choice, start)| (choice, choice.until - start))
}

impl Weights {
    /// `None` if nothing is sent.
    pub fn of_matrix(cells: impl Iterator<Item = ([TerminalId; 2], f64)>) -> Option<Self> {
        let rows = Self::rows(cells.map(|(ends, weight)| (ends, weight, 0)));
        let unit = rows.iter().map(|row| total(row)).reduce(f64::max)?;
        unit.is_finite().then_some(Self { rows, unit, flows: None, rate: None })
    }

    /// The same, where the cells are messages per cycle.
    pub fn of_rates(cells: impl Iterator<Item = ([TerminalId; 2], f64)>) -> Option<Self> {
        Self::of_matrix(cells).map(|weights| Self { rate: Some(weights.unit), ..weights })
    }

    /// Each flow has its ends, its messages per cycle and their bytes. `None` if nothing is sent.
    pub fn of_flows(
        flows: impl Iterator<Item = ([TerminalId; 2], f64, u32)>,
        packing: Packing,
    ) -> Option<Self> {
        let rows = Self::rows(flows);
        let load_of = |row: &[Choice]| {
            let flits = |choice: &Choice| packing.flits(8 * u64::from(choice.bytes)) as f64;
            weighed(row).map(|(choice, weight)| weight * flits(choice)).sum::<f64>()
        };
        let loads = rows.iter().map(|row| (load_of(row), row));
        let (load, busiest) = loads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let unit = total(busiest);
        let sent: f64 = weighed(busiest).map(|(it, weight)| weight * f64::from(it.bytes)).sum();
        let bytes = || rows.iter().flatten().map(|choice| u64::from(choice.bytes));
        let sizes = Size { unit_bits: 8, min: bytes().min()?, max: bytes().max()?, mean: None };
        let flows = Flows { load, mean_flits: load / unit, mean_bytes: sent / unit, sizes };
        Some(Self { rows, unit, flows: Some(flows), rate: None })
    }

    fn rows(cells: impl Iterator<Item = ([TerminalId; 2], f64, u32)>) -> Vec<Vec<Choice>> {
        let mut rows: Vec<Vec<Choice>> = Vec::new();
        for ([source, destination], weight, bytes) in cells.filter(|cell| cell.1 > 0.0) {
            rows.resize_with(rows.len().max(source as usize + 1), Vec::new);
            let row = &mut rows[source as usize];
            row.push(Choice { until: total(row) + weight, destination, bytes });
        }
        rows
    }

    /// A terminal's messages, for each of the busiest terminal's.
    pub fn pace(&self, source: TerminalId) -> f64 {
        self.rows.get(source as usize).map_or(0.0, |row| total(row) / self.unit)
    }

    /// Each pair that talks, with its part of its source's pace.
    pub fn shares(&self) -> impl Iterator<Item = ([TerminalId; 2], f64)> {
        (0..).zip(&self.rows).flat_map(move |(source, row)| {
            weighed(row).map(move |(it, weight)| ([source, it.destination], weight / self.unit))
        })
    }

    pub fn destinations(&self, source: TerminalId) -> impl Iterator<Item = TerminalId> {
        self.rows.get(source as usize).into_iter().flatten().map(|choice| choice.destination)
    }

    /// The lowest and the highest pace of those that send.
    pub fn paces(&self) -> (f64, f64) {
        let paces = (0..self.rows.len() as u32).map(|source| self.pace(source));
        let sending = paces.filter(|&pace| pace > 0.0);
        sending.fold((1.0, 1.0), |(least, most), pace| (pace.min(least), pace.max(most)))
    }

    /// The destination of a sender's next message, and its bits if that is a flow's.
    pub fn draw(&self, source: TerminalId, random: &mut Stream) -> (TerminalId, Option<u64>) {
        let row = &self.rows[source as usize];
        let point = random.fraction() * total(row);
        let choice = row[row.partition_point(|choice| choice.until < point)];
        (choice.destination, self.flows.map(|_| 8 * u64::from(choice.bytes)))
    }

    pub fn has_multicast(&self) -> bool {
        self.rows.iter().flatten().any(|choice| choice.destination == Message::EVERYONE)
    }
}
