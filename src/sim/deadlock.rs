//! Finds queues that wait for each other for good, even while the rest of the network moves.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::results::WaitingChannel;
use super::simulation::Simulation;
use crate::base::{Channel, Port, SwitchId};
use crate::switch::Obstacle;
use crate::topology::End;

type Queue = (SwitchId, Port, Channel);
/// A stalled queue can move again once any one of these has.
type Waits = BTreeMap<Queue, SmallVec<[Queue; 4]>>;

impl Simulation {
    /// A circle of channels of which each waits for the next, if any can never move again.
    pub(super) fn find_deadlock(&self) -> Option<Vec<WaitingChannel>> {
        let circle = circle(&without_the_hopeful(self.waits()))?;
        let graph = &self.design.graph;
        let name = |(switch, input, channel)| WaitingChannel {
            from: graph.node_name(graph.links()[graph.reaching(End::Switch(switch, input))].from),
            to: graph.switch_name(switch),
            input,
            channel,
        };
        // A queue that only holds an output of its waiter's switch stands for that output's channel,
        // which comes next.
        let waiters = circle.iter().cycle().skip(circle.len() - 1);
        let channels = circle.iter().zip(waiters).filter(|(queue, waiter)| queue.0 != waiter.0);
        Some(channels.map(|(&queue, _)| name(queue)).collect())
    }

    fn waits(&self) -> Waits {
        let (design, graph) = (&self.design, &self.design.graph);
        let mut waits = Vec::new();
        for index in self.network.awake.ones() {
            let switch = index as SwitchId;
            let link = |output| graph.leaving(End::Switch(switch, output));
            // A sender without credit is not stalled if a credit, or a flit, is still on its way.
            let queue = |obstacle| match obstacle {
                Obstacle::Here(input, channel) => Some((switch, input, channel)),
                Obstacle::Beyond(output, channel) => {
                    let End::Switch(next, input) = graph.links()[link(output)].to else {
                        return None;
                    };
                    let queued = self.network.switches[next as usize].0.queued(input, channel);
                    (queued == design.link_plan(link(output)).credits)
                        .then_some((next, input, channel))
                }
            };
            self.network.switches[index].0.obstacles(
                self.network.lookup(self.now, switch),
                |output| design.link_plan(link(output)).link.channels,
                |input, channel, obstacles| {
                    let queues: Option<_> = obstacles.into_iter().map(queue).collect();
                    waits.extend(queues.map(|queues| ((switch, input, channel), queues)));
                },
            );
        }
        waits.into_iter().collect()
    }
}

/// Removes each queue that waits, at any remove, for one that can move.
fn without_the_hopeful(mut waits: Waits) -> Waits {
    let mut waiters: BTreeMap<Queue, Vec<Queue>> = BTreeMap::new();
    for (&waiter, awaited) in &waits {
        awaited.iter().for_each(|&queue| waiters.entry(queue).or_default().push(waiter));
    }
    let mut moving: Vec<_> = waiters.keys().copied().filter(|it| !waits.contains_key(it)).collect();
    while let Some(queue) = moving.pop() {
        let freed = waiters.remove(&queue).unwrap_or_default();
        moving.extend(freed.into_iter().filter(|waiter| waits.remove(waiter).is_some()));
    }
    waits
}

fn circle(stuck: &Waits) -> Option<Vec<Queue>> {
    let (mut path, mut places) = (Vec::new(), BTreeMap::new());
    let mut queue = *stuck.keys().next()?;
    loop {
        if let Some(start) = places.insert(queue, path.len()) {
            return Some(path.split_off(start));
        }
        path.push(queue);
        queue = *stuck[&queue].first()?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deadlock(waits: &[(u32, &[u32])]) -> Option<Vec<u32>> {
        let queue = |&switch: &u32| (switch, 0, 0);
        let waits =
            waits.iter().map(|(waiter, any)| (queue(waiter), any.iter().map(queue).collect()));
        let circle = circle(&without_the_hopeful(waits.collect()))?;
        Some(circle.into_iter().map(|queue| queue.0).collect())
    }

    #[test]
    fn a_circle_is_named_without_the_queues_that_lead_to_it() {
        assert_eq!(deadlock(&[(0, &[2]), (1, &[2]), (2, &[3]), (3, &[1])]), Some(vec![2, 3, 1]));
    }

    #[test]
    fn a_circle_with_a_way_out_is_no_deadlock() {
        assert_eq!(deadlock(&[(1, &[2]), (2, &[1, 4]), (4, &[9])]), None);
    }
}
