//! The latency of a netlist's traffic in an empty network, and the most of it that the links carry.

mod bottleneck;
mod demand;
mod grid;
mod phases;
mod streams;
#[cfg(test)]
mod tests;
mod timing;

use std::collections::HashMap;
use std::iter::successors;

use itertools::Itertools;

use super::Budget;
use super::routes::{Tracer, by_via};
use crate::base::packet::Header;
use crate::netlist::Design;
use crate::sim::results::{Bottleneck, Ideal};
use crate::traffic::synthetic::Traffic;
use bottleneck::Flows;
use demand::Demand;
use streams::Stream;
pub use streams::offered;
use timing::Timing;

/// Some seconds' work.
const STEPS: u64 = 1 << 28;
const TOO_MANY_ROUTES: &str = "there are too many routes to follow";
const TOO_SHORT: &str = "it would slow this run; `flitwise inspect` takes the time";

/// A run leaves the figures a look-up of a route for so many flits through a switch.
const FLIT_HOPS_PER_STEP: u64 = 40;
/// For the timing of a link.
const STEPS_PER_LINK: usize = 8;
/// For the mean flits of a size that is drawn.
const STEPS_PER_MEAN_SIZE: u64 = 1 << 15;

pub fn of(design: &Design) -> Ideal {
    within(design, STEPS, TOO_MANY_ROUTES)
}

/// At a small share of the cost of a run. An adaptive routing's bound may be the looser for it.
pub fn beside_run(design: &Design, flit_hops: u64) -> Option<Ideal> {
    (!design.traffic.is_empty()).then(|| match flit_hops / FLIT_HOPS_PER_STEP {
        steps if steps < STEPS => within(design, steps, TOO_SHORT),
        _ => of(design),
    })
}

fn within(design: &Design, steps: u64, if_too_few: &'static str) -> Ideal {
    let patterns = || design.traffic.iter().map(|it| &it.pattern);
    let obstacles = [
        (design.traffic.is_empty(), "there is no traffic"),
        (patterns().any(|it| it.is_multicast()), "messages are multicast"),
        (patterns().any(|it| it.flows().is_some()), "flows have their own sizes"),
        (design.has_operations(), "messages are operations on memory"),
        (!design.outages.is_empty(), "faults change the routes"),
        (design.routes.central.is_some(), "a controller chooses the paths"),
    ];
    if let Some((_, why)) = obstacles.into_iter().find(|it| it.0) {
        return Ideal::left_out(why);
    }
    let drawn_sizes =
        design.traffic.iter().flat_map(Traffic::forms).filter(|it| !it.size.is_fixed());
    let steps = steps.checked_sub(STEPS_PER_MEAN_SIZE * drawn_sizes.count() as u64);
    let find = |steps| match grid::closed_form(design) {
        Some(known) if !grid::may_lack_credits(design) => Some(known),
        known => traced(design, &mut Budget(steps)).or(known),
    };
    match steps.and_then(find) {
        None => Ideal::left_out(if_too_few),
        // A misrouted flit leaves its route, and so relieves the busiest link.
        Some(ideal) if design.misroutes() => {
            Ideal { zero_load_latency: ideal.zero_load_latency, ..Ideal::default() }
        }
        Some(ideal) => ideal,
    }
}

fn traced(whole: &Design, budget: &mut Budget) -> Option<Ideal> {
    let (design, terminals) = (whole.original(), whole.terminals());
    let each_pair = u64::from(design.routing.vias()) * u64::from(design.routes.channels);
    let least_steps = |it: &Traffic| {
        let pairs = u128::from(demand::pairs(&it.pattern, terminals));
        it.forms().count() as u128
            * (pairs * u128::from(each_pair)
                + (STEPS_PER_LINK * design.graph.links().len()) as u128)
    };
    if design.traffic.iter().map(least_steps).sum::<u128>() > budget.0.into() {
        return None;
    }
    let (mut latency, mut bounds) = (Mean::default(), Vec::new());
    for (copy, streams) in streams::by_copy(whole) {
        let design = whole.copy(copy);
        let (mut tracer, mut flows) = (Tracer::new(design), Flows::new(design));
        let heads = streams::heads(design, &streams);
        for stream in streams {
            follow(design, stream, &mut tracer, &mut flows, &mut latency, budget)?;
        }
        bounds.push((copy, flows.bound(&tracer, heads, budget)));
    }
    let (copy, (bound, busiest)) = bounds.into_iter().min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    let bottleneck = busiest.map(|it| it.named(whole, copy));
    Some(figures(latency.cycles / latency.messages, bound, bottleneck))
}

#[derive(Default)]
struct Mean {
    messages: f64,
    cycles: f64,
}

/// Adds one stream's messages to the `flows` and the `latency`.
fn follow(
    design: &Design,
    stream: Stream,
    tracer: &mut Tracer,
    flows: &mut Flows,
    latency: &mut Mean,
    budget: &mut Budget,
) -> Option<()> {
    let demand = Demand::new(stream.pattern, design.terminals(), stream.is_reply);
    let timing = Timing::new(design, stream.flits);
    let legs = timing.legs();
    budget.spend(STEPS_PER_LINK * legs.len());
    let (message, mut phased) = (timing.message(), HashMap::new());
    for destination in 0..design.terminals() {
        let header = Header { destination, class: stream.class, ..Header::default() };
        for (header, shares) in by_via(&*design.routing, header, demand.senders(destination)) {
            let first = tracer.routes.steps();
            let starts = tracer.trace(header, shares.iter().map(|it| it.0), budget)?;
            let flits =
                starts.into_iter().zip(shares.iter().map(|it| it.1 * stream.load)).collect_vec();
            let onward = timing::onward(&tracer.routes, first, &legs);
            for &(start, flits) in &flits {
                let mut path = onward[start - first];
                if let Some(message) = &message {
                    let steps = successors(Some(start), |&it| tracer.routes.nexts(it).next());
                    let crossings = steps.map(|it| timing.crossing(tracer.routes.link(it)));
                    path = *phased.entry(crossings.collect_vec()).or_insert_with_key(|crossings| {
                        budget.spend(message.steps() * crossings.len());
                        crossings
                            .iter()
                            .fold(message.clone(), |message, &it| message.pass(it))
                            .as_leg()
                    });
                }
                latency.messages += flits / stream.flits;
                latency.cycles += flits / stream.flits * timing.latency(path);
            }
            flows.add(&mut tracer.routes, first, flits);
            if tracer.routes.is_full() {
                return None;
            }
        }
    }
    Some(())
}

/// Rounds away what adding many small shares leaves in the last digits.
fn figures(latency: f64, bound: f64, bottleneck: Option<Bottleneck>) -> Ideal {
    let rounded = |value: f64| format!("{value:.8e}").parse().ok();
    let (zero_load_latency, throughput_bound) = (rounded(latency), rounded(bound));
    Ideal { zero_load_latency, throughput_bound, bottleneck, ideal_left_out: None }
}
