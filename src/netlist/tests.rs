//! Netlists as users write them, and what they become.

use super::*;

#[test]
fn every_example_loads() {
    let files = std::fs::read_dir("hw").unwrap().map(|entry| entry.unwrap().path());
    let netlists: Vec<_> = files.filter(|path| path.extension() == Some("toml".as_ref())).collect();
    assert!(netlists.len() >= 4);
    for path in netlists {
        let design = Netlist::load(&path).unwrap().check().unwrap();
        assert_eq!(design.placements.len(), design.graph.switches() as usize);
    }
}
