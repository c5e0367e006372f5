//! Whole files, as people save them and as they get them wrong.

use crate::trace::testing::{assert_refused, created, messages, open};
use crate::traffic::workload::Workload;

const PLAIN: &str = "cycle,source,destination,bytes\n";
const WAITING: &str = "id,cycle,source,destination,bytes,after\n";

#[test]
fn a_saved_file_reads_like_a_clean_one() {
    let clean = messages(format!("{PLAIN}1000000,0,63,64\n")).unwrap();
    assert_eq!(clean.len(), 1);
    let saved: [&[u8]; 11] = [
        b"\xef\xbb\xbfCycle;Source;Destination;Bytes\r\n1000000; 0; 63; 64\r\n;;;\r\n\r\n",
        b"\xef\xbb\xbf\"cycle\",\"source\",\"destination\",\"bytes\"\n\"1E+06\",0, \"63\",64.0",
        b"sep=;\ncycle;source;destination;bytes\n1000000;0;63;64,0\n",
        b"Run 3, \"fast\r\r BYTES \tdestination\tsource\tcycle\r64\t63\t0\t1000000\r",
        b"Traffic,,,\n,,,\ncycle,source,destination,bytes,\n1000000,0,63,64,,\n",
        b"# cycle,source,destination,bytes\n1000000,0,63,64\n",
        b"# cycle,source,destination,bytes\ncycle;source;destination;bytes\n1000000;0;63;64\n",
        b"cycle,source,destination,bytes\n# a, b\n#5,0,1,8\n\"# c, d\",,,\n1000000,0,63,64\n# end",
        b"n\xf6te,cycle,source,destination,bytes\n\"\xff,\n\"\"\",1000000,0,63,64\n",
        b"cycle,source,destination,bytes\ncycle,source,destination,bytes\n1000000,0,63,64\n",
        b"#,id,cycle,source,destination,bytes,after\n1,a,1000000,0,63,64\n",
    ];
    for file in saved {
        assert_eq!(messages(file).as_ref(), Ok(&clean), "{}", file.escape_ascii());
    }
}

#[test]
fn a_header_alone_is_an_empty_trace() {
    assert_eq!(created(PLAIN.trim()), []);
    assert_eq!(open(WAITING, true).unwrap().next_due(), None);
}

#[test]
fn a_bad_row_is_named_with_its_line_under_every_line_ending() {
    for (row, says) in [
        ("5,1,640,64", "`640` in column `destination` is a terminal that does not exist"),
        ("5,64,1,64", "`64` in column `source` is a terminal"),
        ("-5,1,2,64", "`-5` in column `cycle` is negative"),
        ("5,1,2,6.5", "`6.5` in column `bytes` has a fraction"),
        ("5,1,2", "column `bytes` is empty"),
        ("5,1,2,281474976710657", "`281474976710657` in column `bytes` is too large"),
        ("4611686018427387905,1,2,8", "`4611686018427387905` in column `cycle` is too large"),
        ("1.000,1,2,8", "`1.000` in column `cycle` is ambiguous"),
        ("1,000,1,2,8", "the row has 5 cells"),
        ("1.23457E+11,1,2,8", "`1.23457E+11` in column `cycle` is in scientific notation"),
        ("#N/A,1,2,8", "`#N/A` in column `cycle` is not a number"),
        ("5,1,2,\"8", "a quote is never closed"),
        ("# a,\"b\n5,1,2,8\n# c\"", "a quote in this comment"),
        (&"7".repeat(2 << 20), "the row is longer than the limit"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("Title\n{PLAIN}0,0,1,8\n\n{row}\n0,0,1,8\n").replace('\n', ending);
            assert_refused(text, &format!("trace:5: {says}"));
        }
    }
}

