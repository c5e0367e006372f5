use super::*;
use crate::analysis::{draw_to_front, sampler};

fn outline(network: &str) -> Outline {
    crate::analysis::mesh(&format!("network={{{network}}}")).outline().unwrap()
}

fn shuffled(terminals: u32, seed: u64) -> Vec<Connection> {
    let mut destinations = (0..terminals).collect_vec();
    draw_to_front(&mut destinations, terminals as usize, &mut sampler(seed));
    (0..).zip(destinations).collect()
}

#[test]
fn every_path_joins_its_ends_and_shares_no_link_in_its_pass() {
    for network in [
        "topology='omega',ports=32",
        "topology='extra-stage-cube',ports=16",
        "topology='mesh',dims=[5,5]",
        "topology='binary-tree',levels=4",
        "topology='clos',ports=16,radix=4,middle=2",
    ] {
        let outline = outline(network);
        let (graph, mut fabric) = (&outline.graph, Fabric::new(&outline));
        let connections = [1, 2].map(|seed| shuffled(graph.terminals(), seed)).concat();
        let ways = fabric.survey(&connections).unwrap();
        let (slots, least) = solve(&mut fabric, &ways.iter().collect_vec(), &mut Budget(1 << 22));
        assert!((2..=count(&slots)).contains(&least), "{network}");
        let mut claims =
            slots.iter().flat_map(|(pass, path)| path.iter().map(move |it| (pass, it)));
        assert!(claims.all_unique());
        for ((_, path), &(source, destination)) in slots.iter().zip_eq(&connections) {
            let links = path.iter().map(|&link| graph.links()[link as usize]).collect_vec();
            assert_eq!(links[0].from, End::Terminal(source));
            assert_eq!(links[links.len() - 1].to, End::Terminal(destination));
            assert!(
                links.windows(2).all(|it| graph.node_name(it[0].to) == graph.node_name(it[1].from))
            );
        }
    }
}

/// Tries every path and pass for each connection in turn.
fn fits(ways: &[Ways], passes: usize, taken: &mut Vec<(usize, u32)>) -> bool {
    let Some((first, rest)) = ways.split_first() else { return true };
    first.listed.iter().flatten().cartesian_product(0..passes).any(|(path, pass)| {
        let before = taken.len();
        let is_free = path.iter().all(|&link| !taken.contains(&(pass, link)));
        taken.extend(path.iter().map(|&link| (pass, link)));
        let is_done = is_free && fits(rest, passes, taken);
        taken.truncate(before);
        is_done
    })
}

#[test]
fn small_counts_are_those_of_trying_everything() {
    let networks = [
        "topology='ring',nodes=8",
        "topology='mesh',dims=[4,2]",
        "topology='omega',ports=16",
        "topology='binary-tree',levels=3",
    ];
    let mut counts = Vec::new();
    for (outline, seed) in networks.map(outline).iter().cartesian_product(0..25) {
        let connections = shuffled(outline.graph.terminals(), seed);
        let ways = Fabric::new(outline).survey(&connections).unwrap();
        let least = (1..).find(|&passes| fits(&ways, passes, &mut Vec::new())).unwrap();
        let found = Passes::of(outline, &connections, false).unwrap();
        assert_eq!((found.passes, found.lower_bound), (least, least), "{connections:?}");
        counts.push(least);
    }
    assert!(counts.contains(&1) && counts.contains(&3));
}
