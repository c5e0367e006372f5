//! The fewest hops between one switch and each of the others.

use std::collections::VecDeque;

use super::digraph::{Digraph, Search};
use super::{Graph, Shape};
use crate::base::SwitchId;

impl Graph {
    /// By switch. `u16::MAX` stands for no path, or one too long to count.
    pub fn distances_from(&self, start: SwitchId) -> Vec<u16> {
        self.breadth_first(start, |switch| {
            self.outputs(switch).filter_map(|link| Some(self.links[link].hop()?.1))
        })
    }

    /// Likewise, against the links.
    pub fn distances_to(&self, goal: SwitchId) -> Vec<u16> {
        self.breadth_first(goal, |switch| {
            self.inputs(switch).filter_map(|link| Some(self.links[link].hop()?.0))
        })
    }

    pub fn joins_all_terminals(&self) -> bool {
        self.joins((0..self.terminals()).map(|terminal| self.entry(terminal).0))
    }

    pub fn joins_all_switches(&self) -> bool {
        self.joins(0..self.switches())
    }

    /// Some switches all reach each other if they reach, and are reached from, the first. Only a
    /// network that is listed link by link can lack a path that a packet needs.
    fn joins(&self, switches: impl Iterator<Item = SwitchId> + Clone) -> bool {
        let Some(first) =
            switches.clone().next().filter(|_| matches!(self.shape, Shape::Irregular))
        else {
            return true;
        };
        let forward = Digraph::of_hops(self);
        [forward.reversed(), forward].iter().all(|hops| {
            let mut search = Search::new(hops);
            search.run(hops, first);
            switches.clone().all(|switch| search.has_reached(switch))
        })
    }

    fn breadth_first<I: Iterator<Item = SwitchId>>(
        &self,
        start: SwitchId,
        neighbours: impl Fn(SwitchId) -> I,
    ) -> Vec<u16> {
        let mut distances = vec![u16::MAX; self.switches() as usize];
        distances[start as usize] = 0;
        let mut frontier = VecDeque::from([start]);
        while let Some(switch) = frontier.pop_front() {
            let further = distances[switch as usize].saturating_add(1);
            for next in neighbours(switch) {
                if further < distances[next as usize] {
                    distances[next as usize] = further;
                    frontier.push_back(next);
                }
            }
        }
        distances
    }
}

#[cfg(test)]
mod tests {
    use crate::topology::{GraphBuilder, Overrides};

    #[test]
    fn distances_follow_one_way_links_and_stop_at_the_largest() {
        const SWITCHES: u32 = 70_000;
        let mut builder = GraphBuilder::named(vec![String::new(); SWITCHES as usize]);
        (0..SWITCHES).for_each(|it| builder.one_way(it, (it + 1) % SWITCHES, Overrides::default()));
        let ring = builder.finish();
        assert_eq!(ring.distances_from(1)[..4], [u16::MAX, 0, 1, 2]);
        assert_eq!(ring.distances_to(2)[..4], [2, 1, 0, u16::MAX]);
    }
}
