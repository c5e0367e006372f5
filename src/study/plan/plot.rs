//! A plot that a sweep file asks for.

use serde::{Deserialize, Serialize};

use super::Axis;

#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Plot {
    pub title: Option<String>,
    /// A case is shown if each of these keys has one of its values there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    only: Vec<Axis>,
    /// The keys whose values tell the lines apart.
    #[serde(default = "by_netlist")]
    pub lines: Vec<String>,
    pub x: PlotAxis,
    pub y: PlotAxis,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct PlotAxis {
    /// Of results.csv.
    pub column: String,
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub log: bool,
    /// Whether a figure of each terminal is summed over all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_all: bool,
    pub most: Option<f64>,
}

fn by_netlist() -> Vec<String> {
    vec!["netlist".into()]
}

impl Plot {
    /// Each key of `only`, with its values.
    pub fn filters(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.only.iter().flat_map(|axis| &axis.0).map(|it| (&*it.key, &*it.values))
    }
}
