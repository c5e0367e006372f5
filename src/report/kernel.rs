//! The lines of a run's summary that tell of its kernel.

use crate::kernel::outcome::{Improvement, Outcome};

/// A longer mapping is left to the JSON.
const TASKS_SHOWN: usize = 64;

pub fn lines(outcome: &Outcome) -> Vec<String> {
    let Outcome { name, cycles, words, work_cycles, overhead_cycles, .. } = outcome;
    let check =
        if outcome.verified { "verified" } else { "NOT verified: words are missing or wrong" };
    let transfers = outcome.transfers.map_or(String::new(), |it| format!(" in {it} transfers"));
    let mut lines =
        vec![format!("{name}, {check}"), format!("{cycles} cycles; {words} words{transfers}")];
    if work_cycles + overhead_cycles > 0 {
        lines.push(format!(
            "at one terminal, at most {work_cycles} cycles of work and {overhead_cycles} of overhead"
        ));
    }
    lines.extend(outcome.pixels.map(|it| format!("at most {it} pixels computed by one element")));
    lines.extend(outcome.barrier_cycles.map(|it| format!("{it} cycles after the last arrival")));
    if let Some(Improvement { terminals, hops_before, hops_after, longest_edge }) = &outcome.mapping
    {
        lines.push(format!(
            "hops per word from {hops_before:.2} to {hops_after:.2}; the longest edge takes {longest_edge}"
        ));
        lines.extend((terminals.len() <= TASKS_SHOWN).then(|| format!("mapping = {terminals:?}")));
    }
    lines
}
