//! Copies a multicast for each way that its receivers take from here.
//!
//! The header has a bit for each terminal. Each copy keeps those of one route, and travels as a
//! packet for the first of them would. So it depends on no channel that a unicast does not.

use smallvec::SmallVec;

use super::{Admission, Fate, Followers};
use crate::base::flit::PacketId;
use crate::base::packet::{Header, Packet};
use crate::base::{Channel, bits_for};
use crate::component::describe::{Cell, Reader};
use crate::routing::{Position, Route};

pub(super) fn copy(at: Position, id: PacketId, admission: &mut Admission) -> Fate {
    let Admission { routing, packets, .. } = admission;
    if packets.list(id).len() == 1 {
        return Fate::Passed;
    }
    let original = *packets.get(id);
    let mut branches: SmallVec<[(Route, PacketId); 8]> = SmallVec::new();
    for destination in std::mem::take(packets.list(id)) {
        let header = Header { destination, ..original.header };
        let route = routing.route(at, &header);
        let copy = match branches.iter().find(|branch| branch.0 == route) {
            Some(branch) => branch.1,
            None => {
                let copy = Packet { header, goal: destination, ..original };
                let copy = if branches.is_empty() { id } else { packets.insert(copy) };
                packets.set_trail(copy, packets.trail(id));
                branches.push((route, copy));
                copy
            }
        };
        packets.list(copy).push(destination);
    }
    let copies: Followers = branches[1..].iter().map(|branch| branch.1).collect();
    if copies.is_empty() { Fate::Passed } else { Fate::Copied(copies) }
}

pub(super) fn describe(
    reader: &mut dyn Reader,
    channel: Channel,
    (outputs, depth): (usize, u32),
    keeps_slots: bool,
) {
    let pointer_bits = bits_for(depth as usize);
    reader.instance(
        ("vc", usize::from(channel)),
        Cell::Copier { outputs, pointer_bits },
        |reader| {
            reader.register("keeps_slots", 1u32, || keeps_slots.into());
        },
    );
}
