//! The timing of a terminal's links, the rules that end a run, and `--extremes`.

use serde_json::Value;

use crate::support::*;

/// Terminal 0 of a crossbar sends to terminal 1 as fast as it can, and so on round.
fn stream(assignments: &str) -> Value {
    run(CROSSBAR, &format!("traffic.pattern=neighbor run.warmup=120 run.cycles=600 {assignments}"))
}

fn rate(assignments: &str) -> f64 {
    number(&stream(assignments), "throughput.accepted")
}

#[test]
fn send_stages_delay_a_flit_and_lengthen_its_credit_loop() {
    assert_numbers(&replay(CROSSBAR, "", "0,0,1,8"), &[("latency.mean", 3.0)]);
    let staged = replay(CROSSBAR, "interface.send_cycles=2", "0,0,1,8");
    assert_numbers(&staged, &[("network_latency.mean", 5.0), ("latency.parts.propagation", 5.0)]);
    assert_eq!(rate("switch.fifo.input_buffer.depth=1"), 1.0 / 2.0);
    assert_eq!(rate("switch.fifo.input_buffer.depth=1 interface.send_cycles=2"), 1.0 / 4.0);
}

#[test]
fn a_terminal_with_few_or_slow_credits_holds_its_switch_back() {
    assert_eq!(rate("interface.credit_cycles=3"), 1.0);
    assert_eq!(rate("interface.credits=1"), 1.0 / 3.0);
    assert_eq!(rate("interface.credits=2 interface.credit_cycles=3"), 2.0 / 6.0);
}

#[test]
fn a_head_can_wait_for_the_last_tails_credit() {
    assert_eq!(rate("interface.wait_for_tail_credit=true traffic.message_flits=3"), 3.0 / 4.0);
}

#[test]
fn a_terminal_can_take_time_to_notice_an_arrival() {
    assert_eq!(rate("traffic.outstanding=1 interface.notice_cycles=2"), 1.0 / 5.0);
    let answered = stream("traffic.outstanding=1 traffic.reply={} interface.notice_cycles=2");
    assert_numbers(&answered, &[("latency.min", 3.0), ("latency.max", 5.0)]);
}

#[test]
fn overheads_keep_a_terminal_busy_with_each_message() {
    let paying = |overhead| format!("traffic.message_flits=2 interface.overhead={{{overhead}}}");
    assert_eq!(rate(&paying("send_cycles=4")), 2.0 / 6.0);
    assert_eq!(rate(&paying("receive_cycles=5")), 2.0 / 5.0);
    // Each terminal sends one message for each that it receives, with one processor.
    let both = paying("send_cycles=4,receive_cycles=6");
    assert_eq!(rate(&both), 2.0 / 10.0);
    // The second is taken 6 cycles after the first, and sending the third starts 6 after that.
    let traced = replay(CROSSBAR, &both, "0,0,1,8 0,2,1,8 14,1,3,8");
    let expected =
        [("latency.min", 4.0 + 3.0), ("latency.max", 13.0), ("last_delivery", 19.0 + 7.0)];
    assert_numbers(&traced, &expected);
    let kernel = format!("run hw/kernels/barrier.toml {}", set("interface.overhead.send_cycles=1"));
    assert!(refusal(&kernel).contains("traffic.send_cycles"));
}

#[test]
fn an_eager_batch_counts_the_wait_for_its_turn() {
    let batch = "traffic.batch=3 traffic.message_flits=4";
    assert_numbers(&stream(batch), &[("latency.max", 6.0)]);
    // They enter in cycles 0, 4 and 8, and are dated 0, 1 and 2.
    let eager = stream(&format!("{batch} traffic.eager=true"));
    assert_numbers(&eager, &[("latency.min", 6.0), ("latency.max", 12.0)]);
}

#[test]
fn a_terminal_can_use_one_of_its_links_at_a_time() {
    assert_eq!(rate("network.copies=2 traffic.message_flits=3"), 2.0);
    assert_eq!(rate("network.copies=2 traffic.message_flits=3 interface.one_at_a_time=true"), 1.0);
}

