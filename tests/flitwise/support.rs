//! Runs the program as a user would.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const MESH: &str = "hw/mesh8x8.toml";
pub const CROSSBAR: &str = "hw/crossbar16.toml";

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}", self.stderr))
    }
}

/// The program with the words of `line`, which are split at white space.
pub fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flitwise"));
    command.args(line.split_whitespace());
    command
}

pub fn flitwise(line: &str) -> Outcome {
    outcome(&mut command(line))
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        status: output.status.code().expect("the program exits by itself"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The output of a command that succeeds.
#[track_caller]
pub fn text(line: &str) -> String {
    let outcome = flitwise(line);
    assert_eq!(outcome.status, 0, "{line}\n{}", outcome.stderr);
    outcome.stdout
}

/// The JSON of a command that succeeds.
#[track_caller]
pub fn json(line: &str) -> Value {
    serde_json::from_str(&text(&format!("{line} --json"))).unwrap()
}

/// The message of a command that is refused as bad input.
#[track_caller]
pub fn refusal(line: &str) -> String {
    let outcome = flitwise(line);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{line}\n{}", outcome.stderr);
    outcome.stderr
}

/// A `--set` for each word.
pub fn set(assignments: &str) -> String {
    assignments.split_whitespace().map(|assignment| format!(" --set {assignment}")).collect()
}

/// The number at a dotted key.
#[track_caller]
pub fn number(document: &Value, key: &str) -> f64 {
    let value = document.pointer(&format!("/{}", key.replace('.', "/")));
    value.and_then(Value::as_f64).unwrap_or_else(|| panic!("no number at {key} in {document}"))
}

#[track_caller]
pub fn assert_numbers(document: &Value, expected: &[(&str, f64)]) {
    let found: Vec<_> = expected.iter().map(|&(key, _)| (key, number(document, key))).collect();
    assert_eq!(found, expected);
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, percent: f64) {
    let off = 100.0 * (found - expected).abs() / expected;
    assert!(off <= percent, "{found} is {off:.2}% from {expected}");
}

/// Every file in a folder and in those below it.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// The netlists of `hw/`, which also has designs, technologies and sweeps.
pub fn example_netlists() -> Vec<String> {
    let is_netlist = |path: &PathBuf| fs::read_to_string(path).unwrap().contains("\n[network]");
    let files = files_in(Path::new("hw")).into_iter().filter(is_netlist);
    files.map(|path| path.display().to_string()).collect()
}

/// A row of a CSV file, by the names of its columns.
pub type Row = HashMap<String, String>;

/// A folder that goes when the test ends.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// The program, with this as its working folder.
    pub fn command(&self, line: &str) -> Command {
        let mut command = command(line);
        command.current_dir(&self.0);
        command
    }

    /// The output of a command that succeeds in this folder.
    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        let outcome = outcome(&mut self.command(line));
        assert_eq!(outcome.status, 0, "{line}\n{}", outcome.stderr);
        outcome.stdout
    }

    pub fn write(&self, name: &str, contents: &str) -> String {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// A trace of `cycle,source,destination,bytes` rows, given with white space between them.
    pub fn trace(&self, rows: &str) -> String {
        let rows: Vec<_> = rows.split_whitespace().collect();
        self.write("trace.csv", &format!("cycle,source,destination,bytes\n{}\n", rows.join("\n")))
    }
}

/// The results of a netlist, with some keys changed.
#[track_caller]
pub fn run(netlist: &str, assignments: &str) -> Value {
    json(&format!("run {netlist} {}", set(assignments)))
}

/// The results of a few messages, as [`Scratch::trace`] takes them.
#[track_caller]
pub fn replay(netlist: &str, assignments: &str, rows: &str) -> Value {
    let scratch = Scratch::new();
    json(&format!("run {netlist} {} --trace {}", set(assignments), scratch.trace(rows)))
}
