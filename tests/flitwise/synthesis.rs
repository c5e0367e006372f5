//! The bill against Yosys. No formula was fitted to these sizes, and none may be.

use crate::support::*;

/// Ports, width, channels, depth, which side of the allocators goes first, their arbiter, and the
/// cycles of each allocator and of the crossbar.
type Shape = (u32, u32, u32, u32, &'static str, &'static str, u32);

const SHAPES: [Shape; 10] = [
    (3, 48, 1, 6, "output", "fixed-priority", 1),
    (7, 12, 1, 3, "input", "matrix", 1),
    (9, 10, 1, 1, "output", "round-robin", 0),
    (5, 24, 1, 5, "input", "random", 1),
    (5, 20, 1, 3, "output", "oldest-first", 0),
    (5, 24, 2, 5, "input", "round-robin", 1),
    (3, 12, 3, 4, "output", "matrix", 0),
    (2, 40, 5, 2, "input", "fixed-priority", 1),
    (2, 12, 3, 6, "output", "random", 1),
    (2, 24, 4, 2, "input", "oldest-first", 1),
];

fn netlist((ports, width, channels, depth, first, arbiter, cycles): Shape) -> String {
    let allocator =
        format!("{{ kind = 'separable-{first}-first', arbiter = '{arbiter}', cycles = {cycles} }}");
    let vc_allocator =
        if channels > 1 { format!("vc_allocator = {allocator}") } else { String::new() };
    format!(
        "link.width = {width}
        network = {{ topology = 'single', ports = {ports} }}
        [switch.only]
        input_buffer = {{ virtual_channels = {channels}, depth = {depth} }}
        switch_allocator = {allocator}
        crossbar.cycles = {cycles}
        {vc_allocator}"
    )
}

/// The bill's and Yosys's storage, area and depth, once the first two are seen to agree.
#[track_caller]
fn synthesized(netlist: &str) -> [[f64; 2]; 3] {
    let report = json(&format!("rtl {netlist} --synthesize --out {}", Scratch::new().path("")));
    let [storage, area, depth] = ["storage_bits", "gates", "depth"]
        .map(|it| ["bill", "yosys"].map(|by| number(&report, &format!("synthesis.{by}.{it}"))));
    println!("{netlist}: storage {storage:?}, area {area:?}, depth {depth:?}");
    assert_near(storage[0], storage[1], 3.0);
    assert_near(area[0], area[1], 12.0);
    [storage, area, depth]
}

#[test]
#[ignore = "needs Yosys"]
fn switches_have_the_billed_size_and_rank_alike_by_depth() {
    let scratch = Scratch::new();
    let depths = SHAPES.map(|shape| {
        let name = format!("{shape:?}").replace(['(', ')', '"', ' '], "");
        synthesized(&scratch.write(&name, &netlist(shape)))[2]
    });
    let pairs =
        depths.iter().enumerate().flat_map(|(nth, a)| depths[..nth].iter().map(move |b| (a, b)));
    let alike: Vec<_> = pairs.map(|(a, b)| (a[0] - b[0]) * (a[1] - b[1]) > 0.0).collect();
    let (alike, pairs) = (alike.iter().filter(|&&it| it).count(), alike.len());
    println!("{alike} of {pairs} pairs are in the same order by depth");
    assert!(100 * alike >= 85 * pairs);
}

#[test]
#[ignore = "needs Yosys"]
fn latches_long_pipelines_and_narrow_links_have_the_billed_size() {
    let design = "switch.router={input_latch={},route_lookup={cycles=2},\
        switch_allocator={kind=\"separable-input-first\",cycles=2},crossbar={cycles=2}}";
    let network = "network.dims=[3] link={width=20,cycles=3} package.chip.link_width=6";
    synthesized(&format!("{MESH} {} {}", set(design), set(network)));
}
