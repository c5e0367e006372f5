//! What a sweep keeps: resuming, shards and merging.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use super::{SMALL, tables};
use crate::support::*;

/// How many runs a sweep into `folder` simulates.
#[track_caller]
fn simulated(scratch: &Scratch, folder: &str, arguments: &str) -> usize {
    let outcome = flitwise(&format!("sweep {arguments} --out {}", scratch.path(folder)));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let count = outcome.stderr.lines().find_map(|line| line.strip_prefix("runs simulated: "));
    count.unwrap().parse().unwrap()
}

/// The names and contents of its points.
fn points(scratch: &Scratch, folder: &str) -> Vec<(String, String)> {
    let files = fs::read_dir(scratch.path(&format!("{folder}/points"))).into_iter().flatten();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".json")).collect();
    names.sort();
    names
        .into_iter()
        .map(|it| (it.clone(), scratch.read(&format!("{folder}/points/{it}"))))
        .collect()
}

#[test]
fn a_killed_sweep_repeats_no_finished_point_and_ends_with_the_same_bytes() {
    let scratch = Scratch::new();
    let grid = format!("{SMALL} --vary traffic.load=0.1:0.8:0.1 --seeds 5");
    let mut child = command(&format!("sweep {grid} --threads 1 --out {}", scratch.path("killed")));
    let mut child = child.stdout(Stdio::null()).spawn().unwrap();
    while points(&scratch, "killed").len() < 3 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let finished = points(&scratch, "killed").len();
    assert!(finished < 40 && !fs::exists(scratch.path("killed/results.csv")).unwrap());

    assert_eq!(simulated(&scratch, "killed", &grid), 40 - finished);
    assert_eq!(simulated(&scratch, "whole", &grid), 40);
    assert_eq!(tables(&scratch, "killed"), tables(&scratch, "whole"));
    assert_eq!(points(&scratch, "killed"), points(&scratch, "whole"));
}

/// Whole, the rows would take twice the limit.
#[cfg(target_os = "linux")]
#[test]
fn a_sweep_does_not_hold_its_rows_in_memory() {
    let scratch = Scratch::new();
    let line = format!(
        "ulimit -d 32000; exec {} sweep {CROSSBAR} {} --vary run.cycles=11:30:1 --seeds 50 --threads 1 --out {}",
        env!("CARGO_BIN_EXE_flitwise"),
        set("network.ports=2 run.warmup=0"),
        scratch.path("out")
    );
    let outcome = outcome(std::process::Command::new("sh").args(["-c", &line]));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(scratch.read("out/results.csv").lines().count(), 1001);
}

#[test]
fn a_point_is_known_by_the_contents_of_its_files() {
    let scratch = Scratch::new();
    let netlist = fs::read_to_string(MESH).unwrap().replace("switches/three-stage", "design");
    let design = fs::read_to_string("hw/switches/three-stage.toml").unwrap();
    let runs = |netlist: &str, design: &str, rows: &str, more: &str| {
        scratch.write("design.toml", design);
        scratch.write("other.toml", design);
        let files =
            format!("{} --trace {}", scratch.write("net.toml", netlist), scratch.trace(rows));
        simulated(&scratch, "out", &format!("{files} {more}"))
    };
    assert_eq!(runs(&netlist, &design, "0,0,1,16", ""), 1);
    let renamed = format!("# A comment.\n{}", netlist.replace("design.toml", "other.toml"));
    assert_eq!(runs(&renamed, &design, "0,0,1,16", ""), 0);
    assert_eq!(runs(&netlist, &design, "0,0,1,16", "--seeds 3"), 2);
    assert_eq!(runs(&netlist, &design, "0,0,1,16", "--speed 2"), 1);
    assert_eq!(runs(&netlist, &design, "0,0,2,16", ""), 1);
    assert_eq!(runs(&netlist, &design.replace("depth = 4", "depth = 5"), "0,0,1,16", ""), 1);
}

