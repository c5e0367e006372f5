//! Designs in their own files, and files that cannot be read.

use std::fs;

use super::*;

const TORUS: &str = "hw/torus8x8.toml";

fn buffer(sets: &[&str]) -> (u8, u32) {
    let design = check(Netlist::load(TORUS), sets).unwrap();
    let buffer = design.switch_designs[0].input_buffer.unwrap();
    (buffer.virtual_channels, buffer.depth)
}

/// The error for a netlist whose design is in a file with these contents, without their folder.
fn refusal(design: impl AsRef<[u8]>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let netlist = folder.path().join("net.toml");
    fs::write(&netlist, MESH.replace("crossbar = {}", "file = 'part.toml'")).unwrap();
    fs::write(folder.path().join("part.toml"), design).unwrap();
    let error = check(Netlist::load(netlist), &[]).unwrap_err().to_string();
    error.replace(&folder.path().join("").display().to_string(), "")
}

#[test]
fn keys_beside_a_file_merge_and_a_set_table_replaces() {
    assert_eq!(buffer(&[]), (4, 8));
    assert_eq!(buffer(&["switch.router.input_buffer.virtual_channels=2"]), (2, 8));
    assert_eq!(buffer(&["network.topology=mesh", "switch.router.input_buffer={depth=3}"]), (1, 3));
}

#[test]
fn a_path_in_a_set_starts_from_the_working_folder() {
    assert_eq!(buffer(&["switch.router={file='hw/switches/three-stage.toml'}"]), (4, 4));
}

#[test]
fn a_fault_in_a_design_file_is_placed_there() {
    assert_eq!(
        refusal("\ncrossbar = { cycle = 1 }"),
        "part.toml:2: switch.router.crossbar.cycle: unknown key\n  help: did you mean `cycles`?"
    );
    assert_eq!(
        refusal("file = 'part.toml'"),
        "part.toml:1: switch.router.file: a design file cannot name another\n  \
         help: name the other file in the netlist, and override its keys there"
    );
    assert_eq!(
        refusal(b"\n\n# caf\xe9"),
        "part.toml:3: the text is not UTF-8\n  help: save the file as UTF-8"
    );
}

#[test]
fn the_size_limit_is_on_all_files_together() {
    assert_eq!(
        refusal(" ".repeat(limits::MAX_TEXT_BYTES - 10)),
        "net.toml:5: switch.router.file: part.toml: \
         the netlist and its design files are longer than 16 MiB\n  \
         help: describe a network this large by a `topology` and its size"
    );
}

#[test]
fn a_missing_file_is_named_where_it_is_asked_for() {
    let cause = fs::File::open("absent").unwrap_err();
    let refusal = |path, sets| check(Netlist::load(path), sets).unwrap_err().to_string();
    assert_eq!(refusal("absent", &[]), format!("absent: cannot read the file: {cause}"));
    assert_eq!(
        refusal(TORUS, &["switch.x.file=absent"]),
        format!("--set switch.x.file=absent: switch.x.file: absent: cannot read the file: {cause}")
    );
}
