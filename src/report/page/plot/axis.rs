//! An axis: its title, its scale and its ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

use super::shortened;
use crate::report::table::number;

const MOST_TICKS: usize = 9;
/// The characters that fit along an axis.
const LENGTH: usize = 72;

#[derive(Debug, Clone, Default)]
pub struct Axis {
    /// With the unit.
    pub title: String,
    scale: Scale,
    /// What lies beyond this is cut off.
    most: Option<f64>,
}

#[derive(Debug, Clone, Default)]
enum Scale {
    /// It includes 0, so that lengths can be compared.
    #[default]
    Linear,
    /// With a tick at each of these.
    Logarithmic(Vec<f64>),
    /// They stand at 0, 1, 2 and so on.
    Names(Vec<String>),
}

impl Axis {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// For values that were chosen: logarithmic if they grow by factors, as 2, 4, 8, 16 do.
    pub fn through(title: impl Into<String>, values: &[f64]) -> Self {
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let grows = values.len() > 3 && values.windows(2).all(|it| it[1] >= 1.3 * it[0]);
        if !grows || values[0] <= 0.0 || values[values.len() - 1] < 8.0 * values[0] {
            return Self::new(title);
        }
        let ticks = values.iter().copied().step_by(values.len().div_ceil(MOST_TICKS)).collect();
        Self { scale: Scale::Logarithmic(ticks), ..Self::new(title) }
    }

    pub fn of_names(title: impl Into<String>, names: Vec<String>) -> Self {
        Self { scale: Scale::Names(names), ..Self::new(title) }
    }

    pub fn up_to(self, most: Option<f64>) -> Self {
        Self { most, ..self }
    }

    /// Makes room for some values.
    pub(super) fn over(&self, values: impl Iterator<Item = f64>) -> Ruler {
        let (least, most) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)));
        let range = match &self.scale {
            Scale::Linear => {
                let (least, most) = (least.min(0.0), most.min(self.most.unwrap_or(most)));
                least..if most > 1e-12 { most + 0.04 * (most - least) } else { 1.0 }
            }
            Scale::Logarithmic(ticks) => {
                least.min(ticks[0]) / 1.15..most.max(ticks[ticks.len() - 1]) * 1.15
            }
            Scale::Names(names) => -0.5..names.len().max(1) as f64 - 0.5,
        };
        Ruler { scale: self.scale.clone(), range }
    }
}

/// An axis with its ends.
#[derive(Debug, Clone)]
pub(super) struct Ruler {
    scale: Scale,
    range: Range<f64>,
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let stretch = if let Scale::Logarithmic(_) = self.scale { libm::log } else { |it| it };
        let range = stretch(self.range.start)..stretch(self.range.end);
        RangedCoordf64::from(range).map(&stretch(*value), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match &self.scale {
            _ if hint.weight().allow_light_points() => Vec::new(),
            Scale::Linear => RangedCoordf64::from(self.range()).key_points(MOST_TICKS),
            Scale::Logarithmic(ticks) => ticks.clone(),
            Scale::Names(names) => {
                let step = names.len().div_ceil(MOST_TICKS).max(1);
                (0..names.len()).step_by(step).map(|place| place as f64).collect()
            }
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, &value: &f64) -> String {
        match &self.scale {
            Scale::Names(names) => {
                shortened(&names[value as usize], LENGTH / names.len().min(MOST_TICKS))
            }
            _ if value.abs() >= 1e9 => format!("{}G", number(value / 1e9)),
            _ if value.abs() >= 1e6 => format!("{}M", number(value / 1e6)),
            _ if value != 0.0 && self.range.end >= 1e4 => format!("{}k", number(value / 1e3)),
            _ => number(value),
        }
    }
}
