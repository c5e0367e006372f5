//! What each stalled lane waits for, which is how a deadlock is found.

use std::collections::BTreeMap;

use smallvec::smallvec;

use super::{Inputs, Step};
use crate::base::capacity::Capacity;
use crate::base::mask::{low_bits, ones};
use crate::base::{Channel, Port};
use crate::routing::Route;
use crate::switch::output_channels::OutputChannels;
use crate::switch::queue::{Obstacle, Obstacles, Queue};
use crate::switch::view::View;

impl<C: Capacity> Inputs<C> {
    /// The lanes that would move if nothing were in their way.
    pub fn ready(&self, view: &View) -> impl Iterator<Item = usize> {
        let occupied = self.buffer.occupied().ones();
        occupied
            .filter(|&it| self.is_admitted(it, view.lookup) && self.lanes.step(it) != Step::Wait)
    }

    /// For lanes that ask `outputs` for their way.
    pub fn obstacles(
        &self,
        outputs: &OutputChannels<C>,
        view: &View,
        stalled: &mut dyn FnMut(Queue, Obstacles),
    ) {
        let plans = view.design.crossbar_outputs(view.site);
        // A holder whose lane is empty is left out: the rest of its packet has room to come.
        let holder = |lane| Some((self.lanes.held(lane)?, Obstacle::Here(self.queue(lane))));
        let holders: BTreeMap<_, _> = self.buffer.occupied().ones().filter_map(holder).collect();
        let of_head = |lane, output: Port, channel: Channel| {
            let plan = &plans[usize::from(output)];
            let length = || self.length(lane, view.lookup);
            if outputs.free(output) >> channel & 1 == 0 {
                holders.get(&(output, channel)).map(|&holder| smallvec![holder])
            } else if outputs.cleared(output, 1 << channel, length) == 0 {
                Some(outputs.beyond(output, channel, plan))
            } else {
                let needs_credit = view.design.vc_allocator.is_none();
                outputs.beyond_if_full(output, channel, plan).filter(|_| needs_credit)
            }
        };
        for lane in self.ready(view) {
            let obstacles = if let Some((output, channel)) = self.lanes.held(lane) {
                outputs.beyond_if_full(output, channel, &plans[usize::from(output)])
            } else {
                let others = self.alternatives(lane, view.lookup).into_iter().map(|it| it.route);
                let routes = [self.route(lane, view.lookup)].into_iter().chain(others);
                let ways = routes.flat_map(|Route { output, channels }| {
                    let channels = channels & low_bits(plans[usize::from(output)].link.channels);
                    ones(channels).map(move |channel| (output, channel as Channel))
                });
                let each: Option<Vec<Obstacles>> =
                    ways.map(|(output, channel)| of_head(lane, output, channel)).collect();
                each.map(|each| each.into_iter().flatten().collect())
            };
            if let Some(obstacles) = obstacles {
                stalled(self.queue(lane), obstacles);
            }
        }
    }
}
