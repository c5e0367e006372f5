//! BookSim 2's configs. Its figures here are from revision 28f43299, as means of three seeds.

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
fn saturated_networks_accept_what_booksims_do() {
    let scratch = Scratch::new();
    let anynet = scratch.write("a.net", DETOUR);
    let cases = [
        (format!("{SEPARABLE} num_vcs=2 wait_for_tail_credit=1 credit_delay=2"), 0.37603),
        (format!("{SEPARABLE} routing_delay=0 speculative=1 packet_size=2"), 0.75337),
        (
            format!("{SEPARABLE} vc_buf_size=5 hold_switch_for_packet=1 packet_size={{{{1,5}}}} packet_size_rate={{{{3,1}}}}"),
            0.68288,
        ),
        (
            "routing_function=xy_yx traffic=transpose packet_size=3 \
            vc_allocator=separable_output_first(matrix) sw_allocator=separable_output_first(matrix)"
                .into(),
            0.7171,
        ),
        (format!("{SEPARABLE} topology=torus k=6 routing_function=dim_order"), 0.6093),
        (format!("{SEPARABLE} topology=torus k=3 n=3 routing_function=dim_order num_vcs=2 packet_size=2"), 0.5924),
        (
            "num_vcs=6 vc_buf_size=2 packet_size=1 routing_delay=0 \
            vc_allocator=separable_output_first sw_allocator=separable_output_first"
                .into(),
            0.72859,
        ),
        (format!("{SEPARABLE} topology=fly routing_function=dest_tag k=2 n=4 num_vcs=8 vc_buf_size=8 packet_size=1"), 0.849),
        ("topology=cmesh c=4 xr=2 yr=2 num_vcs=2 vc_buf_size=8".into(), 0.20424),
        ("topology=flatfly routing_function=ugal vc_buf_size=8 traffic=transpose packet_size=2".into(), 0.95222),
        (
            "topology=fattree routing_function=nca vc_allocator=wavefront sw_allocator=wavefront packet_size=2".into(),
            0.77696,
        ),
        (format!("topology=anynet routing_function=min network_file={anynet} vc_buf_size=6 packet_size=3 sample_period=2000"), 0.38336),
        (
            format!("{SEPARABLE} topology=fly routing_function=dest_tag k=12 n=1 num_vcs=2 vc_buf_size=8 \
            internal_speedup=1.5 input_speedup=2 packet_size=2"),
            0.86774,
        ),
        (
            "use_read_write=1 read_reply_size=5 write_request_size=5 injection_rate=0.2 \
            read_request_end_vc=1 write_request_begin_vc=0 write_request_end_vc=1 read_reply_begin_vc=2 \
            read_reply_end_vc=3 write_reply_begin_vc=2 write_reply_end_vc=3"
                .into(),
            0.56225,
        ),
    ];
    for (options, accepted) in cases {
        let results =
            booksim(&format!("sim_type=throughput injection_rate=1 sample_period=600 {options}"));
        println!("{options}");
        assert_near(number(&results, "throughput.accepted"), accepted, 4.0);
    }
}

/// With its fair counterpart, each of these accepts a tenth or a fifth more.
#[test]
fn unfair_allocators_lose_as_much_as_booksims() {
    let options = "sim_type=throughput injection_rate=1 packet_size=2 traffic=bitcomp";
    for (kind, accepted) in [("wavefront", 0.41626), ("pim", 0.3603)] {
        let results = booksim(&format!("{options} vc_allocator={kind} sw_allocator={kind}"));
        assert_near(number(&results, "throughput.accepted"), accepted, 6.0);
    }
}

#[test]
fn heads_crowd_onto_the_first_channel_as_in_booksim() {
    let options = "speculative=1 vc_buf_size=2 packet_size=1 injection_rate=0.417";
    let results = booksim(&format!("{SEPARABLE} {options} sample_period=1000"));
    assert_near(number(&results, "latency.mean"), 18.57, 2.0);
}

