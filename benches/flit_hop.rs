//! Time for each flit-hop: one flit passing one switch. Building the network is part of the time.
//!
//! If `BOOKSIM` names a BookSim 2 binary, that is timed on the same workloads.

#[path = "../examples/minbd/router.rs"]
mod minbd;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use flitwise::{Design, Extensions, Netlist, Run};

const MESH: &str = "hw/mesh8x8.toml";

struct Workload {
    name: &'static str,
    load: f64,
    /// Of warm-up and window together.
    cycles: u64,
    /// To [`MESH`], and the same to `hw/booksim/mesh.cfg`.
    changes: &'static str,
    options: &'static str,
}

const fn workload(
    name: &'static str,
    (load, cycles): (f64, u64),
    changes: &'static str,
    options: &'static str,
) -> Workload {
    Workload { name, load, cycles, changes, options }
}

const WORKLOADS: [Workload; 10] = [
    workload("mesh8-busy", (0.3, 20_000), "", ""),
    workload("mesh8-quiet", (0.02, 200_000), "", ""),
    workload("mesh8-sparse", (0.002, 400_000), "", ""),
    workload("mesh32", (0.08, 1000), "network.dims=[32,32]", "k=32"),
    workload("mesh64", (0.04, 400), "network.dims=[64,64]", "k=64"),
    workload("mesh128", (0.02, 100), "network.dims=[128,128]", "k=128"),
    workload(
        "crossbar64",
        (0.25, 80_000),
        "network={topology='single',ports=64} switch.router.input_buffer={depth=8} \
         traffic.message_flits=1",
        "topology=fly k=64 n=1 routing_function=dest_tag num_vcs=1 vc_buf_size=8 packet_size=1",
    ),
    workload(
        "crossbar256",
        (0.25, 10_000),
        "network={topology='single',ports=256}",
        "topology=fly k=256 n=1 routing_function=dest_tag",
    ),
    workload(
        "adaptive",
        (0.25, 10_000),
        "network.routing=minimal-adaptive",
        "routing_function=min_adapt",
    ),
    workload(
        "islip-16",
        (0.3, 10_000),
        "switch.router.input_buffer.virtual_channels=16 switch.router.vc_allocator.kind=islip \
         switch.router.switch_allocator.kind=islip",
        "num_vcs=16 vc_allocator=islip sw_allocator=islip",
    ),
];

/// Ordinary BookSim configs, as options to `hw/booksim/mesh.cfg` and [`OPTIONS`].
const CONFIGS: [(&str, &str); 8] = [
    (
        "mesh-defaults",
        "num_vcs=16 vc_buf_size=8 vc_allocator=islip sw_allocator=islip routing_delay=1 \
         injection_rate=0.25 sample_period=6000",
    ),
    (
        "mesh-o1turn",
        "routing_function=xy_yx traffic=transpose vc_buf_size=8 routing_delay=1 \
         injection_rate=0.15 sample_period=12000",
    ),
    (
        "mesh-request-reply",
        "use_read_write=1 read_reply_size=5 write_request_size=5 vc_buf_size=8 routing_delay=1 \
         read_request_begin_vc=0 read_request_end_vc=1 write_request_begin_vc=0 \
         write_request_end_vc=1 read_reply_begin_vc=2 read_reply_end_vc=3 write_reply_begin_vc=2 \
         write_reply_end_vc=3 injection_rate=0.2 sample_period=8000",
    ),
    (
        "mesh-speculative",
        "speculative=1 internal_speedup=2.0 vc_allocator=wavefront sw_allocator=wavefront \
         vc_buf_size=8 packet_size=5 injection_rate=0.3 sample_period=5000",
    ),
    (
        "crossbar",
        "topology=fly k=80 n=1 routing_function=dest_tag num_vcs=1 vc_buf_size=64 \
         vc_allocator=islip sw_allocator=islip packet_size=2 injection_rate=0.3 sample_period=20000",
    ),
    (
        "fat-tree",
        "topology=fattree k=4 n=4 routing_function=nca vc_buf_size=8 injection_rate=0.4 \
         sample_period=1200",
    ),
    (
        "flattened-butterfly",
        "topology=flatfly c=4 x=8 y=8 xr=2 yr=2 routing_function=ran_min vc_buf_size=32 \
         packet_size=2 injection_rate=0.4 sample_period=1500",
    ),
    (
        "dragonfly",
        "topology=dragonflynew k=4 n=1 routing_function=ugal num_vcs=3 vc_buf_size=256 \
         packet_size=1 injection_rate=0.3 sample_period=500",
    ),
];

