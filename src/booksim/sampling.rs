//! What is run, for how long and how often.

use std::path::PathBuf;
use std::time::SystemTime;

use super::options::Options;
use super::sheet::Keys;
use crate::base::error::Result;

/// The periods in a row in which the figures must hold still.
const CALM_PERIODS: i64 = 3;
const MAX_CYCLES: i64 = 1_000_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Latency,
    Throughput,
    Batch,
    Replay,
}

pub struct Plan {
    pub mode: Mode,
    /// Replayed in place of synthetic traffic.
    pub trace: Option<PathBuf>,
    /// `sim_count`, and the batches in each.
    pub samples: u64,
    pub batches: u64,
    pub prints_summary: bool,
    pub prints_csv: bool,
    pub(super) run: Keys,
}

impl Plan {
    pub fn read(options: &Options, prints_summary: bool) -> Result<Self> {
        let trace = trace(options)?;
        let mode = if trace.is_some() { Mode::Replay } else { mode(options)? };
        let count =
            |name, applies| if applies { options.get(name).whole(1..=100_000) } else { Ok(1) };
        let is_sampled = matches!(mode, Mode::Latency | Mode::Throughput);
        let run = if is_sampled { periods(options, mode)? } else { Keys::default() };
        Ok(Self {
            mode,
            samples: count("sim_count", trace.is_none())?,
            batches: count("batch_count", mode == Mode::Batch)?,
            trace,
            prints_summary,
            prints_csv: prints_summary && options.get("print_csv_results").flag()?,
            run: run.with("seed", seed(options)?),
        })
    }

    /// The network is empty between batches, so each is a run of its own.
    pub fn repeats(&self) -> u64 {
        self.samples * self.batches
    }
}

/// A fork's own kind of run is driven by a program that is not here.
fn mode(options: &Options) -> Result<Mode> {
    let modes =
        [("latency", Mode::Latency), ("throughput", Mode::Throughput), ("batch", Mode::Batch)];
    let value = options.get("sim_type");
    let is_a_slip = |(name, _): &(&str, Mode)| strsim::osa_distance(name, &value.word()) <= 2;
    match value.choice(&modes) {
        Err(_) if !value.word().is_empty() && !modes.iter().any(is_a_slip) => {
            value.pass_over();
            Ok(Mode::Latency)
        }
        mode => mode,
    }
}

/// A fork's `workload = netrace({file,...})`.
fn trace(options: &Options) -> Result<Option<PathBuf>> {
    let (workload, sim_type) = (options.get("workload"), options.get("sim_type").word());
    let is_replayed =
        workload.word() == "netrace" && (sim_type == "workload" || !options.is_given("sim_type"));
    let file = workload.argument(0).filter(|_| is_replayed);
    if file.is_none() && options.is_given("workload") {
        workload.pass_over();
    } else if workload.argument(1).is_some() {
        options
            .note("the trace is replayed whole; the further arguments of `netrace` are not used");
    }
    file.map(|file| file.file()).transpose()
}

pub fn seed(options: &Options) -> Result<i64> {
    if options.get("seed").word() != "time" {
        let seed = options.get("seed").whole(i32::MIN.into()..=i64::MAX / 2)?;
        // A negative one stands for the same 32 bits without a sign.
        return Ok(if seed < 0 { seed + (1 << 32) } else { seed });
    }
    let seed = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
    options.note(format!("the seed is {seed}"));
    Ok(seed)
}

/// `max_samples` counts the periods of the warm-up too.
fn periods(options: &Options, mode: Mode) -> Result<Keys> {
    let period = options.get("sample_period").whole(1..=MAX_CYCLES)?;
    let count = |name, least| options.get(name).whole(least..=i64::from(i32::MAX));
    let (warmup, most) = (count("warmup_periods", 0)?, count("max_samples", 1)?);
    let cycles = |periods: i64| periods.saturating_mul(period).min(MAX_CYCLES);
    // A negative threshold is not looked at.
    let threshold = |name, applies: bool| {
        let share = applies.then(|| options.of_class(name, 0).real(f64::MIN..=f64::MAX));
        Ok(share.transpose()?.filter(|&share| share >= 0.0))
    };
    let rule = |times: i64, latency, accepted| -> Result<Keys> {
        Ok((Keys::default().with("period", period).unless("times", times, 1))
            .maybe("latency", threshold(latency, mode == Mode::Latency)?)
            .maybe("accepted", threshold(accepted, true)?))
    };
    // Figures can first hold still in the second period.
    let measured = most - if warmup == 0 { 2 } else { warmup };
    if measured < 1 {
        options.note("`max_samples` leaves no period after the warm-up, so one is added");
    }
    let run = match warmup {
        0 => (Keys::default().with("warmup", cycles((most - 1).max(1))))
            .table("warmup_settle", rule(1, "warmup_thres", "acc_warmup_thres")?),
        _ => Keys::default().with("warmup", cycles(warmup)),
    };
    let settle = match measured > CALM_PERIODS {
        true => rule(CALM_PERIODS, "stopping_thres", "acc_stopping_thres")?,
        false => Keys::default(),
    };
    Ok((run.with("cycles", cycles(measured.max(1))))
        .table("settle", settle)
        .maybe("latency_limit", threshold("latency_thres", mode == Mode::Latency)?))
}
