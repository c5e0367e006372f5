//! The constants of a manufacturing process.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::logic::FLIP_FLOP;
use crate::config::values::{Fraction, Real};

/// A process. `hw/tech/45nm.toml` says what each constant means.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Technology {
    /// A file with every constant of a process, which keys beside this one override. Default: the
    /// built-in 45 nm process, `hw/tech/45nm.toml`.
    #[serde(rename = "file")]
    _file: Option<String>,
    /// The area of one gate, a two-input NAND.
    #[serde(deserialize_with = "positive")]
    pub gate_um2: f64,
    /// The delay of one gate.
    #[serde(deserialize_with = "positive")]
    pub gate_ps: f64,
    /// The energy of one toggle of a gate.
    #[serde(deserialize_with = "amount")]
    pub gate_fj: f64,
    /// The leakage power of one gate.
    #[serde(deserialize_with = "amount")]
    pub gate_leakage_nw: f64,
    /// The area of one flip-flop. Default: that of 4 gates.
    #[serde(default, deserialize_with = "positive_if_given")]
    pub flip_flop_um2: Option<f64>,
    /// A flip-flop's clock-to-output delay, setup time and skew together, in gate delays.
    #[serde(deserialize_with = "amount")]
    pub flip_flop_depth: f64,
    /// The energy of a flip-flop's clock pin and its share of the clock tree, in each cycle.
    #[serde(deserialize_with = "amount")]
    pub clock_fj: f64,
    /// The area of one SRAM bit, in gates.
    #[serde(deserialize_with = "amount")]
    pub sram_bit_gates: f64,
    /// The area of an SRAM column's write driver, precharge and sense amplifier, in gates.
    #[serde(deserialize_with = "amount")]
    pub sram_column_gates: f64,
    /// The area of an SRAM row's two decoders and drivers, in gates.
    #[serde(deserialize_with = "amount")]
    pub sram_row_gates: f64,
    /// The delay of an SRAM's bit line and sense amplifier, in gate delays.
    #[serde(deserialize_with = "amount")]
    pub sram_depth: f64,
    /// The energy of one SRAM column's periphery, in one access.
    #[serde(deserialize_with = "amount")]
    pub sram_column_fj: f64,
    /// The energy of each SRAM row's share of a bit line, in one access.
    #[serde(deserialize_with = "amount")]
    pub sram_bit_fj: f64,
    /// The width and spacing of a global wire on a chip, together.
    #[serde(deserialize_with = "amount")]
    pub wire_pitch_um: f64,
    /// The energy of one toggle of a millimetre of wire.
    #[serde(deserialize_with = "amount")]
    pub wire_fj_per_mm: f64,
    /// The delay of a millimetre of wire on a chip, with repeaters.
    #[serde(deserialize_with = "amount")]
    pub wire_ps_per_mm: f64,
    /// The distance from one switch to the next, unless `placement.pitch_mm` gives it.
    #[serde(deserialize_with = "positive")]
    pub hop_mm: f64,
    /// The width and spacing of a wire between packages, together.
    #[serde(deserialize_with = "amount")]
    pub board_pitch_um: f64,
    /// The delay of a millimetre of wire between packages.
    #[serde(deserialize_with = "amount")]
    pub board_ps_per_mm: f64,
    /// The activity factor: the fraction of bits that change, from 0 to 1.
    #[serde(deserialize_with = "fraction")]
    pub toggle_rate: f64,
}

impl Technology {
    /// The text of the default process.
    pub(crate) const BUILT_IN: &str = include_str!("../../../hw/tech/45nm.toml");

    /// The area of some gate equivalents, among which are those of some flip-flops.
    pub(crate) fn area_um2(&self, gates: f64, flip_flops: f64) -> f64 {
        let beyond_gates = self.flip_flop_um2.map_or(0.0, |it| it - FLIP_FLOP * self.gate_um2);
        gates * self.gate_um2 + flip_flops * beyond_gates
    }
}

fn positive_if_given<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    positive(input).map(Some)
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