#[test]
fn a_guess_needs_a_credit_and_equal_ages_take_turns() {
    let guessing =
        "speculative=1 topology=fly k=8 n=1 routing_function=dest_tag sw_allocator=max_size";
    let by_age = "k=3 credit_delay=2 priority=age vc_allocator=separable_output_first \
        sw_allocator=wavefront";
    let careless = format!("{guessing} spec_check_cred=0");
    for (options, accepted) in [(guessing, 0.695), (&careless, 0.618), (by_age, 0.726)] {
        let run = "sim_type=throughput injection_rate=0.95 packet_size=1 vc_buf_size=2";
        let results = booksim(&format!("{run} sample_period=1000 {options}"));
        assert_near(number(&results, "throughput.accepted"), accepted, 4.0);
    }
}

#[test]
fn an_age_from_creation_shares_an_overloaded_network_better_than_one_from_entry() {
    let options = "sim_type=throughput injection_rate=0.475 packet_size=2 traffic=bitcomp";
    for (priority, accepted) in [("age", 0.483), ("network_age", 0.397)] {
        let results = booksim(&format!("{SEPARABLE} {options} priority={priority}"));
        assert_near(number(&results, "throughput.accepted"), accepted, 4.0);
    }
}

#[test]
fn a_lower_priority_gets_the_cycles_that_a_higher_one_cannot_use() {
    let options = "sim_type=throughput sample_period=1000 injection_rate=0.3 \
        classes=2 priority=class class_priority={0,1}";
    let results = booksim(options);
    assert_near(number(&results, "classes.0.accepted"), 0.24, 12.0);
    assert_near(number(&results, "classes.1.accepted"), 0.48, 6.0);
}

#[test]
fn replies_use_up_a_batch() {
    // Terminal 5 is asked more often than its batch is long, and so stops asking itself.
    let options = "sim_type=batch batch_size=40 num_vcs=16 use_read_write=1 \
        max_outstanding_requests=1 traffic=hotspot(5)";
    let delivered = number(&booksim(options), "messages.delivered");
    assert!((2.0 * 15.0 * 40.0..2.0 * (15.0 * 40.0 + 10.0)).contains(&delivered), "{delivered}");
}

#[test]
fn a_batch_takes_as_long_as_in_booksim() {
    let batch = "sim_type=batch packet_size=3 batch_size=500";
    for (cap, accepted, latency) in [(1, 0.11639, 21.988), (4, 0.41195, 25.847)] {
        let results = booksim(&format!("{batch} max_outstanding_requests={cap}"));
        assert_near(number(&results, "throughput.accepted"), accepted, 3.0);
        assert_near(number(&results, "latency.mean"), latency, 2.0);
    }
}

#[test]
fn overloaded_networks_rank_and_choose_as_booksims_do() {
    let ranked = "classes=2 priority=class class_priority={0,1} injection_rate=0.3 packet_size=2";
    let waves = "vc_allocator=wavefront sw_allocator=wavefront";
    let ugal = "topology=flatfly k=2 c=4 x=2 y=2 xr=2 yr=2 routing_function=ugal num_vcs=8";
    let largest = "vc_allocator=max_size sw_allocator=separable_input_first";
    // Each with what its first class accepts. A low class's share varies by 7% with the seed.
    let cases = [
        (format!("{ranked} num_vcs=2 vc_buf_size=2"), 0.0374),
        (format!("{ranked} vc_buf_size=8 {waves}"), 0.2037),
        (
            format!(
                "{ranked} topology=torus routing_function=dim_order num_vcs=8 vc_buf_size=8 sw_allocator=select"
            ),
            0.2204,
        ),
        (
            format!(
                "priority=age traffic=bitcomp vc_buf_size=8 packet_size=2 injection_rate=0.47 {waves}"
            ),
            0.4904,
        ),
        (format!("{ugal} packet_size=2 injection_rate=0.47 {largest}"), 0.3815),
    ];
    for (options, accepted) in cases {
        let run = "sim_type=throughput sample_period=2000";
        let output = text(&format!("booksim {CONFIG} {SHORT} {run} {options}"));
        let first_class = output.split("Traffic class 1").next().unwrap();
        println!("{options}");
        assert_near(figure(first_class, "Accepted flit rate average"), accepted, 8.0);
    }
}

