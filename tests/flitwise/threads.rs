//! `--threads` changes no byte of the results.

use std::fs;

use crate::support::*;

/// Busy enough for the regions to be handed to other threads.
const LARGE: &str = "network.dims=[14,14] traffic.load=0.15 run.warmup=100 run.cycles=400";

fn assert_alike(arguments: &str) {
    for flag in ["", "--queues"] {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let Outcome { status, stdout, stderr } =
                flitwise(&format!("run {arguments} --json {flag} --threads {threads}"));
            assert!(status < 2 && !stderr.contains("one thread"), "{stderr}");
            stdout
        });
        assert!(one == two && one == five, "{arguments} {flag}");
    }
}

#[test]
fn every_kind_of_switch_is_split_alike() {
    for example in fs::read_dir("hw/kinds").unwrap() {
        let path = example.unwrap().path();
        assert_alike(&format!("{} {}", path.display(), set("run.warmup=50 run.cycles=300")));
    }
}

#[test]
fn so_is_a_large_network_with_all_that_watches_over_it() {
    for changes in [
        "",
        "network.routing=minimal-adaptive traffic.pattern=transpose",
        "fault=[{random_links=6,at=150}]",
        "traffic.reply={message_flits={max=3}} traffic.outstanding=2 interface.accept_cycles=2",
        "traffic.operation=fetch-add traffic.words=1",
        "link.flow_control=ready-valid traffic.load=saturating run.cycles=1000 network.dims=[6,6]",
    ] {
        assert_alike(&format!("{MESH} {}", set(&format!("{LARGE} {changes}"))));
    }
}

#[test]
fn so_are_phases_and_links_of_any_length() {
    for case in 0..12 {
        let (warmup, cycles, terminal_link) = (20 + case % 2, 100 + case / 2 % 2, 1 + case / 2);
        let changes = format!(
            "network.dims=[4,4] run={{warmup={warmup},cycles={cycles},seed={case}}} \
            interface.link_cycles={terminal_link}"
        );
        assert_alike(&format!("{MESH} {}", set(&changes)));
    }
    // Here the link into a switch is the longest, and fills the calendar.
    let changes = "network.dims=[4,4] run={warmup=20,cycles=100} interface.send_cycles=";
    (1..=6)
        .for_each(|cycles| assert_alike(&format!("{MESH} {}", set(&format!("{changes}{cycles}")))));
}

/// Replies draw their sizes as their requests arrive, so they show any change in that order.
#[test]
fn so_is_the_order_of_a_switchs_deliveries() {
    let network = "network={topology='omega',ports=16,radix=4} run={warmup=0,cycles=2000} \
        traffic={load=0.2,message_flits=2,reply={message_flits={max=3}}}";
    for changes in [
        "switch.router.switch_allocator.precedence=in-pairs \
        switch.router.switch_allocator.body_first=true switch.router.crossbar.input_speedup=2",
        "switch.router.switch_allocator={kind='wavefront',speculative=true}",
        "switch.router.switch_allocator={kind='islip',iterations=2} switch.router.vc_allocator.cycles=0",
    ] {
        assert_alike(&format!("{MESH} {}", set(&format!("{network} {changes}"))));
    }
}

#[test]
fn so_is_a_trace_with_dependencies() {
    let scratch = Scratch::new();
    let row = |id: u32| {
        let after = id.checked_sub(40).map_or(String::new(), |earlier| earlier.to_string());
        format!("0,{},{},64,{id},{after}\n", id * 7 % 64, id * 29 % 61)
    };
    let rows: String = (0..2000).map(row).collect();
    let trace =
        scratch.write("chains.csv", &format!("cycle,source,destination,bytes,id,after\n{rows}"));
    assert_alike(&format!("{MESH} --trace {trace}"));
}

#[test]
fn what_cannot_be_split_says_so() {
    let changes = set("switch.router.copier={} run.warmup=0 run.cycles=10");
    let outcome = flitwise(&format!("run {MESH} {changes} --threads 2"));
    assert!(outcome.stderr.contains("copy, combine or reduce takes one thread"));
}
