//! An axis: its title, its scale and its ticks.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

use super::shortened;
use crate::report::numbers::number;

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
        let values = rising(values);
        match values.len() > 3 && grows(&values) && values[values.len() - 1] >= 8.0 * values[0] {
            true => Self::with_ticks(title, values),
            false => Self::new(title),
        }
    }

    /// For values above 0. Its ticks are at those if they are few round ones, far enough apart.
    pub fn logarithmic(title: impl Into<String>, values: &[f64]) -> Self {
        let values = rising(values);
        let (Some(&least), Some(&most)) = (values.first(), values.last()) else {
            return Self::new(title);
        };
        let is_round = |it: &f64| (it * 1e3).fract() == 0.0;
        if values.len() <= MOST_TICKS && grows(&values) && values.iter().all(is_round) {
            return Self::with_ticks(title, values);
        }
        let steps: &[f64] = if most / least > 300.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let decades = libm::log10(least).floor() as i32..=libm::log10(most).ceil() as i32;
        let ticks = decades.flat_map(|it| steps.iter().map(move |step| step * 10f64.powi(it)));
        let ticks: Vec<_> = ticks.collect();
        let within = |it: &f64| (least / 1.5..=most * 1.5).contains(it);
        let near: Vec<_> = ticks.iter().copied().filter(within).collect();
        Self::with_ticks(title, if near.len() > 1 { near } else { ticks })
    }

    fn with_ticks(title: impl Into<String>, ticks: Vec<f64>) -> Self {
        let ticks = ticks.iter().copied().step_by(ticks.len().div_ceil(MOST_TICKS)).collect();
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
        let most = most.min(self.most.unwrap_or(most));
        let range = match &self.scale {
            Scale::Linear => {
                let least = least.min(0.0);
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

fn rising(values: &[f64]) -> Vec<f64> {
    values.iter().copied().sorted_by(f64::total_cmp).dedup().collect()
}

/// By factors, from above 0.
fn grows(values: &[f64]) -> bool {
    values[0] > 0.0 && values.windows(2).all(|it| it[1] >= 1.3 * it[0])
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
            Scale::Logarithmic(_) if value < 1e3 || value % 1e3 != 0.0 => number(value),
            _ if value != 0.0 && self.range.end >= 1e4 => format!("{}k", number(value / 1e3)),
            _ => number(value),
        }
    }
}
