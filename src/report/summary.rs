//! The few lines that `run` prints.

use std::fmt::{self, Display, Formatter};

use super::table::significant;
use crate::cost::Figure;
use crate::sim::Results;
use crate::sim::results::{Latency, Parts, Verdict};

pub struct Summary<'a>(pub &'a Results);

const LINKS_SHOWN: usize = 3;

/// Writes lines under one label.
fn section(
    out: &mut Formatter,
    label: &str,
    lines: impl IntoIterator<Item = String>,
) -> fmt::Result {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(lines).try_for_each(|(label, line)| writeln!(out, "{label:<14}{line}"))
}

/// Four decimals, or as many as three digits need.
fn rate(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..1e-6 => format!("{value:.2e}"),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).max(4.0) as usize),
    }
}

impl Summary<'_> {
    fn verdict(&self) -> &'static str {
        match self.0.verdict {
            Verdict::Steady => "steady",
            Verdict::Saturated => "saturated: more is offered than the network takes",
            Verdict::NotConverged if self.0.interrupted => "not converged: interrupted",
            Verdict::NotConverged => "not converged: the mean latency is unsure; raise run.cycles",
            Verdict::Deadlocked => "deadlocked: each of these channels waits for the next",
        }
    }

    fn latency(&self) -> Option<[String; 3]> {
        let Latency { mean, ci95, min, p50, p99, max, parts, .. } = self.0.latency;
        let Parts { setup, source_queue, propagation, waiting, pipeline } = parts;
        let interval = ci95.map_or(String::new(), |ci95| format!(" ± {ci95:.2}"));
        Some([
            format!("{:.2}{interval} cycles, over {:.2} hops", mean?, self.0.hops.mean?),
            format!("min {}, p50 {}, p99 {}, max {}", min?, p50?, p99?, max?),
            format!(
                "setup {:.2} + source queue {:.2} + propagation {:.2} + waiting {:.2} + pipeline {:.2}",
                setup?, source_queue?, propagation?, waiting?, pipeline?
            ),
        ])
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Results { messages, throughput, worst_served, cycles, .. } = self.0;
        let circle = self.0.waiting_channels.iter().map(|it| {
            format!("  {} -> {} (input {}), channel {}", it.from, it.to, it.input, it.channel)
        });
        section(out, "verdict", std::iter::once(self.verdict().into()).chain(circle))?;

        let (delivered, created, bytes) = (messages.delivered, messages.created, messages.bytes);
        let line =
            format!("{delivered} of {created} delivered, {bytes} bytes; {cycles} cycles in all");
        section(out, "messages", [line])?;
        section(out, "latency", self.latency().into_iter().flatten())?;
        let (accepted, offered) = (rate(throughput.accepted), rate(throughput.offered));
        let line =
            format!("{accepted} accepted of {offered} offered, in flits per terminal per cycle");
        section(out, "throughput", [line])?;
        if let Some(time) = &self.0.real_time {
            let figure = |value| significant(Figure(value));
            let latency = time.latency_ns.mean.zip(time.latency_ns.p99);
            let latency = latency
                .map(|(mean, p99)| format!("latency {} ns, p99 {}", figure(mean), figure(p99)));
            let (each, all) = (figure(time.accepted_gbps), figure(time.total_gbps));
            let rate = format!("{each} Gb/s per terminal, {all} in all");
            let label = format!("at {} GHz ", figure(time.clock_ghz));
            section(out, &label, latency.into_iter().chain([rate]))?;
        }

        let slow = worst_served.by_latency.iter();
        let slow = slow.map(|it| format!("terminal {}: latency {:.2}", it.terminal, it.latency));
        let starved = worst_served.by_throughput.iter().filter(|_| self.0.saturated);
        let starved =
            starved.map(|it| format!("terminal {}: {} accepted", it.terminal, rate(it.accepted)));
        section(out, "worst served", slow.chain(starved))?;

        let links = self.0.busiest_links.iter().take(LINKS_SHOWN);
        let links =
            links.map(|it| format!("{:5.1}%  {} -> {}", 100.0 * it.utilization, it.from, it.to));
        section(out, "busiest links", links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_rates_keep_three_digits() {
        assert_eq!([0.0, 0.3, 0.001234, 4e-12].map(rate), ["0", "0.3000", "0.00123", "4.00e-12"]);
    }
}
