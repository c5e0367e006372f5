//! The manual's examples print what it shows, and the source that it names exists.

use std::fs;
use std::path::Path;

use crate::support::*;

/// The arguments and the output of each `console` block of a page.
fn examples(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(page).unwrap().replace("\r\n", "\n").replace("\\\n", "");
    let example = |block: &str| {
        let (command, output) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
        let arguments = ["flitwise ", "cargo run --release -- "]
            .iter()
            .find_map(|program| command.strip_prefix(program));
        (arguments.unwrap().to_string(), output.to_string())
    };
    page.split("```console\n$ ").skip(1).map(example).collect()
}

#[test]
fn the_examples_print_what_is_shown() {
    let pages = ["analysis", "kernels", "results", "traces"];
    for page in pages.map(|name| format!("docs/{name}.md")).into_iter().chain(["README.md".into()])
    {
        let examples = examples(&page);
        assert!(!examples.is_empty(), "{page}");
        for (arguments, output) in examples {
            assert_eq!(text(&arguments), output, "{page}");
        }
    }
}

#[test]
fn the_tutorial_answers_as_shown_and_writes_its_reports() {
    let (scratch, examples) = (Scratch::new(), examples("docs/tutorial.md"));
    assert!(!examples.is_empty());
    for (arguments, output) in examples {
        let (before, rest) = arguments.split_once("--out ").unwrap();
        let (folder, after) = rest.split_once(' ').unwrap();
        assert_eq!(text(&format!("{before} --out {} {after}", scratch.path(folder))), output);
        assert!(scratch.read(&format!("{folder}/report.html")).contains("<svg"));
    }
    let kept = fs::read_to_string("docs/equal-pins.svg").unwrap();
    let drawn = scratch.read("pins/report-latency.svg");
    assert!(kept.lines().eq(drawn.lines()), "docs/equal-pins.svg is not pins/report-latency.svg");
}

#[test]
fn each_trace_is_what_its_command_makes() {
    let (scratch, page) = (Scratch::new(), fs::read_to_string("traces/README.md").unwrap());
    let commands = page.lines().filter_map(|line| line.strip_prefix("flitwise "));
    let mut made = vec!["README.md".to_string()];
    for (arguments, name) in commands.filter_map(|line| line.split_once(" --record traces/")) {
        text(&format!("{} --record {}", arguments.replace('\'', ""), scratch.path(name)));
        let kept = fs::read_to_string(format!("traces/{name}")).unwrap();
        assert!(kept.lines().eq(scratch.read(name).lines()), "traces/{name} is out of date");
        made.push(name.into());
    }
    for file in fs::read_dir("traces").unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(made.contains(&name), "no command makes traces/{name}");
    }
}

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
