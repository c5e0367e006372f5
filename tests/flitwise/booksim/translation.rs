//! What `import` makes of the options, and what it says of them.

use super::*;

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
