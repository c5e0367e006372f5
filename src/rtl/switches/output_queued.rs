//! The output-queued switch.

use super::{Placed, offered};
use crate::base::error::Result;
use crate::rtl::verilog::Instance;

pub fn instance(placed: &Placed) -> Result<Instance> {
    let Placed { design, site, .. } = *placed;
    Ok((placed.cell_with_inputs("flitwise_output_queued"))
        .set("ARBITER", offered("arbiter", design.switch_allocator.arbiter.name)?)
        .set("GRANT_CYCLES", design.grant_cycles())
        .set("CROSSBAR_CYCLES", design.crossbar.cycles)
        .set("WRITE_PORTS", design.write_ports(site))
        .set("OUTPUT_DEPTH", design.output_buffer.map_or(0, |buffer| buffer.depth)))
}
