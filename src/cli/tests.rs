//! What holds for every command.

use std::path::Path;

use clap::CommandFactory;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Arguments;
use crate::cost::Bill;
use crate::netlist::Netlist;
use crate::report::bill::{By, Statement};
use crate::sim::Run;
use crate::sim::properties::netlists::any_kind;
use crate::sim::safety::Safety;

/// Each example of `command` and of those below it, as the words that a shell would pass.
fn examples(command: &clap::Command, name: &str) -> Vec<Vec<String>> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines = help.lines().filter_map(|line| line.split_once("flitwise "));
    let words =
        |(_, line): (_, &str)| shell_words::split(line.split(" > ").next().unwrap()).unwrap();
    let mut found: Vec<_> = lines.map(words).collect();
    assert!(found.iter().any(|it| it.join(" ").starts_with(name)), "`{name}` has no example");
    for inner in command.get_subcommands() {
        found.extend(examples(inner, format!("{name} {}", inner.get_name()).trim_start()));
    }
    found
}

#[test]
fn each_command_has_an_example_that_parses_and_names_real_files() {
    Arguments::command().debug_assert();
    for words in examples(&Arguments::command(), "") {
        let line = ["flitwise"].into_iter().chain(words.iter().map(String::as_str));
        Arguments::command()
            .try_get_matches_from(line)
            .unwrap_or_else(|it| panic!("{words:?}: {it}"));
        for file in words.iter().filter(|it| it.starts_with("hw/") || it.starts_with("traces/")) {
            assert!(Path::new(file).exists(), "{words:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn switches_of_every_kind_are_proved_run_and_billed(text in any_kind()) {
        let mut netlist = Netlist::parse(&text).unwrap();
        netlist.set("traffic={load=0.1,message_bytes=8}").unwrap();
        netlist.set("run={warmup=0,cycles=100}").unwrap();
        let design = netlist.check().unwrap();
        prop_assert!(Safety::of(&design).unwrap().deadlock_free);
        let results = Run::new(design).simulate().unwrap();
        prop_assert!(!results.shows_a_fault(), "{results}");
        match netlist.check_for_bill() {
            Ok(design) => {
                let bill = Bill::new(&design);
                let printed = Statement::new(&bill, &bill.packages(), By::Component).unwrap().to_string();
                prop_assert!(!printed.contains("NaN") && !printed.contains("inf"), "{printed}");
            }
            Err(error) => prop_assert!(error.to_string().contains("unbounded"), "{error}"),
        }
    }
}
