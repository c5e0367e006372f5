//! How the program was started. Under an interpreter the process's own arguments do not tell.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, io};

/// A command line that an interpreter runs.
#[derive(Debug)]
pub struct Invocation {
    /// The script that starts the program again.
    pub program: PathBuf,
    /// The words after the program's name.
    pub arguments: Vec<OsString>,
    /// A binding reads the output, so progress comes as lines, and an answer's text follows its JSON.
    pub is_captured: bool,
}

static STATED: OnceLock<Invocation> = OnceLock::new();

/// Only the first counts: a process runs one command.
pub fn state(invocation: Invocation) {
    _ = STATED.set(invocation);
}

pub fn program() -> io::Result<PathBuf> {
    STATED.get().map_or_else(env::current_exe, |it| Ok(it.program.clone()))
}

pub fn arguments() -> Vec<OsString> {
    STATED.get().map_or_else(|| env::args_os().skip(1).collect(), |it| it.arguments.clone())
}

pub fn is_captured() -> bool {
    STATED.get().is_some_and(|it| it.is_captured)
}
