//! The arguments and the printing that commands share.

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde::Serialize;

use super::trace::ReadingArguments;
use crate::base::error::{Error, Result};
use crate::netlist::{Design, Netlist};
use crate::sim::Run;
use crate::study::point::Replayed;

#[derive(Debug, Args)]
pub struct NetlistArguments {
    /// The TOML file that describes the network
    netlist: PathBuf,

    /// Change one key of the netlist, as in traffic.load=0.2; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl NetlistArguments {
    pub fn load(&self) -> Result<Netlist> {
        load_netlist(&self.netlist, &self.set)
    }

    pub fn name(&self) -> String {
        name_of(&self.netlist)
    }
}

pub fn load_netlist(path: &Path, assignments: &[String]) -> Result<Netlist> {
    let mut netlist = Netlist::load(path)?;
    assignments.iter().try_for_each(|assignment| netlist.set(assignment))?;
    Ok(netlist)
}

/// What a report calls a netlist.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}

#[derive(Debug, Args)]
pub struct TraceArguments {
    /// Replay a trace (CSV, netrace, pcap, pcapng or Tenstorrent) in place of the netlist's traffic
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadingArguments,
}

impl TraceArguments {
    /// Checks a netlist, less its `[traffic]` if a trace replaces that.
    pub fn check(&self, mut netlist: Netlist) -> Result<Arc<Design>> {
        if self.trace.is_some() {
            netlist.drop_traffic();
        }
        let mut design = netlist.check()?;
        design.files.extend(self.reading.station_map().cloned());
        Ok(Arc::new(design))
    }

    /// The trace and its map of stations.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.trace.iter().chain(self.reading.station_map()).cloned()
    }

    pub fn replayed(&self) -> Option<Replayed> {
        self.trace.clone().map(|file| Replayed { file, reading: self.reading.reading() })
    }

    pub fn run<'a>(&self, design: Arc<Design>) -> Run<'a> {
        let run = Run::new(design).reading(self.reading.reading());
        self.trace.iter().fold(run, Run::trace)
    }
}

/// How many runs of a study go on at once. More than the cores would only hold memory.
pub fn use_threads(most: Option<NonZeroUsize>) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = most.map_or(cores, |most| cores.min(most.get()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    pool.map_err(|cause| Error::new(format!("cannot start {threads} threads: {cause}")))
}

pub fn print(text: impl Display) -> Result<()> {
    print_with(|out| write!(out, "{text}"))
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl Serialize) -> Result<()> {
    let text =
        serde_json::to_string_pretty(document).map_err(|cause| Error::new(cause.to_string()))?;
    print(format_args!("{text}\n"))
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}
