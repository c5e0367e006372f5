//! How long messages are.

use super::packing::Packing;
use crate::base::random::Stream;

/// A number of units, each a flit or a byte, from `min` to `max`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    pub unit_bits: u64,
    pub min: u64,
    pub max: u64,
    /// Of a geometric distribution, before it is cut at `max`. Without it, sizes are equally likely.
    pub mean: Option<f64>,
}

impl Size {
    pub fn is_fixed(&self) -> bool {
        self.min == self.max
    }

    pub fn most_bits(&self) -> u64 {
        self.max * self.unit_bits
    }

    /// The bits that a `share` of all messages, above 0 and at most 1, reach or exceed.
    #[cold]
    fn quantile(&self, share: f64) -> u64 {
        let beyond_min = match self.mean {
            None => (1.0 - share) * (self.max - self.min + 1) as f64,
            Some(mean) => libm::log(share) / libm::log1p(-1.0 / (mean - self.min as f64 + 1.0)),
        };
        self.min.saturating_add(beyond_min as u64).min(self.max) * self.unit_bits
    }

    #[inline]
    pub fn draw(&self, stream: &mut Stream) -> u64 {
        if self.is_fixed() { self.most_bits() } else { self.quantile(stream.fraction()) }
    }

    pub fn mean_bytes(&self) -> f64 {
        self.mean_flits(Packing { width: 1, header_bits: 0, packet_flits: Packing::WHOLE }) / 8.0
    }

    /// Rounding up to whole flits and packets leaves no closed form.
    pub fn mean_flits(&self, packing: Packing) -> f64 {
        let points = if self.is_fixed() { 1 } else { 1 << 16 };
        let share = |point: u32| (f64::from(point) + 0.5) / f64::from(points);
        let flits = (0..points).map(|point| packing.flits(self.quantile(share(point))));
        flits.sum::<u64>() as f64 / f64::from(points)
    }
}