#[test]
fn another_traffic_matrix_makes_another_point() {
    let scratch = Scratch::new();
    let runs = |cells: &str| {
        let pattern =
            format!("traffic.pattern=matrix traffic.file={}", scratch.write("matrix.csv", cells));
        simulated(&scratch, "out", &format!("{SMALL} {}", set(&pattern)))
    };
    assert_eq!(["0,1\n1,0\n", "0,1\n1,0\n", "0,1\n2,0\n"].map(runs), [1, 0, 1]);
}

#[test]
fn the_order_of_sets_that_override_each_other_makes_another_point() {
    let scratch = Scratch::new();
    let [flits, bytes] = ["traffic.message_flits=2", "traffic.message_bytes=64"].map(set);
    assert_eq!(simulated(&scratch, "out", &format!("{SMALL} {flits} {bytes}")), 1);
    assert_eq!(simulated(&scratch, "out", &format!("{SMALL} {bytes} {flits}")), 1);
}

#[test]
fn a_point_that_was_cut_short_is_run_again() {
    let scratch = Scratch::new();
    simulated(&scratch, "out", SMALL);
    let whole = points(&scratch, "out");
    scratch.write(&format!("out/points/{}", whole[0].0), &whole[0].1[..500]);
    assert_eq!((simulated(&scratch, "out", SMALL), points(&scratch, "out")), (1, whole));
}

#[test]
fn a_merge_names_the_points_of_a_missing_shard() {
    let scratch = Scratch::new();
    let grid = format!("{SMALL} --vary traffic.load=0.1,0.2,7 --seeds 2");
    let merge = format!("sweep {grid} --merge --out {}", scratch.path("shards"));
    assert_eq!(simulated(&scratch, "shards", &format!("{grid} --shard 1/3")), 2);
    assert_eq!(simulated(&scratch, "shards", &format!("{grid} --shard 3/3")), 1);
    let missing = "missing 2 of 6 points:\n  mesh8x8 traffic.load=0.1, seed 2\n  mesh8x8 traffic.load=7, seed 1\n";
    assert!(refusal(&merge).contains(missing), "{}", refusal(&merge));
    assert!(!fs::exists(scratch.path("shards/results.csv")).unwrap());

    simulated(&scratch, "shards", &format!("{grid} --shard 2/3"));
    text(&merge);
    simulated(&scratch, "whole", &grid);
    assert_eq!(tables(&scratch, "shards"), tables(&scratch, "whole"));
}

#[test]
fn shards_search_and_add_seeds_as_one_process_does() {
    let scratch = Scratch::new();
    let grid = format!(
        "{SMALL} --vary network.dims=[2,2],[3] --saturation --resolution 10% --confidence 1% --max-seeds 4"
    );
    let shares =
        ["1/2", "2/2"].map(|it| simulated(&scratch, "shards", &format!("{grid} --shard {it}")));
    text(&format!("sweep {grid} --merge --out {}", scratch.path("shards")));
    assert_eq!(simulated(&scratch, "whole", &grid), shares[0] + shares[1]);
    assert_eq!(tables(&scratch, "shards"), tables(&scratch, "whole"));
}

#[test]
fn a_folder_of_another_version_is_left_alone() {
    let scratch = Scratch::new();
    simulated(&scratch, "out", SMALL);
    scratch.write("out/points/version", "2\n");
    assert!(refusal(&format!("sweep {SMALL} --out {}", scratch.path("out"))).contains("version 1"));
    assert_eq!(scratch.read("out/points/version"), "2\n");
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::new();
    let trace = scratch.write("results.csv", "cycle,source,destination,bytes\n0,0,1,8\n");
    for more in [
        format!("--out {}", scratch.path("")),
        format!("--out {} --save {trace}", scratch.path("out")),
    ] {
        assert!(
            refusal(&format!("sweep {SMALL} --trace {trace} {more}")).contains("would overwrite")
        );
    }
    assert!(scratch.read("results.csv").ends_with("0,0,1,8\n"));
}