#[test]
fn the_imported_netlist_is_the_one_that_runs() {
    let scratch = Scratch::new();
    let options =
        "traffic=hotspot({{1,6},{2,1}}) injection_process=on_off({0.1,0.3}) injection_rate=0.01";
    let netlist = scratch.path("netlist.toml");
    text(&format!("import {CONFIG} {SHORT} {options} --out {netlist}"));
    assert_eq!(booksim(options), json(&format!("run {netlist}")));
    assert!(number(&json(&format!("cost {netlist}")), "total.storage_bits") > 0.0);
    let written = scratch.read("netlist.toml");
    for line in
        ["hot_weights = [2, 1]", "load = 0.04", "on_cycles = 3.33333333333", "off_cycles = 10.0"]
    {
        assert!(written.lines().any(|it| it == line), "{line} in {written}");
    }
}

#[test]
fn the_summary_has_the_runs_figures_under_booksims_labels() {
    let output = text(&format!("booksim {CONFIG} {SHORT} print_csv_results=1"));
    let results = booksim("");
    let pairs = [
        ("Packet latency average", number(&results, "latency.mean")),
        ("Network latency average", number(&results, "network_latency.mean")),
        ("Accepted flit rate average", number(&results, "throughput.accepted")),
        ("Hops average", number(&results, "hops.mean") + 1.0),
    ];
    pairs.iter().for_each(|&(label, value)| assert_near(figure(&output, label), value, 0.001));
    let heading = "====== Overall Traffic Statistics ======\n====== Traffic class 0 ======\n";
    assert!(output.starts_with(&format!("Time taken is {} cycles\n{heading}", results["cycles"])));
    let row: Vec<_> =
        output.lines().find(|it| it.starts_with("results:")).unwrap().split(',').collect();
    assert_eq!((&row[..5], row.len()), (&["results:0", "uniform", "0", "0.025", "10"][..], 31));
}

#[test]
fn repeats_and_classes_each_have_their_lines() {
    let options =
        "classes=2 packet_size={1,5} sim_type=batch batch_size=20 batch_count=2 sim_count=3";
    let output = text(&format!("booksim {CONFIG} k=2 {options}"));
    let count = |words| output.matches(words).count();
    assert_eq!(
        [count("Time taken is"), count("Traffic class"), count("batch duration")],
        [3, 2, 3]
    );
    assert!(output.contains("Accepted packet size average = 5 (3 samples)"), "{output}");
}

#[test]
fn a_run_that_is_given_up_still_says_what_was_accepted() {
    let options = "num_vcs=1 vc_buf_size=8 wait_for_tail_credit=1 credit_delay=2 routing_delay=0 \
        packet_size=1 traffic=transpose injection_rate=0.1 sample_period=1000";
    let output = text(&format!("booksim {CONFIG} {SHORT} {options}"));
    assert!(output.starts_with("Simulation unstable, ending ...\n") && !output.contains("Overall"));
    assert_near(figure(&output, "Accepted flit rate average"), 0.0644, 5.0);
    assert_eq!(booksim(options)["saturated"], true);
}

#[test]
fn classes_keep_their_priorities_and_channels() {
    let netlist =
        import("classes=2 priority=class class_priority={9,0} start_vc={0,1} end_vc={0,3}");
    for part in [
        "priority_classes = 2",
        "class_channels = [[1, 2, 3], [0]]",
        "message_flits = 4, class = 1",
    ] {
        assert!(netlist.contains(part), "{part} in {netlist}");
    }
}

