//! `flitwise sweep`.

mod equal;
mod files;
mod folder;
mod optimize;
mod plots;
mod search;
mod slurm;

use std::collections::HashMap;

use crate::support::*;

/// Runs in a few milliseconds.
const SMALL: &str =
    "hw/mesh8x8.toml --set network.dims=[3,3] --set run.warmup=200 --set run.cycles=1000";

struct Sheet(Vec<HashMap<String, String>>);

impl Sheet {
    fn read(scratch: &Scratch, name: &str) -> Self {
        let mut reader = csv::Reader::from_path(scratch.path(name)).unwrap();
        Self(reader.deserialize().map(Result::unwrap).collect())
    }

    /// Its cells, with spaces between them.
    #[track_caller]
    fn column(&self, name: &str) -> String {
        self.0.iter().map(|row| row[name].as_str()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn numbers(&self, name: &str) -> Vec<f64> {
        self.0.iter().map(|row| row[name].parse().unwrap()).collect()
    }
}

/// The results of a sweep into the folder `out`.
#[track_caller]
fn sweep(scratch: &Scratch, arguments: &str) -> Sheet {
    text(&format!("sweep {arguments} --out {}", scratch.path("out")));
    Sheet::read(scratch, "out/results.csv")
}

fn tables(scratch: &Scratch, folder: &str) -> [String; 3] {
    ["results.csv", "summary.csv", "plan.toml"].map(|it| scratch.read(&format!("{folder}/{it}")))
}

#[test]
fn a_grid_has_a_row_for_each_point_with_the_last_axis_fastest() {
    let scratch = Scratch::new();
    let grid = "--vary traffic.load=0.05:0.5:0.05 --vary switch.router.input_buffer.depth=2,4,8";
    let summary = json(&format!("sweep {SMALL} {grid} --out {}", scratch.path("out")));
    assert_numbers(&summary, &[("points", 30.0), ("failed", 0.0)]);
    let results = Sheet::read(&scratch, "out/results.csv");
    assert!(results.column("traffic.load").ends_with("0.4 0.45 0.45 0.45 0.5 0.5 0.5"));
    assert_eq!(results.column("switch.router.input_buffer.depth"), ["2 4 8"; 10].join(" "));
}

#[test]
fn a_row_holds_what_run_and_cost_give() {
    let scratch = Scratch::new();
    let results =
        sweep(&scratch, &format!("{SMALL} --set run.seed=7 --vary link.width=32 --seeds 2"));
    assert_eq!(results.column("seed"), "7 8");
    let same = format!("{SMALL} --set link.width=32 --set run.seed=8");
    let (run, cost) = (json(&format!("run {same} --energy")), json(&format!("cost {same}")));
    for key in ["latency.mean", "throughput.accepted", "energy.total.watts", "throughput_bound"] {
        assert_eq!(results.numbers(key)[1], number(&run, key), "{key}");
    }
    assert_eq!(results.numbers("bill.area_mm2")[1], number(&cost, "total.area_mm2"));
    assert_eq!(results.numbers("bill.peak_watts")[1], number(&cost, "peak_watts"));

    // For one degree of freedom, t is 12.706.
    let (latency, summary) =
        (results.numbers("latency.mean"), Sheet::read(&scratch, "out/summary.csv"));
    assert_near(summary.numbers("latency.mean")[0], latency[0].midpoint(latency[1]), 1e-9);
    let spread = 12.706 * (latency[0] - latency[1]).abs() / 2.0;
    assert_near(summary.numbers("latency.mean ci95")[0], spread, 0.01);
}

#[test]
fn keys_in_step_are_one_axis() {
    let buffer = "switch.router.input_buffer";
    let axes = format!(
        "--vary {buffer}.virtual_channels=1:4:x2 --with {buffer}.depth=8,4,2 --vary network.dims=[2,2],[2,3]"
    );
    let results = sweep(&Scratch::new(), &format!("{SMALL} {axes}"));
    assert_eq!(results.column(&format!("{buffer}.depth")), "8 8 4 4 2 2");
    // Eight slots at each of 12 ports, or of 20.
    assert_eq!(results.column("bill.buffer_slots"), "96 160 96 160 96 160");
}

#[test]
fn a_point_that_goes_wrong_is_a_row_with_its_verdict() {
    let scratch = Scratch::new();
    let axes = "--set traffic.pattern=tornado --vary traffic.load=0.05,1,1,1 \
        --with switch.router.input_buffer.virtual_channels=2,2,1,0 \
        --with network.routing=dimension-order,dimension-order,shortest-path,shortest-path";
    let ring = set("network={topology='ring',nodes=8} traffic.message_flits=8");
    let summary = json(&format!("sweep {SMALL} {ring} {axes} --out {}", scratch.path("out")));
    assert_numbers(&summary, &[("points", 4.0), ("failed", 1.0)]);
    let results = Sheet::read(&scratch, "out/results.csv");
    assert_eq!(results.column("verdict"), "steady saturated deadlocked invalid");
    assert!(results.0[3]["error"].contains("virtual_channels"));
}

#[test]
fn an_unbounded_buffer_has_performance_but_no_bill() {
    let results = sweep(&Scratch::new(), "hw/kinds/unbounded.toml --set run.cycles=500");
    assert!(results.numbers("latency.mean")[0] > 0.0 && results.column("bill.gates").is_empty());
}

#[test]
fn what_a_spreadsheet_would_run_stays_text() {
    let scratch = Scratch::new();
    let axis = "--vary traffic.pattern=uniform,=1+1,@SUM(A1),-1";
    let results = sweep(&scratch, &format!("{SMALL} {axis}"));
    for sheet in [results, Sheet::read(&scratch, "out/summary.csv")] {
        assert_eq!(sheet.column("traffic.pattern"), "uniform '=1+1 '@SUM(A1) -1");
    }
}

#[test]
fn a_trace_is_replayed_with_its_options_which_may_vary() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,1,16 1000,0,10,16");
    let results =
        sweep(&scratch, &format!("{SMALL} --trace {trace} --fold --vary trace.speed=1,4"));
    assert_eq!(results.column("last_delivery"), "1009 259");
}

#[test]
fn a_kernel_is_judged_by_its_time() {
    let scratch = Scratch::new();
    let same = "hw/kernels/smoothing.toml --set traffic.image=32";
    sweep(&scratch, &format!("{same} --vary traffic.window=3,5"));
    let alone = number(&json(&format!("run {same} --set traffic.window=5")), "kernel.cycles");
    assert_eq!(Sheet::read(&scratch, "out/summary.csv").numbers("kernel.cycles")[1], alone);
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused_and_makes_no_folder() {
    let scratch = Scratch::new();
    for (arguments, cause) in [
        ("--vary traffic.laod=0.1,0.2", "did you mean `load`?"),
        ("--vary traffic.load", "there is no `=`"),
        ("--vary link.width=8,16 --with link.cycles=1", "has 2 values, but `link.cycles` has 1"),
        ("--with link.cycles=1 --vary link.width=8", "needs a `--vary` before it"),
        ("--vary link.width=8 --vary link.width=16", "varied twice"),
        ("--vary link.width=1:9999:1 --vary link.cycles=1:9999:1", "more than 200000 points"),
        ("--seeds 4000000000", "more than 200000 points"),
        ("--saturation --vary traffic.load=0.1", "the search for saturation sets it"),
        ("--saturation --trace traces/hot-spot.csv", "a trace has no load"),
        ("--resolution 2%", "no search for saturation"),
        ("--confidence 95%", "the error that you accept"),
        ("--confidence 1% --max-seeds 2", "below the 3"),
        ("--set trace.speed=2", "no trace is given"),
        ("--trace no-such.csv", "no-such.csv: cannot read"),
        ("--shard 0/4", "1/4 to 4/4"),
        ("--shard 1/4 --merge", "cannot be used with"),
    ] {
        let message = refusal(&format!("sweep {SMALL} {arguments} --out {}", scratch.path("out")));
        assert!(message.contains(cause), "{arguments}: {message}");
        assert!(!std::fs::exists(scratch.path("out")).unwrap(), "{arguments}");
    }
}
