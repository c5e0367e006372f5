//! Finds queues that wait for each other for good, even while the rest of the network moves.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::results::WaitingChannel;
use super::simulation::Simulation;
use crate::base::flit::Flit;
use crate::base::{Port, SwitchId, Vc};
use crate::component::link::FlowControl;
use crate::switch::queue::{self, Obstacle};
use crate::topology::End;

type Queue = (SwitchId, queue::Queue);

/// A stalled queue can move again once any one of these has.
type Waits = BTreeMap<Queue, Awaited>;
type Awaited = SmallVec<[Queue; 4]>;

/// For each channel of each switch's output, how many stages of its backward wires name it.
type Signals = BTreeMap<(SwitchId, Port, Vc), u32>;

impl Simulation {
    /// A dependency cycle of queues of which each waits for the next, if any can never move by themselves.
    pub(super) fn stuck_cycle(&self) -> Option<Vec<Queue>> {
        dependency_cycle(&without_those_that_can_move(self.waits()))
    }

    /// The channels of such a dependency cycle, unless recovery will break it.
    pub(super) fn waiting_cycle(&self) -> Option<Vec<WaitingChannel>> {
        let stuck = self.stuck_cycle()?;
        let is_breakable = |&(switch, queue): &Queue| self.waiting_head(switch, queue).is_some();
        if self.design.routes.recovery.is_some() && stuck.iter().any(is_breakable) {
            return None;
        }
        let graph = &self.design.graph;
        let name = |&(switch, queue): &Queue| {
            let queue::Queue::Input(input, channel) = queue else { return None };
            Some(WaitingChannel::ending_at(graph, End::Switch(switch, input), channel))
        };
        // A queue that only holds an output of its waiter's switch stands for that output's channel,
        // which comes next.
        let waiters = stuck.iter().cycle().skip(stuck.len() - 1);
        let is_in_one_switch = stuck.iter().all(|queue| queue.0 == stuck[0].0);
        let is_named = |(queue, waiter): &(&Queue, &Queue)| is_in_one_switch || queue.0 != waiter.0;
        let channels = stuck.iter().zip(waiters).filter(is_named);
        Some(channels.filter_map(|(queue, _)| name(queue)).collect())
    }

    /// The head at the front of an input's queue, if it holds no output yet.
    pub(super) fn waiting_head(&self, switch: SwitchId, queue: queue::Queue) -> Option<Flit> {
        let queue::Queue::Input(input, vc) = queue else { return None };
        let (circuit, input) = self.network.input(switch, input);
        circuit.inputs().waiting_head(input, vc)
    }

    fn waits(&self) -> Waits {
        let (mut waits, mut signals) = (Waits::new(), Signals::new());
        if self.design.has_stop_wires() {
            self.network.signals(self.now).for_each(|it| *signals.entry(it).or_default() += 1);
        }
        self.network.obstacles(&self.design, self.now, |switch, queue, obstacles| {
            let awaited = obstacles.into_iter().map(|it| self.awaited(switch, it, &signals));
            if let Some(awaited) = awaited.collect::<Option<Vec<_>>>() {
                waits.insert((switch, queue), awaited.into_iter().flatten().collect());
            }
        });
        waits
    }

    /// The queues behind an obstacle, unless something that is still on its way may clear it.
    fn awaited(&self, switch: SwitchId, obstacle: Obstacle, signals: &Signals) -> Option<Awaited> {
        let graph = &self.design.graph;
        let (output, channel, claimed) = match obstacle {
            Obstacle::Here(queue) => return Some(smallvec![(switch, queue)]),
            Obstacle::Beyond { output, channel, claimed } => (output, channel, claimed),
        };
        let link = graph.leaving(End::Switch(switch, output));
        let (next, input) = match graph.links()[link].to {
            End::Switch(next, input) => (next, input),
            End::Terminal(endpoint) => {
                let held = self.terminals.ejection.as_ref()?.stuck(endpoint as usize, channel)?;
                return self.awaited_by_replies(endpoint).filter(|_| held == claimed);
            }
        };
        let queued = self.network.slots_in_use(next, input, channel);
        let plan = self.design.link_plan(link);
        let lasts = match plan.link.flow {
            FlowControl::Credits => queued == claimed,
            FlowControl::Stop => {
                plan.must_stop(queued)
                    && signals.get(&(switch, output, channel)) == Some(&plan.credit_delay())
            }
            FlowControl::Handshake | FlowControl::None => true,
        };
        lasts.then(|| smallvec![(next, queue::Queue::Input(input, channel))])
    }

    /// The full queues of which one must move before an endpoint's terminal can begin a reply.
    fn awaited_by_replies(&self, endpoint: u32) -> Option<Awaited> {
        let Self { design, terminals, network, .. } = self;
        let classes: Vec<_> =
            design.traffic.iter().flat_map(|it| it.replies()).map(|it| it.class).collect();
        let own = (endpoint % design.terminals()..design.graph.terminals())
            .step_by(design.terminals() as usize);
        let mut awaited = Awaited::new();
        let sends_replies =
            |&it: &u32| classes.iter().any(|&class| terminals.carries(it as usize, class));
        for endpoint in own.filter(sends_replies) {
            let (switch, input) = design.graph.entry(endpoint);
            let slots = design.link_plan(design.graph.leaving(End::Terminal(endpoint))).credits;
            for channel in terminals.senders[endpoint as usize].awaited_channels() {
                if network.slots_in_use(switch, input, channel) < slots {
                    return None;
                }
                awaited.push((switch, queue::Queue::Input(input, channel)));
            }
        }
        (!awaited.is_empty() && !design.has_operations()).then_some(awaited)
    }
}

/// Removes each queue that waits, at any remove, for one that can move.
fn without_those_that_can_move(mut waits: Waits) -> Waits {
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

fn dependency_cycle(stuck: &Waits) -> Option<Vec<Queue>> {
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
        let queue = |&switch: &u32| (switch, queue::Queue::Input(0, 0));
        let waits =
            waits.iter().map(|(waiter, any)| (queue(waiter), any.iter().map(queue).collect()));
        let dependency_cycle = dependency_cycle(&without_those_that_can_move(waits.collect()))?;
        Some(dependency_cycle.into_iter().map(|queue| queue.0).collect())
    }

    #[test]
    fn a_cycle_is_named_without_the_queues_that_lead_to_it_unless_it_has_a_way_out() {
        assert_eq!(deadlock(&[(0, &[2]), (1, &[2]), (2, &[3]), (3, &[1])]), Some(vec![2, 3, 1]));
        assert_eq!(deadlock(&[(1, &[2]), (2, &[1, 4]), (4, &[9])]), None);
    }
}