#[test]
fn a_forks_file_is_read_and_its_own_options_are_named_once() {
    let scratch = Scratch::new();
    scratch.write("a.net", &DETOUR.to_uppercase().replace('\n', " # a router\r\n"));
    let config = "\u{feff}[config]\r\nuse_map = 0\r\nflit_size = 40\r\nTopology = AnyNet\r\n\
        network_file = a.net\r\nrouting_function = min\r\nsim_type = gpgpusim\r\n\
        injection_rate = 1\r\npacket_size = {{1, 3}, {10}}\r\nnum_vc = 2\r\n";
    let outcome = flitwise(&format!("import {}", scratch.write("fork.icnt", config)));
    assert_eq!(
        outcome.stderr,
        "warning: not used here: `num_vc` (did you mean `num_vcs`?), `packet_size` beyond class 0, \
        `use_map`, `sim_type = gpgpusim`\n"
    );
    for part in ["width = 320", "cycles = [9, 4]", "message_flits = 3", "load = \"saturating\""] {
        assert!(outcome.stdout.contains(part), "{part} in {}", outcome.stdout);
    }
}

#[test]
fn an_option_either_changes_the_netlist_or_is_named() {
    let options = "c=2 x=2 y=2 xr=2 yr=2 use_noc_latency=0 network_file=a.net vc_buf_size=3 \
        output_buffer_size=2 arb_type=matrix alloc_iters=2 input_speedup=2 spec_check_cred=0 \
        spec_mask_by_reqs=1 priority=network_age class_priority=3 injection_rate=0.01 \
        injection_rate_uses_flits=1 burst_alpha=0.2 packet_size=2 packet_size_rate=2 \
        write_fraction=0.2 read_reply_size=3 read_reply_subnet=1 write_request_begin_vc=3 \
        sample_period=70 latency_thres=90 warmup_thres=0.2 stopping_thres=0.2 measure_stats=0 \
        batch_size=7 max_outstanding_requests=2 print_csv_results=1 vct=1 perm_seed=3";
    let configs = [
        "max_samples=5",
        "sim_type=batch num_vcs=1 buf_size=8",
        "sim_type=throughput topology=dragonflynew k=1 n=1 routing_function=min use_read_write=1",
    ];
    for config in configs {
        let plain = import(config);
        for option in options.split_whitespace() {
            let outcome = flitwise(&format!("import {CONFIG} {config} {option}"));
            let warning = outcome.stderr.lines().find(|it| it.starts_with("warning: not used"));
            let name = option.split('=').next().unwrap();
            let is_named = [format!("`{name}`"), format!("`{option}`").replace('=', " = ")]
                .iter()
                .any(|it| warning.is_some_and(|warning| warning.contains(it)));
            assert_eq!(outcome.status, 0, "{config} {option}: {}", outcome.stderr);
            assert_eq!(is_named, outcome.stdout == plain, "{config} {option}");
        }
    }
}

