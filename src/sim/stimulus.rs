//! What a run sends besides its sources' own traffic.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::results::Results;
use crate::base::error::{Error, Result};
use crate::kernel::Kernel;
use crate::netlist::Design;
use crate::program::{Engine, Platform, Running};
use crate::trace::{Playback, ProgramResults, Reading, Replay, Target, TracedProgram};
use crate::traffic::script::Script;

pub(super) enum Stimulus {
    /// Nothing: the sources are measured.
    Sources,
    Script(Script),
    Kernel(Box<dyn Kernel>, &'static str),
    Messages(Box<Replay>),
    Program(Box<ProgramRun>),
}

pub(super) struct ProgramRun {
    pub engine: Engine<Running>,
    pub path: PathBuf,
    /// Whether it keeps its recorded times, however far the network falls behind.
    pub is_open_loop: bool,
    left_out: ProgramResults,
}

impl Stimulus {
    pub fn of_netlist(design: &Design) -> Result<Self> {
        match &design.kernel {
            Some(plan) => Ok(Self::Kernel(plan.start(&design.graph, design.run.seed), plan.name)),
            None if design.traffic.is_empty() => Err(Error::new("there is nothing to send")
                .remedy("add a [traffic] table to the netlist, or give a trace")),
            None => Ok(Self::Sources),
        }
    }

    /// A program adds its multicast groups to the design, and has its transfers cut, as a matrix has.
    pub fn of_trace(path: &Path, reading: &Reading, design: &mut Arc<Design>) -> Result<Self> {
        let target =
            Target { dims: Some(design.terminal_dims.clone()), clock_ghz: design.cost.clock_ghz };
        match Playback::open(path, reading, &target)? {
            Playback::Messages { replay, are_totals } => {
                if are_totals {
                    Arc::make_mut(design).cut_transfers(false);
                }
                design.check_fits(8 * replay.longest_bytes())?;
                Ok(Self::Messages(replay))
            }
            Playback::Program(program, left_out) => {
                let design = Arc::make_mut(design);
                design.cut_transfers(!program.graph.multicasts.is_empty());
                let first_group = design.add_groups(program.groups())?;
                let TracedProgram { graph, homes, .. } = *program;
                let engine = graph.start(Platform {
                    homes,
                    reply_cycles: design.reply_cycles(),
                    notice_cycles: design.interface.notice_cycles,
                    copies: design.graph.terminals() / design.terminals() / design.interface.ports,
                    first_group,
                });
                let (path, is_open_loop) = (path.into(), reading.ignore_dependencies);
                Ok(Self::Program(ProgramRun { engine, path, is_open_loop, left_out }.into()))
            }
        }
    }

    /// The longest of its messages that is known beforehand, if background traffic runs beside it.
    pub fn beside_background(&self) -> Option<u64> {
        match self {
            Self::Sources | Self::Script(_) => None,
            Self::Messages(replay) => Some(8 * replay.longest_bytes()),
            Self::Kernel(..) | Self::Program(_) => Some(0),
        }
    }

    pub fn add_to(self, results: &mut Results) {
        match self {
            Self::Kernel(kernel, name) => {
                results.kernel = Some(kernel.outcome(name, results.cycles))
            }
            Self::Program(run) => {
                results.replay =
                    Some(ProgramResults { timing: run.engine.timing(), ..run.left_out })
            }
            Self::Sources | Self::Script(_) | Self::Messages(_) => {}
        }
    }
}
