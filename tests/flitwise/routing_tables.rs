//! Tables that are written out and read back, and pairs of terminals that have no route.

use crate::support::*;

const ONE_WAY: &str = "hw/routings/one-way.toml";

/// Writes a netlist's routes, and gives the assignment that reads them.
fn written(scratch: &Scratch, netlist: &str, changes: &str) -> String {
    let file = scratch.path("routes.toml");
    text(&format!("inspect {netlist} {} --routes {file}", set(changes)));
    format!("{changes} network.routing=table routing.table.file={file}")
}

#[test]
fn a_table_that_is_read_back_gives_the_same_run() {
    let short = "run.warmup=100 run.cycles=400";
    for (netlist, changes, reads_inputs) in [
        (MESH, "network.dims=[3,4]", false),
        (MESH, "network={topology='torus',dims=[6,4]}", true),
        (MESH, "network={topology='ring',nodes=9,routing='table'}", true),
        (MESH, "network={topology='cube-connected-cycles',order=3}", true),
        ("hw/topologies/manhattan-street.toml", "", false),
        ("hw/topologies/leaf-spine.toml", "", false),
        ("hw/topologies/benes.toml", "", false),
        ("hw/topologies/custom.toml", "", false),
        ("hw/clusters.toml", "", false),
        (ONE_WAY, "", false),
    ] {
        let (scratch, changes) = (Scratch::new(), format!("{short} {changes}"));
        let by_table = written(&scratch, netlist, &changes);
        assert!(!reads_inputs || scratch.read("routes.toml").contains("from = "), "{changes}");
        let [own, read] = [&changes, &by_table].map(|it| run(netlist, it));
        for key in ["latency", "hops", "throughput"] {
            assert_eq!(own[key], read[key], "{netlist} {changes}");
        }
        assert_eq!(json(&format!("check {netlist} {}", set(&by_table)))["deadlock_free"], true);
    }
}

#[test]
fn an_edited_entry_changes_the_route_and_a_bad_one_is_named() {
    let scratch = Scratch::new();
    let keys = written(&scratch, MESH, "network.dims=[2,2]");
    let hops =
        |edit: &str| number(&replay(MESH, &format!("{keys} {edit}"), "0,0,1,16"), "hops.mean");
    assert_eq!((hops(""), hops("routing.table.s0_0.1=s0_1")), (1.0, 3.0));
    for (entry, message) in [
        ("['s1_0','s0_1']", "put it last"),
        ("{from='s1_1',to='s1_0'}", "no link leads here from `s1_1`"),
        ("{from_channels=[0],to='s1_0'}", "has no `from`"),
        ("{from='s0_1',to='s1_0'}", "s0_0: packets from terminal 0 to terminal 1 find no entry"),
        (
            "'s0_1' routing.table.s0_1.1=[{from='s0_0',from_channels=[2],to='s0_0'},'s1_1']",
            "in a circle",
        ),
    ] {
        let said = refusal(&format!(
            "check {MESH} {}",
            set(&format!("{keys} routing.table.s0_0.1={entry}"))
        ));
        assert!(said.contains(message), "{said}");
    }
    for routing in ["odd-even", "valiant"] {
        let file = scratch.path("other.toml");
        let said =
            refusal(&format!("inspect {MESH} --set network.routing={routing} --routes {file}"));
        assert!(said.contains("cannot be written as a table"), "{said}");
    }
    refusal(&format!("inspect {MESH} {} --routes {}", set(&keys), scratch.path("routes.toml")));
}

#[test]
fn pairs_that_never_talk_need_no_entry() {
    let keys = "network.dims=[3] run.cycles=500 routing.table={s0={rest='s1'},s1={2='s2'}}";
    let to_the_end = format!("{keys} traffic.destinations=2");
    assert_near(number(&run(MESH, &to_the_end), "hops.mean"), 1.0, 25.0);
    assert_eq!(json(&format!("check {MESH} {}", set(&to_the_end)))["unrouted_pairs"], 3);
    let said = refusal(&format!("run {MESH} {} --set traffic.reply={{}}", set(&to_the_end)));
    assert!(said.contains("s2: packets from terminal 2 to terminal 0 find no entry"), "{said}");
}

