//! Finds a cycle in a directed graph.

use std::collections::VecDeque;

/// Nodes of which each has an edge to the next, and the last to the first, if there are any. It is
/// the shortest through one of them.
pub fn find(nodes: usize, mut edges: Vec<(u32, u32)>) -> Option<Vec<u32>> {
    edges.sort_unstable();
    let mut first = vec![0; nodes + 1];
    edges.iter().for_each(|edge| first[edge.0 as usize + 1] += 1);
    (0..nodes).for_each(|node| first[node + 1] += first[node]);
    let after = |node: usize| edges[first[node]..first[node + 1]].iter().map(|it| it.1 as usize);

    let start = on_cycle(nodes, after)?;
    let mut before = vec![usize::MAX; nodes];
    let mut queue = VecDeque::from([start]);
    while before[start] == usize::MAX {
        let node = queue.pop_front()?;
        for next in after(node) {
            if before[next] == usize::MAX {
                before[next] = node;
                queue.push_back(next);
            }
        }
    }
    let back = |&node: &usize| (node != start).then(|| before[node]);
    let mut cycle: Vec<_> =
        std::iter::successors(Some(before[start]), back).map(|node| node as u32).collect();
    cycle.reverse();
    Some(cycle)
}

/// Depth first, until an edge leads back into the path.
fn on_cycle<I: Iterator<Item = usize>>(nodes: usize, after: impl Fn(usize) -> I) -> Option<usize> {
    #[derive(Clone, Copy)]
    enum Mark {
        New,
        OnPath,
        Done,
    }
    let mut marks = vec![Mark::New; nodes];
    let mut path = Vec::new();
    for root in 0..nodes {
        let mut next = Some(root);
        loop {
            match next.map(|node| (node, marks[node])) {
                Some((node, Mark::OnPath)) => return Some(node),
                Some((node, Mark::New)) => {
                    marks[node] = Mark::OnPath;
                    path.push((node, after(node)));
                }
                Some((_, Mark::Done)) => {}
                None => path.pop().into_iter().for_each(|(node, _)| marks[node] = Mark::Done),
            }
            let Some((_, edges)) = path.last_mut() else { break };
            next = edges.next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_ways_to_one_node_are_no_cycle() {
        assert_eq!(find(4, vec![(0, 1), (0, 2), (1, 3), (2, 3)]), None);
    }

    #[test]
    fn the_short_way_round_is_given() {
        let edges = vec![(0, 1), (1, 2), (2, 3), (3, 4), (4, 1), (2, 4)];
        assert_eq!(find(5, edges), Some(vec![1, 2, 4]));
    }
}
