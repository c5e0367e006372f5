//! The commands of the manual, each page's in turn, in a folder that holds only the examples.

use std::fs;
use std::path::Path;

use super::Page;
use super::written_traces::{HALO, READ_MISSES};
use crate::support::*;

const TUTORIAL: &str = "docs/tutorial.md";
/// A command with one of these words starts Verilator, Yosys or Slurm.
const NEEDS_A_PROGRAM: [&str; 3] = ["--verify", "--synthesize", "--on"];
/// A word with one of these endings is a file that the reader brings.
const NEEDS_A_FILE: [&str; 3] = [".lib", ".pcap", ".tra.bz2"];
/// A command with one of these words makes many runs.
const TAKES_LONG: [&str; 3] = ["sweep", "compare", "--throughput"];
const SHORT_RUNS: [&str; 4] = ["--set", "run.warmup=0", "--set", "run.cycles=20"];
/// A search needs runs that converge, so one without a budget gets a small one.
const FEW_RUNS: [&str; 4] = ["--max-runs", "20", "--set", "run.cycles=4000"];

/// How far a command of an `sh` block is tried.
#[derive(Debug, PartialEq)]
enum Trial {
    AsWritten,
    WithShortRuns,
    WithFewRuns,
    OnlyParsed,
}

impl Trial {
    fn of(page: &Page, words: &[String]) -> Self {
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let needs_a_file = words.iter().any(|it| NEEDS_A_FILE.iter().any(|end| it.ends_with(end)));
        // `studies.rs` runs these.
        let is_a_study = page.path.ends_with("evidence.md");
        if has(&NEEDS_A_PROGRAM) || needs_a_file || is_a_study {
            Self::OnlyParsed
        } else if has(&TAKES_LONG) {
            Self::WithShortRuns
        } else if has(&["optimize"]) && !has(&["--max-runs"]) {
            Self::WithFewRuns
        } else {
            Self::AsWritten
        }
    }
}

impl Page {
    /// With each continued line joined to the next.
    fn blocks_in(&self, language: &str) -> impl Iterator<Item = String> {
        self.blocks.iter().filter(move |it| it.0 == language).map(|it| it.1.replace("\\\n", ""))
    }

    /// The arguments of each call of the program in its `sh` blocks.
    fn commands(&self) -> Vec<Vec<String>> {
        self.blocks_in("sh").collect::<String>().lines().filter_map(arguments).collect()
    }
}

/// What a line of shell passes to the program, if it calls that.
fn arguments(line: &str) -> Option<Vec<String>> {
    let programs = ["flitwise ", "cargo run --release -- "];
    let rest = programs.iter().find_map(|program| line.trim_start().strip_prefix(program))?;
    let words = shell_words::split(rest).unwrap().into_iter();
    Some(words.take_while(|word| !["&&", "|", ">"].contains(&word.as_str())).collect())
}

fn with_the_examples() -> Scratch {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    scratch
}

/// The output of a command that succeeds, and of which no point is invalid.
fn output(page: &Page, scratch: &Scratch, words: &[String]) -> String {
    let Outcome { status, stdout, stderr } = outcome(scratch.command("").args(words));
    assert!(status == 0 && !stderr.contains("invalid"), "{:?}: {words:?}\n{stderr}", page.path);
    stdout
}

/// In an empty folder, a command that parses gets as far as its first file and no further.
fn assert_parses(page: &Page, words: &[String]) {
    let told = outcome(Scratch::new().command("").args(words)).stderr;
    assert!(told.contains("cannot read the file"), "{:?}: {words:?}\n{told}", page.path);
    for example in words.iter().filter(|it| it.starts_with("hw/") || it.starts_with("traces/")) {
        assert!(Path::new(example).exists(), "{:?}: no {example}", page.path);
    }
}

/// Each `console` block is one command and all that it prints. Gives the folder that they ran in.
fn assert_prints_what_is_shown(page: &Page) -> Scratch {
    let scratch = with_the_examples();
    for block in page.blocks_in("console") {
        let (line, shown) = block.split_once('\n').unwrap();
        let words = line.strip_prefix("$ ").and_then(arguments);
        let words = words.unwrap_or_else(|| panic!("{:?}: `{line}` is no `$ flitwise`", page.path));
        assert_eq!(output(page, &scratch, &words), shown, "{:?}: {line}", page.path);
    }
    scratch
}

#[test]
fn every_console_block_shows_what_its_command_prints() {
    let pages = Page::all().filter(|page| page.blocks_in("console").next().is_some());
    let (tutorial, others): (Vec<_>, Vec<_>) = pages.partition(|it| it.path == Path::new(TUTORIAL));
    assert!(tutorial.len() == 1 && !others.is_empty());
    for page in &others {
        assert_prints_what_is_shown(page);
    }
}

#[test]
fn the_tutorial_answers_as_shown_and_writes_its_reports() {
    let scratch = assert_prints_what_is_shown(&Page::read(TUTORIAL));
    for report in ["split/report.html", "pins/report.html"] {
        assert!(scratch.read(report).contains("<svg"));
    }
    let kept = fs::read_to_string("docs/equal-pins.svg").unwrap();
    let drawn = scratch.read("pins/report-latency.svg");
    assert!(kept.lines().eq(drawn.lines()), "docs/equal-pins.svg is not pins/report-latency.svg");
}

#[test]
fn every_command_of_an_sh_block_runs_or_at_least_parses() {
    let mut tried = Vec::new();
    for page in Page::all().filter(|page| !page.commands().is_empty()) {
        let scratch = with_the_examples();
        for mut words in page.commands() {
            let trial = Trial::of(&page, &words);
            let more: &[_] = match trial {
                Trial::WithShortRuns => &SHORT_RUNS,
                Trial::WithFewRuns => &FEW_RUNS,
                _ => &[],
            };
            words.extend(more.iter().map(|it| it.to_string()));
            match trial {
                Trial::OnlyParsed => assert_parses(&page, &words),
                _ => _ = output(&page, &scratch, &words),
            }
            tried.push(trial);
        }
    }
    for trial in [Trial::AsWritten, Trial::WithShortRuns, Trial::OnlyParsed] {
        assert!(tried.contains(&trial), "no command is tried {trial:?}");
    }
}

#[test]
fn each_trace_is_what_its_command_makes() {
    let (page, scratch) = (Page::read("traces/README.md"), Scratch::new());
    scratch.text("examples hw");
    fs::create_dir_all(scratch.path("traces")).unwrap();
    for words in page.commands() {
        output(&page, &scratch, &words);
    }
    let others = [&*page.path, Path::new(HALO), Path::new(READ_MISSES)];
    for file in files_in(Path::new("traces")).iter().filter(|it| !others.contains(&it.as_path())) {
        let (kept, made) =
            (fs::read_to_string(file).unwrap(), scratch.read(file.to_str().unwrap()));
        assert!(kept.lines().eq(made.lines()), "{file:?} is out of date");
    }
}
