//! What a design loses by rounding each message up to whole flits.

use super::trials::Trial;
use super::{Contender, Metric};

#[derive(Debug, Clone, Copy)]
pub struct Padding {
    /// Of the bits of its flits.
    pub share: f64,
    /// What it adds to a mean message's latency, in the comparison's unit of time.
    time: f64,
}

impl Padding {
    pub fn of(contender: &Contender, trial: &Trial) -> Self {
        let (packing, messages) =
            (contender.design.interface.packing, trial.mean("messages.delivered"));
        if messages == 0.0 {
            return Self { share: 0.0, time: 0.0 };
        }
        let flits = trial.mean("latency.parts.pipeline") + 1.0;
        let headers =
            (flits / f64::from(packing.packet_flits)).ceil() * f64::from(packing.header_bits);
        let bits = 8.0 * trial.mean("messages.bytes") / messages + headers;
        let empty_flits = (flits - bits / f64::from(packing.width)).max(0.0);
        Self {
            share: (1e6 * empty_flits / flits).round() / 1e6,
            time: empty_flits / contender.clock,
        }
    }
}

/// Whether the second of two designs, each with its value, would catch up if neither had padding.
pub fn decides(
    metric: Metric,
    (best, top): (Padding, f64),
    (next, second): (Padding, f64),
) -> bool {
    if metric.is_latency() {
        return second - next.time <= top - best.time;
    }
    let unpadded = |value, padding: Padding| metric.merit(value) / (1.0 - padding.share);
    (metric.is_throughput() || metric == Metric::TIME)
        && unpadded(second, next) >= unpadded(top, best)
}
