//! The tour of the source names what is there.

use std::fs;
use std::path::Path;

use crate::support::*;

#[test]
fn the_flit_arrives_when_its_page_says_and_passes_what_it_names() {
    assert_numbers(&replay(MESH, "", "0,0,1,16"), &[("last_delivery", 9.0)]);
    let page = fs::read_to_string("docs/one-flit.md").unwrap();
    let rows: Vec<_> = page.lines().filter(|line| line.starts_with("| [")).collect();
    assert!(rows.len() > 20);
    for row in rows {
        let cells: Vec<_> = row.split('|').collect();
        let file = Path::new("docs").join(cells[1].split(['(', ')']).nth(1).unwrap());
        let source = fs::read_to_string(&file).unwrap_or_else(|_| panic!("no {file:?}"));
        let words: Vec<_> = source.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for name in cells[2].split('`').skip(1).step_by(2) {
            let defines =
                |pair: &[&str]| ["fn", "struct", "enum"].contains(&pair[0]) && pair[1] == name;
            assert!(words.windows(2).any(defines), "docs/one-flit.md: no `{name}` in {file:?}");
        }
    }
}
