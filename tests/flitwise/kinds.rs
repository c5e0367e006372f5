//! Every kind of switch against its formulas, and what is refused.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn kind(name: &str) -> String {
    format!("hw/kinds/{name}.toml")
}

fn accepted(results: &Value) -> f64 {
    number(results, "throughput.accepted")
}

/// The latency of one message of `flits` between two terminals.
fn lone(name: &str, keys: &str, (from, to): (u32, u32), flits: u32) -> f64 {
    number(&replay(&kind(name), keys, &format!("0,{from},{to},{}", 8 * flits)), "latency.mean")
}

/// The formulas of `docs/switches.md`, with links of 2 cycles to terminals and 3 between switches.
#[test]
fn a_lone_message_takes_what_its_formula_says() {
    let mut tried = Vec::new();
    let mut check = |names: &str, keys: &str, switches: u32, formula: &dyn Fn(u32, u32) -> u32| {
        let wires = 2 * 2 + (switches - 1) * 3;
        let keys = format!("interface.link_cycles=2 link.cycles=3 interface.setup_cycles=5 {keys}");
        for (name, flits) in names.split(' ').flat_map(|name| [(name, 1), (name, 4)]) {
            let expected = 5 + formula(wires, flits) + (flits - 1);
            assert_eq!(
                lone(name, &keys, (0, 15), flits),
                f64::from(expected),
                "{name}, {flits} flits"
            );
            tried.push(format!("{name}.toml"));
        }
    };
    let (corner, deep) = (7, "switch.node.input_buffer.depth=24");
    let pipelined = |switches: u32, delay: u32| move |wires, _| wires + switches * delay;
    let two_stages =
        "wormhole virtual-cut-through partial-cut-through on-off ready-valid speculative lookahead";
    check(two_stages, deep, corner, &pipelined(corner, 2));
    let three_stages = "body-first hold-for-packet input-speedup priority tail-credit bypass";
    check(three_stages, "", corner, &pipelined(corner, 3));
    check("shared-pool", "", corner, &pipelined(corner, 3));
    check(
        "virtual-cut-through-output partial-cut-through-output",
        "",
        corner,
        &pipelined(corner, 1),
    );
    check("elastic", "", corner, &pipelined(corner, 1));
    check("drop drop-retry deflection", "", corner, &pipelined(corner, 2));
    check("clock-speedup", "", corner, &pipelined(corner, 3u32.div_ceil(2)));
    check("islip pim wavefront maximum turnaround bus", "", 1, &pipelined(1, 2));
    check("shared-memory shared-memory-pause", "link.width=64", 1, &pipelined(1, 1));
    check("output-queued unbounded output-speedup crosspoint buses", "", 1, &pipelined(1, 1));
    check("store-and-forward", "", corner, &|wires, flits| wires + corner * (2 + flits - 1));
    check("store-and-forward-output", "", corner, &|wires, flits| wires + corner * (1 + flits - 1));
    check("circuit circuit-back-off", "", corner, &|wires, _| 3 * wires + corner * (3 + 2));
    // One more flit carries the header, or the two headers of four flits of payload.
    check("packets", "", corner, &|wires, _| wires + corner * 3 + 1);
    // Over the narrow link each flit takes four beats.
    let narrow = lone("narrow-link", "", (0, 3), 4);
    assert_eq!(narrow, f64::from(2 + 1 + 2 * 2 + 4 * 4 - 1));
    // The tests of links and of clocks have the last two.
    tried.extend(["narrow-link", "link-types", "clock-domains"].map(|it| format!("{it}.toml")));
    for file in fs::read_dir("hw/kinds").unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(tried.contains(&name), "{name} has no formula");
    }
}

#[test]
fn a_slow_bus_takes_its_cycles_for_each_flit() {
    assert_eq!(
        lone("buses", "switch.node.bus.flit_cycles=3", (0, 1), 4),
        f64::from(2 + 1 + 3 * 4 - 1)
    );
}

#[test]
fn circuit_switching_overtakes_store_and_forward_as_messages_grow() {
    let latencies = |flits| {
        let stored = lone("store-and-forward", "switch.node.input_buffer.depth=64", (0, 15), flits);
        (lone("circuit", "", (0, 15), flits), stored)
    };
    assert_eq!([1, 4, 8, 64].map(latencies), [(59., 22.), (62., 46.), (66., 78.), (122., 526.)]);
}

