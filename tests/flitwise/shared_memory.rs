//! The shared-memory switch, against queueing theory.

use flitwise::Netlist;

use crate::support::*;
use crate::validation::Rows;

const DROPS: &str = "hw/kinds/shared-memory.toml";
const PAUSES: &str = "hw/kinds/shared-memory-pause.toml";
const BUFFER: &str = "switch.node.shared_buffer";

/// Choudhury and Hahne: S overloaded queues together hold aSB / (1 + aS) of B slots.
#[test]
fn dynamic_thresholds_leave_room_in_proportion() {
    let mut rows = Rows::default();
    for (alpha, hot) in [(1.0, "[0,1]"), (0.25, "[0,1]"), (2.0, "[0]"), (0.5, "[0,1,2]")] {
        let results = run(
            DROPS,
            &format!("{BUFFER}.alpha={alpha} traffic.hot_terminals={hot} run.warmup=5000"),
        );
        let queues = hot.split(',').count() as f64;
        let expected = alpha * queues * 1024.0 / (1.0 + alpha * queues);
        let mean = number(&results, "shared_buffers.0.mean_flits");
        rows.near(&format!("a = {alpha}, S = {queues}"), expected, mean, 0.5);
        assert_near(number(&results, "shared_buffers.0.peak_flits"), expected, 1.5);
        assert_near(number(&results, "throughput.accepted"), queues / 16.0, 0.1);
        assert_near(number(&results, "messages.dropped"), (4.0 - queues) * 20_000.0, 3.0);
    }
    rows.are_a_table_of_the_page();
}

/// The stationary distribution of Q = min(max(0, Q + A - 1), b), where each of 16 inputs adds to A
/// by chance, and the share of the arrivals that it loses.
fn output_queue(load: f64, slots: usize) -> (Vec<f64>, f64) {
    let arrivals =
        (0..16).fold(vec![1.0], |sum, _| convolved(&sum, &[1.0 - load / 16.0, load / 16.0]));
    let mut queue = vec![1.0];
    for _ in 0..5000 {
        let sum = convolved(&queue, &arrivals);
        queue = vec![0.0; slots + 1];
        sum.iter().enumerate().for_each(|(held, p)| queue[held.saturating_sub(1).min(slots)] += p);
    }
    let loss = 1.0 - (1.0 - queue[0] * arrivals[0]) / load;
    (queue, loss)
}

fn convolved(a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; a.len() + b.len() - 1];
    a.iter()
        .enumerate()
        .for_each(|(i, p)| b.iter().enumerate().for_each(|(j, q)| sum[i + j] += p * q));
    sum
}

fn loss(load: f64, buffer: &str) -> f64 {
    let keys =
        format!("{BUFFER}={{{buffer}}} traffic={{load={load},message_flits=1}} run.cycles=100000");
    number(&run(DROPS, &keys), "messages.loss")
}

/// Hluchyj and Karol's Markov chain for an output queue of b cells.
#[test]
fn a_partitioned_memory_loses_what_output_queues_do() {
    let mut rows = Rows::default();
    for (load, slots) in [(0.8, 2), (0.8, 4), (0.9, 8)] {
        let found = loss(load, &format!("flits={},reserve={slots}", 16 * slots));
        let expected = output_queue(load, slots).1;
        rows.near(&format!("p = {load}, b = {slots}"), 100.0 * expected, 100.0 * found, 4.0);
    }
    rows.are_a_table_of_the_page();
}

/// They estimate the loss by the chance that 16 independent, unbounded queues hold 16b cells or more,
/// which is too high: the queues are negatively correlated, and a loss shortens them.
#[test]
fn complete_sharing_loses_far_less_and_stays_under_the_estimate() {
    let mut rows = Rows::default();
    for (load, slots) in [(0.8, 2), (0.9, 4)] {
        let found = loss(load, &format!("flits={},alpha=1e6", 16 * slots));
        let unbounded = output_queue(load, 120).0;
        let all = (0..16).fold(vec![1.0], |sum, _| convolved(&sum, &unbounded));
        assert!(found > 0.0 && found < all[16 * slots..].iter().sum::<f64>(), "{found}");
        assert!(5.0 * found < output_queue(load, slots).1, "{found}");
        let expected = shared_queues(load, 16 * slots as u32);
        rows.near(&format!("p = {load}, b = {slots}"), 100.0 * expected, 100.0 * found, 10.0);
    }
    rows.are_a_table_of_the_page();
}