#[test]
fn a_terminal_can_be_offered_a_flit_a_cycle_for_each_link() {
    for changes in ["", "traffic.message_flits=3", "traffic.arrivals=periodic"] {
        assert_near(rate(&format!("network.copies=2 traffic.load=1.5 {changes}")), 1.5, 3.0);
    }
    let refused = |changes| refusal(&format!("run {CROSSBAR} {}", set(changes)));
    assert!(refused("interface.ports=2 traffic.load=2.1").contains("from 0 to 2,"));
    let in_turn = "interface.ports=2 interface.one_at_a_time=true traffic.load=1.1";
    assert!(refused(in_turn).contains("from 0 to 1,"));
    let two_queues = "interface.ports=3 interface.send_queues.by_class=[0,1] traffic.load=2.1";
    assert!(refused(&format!("{in_turn} {two_queues}")).contains("from 0 to 2,"));
}

#[test]
fn a_batch_that_another_class_starves_ends_as_saturated() {
    let beside = |batch_load: f64, rival_load: f64| {
        let keys = format!(
            "network.ports=2 switch.fifo.priority_classes=2 traffic={{pattern='neighbor',batch=3,\
            load={batch_load},message_flits=1,classes=[{{pattern='neighbor',load={rival_load},\
            message_flits=1}}]}}"
        );
        run(CROSSBAR, &keys)
    };
    let starved = beside(0.1, 1.0);
    assert_eq!(starved["verdict"], "saturated");
    assert_numbers(&starved, &[("classes.0.delivered", 0.0)]);
    // Long gaps between its own messages are no starvation.
    let sparse = beside(0.000_002, 0.001);
    assert_eq!(sparse["verdict"], "steady");
    assert_numbers(&sparse, &[("classes.0.delivered", 6.0)]);
}

#[test]
fn a_batch_beside_a_class_that_falls_behind_is_saturated() {
    let keys = "traffic={batch=50,load=0.01,message_flits=1,classes=[{load=0.95,message_flits=1}]}";
    assert_eq!(run(CROSSBAR, keys)["verdict"], "saturated");
    assert_eq!(run(CROSSBAR, &keys.replace("0.95", "0.3"))["verdict"], "steady");
}

/// The cycles in which two messages of four flits arrive, which one terminal has in cycle 0.
fn two_classes(assignments: &str) -> [f64; 2] {
    let classes = "traffic={pattern='neighbor',load='saturating',batch=1,message_flits=4,\
        classes=[{pattern='neighbor',load='saturating',batch=1,message_flits=4}]}";
    let results = run(MESH, &format!("network.dims=[2] {classes} {assignments}"));
    ["classes.0.latency", "classes.1.latency"].map(|key| number(&results, key))
}

#[test]
fn send_queues_take_turns_by_flit_unless_one_holds_or_outranks() {
    let [first, second] = two_classes("");
    assert_eq!(second, first + 4.0);
    let queues = "interface.send_queues.by_class=[0,1]";
    assert_eq!(two_classes(queues), [first + 3.0, second]);
    let holding = format!("{queues} interface.send_queues.hold_for_packet=true");
    // Both queues start at channel 0, where the second head waits a cycle behind the first tail.
    assert_eq!(two_classes(&holding), [first, second + 1.0]);
    let [low, high] = two_classes(&format!("{queues} switch.router.priority_classes=2"));
    assert_eq!([high, low], [first, second + 1.0]);
    let refused = |changes| refusal(&format!("run {MESH} {}", set(&format!("{queues} {changes}"))));
    assert!(refused("interface.overhead.send_cycles=1").contains("interface.send_queues"));
    assert!(refused("interface.send_queues.by_class=[]").contains("is empty"));
}