#[test]
fn a_dropping_crossbar_accounts_for_every_message() {
    let keys =
        "network={topology='single',ports=64} traffic={load=1,message_flits=1} run.cycles=10000";
    let results =
        run(&kind("drop"), &format!("{keys} switch.node.switch_allocator.arbiter=random"));
    let [created, delivered, dropped] =
        ["created", "delivered", "dropped"].map(|key| number(&results, &format!("messages.{key}")));
    assert_eq!((created, delivered + dropped), (640_000.0, 640_000.0));
    assert_eq!(number(&results, "throughput.offered"), 1.0);
}

#[test]
fn retries_deliver_everything_and_are_counted() {
    let results = run(&kind("drop-retry"), "run.cycles=5000");
    assert_numbers(
        &results,
        &[("messages.dropped", 0.0), ("messages.delivered", number(&results, "messages.created"))],
    );
    assert_near(
        number(&results, "retries"),
        number(&results, "stalls.total.lost_arbitration"),
        2.0,
    );
}

#[test]
fn a_trace_goes_on_past_a_dropped_message_that_another_waits_for() {
    let scratch = Scratch::new();
    let trace = scratch.write(
        "t.csv",
        "id,cycle,source,destination,bytes,after\na,0,0,2,8,\nb,0,1,2,8,\nc,0,2,0,8,b\n",
    );
    let keys = set("network={topology='single',ports=3}");
    let results = json(&format!(
        "run {} {keys} --trace {trace} --record {}",
        kind("drop"),
        scratch.path("r.csv")
    ));
    assert_numbers(&results, &[("messages.delivered", 2.0), ("messages.dropped", 1.0)]);
    assert_eq!(
        scratch.read("r.csv").lines().skip(1).collect::<Vec<_>>(),
        ["0,0,2,8,4,0,0", "0,1,2,8,,0,1", "3,2,0,8,7,0,2"]
    );
}

#[test]
fn better_matchings_empty_the_queues_for_each_output_sooner() {
    let keys = "switch.node.input_buffer.depth=unbounded traffic.load=0.95 run={warmup=10000,cycles=15000}";
    let at = |name, more| run(&kind(name), &format!("{keys} {more}"));
    let once = "switch.node.switch_allocator.iterations=1";
    let [islip, wavefront, maximum] = [at("islip", once), at("wavefront", ""), at("maximum", "")]
        .map(|results| {
            assert_near(accepted(&results), 0.95, 0.6);
            number(&results, "latency.mean")
        });
    assert!(maximum < wavefront && wavefront < islip, "{maximum} {wavefront} {islip}");
}

#[test]
fn speed_up_lifts_the_head_of_line_bound() {
    let at = |speedup| {
        let keys = format!(
            "traffic.load=saturating run.cycles=5000 switch.node.output_buffer.depth=64 switch.node.crossbar.output_speedup={speedup}"
        );
        accepted(&run(
            &kind("output-speedup"),
            &format!("{keys} switch.node.switch_allocator={{kind='separable-input-first'}}"),
        ))
    };
    let [one, two, four] = [1, 2, 4].map(at);
    assert_near(one, 0.602, 1.5);
    assert!(0.87 < two && two < 0.91 && four > 0.97, "{two} {four}");
}

#[test]
fn deflection_loses_nothing_and_nothing_wanders_for_long() {
    let results =
        run(&kind("deflection"), "traffic.load=saturating run.cycles=3000 network.topology=torus");
    assert_numbers(
        &results,
        &[("messages.dropped", 0.0), ("messages.delivered", number(&results, "messages.created"))],
    );
    assert!(number(&results, "hops.mean") > 2.5, "two hops is the mean without deflection");
    assert!(number(&results, "reassembly.peak_flits") >= 3.0);
}

#[test]
fn headers_take_their_share_of_the_throughput() {
    // Sixteen flits of payload make four full packets and one of two flits.
    let results = run(&kind("packets"), "");
    assert_near(accepted(&results), 0.2, 3.0);
    assert_near(number(&results, "throughput.goodput") / accepted(&results), 16.0 / 18.0, 0.2);
    assert_numbers(&results, &[("latency.parts.pipeline", 17.0)]);
}

