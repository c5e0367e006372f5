//! `--station-map`, and the totals of a matrix.

use itertools::Itertools;

use crate::support::*;

const MAP: &str = "station,terminal\n0,5\n1,9\n9000,2\nCPU,3\nmem,4\n";

/// `source>destination:bytes` for each message, or the refusal.
fn placed(trace: &str, map: &str) -> String {
    let scratch = Scratch::new();
    let (trace, map) = (scratch.write("in", trace), scratch.write("map", map));
    let out = scratch.path("out.csv");
    let outcome =
        flitwise(&format!("trace convert {trace} {out} --terminals 16 --station-map {map}"));
    if outcome.status != 0 {
        return outcome.stderr;
    }
    let spelt = |row: &Row| format!("{}>{}:{}", row["source"], row["destination"], row["bytes"]);
    scratch.table("out.csv").iter().map(spelt).join(" ")
}

#[test]
fn every_sheet_is_placed_by_numbers_or_names() {
    for (trace, expected) in [
        (
            "cycle,source,destination,bytes\n0,0,9000,8\n1,cpu,Mem,9\n2,1.0,all,7\n",
            "5>2:8 3>4:9 9>all:7",
        ),
        ("source,destination,rate,bytes,stop\nmem,1,0.5,8,2\n", "4>9:8"),
        ("0,8,0\n9,0,0\n0,0,0\n", "5>9:8 9>5:9"),
        ("source,1,9000\n1,0,8\n9000,9,0\n", "9>2:8 2>9:9"),
        (",mem,cpu\ncpu,8,0\nmem,0,9\n", "4>3:9 3>4:8"),
        (",gpu1,gpu0\ngpu0,8,0\ngpu1,0,0\n", "5>9:8"),
        ("cpu,0,8\nmem,9,0\n", "3>4:8 4>3:9"),
    ] {
        assert_eq!(placed(trace, MAP), expected, "{trace}");
    }
}

#[test]
fn a_station_that_is_not_listed_is_named_unless_a_star_takes_it() {
    let trace = "cycle,source,destination,bytes\n0,0,1,8\n0,0,77,8\n";
    assert!(placed(trace, MAP).contains("in:3: the station 77 is not in"));
    assert_eq!(placed(trace, &format!("{MAP}*,15\n")), "5>9:8 5>15:8");
    assert!(
        placed(",a,b,dsp\na,0,0,1\nb,0,0,0\ndsp,0,0,0\n", MAP).contains("station dsp is not in")
    );
}

#[test]
fn a_star_takes_no_damaged_cell_and_no_totals() {
    for (rows, says) in [
        ("0,#N/A,1,8\n", "is not a"),
        ("0,,1,8\n", "column `source`"),
        ("0,-1,1,8\n", "negative"),
        ("1,1,2,8\n2,3,4,8\n3,4,6,16\n", "a row of totals"),
    ] {
        let found =
            placed(&format!("cycle,source,destination,bytes\n{rows}"), "station,terminal\n*,1\n");
        assert!(found.contains(says), "{found}");
    }
}

#[test]
fn a_ring_of_four_runs_round_the_corners() {
    let scratch = Scratch::new();
    let map = scratch.write("map", "station,terminal\n0,0\n1,3\n2,15\n3,12\n");
    let trace = scratch.trace("0,0,1,64 0,1,2,64 0,2,3,64 0,3,0,64");
    let line = format!("run {MESH} --set network.dims=[4,4] --trace {trace} --station-map {map}");
    assert_numbers(&json(&line), &[("hops.mean", 3.0)]);
}

#[test]
fn a_matrix_holds_totals_that_survive_conversion() {
    let scratch = Scratch::new();
    let matrix = scratch.write("totals", &format!("0,300000000\n{},0\n", 1u64 << 48));
    let converted = scratch.path("out.csv");
    text(&format!("trace convert {matrix} {converted}"));
    for file in [matrix, converted] {
        let info = json(&format!("trace info {file}"));
        assert_eq!([&info["bytes"], &info["size"]["max"]], [300_000_000 + (1u64 << 48), 1 << 48]);
    }
    let beyond = scratch.write("beyond", &format!("0,1\n{},0\n", (1u64 << 48) + 1));
    assert!(refusal(&format!("trace info {beyond}")).contains("up to 281474976710656"));
    let row = vec![(1u64 << 48).to_string(); 256].join(",") + "\n";
    let full = scratch.write("full", &row.repeat(256));
    assert!(refusal(&format!("trace info {full}")).contains("2^64 bytes or more"));
}

#[cfg(unix)]
#[test]
fn the_map_of_a_program_may_come_through_a_pipe() {
    use std::io::Write;
    let scratch = Scratch::new();
    let goal = "num_ranks 2\nrank 0 {\nsend 8b to 1\n}\nrank 1 {\nrecv 8b from 0\n}\n";
    let trace = scratch.write("in", goal);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(MAP.as_bytes()).unwrap();
    drop(writer);
    let mut command = command(&format!("trace info {trace} --station-map /dev/stdin --json"));
    let info = outcome(command.stdin(reader)).json();
    assert_numbers(&info, &[("sources.busiest", 5.0), ("destinations.busiest", 9.0)]);
}
