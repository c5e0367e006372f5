//! What is kept of one run: a verdict, and figures that are named by dotted keys.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::brief::Brief;
use crate::base::error::Error;
use crate::cost::{Bill, Figure, Line, Tally};
use crate::netlist::Design;
use crate::sim::{Results, results};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub verdict: Verdict,
    /// Why it is invalid.
    pub error: Option<String>,
    /// The document of `run --energy --json`, with `seed`, `terminals`, `terminal_links`,
    /// `link_width` and `bill`. A design with an unbounded buffer has no bill, energy or estimated clock.
    pub figures: Value,
    /// What each of the graph's links carried in the window.
    pub link_flits: Vec<u64>,
    /// In place of those two, in a row that has been abridged.
    #[serde(skip)]
    pub(super) brief: Option<Box<Brief>>,
}

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Steady,
    NotConverged,
    Saturated,
    /// A kernel's result is not the sequential one.
    WrongResult,
    Deadlocked,
    Invalid,
}

impl Row {
    pub fn new(design: &Design, mut results: Results) -> Self {
        let verdict = match results.verdict {
            results::Verdict::Deadlocked => Verdict::Deadlocked,
            _ if results.shows_a_fault() => Verdict::WrongResult,
            results::Verdict::Saturated => Verdict::Saturated,
            results::Verdict::NotConverged => Verdict::NotConverged,
            results::Verdict::Steady => Verdict::Steady,
        };
        let carried = results.activity.take().unwrap_or_default();
        let bill = bill_of(design);
        if let Some(bill) = &bill {
            results = results.at_clock(bill.clock().ghz.0, design.terminals());
        }
        let mut figures = json!(results);
        figures["seed"] = json!(design.run.seed);
        add_hardware(&mut figures, design, bill.as_ref());
        if let Some(bill) = bill.filter(|_| !carried.is_empty()) {
            figures["energy"] = json!(bill.energy(&results, &carried));
        }
        let link_flits = carried.iter().map(|link| link.flits).collect();
        Self { link_flits, ..Self::of(verdict, figures) }
    }

    /// With only the figures that need no run.
    pub fn priced(design: &Design) -> Self {
        let mut figures = json!({});
        add_hardware(&mut figures, design, bill_of(design).as_ref());
        Self::of(Verdict::Steady, figures)
    }

    /// Whether a key names one of those.
    pub fn is_priced(key: &str) -> bool {
        let group = key.split('.').next().unwrap_or(key);
        ["terminals", "terminal_links", "link_width", "bill", "clock"].contains(&group)
    }

    pub fn of(verdict: Verdict, figures: Value) -> Self {
        Self { verdict, error: None, figures, link_flits: Vec::new(), brief: None }
    }

    pub fn invalid(error: &Error) -> Self {
        Self { error: Some(error.to_string()), ..Self::of(Verdict::Invalid, json!({})) }
    }

    /// What stands at a key such as `latency.mean` or `bill.components.0.name`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        debug_assert!(self.brief.is_none(), "an abridged row has only numbers, and no `{key}`");
        at_key(&self.figures, key).filter(|value| !value.is_null())
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.brief.as_ref().map_or_else(|| self.get(key)?.as_f64(), |it| it.number(key))
    }

    pub fn seed(&self) -> Option<u64> {
        self.brief.as_ref().map_or(self.figures["seed"].as_u64(), |it| it.seed)
    }

    pub fn is_clock_stated(&self) -> bool {
        self.brief.as_ref().map_or(self.figures["clock"]["stated"] == true, |it| it.is_clock_stated)
    }

    /// The stated clock and the estimate, if the stated one is the faster.
    pub fn clock_beyond_estimate(&self) -> Option<[f64; 2]> {
        let is_beyond = self.figures["clock"]["beyond_estimate"] == true;
        self.brief.as_ref().map_or(is_beyond, |it| it.is_clock_beyond_estimate).then_some(())?;
        Some([self.number("clock.ghz")?, self.number("clock.estimated_ghz")?])
    }

    /// The share of its messages that were dropped for good.
    pub fn lost(&self) -> f64 {
        let count = |key| self.number(key).unwrap_or(0.0);
        count("messages.dropped") / count("messages.created").max(1.0)
    }
}

/// What a JSON document has at a dotted key.
pub fn at_key<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(document, |value, part| match value {
        Value::Array(items) => items.get(part.parse::<usize>().ok()?),
        _ => value.get(part),
    })
}

fn bill_of(design: &Design) -> Option<Bill<'_>> {
    design.refuse_unbounded("bill").is_ok().then(|| Bill::new(design))
}

fn add_hardware(figures: &mut Value, design: &Design, bill: Option<&Bill>) {
    figures["terminals"] = json!(design.terminals());
    figures["terminal_links"] = json!(design.links_at_once());
    figures["link_width"] = json!(design.link.width);
    if let Some(bill) = bill {
        figures["bill"] = statement(bill);
        figures["clock"] = json!(bill.clock());
    }
}

/// The totals of `flitwise cost`, with its `components`, `terminals`, `package` and `peak_watts`, and the number
/// of limits that are not met. `with_terminals` has the totals again, with the terminals' interfaces.
fn statement(bill: &Bill) -> Value {
    let (packages, ghz) = (bill.packages(), bill.clock().ghz.0);
    let totals = |tally: Tally, peak_watts| {
        let mut totals = json!(tally);
        totals["peak_watts"] = json!(Figure(peak_watts));
        totals["leakage_watts"] = json!(Figure(bill.leakage_watts(&tally)));
        totals
    };
    let mut statement = totals(bill.total(), bill.peak_watts(ghz));
    statement["with_terminals"] =
        totals(bill.with_terminals(), bill.peak_watts_with_terminals(ghz));
    statement["over_limit"] = json!(packages.over_limit.len());
    statement["package"] = json!(packages)["package"].take();
    statement["components"] = json!(bill.components());
    statement["terminals"] = json!(Line { name: "terminals".into(), tally: bill.terminals() });
    statement
}

impl Verdict {
    pub fn worst<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        rows.into_iter().map(|row| row.verdict).max().unwrap_or(Self::Invalid)
    }
}

impl Display for Verdict {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.serialize(out)
    }
}
