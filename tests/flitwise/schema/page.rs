//! Writes `docs/keys.md` from the schema.

use itertools::Itertools;
use serde_json::Value;

pub const UPDATE: &str = "UPDATE_KEYS=1 cargo test --test flitwise schema";

const INTRODUCTION: &str = "\
Every key of a [netlist](netlist.md), by section. `flitwise schema` gives an editor the same text.
`NAME` stands for a name that you choose, and `[]` for each item of a list. A key that is required
is so only if its table is given. Keys that exist to match BookSim come last in their tables.";

/// In the order of the page. Any others follow.
const SECTIONS: &str = "version switch link interface network subnetwork routing group traffic background \
    multicast partition fault package placement run cost";

pub fn render(schema: &Value) -> String {
    let mut page = Page { schema, sections: Vec::new(), lines: Vec::new() };
    let place = |name: &str| SECTIONS.split(' ').position(|it| it == name).unwrap_or(usize::MAX);
    for (name, key) in keys(schema).sorted_by_key(|it| place(it.0)) {
        page.section(name, key);
    }
    let note = format!("<!-- Made from the keys' doc comments by `{UPDATE}`. -->");
    format!("# Netlist keys\n\n{note}\n\n{INTRODUCTION}\n{}\n", page.lines.join("\n"))
}

struct Page<'a> {
    schema: &'a Value,
    /// The tables that have a heading so far.
    sections: Vec<&'a Value>,
    lines: Vec<String>,
}

impl<'a> Page<'a> {
    fn section(&mut self, name: &str, key: &'a Value) {
        let tables = self.tables(key);
        let heading = match tables.first().map(|it| it.0.as_str()) {
            None => name.into(),
            Some("[]") => format!("[[{name}]]"),
            Some(suffix) => format!("[{name}{suffix}]"),
        };
        self.lines.push(format!("\n## `{heading}`\n\n{}", description(key)));
        for (_, table) in tables {
            if self.sections.contains(&table) {
                continue;
            }
            self.sections.push(table);
            if table["properties"]["kernel"].is_object() {
                self.lines.push("\n### With a `kernel`".into());
            }
            self.lines.push("\n| Key | Values | Meaning |\n|---|---|---|".into());
            self.rows("", table, table);
        }
    }

    fn rows(&mut self, prefix: &str, table: &'a Value, section: &'a Value) {
        for (name, key) in keys(table).sorted_by_key(|it| description(it.1).starts_with("To match"))
        {
            let tables = self.tables(key);
            // `reply.message_flits` has the keys of `message_flits`, which are listed once.
            let is_repeated = !prefix.is_empty()
                && !tables.is_empty()
                && tables == self.tables(&section["properties"][name]);
            let values = if is_repeated { format!("as `{name}`") } else { self.values(key) };
            self.lines.push(format!("| `{prefix}{name}` | {values} | {} |", description(key)));
            for (suffix, inner) in tables {
                if !is_repeated && inner != section {
                    self.rows(&format!("{prefix}{name}{suffix}."), inner, section);
                }
            }
        }
    }

    /// The forms that a value may take, with references followed.
    fn forms(&self, key: &'a Value) -> Vec<&'a Value> {
        if let Some(reference) = key["$ref"].as_str() {
            return self.forms(self.schema.pointer(&reference[1..]).unwrap());
        }
        match key["anyOf"].as_array().or(key["allOf"].as_array()) {
            Some(forms) => forms.iter().flat_map(|it| self.forms(it)).collect(),
            // The pattern lets a name be written in another case.
            None if key.is_object() && key["pattern"].is_null() => vec![key],
            None => Vec::new(),
        }
    }

    /// The tables of keys in a value, each with the path from the value to it.
    fn tables(&self, key: &'a Value) -> Vec<(String, &'a Value)> {
        let mut tables = Vec::new();
        for form in self.forms(key) {
            if form["properties"].is_object() {
                tables.push((String::new(), form));
            }
            for (step, inner) in [("[]", "items"), (".NAME", "additionalProperties")] {
                let below = self.tables(&form[inner]).into_iter();
                tables.extend(below.map(|(path, table)| (format!("{step}{path}"), table)));
            }
        }
        tables
    }

    fn values(&self, key: &'a Value) -> String {
        self.forms(key).into_iter().map(|form| self.form(form)).join(", or ")
    }

    fn form(&self, form: &'a Value) -> String {
        if let Some(names) = form["enum"].as_array() {
            return names.iter().map(|name| format!("`{}`", name.as_str().unwrap())).join(", ");
        }
        let (least, most) = (&form["minimum"], &form["maximum"]);
        match form["type"].as_str().or(form["type"][0].as_str()).unwrap() {
            "boolean" => "`true`, `false`".into(),
            "string" => "text".into(),
            "object" => "a table".into(),
            "array" => {
                let item = self.values(&form["items"]);
                let items = item.replacen("a table", "tables", 1).replacen("a list", "lists", 1);
                format!("a list of {items}")
            }
            "integer" => format!("{} to {}", whole(least), whole(most)),
            _ if *most == 1 => format!("a number from {least} to 1"),
            _ => match least.as_f64() {
                None => "a number".into(),
                Some(0.0) => "a number from 0".into(),
                Some(_) => "a number above 0".into(),
            },
        }
    }
}

fn keys(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table["properties"].as_object().unwrap().iter()
}

fn description(key: &Value) -> String {
    key["description"].as_str().unwrap_or_default().split_whitespace().join(" ")
}

/// Large limits are written as powers.
fn whole(number: &Value) -> String {
    let number = u128::from(number.as_u64().unwrap());
    match number {
        ..100_000 if number >= 1000 => format!("{},{:03}", number / 1000, number % 1000),
        ..100_000 => number.to_string(),
        _ if number.is_power_of_two() => format!("2^{}", number.ilog2()),
        _ if (number + 1).is_power_of_two() => format!("2^{} - 1", number.ilog2() + 1),
        _ if number == 10u128.pow(number.ilog10()) => format!("10^{}", number.ilog10()),
        _ => number.to_string(),
    }
}
