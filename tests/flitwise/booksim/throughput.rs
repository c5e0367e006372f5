//! Loaded networks and batches carry what they do in BookSim.

use super::*;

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
