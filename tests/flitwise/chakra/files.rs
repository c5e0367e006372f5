//! Folders and archives, whole and damaged.

use std::fs;

use super::writer::*;
use super::{RING, assert_says, replaying};
use crate::support::*;

fn nodes(_rank: u64) -> Vec<Node> {
    vec![Node::compute(1, 1), Node::collective(2, ALL_REDUCE, 512).after(1)]
}

#[test]
fn a_folder_and_its_archive_replay_alike() {
    let scratch = folder(2, nodes);
    let plain = json(&replaying(&scratch));
    assert_eq!(number(&plain, "messages.bytes"), 1024.0);
    let rank = file(&nodes(0));
    fs::remove_file(scratch.path("et/job.1.et")).unwrap();
    fs::write(scratch.path("et/job.1.et.gz"), gzip(&rank)).unwrap();
    scratch.write("et/._job.0.et", "from a Mac");
    scratch.write("et/notes.txt", "two ranks");
    assert_eq!(json(&replaying(&scratch)), plain);
    let archive = tar(&[("a/x_1.et", gzip(&rank)), ("a/README", vec![]), ("a/x_0.et", rank)]);
    for bytes in [gzip(&archive), archive] {
        fs::write(scratch.path("archive"), bytes).unwrap();
        assert_eq!(json(&format!("run {RING} --trace {}", scratch.path("archive"))), plain);
    }
}

#[test]
fn missing_ranks_are_named() {
    let scratch = folder(8, nodes);
    for rank in [0, 3, 4, 5] {
        fs::remove_file(scratch.path(&format!("et/job.{rank}.et"))).unwrap();
    }
    assert_says(refusal(&replaying(&scratch)), "no file for ranks 0 and 3 to 5");
    assert_says(text(&format!("trace info {}", scratch.path("et"))), "ranks 0 and 3 to 5");
    let peer = folder(1, |_| vec![Node::send(1, 1, 8)]);
    assert_says(refusal(&replaying(&peer)), "no file for rank 1");
}

#[test]
fn a_folder_holds_one_trace() {
    assert_says(refusal(&replaying(&folder(0, nodes))), "this folder has no Chakra files");
    for (name, says) in [("other.0.et", "two traces"), ("job.1.et.gz", "rank 1 has two files")] {
        let scratch = folder(2, nodes);
        fs::write(scratch.path(&format!("et/{name}")), file(&nodes(0))).unwrap();
        assert_says(refusal(&replaying(&scratch)), says);
    }
}

#[test]
fn damaged_and_oversized_messages_are_refused() {
    let (scratch, sound) = (folder(1, nodes), file(&nodes(0)));
    let attributes = [0x52, 0].repeat(1 << 20);
    let cases = [
        (sound[..sound.len() - 1].to_vec(), "truncated"),
        ([file(&[]), varint(1 << 40)].concat(), "at byte 8 has 1099511627776 bytes"),
        ([file(&[]), vec![0xff; 20]].concat(), "no valid length"),
        ([file(&[]), delimited(&[0x0f, 1])].concat(), "at byte 8 is damaged"),
        ([file(&[]), delimited(&attributes)].concat(), "more than 65536 attributes"),
        (vec![0; 1 << 20], "two nodes have the id 0"),
    ];
    for (bytes, says) in cases {
        fs::write(scratch.path("et/job.0.et"), bytes).unwrap();
        for trace in ["et", "et/job.0.et"] {
            let told = refusal(&format!("trace info {}", scratch.path(trace)));
            assert!(told.contains("job.0.et: ") && told.contains(says), "{told}");
        }
    }
    let packed = gzip(&tar(&[("job.0.et", sound)]));
    fs::write(scratch.path("cut"), &packed[..packed.len() - 4]).unwrap();
    assert_says(refusal(&format!("trace info {}", scratch.path("cut"))), "truncated");
}

#[test]
fn a_sweep_notices_a_change_to_any_file_of_the_folder() {
    let scratch = folder(2, nodes);
    let messages = || {
        let (trace, out) = (scratch.path("et"), scratch.path("out"));
        text(&format!("sweep {RING} --trace {trace} --vary link.cycles=1,2 --out {out}"));
        scratch.table("out/results.csv")[0]["messages.delivered"].clone()
    };
    assert_eq!(messages(), "4");
    for rank in 0..2 {
        let more = [Node::collective(1, ALL_GATHER, 100).in_group("5")];
        fs::write(scratch.path(&format!("et/job.{rank}.et")), file(&more)).unwrap();
    }
    scratch.write("et/groups.json", r#"{"5": [0, 1]}"#);
    assert_eq!(messages(), "2");
}

#[test]
fn compare_and_watch_take_a_folder() {
    let scratch = folder(2, nodes);
    let trace = scratch.path("et");
    text(&format!("compare {MESH} hw/torus8x8.toml --trace {trace} --out {}", scratch.path("out")));
    assert!(scratch.table("out/results.csv").iter().all(|it| it["messages.delivered"] == "4"));
    assert_says(text(&format!("watch {RING} --trace {trace} --message 0")), "message 0");
}

#[test]
fn no_output_replaces_a_file_of_the_folder() {
    let scratch = folder(2, nodes);
    scratch.write("et/groups.json", r#"{"5": [0, 1]}"#);
    for name in ["et/job.1.et", "et/groups.json"] {
        let (trace, output) = (scratch.path("et"), scratch.path(name));
        let before = fs::read(&output).unwrap();
        let run = replaying(&scratch);
        for line in
            [format!("{run} --record"), format!("{run} --waves"), format!("trace convert {trace}")]
        {
            assert_says(refusal(&format!("{line} {output}")), "would overwrite the input");
        }
        assert_eq!(fs::read(&output).unwrap(), before);
    }
}
