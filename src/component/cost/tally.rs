//! A figure for each measure.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Serialize, Serializer};

use super::Measure;

/// Floats, because the bits of the largest netlists pass 2^64. They are exact up to 2^53.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    measures: [f64; Measure::NAMED.len()],
    weighted: f64,
}

impl Tally {
    pub fn add(&mut self, other: &Self, times: f64) {
        for (sum, part) in self.measures.iter_mut().zip(other.measures) {
            *sum += times * part;
        }
        self.weighted += times * other.weighted;
    }

    pub fn weigh(&mut self, weights: &[(Measure, f64)]) {
        self.weighted = weights.iter().fold(0.0, |sum, &(it, weight)| sum + weight * self[it]);
    }

    /// Every measure by its name, then the weighted sum.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, Figure)> {
        let measures = Measure::NAMED.iter().map(|&(name, measure)| (name, self[measure]));
        measures.chain([("weighted", self.weighted)]).map(|(name, value)| (name, Figure(value)))
    }
}

impl Index<Measure> for Tally {
    type Output = f64;

    fn index(&self, measure: Measure) -> &f64 {
        &self.measures[measure as usize]
    }
}

impl IndexMut<Measure> for Tally {
    fn index_mut(&mut self, measure: Measure) -> &mut f64 {
        &mut self.measures[measure as usize]
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.figures())
    }
}

/// A number as the bill prints it: whole if it is, and else without the noise of a long sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure(pub f64);

impl Figure {
    pub fn tidy(self) -> f64 {
        if self.0.fract() == 0.0 {
            return self.0;
        }
        format!("{:.9e}", self.0).parse().unwrap_or(self.0)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.tidy().fmt(out)
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let value = self.tidy();
        if value.fract() == 0.0 && value < u64::MAX as f64 {
            out.serialize_u64(value as u64)
        } else {
            out.serialize_f64(value)
        }
    }
}
