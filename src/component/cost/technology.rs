//! The constants of a manufacturing process.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::config::values::{Fraction, Real};

/// A process. `hw/tech/45nm.toml` says what each constant means.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Technology {
    /// A file of further keys, which those beside it override.
    #[serde(rename = "file")]
    _file: Option<String>,
    #[serde(deserialize_with = "positive")]
    pub gate_um2: f64,
    #[serde(deserialize_with = "positive")]
    pub gate_ps: f64,
    #[serde(deserialize_with = "amount")]
    pub gate_fj: f64,
    #[serde(deserialize_with = "amount")]
    pub gate_leakage_nw: f64,
    #[serde(deserialize_with = "amount")]
    pub flip_flop_depth: f64,
    #[serde(deserialize_with = "amount")]
    pub clock_fj: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_bit_gates: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_column_gates: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_row_gates: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_depth: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_column_fj: f64,
    #[serde(deserialize_with = "amount")]
    pub sram_bit_fj: f64,
    #[serde(deserialize_with = "amount")]
    pub wire_pitch_um: f64,
    #[serde(deserialize_with = "amount")]
    pub wire_fj_per_mm: f64,
    #[serde(deserialize_with = "amount")]
    pub wire_ps_per_mm: f64,
    #[serde(deserialize_with = "positive")]
    pub hop_mm: f64,
    #[serde(deserialize_with = "amount")]
    pub board_pitch_um: f64,
    #[serde(deserialize_with = "amount")]
    pub board_ps_per_mm: f64,
    #[serde(deserialize_with = "fraction")]
    pub toggle_rate: f64,
}

fn positive<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Real::<false>::deserialize(input).map(|number| number.0)
}

fn amount<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Real::<true>::deserialize(input).map(|number| number.0)
}

fn fraction<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Fraction::deserialize(input).map(|number| number.0)
}
