//! What each stalled lane waits for, which is how a deadlock is found.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{InputBuffered, Step};
use crate::base::mask::{low_bits, ones};
use crate::base::{Channel, Port};
use crate::switch::Obstacle;
use crate::switch::io::Lookup;

impl InputBuffered {
    /// Calls `stalled` for each lane that cannot move until one of the given queues does.
    /// `link_channels(output)` is how many channels the output's link has.
    pub fn obstacles(
        &self,
        lookup: Lookup,
        link_channels: impl Fn(Port) -> u8,
        mut stalled: impl FnMut(Port, Channel, SmallVec<[Obstacle; 4]>),
    ) {
        // A holder whose lane is empty is left out: the rest of its packet has room to come.
        let occupied = || self.input_buffer.occupied().ones().map(|it| (it, self.lanes.place(it)));
        let holders: BTreeMap<_, _> = occupied()
            .filter_map(|(lane, (input, vc))| {
                Some((self.lanes.held(lane)?, Obstacle::Here(input, vc)))
            })
            .collect();
        let no_room = |output, channel| {
            let has_credit = self.outputs.credits(output, channel).has_credit();
            (!has_credit).then_some(Obstacle::Beyond(output, channel))
        };
        for (lane, (input, input_channel)) in occupied() {
            let obstacles: Option<SmallVec<_>> = match self.lanes.step(lane) {
                Step::Wait => None,
                Step::Cross(output, channel) => [no_room(output, channel)].into_iter().collect(),
                Step::Route => {
                    let route = lookup.route(input, input_channel, self.input_buffer.front(lane));
                    let obstacle =
                        |channel: usize| match holders.get(&(route.output, channel as Channel)) {
                            Some(&holder) => Some(holder),
                            None if self.vc_allocator.is_none() => no_room(route.output, 0),
                            None => None,
                        };
                    ones(route.channels & low_bits(link_channels(route.output)))
                        .map(obstacle)
                        .collect()
                }
            };
            if let Some(obstacles) = obstacles {
                stalled(input, input_channel, obstacles);
            }
        }
    }
}
