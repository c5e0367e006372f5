//! `[memory]`: terminals that share a memory's bandwidth.

use schemars::JsonSchema;
use serde::Deserialize;

use super::obstacles::{self, CANNOT_WAIT, refuse_any, refuse_supervision, senseless_if};
use super::terminals::{TerminalList, terminals_in};
use super::{Backpressure, Design};
use crate::base::Cycle;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::Whole;

/// The longest that a memory may take for one flit.
const SLOWEST_FLIT: f64 = 10_000.0;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySpec {
    /// For each memory, the terminals through which it is reached, as in `[[0, 1], [8, 9]]`.
    /// Required.
    terminals: Vec<TerminalList>,
    /// The bandwidth of each memory: the payload that its terminals send and receive together, on
    /// all their links. Required.
    bytes_per_cycle: f64,
    /// The latency that a memory adds to `interface.reply_cycles`. Default: 0.
    cycles: Option<Whole<Cycle, 0, 1_000_000>>,
    /// Whether a memory takes one packet at a time from each link, so that other VCs wait for its
    /// tail. It needs credits. Default: false.
    #[serde(default)]
    hold_for_packet: bool,
}

#[derive(Debug, Clone)]
pub struct MemoryPlan {
    /// By terminal, the memory behind it.
    pub of_terminal: Vec<Option<u32>>,
    pub cycles_per_bit: f64,
    pub cycles: Cycle,
    pub holds_for_packet: bool,
}

impl MemorySpec {
    pub fn check(&self, design: &Design) -> Checked<MemoryPlan> {
        self.plan(design).map_err(|refusal| refusal.under("memory"))
    }

    fn plan(&self, design: &Design) -> Checked<MemoryPlan> {
        senseless_if(design.bufferless().is_some(), "terminals", CANNOT_WAIT)?;
        let least = f64::from(design.link.width) / 8.0 / SLOWEST_FLIT;
        if !(least..f64::INFINITY).contains(&self.bytes_per_cycle) {
            return Err(ConfigError::new("bytes_per_cycle", format!("must be at least {least}"))
                .remedy(format!("a flit may take up to {SLOWEST_FLIT} cycles")));
        }
        let mut of_terminal = vec![None; design.terminals() as usize];
        for (memory, list) in (0..).zip(&self.terminals) {
            for terminal in terminals_in("terminals", list, design.terminals())? {
                if of_terminal[terminal as usize].replace(memory).is_some() {
                    return Err(ConfigError::new(
                        "terminals",
                        format!("lists terminal {terminal} twice"),
                    )
                    .remedy("give each terminal one memory"));
                }
            }
        }
        let cycles = self.cycles.map_or(0, |cycles| cycles.0);
        let holds_for_packet = self.hold_for_packet;
        Ok(MemoryPlan {
            of_terminal,
            holds_for_packet,
            cycles_per_bit: 1.0 / (8.0 * self.bytes_per_cycle),
            cycles,
        })
    }
}

/// A packet that a memory holds its link for must be sure to end.
pub fn check_holding(design: &Design) -> Checked<()> {
    const KEY: &str = "memory.hold_for_packet";
    if !design.memory.as_ref().is_some_and(|it| it.holds_for_packet) {
        return Ok(());
    }
    refuse_supervision(KEY, design)?;
    let has_credits = design.link.backpressure == Backpressure::Credits && !design.has_stop_wires();
    refuse_any(KEY, &[(!has_credits, "links without credits"), obstacles::computing(design)])
}

impl Design {
    /// By terminal, from a request's arrival until its reply is created.
    pub(crate) fn reply_cycles(&self) -> Vec<Cycle> {
        let memory = |at: usize| self.memory.as_ref().filter(|it| it.of_terminal[at].is_some());
        let cycles = |at| self.interface.reply_cycles + memory(at).map_or(0, |it| it.cycles);
        (0..self.terminals() as usize).map(cycles).collect()
    }

    /// The longest that a memory can keep a flit or a reply waiting.
    pub(crate) fn longest_memory_wait(&self) -> Cycle {
        let Some(memory) = &self.memory else { return 0 };
        let flit = (memory.cycles_per_bit * f64::from(self.link.width)).ceil() as Cycle;
        let members = memory.of_terminal.iter().flatten().count() as Cycle;
        memory.cycles + 2 * flit * members * Cycle::from(self.graph.terminals() / self.terminals())
    }
}
