//! Every output of every command: whole or not at all, and never in place of an input.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{CONFINED, under};
use crate::support::*;

const DESIGN: &str = "hw/switches/three-stage.toml";
const TRACE: &str = "traces/all-reduce.csv";
const CONFIG: &str = "hw/booksim/mesh.cfg";
const TECHNOLOGY: &str = "hw/tech/22nm.toml";

/// A command, the files that it reads, and files that it writes.
type Writer = (String, &'static [&'static str], &'static [&'static str]);

/// With `run`, the netlist's `[run]`.
fn writers(run: &str) -> Vec<Writer> {
    let keys = format!("network.dims=[4,4] run={run} cost.technology.file={TECHNOLOGY}");
    let netlist = format!("{MESH} {}", set(&keys));
    let (own, traced) = (&[MESH, DESIGN, TECHNOLOGY], &[MESH, DESIGN, TRACE]);
    vec![
        (format!("run {netlist} --record out/a"), own, &["a"]),
        (format!("run {netlist} --waves out/a"), own, &["a"]),
        (format!("run {netlist} --report out/a"), own, &["a", "a-latency.svg"]),
        (
            format!("sweep {netlist} --out out"),
            own,
            &["results.csv", "summary.csv", "report.html", "plan.toml"],
        ),
        (format!("sweep {netlist} --out out --save out/a"), own, &["a"]),
        (
            format!("compare {MESH} {netlist} --seeds 1 --out out"),
            own,
            &["results.csv", "report.html"],
        ),
        (format!("inspect {netlist} --dot out/a"), own, &["a"]),
        (format!("rtl {netlist} --out out"), own, &["files.f", "flitwise_network.sv"]),
        (format!("run {netlist} --trace {TRACE} --record out/a"), traced, &["a"]),
        (format!("run {netlist} --trace {TRACE} --waves out/a"), traced, &["a"]),
        (format!("run {netlist} --trace {TRACE} --report out/a"), traced, &["a"]),
        (format!("sweep {netlist} --trace {TRACE} --out out"), traced, &["results.csv"]),
        (format!("compare {MESH} {netlist} --trace {TRACE} --out out"), traced, &["results.csv"]),
        (format!("trace convert {TRACE} out/a"), &[TRACE], &["a"]),
        (format!("import {CONFIG} --out out/a"), &[CONFIG], &["a"]),
    ]
}

const BRIEF: &str = "{warmup=0,cycles=50}";
/// A command that started to simulate this would run out of processor time.
const ENDLESS: &str = "{warmup=0,cycles=1e12}";

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.text(&format!("examples {MESH} {TRACE} {CONFIG} {TECHNOLOGY}"));
    fs::create_dir(scratch.path("out")).unwrap();
    scratch
}

#[track_caller]
fn assert_refused(limits: &str, scratch: &Scratch, line: &str, words: &str) {
    let Outcome { status, stderr, .. } = under(limits, scratch, line);
    assert!(status == 2 && stderr.contains(words), "{line}\nended with {status}: {stderr}");
}

#[test]
fn no_output_takes_the_place_of_an_input() {
    for (line, inputs, outputs) in writers(BRIEF) {
        for (input, output) in itertools::iproduct!(inputs, outputs) {
            let scratch = folder();
            symlink(scratch.path(input), scratch.path(&format!("out/{output}"))).unwrap();
            assert_refused(CONFINED, &scratch, &line, "would overwrite the input");
            assert_eq!(scratch.read(input), fs::read_to_string(input).unwrap());
        }
    }
}

#[test]
fn a_path_that_cannot_be_written_is_found_before_the_run() {
    for (line, _, outputs) in writers(ENDLESS) {
        let scratch = folder();
        fs::create_dir(scratch.path(&format!("out/{}", outputs[0]))).unwrap();
        assert_refused(CONFINED, &scratch, &line, "cannot write");
        fs::remove_dir_all(scratch.path("out")).unwrap();
        scratch.write("out", "a file in place of the folder");
        assert_refused(CONFINED, &scratch, &line, ": cannot ");
    }
}

/// Every write past so many blocks fails, as on a disk that fills.
fn disk_of(blocks: u32) -> String {
    format!("{CONFINED}; trap '' XFSZ; ulimit -f {blocks}")
}

#[test]
fn a_disk_that_is_full_already_is_found_before_the_run() {
    for (line, ..) in writers(ENDLESS) {
        let scratch = folder();
        assert_refused(&disk_of(0), &scratch, &line, "cannot write");
        assert_eq!(contents(&scratch), BTreeMap::new(), "{line}");
    }
}

fn contents(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let out = scratch.path("out");
    let read = |it: PathBuf| (it.strip_prefix(&out).unwrap().into(), fs::read(&it).unwrap());
    files_in(Path::new(&out)).into_iter().map(read).collect()
}

#[test]
fn a_disk_that_fills_leaves_no_file_that_is_cut_short() {
    for (line, ..) in writers(BRIEF) {
        let (roomy, cramped) = (folder(), folder());
        roomy.text(&line);
        assert_refused(&disk_of(1), &cramped, &line, "cannot write");
        let whole = contents(&roomy);
        for (name, left) in contents(&cramped) {
            assert!(whole.get(&name) == Some(&left), "{line} left {name:?}");
        }
    }
}

#[test]
fn a_twin_that_cannot_be_written_leaves_the_older_one_whole() {
    let scratch = folder();
    scratch.text(&format!("rtl {MESH} --set network.dims=[2,2] --out out"));
    let older = contents(&scratch);
    // There is room for the routes and for each cell, but not for the top level.
    let larger = format!("rtl {MESH} --set network.dims=[4,4] --out out");
    assert_refused(&disk_of(40), &scratch, &larger, "flitwise_network.sv");
    assert!(contents(&scratch) == older);
}

#[test]
fn a_full_standard_output_is_an_error() {
    let full = fs::File::create("/dev/full").unwrap();
    let outcome = outcome(command(&format!("cost {MESH} --csv")).stdout(full));
    assert!(outcome.status == 2 && outcome.stderr.contains("No space left"), "{}", outcome.stderr);
}
