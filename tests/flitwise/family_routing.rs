//! The routings that belong to one family of networks, as the program runs them.

use crate::support::*;

const SATURATED: &str = "run.warmup=500 run.cycles=1000 traffic.load=saturating";

fn accepted(network: &str, changes: &str) -> f64 {
    let results = run(MESH, &format!("{SATURATED} network={{{network}}} {changes}"));
    number(&results, "throughput.accepted")
}

#[test]
fn each_family_has_its_own_default_and_the_general_routings_build_on_it() {
    let (direct, staged) = ("valiant ugal minimal-adaptive", "romm minimal-adaptive table");
    for (network, default, others) in [
        ("topology='omega',ports=27,radix=3", "destination-tag", staged),
        ("topology='butterfly',ports=16", "destination-tag", ""),
        ("topology='multistage-cube',ports=8", "destination-tag", ""),
        ("topology='extra-stage-cube',ports=8", "destination-tag", staged),
        ("topology='benes',ports=16", "destination-tag", staged),
        ("topology='clos',ports=12,radix=3,middle=5", "destination-tag", staged),
        ("topology='fat-tree',ports=27,radix=3", "nearest-common-ancestor", "romm"),
        ("topology='binary-tree',levels=3", "nearest-common-ancestor", direct),
        ("topology='flattened-butterfly',dims=[3,4],concentration=2", "dimension-order", direct),
        ("topology='mesh',dims=[5,4],express=true", "dimension-order", direct),
        ("topology='dragonfly',group_size=3,global_links=2", "dragonfly-minimal", direct),
        ("topology='dragonfly',group_size=4,global_links=1,groups=3", "dragonfly-minimal", direct),
    ] {
        let named = others.split_whitespace().map(|name| (name, format!("network.routing={name}")));
        for (name, choice) in [(default, String::new())].into_iter().chain(named) {
            let changes = set(&format!("network={{{network}}} {choice}"));
            let proof = json(&format!("check {MESH} {changes}"));
            assert!(proof["deadlock_free"] == true && proof["routing"] == name, "{changes}");
            assert!(accepted(network, &choice) > 0.1, "{changes}");
        }
    }
}

#[test]
fn a_dragonfly_says_how_many_channels_it_needs() {
    for (routing, needed) in [("dragonfly-minimal", 2), ("minimal-adaptive", 3), ("ugal", 4)] {
        let check = |channels| {
            let changes = format!(
                "network={{topology='dragonfly',group_size=2,global_links=2,routing='{routing}'}}
                switch.router.input_buffer.virtual_channels={channels}"
            );
            format!("check {MESH} {}", set(&changes))
        };
        assert!(refusal(&check(needed - 1)).contains(&format!("needs {needed} virtual channels")));
        text(&check(needed));
    }
}

/// Under `tornado`, seven terminals of each group share one global link, so each gets a seventh.
#[test]
fn detours_relieve_a_dragonflys_one_short_way() {
    let changes =
        "network={topology='dragonfly',group_size=4,global_links=2,groups=8,concentration=2}
        switch.router.input_buffer.virtual_channels=8 traffic.pattern=tornado traffic.load=0.18
        run.cycles=3000";
    let [minimal, valiant, ugal] = ["dragonfly-minimal", "valiant", "ugal"].map(|routing| {
        number(&run(MESH, &format!("{changes} network.routing={routing}")), "throughput.accepted")
    });
    assert_near(minimal, (1.0 + 0.18) / 8.0, 2.0);
    assert_near(valiant, 0.18, 3.0);
    assert_near(ugal, 0.18, 3.0);
}

#[test]
fn parallel_paths_all_carry_load() {
    for network in ["'fat-tree',ports=64,radix=4", "'benes',ports=16", "'clos',ports=16,radix=4"] {
        let full = accepted(&format!("topology={network}"), "traffic.pattern=bit-complement");
        assert!(full > 0.95, "{network}: {full}");
    }
}

/// Under `transpose`, a leaf's four terminals all send to terminals with one lowest digit.
#[test]
fn drawn_paths_leave_a_fat_tree_no_bad_permutation() {
    let [fixed, drawn] = ["nearest-common-ancestor", "romm"].map(|routing| {
        let changes = format!("traffic.pattern=transpose network.routing={routing}");
        accepted("topology='fat-tree',ports=16,radix=4", &changes)
    });
    assert!(fixed < 0.51 && drawn > 0.6, "{fixed} {drawn}");
}

/// A table for any of these would be past its limit.
#[test]
fn a_family_is_routed_without_a_table() {
    for network in [
        "'omega',ports=16384,radix=4",
        "'fat-tree',ports=16384,radix=4",
        "'binary-tree',levels=15",
        "'flattened-butterfly',dims=[8,8,8,8],concentration=20",
        "'dragonfly',group_size=16,global_links=16,concentration=16",
    ] {
        json(&format!("cost {MESH} --set network={{topology={network}}}"));
    }
}
