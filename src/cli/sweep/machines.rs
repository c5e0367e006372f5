//! The arguments that say where the points of a sweep run.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum, value_parser};

use crate::base::error::Result;
use crate::cli::print::tell;
use crate::cli::study::use_threads;
use crate::study::slurm::Array;

#[derive(Debug, Args)]
pub struct Machines {
    /// How many points to run at once; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Where to run")]
    threads: Option<NonZeroUsize>,

    /// Submit the runs to a scheduler in shards, and wait for them
    #[arg(long, value_name = "SCHEDULER", group = "way", ignore_case = true)]
    #[arg(help_heading = "Where to run")]
    on: Option<Scheduler>,

    /// The most tasks in the job array
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u16).range(1..))]
    #[arg(requires = "on", help_heading = "Where to run")]
    tasks: u16,

    /// An option for sbatch, as in --sbatch=--time=30; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "on")]
    #[arg(help_heading = "Where to run")]
    sbatch: Vec<String>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Scheduler {
    Slurm,
}

impl Machines {
    pub fn use_threads(&self) -> Result<()> {
        use_threads(self.threads)
    }

    /// There is none if the points run here.
    pub fn array(&self) -> Option<Array<'_>> {
        let tell = |note: &str| tell(note);
        self.on.map(|Scheduler::Slurm| Array {
            tasks: self.tasks.into(),
            options: &self.sbatch,
            tell,
        })
    }
}
