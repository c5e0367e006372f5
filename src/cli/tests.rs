//! What holds for every command.

use std::path::Path;

use clap::CommandFactory;

use super::Arguments;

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
