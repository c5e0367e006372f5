//! Input past a limit is refused, in little memory.

use std::fs;
use std::io::Read;

use super::{CONFINED, under};
use crate::support::*;

const HEADER: &str = "cycle,source,destination,bytes\n";

#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, words: &str) {
    let outcome = under(&format!("{CONFINED}; ulimit -v 400000"), scratch, line);
    assert!(
        outcome.status == 2 && outcome.stderr.contains(words),
        "{line}: {:.500}",
        outcome.stderr
    );
}

/// A gzip file of a few megabytes: `head`, then four gigabytes of `unit` over and over.
fn bomb(head: &str, unit: &str) -> Vec<u8> {
    let gzip = |text: &str| {
        let mut packed = Vec::new();
        let mut packer = flate2::read::GzEncoder::new(text.as_bytes(), Default::default());
        packer.read_to_end(&mut packed).unwrap();
        packed
    };
    [gzip(head), gzip(&unit.repeat((1 << 20) / unit.len())).repeat(4096)].concat()
}

#[test]
fn a_small_file_cannot_unpack_to_fill_memory_or_the_day() {
    let scratch = Scratch::new();
    let comment = format!("#{}\n", "-".repeat(50_000));
    for (head, unit, words) in [
        ("", "\0", "no known format"),
        (HEADER, "1", "the row is longer"),
        (HEADER, &comment, "more than 200 times"),
        ("", "0,0,0,0,0\n", "more than 4096 rows"),
        ("[{\"type\":\"", "a", "event 1: it is longer"),
        ("[{\"other\":", "[", "event 1: it is longer"),
    ] {
        fs::write(scratch.path("bomb"), bomb(head, unit)).unwrap();
        assert_refused(&scratch, "trace info bomb", words);
    }
}

#[test]
fn a_file_without_end_is_refused_wherever_a_file_is_read() {
    let scratch = Scratch::new();
    scratch.text("examples mesh8x8 mesh.cfg");
    fs::create_dir(scratch.path("cells")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", scratch.path("cells/flitwise_fifo.sv")).unwrap();
    let naming = |key: &str| format!("check {MESH} --set {key}");
    for (line, words) in [
        ("check /dev/zero".into(), "16 MiB"),
        ("sweep /dev/zero --out out".into(), "16 MiB"),
        (naming("switch.router.file=/dev/zero"), "16 MiB"),
        (naming("cost.technology.file=/dev/zero"), "16 MiB"),
        (naming("routing.table.file=/dev/zero"), "16 MiB"),
        (naming("network={topology='edge-list',file='/dev/zero'}"), "16 MiB"),
        (naming("traffic={pattern='matrix',file='/dev/zero',load=1,message_flits=1}"), "binary"),
        (format!("run {MESH} --trace /dev/zero"), "binary"),
        (format!("permute {MESH} --connections /dev/zero"), "binary"),
        (format!("rtl {MESH} --out out --cells cells"), "16 MiB"),
        ("import /dev/zero".into(), "16 MiB"),
        ("import hw/booksim/mesh.cfg topology=anynet routing_function=min network_file=/dev/zero".into(), "16 MiB"),
    ] {
        assert_refused(&scratch, &line, words);
    }
}

#[test]
fn nesting_includes_and_sizes_have_limits() {
    let scratch = Scratch::new();
    scratch.text("examples mesh8x8");
    let mesh = scratch.read(MESH).replace("switches/", "hw/switches/");
    let config =
        |size: String| format!("topology = mesh; routing_function = dor; packet_size = {size};");
    let placed = |name| format!("{{topology='custom',nodes=[{{name='a',network='{name}'}}]}}");
    let sweep = |vary| format!("vary = [{vary}]\n[[netlist]]\nfile = '{MESH}'");
    for (command, text, words) in [
        ("check", format!("a = {}", "[".repeat(100_000)), "depth"),
        ("check", format!("a = {}{}", "[".repeat(20), "]".repeat(20)), "16 deep"),
        ("check", "a.".repeat(100_000) + "a = 1", "depth"),
        ("check", format!("a = [{}]", "{a=1},".repeat(400_000)), "so many tables"),
        ("check", mesh.replace("hw/switches/three-stage.toml", "input"), "unknown key"),
        ("check --set switch.a.file=input", "file = 'input'".into(), "cannot name another"),
        (&format!("check --set subnetwork.a={}", placed("a")), mesh.clone(), "itself"),
        ("check", mesh.replace("[8, 8]", "[4096, 4096, 4096]"), "switches"),
        ("run", mesh.replace("[8, 8]", "[4096, 4096]"), "GiB"),
        ("import", config("{".repeat(100_000) + &"}".repeat(100_000)), "packet_size"),
        ("import", config(format!("{{{{{}1}}}}", "1,".repeat(4 << 20))), "1 MiB"),
        ("sweep --out out", sweep("'run.seed=1:1000000000000:1'"), "200000"),
        ("sweep --out out", sweep("'run.seed=1:9999:1', 'link.width=1:9999:1'"), "200000"),
    ] {
        scratch.write("input", &text);
        assert_refused(&scratch, &format!("{command} input"), words);
    }
}