#[test]
fn a_bad_header_is_explained() {
    assert_refused("cycle,source,destinaton,bytes\n", "`destinaton`: did you mean `destination`?");
    assert_refused("cycle,src,dst,bytes\n", "`src`: did you mean `source`?");
    assert_refused("\ncycle,source,destination\n", "trace:2: the header has no column `bytes`");
    assert_refused("cycle,source,destination,bytes,Cycle\n", "`cycle` twice");
    assert_refused(format!("0,0,1,8\n{PLAIN}"), "`source` in cell 2 is not a number");
    assert_refused("time,from,to,size\n", "no header names the columns `cycle`, `source`");
    assert_refused(PLAIN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "UTF-16");
    assert_refused(b"\xfd7zXZ\0", "this is an xz file");
}

#[test]
fn bad_ids_are_named_unless_dependencies_are_ignored() {
    for (rows, says) in [
        ("a,0,0,1,8,\nb,0,0,1,8,a c\n", "trace:3: `c` in column `after` is the id of no row"),
        ("a,0,0,1,8,\n\na,0,0,1,8,\n", "trace:4: the id `a` is already used on line 2"),
        ("1.23E+11,0,0,1,8,\n1.23E+11,0,0,1,8,\n", "a spreadsheet may have rounded"),
        ("a,0,0,1,8,a\n", "trace:2: `a` waits for itself"),
        (
            "tail,0,0,1,8,pong\nping,0,0,1,8,pong\npong,0,1,0,8,ping\n",
            "trace:3: messages wait in a circle: `ping` (line 3) after `pong` (line 4) after `ping`",
        ),
    ] {
        assert_refused(format!("{WAITING}{rows}"), says);
        assert!(open(format!("{WAITING}{rows}"), false).is_ok());
    }
    let ring: String = (0..100).map(|id| format!("{id},0,0,1,8,{}\n", (id + 1) % 100)).collect();
    assert_refused(format!("{WAITING}{ring}"), "`7` (line 9) after 92 more after `0`");
    assert_refused("cycle,source,destination,bytes,after\n0,0,1,8,a\n", "add a column `id`");
    assert_refused(format!("{WAITING}#1,0,0,1,8,\n"), "`#1` may start a comment or a message");
}

#[test]
fn numeric_ids_survive_a_spreadsheet() {
    let rows = "7.0,0,0,1,8,\n1E+06,0,0,1,8,7\n1e6,0,0,1,8,7.0 1000000\n";
    assert_eq!(created(format!("{WAITING}{rows}")), [(0, 0), (11, 1), (22, 2)]);
}

#[test]
fn a_row_of_totals_is_not_replayed() {
    let rows = format!("{WAITING}a,0,0,1,8,\nb,2,1,0,8,\n");
    let says = "trace:4: this looks like a row of totals";
    for label in ["Total", "Gesamtergebnis", "合計"] {
        assert_refused(format!("{rows}{label},2,1,1,16,\n"), says);
    }
    assert_refused(format!("{PLAIN}1,1,2,8\n2,3,4,8\n3,4,6,16\n"), says);
    let flows = "name,source,destination,rate,bytes\na,0,1,0.1,8\nb,1,2,0.2,8\nSumme,1,3,0.3,16";
    assert_refused(flows, says);
    assert_eq!(created(format!("{PLAIN}0,0,1,8\n0,0,2,8\n0,0,3,16\n")).len(), 3);
    assert_eq!(created(format!("{rows}c,2,1,1,16,\nd,2,1,1,16,\n")).len(), 4);
    assert_eq!(created(format!("{rows}total,2,1,0,16,\n")).len(), 3);
}

#[test]
fn a_column_that_may_mean_an_optional_one_is_not_dropped() {
    let columns = "afer,Afetr,after_ids,afterId,depends_on,Dependancies,wait for";
    for column in columns.split(',') {
        let says = format!("trace:1: the column `{column}` would be ignored, and may mean `after`");
        assert_refused(format!("id,cycle,source,destination,bytes,{column}\n"), &says);
    }
    for (column, meant) in [("strat", "start"), ("Start (cycles)", "start"), ("end", "stop")] {
        let header = format!("source,destination,rate,bytes,{column}\n");
        assert_refused(header, &format!("may mean `{meant}`"));
    }
    let others = "delivered,note,pid,type,depth,latency,address,waiting,time";
    assert_eq!(created(format!("cycle,source,destination,bytes,{others}\n5,0,1,8\n")), [(5, 0)]);
}
