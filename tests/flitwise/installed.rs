//! The program on its own: in an empty folder, and in a pipe.

use std::fs;
use std::path::Path;

use crate::support::*;

fn paths_of_examples() -> Vec<String> {
    let list = json("examples");
    let examples = list["examples"].as_array().unwrap().iter();
    examples.map(|it| it["path"].as_str().unwrap().into()).collect()
}

#[test]
fn every_file_of_hw_and_traces_is_built_in() {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    let files = ["hw", "traces"].map(|folder| files_in(Path::new(folder))).concat();
    let examples =
        files.iter().filter(|it| !it.starts_with("hw/rtl") && !it.ends_with("README.md"));
    assert_eq!(examples.clone().count(), paths_of_examples().len());
    for file in examples {
        let written = fs::read(scratch.path(file.to_str().unwrap())).unwrap();
        assert!(written == fs::read(file).unwrap(), "{file:?}");
    }
}

#[test]
fn each_example_comes_with_the_files_that_it_names() {
    for path in paths_of_examples() {
        let scratch = Scratch::new();
        scratch.text(&format!("examples {path}"));
        let text = fs::read_to_string(&path).unwrap();
        if text.contains("[[netlist]]") {
            // A share of so many is next to nothing to run, but every file is read.
            scratch.text(&format!("sweep {path} --out out --shard 1/20000"));
        } else if text.contains("[network]") {
            scratch.text(&format!("faults {path} --links 0"));
        } else if path.ends_with(".cfg") {
            scratch.text(&format!("import {path}"));
        }
    }
}

#[test]
fn an_empty_folder_is_enough_to_run_to_bill_and_to_write_the_twin() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.text("examples mesh8x8 hot-spot.csv ./hw/tech/22nm.toml"),
        "wrote hw/mesh8x8.toml\nwrote traces/hot-spot.csv\nwrote hw/tech/22nm.toml\n\
         wrote hw/switches/three-stage.toml\n"
    );
    for line in [
        format!("run {MESH} --trace traces/hot-spot.csv"),
        format!("cost {MESH}"),
        format!("cost {MESH} --set cost.technology.file=hw/tech/22nm.toml"),
    ] {
        assert_eq!(scratch.text(&line), text(&line));
    }
    scratch.text(&format!("rtl {MESH} --out twin"));
    let cell = fs::read_to_string("hw/rtl/fifo.sv").unwrap();
    assert_eq!(scratch.read("twin/cells/flitwise_fifo.sv"), cell);
}

#[test]
fn a_changed_file_is_replaced_only_by_force() {
    let scratch = Scratch::new();
    let write = |names| format!("examples {names} --out {}", scratch.path("new"));
    text(&write("mesh8x8"));
    assert!(text(&write("mesh8x8")).starts_with("found"));
    let design = "new/hw/switches/three-stage.toml";
    scratch.write(design, "# mine");
    assert!(refusal(&write("torus8x8")).contains("three-stage.toml: this differs"));
    assert_eq!(scratch.read(design), "# mine");
    assert!(!Path::new(&scratch.path("new/hw/torus8x8.toml")).exists());
    text(&write("torus8x8 --force"));
    assert!(scratch.read(design).contains("input_buffer"));
}

#[test]
fn a_name_that_is_unknown_or_shared_is_refused() {
    assert!(refusal("examples mesh8x9").contains("did you mean `mesh8x8`?"));
    assert!(refusal("examples smoothing").contains("hw/kernels/smoothing.toml or"));
}

#[test]
fn a_shell_learns_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = text(&format!("completions {shell}"));
        assert!(script.contains("permute") && script.contains("waves-cycles"), "{shell}");
    }
}

/// Each command, on little enough to be quick.
fn quick_commands(scratch: &Scratch) -> Vec<String> {
    scratch.write("cells.lib", &crate::liberty::small_library());
    let small = format!("{CROSSBAR} {}", set("run={warmup=0,cycles=200}"));
    let light = set("run={warmup=200,cycles=2000} traffic.load=0.1");
    let lines = [
        format!("run {small}"),
        format!("check {small}"),
        format!("inspect {small}"),
        format!("permute {small} --pattern shuffle"),
        format!("faults {MESH} --links 1"),
        format!("cost {small} --csv"),
        format!("sweep {small} --out sweep"),
        format!("compare {CROSSBAR} {small} --seeds 1"),
        format!(
            "optimize {CROSSBAR} {light} --vary link.width=32,64 --minimize bill.area_mm2 --out best"
        ),
        format!("watch {small}"),
        format!("rtl {small} --out twin"),
        "technology cells.lib".into(),
        "trace info traces/bursts.csv".into(),
        "booksim hw/booksim/mesh.cfg k=2".into(),
        "import hw/booksim/mesh.cfg".into(),
        "examples".into(),
        "schema".into(),
        "completions bash".into(),
        "help".into(),
    ];
    let help = text("--help");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    assert!(commands.eq(lines.iter().map(|line| line.split(' ').next().unwrap())));
    lines.into()
}

#[test]
fn a_pipe_gets_no_colour_and_no_bar() {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    for line in quick_commands(&scratch).into_iter().chain(["run --no-such-flag".into()]) {
        let output = scratch.command(&line).output().unwrap();
        let printed = [output.stdout, output.stderr].concat();
        assert!(!printed.is_empty() && !printed.iter().any(|it| b"\x1b\r".contains(it)), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    let files = [
        format!("run {MESH} --record /dev/stdout"),
        format!("run {MESH} --waves /dev/stdout"),
        format!("run {MESH} --hops /dev/stdout"),
        format!("inspect {MESH} --dot /dev/stdout"),
        "trace convert traces/bursts.csv /dev/stdout".into(),
        "import hw/booksim/mesh.cfg --out /dev/stdout".into(),
    ];
    let printing = quick_commands(&scratch).into_iter().map(|line| (line, 0));
    for (line, status) in printing.chain(files.map(|line| (line, 141))) {
        let mut reader = std::process::Command::new("true");
        let mut reader = reader.stdin(std::process::Stdio::piped()).spawn().unwrap();
        let pipe = reader.stdin.take().unwrap();
        reader.wait().unwrap();
        let output = scratch.command(&line).stdout(pipe).output().unwrap();
        let told = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && !told.contains("error"), "{line}: {told}");
    }
}
