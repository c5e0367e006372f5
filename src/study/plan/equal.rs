//! The keys under `equal`, by which a sweep scales its cases to one budget as `compare` does.

use super::own_keys::{choice, flag, take_keys};
use super::{Case, Plan, Texts};
use crate::base::error::{Error, Result};
use crate::study::compare::{Budget, Equalizer, Knob, Resource};

/// What a case is held equal in, and what is scaled to get there.
pub type Terms = Option<(Budget, Knob)>;

/// Takes the assignments to `equal` out of a list, and gives the terms that they state.
pub fn take(assignments: &mut Vec<String>) -> Result<Terms> {
    let (mut resource, mut by, mut payload_only, mut has_budget) = (None, None, false, false);
    let any = take_keys(assignments, "equal.", |key, value| {
        has_budget |= key == "budget";
        match key {
            "budget" if value.eq_ignore_ascii_case("none") => resource = None,
            "budget" => resource = Some(choice::<Resource>(value)?),
            "by" => by = Some(choice::<Knob>(value)?),
            "payload_only" => payload_only = flag(value)?,
            _ => {
                let known = ["budget", "by", "payload_only"];
                return Err(Error::new("unknown key").expected_one_of(key, known));
            }
        }
        Ok(())
    })?;
    if any && !has_budget {
        return Err(Error::new("a key under `equal` is set, but no `equal.budget`"));
    }
    let terms = |resource| {
        let (budget, knob) =
            (Budget { resource, payload_only }, by.unwrap_or(Knob::usual_for(resource)));
        budget.check(knob, ["equal.by", "equal.payload_only"]).map(|()| (budget, knob))
    };
    resource.map(terms).transpose()
}

impl Plan {
    /// Scales each case that has terms to what the first case spends.
    pub(super) fn equalize(
        &self,
        cases: Vec<(Case, Terms)>,
        texts: &mut Texts,
    ) -> Result<Vec<Case>> {
        let resolved = |case: &Case| self.first_run(&case.point).resolved();
        if cases.iter().all(|it| it.1.is_none()) {
            return Ok(cases.into_iter().map(|it| it.0).collect());
        }
        let mut equalizer = Equalizer::new(resolved(&cases[0].0)?);
        let scaled = |(mut case, terms): (Case, Terms)| {
            if let Some(terms) = terms {
                let more =
                    equalizer.assignments(&resolved(&case)?, terms, case.point.trace.is_some());
                let (more, rounding) = more.map_err(|error| error.within(case.name()))?;
                case.rounding = rounding;
                case.point.assignments.extend(more.iter().map(|it| texts.shared(it)));
            }
            Ok(case)
        };
        cases.into_iter().map(scaled).collect()
    }
}
