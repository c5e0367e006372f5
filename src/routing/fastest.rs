//! A table of the paths that spend the fewest cycles on links, however many hops they take.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Route, Search, Table};
use crate::base::{Port, SwitchId};

impl Search<'_> {
    pub fn fastest(self) -> Table {
        let (mut table, exits) = (Table::blank(self.graph, None), self.graph.exits());
        for switch in 0..self.graph.switches() {
            let outputs = self.first_outputs(switch);
            for (destination, &(last, exit)) in (0..).zip(&exits) {
                let entry = table.row(destination).start + switch as usize;
                table.outputs[entry] = if last == switch { exit } else { outputs[last as usize] };
            }
        }
        table
    }

    /// Dijkstra's search: the output by which each switch is reached soonest. Of equal paths it
    /// keeps the one whose last hop starts nearest, and then at the lowest switch.
    fn first_outputs(self, start: SwitchId) -> Vec<Port> {
        let graph = self.graph;
        let mut ways = vec![(u64::MAX, Route::NOWHERE); graph.switches() as usize];
        ways[start as usize].0 = 0;
        let mut frontier = BinaryHeap::from([Reverse((0, start))]);
        while let Some(Reverse((cycles, switch))) = frontier.pop() {
            let (best, first_output) = ways[switch as usize];
            if cycles > best {
                continue;
            }
            for (output, link) in (0..).zip(&graph.links()[graph.outputs(switch)]) {
                let Some((_, next)) = link.hop() else { continue };
                let cycles = cycles + u64::from(link.cycles.map_or(self.link_cycles, u16::from));
                if cycles < ways[next as usize].0 {
                    let first_output = if switch == start { output } else { first_output };
                    ways[next as usize] = (cycles, first_output);
                    frontier.push(Reverse((cycles, next)));
                }
            }
        }
        ways.into_iter().map(|(_, output)| output).collect()
    }
}
