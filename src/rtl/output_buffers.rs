//! The output buffers, which are a cell of their own behind any buffered core.

use crate::base::bits_for;
use crate::base::verilog::Instance;
use crate::switch::architecture::Placed;

pub struct OutputBuffers {
    instance: Instance,
    /// What the names of the wires from the core start with, and their declarations.
    core: String,
    wires: String,
}

impl OutputBuffers {
    pub fn new(name: &str, Placed { design, ports, .. }: Placed) -> Option<Self> {
        let buffer = design.output_buffer?;
        let (outputs, write_ports) = (ports.outputs.len(), design.write_ports(ports));
        let reserves = design.needs.reserves_packets;
        let instance = Instance::new("flitwise_output_buffers", format!("{name}_buffers"))
            .inherit(&["FLIT_BITS", "CHANNEL_BITS", "BACK_BITS", "LENGTH_AT", "LENGTH_BITS"])
            .set("DEPTH", buffer.depth)
            .set("WRITE_CYCLES", buffer.cycles)
            .set("WRITE_PORTS", write_ports)
            .set("RESERVES", u8::from(reserves))
            .set_if(design.counts_link_credits, "LINK_CREDITS", 1)
            .with_threshold(design.switching.threshold(true))
            .set("OUTPUTS", outputs);
        let offset_bits = if reserves { bits_for(buffer.depth as usize).max(1) } else { 0 };
        let (count, beside) = (outputs * write_ports, offset_bits + 1);
        let wires = format!(
            "  logic [{count}*(FLIT_BITS+CHANNEL_BITS+{beside})-1:0] {name}_core_flit;\n  \
             logic [{outputs}*BACK_BITS-1:0] {name}_core_back;\n"
        );
        let instance = instance.with_outputs(&ports.outputs);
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
