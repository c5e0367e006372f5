//! What `faults` prints.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::numbers::rate;
use super::table::section;
use crate::analysis::faults::{Criterion, Loss, Named, Tolerance};

fn names(faults: &[Named]) -> String {
    let name = |fault: &Named| match fault {
        Named::Link([from, to]) => format!("link {from} - {to}"),
        Named::Switch(switch) => format!("switch {switch}"),
    };
    if faults.is_empty() { "no fault".into() } else { faults.iter().map(name).join(", ") }
}

/// Only none and all are rounded to 0% and 100%.
fn percent(share: f64) -> String {
    let nearest_end = share.min(1.0 - share);
    let decimals =
        if nearest_end > 0.0 { (-nearest_end.log10()).ceil().max(3.0) - 1.0 } else { 0.0 };
    format!("{:.*}%", decimals as usize, 100.0 * share)
}

fn throughput(loss: &Loss) -> Vec<String> {
    let interval = loss.ci95.map_or(String::new(), |ci95| format!(" ± {}", rate(ci95)));
    let lost = loss.lost.map_or(String::new(), |lost| match 100.0 * lost {
        percent @ 0.0.. => format!(": {percent:.1}% lost"),
        percent => format!(": {:.1}% gained", -percent),
    });
    let (intact, faulty, runs) = (rate(loss.intact), rate(loss.faulty), loss.runs.len());
    let mean = format!("{intact} intact, {faulty}{interval} over {runs} sets{lost}");
    let worst = loss.runs.first();
    let worst =
        worst.map(|it| format!("{} at worst, with {}", rate(it.accepted), names(&it.faults)));
    let deadlock = loss.deadlock.then(|| "a run ended in deadlock".into());
    [mean].into_iter().chain(worst).chain(deadlock).collect()
}

impl Display for Tolerance {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { failed_links, failed_switches, cases, tolerated, .. } = self;
        let kinds = [(failed_links, "links"), (failed_switches, "switches")];
        let failing = kinds.iter().filter(|it| *it.0 > 0);
        let failing = failing.map(|(count, noun)| format!("{count} of the {noun}")).join(" and ");
        section(out, "failed", Some(failing).filter(|it| !it.is_empty()))?;
        let criterion = match self.criterion {
            Criterion::Connected => "some path joins every pair of terminals",
            Criterion::Routable => "the routing allows every pair a path",
            Criterion::TwoPass => "the routing allows every pair a path, in two passes at most",
        };
        section(out, "criterion", [criterion.into()])?;
        let share = percent(self.share);
        let count = match self.interval.map(|it| [it.lower, it.upper].map(percent)) {
            None => format!("{tolerated} of all {cases} sets: {share}"),
            Some([lower, upper]) => format!(
                "{tolerated} of {cases} sampled sets: {share}, with a 95% interval of {lower} to {upper}"
            ),
        };
        section(out, "tolerated", [count])?;
        section(out, "but not", self.counterexample.as_deref().map(names))?;
        section(out, "throughput", self.throughput.iter().flat_map(throughput))
    }
}
