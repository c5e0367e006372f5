//! The answer of a search, as sentences and tables.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::numbers::{number, with_interval};
use super::table::{row, table_of};
use super::words::{beyond_estimate, but_loses, lead, listed};
use crate::config::error::shown;
use crate::study::optimize::answer::{Answer, Entry, Margin};
use crate::study::optimize::{Flaw, Limit};

impl Display for Flaw {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Unconfirmed => "was not confirmed within the budget",
            Self::FailsOnFreshSeeds => "fails on fresh seeds",
            Self::NotConverged => "does not converge",
            Self::Saturated => "saturates",
            Self::LacksAFigure => "lacks a figure",
            Self::BeyondBound => "is ruled out by an analytic bound",
            Self::OverPackageLimit => "exceeds a package's limit",
            Self::WrongResult => "gives a wrong result",
            Self::CanDeadlock => "can deadlock",
            Self::Invalid => "is invalid",
        })
    }
}

impl Display for Answer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.conclusion().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
        let leaders = self.leaders();
        if leaders.len() > 1 { writeln!(out, "\n{}", table_of(&leaders)) } else { Ok(()) }
    }
}

impl Answer<'_> {
    /// The first sentence is the answer.
    pub(super) fn conclusion(&self) -> Vec<String> {
        let Some(best) = &self.best else { return self.failure() };
        let aims = self.goal.objectives.iter().map(|it| {
            let figure = number(best.figures[&it.column]);
            format!("{} {figure}", it.column)
        });
        let aims = listed(aims).unwrap_or_default();
        let found = if self.proved { "" } else { " found" };
        let lost = but_loses(best.remarks.lost);
        let answer = match self.front.len() {
            0 => format!("The best design{found} has {aims}{lost}."),
            1 => format!("The Pareto front{found} is one design, with {aims}{lost}."),
            count => {
                format!("The Pareto front{found} has {count} designs. The first has {aims}{lost}.")
            }
        };
        let choice = self.choice(best, None);
        let choice = (!choice.is_empty()).then(|| format!("It is {choice}."));
        let margins =
            self.goal.limits.iter().zip(&self.limits).map(|it| self.margin(best, it.0, it.1));
        let clock = best.remarks.clock_beyond_estimate.map(beyond_estimate);
        let clock = clock.map(|it| format!("Note that {it}."));
        let rest = choice.into_iter().chain([self.certainty()]).chain(self.confirmation(best));
        let doubtful = self.front.iter().filter(|it| !it.confirmed).count();
        let doubt = (best.fresh_seeds.is_some() && doubtful > 0).then(|| {
            format!("No runs were left to confirm {doubtful} of the front: raise --max-runs.")
        });
        [answer].into_iter().chain(rest).chain(doubt).chain(margins).chain(clock).collect()
    }

    fn failure(&self) -> Vec<String> {
        let found = if self.proved { "" } else { " was found that" };
        let nearest = self.nearest_miss.as_ref().map(|it| {
            let missed =
                self.goal.limits.iter().filter(|limit| it.misses.contains(&limit.to_string()));
            let missed = missed.map(|limit| {
                format!(
                    "has {} {} against {}",
                    limit.column,
                    number(it.figures[&limit.column]),
                    limit.value
                )
            });
            let why = listed(it.flaw.iter().map(Flaw::to_string).chain(missed)).unwrap_or_default();
            let error = it.error.as_ref().map_or(String::new(), |it| format!(": {it}"));
            let choice = Some(self.choice(it, None)).filter(|it| !it.is_empty());
            format!(
                "The nearest miss{} {why}{error}.",
                choice.map_or(String::new(), |it| format!(", {it},"))
            )
        });
        let answer = format!("No design{found} meets the limits.");
        [answer].into_iter().chain(nearest).chain([self.certainty()]).collect()
    }

    fn certainty(&self) -> String {
        let designs = &self.designs;
        let effort = format!(
            "{} runs simulated {} of {} designs",
            self.runs, designs.simulated, designs.all
        );
        if self.proved {
            let is_random = self.best.as_ref().is_some_and(|it| it.fresh_seeds.is_some());
            let seeds = if is_random { " for the seeds that were run" } else { "" };
            let has_rest = designs.all > designs.simulated as u128;
            let rest = if has_rest { ", and the bill or analysis rules out the rest" } else { "" };
            return format!("That is proved{seeds}: {effort}{rest}.");
        }
        let unpriced = designs.all - designs.priced as u128;
        let unconfirmed = designs.flaws.get(&Flaw::Unconfirmed).copied().unwrap_or(0);
        let doubts = [
            (unpriced, "were not examined"),
            (designs.open as u128, "might do better and were not run (raise --max-runs)"),
            (unconfirmed as u128, "did better but could not be confirmed (raise --max-runs)"),
            (designs.unsettled as u128, "did not converge (raise run.cycles)"),
        ];
        let doubts =
            doubts.iter().filter(|it| it.0 > 0).map(|(count, why)| format!("{count} {why}"));
        format!("That is not proved: {effort}; {}.", listed(doubts).unwrap_or_default())
    }

    fn confirmation(&self, best: &Entry) -> Option<String> {
        if !best.confirmed {
            return Some(
                "No runs were left to confirm it on fresh seeds: raise --max-runs.".into(),
            );
        }
        let fresh = best.fresh_seeds.as_ref()?;
        let figures = fresh.estimates.iter().filter(|it| !self.goal.is_priced(it.0));
        let figures =
            listed(figures.map(|(column, &it)| format!("{column} {}", with_interval(it))));
        let is_close = |limit: &&Limit| {
            let found = fresh.estimates[&limit.column];
            found.ci95.is_some_and(|ci95| limit.excess(found.mean) + ci95 > 0.0)
        };
        let close = listed(self.goal.limits.iter().filter(is_close));
        Some(format!(
            "It holds on {} fresh seeds{}{}.",
            fresh.seeds,
            figures.map_or(String::new(), |it| format!(", with {it}")),
            close.map_or(String::new(), |it| format!("; the interval reaches past {it}")),
        ))
    }

    fn margin(&self, best: &Entry, limit: &Limit, margin: &Margin) -> String {
        let own = number(best.figures[&limit.column]);
        let Some(stopped) = &margin.stops else {
            return format!(
                "{limit} is met at {own}, and alone stops no better design that was run."
            );
        };
        let gain = stopped.objective.map_or(String::new(), |it| compared(it, best.objective));
        let (column, needed) =
            (&self.goal.objectives[0].column, number(stopped.figures[&limit.column]));
        format!("{limit} is met at {own}, and binds: allowing {needed} would give {column} {gain}.")
    }

    /// A design's values, or only those that differ from another's.
    fn choice(&self, design: &Entry, other: Option<&Entry>) -> String {
        let is_shown = |&(place, value): &(usize, &(_, std::sync::Arc<str>))| match other {
            Some(other) => other.parameters[place].1 != value.1,
            None => place > 0 || self.has_several_netlists,
        };
        let values = design.parameters.iter().enumerate().filter(is_shown).map(|it| it.1);
        let values = values.filter(|it| !it.1.is_empty());
        values.map(|(key, value)| format!("{}={}", shown(key), shown(value))).join(", ")
    }

    fn columns(&self) -> impl Iterator<Item = &String> {
        self.goal.columns.iter().map(|it| &it.name)
    }

    /// The designs whose netlists were written, under a header. Keys are cut to their last parts.
    pub(super) fn leaders(&self) -> Vec<Vec<String>> {
        let first = self.best.iter().chain(&self.nearest_miss);
        let all = first.chain(self.front.iter().skip(1)).chain(&self.runners_up);
        let all = all.filter(|it| it.file.is_some()).collect_vec();
        let Some(first) = all.first() else { return Vec::new() };
        let skipped = usize::from(!self.has_several_netlists);
        let keys = first.parameters[skipped..].iter().map(|it| &*it.0).collect_vec();
        let header = keys.iter().map(|key| shown(ending(key, &keys)));
        let line = |it: &&Entry| {
            let values = it.parameters[skipped..].iter().map(|it| shown(&it.1));
            let figures = self
                .columns()
                .map(|column| it.figures.get(column).map_or("-".into(), |&it| number(it)));
            row(it.file.as_deref().unwrap_or_default(), values.chain(figures))
        };
        [row("file", header.chain(self.columns().cloned()))]
            .into_iter()
            .chain(all.iter().map(line))
            .collect()
    }

    /// What one step of each key does to the best design, under a header.
    pub(super) fn steps(&self) -> Vec<Vec<String>> {
        let Some(best) = &self.best else { return Vec::new() };
        let line = |it: &Entry| {
            let figure = |column: &String| {
                let own = best.figures.get(column).copied();
                it.figures.get(column).map_or("-".into(), |&it| compared(it, own))
            };
            let missed = listed(it.misses.iter()).map(|it| format!("misses {it}"));
            let otherwise = if it.simulated { "meets the limits" } else { "was not run" };
            let outcome = it.flaw.map(|it| it.to_string()).or(missed).unwrap_or(otherwise.into());
            row(&self.choice(it, Some(best)), self.columns().map(figure).chain([outcome]))
        };
        let header = row("with", self.columns().cloned().chain(["the design".into()]));
        [header].into_iter().chain(self.neighbours.iter().map(line)).collect()
    }
}

/// A figure, and how far it is from another, as in "4.2 (12% below)".
fn compared(figure: f64, other: Option<f64>) -> String {
    match other.filter(|&other| other > 0.0 && other != figure) {
        Some(other) if figure > 2.0 * other => {
            format!("{} ({:.1} times)", number(figure), figure / other)
        }
        Some(other) => format!("{} ({})", number(figure), lead(figure / other)),
        None => number(figure),
    }
}

/// The last two parts of a key, or as many more as tell it from the others.
fn ending<'a>(key: &'a str, keys: &[&str]) -> &'a str {
    let mut endings = key.rmatch_indices('.').skip(1).map(|(dot, _)| &key[dot + 1..]);
    let is_its_own = |end: &&str| keys.iter().filter(|it| it.ends_with(end)).count() == 1;
    endings.find(is_its_own).unwrap_or(key)
}
