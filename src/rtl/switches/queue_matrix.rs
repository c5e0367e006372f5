//! The switch with a queue for each pair of input and output.

use super::{Placed, SWITCH_ALLOCATOR, allocator};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;
use crate::switch::design::BufferDesign;

pub fn instance(placed: &Placed, queues: BufferDesign) -> Result<Instance> {
    let Placed { design, site, .. } = *placed;
    let switch = (placed.buffered_cell("flitwise_queue_matrix"))
        .set("DEPTH", queues.depth)
        .set("STORES_PACKETS", u8::from(design.switching.stores_packets()))
        .set("THRESHOLD", placed.threshold_if(design.output_buffer.is_none()))
        .set("READ_PORTS", design.shared_rows(site).unwrap_or(0))
        .set("HOLD_FOR_PACKET", u8::from(design.ranking.hold_for_packet))
        .set("TOP_CLASS", design.ranking.top_class)
        .set("BODY_FIRST", u8::from(design.ranking.body_first))
        .set("CROSSBAR_CYCLES", design.crossbar.cycles)
        .set("TURNAROUND", design.crossbar_turnaround());
    allocator(switch, SWITCH_ALLOCATOR, &design.switch_allocator)
}
