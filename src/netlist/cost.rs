//! `[cost]`: what the bill is weighted by, the clock, and the technology.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::fault::{Checked, Fault};
use super::schema::keyed_by;
use super::values::{Fraction, Real};

/// What the bill counts. `docs/cost.md` defines each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Switches,
    Links,
    NetworkWidth,
    Wires,
    PayloadWires,
    HeaderWires,
    FlowControlWires,
    Pins,
    Crosspoints,
    BufferSlots,
    BufferBits,
    StorageBits,
    SramBits,
    Arbiters,
    ArbiterGates,
    RoutingTableBits,
    RoutingGates,
    Gates,
    AreaMm2,
}

impl Measure {
    /// As `[cost.weights]` and every output name them.
    pub const NAMED: [(&str, Self); 19] = [
        ("switches", Self::Switches),
        ("links", Self::Links),
        ("network_width", Self::NetworkWidth),
        ("wires", Self::Wires),
        ("payload_wires", Self::PayloadWires),
        ("header_wires", Self::HeaderWires),
        ("flow_control_wires", Self::FlowControlWires),
        ("pins", Self::Pins),
        ("crosspoints", Self::Crosspoints),
        ("buffer_slots", Self::BufferSlots),
        ("buffer_bits", Self::BufferBits),
        ("storage_bits", Self::StorageBits),
        ("sram_bits", Self::SramBits),
        ("arbiters", Self::Arbiters),
        ("arbiter_gates", Self::ArbiterGates),
        ("routing_table_bits", Self::RoutingTableBits),
        ("routing_gates", Self::RoutingGates),
        ("gates", Self::Gates),
        ("area_mm2", Self::AreaMm2),
    ];
}

#[derive(Debug, Clone)]
pub struct CostPlan {
    pub weights: Vec<(Measure, f64)>,
    /// The stated clock, which overrides the estimate.
    pub clock_ghz: Option<f64>,
    pub technology: Technology,
}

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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CostSpec {
    #[serde(default)]
    #[schemars(transform = keyed_by(&Measure::NAMED))]
    weights: BTreeMap<String, Real<true>>,
    clock_ghz: Option<Real<false>>,
    /// Keys that are not given come from `file`, or from the built-in 45 nm process.
    technology: Technology,
}

impl CostSpec {
    pub fn check(&self) -> Checked<CostPlan> {
        let weigh = |(name, weight): (&String, &Real<true>)| {
            let found = Measure::NAMED.iter().find(|measure| measure.0 == name);
            found.map(|measure| (measure.1, weight.0)).ok_or_else(|| {
                let fault = Fault::unknown("", "measure", name, Measure::NAMED.map(|it| it.0));
                fault.under(name).under("weights").under("cost")
            })
        };
        Ok(CostPlan {
            weights: self.weights.iter().map(weigh).collect::<Checked<_>>()?,
            clock_ghz: self.clock_ghz.map(|clock| clock.0),
            technology: self.technology.clone(),
        })
    }
}
