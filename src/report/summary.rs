//! The few lines that `run` prints.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::numbers::{number, rate};
use super::table::{row, section, table};
use super::words::percent;
use crate::sim::Results;
use crate::sim::results::*;

const LINKS_SHOWN: usize = 3;

pub(super) fn ideal(ideal: &Ideal) -> String {
    let Some(latency) = ideal.zero_load_latency else {
        return format!("left out: {}", ideal.ideal_left_out.unwrap_or_default());
    };
    let latency = format!("latency {latency:.2} at zero load");
    let Some(bound) = ideal.throughput_bound.map(rate) else { return latency };
    let cause = match &ideal.bottleneck {
        Some(Bottleneck { from, to: Some(to), credit_loop }) => {
            let part = if credit_loop.is_some() { "the credit loop of " } else { "" };
            format!("which fills {part}{from} -> {to}")
        }
        Some(Bottleneck { from, to: None, .. }) => format!("which fills the bus of {from}"),
        None => "whatever the switches choose".into(),
    };
    format!("{latency}; no load above {bound}, {cause}")
}

/// What a credit loop allows a link, and the depth that would free it.
pub(super) fn credit_loop(
    Bottleneck { from, to, credit_loop }: &Bottleneck,
) -> Option<[String; 2]> {
    let CreditLimit { cycles, rate: most, channels, key, depth, depth_needed, depth_for_one_vc } =
        credit_loop.as_ref()?;
    let (to, cycles, most) = (to.as_ref()?, number(*cycles), rate(*most));
    let noun = if *channels == 1 { "VC" } else { "VCs" };
    let alone =
        (depth_for_one_vc > depth_needed).then(|| format!("; {depth_for_one_vc} for one VC alone"));
    Some([
        format!(
            "{cycles} cycles, which hold {from} -> {to} to {most} flits a cycle on {channels} {noun}"
        ),
        format!(
            "its full rate needs {key} = {depth_needed} or more, not {depth}{}",
            alone.unwrap_or_default()
        ),
    ])
}

/// One class's, or one part's, line.
fn share(number: u32, latency: Option<f64>, offered: f64, accepted: f64) -> String {
    let latency = latency.map_or(String::new(), |mean| format!(", latency {mean:.2}"));
    format!("{number}: {} accepted of {} offered{latency}", rate(accepted), rate(offered))
}

fn percentiles(&Percentiles { min, p50, p99, max, .. }: &Percentiles) -> Option<String> {
    Some(format!("min {}, p50 {}, p99 {}, max {}", min?, p50?, p99?, max?))
}

fn dropped(count: u64, loss: f64) -> Option<String> {
    (count > 0).then(|| format!("{count} dropped, {}", percent(loss)))
}

fn class(it: &Class) -> impl Iterator<Item = String> {
    let more = percentiles(&it.percentiles).into_iter().chain(dropped(it.dropped, it.loss));
    let more = Some(more.format("; ").to_string()).filter(|it| !it.is_empty());
    let rates = share(it.class.into(), it.latency, it.offered, it.accepted);
    [rates].into_iter().chain(more.map(|it| format!("   {it}")))
}

fn faults(it: &FaultCounts) -> String {
    let FaultCounts { failures, reroutes, paused_cycles, lost_packets } = it;
    format!(
        "{failures} began and lost {lost_packets} packets; {reroutes} changes of routes took {paused_cycles} cycles"
    )
}

fn control(&ControlCounts { rounds, connections, setup_cycles, .. }: &ControlCounts) -> String {
    format!("{connections} connections in {rounds} rounds, which took {setup_cycles} cycles to set")
}

fn background(it: &Background) -> Vec<String> {
    let Background { messages, latency, throughput, classes, .. } = it;
    let (accepted, offered) = (rate(throughput.accepted), rate(throughput.offered));
    let (delivered, created) = (messages.delivered, messages.created);
    let count =
        format!("{delivered} of {created} delivered; {accepted} accepted of {offered} offered");
    let latency = latency
        .mean
        .zip(latency.percentiles.p99)
        .map(|(mean, p99)| format!("latency {mean:.2}, p99 {p99}"));
    let dropped = dropped(messages.dropped, messages.loss);
    itertools::chain!([count], dropped, latency, classes.iter().flat_map(class)).collect()
}

fn reassembly(it: &ReassemblyUse) -> impl Iterator<Item = String> {
    let ReassemblyUse { peak_flits, buffer_flits, resent_flits } = *it;
    let peak =
        format!("at most {peak_flits} flits waited at one terminal; the buffer has {buffer_flits}");
    let resent = format!("{resent_flits} flits found it full and were sent again");
    [peak].into_iter().chain((resent_flits > 0).then_some(resent))
}

fn starved(terminals: &[u32]) -> Option<String> {
    const NAMED: usize = 16;
    let mut names = terminals.iter().take(NAMED).join(", ");
    if terminals.len() > NAMED {
        names += &format!(" and {} more", terminals.len() - NAMED);
    }
    let noun = if terminals.len() == 1 { "terminal" } else { "terminals" };
    terminals.first().map(|_| format!("{noun} {names} got under a tenth of a fair share"))
}

