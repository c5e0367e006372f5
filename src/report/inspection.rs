//! What `inspect` prints.

use std::fmt::{self, Display, Formatter};

use super::numbers::number;
use super::summary::{credit_loop, ideal};
use super::table::section;
use crate::analysis::Inspection;
use crate::analysis::graph::theory::{Moore, Theorems};
use crate::analysis::graph::{Bisection, DisjointPaths, Figures};

fn distances(Figures { distances, direct, .. }: &Figures) -> String {
    let (diameter, average) = (distances.diameter, number(distances.average_distance));
    let ends = if *direct { "switches" } else { "terminals" };
    match distances.sampled_sources {
        None => format!("diameter {diameter}, average {average}, in hops between {ends}"),
        Some(count) => format!(
            "diameter {diameter} or more, average about {average}, in hops from {count} sampled {ends}"
        ),
    }
}

fn bisection(&Bisection { lower, upper, .. }: &Bisection) -> String {
    if lower == upper {
        format!("width {upper}")
    } else {
        format!("width between {lower} and {upper}")
    }
}

fn disjoint(DisjointPaths { links, switches, sampled }: DisjointPaths) -> String {
    let pairs = if sampled { "each sampled pair" } else { "every pair" };
    format!("for {pairs}, {links} with no link in common and {switches} with no switch")
}

fn moore(Moore { least_diameter, most_switches }: Moore) -> impl Iterator<Item = String> {
    let least = format!("this degree and size need a diameter of {least_diameter} or more");
    let most =
        most_switches.map(|it| format!("this degree and diameter allow {it} switches at most"));
    [least].into_iter().chain(most)
}

fn theorems(theorems: Theorems, degree: usize) -> impl Iterator<Item = String> {
    let distance = theorems.average_distance.map(|it| format!("{} and {}", it.lower, it.upper));
    let [width, load] =
        [theorems.least_bisection_width, theorems.least_throughput].map(|it| it.map(number));
    let steps = theorems.most_total_exchange_steps;
    itertools::chain!(
        distance.map(|it| format!("1: the average distance is between {it}")),
        width.map(|it| format!("2: the bisection width is at least {it}")),
        load.map(|it| format!("3: the best routing carries a uniform load of at least {it}")),
        steps.map(|it| format!("4: {degree} total exchanges take at most {it} steps")),
    )
}

impl Display for Inspection {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { figures, theory, .. } = self;
        let Figures { switches, terminals, links, degree, .. } = *figures;
        let size =
            format!("{switches} switches, {terminals} terminals, {links} links, degree {degree}");
        let apart =
            (!figures.connected).then(|| "of those that a path joins; some have none".into());
        section(out, "network", [size])?;
        section(out, "distance", [distances(figures)].into_iter().chain(apart))?;
        section(out, "bisection", [bisection(&figures.bisection_width)])?;
        section(out, "paths", figures.disjoint_paths.filter(|_| figures.connected).map(disjoint))?;
        section(out, "Moore bound", theory.moore_bound.into_iter().flat_map(moore))?;
        section(out, "theorems", theorems(theory.theorems, degree))?;
        let chances = theory.path_establishment.iter().flatten();
        let chances =
            chances.map(|it| format!("{:5.1}% for path {}", 100.0 * it.probability, it.path));
        section(out, "path is free", chances)?;
        section(out, "routing", self.routing.map(String::from))?;
        section(out, "ideal", [ideal(&self.ideal)])?;
        section(out, "credit loop", self.ideal.bottleneck.iter().filter_map(credit_loop).flatten())
    }
}
