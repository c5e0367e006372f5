//! Which terminals have a route to which, in a network where some have none.

use bitvec::vec::BitVec;

use crate::base::{SwitchId, TerminalId};
use crate::topology::Graph;
use crate::topology::digraph::{Digraph, Search};

#[derive(Debug)]
pub struct Reach {
    /// By terminal, the place of the switch that it sends to among all such.
    entries: Vec<u32>,
    /// By destination, and then by that place.
    arrives: Vec<BitVec>,
    /// The pairs of terminals that have no route.
    pub unrouted: u64,
}

impl Reach {
    /// `None` if every pair has a route. `arrives` is asked destination by destination, about a
    /// terminal of each switch that has any.
    pub fn of<E>(
        graph: &Graph,
        mut arrives: impl FnMut(TerminalId, TerminalId) -> Result<bool, E>,
    ) -> Result<Option<Self>, E> {
        let (mut places, mut senders) = (vec![None; graph.switches() as usize], Vec::new());
        let enter = |terminal| {
            let place = *places[graph.entry(terminal).0 as usize].get_or_insert_with(|| {
                senders.push((terminal, 0));
                senders.len() - 1
            });
            senders[place].1 += 1;
            place as u32
        };
        let entries = (0..graph.terminals()).map(enter).collect();
        let mut reach = Self { entries, arrives: Vec::new(), unrouted: 0 };
        for destination in 0..graph.terminals() {
            let mut row = BitVec::with_capacity(senders.len());
            senders.iter().try_for_each(|it| arrives(it.0, destination).map(|it| row.push(it)))?;
            reach.unrouted += row.iter_zeros().map(|place| senders[place].1).sum::<u64>();
            reach.arrives.push(row);
        }
        Ok(Some(reach).filter(|it| it.unrouted > 0))
    }

    /// That of a routing which joins all the terminals that the links do.
    pub fn of_links(graph: &Graph) -> Option<Self> {
        let backward = Digraph::of_hops(graph).reversed();
        let (mut search, mut searched) = (Search::new(&backward), None::<SwitchId>);
        let Ok(reach) = Self::of::<std::convert::Infallible>(graph, |source, destination| {
            let goal = graph.exit(destination).0;
            if searched.replace(goal) != Some(goal) {
                search.run(&backward, goal);
            }
            Ok(search.has_reached(graph.entry(source).0))
        });
        reach
    }

    pub fn joins(&self, source: TerminalId, destination: TerminalId) -> bool {
        self.arrives[destination as usize][self.entries[source as usize] as usize]
    }
}