fn multicast(it: &Multicast) -> String {
    let method = if it.copied_in_switches { "copied in switches" } else { "by repeated unicast" };
    format!("{} {method}; the last copy arrives after {:.2} cycles", it.delivered, it.latency)
}

fn operations(it: &Operations) -> impl Iterator<Item = String> {
    let latency = it.latency.map_or(String::new(), |mean| format!("; round trip {mean:.2} cycles"));
    let values = it.combined.zip(it.verified).map(|(combined, verified)| {
        let verdict = if verified { "match" } else { "do NOT match" };
        format!("{combined} combined; the values {verdict} a sequential run")
    });
    let rate = format!("{} per terminal per cycle{latency}", rate(it.rate));
    itertools::chain!([rate], percentiles(&it.percentiles), values)
}

fn fullest_buffers(buffers: &[SharedBufferUse]) -> Vec<String> {
    let mut fullest: Vec<_> = buffers.iter().collect();
    fullest.sort_by_key(|it| std::cmp::Reverse(it.peak_flits));
    let line = |it: &&SharedBufferUse| {
        let SharedBufferUse { switch, flits, mean_flits, peak_flits, paused_cycles, .. } = it;
        let paused = (*paused_cycles > 0).then(|| format!("; paused in {paused_cycles} cycles"));
        let paused = paused.unwrap_or_default();
        format!("{switch}: mean {mean_flits:.1} and peak {peak_flits} of {flits} flits{paused}")
    };
    fullest.iter().take(LINKS_SHOWN).map(line).collect()
}

fn queues(queues: &[QueueUse]) -> String {
    let row = |it: &QueueUse| {
        let depth = it.depth.map_or("unbounded".into(), |depth| depth.to_string());
        let (name, full) =
            (format!("{}.{}", it.switch, it.queue), format!("{:.1}%", 100.0 * it.full));
        vec![name, depth, format!("{:.3}", it.mean), it.peak.to_string(), full]
    };
    table(&["queue", "depth", "mean", "peak", "full"], queues.iter().map(row))
}

fn series(intervals: &[Interval]) -> String {
    let row = |it: &Interval| {
        let latency = it.latency.map_or("-".into(), |mean| format!("{mean:.2}"));
        vec![it.cycle.to_string(), it.delivered.to_string(), latency, rate(it.accepted)]
    };
    table(&["from cycle", "delivered", "latency", "accepted"], intervals.iter().map(row))
}

fn extremes(class: usize, it: &ClassExtremes) -> String {
    let figures = [
        ("latency", it.latency),
        ("network latency", it.network_latency),
        ("flit latency", it.flit_latency),
        ("fragmentation", it.fragmentation),
        ("hops", it.hops),
        ("sent packets", it.sent_packets),
        ("received packets", it.received_packets),
        ("sent flits", it.sent_flits),
        ("received flits", it.received_flits),
    ];
    let rows = figures.into_iter().filter_map(|(name, spread)| {
        spread.map(|Spread { min, mean, max }| row(name, [min, mean, max].map(number)))
    });
    table(&[&format!("class {class}"), "min", "mean", "max"], rows)
}

impl Results {
    /// Of the link that ran at the limit of its credit loop or, failing that, of the bottleneck.
    pub(super) fn credit_loop_in_words(&self) -> Option<[String; 2]> {
        let bottleneck = self.ideal.as_ref().and_then(|it| it.bottleneck.as_ref());
        credit_loop(self.credit_limited.as_ref().or(bottleneck)?)
    }

    fn stalls_in_words(&self) -> Option<[String; 2]> {
        let (total, worst) = (self.stalls.total, self.stalls.switches.first()?);
        let share = |cycles: u64| format!("{:.0}%", 100.0 * cycles as f64 / total.cycles() as f64);
        let [credit, channel, lost, behind] =
            [total.no_credit, total.no_channel, total.lost_arbitration, total.head_of_line]
                .map(share);
        let (all, of_worst) = (total.cycles(), share(worst.stalls.cycles()));
        Some([
            format!(
                "{all} cycles: {credit} no credit, {channel} no channel, {lost} lost arbitration"
            ),
            format!("{behind} held up a packet behind; {of_worst} were in {}", worst.switch),
        ])
    }