/// The loss of their model of complete sharing, slot by slot. The outputs take the last places in turn.
fn shared_queues(load: f64, slots: u32) -> f64 {
    let (mut queues, mut state, mut cells, mut lost) = ([0u32; 16], 1u64, 0, 0);
    let mut draw = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    for slot in 0..400_000 {
        let mut arrivals = [0; 16];
        for output in (0..16).map(|_| (16.0 * draw() / load) as usize).filter(|&it| it < 16) {
            (arrivals[output], cells) = (arrivals[output] + 1, cells + 1);
        }
        let is_idle = queues.map(|held| held == 0);
        queues = queues.map(|held| held.saturating_sub(1));
        let mut free = slots - queues.iter().sum::<u32>();
        for turn in 0..arrivals.into_iter().max().unwrap() {
            let waits = |&it: &usize| arrivals[it] > turn && (turn > 0 || !is_idle[it]);
            for output in (slot..slot + 16).map(|it| it % 16).filter(waits) {
                let fits = u32::from(free > 0);
                (queues[output], free, lost) =
                    (queues[output] + fits, free - fits, lost + 1 - fits);
            }
        }
    }
    f64::from(lost) / f64::from(cells)
}

#[test]
fn a_lone_packet_takes_the_stages_of_the_switch() {
    let latency = |keys: &str| number(&replay(DROPS, keys, "0,0,1,256"), "latency.mean");
    assert_eq!(latency(""), 2.0 + 1.0 + 3.0);
    assert_eq!(latency(&format!("{BUFFER}.cycles=2 switch.node.route_lookup.cycles=1")), 9.0);
    assert_eq!(
        latency(&format!("switch.node.switching=store-and-forward {BUFFER}.when_full=pause")),
        9.0
    );
}

#[test]
fn pausing_loses_nothing_and_its_headroom_follows_the_round_trip() {
    for cycles in [1, 10, 50] {
        let keys = format!("{BUFFER}.when_full=pause interface.link_cycles={cycles}");
        let results = run(DROPS, &keys);
        assert_numbers(&results, &[("messages.dropped", 0.0), ("throughput.accepted", 0.125)]);
        assert!(
            results["saturated"] == true && number(&results, "shared_buffers.0.paused.0") > 0.5
        );
        let slots = number(&json(&format!("cost {DROPS} {}", set(&keys))), "total.buffer_slots");
        assert_eq!(slots, f64::from(1024 + 16 * (2 * cycles + 1)));
    }
}

#[test]
fn a_paused_class_does_not_hold_up_another() {
    let results = run(PAUSES, "");
    assert_near(number(&results, "classes.1.accepted"), 0.3, 2.0);
    assert!(number(&results, "classes.1.latency") < 40.0, "{results}");
    assert_eq!(number(&results, "shared_buffers.0.paused.1"), 0.0);
    assert!(number(&results, "shared_buffers.0.paused.0") > 0.5);
}

#[test]
fn schedulers_share_an_output_by_weight_or_by_priority() {
    let keys = "traffic.hot_terminals=[0] traffic.classes=[{pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load=0.25,message_flits=5}]";
    let shares = |scheduler: &str| {
        let results = run(DROPS, &format!("{keys} switch.node.scheduler={scheduler}"));
        [0, 1].map(|class| 16.0 * number(&results, &format!("classes.{class}.accepted")))
    };
    for [light, heavy] in [[3.0, 1.0], [1.0, 1.0], [20.0, 60.0]] {
        let [first, second] =
            shares(&format!("{{kind='deficit-round-robin',weights=[{light},{heavy}]}}"));
        assert_near(first, light / (light + heavy), 1.0);
        assert_near(second, heavy / (light + heavy), 1.0);
    }
    assert_eq!(shares("{kind='strict-priority'}"), [0.0, 1.0]);
}

#[test]
fn inputs_share_the_last_slots_evenly() {
    let keys =
        format!("{BUFFER}.when_full=pause traffic.hot_terminals=[0] traffic.load=saturating");
    assert_near(number(&run(DROPS, &keys), "worst_served.by_throughput.accepted"), 1.0 / 16.0, 2.0);
}

#[test]
fn a_sender_that_retries_loses_nothing() {
    let burst: String = (1..16).map(|source| format!("0,{source},0,512 ")).collect();
    let keys = format!("{BUFFER}.flits=32");
    assert!(number(&replay(DROPS, &keys, &burst), "messages.dropped") > 0.0);
    let results = replay(DROPS, &format!("{keys} interface.retry={{cycles=10,flits=16}}"), &burst);
    assert_numbers(&results, &[("messages.delivered", 15.0), ("messages.dropped", 0.0)]);
}

