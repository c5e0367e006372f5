//! Damaged, outsized and hostile input, and outputs that cannot be written.
//!
//! The random cases are seeded by their numbers. `FUZZ_CASES=1000..2000` tries others, and
//! `FUZZ_PROGRAM` another build.

mod limits;
mod mutation;
mod netlists;
mod outputs;
mod parsers;

use std::env;
use std::ops::Range;
use std::process::Command;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::support::*;

/// A gigabyte, and enough processor time for anything but an endless loop.
const CONFINED: &str = "ulimit -v 1000000; ulimit -t 20";
const SHORT: &str = "--set run.warmup=0 --set run.cycles=100";

/// What the program does in a folder, after a shell has run `limits`. A signal gives 128 and its number.
fn under(limits: &str, scratch: &Scratch, line: &str) -> Outcome {
    let program = env::var("FUZZ_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_flitwise").into());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{limits}; \"$0\" \"$@\"; exit $?"), &program]);
    // Each thread would take its share of the address space.
    shell.env("RAYON_NUM_THREADS", "1").env("MALLOC_ARENA_MAX", "1").env("RUST_BACKTRACE", "0");
    outcome(shell.args(line.split_whitespace()).current_dir(scratch.path("")))
}

/// The outcome, if it is an answer or a refusal that a person can read.
fn orderly(scratch: &Scratch, line: &str) -> Result<Outcome, String> {
    let outcome = under(CONFINED, scratch, line);
    let told = &outcome.stderr;
    let is_readable = told.len() < 4000 && !told.contains(|c: char| c.is_control() && c != '\n');
    let has_ended_well = match outcome.status {
        0 | 1 => true,
        2 => told.contains("error: ") && outcome.stdout.is_empty(),
        _ => false,
    };
    if is_readable && has_ended_well {
        return Ok(outcome);
    }
    Err(format!(
        "flitwise {line}\nended with {}: {:.600}",
        outcome.status,
        told.escape_debug().to_string()
    ))
}

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}

/// Tries each case, and fails with all that went wrong. A case says whether its input was accepted,
/// and cases that are all refused would test little.
fn fuzz(usual: Range<u64>, mut case: impl FnMut(&mut Dice) -> Result<bool, String>) {
    let asked = env::var("FUZZ_CASES").ok().map(|range| {
        let (from, to) = range.split_once("..").expect("FUZZ_CASES is FROM..TO");
        from.parse().unwrap()..to.parse().unwrap()
    });
    let (mut accepted, mut failures) = (0, Vec::new());
    for number in asked.unwrap_or(usual) {
        match case(&mut Dice(Xoshiro256PlusPlus::seed_from_u64(number))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(failure) => failures.push(format!("case {number}: {failure}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    println!("{accepted} cases were accepted");
    assert!(accepted > 0);
}
