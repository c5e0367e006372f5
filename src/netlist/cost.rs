//! `[cost]`: what the bill is weighted by, the clock, and the technology.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::component::cost::{Measure, Technology};
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::keyed_by;
use crate::config::values::Real;

#[derive(Debug, Clone)]
pub struct CostPlan {
    pub weights: Vec<(Measure, f64)>,
    /// The stated clock, which overrides the estimate.
    pub clock_ghz: Option<f64>,
    pub technology: Technology,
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
                let refusal =
                    ConfigError::unknown("", "measure", name, Measure::NAMED.map(|it| it.0));
                refusal.under(name).under("weights").under("cost")
            })
        };
        Ok(CostPlan {
            weights: self.weights.iter().map(weigh).collect::<Checked<_>>()?,
            clock_ghz: self.clock_ghz.map(|clock| clock.0),
            technology: self.technology.clone(),
        })
    }
}
