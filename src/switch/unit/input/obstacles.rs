//! What each stalled queue waits for, which is how a deadlock is found.

use std::collections::BTreeMap;

use smallvec::smallvec;

use super::InputUnits;
use crate::base::mask::{low_bits, ones};
use crate::base::{Port, Vc};
use crate::routing::Route;
use crate::switch::queue::{Obstacle, Obstacles, Queue};
use crate::switch::unit::OutputUnits;
use crate::switch::view::View;

impl InputUnits {
    /// The queues that would move if nothing were in their way.
    pub fn ready(&self, view: &View) -> impl Iterator<Item = usize> {
        let occupied = self.occupied();
        occupied.filter(|&it| self.is_admitted(it, view.lookup) && !self.states.is_waiting(it))
    }

    /// Gives each queue that asks `outputs` for its way and cannot get it, with what it waits for.
    pub fn obstacles(
        &self,
        outputs: &OutputUnits,
        view: &View,
        stalled: &mut dyn FnMut(Queue, Obstacles),
    ) {
        let plans = view.design.crossbar_outputs(view.ports);
        // A holder whose queue is empty is left out: the rest of its packet has room to come.
        let holder = |queue| Some((self.held(queue)?, Obstacle::Here(self.name(queue))));
        let holders: BTreeMap<_, _> = self.occupied().filter_map(holder).collect();
        let of_head = |queue, output: Port, channel: Vc| {
            let plan = &plans[usize::from(output)];
            let length = || self.length(queue, view.lookup);
            if outputs.free(output) >> channel & 1 == 0 {
                holders.get(&(output, channel)).map(|&holder| smallvec![holder])
            } else if outputs.with_room(output, 1 << channel, length) == 0 {
                Some(outputs.beyond(output, channel, plan))
            } else {
                let needs_credit = view.design.vc_allocator.is_none();
                outputs.beyond_if_full(output, channel, plan).filter(|_| needs_credit)
            }
        };
        for queue in self.ready(view) {
            let obstacles = if let Some((output, channel)) = self.held(queue) {
                outputs.beyond_if_full(output, channel, &plans[usize::from(output)])
            } else {
                let query = self.query(queue, view.lookup);
                let others = query.alternatives().into_iter().map(|it| query.in_bank(it.route));
                let routes = [query.route()].into_iter().chain(others);
                let ways = routes.flat_map(|Route { output, channels }| {
                    let channels = channels & low_bits(plans[usize::from(output)].link.channels);
                    ones(channels).map(move |channel| (output, channel as Vc))
                });
                let each: Option<Vec<Obstacles>> =
                    ways.map(|(output, channel)| of_head(queue, output, channel)).collect();
                each.map(|each| each.into_iter().flatten().collect())
            };
            if let Some(obstacles) = obstacles {
                stalled(self.name(queue), obstacles);
            }
        }
    }
}
