//! The digest of the source, by which a sweep knows the points of its own build.

#[path = "../../build/digest.rs"]
mod digest;

use std::fs;
use std::path::Path;

use crate::support::Scratch;

#[test]
fn the_program_is_built_with_the_digest_of_its_source() {
    assert_eq!(env!("FLITWISE_SOURCE_DIGEST"), digest::of(Path::new(".")).unwrap());
}

#[test]
fn it_changes_with_the_source_and_not_with_its_place_or_line_endings() {
    let of = |name: &str, text: &str| {
        let scratch = Scratch::new();
        ["src/sim", "hw/tech"].iter().for_each(|it| fs::create_dir_all(scratch.path(it)).unwrap());
        scratch.write(name, text);
        digest::of(scratch.path("").as_ref()).unwrap()
    };
    for name in ["src/sim/run.rs", "hw/tech/45nm.toml", "Cargo.lock"] {
        assert_eq!(of(name, "1\n"), of(name, "1\r\n"));
        assert_ne!(of(name, "1\n"), of(name, "2\n"));
    }
}
