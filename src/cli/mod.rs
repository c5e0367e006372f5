//! The command line. Each command is one file that turns its arguments into calls on the library.

mod booksim;
mod check;
mod compare;
mod completions;
mod cost;
mod examples;
mod faults;
mod inspect;
mod netlist;
mod optimize;
mod permute;
mod print;
mod progress;
mod replay;
mod rtl;
mod run;
mod schema;
mod study;
mod sweep;
mod technology;
#[cfg(test)]
mod tests;
mod trace;
mod watch;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::interrupt;
use crate::base::invocation::{self, Invocation};
use crate::netlist::Extensions;

/// A cycle-accurate model of hardware switches and the networks built from them.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "Examples: flitwise examples mesh8x8
          flitwise run hw/mesh8x8.toml

Each command's --help has an example; `examples` writes out the files that it names.
Exit status: 0 done, 1 the design is at fault, 2 bad input."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Run(run::Arguments),
    Check(check::Arguments),
    Inspect(inspect::Arguments),
    Permute(permute::Arguments),
    Faults(faults::Arguments),
    Cost(cost::Arguments),
    Sweep(Box<sweep::Arguments>),
    Compare(compare::Arguments),
    Optimize(Box<optimize::Arguments>),
    Watch(watch::Arguments),
    Rtl(rtl::Arguments),
    Technology(technology::Arguments),
    Trace(trace::Arguments),
    Booksim(booksim::Arguments),
    Import(booksim::ImportArguments),
    Examples(examples::Arguments),
    Schema(schema::Arguments),
    Completions(completions::Arguments),
}

/// How a command ended, as its exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    DesignAtFault = 1,
    BadInput = 2,
    /// What a shell reports for a program that Ctrl-C ended.
    Interrupted = 130,
    /// Likewise, for one whose output file was a pipe that has been closed.
    PipeClosed = 141,
}

impl Status {
    fn of_run(at_fault: bool, interrupted: bool) -> Self {
        match (at_fault, interrupted) {
            (true, _) => Self::DesignAtFault,
            (false, true) => Self::Interrupted,
            (false, false) => Self::Done,
        }
    }
}

impl Extensions {
    /// Runs the whole `flitwise` command line, with all that has been added.
    pub fn main(&self) -> ExitCode {
        self.install();
        main()
    }
}

/// Other threads would wait for ever for one that has panicked.
fn end_at_any_panic() {
    let tell = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tell(panic);
        std::process::abort();
    }));
}

impl Invocation {
    /// Runs the command line, and gives its exit status. It takes over the process's signals, and may end it.
    pub fn main(self) -> u8 {
        let words = [vec!["flitwise".into()], self.arguments.clone()].concat();
        invocation::state(self);
        execute(&Arguments::command().get_matches_from(words)) as u8
    }
}

/// The `flitwise` program.
pub fn main() -> ExitCode {
    ExitCode::from(execute(&Arguments::command().get_matches()) as u8)
}

fn execute(written: &ArgMatches) -> Status {
    end_at_any_panic();
    let arguments = Arguments::from_arg_matches(written).unwrap_or_else(|error| error.exit());
    // If this fails a signal still ends the program, so the command may go on.
    _ = interrupt::watch(Status::Interrupted as i32);
    let own = written.subcommand().expect("a command is required").1;
    let outcome = match arguments.command {
        Command::Run(arguments) => run::main(arguments),
        Command::Check(arguments) => check::main(arguments),
        Command::Inspect(arguments) => inspect::main(arguments),
        Command::Permute(arguments) => permute::main(arguments),
        Command::Faults(arguments) => faults::main(arguments),
        Command::Cost(arguments) => cost::main(arguments),
        Command::Sweep(arguments) => sweep::main(*arguments, own),
        Command::Optimize(arguments) => optimize::main(*arguments, own),
        Command::Compare(arguments) => compare::main(arguments),
        Command::Watch(arguments) => watch::main(arguments),
        Command::Rtl(arguments) => rtl::main(arguments),
        Command::Technology(arguments) => technology::main(arguments),
        Command::Trace(arguments) => trace::main(arguments),
        Command::Booksim(arguments) => booksim::main(arguments),
        Command::Import(arguments) => booksim::import(arguments),
        Command::Examples(arguments) => examples::main(arguments),
        Command::Schema(arguments) => schema::main(arguments),
        Command::Completions(arguments) => completions::main(arguments),
    };
    // An error that a signal caused is not reported.
    drop(interrupt::defer());
    outcome.unwrap_or_else(|error| {
        if error.is_closed_pipe {
            return Status::PipeClosed;
        }
        print::tell(format_args!("error: {error}"));
        if error.is_design_at_fault { Status::DesignAtFault } else { Status::BadInput }
    })
}