#[test]
fn a_higher_class_is_spared_the_queues() {
    let of_class_1 = |keys| {
        number(
            &run(&kind("priority"), &format!("run.cycles=5000 traffic.load=0.8 {keys}")),
            "classes.1.latency",
        )
    };
    let (ranked, unranked) = (of_class_1(""), of_class_1("switch.node.priority_classes=1"));
    assert!(unranked > 10.0 * ranked, "{ranked} {unranked}");
}

/// With a loop of L cycles, credits need L slots for a link's full rate and stop wires about 2L.
#[test]
fn stop_wires_need_more_slots_than_credits() {
    let rate = |flow, depth| {
        let keys = format!(
            "network.dims=[2] link.cycles=4 link.flow_control={flow} switch.node.input_buffer.depth={depth}"
        );
        accepted(&run(
            &kind("on-off"),
            &format!(
                "{keys} traffic={{pattern='neighbor',load='saturating',message_flits=4}} run.cycles=2000"
            ),
        ))
    };
    assert_eq!(
        [rate("credits", 11), rate("on/off", 11), rate("ready-valid", 2)].map(|it| it == 1.0),
        [true, true, true]
    );
    assert!(rate("on-off", 10) < 0.6);
}

#[test]
fn stalls_are_told_apart() {
    let stalls = |name, keys: &str, rows| {
        let total = replay(&kind(name), keys, rows)["stalls"]["total"].clone();
        ["no_credit", "no_channel", "lost_arbitration", "head_of_line"]
            .map(|key| number(&total, key))
    };
    let one = "network={topology='single',ports=3}";
    // The second head loses once, then finds the output held for three cycles, with a third behind it.
    assert_eq!(stalls("wormhole", one, "0,0,2,32 0,1,2,8 0,1,0,8"), [0.0, 3.0, 1.0, 3.0]);
    // The second flit has arrived three cycles after the first, and its slot is five round.
    assert_eq!(
        stalls("wormhole", "switch.node.input_buffer.depth=1", "0,0,1,16"),
        [2.0, 0.0, 0.0, 0.0]
    );
    let by_switch = &replay(&kind("wormhole"), "switch.node.input_buffer.depth=1", "0,0,1,16")["stalls"]
        ["switches"];
    assert_eq!((by_switch.as_array().unwrap().len(), &by_switch[0]["switch"]), (1, &"s0_0".into()));
}

/// Little's law: a queue holds its flits' rate times their wait.
#[test]
fn occupancy_and_series_agree_with_the_usual_results() {
    let results =
        json(&format!("run {} --queues --series 1000 --set run.warmup=0", kind("unbounded")));
    let sum = |list: &str, key: &str| {
        results[list].as_array().unwrap().iter().map(|it| number(it, key)).sum::<f64>()
    };
    assert_near(
        sum("queues", "mean") / 16.0,
        accepted(&results) * number(&results, "latency.parts.waiting"),
        0.5,
    );
    assert_eq!(results["queues"][3]["queue"], "out3.vc0");
    let window = &results["series"].as_array().unwrap()[..20];
    assert_near(
        window.iter().map(|it| number(it, "accepted")).sum::<f64>() / 20.0,
        accepted(&results),
        1e-9,
    );
    assert_near(number(&window[7], "latency"), number(&results, "latency.mean"), 10.0);

    let blocked =
        "traffic={pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load=1,message_flits=1}";
    let results = json(&format!(
        "run {} --queues {}",
        kind("output-queued"),
        set(&format!("{blocked} run.cycles=1000"))
    ));
    let output = results["queues"].as_array().unwrap().last().unwrap();
    assert_numbers(output, &[("depth", 32.0), ("peak", 31.0), ("mean", 31.0)]);
    assert!(number(&results, "queues.0.full") > 0.8);
}

#[test]
fn every_kind_that_can_deadlock_is_caught() {
    let ring = "network={topology='torus',dims=[12],routing='shortest-path'} traffic={load=1,message_flits=4}";
    let kinds = "wormhole store-and-forward virtual-cut-through-output on-off ready-valid islip crosspoint output-queued output-speedup circuit bus buses";
    for name in kinds.split(' ') {
        let outcome = flitwise(&format!("run {} {} --json", kind(name), set(ring)));
        assert_eq!(outcome.status, 1, "{name}");
        assert!(outcome.json()["waiting_channels"].as_array().unwrap().len() >= 2, "{name}");
    }
    for name in ["circuit-back-off", "deflection", "drop-retry"] {
        assert!(accepted(&run(&kind(name), &format!("{ring} run.cycles=3000"))) > 0.01, "{name}");
    }
}

