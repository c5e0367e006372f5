//! Time for each flit-hop: one flit passing one switch. Building the network is part of the time.

use std::sync::Arc;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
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

fn design(load: f64, cycles: u64, changes: &[&str]) -> Result<Design, flitwise::Error> {
    let mut netlist = Netlist::load("hw/mesh8x8.toml")?;
    changes.iter().try_for_each(|change| netlist.set(change))?;
    netlist.set(&format!("traffic.load={load}"))?;
    netlist.set(&format!("run={{warmup={0},cycles={0}}}", cycles / 2))?;
    netlist.check()
}

fn flit_hop(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("flit-hop");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, load, cycles, changes) in WORKLOADS {
        let design = Arc::new(design(load, cycles, changes).expect("the workload is valid"));
        let run = || Run::new(design.clone()).simulate().expect("the workload runs");
        let results = serde_json::to_value(run()).expect("results serialize");
        let flit_hops = results["flit_hops"].as_u64().expect("results count flit-hops");
        group.throughput(Throughput::Elements(1));
        group.bench_function(name, |bencher| {
            // Criterion asks for a number of flit-hops, and gets their share of whole runs.
            bencher.iter_custom(|wanted| {
                let (runs, start) = (wanted.div_ceil(flit_hops), std::time::Instant::now());
                (0..runs).for_each(|_| drop(run()));
                start.elapsed().mul_f64(wanted as f64 / (runs * flit_hops) as f64)
            });
        });
    }
    group.finish();
}

criterion_group!(benches, flit_hop);
criterion_main!(benches);
