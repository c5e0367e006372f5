//! Random netlists that are valid and free of deadlock.

use proptest::prelude::*;
use proptest::sample::select;

use crate::component::allocator::AllocatorKind;
use crate::component::arbiter::KINDS;

/// Ten flits, which is more than a flit's sequence number counts.
pub const MAX_BYTES: u64 = 40;

fn allocator() -> impl Strategy<Value = String> {
    (select(&AllocatorKind::NAMED), select(&KINDS), 0..3).prop_map(
        |((kind, _), arbiter, cycles)| {
            format!("{{ kind = '{kind}', arbiter = '{}', cycles = {cycles} }}", arbiter.name)
        },
    )
}

fn switch(fewest_channels: u8) -> impl Strategy<Value = String> {
    let sizes = (fewest_channels..5, 1..6, 0..2, 0..3, 0..3);
    (sizes, any::<[bool; 3]>(), allocator(), allocator()).prop_map(
        |((channels, depth, write, route, cross), [latched, bare, allocates], for_channels, for_switch)| {
            let mut keys = vec![
                format!("route_lookup.cycles = {route}"),
                format!("switch_allocator = {for_switch}"),
                format!("crossbar.cycles = {cross}"),
            ];
            if latched {
                keys.push(format!("input_latch.cycles = {}", depth % 3));
            }
            if !(latched && bare && channels == 1) {
                keys.push(format!("input_buffer = {{ virtual_channels = {channels}, depth = {depth}, cycles = {write} }}"));
            }
            if allocates || channels > 1 {
                keys.push(format!("vc_allocator = {for_channels}"));
            }
            keys.join("\n")
        },
    )
}

/// A tree of two designs, whose branches are long, parallel, or pairs of one-way links.
fn tree() -> impl Strategy<Value = String> {
    prop::collection::vec((any::<usize>(), any::<[bool; 2]>(), 1..3, 1..4), 1..6).prop_map(|branches| {
        let (mut nodes, mut links) = (String::from("{ name = 'n0', terminals = 2 }"), String::new());
        for (child, (parent, [other_design, one_way], count, cycles)) in (1..).zip(branches) {
            let (parent, design) = (parent % child, if other_design { "b" } else { "a" });
            nodes += &format!(", {{ name = 'n{child}', terminals = {count}, switch = '{design}' }}");
            let rest = format!("count = {count}, cycles = {cycles}");
            links += &if one_way {
                format!("{{ from = 'n{parent}', to = 'n{child}', {rest} }}, {{ from = 'n{child}', to = 'n{parent}' }}, ")
            } else {
                format!("{{ between = ['n{parent}', 'n{child}'], {rest} }}, ")
            };
        }
        format!("topology = 'custom'\nnodes = [{nodes}]\nlinks = [{links}]")
    })
}

pub fn any_netlist() -> impl Strategy<Value = String> {
    let grid = |topology| {
        (2..6, prop::collection::vec(1..3, 0..3)).prop_map(move |(first, rest)| {
            format!("topology = '{topology}'\ndims = {:?}", [vec![first], rest].concat())
        })
    };
    let single = prop_oneof![2..9u32, 65..70u32]
        .prop_map(|ports: u32| format!("topology = 'single'\nports = {ports}"));
    let network = prop_oneof![
        (prop_oneof![single, grid("mesh"), tree()], switch(1)),
        (grid("torus"), switch(2)),
        (tree(), switch(1)),
    ];
    (network, switch(1), (1..4, 0..3, 1..3, 0..3)).prop_map(
        |((network, a), b, (link, credit, access, setup))| {
            format!(
                "version = 1
            link = {{ width = 32, cycles = {link}, credit_cycles = {credit} }}
            interface = {{ link_cycles = {access}, setup_cycles = {setup} }}
            [switch.a]\n{a}\n[switch.b]\n{b}\n[network]\nswitch = 'a'\n{network}"
            )
        },
    )
}
