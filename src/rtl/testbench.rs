//! The testbench: the network, the bench that drives its terminals, and a probe on every link.

use super::network::{self, BACK_WIRES, FLIT_WIRES, Network, WIDTHS};
use crate::base::TerminalId;
use crate::base::verilog::{GENERATED, Instance, vector};
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::topology::{End, LinkId};

pub const MODULE: &str = "flitwise_testbench";

/// A place at which flits are compared.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    pub link: LinkId,
    place: Place,
    /// The cycles from a flit's grant until it is here.
    pub age: usize,
}

#[derive(Debug, Clone, Copy)]
enum Place {
    Driven,
    /// The far end of a narrow link, where a flit is whole again.
    Gathered,
    /// A terminal's receiving pins.
    Delivered(TerminalId),
}

/// The first are the links where they are driven, in order. A link's backward wires are compared
/// where they are driven too, under the same number.
pub fn probes(design: &Design) -> Vec<Probe> {
    let probe = |link, place| {
        let plan = design.link_plan(link);
        let age = match place {
            Place::Driven => plan.exit_cycles,
            Place::Gathered => plan.exit_cycles + plan.link.flit_cycles() - 1,
            Place::Delivered(_) => plan.flit_delay(),
        };
        Probe { link, place, age: age as usize }
    };
    let links = 0..design.graph.links().len();
    let driven = links.clone().map(|link| probe(link, Place::Driven));
    let narrow = links.filter(|&link| design.link_plan(link).link.beats > 1);
    let delivered = (0..design.graph.terminals())
        .map(|it| probe(design.graph.reaching(End::Terminal(it)), Place::Delivered(it)));
    driven.chain(narrow.map(|link| probe(link, Place::Gathered))).chain(delivered).collect()
}

impl Probe {
    /// The model's instance path for what the bench calls `signal` here.
    pub fn path(&self, design: &Design, signal: &str) -> String {
        let (graph, link) = (&design.graph, design.graph.links()[self.link]);
        let backward = design.link_plan(self.link).link.flow.names().0;
        let (end, side, signal) = match self.place {
            Place::Driven if signal.starts_with("flit") => (link.from, "out", signal.into()),
            Place::Driven => (link.to, "in", signal.replacen("back", backward, 1)),
            Place::Gathered => (link.to, "in", signal.into()),
            Place::Delivered(_) => (link.to, "in", signal.replacen("flit", "received", 1)),
        };
        match end {
            End::Switch(_, port) => format!("{}.{side}{port}.{signal}", graph.node_name(end)),
            End::Terminal(_) => format!("{}.{side}.{signal}", graph.node_name(end)),
        }
    }

    /// The twin's `{flit, channel, valid}` here.
    fn wires(&self, network: &Network) -> String {
        match self.place {
            Place::Driven => format!("network.{}_flit", network.wire(self.link)),
            Place::Gathered => format!("network.{}_far_flit", network.wire(self.link)),
            Place::Delivered(terminal) => {
                let received =
                    network.terminal_pins().filter(|pin| pin.name.starts_with("receive"));
                vector(received.map(|pin| format!("{}{}", pin.stem(), pin.part(terminal))))
            }
        }
    }
}

pub fn module(network: &Network) -> String {
    let (probes, links) = (probes(network.design), network.design.graph.links().len());
    let mut text = format!(
        "{GENERATED}\n//\n// Only the terminals are driven. The probes read.\n\
         module {MODULE} #(\n{}\n);\n  logic clk, rst_n;\n",
        network.sizes()
    );
    for pin in network.terminal_pins() {
        text += &format!("  {} {};\n", pin.data_type(), pin.stem());
    }
    text += &format!("  {FLIT_WIRES} flits[{}];\n  {BACK_WIRES} backs[{links}];\n", probes.len());
    if !network.takes_stamps() {
        text += "  logic [TERMINALS*QUEUES*32-1:0] send_stamp;\n  wire unused = |send_stamp;\n";
    }
    text += &format!("  logic credited[{links}];\n");

    let twin = Instance::new(network::MODULE, "network").pin("clk_i", "clk").pin("rst_ni", "rst_n");
    let twin = network.terminal_pins().fold(twin, |twin, pin| twin.pin(pin.name, pin.stem()));
    let bench = Instance::new("flitwise_bench", "bench")
        .set("TERMINALS", "TERMINALS * QUEUES")
        .inherit(&WIDTHS)
        .set("FLIT_PROBES", probes.len())
        .set("LINKS", links)
        .pin("clk_o", "clk")
        .pin("rst_no", "rst_n")
        .pin("send_valid_o", "send_valid")
        .pin("send_ready_i", "send_ready")
        .pin("send_destination_o", "send_destination")
        .pin("send_via_o", "send_via")
        .pin("send_length_o", "send_length")
        .pin("send_class_o", "send_class")
        .pin("send_tail_o", "send_tail")
        .pin("send_payload_o", "send_payload")
        .pin("send_stamp_o", "send_stamp")
        .pin("flits_i", "flits")
        .pin("backs_i", "backs")
        .pin("credited_i", "credited");
    text += &format!("\n{twin}{bench}\n");

    for (number, probe) in probes.iter().enumerate() {
        text += &format!("  assign flits[{number}] = {};\n", probe.wires(network));
    }
    for link in 0..links {
        let credited = u8::from(network.design.link_plan(link).link.flow == FlowControl::Credits);
        text += &format!("  assign backs[{link}] = network.{}_far_back;\n", network.wire(link));
        text += &format!("  assign credited[{link}] = {credited};\n");
    }
    text + "endmodule\n"
}
