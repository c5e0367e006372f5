//! Lone packets and light loads take the ways and the cycles that they do in BookSim.

use super::*;

#[test]
fn a_lone_packet_takes_as_long_as_in_booksim() {
    let cases = [
        ("", 1, 19),
        ("", 5, 23),
        ("use_noc_latency=0", 1, 17),
        ("routing_delay=0", 1, 16),
        ("speculative=1", 1, 16),
        ("routing_delay=0 speculative=1", 1, 13),
        ("routing_delay=3", 1, 25),
        ("st_final_delay=3", 1, 25),
        ("credit_delay=4", 1, 19),
        ("internal_speedup=2.0", 1, 13),
        ("internal_speedup=1.5", 1, 16),
        // BookSim aborts on these.
        ("vc_alloc_delay=2", 1, 22),
        ("vc_alloc_delay=3 sw_alloc_delay=2 speculative=1", 1, 22),
    ];
    for (options, flits, cycles) in cases {
        let latency = lone(&format!("topology=torus vc_buf_size=8 {options}"), (0, 2, flits));
        assert_eq!(latency, f64::from(cycles), "{options}");
    }
}

#[test]
fn each_topology_has_booksims_numbering_and_delays() {
    let scratch = Scratch::new();
    let anynet = format!(
        "topology=anynet routing_function=min network_file={}",
        scratch.write("a.net", DETOUR)
    );
    let (cmesh, flatfly) = (
        "topology=cmesh k=4 c=4 xr=2 yr=2",
        "topology=flatfly routing_function=ran_min k=4 x=4 y=4",
    );
    // Each with a source, a destination, the routers between them and the cycles of the links.
    let cases = [
        (cmesh, 0, 9, 1, 0),
        (cmesh, 0, 6, 3, 4 + 2),
        (&format!("{cmesh} routing_function=dor_no_express"), 0, 6, 4, 6),
        (&format!("{flatfly} c=4 xr=2 yr=2"), 0, 22, 3, 6 + 2),
        (&format!("{flatfly} n=3"), 0, 32, 2, 8),
        ("topology=fly routing_function=dest_tag k=4 n=3", 5, 5, 3, 2),
        ("topology=fly routing_function=dest_tag k=12 n=1", 0, 11, 1, 0),
        ("topology=fattree routing_function=nca k=4 n=3", 0, 15, 3, 2),
        ("topology=dragonflynew routing_function=min k=2 n=1", 2, 10, 4, 120),
        (&anynet, 0, 5, 3, 2 + 3),
        (&anynet, 9, 0, 3, 1 + 4),
    ];
    for (options, source, destination, routers, links) in cases {
        let expected = f64::from(4 * routers + links + 3);
        assert_eq!(lone(options, (source, destination, 1)), expected, "{options}");
    }
}

#[test]
fn heads_crowd_onto_the_first_channel_as_in_booksim() {
    let options = "speculative=1 vc_buf_size=2 packet_size=1 injection_rate=0.417";
    let results = booksim(&format!("{SEPARABLE} {options} sample_period=1000"));
    assert_near(number(&results, "latency.mean"), 18.57, 2.0);
}

#[test]
fn a_flatfly_takes_the_ways_that_booksims_does() {
    // Each with the hops and the latency of uniform traffic, and the most that transpose carries.
    let cases = [
        ("valiant", 2.749, 27.8, 0.537),
        ("xyyx", 1.5, 18.2, 0.488),
        ("adaptive_xyyx", 1.5, 18.2, 0.493),
    ];
    for (routing, hops, latency, accepted) in cases {
        let options = format!("{FLATFLY} x=4 y=4 routing_function={routing}");
        let results = booksim(&options);
        assert_near(number(&results, "hops.mean"), hops, 2.0);
        assert_near(number(&results, "latency.mean"), latency, 2.0);
        let results =
            booksim(&format!("{options} traffic=transpose sim_type=throughput injection_rate=1"));
        assert_near(number(&results, "throughput.accepted"), accepted, 5.0);
    }
}

#[test]
fn a_flatfly_without_x_and_y_stands_in_rows_of_eight() {
    assert_near(number(&booksim(FLATFLY), "latency.mean"), 20.7, 2.0);
    assert!(notes(FLATFLY).contains("rows of `x` = 8"));
    assert_eq!(notes(&format!("{FLATFLY} x=4 y=4")), "");
}

#[test]
fn a_cmesh_need_not_be_square() {
    let cmesh = "topology=cmesh routing_function=dor_no_express c=4 xr=2 yr=2 x=5 y=2";
    // From corner to corner of 10 x 4 nodes: six routers, and five links of two cycles.
    assert_eq!(lone(cmesh, (0, 39, 1)), f64::from(4 * 6 + 2 * 5 + 3));
    assert!(import(cmesh).contains("dims = [5, 2]"));
    assert!(notes(cmesh).contains("not used here: `k`"));
}

#[test]
fn an_anynet_node_has_its_own_latency() {
    let scratch = Scratch::new();
    let file = scratch.write("a.net", "router 0 node 2 5 node 0 router 1\nnode 1 router 1 3");
    let anynet = format!("topology=anynet routing_function=min network_file={file}");
    // With links of one cycle, these take 7, 12 and 12.
    for (source, destination, cycles) in [(0, 0, 7), (0, 1, 12 + 2), (1, 2, 12 + 2 + 4)] {
        assert_eq!(lone(&anynet, (source, destination, 1)), f64::from(cycles));
    }
}

#[test]
fn further_patterns_travel_as_far_as_booksims() {
    let cases = [
        ("diagonal vct=1 seed=-1", 0.625),
        ("asymmetric", 1.0),
        ("background({{0,3,12,15}})", 7.0 / 3.0),
        ("hotspot", 2.5),
    ];
    for (traffic, hops) in cases {
        let results = booksim(&format!(
            "packet_size=1 injection_rate=0.05 sample_period=5000 traffic={traffic}"
        ));
        assert_near(number(&results, "hops.mean"), hops, 4.0);
    }
    assert!(import("k=5 traffic=hotspot seed=7").contains("hot_terminals = [19]"));
}
