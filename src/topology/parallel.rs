//! Links that join the same two switches in the same direction.

use super::{Graph, LinkId};

impl Graph {
    /// By link, the first of the links that are parallel to it. That is itself if it has none.
    pub fn first_parallel_links(&self) -> Vec<LinkId> {
        let mut latest: Vec<Option<LinkId>> = vec![None; self.switches() as usize];
        let first = |link: LinkId| {
            let Some(hop @ (_, to)) = self.links[link].hop() else { return link };
            let earlier = latest[to as usize].filter(|&it| self.links[it].hop() == Some(hop));
            *latest[to as usize].insert(earlier.unwrap_or(link))
        };
        (0..self.links.len()).map(first).collect()
    }
}
