//! A sweep as a Slurm job array, with a shard for each task.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use itertools::Itertools;

use super::sweep::Sweep;
use crate::base::error::{Error, Result};
use crate::base::output::{make_folder, write_whole};

/// What a task reads and writes, inside the sweep's folder.
pub const FILES: [&str; 2] = ["slurm/plan.toml", "slurm/task.sh"];

/// No text of the user's stands in it, so none can break it.
const SCRIPT: &str = r#"#!/bin/sh
# One task of a sweep. The arguments are the program and the number of shards.
exec "$1" sweep plan.toml --out .. --shard "$SLURM_ARRAY_TASK_ID/$2" --threads "${SLURM_CPUS_ON_NODE:-1}"
"#;

/// A task that fails twice will fail again.
const SUBMISSIONS: usize = 2;

#[derive(Debug)]
pub struct Array<'a> {
    pub tasks: usize,
    /// For `sbatch`.
    pub options: &'a [String],
    pub tell: fn(&str),
}

impl Array<'_> {
    /// Submits the shards that lack a point, and waits. What is in the store says whether a task did
    /// its work, so a lost node is treated as a crash is, and no accounting is needed.
    pub fn run(&self, sweep: &Sweep, out: &Path) -> Result<()> {
        let [plan, script] = FILES.map(|name| out.join(name));
        let folder = out.join("slurm");
        make_folder(&folder)?;
        sweep.plan.save(&plan)?;
        write_whole(&script, SCRIPT.as_bytes())?;
        let shards = self.tasks.min(sweep.jobs().len());
        for submission in 0..=SUBMISSIONS {
            let missing = sweep.missing()?;
            let tasks =
                missing.iter().map(|job| job.shard(shards).index).sorted().dedup().join(",");
            if tasks.is_empty() {
                break;
            }
            if submission > 0 {
                (self.tell)(&format!(
                    "unfinished tasks: {tasks}; logs are in {}",
                    folder.display()
                ));
            }
            if submission < SUBMISSIONS {
                self.submit(&folder, &tasks, shards)?;
            }
        }
        Ok(())
    }

    fn submit(&self, folder: &Path, tasks: &str, shards: usize) -> Result<()> {
        let failed = |cause| Error::new(format!("cannot run `sbatch`: {cause}"));
        // Slurm reads the whole path as a pattern, with the working folder before a relative one.
        let logs = folder.canonicalize().map_err(failed)?.to_string_lossy().replace('%', "%%");
        let mut sbatch = Command::new("sbatch")
            .args(["--job-name=flitwise", &format!("--output={logs}/%A_%a.log")])
            .args(self.options)
            .args(["--parsable", "--wait", &format!("--array={tasks}"), "task.sh"])
            .arg(env::current_exe().map_err(failed)?)
            .arg(shards.to_string())
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|it| {
                failed(it).remedy("start the sweep on a machine that can submit to Slurm")
            })?;
        let lines = BufReader::new(sbatch.stdout.take().expect("it is piped")).lines();
        // The number of the job, and then perhaps `;` and the cluster.
        let jobs =
            lines.map_while(|it| it.ok()).filter_map(|it| it.split(';').next()?.parse().ok());
        let submitted = jobs.inspect(|job: &u64| {
            (self.tell)(&format!(
                "waiting for Slurm job {job}; to stop, Ctrl-C and `scancel {job}`"
            ));
        });
        let is_submitted = submitted.count() > 0;
        sbatch.wait().map_err(failed)?;
        if is_submitted { Ok(()) } else { Err(Error::new("Slurm did not take the job")) }
    }
}
