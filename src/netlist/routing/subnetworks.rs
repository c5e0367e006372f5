//! `hierarchical`: the routing of a network whose subnetworks have routings of their own.

use std::collections::HashMap;
use std::sync::Arc;

use super::builders::{Built, Context, Unfit};
use crate::routing::{Hierarchical, Member, Safe, Shortfall, Timing};
use crate::topology::Graph;

pub const NAME: &str = "hierarchical";

/// The default gives way to a `table` that relieves the busiest link by this factor.
const CLEARLY_BETTER: f64 = 1.1;

pub fn hierarchical(context: Context) -> Built {
    context.cached(NAME, |context| Ok(Arc::new(build(context)?)))
}

/// Refuses a network that a `table` serves clearly better.
pub fn unless_worse(context: Context) -> Built {
    // A bill is the same with either.
    if context.graph.subnetworks().is_empty() || context.is_only_billed && context.has_a_table() {
        return Err(Unfit::Network("subnetworks"));
    }
    context.cached("hierarchical, unless worse", set_against_table)
}

fn set_against_table(context: Context) -> Built {
    let routing = build(context)?;
    let is_worse = |Safe { table, loads, .. }: Safe| {
        let lacks_layers = routing.is_cramped && table.layers() > Some(1);
        lacks_layers || busiest(context, &loads) * CLEARLY_BETTER < routing.busiest
    };
    if !routing.is_seamless && context.generated_table().is_ok_and(is_worse) {
        return Err(Unfit::Network("more virtual channels to match `table`"));
    }
    Ok(Arc::new(routing))
}

/// Whether the default is as good as one routing of the whole, such as dimension order.
pub fn is_seamless(context: Context) -> bool {
    build(context).is_ok_and(|routing| routing.is_seamless)
}

/// As [`Hierarchical::busiest`], from the pairs of terminals that take each link.
fn busiest(Context { graph, beats, .. }: Context, loads: &[u64]) -> f64 {
    let mut sums = vec![(0.0, 0.0); loads.len()];
    for (link, first) in graph.first_parallel_links().into_iter().enumerate() {
        sums[first].0 += loads[link] as f64;
        sums[first].1 += 1.0 / beats(link);
    }
    let used = sums.into_iter().filter(|&(load, _)| load > 0.0);
    used.map(|(load, rate)| load / rate).fold(graph.terminals().into(), f64::max)
}

fn build(context: Context) -> Result<Hierarchical, Unfit> {
    if context.misroutes {
        return Err(Unfit::Network("switches that do not misroute"));
    }
    let members = members(context)?;
    if members.is_empty() {
        return Err(Unfit::Network("a subnetwork of a family that has a routing of its own"));
    }
    let needed = members.iter().map(|member| member.classes).max().unwrap_or(1);
    if needed > context.channels {
        return Err(Unfit::Channels(needed));
    }
    let timing = Timing { link_cycles: context.link_cycles, beats: context.beats };
    let with = |channels| Hierarchical::new(context.graph, &members, channels, timing);
    with(context.channels).map_err(|shortfall| {
        let mut more =
            (context.channels / needed + 1..=Hierarchical::MAX_LAYERS).map(|it| it * needed);
        match shortfall {
            Shortfall::TooLarge => Unfit::Network("a smaller network"),
            Shortfall::Channels => more
                .find(|&channels| with(channels).is_ok())
                .map_or(Unfit::Network("more links between its subnetworks"), Unfit::Channels),
        }
    })
}

/// The subnetworks whose default routing is no table. All copies of one share its routing.
fn members<'a>(context: Context<'a>) -> Result<Vec<Member<'a>>, Unfit> {
    let (mut members, mut known) = (Vec::new(), HashMap::<*const Graph, _>::new());
    for placed in context.graph.subnetworks() {
        let alone = Context { graph: &placed.graph, waits: true, ..context };
        if !alone.has_own_routing() {
            continue;
        }
        let (routing, classes) = match known.get(&Arc::as_ptr(&placed.graph)) {
            Some(built) => Clone::clone(built),
            None => alone.on_fewest_channels()?,
        };
        known.insert(Arc::as_ptr(&placed.graph), (routing.clone(), classes));
        members.push(Member { placed, routing, classes });
    }
    Ok(members)
}
