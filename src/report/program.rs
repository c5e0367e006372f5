//! The lines of a run's summary that tell of a traced program.

use itertools::Itertools;

use crate::program::Timing;
use crate::trace::ProgramResults;

pub fn lines(replay: &ProgramResults) -> Vec<String> {
    let Timing { cycles, processors, .. } = &replay.timing;
    let mut lines = vec![format!("{cycles} cycles on {} processors", processors.len())];
    lines.extend(shares(&replay.timing));
    let last = processors.iter().rev().max_by_key(|it| it.end_cycle);
    lines.extend(last.map(|it| {
        let (name, computing, waiting) = (&it.name, it.computing_cycles, it.waiting_cycles);
        format!("the last to end, {name}, computes for {computing} cycles and waits for {waiting}")
    }));
    lines.extend(left_out(replay));
    lines
}

pub fn shares(timing: &Timing) -> Option<String> {
    let share = |cycles: f64| 100.0 * cycles / timing.cycles as f64;
    let (computing, waiting) = (share(timing.computing_cycles), share(timing.waiting_cycles));
    (timing.cycles > 0).then(|| {
        format!("on average a processor computes for {computing:.1}% of the time, and waits for the network for {waiting:.1}%")
    })
}

pub fn left_out(replay: &ProgramResults) -> Option<String> {
    let kinds = replay.left_out.iter();
    let kinds =
        kinds.map(|(kind, it)| format!("{} {kind} ({} bytes)", it.count, it.bytes)).join(", ");
    (!kinds.is_empty()).then(|| format!("{} bytes are left out: {kinds}", replay.left_out_bytes))
}
