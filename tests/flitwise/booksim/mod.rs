//! BookSim 2's configs. Its figures here are from revision 28f43299, as means of three seeds.

mod refusals;
mod summary;
mod throughput;
mod timing;
mod translation;

use serde_json::Value;

use crate::support::*;

const CONFIG: &str = "hw/booksim/mesh.cfg";
const SHORT: &str = "k=4 warmup_periods=1 max_samples=4 sample_period=300";
const SEPARABLE: &str = "vc_allocator=separable_input_first sw_allocator=separable_input_first";
const DETOUR: &str = "router 0 node 0 node 1 node 2 router 1 2 router 2 9
    router 1 node 3 node 4 router 0 2 router 2 3
    router 2 node 5 node 6 router 0 4 router 1 3 router 3 5
    router 3 node 7 node 8 node 9 router 2";
const FLATFLY: &str = "topology=flatfly routing_function=ran_min k=4 c=4 xr=2 yr=2 vc_buf_size=8 \
    packet_size=1 injection_rate=0.1";

fn booksim(options: &str) -> Value {
    json(&format!("booksim {CONFIG} {SHORT} {options}"))
}

fn import(options: &str) -> String {
    text(&format!("import {CONFIG} {options}"))
}

fn notes(options: &str) -> String {
    let outcome = flitwise(&format!("import {CONFIG} {options}"));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stderr
}

/// The latency of one packet on the imported network.
fn lone(options: &str, (source, destination, flits): (u32, u32, u32)) -> f64 {
    let scratch = Scratch::new();
    let netlist = scratch.write("netlist.toml", &import(options));
    number(
        &replay(&netlist, "", &format!("0,{source},{destination},{}", 16 * flits)),
        "latency.mean",
    )
}

/// The last number that a script would find after a label.
fn figure(output: &str, label: &str) -> f64 {
    let rest = output.rsplit_once(&format!("{label} = ")).expect(label).1;
    rest.split(' ').next().unwrap().parse().unwrap()
}