#[test]
fn pausing_can_deadlock_a_ring_and_dropping_cannot() {
    let ring = set(&format!(
        "network={{topology='ring',nodes=8,routing='shortest-path'}} {BUFFER}.flits=16 \
         traffic={{pattern='tornado',load=0.9,message_flits=4}}"
    ));
    assert_eq!(json(&format!("check {DROPS} {ring}"))["deadlock_free"], true);
    let pausing = format!("{DROPS} {ring} --set {BUFFER}.when_full=pause --json");
    let [proof, results] = ["check", "run"].map(|it| flitwise(&format!("{it} {pausing}")));
    assert_eq!((proof.status, results.status), (1, 1));
    assert_eq!(proof.json()["cycle"].as_array().unwrap().len(), 8);
    assert_eq!(results.json()["waiting_channels"].as_array().unwrap().len(), 8);
}

/// Each memory fills with packets for the other, which an acyclic routing does not rule out.
#[test]
fn full_memories_do_not_wait_for_each_other() {
    let keys = format!(
        "network={{topology='mesh',dims=[3,3],concentration=4}} {BUFFER}={{flits=8,alpha=1e6,when_full='pause'}} \
         traffic={{load='saturating',message_flits=8,batch=200}}"
    );
    assert_numbers(&run(DROPS, &keys), &[("messages.delivered", 7200.0)]);
}

#[test]
fn it_keeps_the_rules_of_the_kit() {
    for file in [DROPS, PAUSES] {
        let mut netlist = Netlist::load(file).unwrap();
        for key in [
            "network={topology='mesh',dims=[3,3]}",
            "traffic={load=0.1,message_flits=1}",
            &format!("{BUFFER}.flits=100"),
        ] {
            netlist.set(key).unwrap();
        }
        netlist.check().unwrap().check_conformance().unwrap();
    }
}

#[test]
fn what_cannot_work_is_refused() {
    for (keys, said) in [
        (
            "switch.node.shared_buffer.reserve=100",
            "the reserves of 16 queues do not fit 1024 flits",
        ),
        ("traffic.message_flits=2000", "can never fit a buffer of 1024"),
        ("link.flow_control=on-off", "drops or pauses by its own `when_full`"),
        ("switch.node.scheduler={kind='strict-priority',weights=[1]}", "strict priority has none"),
        ("switch.node.scheduler={kind='deficit-round-robin',weights=[]}", "cannot have 0 queues"),
        ("switch.node.crossbar={}", "has no use for it"),
    ] {
        let refusal = refusal(&format!("run {DROPS} {}", set(keys)));
        assert!(refusal.contains(said), "{refusal}");
    }
}

/// Its classes would otherwise share one queue, whatever their weights.
#[test]
fn a_switch_that_pauses_needs_its_classes_in_every_other() {
    let keys = "switch.spine={shared_buffer={flits=64}} \
        network={topology='custom',links=[{between=['a','b']}]} \
        network.nodes=[{name='a',terminals=2,switch='node'},{name='b',terminals=2,switch='spine'}]";
    let refusal = refusal(&format!("run {PAUSES} {}", set(keys)));
    assert!(refusal.contains("2 classes in every switch, and `spine` has 1"), "{refusal}");
}

#[test]
fn links_into_switches_that_drop_have_no_credits_to_delay() {
    let keys = "network={topology='mesh',dims=[2,2]} link.credit_cycles=3";
    let warnings = flitwise(&format!("check {DROPS} {}", set(keys))).stderr;
    assert!(warnings.contains("link.credit_cycles: has no effect"), "{warnings}");
}

#[test]
fn a_vc_takes_no_more_of_a_pool_than_its_cap() {
    let keys = "switch.node.input_buffer={virtual_channels=2,depth=1,shared=12} traffic.load=0.9 run.cycles=3000";
    let peak = |more: &str| {
        let results = json(&format!(
            "run hw/kinds/shared-pool.toml --queues {}",
            set(&format!("{keys} {more}"))
        ));
        results["queues"].as_array().unwrap().iter().map(|it| it["peak"].as_u64().unwrap()).max()
    };
    assert_eq!([peak(""), peak("switch.node.input_buffer.shared_per_vc=5")], [Some(13), Some(6)]);
}
