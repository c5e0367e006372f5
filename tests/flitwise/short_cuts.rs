//! Plain switches and terminals are simulated in quicker forms, which change no result.

use crate::support::*;

/// With one class, ranks decide nothing, but they take the general switch. No terminal ever has this
/// many messages outstanding, but the cap takes the general terminal.
const IN_GENERAL: &str = "switch.router.priority_classes=2 traffic.outstanding=1000000";

#[test]
fn every_compiled_size_gives_what_the_general_forms_do() {
    let (mesh, torus) = ("network.dims=[4,3]", "network={topology='torus',dims=[4,3,2]}");
    let single = |ports| format!("network={{topology='single',ports={ports}}}");
    let cases = [
        (mesh, 1, "switch.router.input_buffer.depth=9"),
        (&single(64), 1, "traffic.message_flits=1"),
        (torus, 2, "routing.ties=random-by-ring interface.setup_cycles=3"),
        (&single(32), 2, "traffic.arrivals=periodic"),
        (mesh, 4, "traffic.load=0.9 switch.router.input_buffer.depth=255"),
        (&single(16), 4, "link.cycles=3"),
        (mesh, 8, "switch.router.input_buffer.depth=1"),
        // These are compact, but not plain.
        (mesh, 3, ""),
        (mesh, 4, "switch.router.input_buffer.depth=256 switch.router.route_lookup.cycles=1"),
    ];
    for (network, channels, changes) in cases {
        let changes = format!(
            "{network} switch.router.input_buffer.virtual_channels={channels} traffic.load=0.5 \
            run.warmup=100 run.cycles=600 {changes}"
        );
        assert_eq!(run(MESH, &changes), run(MESH, &format!("{changes} {IN_GENERAL}")), "{changes}");
    }
}
