//! Flits or bytes, and cycles or nanoseconds.

use super::row::Row;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Units {
    pub in_bytes: bool,
    pub in_ns: bool,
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
