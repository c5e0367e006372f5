//! The cells' assertions: how Verilator turns them on, and what it prints when one fails.

use super::testbench;
use crate::base::error::{Error, Result};

pub const BUILD: [&str; 2] = ["--assert", "-DFLITWISE_ASSERTIONS"];
/// Verilator aborts at its limit on errors, which may dump core. A mismatch usually ends the run first.
pub const RUN: &str = "+verilator+error+limit+10000";
const SHOWN: usize = 10;

/// An error that names the assertions which failed in the first cycle in which any did.
pub fn check(log: &str) -> Result<()> {
    let mut failures = log.lines().filter_map(failure).peekable();
    let Some(&(time, _)) = failures.peek() else { return Ok(()) };
    let half_period = log.lines().find_map(|it| it.strip_prefix("half_period ")?.parse().ok());
    // The bench's first rising edge is the reset, and its second ends cycle 0.
    let cycle = (time / half_period.unwrap_or(1u64).max(1) / 2).saturating_sub(1);
    let together = failures.take_while(|&(at, _)| at == time).take(SHOWN);
    let lines: String = together.flat_map(|(_, what)| ["\n  ", what]).collect();
    Err(Error::of_design(format!("an assertion of the twin failed in cycle {cycle}:{lines}")))
}

/// The time of a failure, and its instance with its message.
fn failure(line: &str) -> Option<(u64, &str)> {
    let (time, rest) = line.strip_prefix('[')?.split_once("] %")?;
    let (_, what) = rest.split_once("Assertion failed in ")?;
    let within = what.split_once(&format!("{}.network.", testbench::MODULE));
    Some((time.parse().ok()?, within.map_or(what, |(_, path)| path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_failures_are_named_with_their_cycle() {
        const FAILED: &str = "%Error: a.sv:9: Assertion failed in TOP.flitwise_testbench.network";
        let line = |time, what| format!("[{time}] {FAILED}.{what}\n");
        let log = ["half_period 1000\n".into(), line(15000, "s0.fifo: overflow")].concat();
        let error = check(&(log + &line(17000, "s1.fifo: underflow"))).unwrap_err();
        assert!(error.is_design_at_fault);
        let expected = "an assertion of the twin failed in cycle 6:\n  s0.fifo: overflow";
        assert_eq!(error.to_string(), expected);
        assert_eq!(check("half_period 1\ncompared 9 cycles 0 flits 0 credits\n"), Ok(()));
    }
}