#[test]
fn pairs_that_never_talk_need_no_path() {
    assert_numbers(
        &replay(ONE_WAY, "", "0,0,3,64 0,2,3,64"),
        &[("messages.delivered", 2.0), ("hops.mean", 2.0)],
    );
    let islands = "network={topology='custom',nodes=[{name='sensor0',terminals=2},\
        {name='collector',terminals=1},{name='apart',terminals=1}],links=[{between=['sensor0','collector']}]}";
    let scratch = Scratch::new();
    for (network, unrouted, distance) in [("", 9, 2.0), (islands, 6, 1.0)] {
        for more in [
            "",
            "network.routing=up-down",
            "network.routing=shortest-path",
            "network.routing=fastest-path",
            "network.routing=minimal-adaptive",
            "network.copies=2",
            "routing.central={} traffic.load=0.01",
            "traffic.operation=read traffic.message_flits=1",
        ] {
            let changes = format!("{network} {more}");
            let on = |command: &str| json(&format!("{command} {ONE_WAY} {}", set(&changes)));
            assert_eq!(on("check")["unrouted_pairs"], unrouted, "{changes}");
            assert_eq!(on("run")["saturated"], false, "{changes}");
            assert!(number(&on("cost"), "total.crosspoints") > 0.0);
            let figures = on("inspect");
            assert!(
                figures["connected"] == false && figures["average_distance"] == distance,
                "{figures}"
            );
        }
        text(&format!("rtl {ONE_WAY} {} --out {}", set(network), scratch.path("rtl")));
        text(&format!("cost {ONE_WAY} {} --set package.chip.switches=2", set(network)));
    }
}

#[test]
fn a_message_without_a_path_is_refused() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,3,8 5,3,1,8");
    for (command, message) in [
        (format!("run --trace {trace}"), "no path leads from `collector` to `sensor1`"),
        ("run --set traffic.destinations=0-3".into(), "from terminal 0 to terminal 1"),
        ("check --set traffic.reply={}".into(), "from terminal 3 to terminal 0"),
        ("run --set traffic={pattern='broadcast',load=0.1,message_flits=1}".into(), "no path"),
        ("run --set traffic={kernel='barrier'}".into(), "no path"),
        ("run --set network.routing=valiant".into(), "a path between every two"),
        ("permute --pattern neighbor".into(), "no path"),
        ("permute --all".into(), "no path"),
    ] {
        let said = refusal(&format!("{command} {ONE_WAY}"));
        assert!(said.contains(message), "{command}: {said}");
    }
}

#[test]
fn a_fault_counts_only_against_the_pairs_that_were_joined() {
    let network = "network={topology='custom',nodes=[{name='sensor0',terminals=1},{name='hub'},\
        {name='collector',terminals=1}],links=[{from='sensor0',to='hub'},{from='hub',to='collector'},\
        {from='sensor0',to='collector'}]}";
    for (criterion, links, tolerated) in
        [("connected", 1, 3), ("connected", 2, 1), ("routable", 1, 2)]
    {
        let found = json(&format!(
            "faults {ONE_WAY} {} --links {links} --criterion {criterion}",
            set(network)
        ));
        assert_eq!(found["tolerated"], tolerated, "{criterion} {links}");
    }
}

#[test]
fn subnetworks_may_be_joined_one_way() {
    let changes = "subnetwork.die={topology='mesh',dims=[3,3]} run.cycles=2000 traffic.load=saturating \
        network={topology='custom',nodes=[{name='a',network='die'},{name='b',network='die'}],\
        links=[{from='a.s2_1',to='b.s0_1'}]} traffic.destinations=b";
    let proof = json(&format!("check {MESH} {}", set(changes)));
    assert!(proof["deadlock_free"] == true && proof["unrouted_pairs"] == 81, "{proof}");
    assert!(number(&run(MESH, changes), "throughput.accepted") > 0.1);
}