    fn verdict_in_words(&self) -> &'static str {
        match self.verdict {
            Verdict::Steady => "steady",
            Verdict::Saturated if self.over_latency_limit == Some(true) => {
                "saturated: the mean latency is over run.latency_limit"
            }
            Verdict::Saturated => "saturated: more is offered than the network takes",
            Verdict::NotConverged if self.interrupted => "not converged: interrupted",
            Verdict::NotConverged => "not converged: the mean latency is unsure; raise run.cycles",
            Verdict::Deadlocked if self.stalled_since.is_some() => {
                "deadlocked: nothing moves any more, and these channels hold flits"
            }
            Verdict::Deadlocked => "deadlocked: each of these channels waits for the next",
        }
    }

    fn latency_in_words(&self) -> Option<[String; 3]> {
        let Latency { mean, ci95, parts, .. } = self.latency;
        let Parts { setup, source_queue, propagation, waiting, pipeline } = parts;
        let interval = ci95.map_or(String::new(), |ci95| format!(" ± {ci95:.2}"));
        Some([
            format!("{:.2}{interval} cycles, over {:.2} hops", mean?, self.hops.mean?),
            percentiles(&self.latency.percentiles)?,
            format!(
                "setup {:.2} + source queue {:.2} + propagation {:.2} + waiting {:.2} + pipeline {:.2}",
                setup?, source_queue?, propagation?, waiting?, pipeline?
            ),
        ])
    }
}

/// What `flitwise run` prints.
impl Display for Results {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Results { messages, throughput, worst_served, cycles, .. } = self;
        let circle = self.waiting_channels.iter().map(|it| format!("  {it}"));
        section(out, "verdict", std::iter::once(self.verdict_in_words().into()).chain(circle))?;
        section(out, "kernel", self.kernel.iter().flat_map(super::kernel::lines))?;
        section(out, "program", self.replay.iter().flat_map(super::program::lines))?;

        let (delivered, created, bytes) = (messages.delivered, messages.created, messages.bytes);
        let line =
            format!("{delivered} of {created} delivered, {bytes} bytes; {cycles} cycles in all");
        let dropped = dropped(messages.dropped, messages.loss);
        let retries = self.retries.map(|count| format!("{count} packets sent again"));
        section(out, "messages", [line].into_iter().chain(dropped).chain(retries))?;
        section(out, "latency", self.latency_in_words().into_iter().flatten())?;
        let (accepted, offered) = (rate(throughput.accepted), rate(throughput.offered));
        let line =
            format!("{accepted} accepted of {offered} offered, in flits per terminal per cycle");
        let goodput = Some(rate(throughput.goodput)).filter(|goodput| *goodput != accepted);
        let goodput = goodput.map(|goodput| format!("{goodput} of that is payload (goodput)"));
        section(out, "throughput", [line].into_iter().chain(goodput))?;
        section(out, "ideal", self.ideal.as_ref().map(ideal))?;
        section(out, "credit loop", self.credit_loop_in_words().into_iter().flatten())?;
        section(out, "classes", self.classes.iter().flat_map(class))?;
        let part = |it: &Part| share(it.part, it.latency, it.offered, it.accepted);
        section(out, "parts", self.parts.iter().map(part))?;
        section(out, "multicast", self.multicast.iter().map(multicast))?;
        section(out, "operations", self.operations.iter().flat_map(operations))?;
        section(out, "background", self.background.iter().flat_map(|it| background(it)))?;
        section(out, "faults", self.supervised.faults.iter().map(faults))?;
        section(out, "control", self.supervised.control.iter().map(control))?;
        let recovered = self.supervised.recovered_packets;
        section(out, "recovery", recovered.map(|it| format!("{it} packets left deadlocks")))?;
        section(out, "reassembly", self.reassembly.iter().flat_map(reassembly))?;
        section(out, "shared buffer", fullest_buffers(&self.shared_buffers))?;
        if let Some(time) = &self.real_time {
            let latency = time.latency_ns.mean.zip(time.latency_ns.p99);
            let latency = latency
                .map(|(mean, p99)| format!("latency {} ns, p99 {}", number(mean), number(p99)));
            let (each, all) = (number(time.accepted_gbps), number(time.total_gbps));
            let rate = format!("{each} Gb/s per terminal, {all} in all");
            let label = format!("at {} GHz ", number(time.clock_ghz));
            section(out, &label, latency.into_iter().chain([rate]))?;
        }

        let slow = worst_served.by_latency.iter();
        let slow = slow.map(|it| format!("terminal {}: latency {:.2}", it.terminal, it.latency));
        let least = worst_served.by_throughput.iter().filter(|_| self.saturated);
        let least =
            least.map(|it| format!("terminal {}: {} accepted", it.terminal, rate(it.accepted)));
        section(out, "worst served", slow.chain(least))?;
        section(out, "starved", starved(&worst_served.starved))?;

        let links = self.busiest_links.iter().take(LINKS_SHOWN);
        let links =
            links.map(|it| format!("{:5.1}%  {} -> {}", 100.0 * it.utilization, it.from, it.to));
        section(out, "busiest links", links)?;
        section(out, "stalls", self.stalls_in_words().into_iter().flatten())?;
        self.every_link.iter().try_for_each(|it| write!(out, "\n{}\n", it.table()))?;
        self.queues.iter().try_for_each(|it| write!(out, "\n{}\n", queues(it)))?;
        let mut classes = self.extremes.iter().flatten().enumerate();
        classes.try_for_each(|(class, it)| write!(out, "\n{}\n", extremes(class, it)))?;
        self.series.iter().try_for_each(|it| write!(out, "\n{}\n", series(it)))
    }
}
