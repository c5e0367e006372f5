//! `--on slurm`, against a real Slurm.

use std::fs;
use std::process::Command;

use super::{SMALL, tables};
use crate::support::*;

/// One load is invalid, and one design saturates.
const GRID: &str = "--vary traffic.load=0.1,0.9,2 --vary switch.router.input_buffer.depth=1,4";
/// A shell, or Slurm's patterns for names, would make something else of it.
const ODD_FOLDER: &str = "it's 100%a; $(exit)";

fn on_cluster(scratch: &Scratch, out: &str) -> (Option<i32>, String) {
    on_cluster_with(scratch, out, &["--time=5"])
}

fn on_cluster_with(scratch: &Scratch, out: &str, sbatch: &[&str]) -> (Option<i32>, String) {
    study_on_cluster(scratch, &format!("sweep {SMALL} {GRID}"), out, sbatch)
}

fn study_on_cluster(
    scratch: &Scratch,
    study: &str,
    out: &str,
    sbatch: &[&str],
) -> (Option<i32>, String) {
    let mut cluster = Command::new("bash");
    cluster.args(["tests/flitwise/sweeps/cluster.sh", &scratch.path("")]);
    cluster.arg(env!("CARGO_BIN_EXE_flitwise"));
    cluster.args(format!("{study} --on slurm --tasks 3").split_whitespace());
    cluster.args(sbatch.iter().map(|option| format!("--sbatch={option}")));
    let output = cluster.args(["--out", &scratch.path(out)]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// The tasks that have started since this was last asked.
fn started(scratch: &Scratch) -> String {
    let mut tasks: Vec<_> = scratch.read("started").lines().map(String::from).collect();
    fs::remove_file(scratch.path("started")).unwrap();
    tasks.sort();
    tasks.join(" ")
}

fn local(scratch: &Scratch) -> [String; 3] {
    text(&format!("sweep {SMALL} {GRID} --out {}", scratch.path("local")));
    tables(scratch, "local")
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2"]
fn slurm_gives_the_local_results() {
    let scratch = Scratch::new();
    let (status, notes) = on_cluster(&scratch, ODD_FOLDER);
    assert_eq!((status, started(&scratch)), (Some(0), "1 2 3".into()), "{notes}");
    assert_eq!(tables(&scratch, ODD_FOLDER), local(&scratch));
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2"]
fn slurm_runs_a_failed_task_again() {
    let scratch = Scratch::new();
    scratch.write("fail-once-2", "");
    let (status, notes) = on_cluster(&scratch, "out");
    assert_eq!((status, started(&scratch)), (Some(0), "1 2 2 3".into()), "{notes}");
    assert_eq!(tables(&scratch, "out"), local(&scratch));
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2"]
fn slurm_names_what_a_task_that_keeps_failing_leaves_and_resumes_there() {
    let scratch = Scratch::new();
    let fault = scratch.write("fail-always-3", "");
    let (status, notes) = on_cluster(&scratch, "out");
    assert_eq!((status, started(&scratch)), (Some(2), "1 2 3 3".into()), "{notes}");
    assert!(notes.contains("missing 2 of 6 points"), "{notes}");
    assert!(notes.contains("traffic.load=0.9 switch.router.input_buffer.depth=1"), "{notes}");

    fs::remove_file(fault).unwrap();
    let (status, notes) = on_cluster(&scratch, "out");
    assert_eq!((status, started(&scratch)), (Some(0), "3".into()), "{notes}");
    assert_eq!(tables(&scratch, "out"), local(&scratch));
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2"]
fn slurm_takes_the_users_folder_silence_and_throttle() {
    let scratch = Scratch::new();
    scratch.write("fail-once-2", "");
    let options = [&format!("--chdir={}", scratch.path("")), "--quiet", "--array=%1"];
    let (status, notes) = on_cluster_with(&scratch, "out", &options);
    assert_eq!((status, started(&scratch)), (Some(0), "1 2 2 3".into()), "{notes}");
    assert_eq!(tables(&scratch, "out"), local(&scratch));
}

#[test]
fn a_machine_without_sbatch_is_told_so() {
    let scratch = Scratch::new();
    let mut sweep = command(&format!("sweep {SMALL} --on slurm --out {}", scratch.path("out")));
    let output = sweep.env("PATH", scratch.path("nothing")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot run `sbatch`"));
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2"]
fn a_search_on_slurm_takes_the_local_steps() {
    let scratch = Scratch::new();
    let search = "optimize hw/mesh8x8.toml --trace traces/hot-spot.csv --vary link.width=64,128 \
        --minimize latency.mean";
    let (status, notes) = study_on_cluster(&scratch, search, "out", &["--time=5"]);
    assert_eq!((status, started(&scratch)), (Some(0), "1 1 2".into()), "{notes}");
    text(&format!("{search} --out {}", scratch.path("local")));
    for name in ["results.csv", "best.toml"] {
        assert_eq!(scratch.read(&format!("out/{name}")), scratch.read(&format!("local/{name}")));
    }
}
