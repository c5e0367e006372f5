//! The bill against Yosys. No formula for storage or area was fitted to these sizes.

use crate::support::*;

/// Ports, width, channels, depth, which side of the allocators goes first, their arbiter, and the
/// cycles of each allocator and of the crossbar.
pub type Shape = (u32, u32, u32, u32, &'static str, &'static str, u32);

const SHAPES: [Shape; 10] = [
    (3, 40, 1, 7, "input", "fixed-priority", 1),
    (6, 14, 1, 3, "output", "matrix", 1),
    (7, 10, 1, 1, "input", "round-robin", 0),
    (5, 12, 1, 3, "output", "random", 0),
    (3, 20, 1, 5, "input", "oldest-first", 1),
    (5, 12, 2, 3, "output", "round-robin", 1),
    (2, 12, 3, 5, "input", "matrix", 0),
    (2, 20, 6, 1, "output", "fixed-priority", 1),
    (2, 10, 3, 2, "input", "random", 1),
    (2, 14, 3, 1, "output", "oldest-first", 1),
];

pub fn netlist((ports, width, channels, depth, first, arbiter, cycles): Shape) -> String {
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
fn synthesized(name: &str, netlist: &str) -> [[f64; 2]; 3] {
    let report = json(&format!("rtl {netlist} --synthesize --out {}", Scratch::new().path("")));
    let [storage, area, depth] = ["storage_bits", "gates", "depth"]
        .map(|it| ["bill", "yosys"].map(|by| number(&report, &format!("synthesis.{by}.{it}"))));
    println!("{name}: storage {storage:?}, area {area:?}, depth {depth:?}");
    assert_near(storage[0], storage[1], 3.0);
    assert_near(area[0], area[1], 12.0);
    [storage, area, depth]
}

#[test]
#[ignore = "needs Yosys"]
fn switches_have_the_billed_size_and_rank_alike_by_depth() {
    let scratch = Scratch::new();
    let depths = SHAPES.map(|shape| {
        synthesized(&format!("{shape:?}"), &scratch.write("switch.toml", &netlist(shape)))[2]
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
    synthesized("three chips", &format!("{MESH} {} {}", set(design), set(network)));
}

#[test]
#[ignore = "needs Yosys"]
fn gearboxes_elastic_links_and_lookahead_have_the_billed_size() {
    let link = "network.links.0.width=13 network.nodes.0.terminals=1 network.nodes.1.terminals=1";
    for (name, network, keys) in [
        ("narrow-link", link, "input_buffer.depth=2"),
        ("elastic", "network.dims=[2]", ""),
        ("lookahead", "network.dims=[3]", "input_buffer.virtual_channels=2 input_buffer.depth=2"),
    ] {
        synthesized(name, &example(name, network, keys));
    }
}

const SINGLE: &str = "network={topology=\"single\",ports=3}";
const SQUARE: &str = "network.dims=[2,2]";

/// An example of `hw/kinds`, its network, and the keys of its switch that are made smaller.
const KINDS: [(&str, &str, &str); 23] = [
    ("store-and-forward-output", SINGLE, "output_buffer.depth=5"),
    ("virtual-cut-through", SINGLE, "input_buffer.depth=6"),
    ("circuit-back-off", SINGLE, ""),
    ("deflection", SQUARE, ""),
    ("drop", SINGLE, ""),
    ("islip", SINGLE, "input_buffer.depth=2"),
    ("pim", SINGLE, "input_buffer.depth=2 switch_allocator.iterations=1"),
    ("wavefront", SINGLE, "input_buffer.depth=2"),
    ("output-queued", SINGLE, "output_buffer.depth=6"),
    ("output-speedup", SINGLE, "input_buffer.depth=2 output_buffer.depth=8"),
    ("input-speedup", SINGLE, "input_buffer.virtual_channels=2"),
    ("crosspoint", SINGLE, ""),
    ("bus", SINGLE, ""),
    ("buses", SINGLE, "bus.count=2"),
    ("speculative", SINGLE, "input_buffer.virtual_channels=2"),
    (
        "speculative",
        SINGLE,
        "input_buffer.virtual_channels=2 switch_allocator.guess_needs_credit=true \
        switch_allocator.arbiter=oldest-in-turn",
    ),
    ("bypass", SINGLE, "input_buffer.virtual_channels=2"),
    ("priority", SINGLE, "input_buffer.virtual_channels=2"),
    (
        "priority",
        SINGLE,
        "input_buffer.virtual_channels=2 switch_allocator={kind='wavefront',precedence='in-waves'}",
    ),
    (
        "priority",
        "network={topology='single',ports=3} interface.send_queues={by_class=[0,1],polled=true}",
        "input_buffer.virtual_channels=2",
    ),
    ("ready-valid", SQUARE, ""),
    ("hold-for-packet", SINGLE, "input_buffer.virtual_channels=2"),
    ("wormhole", "network.dims=[2,2] network.routing=west-first", ""),
];

pub fn example(name: &str, network: &str, keys: &str) -> String {
    let keys: String = keys.split_whitespace().map(|key| format!(" switch.node.{key}")).collect();
    format!("hw/kinds/{name}.toml {}", set(&format!("link.width=18 {network}{keys}")))
}

#[test]
#[ignore = "needs Yosys"]
fn the_other_kinds_have_the_billed_size() {
    for (name, network, keys) in KINDS {
        synthesized(name, &example(name, network, keys));
    }
}

#[test]
#[ignore = "needs Yosys"]
fn a_switch_with_escape_channels_has_the_billed_size() {
    let network = format!("{SQUARE} network.routing=minimal-adaptive");
    let keys = "input_buffer.virtual_channels=2 switch_allocator.hold_for_packet=false";
    synthesized("minimal-adaptive", &example("hold-for-packet", &network, keys));
}
