//! The deflecting switch.

use super::{Placed, each};
use crate::rtl::verilog::Instance;

pub fn instance(placed: &Placed) -> Instance {
    let Placed { design, site, .. } = placed;
    (placed.bufferless_cell("flitwise_deflecting"))
        .inherit(&["SOURCE_BITS", "SOURCE_AT"])
        .set("GRANT_CYCLES", design.grant_cycles())
        .set("INPUT_DEPTHS", each(&site.inputs, |it| it.credits))
        .set("INPUT_HOPS", each(&site.inputs, |it| it.is_hop))
        .set("OUTPUT_HOPS", each(&site.outputs, |it| it.is_hop))
}
