//! Ctrl-C and SIGTERM end a command wherever it is, and leave nothing half done.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::*;

fn names_in(folder: &str) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten();
    files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

fn wait_until(child: &mut Child, holds: impl Fn() -> bool) {
    while !holds() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[track_caller]
fn stop(mut child: Child, signal: &str) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    // Waiting would close it, and so end the input.
    let _input = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_command_that_waits_for_its_input_leaves_the_old_output_and_no_draft() {
    for signal in ["INT", "TERM"] {
        let scratch = Scratch::new();
        let record = scratch.write("record.csv", "old");
        let mut run = command(&format!("run {MESH} --trace /dev/stdin --record {record}"));
        let mut child = run.stdin(Stdio::piped()).spawn().unwrap();
        wait_until(&mut child, || names_in(&scratch.path("")).len() == 2);
        stop(child, signal);
        assert_eq!(names_in(&scratch.path("")), ["record.csv"]);
        assert_eq!(scratch.read("record.csv"), "old");
    }
}

#[test]
fn a_sweep_keeps_its_finished_points() {
    let scratch = Scratch::new();
    let sweep = format!("sweep {CROSSBAR} --threads 1 --out {}", scratch.path("out"));
    let mut child =
        command(&format!("{sweep} --vary run.cycles=10,20,1000000000")).spawn().unwrap();
    let points = || names_in(&scratch.path("out/points"));
    wait_until(&mut child, || points().iter().filter(|it| it.ends_with(".json")).count() == 2);
    stop(child, "TERM");
    assert_eq!((names_in(&scratch.path("out")), points().len()), (vec!["points".into()], 3));
    let resumed = flitwise(&format!("{sweep} --vary run.cycles=10,20"));
    assert!(resumed.stderr.contains("runs simulated: 0"), "{}", resumed.stderr);
}

#[test]
fn a_tool_ends_with_all_that_it_started_and_its_folder_goes() {
    let scratch = Scratch::new();
    let (pipe, temporary) = (scratch.path("pipe"), scratch.path("temporary"));
    let script = format!("#!/bin/sh\n[ $1 = --version ] || (sleep 60; echo survived) > {pipe}\n");
    let yosys = scratch.write("yosys", &script);
    fs::set_permissions(&yosys, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(&temporary).unwrap();
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let tools = Path::new(&yosys).parent().unwrap().display();
    let child = command(&format!("rtl {CROSSBAR} --synthesize --out {}", scratch.path("twin")))
        .env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()))
        .env("TMPDIR", &temporary)
        .spawn()
        .unwrap();
    let (mut pipe, mut said) = (File::open(pipe).unwrap(), String::new());
    assert!(!names_in(&temporary).is_empty());
    stop(child, "TERM");
    pipe.read_to_string(&mut said).unwrap();
    assert_eq!((said, names_in(&temporary)), (String::new(), Vec::new()));
}
