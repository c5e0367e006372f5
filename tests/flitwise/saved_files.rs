//! Every text format reads alike in each encoding that has a byte-order mark.

use std::fs;

use crate::support::*;

const SHORT: &str = "--set run.warmup=0 --set run.cycles=100 --json";

#[test]
fn utf_16_and_marked_utf_8_read_like_plain_text() {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    scratch.write("matrix.csv", ",süd,nord\nnord,8,0\nsüd,0,64\n");
    scratch.write("flows.csv", "source,destination,rate,bytes\n0,5,0.01,64\n");
    scratch.write(
        "noc.json",
        r#"[{"type":"READ","sx":1,"sy":1,"dx":0,"dy":5,"num_bytes":64,"timestamp":9}]"#,
    );
    scratch.write(
        "sweep.toml",
        &format!("vary = ['traffic.load=0.1,0.2']\n[[netlist]]\nfile = '{CROSSBAR}'"),
    );
    let replay = |file| (file, format!("trace info {file} --json"));
    for (file, line) in [
        (MESH, format!("run {MESH} {SHORT}")),
        ("hw/switches/three-stage.toml", format!("run {MESH} {SHORT}")),
        ("hw/topologies/petersen.csv", "inspect hw/topologies/edge-list.toml --json".into()),
        ("hw/booksim/mesh.cfg", "import hw/booksim/mesh.cfg".into()),
        ("sweep.toml", format!("sweep sweep.toml --out out {SHORT}")),
        replay("traces/all-reduce.csv"),
        replay("matrix.csv"),
        replay("flows.csv"),
        replay("noc.json"),
    ] {
        let (plain, text) = (scratch.text(&line), format!("\u{feff}{}", scratch.read(file)));
        let utf_16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for bytes in [utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes), text.clone().into_bytes()]
        {
            fs::write(scratch.path(file), bytes).unwrap();
            assert_eq!(scratch.text(&line), plain, "{file}");
        }
    }
}