/// Makes BookSim's router that of [`MESH`], and runs it for two periods.
const OPTIONS: &str = "hw/booksim/mesh.cfg routing_delay=0 vc_allocator=separable_input_first \
    sw_allocator=separable_input_first injection_rate_uses_flits=1 sim_type=throughput \
    warmup_periods=1 max_samples=2 stopping_thres=0.0 acc_stopping_thres=0.0";

fn design(file: impl AsRef<Path>, load: f64, cycles: u64, changes: &str) -> Arc<Design> {
    let mut netlist = Netlist::load(file).expect("the netlist is there");
    let half = cycles / 2;
    let changes = format!("{changes} traffic.load={load} run={{warmup={half},cycles={half}}}");
    let changed = changes.split_whitespace().try_for_each(|change| netlist.set(change));
    changed.and_then(|()| netlist.check()).expect("the workload is valid").into()
}

fn flit_hops(run: Run) -> f64 {
    let results = run.simulate().expect("the workload runs");
    results.figure("flit_hops").expect("results count flit-hops")
}

/// BookSim counts none, so they follow from the load and its mean of the routers passed.
fn booksims_flit_hops(binary: &Path, workload: &Workload, terminals: u32) -> f64 {
    let Workload { load, cycles, options, .. } = *workload;
    let words = format!("{OPTIONS} {options} injection_rate={load} sample_period={}", cycles / 2);
    let output = output_of(binary, &words);
    let hops = output.rsplit("Hops average = ").next().and_then(|it| it.split(' ').next());
    let hops: f64 = hops.and_then(|it| it.parse().ok()).expect("BookSim prints its summary");
    f64::from(terminals) * load * cycles as f64 * hops
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group
}

/// Criterion asks for a number of flit-hops, and gets their share of whole runs.
fn time(group: &mut BenchmarkGroup<WallTime>, name: &str, run: impl Fn() -> f64) {
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|wanted| {
            let (mut done, start) = (0.0, Instant::now());
            while done < wanted as f64 {
                done += run();
            }
            start.elapsed().mul_f64(wanted as f64 / done)
        });
    });
}

fn workloads(criterion: &mut Criterion) {
    let mut group = group(criterion, "flit-hop");
    for workload @ Workload { name, load, cycles, changes, .. } in &WORKLOADS {
        let design = design(MESH, *load, *cycles, changes);
        time(&mut group, name, || flit_hops(Run::new(design.clone())));
        if *name == "mesh64" {
            let run = || Run::new(design.clone()).threads(2.try_into().ok());
            time(&mut group, "mesh64/two-threads", || flit_hops(run()));
        }
        if let Some(binary) = std::env::var_os("BOOKSIM") {
            let run = || booksims_flit_hops(binary.as_ref(), workload, design.terminals());
            time(&mut group, &format!("{name}/booksim"), run);
        }
    }
}

/// Gives what a program printed, once it has ended.
fn output_of(program: impl AsRef<Path>, words: &str) -> String {
    let output = Command::new(program.as_ref()).args(words.split_whitespace()).output();
    String::from_utf8_lossy(&output.expect("the program starts").stdout).into()
}

