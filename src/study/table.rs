//! Rows as a CSV file.

use std::collections::BTreeSet;

use serde_json::Value;

use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::output::as_text;
use crate::config::error::shown;
use crate::cost::Tally;

/// The columns that every table has.
const PERFORMANCE: [&str; 31] = [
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
const OCCASIONAL: [&str; 14] = [
    "saturation",
    "zero_load_latency",
    "throughput_bound",
    "kernel",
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

/// A row, with what tells it from the others.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry<'a> {
    /// Names and values. All entries of a table have the same names.
    pub parameters: Vec<(String, String)>,
    pub row: &'a Row,
}

/// A line for each entry: parameters, seed, verdict, performance, bill and error.
pub fn csv(entries: &[Entry]) -> Vec<u8> {
    let figures = figure_columns(entries.iter().map(|entry| entry.row));
    let names = entries.iter().take(1).flat_map(|entry| &entry.parameters).map(|it| it.0.as_str());
    let header = names.chain(["seed", "verdict"]).chain(figures.iter().map(String::as_str));
    let header = header.chain(["error"]).map(String::from).collect();
    let lines = entries.iter().map(|Entry { parameters, row }| {
        let mut cells: Vec<_> = parameters.iter().map(|it| it.1.clone()).collect();
        cells.extend([cell(row, "seed"), row.verdict.to_string()]);
        cells.extend(figures.iter().map(|key| cell(row, key)));
        cells.push(row.error.as_deref().unwrap_or("").replace("\n ", ";"));
        cells
    });
    csv_of(std::iter::once(header).chain(lines))
}

/// The lines must be of one length.
pub fn csv_of(lines: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for line in lines {
        writer
            .write_record(line.iter().map(|cell| as_text(cell)))
            .expect("each is as long as the header");
    }
    writer.into_inner().expect("memory takes every write")
}

/// Refuses a column in which no row has a number.
pub fn require_figure<'a>(rows: impl Iterator<Item = &'a Row> + Clone, column: &str) -> Result<()> {
    let is_figure = |column: &str| rows.clone().any(|row| row.number(column).is_some());
    if is_figure(column) {
        return Ok(());
    }
    let columns = figure_columns(rows.clone());
    let known = columns.iter().map(String::as_str).filter(|it| is_figure(it));
    Err(Error::new(format!("no point has a figure `{}`", shown(column)))
        .expected_one_of(column, known))
}

/// The keys of the figures that a table of these rows has.
fn figure_columns<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Vec<String> {
    let present = |key: &str| {
        let mut keys = BTreeSet::new();
        rows.clone().filter_map(|row| row.get(key)).for_each(|it| leaves(key, it, &mut keys));
        keys
    };
    let mut columns = Vec::from(PERFORMANCE.map(String::from));
    columns.extend(OCCASIONAL.into_iter().flat_map(present));
    columns.extend(Tally::default().figures().map(|(name, _)| format!("bill.{name}")));
    columns.extend(["bill.peak_watts", "bill.over_limit"].map(String::from));
    let whole = ["area_mm2", "buffer_bits", "peak_watts", "weighted"];
    columns.extend(whole.map(|name| format!("bill.with_terminals.{name}")));
    columns.extend(present("bill.package"));
    columns
}

/// Adds the key of each single value under `key`. A list of plain numbers is no column.
fn leaves(key: &str, value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Null => {}
        Value::Object(table) => {
            table.iter().for_each(|(name, value)| leaves(&format!("{key}.{name}"), value, keys));
        }
        Value::Array(items) => {
            let tables = items.iter().enumerate().filter(|(_, item)| item.is_object());
            tables.for_each(|(place, item)| leaves(&format!("{key}.{place}"), item, keys));
        }
        _ => _ = keys.insert(key.into()),
    }
}

fn cell(row: &Row, key: &str) -> String {
    match row.get(key) {
        None => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
    }
}
