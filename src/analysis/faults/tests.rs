//! The searches of 64 sets at once are held to plain ones.

use super::sets::Set;
use super::*;
use crate::base::packet::Header;
use crate::routing::{start, walk};
use crate::topology::digraph::{Digraph, Search};
use crate::topology::{End, LinkId};

fn design(network: &str) -> Design {
    crate::analysis::mesh(&format!("network={{{network}}}")).check().unwrap()
}

/// For a routing that gives each pair one path.
fn is_tolerated(design: &Design, criterion: Criterion, set: &Set) -> bool {
    let (graph, hops) = (&design.graph, Digraph::of_hops(&design.graph));
    let down = set.links(graph).collect_vec();
    let works = |link: LinkId| !down.contains(&link);
    let sends = |terminal| works(graph.leaving(End::Terminal(terminal)));
    let routed = |source, destination| {
        let header = Header { destination, ..Header::default() };
        let mut path = walk(graph, &*design.routing, start(graph, source), header);
        sends(source) && path.all(|(link, _)| works(link))
    };
    let joined = |(source, destination)| match criterion {
        Criterion::Connected => {
            let mut search = Search::new(&hops);
            search.run_where(&hops, [graph.entry(source).0], |_, arc| works(arc.id as usize));
            let receives = works(graph.reaching(End::Terminal(destination)));
            sends(source) && receives && search.has_reached(graph.exit(destination).0)
        }
        Criterion::Routable => routed(source, destination),
        Criterion::TwoPass => {
            let mut relays = 0..graph.terminals();
            routed(source, destination)
                || relays.any(|it| routed(source, it) && routed(it, destination))
        }
    };
    let left = (0..graph.terminals()).filter(|&it| sends(it) || !graph.has_one_switch(it));
    left.clone().count() > 0 && left.clone().cartesian_product(left).all(joined)
}

#[test]
fn every_count_is_that_of_trying_each_pair_under_each_set() {
    let networks = [
        "topology='mesh',dims=[3,3]",
        "topology='mesh',dims=[2],concentration=2",
        "topology='manhattan-street',dims=[4,2]",
        "topology='extra-stage-cube',ports=8",
        "topology='omega',ports=8",
        "topology='fat-tree',ports=8",
    ];
    let mut shares = Vec::new();
    for (network, &criterion) in networks.iter().cartesian_product(Criterion::value_variants()) {
        let design = design(network);
        for (links, switches) in [(0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1)] {
            let Ok(sets) = Sets::new(&design.graph, links, switches, 1) else { continue };
            let all = sets.at_most(u64::MAX).collect_vec();
            let expected = all.iter().filter(|set| is_tolerated(&design, criterion, set)).count();
            let found = Tolerance::of(&design, criterion, &sets, None).unwrap();
            assert_eq!(
                (found.sets, found.cases, found.tolerated),
                (Some(all.len() as u64), all.len() as u64, expected as u64),
                "{network}, {criterion:?}, {links}, {switches}"
            );
            assert_eq!(found.counterexample.is_some(), expected < all.len());
            shares.push(found.share);
        }
    }
    assert!(shares.iter().filter(|&&share| 0.0 < share && share < 1.0).count() > 20);
}

#[test]
fn about_19_in_20_intervals_hold_the_true_share() {
    let graph = design("topology='mesh',dims=[4,3]").graph;
    let count = |seed, most| Tolerance::of_wiring(&Sets::new(&graph, 4, 1, seed).unwrap(), most);
    let truth = count(0, None);
    assert!(truth.exhaustive && truth.interval.is_none());
    let intervals = (0..400).map(|seed| count(seed, Some(200)).interval.unwrap());
    let held = intervals.filter(|it| (it.lower..=it.upper).contains(&truth.share)).count();
    assert!((365..=393).contains(&held), "{held}");
}

#[test]
fn a_sample_without_a_failure_does_not_claim_certainty() {
    let Between { lower, upper } = wilson(100, 100);
    assert!((lower - 100.0 / (100.0 + Z * Z)).abs() < 1e-12 && upper == 1.0);
}
