//! Runs the twin in Verilator on the model's messages, and compares the two on every cycle.

use std::process::Command;

use serde::Serialize;

use super::testbench::{self, probes};
use super::tool::{MAKE, VERILATOR, checked_output_of, output_of, scratch};
use super::vectors::Vectors;
use super::{FILE_LIST, TESTBENCH_LIST, Twin, assertions};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::sim::{Observer, Results};

/// Compiling takes longer than running, so loops stay loops, and the C++ is one unit, optimised
/// only enough to inline its arithmetic.
const QUICK_BUILD: [[&str; 2]; 4] = [
    ["--unroll-stmts", "1"],
    ["--output-split", "0"],
    ["--output-split-cfuncs", "2000"],
    ["-MAKEFLAGS", "OPT_FAST=-Og OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"],
];
/// With this pass on, Verilator 5.006 changes what some circuits do.
const NO_BIT_TREE_PASS: &str = "-fno-const-bit-op-tree";
/// Registers power up with arbitrary bits, the same each time, so a missing reset shows.
const ARBITRARY_START: [&str; 2] = ["+verilator+rand+reset+2", "+verilator+seed+1"];

/// What was compared, up to and with the first cycle that differed.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Verification {
    pub cycles: u64,
    /// Counted on each link that they crossed.
    pub flits: u64,
    /// With each cycle of a link's stop wires, and each answer to a probe.
    pub credits: u64,
    /// The signals that differed in that cycle.
    pub mismatches: u64,
    pub first_mismatch: Option<Mismatch>,
    /// Whether the limit on cycles came before the end of the model's run.
    pub cut_short: bool,
    /// Whether the model's run ended in a deadlock.
    pub deadlock: bool,
    /// The first line of each of Verilator's warnings.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Mismatch {
    pub cycle: u64,
    pub signal: String,
    /// In hexadecimal.
    pub model: String,
    pub twin: String,
}

pub fn require_tools() -> Result<()> {
    VERILATOR.require().and_then(|()| MAKE.require())
}

impl Twin<'_> {
    /// `simulate` runs the model under an observer. A failed assertion is an error.
    pub fn verify(
        &self,
        limit: Cycle,
        simulate: impl FnOnce(&mut dyn Observer) -> Result<Results>,
    ) -> Result<Verification> {
        let mut vectors = Vectors::create(self, limit)?;
        let results = simulate(&mut vectors)?;
        vectors.finish(results.cycles.min(limit))?;

        let (build, _listed) = scratch()?;
        let mut verilator = VERILATOR.command();
        verilator.args(["--binary", "-j", "0", "-Wall", "-Wno-fatal", "-o", "twin"]);
        verilator.arg(NO_BIT_TREE_PASS).args(assertions::BUILD);
        verilator.args(["--top-module", testbench::MODULE, "-f", FILE_LIST, "-f", TESTBENCH_LIST]);
        verilator.args(QUICK_BUILD.concat()).arg("--Mdir").arg(build.path());
        let built = output_of(verilator.current_dir(self.folder))?;
        let mut twin = Command::new(build.path().join("twin"));
        twin.args(ARBITRARY_START).arg(assertions::RUN).current_dir(self.folder);
        let log = checked_output_of(&mut twin, assertions::check)?.stdout;

        let found = self.read(&log).ok_or_else(|| {
            Error::new(format!("the testbench ended without its verdict:\n{}", log.trim_end()))
        })?;
        let warnings = built.stderr.lines().filter(|line| line.starts_with("%Warning"));
        Ok(Verification {
            cut_short: results.cycles > limit,
            deadlock: results.deadlock,
            warnings: warnings.map(String::from).collect(),
            ..found
        })
    }

    fn read(&self, log: &str) -> Option<Verification> {
        let (design, probes) = (self.network.design, probes(self.network.design));
        let (mut mismatches, mut first_mismatch) = (0, None);
        for line in log.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["mismatch", cycle, probe, signal, model, twin] => {
                    mismatches += 1;
                    first_mismatch.get_or_insert(Mismatch {
                        cycle: cycle.parse().ok()?,
                        signal: probes.get(probe.parse::<usize>().ok()?)?.path(design, signal),
                        model: format!("0x{model}"),
                        twin: format!("0x{twin}"),
                    });
                }
                ["compared", cycles, _, flits, _, credits, _] => {
                    return Some(Verification {
                        cycles: cycles.parse().ok()?,
                        flits: flits.parse().ok()?,
                        credits: credits.parse().ok()?,
                        mismatches,
                        first_mismatch,
                        ..Verification::default()
                    });
                }
                _ => {}
            }
        }
        None
    }
}
