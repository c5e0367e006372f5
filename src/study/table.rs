//! Rows as a CSV file.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::Value;

use super::plan::Parameter;
use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::output::{OutputFile, as_text, cannot_write, io_error};
use crate::config::error::shown;
use crate::cost::Tally;

/// The columns that every table has.
const PERFORMANCE: [&str; 32] = [
    "terminals",
    "link_width",
    "throughput.offered",
    "throughput.accepted",
    "throughput.accepted_bytes",
    "latency.mean",
    "latency.ci95",
    "latency.min",
    "latency.p50",
    "latency.p99",
    "latency.max",
    "latency.parts.setup",
    "latency.parts.source_queue",
    "latency.parts.propagation",
    "latency.parts.waiting",
    "latency.parts.pipeline",
    "network_latency.mean",
    "hops.mean",
    "messages.created",
    "messages.delivered",
    "messages.dropped",
    "messages.loss",
    "cycles",
    "last_delivery",
    "real_time.clock_ghz",
    "real_time.latency_ns.mean",
    "real_time.accepted_gbps",
    "clock.estimated_ghz",
    "clock.beyond_estimate",
    "energy.total.watts",
    "energy.terminals.watts",
    "energy.pj_per_bit",
];

/// Whatever any row has under these keys is a column too.
const OCCASIONAL: [&str; 18] = [
    "saturation",
    "zero_load_latency",
    "throughput_bound",
    "kernel",
    "replay.cycles",
    "replay.computing_cycles",
    "replay.waiting_cycles",
    "replay.left_out_bytes",
    "background",
    "classes",
    "multicast",
    "operations",
    "parts",
    "retries",
    "reassembly",
    "faults",
    "control",
    "recovered_packets",
];
const PACKAGE: &str = "bill.package";

/// The keys under which some rows have single values, and for each whether any is a number.
#[derive(Debug, Default)]
pub struct Columns(BTreeMap<String, bool>);

impl Columns {
    pub fn of(row: &Row) -> Self {
        static FIXED: LazyLock<Vec<String>> = LazyLock::new(|| Columns::default().figures());
        let mut keys = BTreeMap::new();
        for key in FIXED.iter().map(String::as_str).chain(OCCASIONAL).chain([PACKAGE]) {
            row.get(key).into_iter().for_each(|value| leaves(key, value, &mut keys));
        }
        Self(keys)
    }

    pub fn add(&mut self, row: &Row) {
        self.merge(Self::of(row));
    }

    pub fn merge(&mut self, others: Self) {
        for (key, is_number) in others.0 {
            *self.0.entry(key).or_default() |= is_number;
        }
    }

    /// The keys of the figures that a table of those rows has.
    fn figures(&self) -> Vec<String> {
        let present = |group: &'static str| {
            let is_under = move |key: &&String| {
                key.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            self.0.keys().filter(is_under).cloned()
        };
        let mut columns = Vec::from(PERFORMANCE.map(String::from));
        columns.extend(OCCASIONAL.into_iter().flat_map(present));
        columns.extend(Tally::default().figures().map(|(name, _)| format!("bill.{name}")));
        columns.extend(["bill.peak_watts", "bill.over_limit"].map(String::from));
        let whole = ["area_mm2", "buffer_bits", "peak_watts", "weighted"];
        columns.extend(whole.map(|name| format!("bill.with_terminals.{name}")));
        columns.extend(present(PACKAGE));
        columns
    }

    /// Refuses a key at which none of some rows has a number.
    pub fn require<'a>(&self, mut rows: impl Iterator<Item = &'a Row>, key: &str) -> Result<()> {
        if rows.any(|row| row.number(key).is_some()) {
            return Ok(());
        }
        let figures = self.figures();
        let known = figures.iter().map(String::as_str).filter(|&it| self.0.get(it) == Some(&true));
        Err(Error::new(format!("no point has a figure `{}`", shown(key)))
            .expected_one_of(key, known))
    }

    /// A line for each row: parameters, seed, verdict, performance, bill and error. All parameters
    /// have the same names.
    pub fn write<P: AsRef<[Parameter]>>(
        &self,
        file: OutputFile,
        entries: impl Iterator<Item = Result<(P, Row)>>,
    ) -> Result<OutputFile> {
        let (figures, mut entries) = (self.figures(), entries.peekable());
        let first = entries.peek().into_iter().flatten().flat_map(|it| it.0.as_ref());
        let names = first.map(|it| &*it.0).chain(["seed", "verdict"]);
        let header = names.chain(figures.iter().map(String::as_str)).chain(["error"]);
        let header = header.map(String::from).collect();
        let lines = entries.map_ok(|(parameters, row)| {
            let mut cells = parameters.as_ref().iter().map(|it| it.1.to_string()).collect_vec();
            cells.extend([cell(&row, "seed"), row.verdict.to_string()]);
            cells.extend(figures.iter().map(|key| cell(&row, key)));
            cells.push(row.error.as_deref().unwrap_or("").replace("\n ", ";"));
            cells
        });
        write_csv(file, std::iter::once(Ok(header)).chain(lines))
    }
}

/// The lines must be of one length.
pub fn write_csv(
    mut file: OutputFile,
    lines: impl Iterator<Item = Result<Vec<String>>>,
) -> Result<OutputFile> {
    let path = file.path().to_owned();
    let mut writer = csv::Writer::from_writer(&mut file);
    for line in lines {
        let written = writer.write_record(line?.iter().map(|cell| as_text(cell)));
        written.map_err(|error| cannot_write(&path, io_error(error)))?;
    }
    writer.flush().map_err(|cause| cannot_write(&path, cause))?;
    drop(writer);
    Ok(file)
}

/// Adds the key of each single value under `key`. A list of plain numbers is no column.
fn leaves(key: &str, value: &Value, keys: &mut BTreeMap<String, bool>) {
    match value {
        Value::Null => {}
        Value::Object(table) => {
            table.iter().for_each(|(name, value)| leaves(&format!("{key}.{name}"), value, keys));
        }
        Value::Array(items) => {
            let tables = items.iter().enumerate().filter(|(_, item)| item.is_object());
            tables.for_each(|(place, item)| leaves(&format!("{key}.{place}"), item, keys));
        }
        _ => *keys.entry(key.into()).or_default() |= value.is_number(),
    }
}

fn cell(row: &Row, key: &str) -> String {
    match row.get(key) {
        None => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
    }
}