/// Whole processes, each given the same config.
fn configs(criterion: &mut Criterion) {
    let (mut group, own) = (group(criterion, "config"), env!("CARGO_BIN_EXE_flitwise"));
    for (name, options) in CONFIGS {
        let words = format!("{OPTIONS} {options}");
        let mut time = |name: &str, program: &Path, words: &str| {
            let run = || assert!(output_of(program, words).contains("Hops average"));
            group.bench_function(name, |bencher| bencher.iter(run));
        };
        time(name, own.as_ref(), &format!("booksim {words}"));
        if let Some(binary) = std::env::var_os("BOOKSIM") {
            time(&format!("{name}/booksim"), binary.as_ref(), &words);
        }
    }
}

/// The last of [`CONFIGS`], as a netlist.
fn dragonfly(criterion: &mut Criterion) {
    let words = format!("import {OPTIONS} {}", CONFIGS[CONFIGS.len() - 1].1);
    let netlist = Netlist::parse(&output_of(env!("CARGO_BIN_EXE_flitwise"), &words));
    let design = Arc::new(netlist.and_then(|it| it.check()).expect("the import is valid"));
    let mut group = group(criterion, "flit-hop");
    for (name, threads) in [("dragonfly", 1), ("dragonfly/two-threads", 2)] {
        time(&mut group, name, || {
            flit_hops(Run::new(design.clone()).threads(threads.try_into().ok()))
        });
    }
}

/// A switch from outside the crate, beside the built-in one that is most like it.
fn own_switch(criterion: &mut Criterion) {
    let (mut group, mut extensions) = (group(criterion, "flit-hop"), Extensions::default());
    extensions.architecture::<minbd::MinBd>("minbd").expect("the name is free");
    let mut netlist =
        Netlist::load("examples/minbd/mesh.toml").expect("the netlist is there").with(&extensions);
    let bufferless = "switch.node={switching='deflection',crossbar={}}";
    for (name, change) in [("minbd", "run.cycles=100000"), ("deflection", bufferless)] {
        let design =
            Arc::new(netlist.set(change).and_then(|()| netlist.check()).expect("it is valid"));
        time(&mut group, name, || flit_hops(Run::new(design.clone())));
    }
}

/// A CSV file at the load of `mesh8-busy`.
fn trace(criterion: &mut Criterion) {
    let mut rows = String::from("cycle,source,destination,bytes\n");
    for row in 0..100_000_u64 {
        let ends = row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52;
        _ = writeln!(rows, "{},{},{},64", row * 5 / 24, ends / 64, ends % 64);
    }
    let file = tempfile::Builder::new().suffix(".csv").tempfile().expect("a file can be made");
    std::fs::write(&file, rows).expect("the file can be written");
    let design = design(MESH, 0.3, 2, "");
    let run = || flit_hops(Run::new(design.clone()).trace(file.path()));
    time(&mut group(criterion, "flit-hop"), "trace", run);
}

/// Every example of `hw/kinds` on one mesh, under one load that all of them carry.
fn kinds(criterion: &mut Criterion) {
    let mut group = group(criterion, "kinds");
    let files = std::fs::read_dir("hw/kinds").expect("the examples are there");
    let mut files: Vec<_> =
        files.map(|file| file.expect("the folder is readable").path()).collect();
    files.sort();
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        // A mesh of buses can deadlock, so they are compared as one switch.
        let networks = [("single", "ports=5"), ("mesh", "dims=[4,4]")];
        for (topology, size) in &networks[..if name.starts_with("bus") { 1 } else { 2 }] {
            let changes =
                format!("network={{topology='{topology}',{size}}} traffic={{message_flits=4}}");
            let design = design(&file, 0.05, 100_000, &changes);
            time(&mut group, &format!("{topology}/{name}"), || flit_hops(Run::new(design.clone())));
        }
    }
}

criterion_group!(benches, configs, workloads, dragonfly, own_switch, trace, kinds);
criterion_main!(benches);