#[test]
fn link_credits_keep_an_output_buffer_from_adding_room() {
    let peak = |assignments: &str| {
        let design = "switch.fifo.vc_allocator={kind='islip',cycles=0} switch.fifo.output_buffer.depth=8 \
            interface.credits=3 interface.credit_cycles=20 run.cycles=500";
        let results =
            json(&format!("run {CROSSBAR} --queues {}", set(&format!("{design} {assignments}"))));
        let queues = results["queues"].as_array().unwrap().iter();
        let outputs = queues.filter(|it| it["queue"].as_str().unwrap().starts_with("out"));
        outputs.map(|it| it["peak"].as_u64().unwrap()).max().unwrap_or(0)
    };
    assert_eq!((peak(""), peak("switch.fifo.switch_allocator.link_credits=true")), (8, 0));
}

#[test]
fn a_window_ends_once_its_figures_hold_still() {
    let cycles = |rule: &str| {
        let results = stream(&format!("traffic.load=0.5 run.cycles=5000 {rule}"));
        [number(&results, "measured_cycles"), number(&results, "cycles")]
    };
    assert_eq!(cycles("run.settle={period=100,times=3,latency=0,accepted=0.2}")[0], 300.0);
    assert_eq!(cycles("run.settle={period=100,times=3,accepted=0}")[0], 5000.0);
    let [window, all] = cycles("run.warmup=9000 run.warmup_settle={period=100,latency=0}");
    assert_eq!(window, 5000.0);
    assert!((5200.0..5210.0).contains(&all), "{all}");
}

#[test]
fn a_latency_limit_decides_whether_a_saturated_run_is_drained() {
    let overloaded = |limit| {
        run(
            CROSSBAR,
            &format!("traffic.load=0.8 run.warmup=0 run.cycles=2000 run.latency_limit={limit}"),
        )
    };
    let (patient, hasty) = (overloaded(1000), overloaded(100));
    assert_eq!(patient["messages"]["delivered"], patient["messages"]["created"]);
    assert!((100.0..1000.0).contains(&number(&patient, "latency.mean")));
    assert!(number(&hasty, "messages.delivered") < number(&hasty, "messages.created"));
    let verdicts = |it: &Value| [&it["saturated"], &it["over_latency_limit"]].map(Value::as_bool);
    assert_eq!(verdicts(&patient), [Some(true), Some(false)]);
    assert_eq!(verdicts(&hasty), [Some(true), Some(true)]);
}

#[test]
fn extremes_follow_the_packets_that_switches_make() {
    let changes = set("run={warmup=100,cycles=500}");
    let results = json(&format!("run hw/combining-omega.toml --extremes {changes}"));
    let [fragmentation, latency] =
        ["fragmentation", "latency"].map(|it| number(&results, &format!("extremes.0.{it}.max")));
    assert!(fragmentation < latency, "{results}");
}

#[test]
fn extremes_follow_each_flit() {
    let scratch = Scratch::new();
    // A terminal that gives one credit gets a flit in every third cycle.
    let trace = scratch.trace("0,0,1,24");
    let results =
        json(&format!("run {CROSSBAR} --extremes --set interface.credits=1 --trace {trace}"));
    let expected = [
        ("extremes.0.latency.max", 9.0),
        ("extremes.0.flit_latency.min", 3.0),
        ("extremes.0.flit_latency.mean", 5.0),
        ("extremes.0.flit_latency.max", 7.0),
        ("extremes.0.fragmentation.mean", 4.0),
        ("extremes.0.received_flits.min", 0.0),
        ("extremes.0.received_flits.max", 0.3),
        ("extremes.0.sent_packets.max", 0.1),
    ];
    assert_numbers(&results, &expected);
}

#[test]
fn hot_terminals_share_by_their_weights() {
    let hot = "traffic={pattern='hot-spot',hot_terminals=[2,5],hot_weights=[3,1],hot_fraction=1,\
        load=0.04,message_flits=1}";
    let links = &run(CROSSBAR, hot)["busiest_links"];
    assert_eq!([&links[0]["to"], &links[1]["to"]], ["terminal2", "terminal5"]);
    assert_near(number(links, "0.flits") / number(links, "1.flits"), 3.0, 6.0);
}
