//! A sweep as a Slurm job array, with a shard for each task.

mod options;

use std::env;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;

use super::sweep::Sweep;
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::base::invocation;
use crate::base::output::make_folder;
use crate::base::output_set::OutputSet;
use options::{Options, ranges};

/// What a task reads, in `slurm/` inside the sweep's folder.
const PLAN: &str = "plan.toml";
const TASK: &str = "task.sh";

/// No text of the user's stands in it, so none can break it.
const SCRIPT: &str = r#"#!/bin/sh
# One task of a sweep. The arguments are the program, the number of shards and this script's folder.
cd "$3" || exit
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
    pub fn run(&self, sweep: &Sweep, out: &Path, inputs: Vec<PathBuf>, force: bool) -> Result<()> {
        let options = Options::new(self.options, env::var("SBATCH_ARRAY_INX").ok())?;
        let folder = out.join("slurm");
        make_folder(&folder)?;
        let plan = sweep.plan.text(&folder.join(PLAN))?;
        let files = vec![(PLAN.into(), plan.into()), (TASK.into(), SCRIPT.into())];
        OutputSet::new(&folder, "slurm", inputs, force).replace(files)?;
        let shards = self.tasks.min(sweep.jobs().len());
        for submission in 0..=SUBMISSIONS {
            let missing = sweep.missing()?;
            let tasks =
                missing.iter().map(|job| job.shard(shards).index).sorted().dedup().collect_vec();
            if tasks.is_empty() {
                break;
            }
            if submission > 0 {
                (self.tell)(&format!(
                    "unfinished tasks: {}; logs are in {}",
                    ranges(&tasks, 0),
                    folder.display()
                ));
            }
            if submission < SUBMISSIONS {
                self.submit(&options, &folder, &tasks, shards)?;
            }
        }
        Ok(())
    }

    fn submit(
        &self,
        options: &Options,
        folder: &Path,
        tasks: &[usize],
        shards: usize,
    ) -> Result<()> {
        let failed = |cause| Error::new(format!("cannot run `sbatch`: {cause}"));
        // The user's options may start a task in any folder.
        let folder = folder.canonicalize().map_err(failed)?;
        // Slurm reads the whole path as a pattern.
        let logs = folder.to_string_lossy().replace('%', "%%");
        let mut command = Command::new("sbatch");
        command
            .args(["--job-name=flitwise", &format!("--output={logs}/%A_%a.log")])
            .args(&options.passed_on)
            .args(["--parsable", "--wait", &options.array(tasks)])
            .arg(folder.join(TASK))
            .arg(invocation::program().map_err(failed)?)
            .arg(shards.to_string())
            .arg(&folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        let (mut sbatch, _listed) = interrupt::spawn(&mut command).map_err(|it| {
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
        let has_number = submitted.count() > 0;
        // A failure may also be that of a task, which the next submission runs again.
        let has_succeeded = sbatch.wait().map_err(failed)?.success();
        if has_number || has_succeeded {
            Ok(())
        } else {
            Err(Error::new("Slurm did not take the job"))
        }
    }
}
