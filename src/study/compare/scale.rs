//! Fits a design to a budget, by the width of its links or the depth of its buffers.

use serde::Serialize;

use super::budget::{Budget, Meter, Resource};
use crate::base::error::{Error, Result};
use crate::cost::Figure;
use crate::netlist::{Design, Netlist};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Knob {
    /// The width of links
    Width,
    /// The depth of buffers
    Depth,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub key: String,
    pub from: u32,
    pub to: u32,
}

#[derive(Debug, Clone, Serialize)]
pub struct Fit {
    pub changes: Vec<Change>,
    pub spent: Figure,
    /// What is left of the budget: too little for one more step.
    pub remainder: Figure,
    /// The share by which the design could grow if the knob had no steps.
    #[serde(skip)]
    pub rounding: f64,
}

impl Change {
    pub fn assignment(&self) -> String {
        format!("{}={}", self.key, self.to)
    }
}

impl Knob {
    pub fn usual_for(resource: Resource) -> Self {
        if resource == Resource::BufferBits { Self::Depth } else { Self::Width }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Width => "link width",
            Self::Depth => "buffer depth",
        }
    }

    /// The keys that it turns, with their values.
    fn keys(self, design: &Design) -> Vec<(String, u32)> {
        if self == Self::Width {
            return vec![("link.width".into(), design.link.width)];
        }
        let mut keys = Vec::new();
        for switch in &design.original().switch_designs {
            let name = super::tree::segment(&switch.name);
            if let Some(memory) = switch.memory {
                let values = [("flits", memory.flits), ("reserve", memory.reserve)].into_iter();
                let key = |key| format!("switch.{name}.{}.{key}", memory.key);
                keys.extend(values.filter(|it| it.1 > 0).map(|it| (key(it.0), it.1)));
            }
            for (buffer, it) in switch.buffers() {
                let values = [("depth", it.depth), ("shared", it.shared)].into_iter();
                let values = values.filter(|it| it.1 > 0);
                keys.extend(values.map(|it| (format!("switch.{name}.{buffer}.{}", it.0), it.1)));
            }
        }
        keys
    }
}

/// Of the first design, which keeps its size.
pub fn whole_budget(spent: Result<f64>, budget: Budget) -> Result<Fit> {
    let noun = budget.resource.noun();
    match spent? {
        0.0 => Err(Error::new(format!("the first design has no {noun} to serve as a budget"))
            .remedy("name another design first, or choose another budget")),
        spent => Ok(Fit {
            changes: Vec::new(),
            spent: Figure(spent),
            remainder: Figure(0.0),
            rounding: 0.0,
        }),
    }
}

/// The greatest setting of the knob at which a design spends no more than `amount`.
pub fn fit(
    netlist: &Netlist,
    design: &Design,
    meter: &Meter,
    knob: Knob,
    amount: f64,
) -> Result<Fit> {
    let keys = knob.keys(design);
    // The setting is the greatest key's value, and the others keep their proportions.
    let own = keys.iter().map(|it| it.1).max().ok_or_else(|| {
        Error::new("it has no buffer to scale").remedy("scale its links, with `--by width`")
    })?;
    let changes = |setting: u32| {
        let to = move |from| (u64::from(from) * u64::from(setting) / u64::from(own)).max(1) as u32;
        let all = keys.iter().map(move |it| Change { key: it.0.clone(), from: it.1, to: to(it.1) });
        all.filter(|change| change.from != change.to)
    };
    let spent = |setting: u32| {
        let mut scaled = netlist.clone();
        changes(setting).try_for_each(|change| scaled.set(&change.assignment()))?;
        meter.spent(&scaled.check_hardware()?)
    };

    let (at_own, noun) = (meter.spent(design)?, knob.noun());
    // A setting that is refused lies beyond the end that the search is heading for.
    let is_over = |setting| spent(setting).map_or(setting > own, |it| it > amount);
    let setting = if at_own == amount { own } else { last_before(own, is_over) };
    let Some(at_setting) = spent(setting).ok().filter(|&it| it <= amount) else {
        let (least, needed) = (setting + 1, Figure(spent(setting + 1)?));
        let message = format!(
            "at its least {noun}, {least}, it needs {needed} of a budget of {}",
            Figure(amount)
        );
        return Err(
            Error::new(message).remedy("name the costlier design first, or scale something else")
        );
    };
    // A step that costs nothing would be a gift.
    let setting = if at_setting == at_own { own } else { setting };
    let (spent, remainder) = (Figure(at_setting), Figure(amount - at_setting));
    // More is left than one step's worth only if the next setting is refused.
    let rounding = (remainder.0 / at_setting).min(1.0 / f64::from(setting));
    Ok(Fit { changes: changes(setting).collect(), spent, remainder, rounding })
}

/// The last number before those that are over, or 0, by doubling from `start` and then halving.
fn last_before(start: u32, is_over: impl Fn(u32) -> bool) -> u32 {
    let (mut within, mut over) = (0, start);
    while !is_over(over) {
        (within, over) = (over, 2 * over);
    }
    while over - within > 1 {
        let middle = within.midpoint(over);
        *if is_over(middle) { &mut over } else { &mut within } = middle;
    }
    within
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_ends_at_the_last_that_fits() {
        for (start, last) in (1..20).flat_map(|start| (0..70).map(move |last| (start, last))) {
            assert_eq!(last_before(start, |it| it > last), last);
        }
    }
}
