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
    /// What one of each measure adds to the cost `weighted`, as in `{ links = 2, crosspoints = 1
    /// }`.
    #[serde(default)]
    #[schemars(transform = keyed_by(&Measure::NAMED, describe_weight))]
    weights: BTreeMap<String, Real<true>>,
    /// The clock frequency, if you know it. Default: the estimate from the slowest pipeline stage.
    clock_ghz: Option<Real<false>>,
    /// The constants of the process. Each defaults to its value in `file`.
    technology: Technology,
}

fn describe_weight(measure: &str) -> String {
    format!("The weight of the measure `{measure}`. Default: 0.")
}

impl CostSpec {
    pub fn check(&self) -> Checked<CostPlan> {
        let weigh = |(name, weight): (&String, &Real<true>)| {
            let found = Measure::NAMED.iter().find(|measure| measure.0 == name);
            let unknown =
                || ConfigError::unknown("", "measure", name, Measure::NAMED.map(|it| it.0));
            let refusal = || unknown().under(name).within("cost.weights");
            found.map(|measure| (measure.1, weight.0)).ok_or_else(refusal)
        };
        Ok(CostPlan {
            weights: self.weights.iter().map(weigh).collect::<Checked<_>>()?,
            clock_ghz: self.clock_ghz.map(|clock| clock.0),
            technology: self.technology.clone(),
        })
    }
}