#[test]
fn a_dropped_option_is_named_even_with_its_default_value() {
    assert_eq!(
        notes("subnets=2 read_request_subnet=0 read_request_begin_vc=0"),
        "warning: not used here: `read_request_begin_vc`, `read_request_subnet`\n"
    );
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

#[test]
fn a_difference_from_booksim_is_told() {
    assert_eq!(notes("alloc_iters=1 sw_allocator=islip(2)"), "");
    let cases = [
        ("alloc_iters=2", "`alloc_iters`", "iterations = 2"),
        (
            "arb_type=matrix sw_allocator=separable_input_first",
            "`arb_type`",
            "arbiter = \"matrix\"",
        ),
        ("routing_function=min_adapt", "`min_adapt`", "minimal-adaptive"),
        ("routing_function=valiant", "`valiant`", "valiant"),
        ("sw_allocator=select(2)", "an input twice", "iterations = 2"),
        ("vc_alloc_delay=2", "aborts", "cycles = 2"),
        ("st_final_delay=2", "pipelined", "crossbar = { cycles = 2 }"),
        ("input_speedup=2", "one credit a cycle", "input_speedup = 2"),
        (
            "topology=dragonflynew k=1 n=1 routing_function=min classes=2 priority=class \
             class_priority={0,1}",
            "lets low classes in",
            "dragonfly",
        ),
        ("num_vcs=16 use_read_write=1", "tries only the first", "class_channels"),
        ("num_vcs=16 use_read_write=1", "a reply passes a request", "reply = "),
        ("packet_size={5} packet_size=2", "last `packet_size`", "message_flits = 2"),
    ];
    for (options, note, part) in cases {
        assert!(notes(options).contains(note) && import(options).contains(part), "{options}");
    }
}

#[test]
fn bad_input_is_refused_by_the_name_of_its_option() {
    let cases = [
        ("router=chaos", "command line: router: `chaos` is not supported"),
        ("speculative=1 spec_mask_by_reqs=1", "spec_mask_by_reqs: `1` is not supported"),
        ("traffic=taper64", "traffic: `taper64` is not supported"),
        ("sim_type=latancy", "sim_type"),
        ("injection_rate=0,1", "injection_rate: cannot be `0,1`"),
        ("injection_rate=nan", "injection_rate"),
        ("packet_size={{1,5}", "packet_size"),
        ("k=1000 n=3", "more than 16777216 nodes"),
        ("topology=fly", "mesh.cfg:5: routing_function: `dor` is not supported"),
        ("topology=torus num_vcs=1", "command line: num_vcs"),
        ("k=3 traffic=bitcomp", "command line: traffic"),
        ("traffic=hotspot(64)", "from -1 to 63"),
        ("use_read_write=1", "read_request_end_vc: cannot be `5`, its default"),
        ("injection_process=on_off({0.1,0.1,0.5})", "exactly one"),
        (
            "topology=anynet routing_function=min network_file=gone.net",
            "network_file: there is no file `gone.net`",
        ),
        ("sim_type=workload workload=netrace({gone.tra})", "workload: there is no file `gone.tra`"),
    ];
    for (options, words) in cases {
        let message = refusal(&format!("booksim {CONFIG} {options}"));
        assert!(message.contains(words), "{options}: {message}");
    }
    assert!(refusal("booksim k=4").contains("no config file"));
    let scratch = Scratch::new();
    let config = scratch.write("a.cfg", "routing_function = dim_order;");
    assert!(refusal(&format!("import {config} --out {config}")).contains("a.cfg"));
}

#[test]
fn a_bad_anynet_file_is_refused_at_its_line() {
    let cases = [
        ("router 0 node 0\nrouter 1 node 0", "a.net:2: node 0 is already on router 0"),
        ("router 0 node 0 node 2", "there is no node 1"),
        ("", "there is no node 0"),
        ("router 0 node 0 router", "a.net:1: `router` is no router and no node"),
        ("router 0 node 0 router 1 0", "cannot take `0` cycles"),
        ("router 0 node 0\nrouter 1 node 1", "network_file"),
    ];
    for (anynet, words) in cases {
        let scratch = Scratch::new();
        let options = format!(
            "topology=anynet routing_function=min network_file={}",
            scratch.write("a.net", anynet)
        );
        let message = refusal(&format!("import {CONFIG} {options}"));
        assert!(message.contains(words), "{anynet}: {message}");
    }
}

#[test]
fn a_workload_replays_its_trace() {
    let scratch = Scratch::new();
    let workload = format!("sim_type=workload workload=netrace({{{}}})", scratch.trace("0,0,1,32"));
    let output = text(&format!("booksim {CONFIG} {workload}"));
    assert_eq!(figure(&output, "Packet latency average"), 13.0);
}

#[test]
fn a_step_too_long_for_32_bits_is_refused() {
    let options = "topology=flatfly routing_function=ran_min k=2 n=24 yr=1024";
    assert!(refusal(&format!("import {CONFIG} {options}")).contains("topology"));
}
