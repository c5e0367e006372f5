//! What `booksim` prints, in BookSim's form.

use super::*;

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
fn a_workload_replays_its_trace() {
    let scratch = Scratch::new();
    let workload = format!("sim_type=workload workload=netrace({{{}}})", scratch.trace("0,0,1,32"));
    let output = text(&format!("booksim {CONFIG} {workload}"));
    assert_eq!(figure(&output, "Packet latency average"), 13.0);
}
