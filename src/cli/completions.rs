//! `flitwise completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Status;
use super::print::print_with;
use crate::base::error::Result;

/// Print the script by which a shell completes commands and flags
#[derive(Debug, Args)]
#[command(
    after_help = "Example: flitwise completions bash > ~/.local/share/bash-completion/completions/flitwise"
)]
pub struct Arguments {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    // Into memory, since the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut super::Arguments::command(),
        "flitwise",
        &mut script,
    );
    print_with(|out| out.write_all(&script)).map(|()| Status::Done)
}
