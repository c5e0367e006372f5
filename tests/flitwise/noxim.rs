//! Noxim's traffic tables.

use itertools::Itertools;

use crate::support::*;

const TABLE: &str = "% src dst pir\n1 14 0.02\n7 2 0.05\n12 5 0.01\n0 15 0.02\n";

/// The cycles of the messages of a replay.
fn cycles(table: &str, options: &str) -> Vec<u64> {
    let scratch = Scratch::new();
    let (table, out) = (scratch.write("table", table), scratch.path("out.csv"));
    text(&format!("trace convert {table} {out} {options}"));
    scratch.table("out.csv").iter().map(|row| row["cycle"].parse().unwrap()).collect()
}

/// The first line of `trace info`, or the refusal.
fn verdict(contents: &str) -> String {
    let scratch = Scratch::new();
    let found = flitwise(&format!("trace info {} --terminals 16", scratch.write("t", contents)));
    found.stdout.lines().next().map_or(found.stderr, String::from)
}

#[test]
fn as_a_pattern_it_has_its_own_rates_and_the_netlists_sizes() {
    let scratch = Scratch::new();
    let file = scratch.write("table", TABLE);
    let with = |more: &str| {
        format!(
            "network.dims=[4,4] run.cycles=40000 traffic={{file='{file}',message_flits=4,{more}}}"
        )
    };
    let own = run(MESH, &with("pattern='flows'"));
    assert_near(number(&own, "messages.created"), 4000.0, 5.0);
    assert_near(number(&own, "hops.mean"), 3.3, 5.0);
    assert_eq!(number(&own, "messages.bytes"), 64.0 * number(&own, "messages.delivered"));
    let scaled = run(MESH, &with("pattern='flows',load=0.1"));
    assert_near(number(&scaled, "messages.created"), 2000.0, 7.0);
    let as_matrix = refusal(&format!("run {MESH} {}", set(&with("pattern='matrix',load=0.1"))));
    assert!(as_matrix.contains("a Noxim traffic table, and no matrix"), "{as_matrix}");
}

#[test]
fn a_flow_sends_between_its_times_in_each_period() {
    assert_eq!(cycles("0 1 1 1 2 5\n", ""), [3, 4]);
    assert_eq!(cycles("0 1 1 1 2 5 10\n", "--window :23"), [3, 4, 13, 14, 23]);
    assert_eq!(cycles("0 1 0.5 0.5 2 6 10\n", "--window :19"), [3, 5, 14]);
    assert!(cycles("0 1 1 1 2 3 10\n", "").is_empty());
}

#[test]
fn rates_are_noxims_in_the_long_run() {
    assert_eq!(cycles("0 1\n", "").len(), 100);
    assert_eq!(cycles("0 1 -1 -1 -1 -1 -1\n", "").len(), 100);
    // A source that starts with 0.2 and goes on with 0.4 sends in a quarter of the cycles.
    assert!(cycles("0 1 0.2 0.4\n", "").len().abs_diff(2500) <= 1);
    assert!(cycles("0 1 0.1 0.4\n0 2 0.1 0\n", "").len().abs_diff(2500) <= 2);
}

#[test]
fn a_table_is_never_taken_for_a_matrix_nor_a_matrix_for_one() {
    let tabs = TABLE.replace(' ', "\t").replace('\n', "\r\n");
    let tables = [TABLE, &tabs, "0 1 0.1\n1 2 0.1\n2 0 0.1\n", "0 1\n2 3\n4 5\n", "%\n1 2\n3 4\n"];
    let matrices = ["0 1\n1 0\n", "0 1 1\n1 0 1\n1 1 0\n", "0 64 8\n8 0 8\n8 8 0\n", "1,2\n3,4\n"];
    let found = tables.into_iter().chain(matrices).map(verdict).collect_vec();
    assert!(found[..5].iter().all(|it| it.ends_with("Noxim traffic table")), "{found:?}");
    assert!(found[5..].iter().all(|it| it.ends_with("traffic matrix")), "{found:?}");
    assert!(verdict("  0 1 2\n0 0 0 0\n1 64 0 0\n2 64 0 0\n").ends_with("traffic matrix"));
    assert!(verdict("1 2\n3 4\n").contains("may be a Noxim traffic table, or a matrix"));
}

#[test]
fn a_bad_line_is_named() {
    for (line, says) in [
        ("1 16 0.1", "t:6: there is no terminal 16"),
        ("1 2 1.5", "t:6: `1.5` as `pir` is above 1"),
        ("1 2 0.1 0.1 9 9", "`9` as `t_off` is not after `t_on`"),
        ("1 2 0.1 0.1 1 9 9", "`9` as `t_period` is not after"),
        ("1", "does not have 2 to 7 numbers"),
        ("l 2 0.1", "`l` as `src` is not a number"),
        ("1 2 0.1 0.5 1 9", "source 1 has a `por` other than its `pir`"),
    ] {
        let found = verdict(&format!("{TABLE}{line}\n"));
        assert!(found.contains(says), "{found}");
    }
}