#[test]
fn a_packet_that_can_never_fit_is_refused_before_the_run() {
    let scratch = Scratch::new();
    let late = format!("--trace {}", scratch.trace("0,0,1,8 900000000000,0,1,72"));
    for (name, more, key) in [
        ("store-and-forward", "--set traffic.message_flits=9", "input_buffer.depth"),
        ("virtual-cut-through-output", late.as_str(), "output_buffer.depth"),
        (
            "drop-retry",
            "--set interface.retry.flits=8 --set traffic.message_flits=9",
            "retry.flits",
        ),
    ] {
        let message = refusal(&format!("run {} {more}", kind(name)));
        for says in [key, "9 flits can never fit a buffer of 8", "interface.packet_flits = 8"] {
            assert!(message.contains(says), "{message}");
        }
        text(&format!(
            "run {} {more} --set interface.packet_flits=8 --set run.cycles=100",
            kind(name)
        ));
    }
}

#[test]
fn combinations_that_make_no_sense_are_refused_with_the_reason() {
    for (name, keys, says) in [
        (
            "wormhole",
            "N.switching=deflection",
            "input_buffer: makes no sense here: a `deflection` switch has no use for it",
        ),
        ("drop", "N.crossbar.turnaround=1", "turnaround: makes no sense here: a `drop` switch"),
        ("drop", "N.switching=store-and-forward", "a latch cannot store a packet"),
        ("drop", "N.blocked_probe=wait", "it is for a `circuit` switch, and this is a `drop`"),
        ("drop", "N.switching=deflection", "kind: makes no sense here: a `deflection` switch"),
        ("circuit", "network.topology=torus", "probes that wait can deadlock here"),
        ("circuit", "package.chip={switches=4,link_width=8}", "cannot wait for a narrow link"),
        ("deflection", "interface.packet_flits=2", "the flits of these switches travel alone"),
        ("deflection", "interface.header_bits=64", "fills a packet of 64 bits"),
        ("wormhole", "interface.retry={cycles=1,flits=8}", "no switch drops packets"),
        ("bus", "N.crossbar={}", "a `bus` switch has no use for it"),
        ("bus", "N.crosspoint_buffer.depth=1", "it is for a `voq` switch, and this is a `bus`"),
        ("islip", "N.input_buffer.virtual_channels=2", "a `voq` switch has no use for it"),
        ("islip", "N.switch_allocator.kind=wavefront", "`wavefront` does not iterate"),
        ("crosspoint", "N.switch_allocator.kind=pim", "there is nothing to match"),
        ("wormhole", "N.crossbar.output_speedup=2", "output_buffer: is missing"),
        ("wormhole", "N.crossbar.input_speedup=2", "has one flit to give"),
        ("wormhole", "N.switch_allocator.speculative=true", "takes a `vc_allocator` of one cycle"),
        ("wormhole", "N.switch_allocator.guess_needs_credit=true", "takes `speculative`"),
        ("wormhole", "N.input_buffer.bypass=true", "has no `cycles` to skip"),
        ("wormhole", "N.input_buffer.depth=infinite", "or \"unbounded\""),
        ("shared-pool", "N.switching=virtual-cut-through", "cannot promise room"),
        ("store-and-forward", "link.flow_control=on-off", "must count the room"),
        ("on-off", "N.input_buffer.depth=3", "give 4 or more, or 8 for"),
        ("narrow-link", "network.links.0.width=65", "give 1 to 64"),
        (
            "narrow-link",
            "switch.lossy={switching='drop',switch_allocator.kind='pim',crossbar={}} network.switch=node network.nodes.0.switch=lossy",
            "in every switch or in none",
        ),
    ] {
        let message =
            refusal(&format!("run {} {}", kind(name), set(&keys.replace("N.", "switch.node."))));
        assert!(message.contains(says), "{message}");
    }
    assert!(
        refusal(&format!("cost {}", kind("unbounded"))).contains("an unbounded buffer has no bill")
    );
}
