//! Valid netlists that nobody thought of: the examples, with keys drawn from the schema.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use super::{Dice, SHORT, fuzz, orderly};
use crate::support::*;

/// Keys whose greatest values are valid, and only slow.
const SIZES: [&str; 6] = ["network", "subnetwork", "run", "traffic", "background", "interface"];
const NAMES: [&str; 7] = ["s0", "s1", "s0_0", "s1_0", "router", "tree", "ring"];
const OTHER_COMMANDS: [&str; 5] = [
    "inspect",
    "run --energy --queues --extremes --report run.html",
    "run --waves /dev/null --waves-cycles 0:20 --record run.csv",
    "rtl --out twin",
    "faults --links 1 --criterion routable --samples 3",
];

struct Drawing<'a> {
    root: &'a Value,
    dice: &'a mut Dice,
    /// The name of the netlist's first design.
    design: &'a str,
    may_be_greatest: bool,
}

impl<'a> Drawing<'a> {
    /// One of the forms that a schema allows.
    fn form(&mut self, schema: &'a Value) -> &'a Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.form(self.root.pointer(&reference[1..]).unwrap());
        }
        let Some(forms) = schema["anyOf"].as_array().or(schema["allOf"].as_array()) else {
            return schema;
        };
        let forms = forms.iter().filter(|form| form["pattern"].is_null()).collect_vec();
        let form = *self.dice.pick(&forms);
        self.form(form)
    }

    fn key_of(&mut self, table: &'a Value) -> Option<(&'a str, &'a Value)> {
        if let Some(keys) = table["properties"].as_object() {
            let (key, schema) = *self.dice.pick(&keys.iter().collect_vec());
            return Some((key, schema));
        }
        let schema = &table["additionalProperties"];
        schema.is_object().then_some((self.design, schema))
    }

    /// The rest of a dotted key, `=`, and a value.
    fn assignment(&mut self, schema: &'a Value, depth: usize) -> String {
        let form = self.form(schema);
        match self.key_of(form).filter(|_| depth == 0 || self.dice.below(4) > 0) {
            Some((key, schema)) => format!(".{key}{}", self.assignment(schema, depth + 1)),
            None => format!("={}", self.value(form)),
        }
    }

    fn value(&mut self, schema: &'a Value) -> String {
        let form = self.form(schema);
        let count = 1 + self.dice.below(3);
        if let Some(words) = form["enum"].as_array() {
            return self.dice.pick(words).to_string();
        }
        let is_extreme = self.dice.below(4) == 0;
        let extreme = &form[if self.may_be_greatest && count > 1 { "maximum" } else { "minimum" }];
        match form["type"].as_str().or(form["type"][0].as_str()).unwrap() {
            "integer" | "number" if is_extreme && extreme.is_number() => extreme.to_string(),
            "integer" => self.dice.pick(&[0, 1, 2, 2, 3, 4, 7]).to_string(),
            "number" => self.dice.pick(&[0.01, 0.3, 1.0, 2.5]).to_string(),
            "boolean" => (count > 1).to_string(),
            "string" => format!("'{}'", self.dice.pick(&NAMES)),
            "array" => format!("[{}]", (0..count).map(|_| self.value(&form["items"])).join(",")),
            _ => {
                let keys = (0..count).filter_map(|_| self.key_of(form)).unique_by(|it| it.0);
                let keys = keys.collect_vec().into_iter();
                format!(
                    "{{{}}}",
                    keys.map(|(key, it)| format!("{key}={}", self.value(it))).join(",")
                )
            }
        }
    }
}

/// A netlist and those of some random `--set`s that leave it valid.
fn draw(scratch: &Scratch, root: &Value, path: &str, dice: &mut Dice) -> Result<String, String> {
    let netlist: Value = toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let design = netlist["switch"].as_object().unwrap().keys().next().unwrap();
    let sections = root["properties"].as_object().unwrap().keys().map(String::as_str);
    let often = ["switch", "switch", "switch", "traffic", "interface", "network"].repeat(3);
    let sections = sections.chain(often).collect_vec();
    let mut line = format!("{path} {SHORT}");
    for _ in 0..8 {
        let section = *dice.pick(&sections);
        let mut drawing =
            Drawing { root, dice, design, may_be_greatest: !SIZES.contains(&section) };
        let assignment = drawing.assignment(&root["properties"][section], 0);
        let longer = format!("{line} --set {section}{assignment}");
        // Of the commands that check a netlist, this does the least besides.
        if orderly(scratch, &format!("watch {longer} --cycles 0:0"))?.status < 2 {
            line = longer;
        }
    }
    Ok(line)
}

#[test]
fn any_valid_netlist_is_run_billed_and_proved() {
    let (scratch, netlists) = (Scratch::new(), example_netlists());
    scratch.text("examples hw");
    let root = serde_json::from_str(&text("schema")).unwrap();
    fuzz(0..25, |dice| {
        let path = dice.pick(&netlists);
        let netlist = draw(&scratch, &root, path, dice)?;
        let ask = |command| orderly(&scratch, &format!("{command} {netlist}"));
        let (proof, run) = (ask("check --json")?, ask("run --json")?);
        ask("cost")?;
        ask(*dice.pick(&OTHER_COMMANDS))?;
        if run.status == 2 {
            return Ok(false);
        }
        let results = run.json();
        let is_proved = proof.status == 0 && proof.json()["deadlock_free"] == true;
        let count = |key| number(&results, &format!("messages.{key}"));
        let parts = results["latency"]["parts"].as_object().into_iter().flat_map(|it| it.values());
        let sum: f64 = parts.filter_map(Value::as_f64).sum();
        let mean = results["latency"]["mean"].as_f64().unwrap_or(0.0);
        let claims = [
            (!is_proved || results["deadlock"] == false, "a proved routing does not deadlock"),
            (count("delivered") <= count("created"), "only what was created arrives"),
            ((sum - mean).abs() <= 1e-6 * mean, "the parts of the latency add up"),
        ];
        match claims.iter().find(|claim| !claim.0) {
            Some((_, claim)) => Err(format!("flitwise run {netlist}\nit is false that {claim}")),
            None => Ok(true),
        }
    });
}
