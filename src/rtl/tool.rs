//! The outside programs that build and synthesize a twin.

use std::io;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::base::error::{Error, Result};
use crate::base::interrupt::{self, Listed};

#[derive(Debug, Clone, Copy)]
pub struct Tool {
    program: &'static str,
    /// Its own Debian package, and those that it needs.
    packages: &'static str,
}

pub const VERILATOR: Tool = Tool { program: "verilator", packages: "verilator g++ make" };
pub const MAKE: Tool = Tool { program: "make", ..VERILATOR };
pub const YOSYS: Tool = Tool { program: "yosys", packages: "yosys" };
pub const OPENSTA: Tool = Tool { program: "sta", packages: "opensta" };

impl Tool {
    pub fn command(self) -> Command {
        Command::new(self.program)
    }

    /// Says what to install, before any time is spent.
    pub fn require(self) -> Result<()> {
        let Self { program, packages } = self;
        self.command().arg("--version").stdin(Stdio::null()).output().map(drop).map_err(|cause| {
            let message = match cause.kind() {
                io::ErrorKind::NotFound => format!("`{program}` is not installed"),
                _ => format!("cannot run `{program}`: {cause}"),
            };
            Error::new(message).remedy(format!("on Debian or Ubuntu: apt-get install {packages}"))
        })
    }
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program to its end, and gives what it printed.
pub fn output_of(command: &mut Command) -> Result<Printed> {
    checked_output_of(command, |_| Ok(()))
}

/// The same, but `check` reads the standard output first, even if the program failed.
pub fn checked_output_of(command: &mut Command, check: fn(&str) -> Result<()>) -> Result<Printed> {
    const SHOWN_LINES: usize = 20;
    let program = command.get_program().to_string_lossy().into_owned();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = (interrupt::spawn(command).and_then(|(child, _listed)| child.wait_with_output()))
        .map_err(|cause| Error::new(format!("cannot run `{program}`: {cause}")))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    check(&stdout)?;
    if output.status.success() {
        return Ok(Printed { stdout, stderr });
    }
    let said = if stderr.is_empty() { stdout } else { stderr };
    // Warnings may come first, and fill the lines that are shown.
    let first_error = said.lines().position(|line| line.to_lowercase().contains("error"));
    let said: Vec<_> = said.lines().skip(first_error.unwrap_or(0)).take(SHOWN_LINES).collect();
    Err(Error::new(format!("`{program}` failed ({}):\n{}", output.status, said.join("\n"))))
}

/// For what a tool builds, which goes when it is done.
pub fn scratch() -> Result<(TempDir, Listed)> {
    interrupt::temporary(|| tempfile::Builder::new().prefix("flitwise-").tempdir())
        .map_err(|cause| Error::new(format!("cannot create a temporary folder: {cause}")))
}
