//! Copies a multicast for each way that its receivers take from here.
//!
//! The header has a bit for each terminal. Each copy keeps those of one route, and travels as a
//! packet for the first of them would. So it depends on no channel that a unicast does not.

use smallvec::SmallVec;

use super::{Admission, Fate, Followers, beside};
use crate::base::flit::PacketId;
use crate::base::packet::{Header, Packet};
use crate::base::{Vc, bits_for};
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Price};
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
                packets.set_path_length(copy, packets.path_length(id));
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
    channel: Vc,
    (outputs, depth): (usize, u32),
    keeps_slots: bool,
) {
    let pointer_bits = bits_for(depth as usize).into();
    let price = |context: &Context, _| price(context, outputs as f64, pointer_bits);
    reader.instance(("vc", usize::from(channel)), Cell::new(&price), |reader| {
        reader.register("keeps_slots", 1u32, || keeps_slots.into());
    });
}

/// It gathers each output's receivers, masks the header for one output at a time, and remembers
/// which outputs are done and where the packet starts.
fn price(context: &Context, outputs: f64, pointer_bits: f64) -> Price {
    let area = 2.0 * GATE * context.terminals + first_of(outputs) + (outputs + pointer_bits) * MUX2;
    let depth = log2(context.terminals) + first_of_depth(outputs);
    beside(area, depth).with_flip_flops(outputs + pointer_bits)
}
