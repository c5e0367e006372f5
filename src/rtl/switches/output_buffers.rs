//! The output buffers, which are a cell of their own behind any buffered core.

use super::{Placed, with_outputs};
use crate::base::bits_for;
use crate::rtl::verilog::Instance;
use crate::switch::design::Core;

pub struct OutputBuffers {
    instance: Instance,
    /// What the names of the wires from the core start with, and their declarations.
    core: String,
    wires: String,
}

impl OutputBuffers {
    pub fn new(placed: &Placed) -> Option<Self> {
        let Placed { name, design, site, .. } = *placed;
        let buffer = design.output_buffer?;
        let (outputs, write_ports) = (site.outputs.len(), design.write_ports(site));
        let reserves = matches!(design.core(), Core::OutputQueued);
        let instance = Instance::new("flitwise_output_buffers", format!("{name}_buffers"))
            .inherit(&["FLIT_BITS", "CHANNEL_BITS", "BACK_BITS", "LENGTH_AT", "LENGTH_BITS"])
            .set("DEPTH", buffer.depth)
            .set("WRITE_CYCLES", buffer.cycles)
            .set("WRITE_PORTS", write_ports)
            .set("RESERVES", u8::from(reserves))
            .set_if(design.counts_link_credits, "LINK_CREDITS", 1)
            .set("THRESHOLD", placed.threshold_if(true))
            .set("OUTPUTS", outputs);
        let offset_bits = if reserves { bits_for(buffer.depth as usize).max(1) } else { 0 };
        let (ports, beside) = (outputs * write_ports, offset_bits + 1);
        let wires = format!(
            "  logic [{ports}*(FLIT_BITS+CHANNEL_BITS+{beside})-1:0] {name}_core_flit;\n  \
             logic [{outputs}*BACK_BITS-1:0] {name}_core_back;\n"
        );
        let instance = with_outputs(instance, &site.outputs);
        Some(Self { instance, core: format!("{name}_core"), wires })
    }

    /// Joins them to their core. Gives the core's text, and their instance without its links.
    pub fn behind(&self, core: Instance) -> (String, Instance) {
        let [flit, back] = ["flit", "back"].map(|wire| format!("{}_{wire}", self.core));
        let core = core.pin("flit_o", &flit).pin("back_i", &back);
        let buffers = self.instance.clone().clocked().pin("flit_i", flit).pin("back_o", back);
        (format!("{}{core}", self.wires), buffers)
    }
}
