//! The first design's traffic, as each design must state it to be offered the same bytes.

use serde_json::{Value, json};

use super::tree::toml;
use crate::base::error::Result;
use crate::netlist::{Design, Netlist};
use crate::traffic::synthetic::{Load, Traffic};

/// The section whose sources send, and those sources. A design keeps only that section.
fn sources(design: &Design) -> (&'static str, &[Traffic]) {
    match design.background.is_empty() {
        true => ("traffic", &design.traffic),
        false => ("background", &design.background),
    }
}

fn source_key(section: &str, source: &Traffic) -> String {
    match source.class {
        0 => section.into(),
        class => format!("{section}.classes.{}", class - 1),
    }
}

/// A netlist without the section that a run with, or without, a trace ignores.
pub fn as_run(netlist: &Netlist, has_trace: bool) -> Netlist {
    let mut netlist = netlist.clone();
    if has_trace {
        netlist.drop_traffic()
    } else if !netlist.has_kernel() {
        netlist.drop_background()
    }
    netlist
}

/// Assigns a netlist's sources, if it has any, with no size that depends on the width of a link.
pub fn in_bytes(netlist: &Netlist) -> Result<Vec<String>> {
    let design = netlist.check()?;
    let sections = [("traffic", &design.traffic), ("background", &design.background)];
    let assignments =
        sections.map(|(name, sources)| section_in_bytes(netlist, &design, name, sources));
    assignments.into_iter().filter_map(Result::transpose).collect()
}

fn section_in_bytes(
    netlist: &Netlist,
    design: &Design,
    section: &str,
    sources: &[Traffic],
) -> Result<Option<String>> {
    let (mut table, width) = (netlist.tree()?[section].take(), design.link.width);
    if table.get("kernel").is_some() && table.get("word_bytes").is_none() {
        table["word_bytes"] = json!((width / 8).max(1));
    }
    for source in sources {
        let key = source_key(section, source);
        let own = table.pointer_mut(&key[section.len()..].replace('.', "/"));
        let Some(Value::Object(own)) = own else { continue };
        // Of several sizes, or rates, the one that was set last stands.
        for rivals in
            [&["message_flits", "message_bytes"][..], &["load", "load_bytes", "burst_period"]]
        {
            let given = rivals.iter().filter(|it| own.contains_key(**it));
            let last = given.max_by_key(|it| netlist.set_order(&format!("{key}.{it}")));
            rivals.iter().filter(|&it| Some(it) != last).for_each(|it| _ = own.remove(*it));
        }
        // An assignment's paths start from the working folder.
        own.extend(source.file.iter().map(|file| ("file".into(), json!(file.to_string_lossy()))));
    }
    convert_sizes(&mut table, f64::from(width) / 8.0);
    Ok((!table.is_null()).then(|| format!("{section}={}", toml(&table))))
}

/// Rounds down, so that a message keeps its flits in the design that stated them.
fn convert_sizes(value: &mut Value, flit_bytes: f64) {
    let bytes = |flits: &Value| json!((flits.as_f64().unwrap_or(1.0) * flit_bytes).max(1.0) as u64);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| convert_sizes(it, flit_bytes)),
        Value::Object(table) => {
            let size = table.remove("message_flits").map(|size| match size {
                Value::Object(mut spread) => {
                    spread.entry("min").or_insert(json!(1));
                    spread.into_iter().map(|(key, flits)| (key, bytes(&flits))).collect()
                }
                flits => bytes(&flits),
            });
            table.extend(size.map(|size| ("message_bytes".into(), size)));
            table.values_mut().for_each(|it| convert_sizes(it, flit_bytes));
        }
        _ => {}
    }
}

/// How often each source creates a message, at some level of load.
#[derive(Debug, Clone)]
pub struct Demand {
    /// For each source, its messages for each byte of all sources.
    rates: Vec<f64>,
    /// The netlist's own level, in bytes per terminal and unit of time, unless it saturates.
    pub stated: Option<f64>,
}

/// A design, and its cycles in a unit of time.
pub type Clocked<'a> = (&'a Design, f64);

impl Demand {
    pub fn of((design, clock): Clocked) -> Self {
        let (sources, packing) = (sources(design).1, design.interface.packing);
        let is_silent = sources.iter().all(|it| it.load == Load::Flits(0.0));
        let rate = |source: &Traffic| match source.load {
            Load::Flits(load) if !is_silent => load / source.mean_flits(packing),
            _ => most_load(source, design) / source.mean_flits(packing),
        };
        let bytes: f64 = sources.iter().map(|it| rate(it) * mean_bytes(it)).sum();
        let is_stated = !is_silent && sources.iter().all(|it| it.load != Load::Saturating);
        let rates = sources.iter().map(|it| rate(it) / bytes).collect();
        Self { rates, stated: is_stated.then_some(bytes * clock) }
    }

    /// Each source's flits a cycle at a level.
    fn loads(&self, (design, clock): Clocked, level: f64) -> Vec<f64> {
        let flits = sources(design).1.iter().map(|it| it.mean_flits(design.interface.packing));
        flits.zip(&self.rates).map(|(flits, rate)| level * rate * flits / clock).collect()
    }

    /// The level that fills all of a terminal's links.
    pub fn ceiling(&self, design: Clocked) -> f64 {
        f64::from(design.0.links_at_once()) / self.loads(design, 1.0).iter().sum::<f64>()
    }

    /// A source that is asked for all that it can create, or more, saturates.
    pub fn assignments(&self, design: Clocked, level: f64) -> Vec<String> {
        let (section, sources) = sources(design.0);
        let assignment = |(source, load): (&Traffic, f64)| {
            let (key, load) = (source_key(section, source), (load * 1e12).round() / 1e12);
            let most = most_load(source, design.0);
            // Saturating sources would lose the proportions of a matrix.
            match load < most || (load == most && source.pattern.weights().is_some()) {
                true => format!("{key}.load={load}"),
                false => format!("{key}.load=saturating"),
            }
        };
        sources.iter().zip(self.loads(design, level)).map(assignment).collect()
    }
}

fn most_load(source: &Traffic, design: &Design) -> f64 {
    let links = f64::from(design.links_at_once());
    source.most_load(design.interface.packing).map_or(links, |most| most.min(links))
}

/// A message of no bytes still makes a load.
fn mean_bytes(source: &Traffic) -> f64 {
    source.mean_bytes().max(1.0)
}
