//! The testbench: the network, the bench that drives its terminals, and a probe on every link.

use super::network::{self, CREDIT_WIRES, FLIT_WIRES, Network, TERMINAL_PINS};
use super::verilog::{GENERATED, Instance};
use crate::netlist::Design;
use crate::topology::{End, LinkId};

pub const MODULE: &str = "flitwise_testbench";

/// A place at which flits are compared.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    pub link: LinkId,
    /// The cycles from a flit's grant until it is here.
    pub age: usize,
}

/// Each link where it is driven, and then each terminal's receiving pins. A link's credits are
/// compared where they are driven too, under the link's number.
pub fn probes(design: &Design) -> Vec<Probe> {
    let probe = |link, age: u32| Probe { link, age: age as usize };
    let driven =
        (0..design.graph.links().len()).map(|link| probe(link, design.link_plan(link).exit_cycles));
    let delivered = (0..design.terminals())
        .map(|terminal| design.graph.reaching(End::Terminal(terminal)))
        .map(|link| probe(link, design.link_plan(link).flit_delay()));
    driven.chain(delivered).collect()
}

/// The model's instance path for what the bench calls `signal` at a probe.
pub fn signal_path(design: &Design, probe: usize, signal: &str) -> String {
    let graph = &design.graph;
    let Some(link) = graph.links().get(probe) else {
        let field = signal.trim_start_matches("flit.");
        return format!("terminal{}.in.received.{field}", probe - graph.links().len());
    };
    let (end, side) = if signal.starts_with("flit") { (link.from, "out") } else { (link.to, "in") };
    match end {
        End::Switch(_, port) => format!("{}.{side}{port}.{signal}", graph.node_name(end)),
        End::Terminal(_) => format!("{}.{side}.{signal}", graph.node_name(end)),
    }
}

pub fn module(network: &Network) -> String {
    let mut text = format!(
        "{GENERATED}\n//\n// Only the terminals are driven. The probes read.\n\
         module {MODULE} #(\n{},\n    localparam int LINKS            = {}\n);\n  logic clk, rst_n;\n",
        network.sizes(),
        network.design.graph.links().len()
    );
    text.extend(TERMINAL_PINS.map(|pin| format!("  {} {};\n", pin.data_type(), pin.stem())));
    text += &format!("  {FLIT_WIRES} flits[LINKS+TERMINALS];\n  {CREDIT_WIRES} credits[LINKS];\n");

    let twin = Instance::new(network::MODULE, "network").pin("clk_i", "clk").pin("rst_ni", "rst_n");
    let twin = TERMINAL_PINS.iter().fold(twin, |twin, pin| twin.pin(pin.name, pin.stem()));
    let bench = Instance::new("flitwise_bench", "bench")
        .inherit(&["TERMINALS", "PAYLOAD_BITS", "DESTINATION_BITS", "STAMP_BITS", "CHANNEL_BITS"])
        .set("FLIT_PROBES", "LINKS + TERMINALS")
        .set("CREDIT_PROBES", "LINKS")
        .pin("clk_o", "clk")
        .pin("rst_no", "rst_n")
        .pin("send_valid_o", "send_valid")
        .pin("send_ready_i", "send_ready")
        .pin("send_destination_o", "send_destination")
        .pin("send_tail_o", "send_tail")
        .pin("send_payload_o", "send_payload")
        .pin("flits_i", "flits")
        .pin("credits_i", "credits");
    text += &format!("\n{twin}{bench}\n");

    for link in 0..network.design.graph.links().len() {
        let wire = network.wire(link);
        text += &format!("  assign flits[{link}] = network.{wire}_flit;\n");
        text += &format!("  assign credits[{link}] = network.{wire}_far_credit;\n");
    }
    text + "  for (genvar t = 0; t < TERMINALS; t++) begin : delivered
    assign flits[LINKS+t] = {
      receive_flit[t*FLIT_BITS+:FLIT_BITS],
      receive_channel[t*CHANNEL_BITS+:CHANNEL_BITS],
      receive_valid[t]
    };
  end
endmodule
"
}
