//! The text of a netlist, laid out as one would write it by hand.

use itertools::Itertools;
use toml::Value;

/// Keys and their values as text, in the order in which they are added.
#[derive(Debug, Clone, Default)]
pub struct Keys(Vec<(&'static str, String)>);

impl Keys {
    pub fn with(self, key: &'static str, value: impl Into<Value>) -> Self {
        self.with_text(key, value.into().to_string())
    }

    pub fn maybe(self, key: &'static str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |keys, value| keys.with(key, value))
    }

    /// Leaves out a key that has the netlist's default.
    pub fn unless<T: Into<Value> + PartialEq>(
        self,
        key: &'static str,
        value: T,
        default: T,
    ) -> Self {
        self.maybe(key, (value != default).then_some(value))
    }

    /// Leaves out a key that is false.
    pub fn flag(self, key: &'static str, is_set: bool) -> Self {
        self.unless(key, is_set, false)
    }

    /// Leaves out a table that is empty.
    pub fn table(self, key: &'static str, table: Self) -> Self {
        if table.0.is_empty() { self } else { self.with_text(key, table.inline()) }
    }

    /// A list of tables, one on each line.
    pub fn rows(self, key: &'static str, rows: impl IntoIterator<Item = Self>) -> Self {
        let rows: String = rows.into_iter().map(|row| format!("    {},\n", row.inline())).collect();
        if rows.is_empty() { self } else { self.with_text(key, format!("[\n{rows}]")) }
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// As a table of the netlist, which is left out if it is empty.
    pub fn section(&self, name: &str) -> String {
        let lines: String = self.pairs().map(|pair| pair + "\n").collect();
        if lines.is_empty() { lines } else { format!("\n[{name}]\n{lines}") }
    }

    fn pairs(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(key, value)| format!("{key} = {value}"))
    }

    fn with_text(mut self, key: &'static str, text: String) -> Self {
        self.0.push((key, text));
        self
    }

    fn inline(&self) -> String {
        format!("{{ {} }}", self.pairs().join(", "))
    }
}

/// Without the last digits that arithmetic leaves, as in 0.1 x 3.
pub fn tidy(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}
