//! Flits or bytes, cycles or nanoseconds, and the clock at which power is taken.

use super::row::Row;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Units {
    pub in_bytes: bool,
    pub in_ns: bool,
    /// Designs that are compared in cycles are taken to have one clock, so their power is given at
    /// this one. Without it, each has its own.
    pub power_ghz: Option<f64>,
}

impl Units {
    pub fn of_time(self) -> &'static str {
        if self.in_ns { "ns" } else { "cycles" }
    }

    pub fn of_rate(self) -> &'static str {
        match (self.in_bytes, self.in_ns) {
            (false, false) => "flits/cycle",
            (false, true) => "flits/ns",
            (true, false) => "bytes/cycle",
            (true, true) => "bytes/ns",
        }
    }

    fn cycles_in_unit(self, row: &Row) -> Option<f64> {
        if self.in_ns { row.number("real_time.clock_ghz") } else { Some(1.0) }
    }

    /// A row's figure that is in cycles.
    pub fn time(self, row: &Row, key: &str) -> Option<f64> {
        Some(row.number(key)? / self.cycles_in_unit(row)?)
    }

    /// How many times as fast as a row's own clock the one for power is.
    fn power_speedup(self, row: &Row) -> Option<f64> {
        self.power_ghz.map_or(Some(1.0), |ghz| Some(ghz / row.number("clock.ghz")?))
    }

    /// The power of one of a row's lines of energy, such as `energy.total`. Leakage does not follow
    /// the clock, and all the rest does.
    pub fn watts(self, row: &Row, line: &str) -> Option<f64> {
        let figure = |name| row.number(&format!("{line}.{name}"));
        let (nj, leaked) = (figure("nj")?, figure("leakage_nj")?);
        let clocked = if nj > 0.0 { 1.0 - leaked / nj } else { 0.0 };
        Some(figure("watts")? * (1.0 + clocked * (self.power_speedup(row)? - 1.0)))
    }

    /// The energy of each bit that was delivered, at a power that [`watts`](Self::watts) gave.
    pub fn pj_per_bit(self, row: &Row, watts: f64) -> Option<f64> {
        let own = row.number("energy.pj_per_bit")? / row.number("energy.total.watts")?;
        Some(own * watts / self.power_speedup(row)?)
    }

    /// The peak power of a row's `bill`, or of its `bill.with_terminals`.
    pub fn peak_watts(self, row: &Row, bill: &str) -> Option<f64> {
        let figure = |name| row.number(&format!("{bill}.{name}"));
        let (peak, leaked) = (figure("peak_watts")?, figure("leakage_watts")?);
        Some(peak + (peak - leaked) * (self.power_speedup(row)? - 1.0))
    }

    /// The other figures of a row that it takes to give one of power at another clock.
    pub fn reads_beside(key: &str) -> Vec<String> {
        let (line, names): (_, &[_]) = match key.rsplit_once('.') {
            Some((line, "watts")) => (line, &["nj", "leakage_nj"]),
            Some((bill, "peak_watts")) => (bill, &["leakage_watts"]),
            Some(("energy", "pj_per_bit")) => ("energy.total", &["watts", "nj", "leakage_nj"]),
            _ => ("", &[]),
        };
        names.iter().map(|name| format!("{line}.{name}")).collect()
    }

    /// A row's figure that is in flits a cycle. Its bytes are payload, with no header or padding.
    pub fn rate(self, row: &Row, key: &str) -> Option<f64> {
        let in_flit = match (self.in_bytes, row.number("throughput.accepted")?) {
            (false, _) => 1.0,
            (true, 0.0) => row.number("link_width")? / 8.0,
            (true, flits) => row.number("throughput.accepted_bytes")? / flits,
        };
        Some(row.number(key)? * in_flit * self.cycles_in_unit(row)?)
    }
}
