//! Time for each flit-hop: one flit passing one switch. Building the network is part of the time.

use std::path::Path;
use std::sync::Arc;

use criterion::measurement::WallTime;
use criterion::{
    BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use flitwise::{Design, Netlist, Run};

/// A name, the load, the cycles of warm-up and window together, and changes to `hw/mesh8x8.toml`.
const WORKLOADS: [(&str, f64, u64, &[&str]); 5] = [
    ("mesh8-busy", 0.3, 20_000, &[]),
    ("mesh8-quiet", 0.02, 200_000, &[]),
    ("mesh32", 0.08, 1000, &["network.dims=[32,32]"]),
    ("mesh64", 0.04, 400, &["network.dims=[64,64]"]),
    (
        "crossbar64",
        0.25,
        80_000,
        &[
            "network={topology='single',ports=64}",
            "switch.router.input_buffer={depth=8}",
            "traffic.message_flits=1",
        ],
    ),
];

fn design(
    file: impl AsRef<Path>,
    load: f64,
    cycles: u64,
    changes: &[&str],
) -> Result<Design, flitwise::Error> {
    let mut netlist = Netlist::load(file)?;
    changes.iter().try_for_each(|change| netlist.set(change))?;
    netlist.set(&format!("traffic.load={load}"))?;
    netlist.set(&format!("run={{warmup={0},cycles={0}}}", cycles / 2))?;
    netlist.check()
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(1));
    group
}

fn time(group: &mut BenchmarkGroup<WallTime>, name: &str, design: Design) {
    let design = Arc::new(design);
    let run = || Run::new(design.clone()).simulate().expect("the workload runs");
    group.bench_function(name, |bencher| {
        // Criterion asks for a number of flit-hops, and gets their share of whole runs.
        bencher.iter_custom(|wanted| {
            let (mut done, start) = (0, std::time::Instant::now());
            while done < wanted {
                let results = serde_json::to_value(run()).expect("results serialize");
                done += results["flit_hops"].as_u64().expect("results count flit-hops");
            }
            start.elapsed().mul_f64(wanted as f64 / done as f64)
        });
    });
}

fn flit_hop(criterion: &mut Criterion) {
    let mut group = group(criterion, "flit-hop");
    for (name, load, cycles, changes) in WORKLOADS {
        let design = design("hw/mesh8x8.toml", load, cycles, changes);
        time(&mut group, name, design.expect("the workload is valid"));
    }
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
            let network = format!("network={{topology='{topology}',{size}}}");
            let design = design(&file, 0.05, 100_000, &[&network, "traffic.message_flits=4"]);
            time(&mut group, &format!("{topology}/{name}"), design.expect("the example is valid"));
        }
    }
}

criterion_group!(benches, flit_hop, kinds);
criterion_main!(benches);
