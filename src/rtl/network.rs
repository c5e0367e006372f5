//! The top level: every switch and terminal interface, and the links between them.
//!
//! A link's wires are named after the port that drives it. Those at its other end add `far`.

use std::iter::zip;

use itertools::{Itertools, chain};

use super::output_buffers::OutputBuffers;
use super::routes::Routes;
use crate::base::error::{Error, Result};
use crate::base::flit::FlitFormat;
use crate::base::verilog::{GENERATED, Instance, lines, plain, vector};
use crate::base::{SwitchId, TerminalId, bits_for};
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::sim;
use crate::switch::architecture::Placed;
use crate::switch::design::{Speedup, SwitchDesign};
use crate::topology::{End, LinkId, Shape};

pub const MODULE: &str = "flitwise_network";
pub const PART_MODULE: &str = "flitwise_part";

/// The widths of a flit's fields and of a link's other wires, which a terminal's cells inherit.
pub const WIDTHS: [&str; 10] = [
    "PAYLOAD_BITS",
    "DESTINATION_BITS",
    "VIA_BITS",
    "STAMP_BITS",
    "LENGTH_BITS",
    "CLASS_BITS",
    "SOURCE_BITS",
    "ROUTE_BITS",
    "CHANNEL_BITS",
    "BACK_BITS",
];

/// Where the later fields start in a flit, and what else follows from those widths.
const DERIVED: [(&str, &str); 8] = [
    ("LENGTH_AT", "2 + DESTINATION_BITS + VIA_BITS + STAMP_BITS"),
    ("CLASS_AT", "LENGTH_AT + LENGTH_BITS"),
    ("SOURCE_AT", "CLASS_AT + CLASS_BITS"),
    ("ROUTE_AT", "SOURCE_AT + SOURCE_BITS"),
    ("FLIT_BITS", "ROUTE_AT + ROUTE_BITS + PAYLOAD_BITS"),
    ("VIA_PINS", "VIA_BITS > 0 ? VIA_BITS : 1"),
    ("LENGTH_PINS", "LENGTH_BITS > 0 ? LENGTH_BITS : 1"),
    ("CLASS_PINS", "CLASS_BITS > 0 ? CLASS_BITS : 1"),
];

/// A pin of the top level that every terminal has a part of.
#[derive(Clone, Copy)]
pub struct TerminalPin {
    pub name: &'static str,
    /// The parameter that is the part's width, unless that is one bit.
    width: Option<&'static str>,
}

const TERMINAL_PINS: [TerminalPin; 11] = [
    TerminalPin { name: "send_valid_i", width: None },
    TerminalPin { name: "send_ready_o", width: None },
    TerminalPin { name: "send_destination_i", width: Some("DESTINATION_BITS") },
    TerminalPin { name: "send_via_i", width: Some("VIA_PINS") },
    TerminalPin { name: "send_length_i", width: Some("LENGTH_PINS") },
    TerminalPin { name: "send_class_i", width: Some("CLASS_PINS") },
    TerminalPin { name: "send_tail_i", width: None },
    TerminalPin { name: "send_payload_i", width: Some("PAYLOAD_BITS") },
    TerminalPin { name: "receive_valid_o", width: None },
    TerminalPin { name: "receive_channel_o", width: Some("CHANNEL_BITS") },
    TerminalPin { name: "receive_flit_o", width: Some("FLIT_BITS") },
];

/// Only where ages count from creation, which the interface cannot see.
const STAMP_PIN: TerminalPin = TerminalPin { name: "send_stamp_i", width: Some("STAMP_BITS") };

impl TerminalPin {
    /// Its name without its direction.
    pub fn stem(&self) -> &'static str {
        &self.name[..self.name.len() - 2]
    }

    fn direction(&self) -> &'static str {
        if self.name.ends_with("_i") { "input " } else { "output" }
    }

    /// The width of one terminal's part, unless that is one bit. Each of its send queues has sending pins of its own.
    fn bits(&self) -> Option<String> {
        let queues = self.name.starts_with("send").then_some("QUEUES");
        queues.into_iter().chain(self.width).map(String::from).reduce(|a, b| format!("{a}*{b}"))
    }

    pub fn data_type(&self) -> String {
        let width = self.bits().map(|width| format!("*{width}")).unwrap_or_default();
        format!("logic [TERMINALS{width}-1:0]")
    }

    /// What selects one terminal's part.
    pub fn part(&self, terminal: impl std::fmt::Display) -> String {
        match self.bits() {
            Some(width) => format!("[{terminal}*{width}+:{width}]"),
            None => format!("[{terminal}]"),
        }
    }
}

pub struct Network<'a> {
    pub design: &'a Design,
    pub routes: Routes,
    /// For each switch, its identifier and its instance without pins.
    names: Vec<String>,
    switches: Vec<Instance>,
    /// For each switch, what stands between it and its links.
    output_buffers: Vec<Option<OutputBuffers>>,
    /// In the order of [`WIDTHS`].
    widths: [u32; WIDTHS.len()],
}

impl<'a> Network<'a> {
    pub fn new(design: &'a Design) -> Result<Self> {
        let graph = &design.graph;
        design.refuse_unbounded("twin")?;
        if let Some((key, feature)) = design.beyond_switches() {
            let error = Error::new(format!("{feature} has no twin"));
            return Err(error.at(key).remedy("take it out of the netlist"));
        }
        Routes::check(design)?;
        // The number keeps a user's name apart from keywords and from every other name.
        let name = |switch| match graph.shape() {
            Shape::Irregular => format!("s{switch}{}", plain(&graph.switch_name(switch))),
            _ => graph.switch_name(switch),
        };
        let names: Vec<_> = (0..graph.switches()).map(name).collect();
        let place = |(switch, name): (SwitchId, &String)| {
            let (ports, seed) = (&design.port_config(switch), sim::Network::seed(switch));
            let placed =
                Placed { design: design.switch_design(switch), ports: &ports.at_receiver(), seed };
            Ok((switch_instance(placed)?.named(name), OutputBuffers::new(name, placed)))
        };
        let (switches, output_buffers) = (0..).zip(&names).map(place).collect::<Result<_>>()?;
        let routes = Routes::new(design, &names)?;
        Ok(Self { design, routes, names, switches, output_buffers, widths: widths(design) })
    }

    pub fn takes_stamps(&self) -> bool {
        self.design.interface.stamps_creation && self.design.flit_format().stamp > 0
    }

    pub fn terminal_pins(&self) -> impl DoubleEndedIterator<Item = TerminalPin> + use<> {
        TERMINAL_PINS.into_iter().chain(self.takes_stamps().then_some(STAMP_PIN))
    }

    /// The sizes that all cells share, as items of a parameter list.
    pub fn sizes(&self) -> String {
        let (terminals, queues) = (self.design.graph.terminals(), self.design.queues_each() as u32);
        let given = chain([("TERMINALS", terminals), ("QUEUES", queues)], zip(WIDTHS, self.widths));
        let given = given.map(|(name, size)| (name, size.to_string()));
        let sizes = given.chain(DERIVED.map(|(name, formula)| (name, formula.into())));
        sizes.map(|(name, size)| format!("    localparam int {name:16} = {size}")).join(",\n")
    }

    /// The one size that only switches need.
    fn addresses(&self) -> String {
        format!("  localparam int ADDRESSES = {};\n", self.routes.addresses())
    }

    /// What the names of a link's wires start with.
    pub fn wire(&self, link: LinkId) -> String {
        match self.design.graph.links()[link].from {
            End::Switch(switch, port) => format!("{}_out{port}", self.names[switch as usize]),
            End::Terminal(terminal) => format!("terminal{terminal}_out"),
        }
    }

    pub fn top_level(&self) -> String {
        let graph = &self.design.graph;
        let declare = |pin: TerminalPin| {
            format!("    {} {:45} {}", pin.direction(), pin.data_type(), pin.name)
        };
        let pins: Vec<_> = self.terminal_pins().map(declare).collect();
        let mut text = format!(
            "{GENERATED}\n//\n\
             // Each pin has a part for every terminal, with terminal 0 lowest; flitwise_interface gives\n\
             // their timing. flitwise_link lays out a flit.\n\
             module {MODULE} #(\n{}\n) (\n    input  logic clk_i,\n    \
             input  logic rst_ni,  // synchronous\n{}\n);\n",
            self.sizes(),
            pins.join(",\n")
        );
        text += &self.addresses();
        for wire in (0..graph.links().len()).map(|link| self.wire(link)) {
            text += &format!("  {FLIT_WIRES} {wire}_flit, {wire}_far_flit;\n");
            text += &format!("  {BACK_WIRES} {wire}_back, {wire}_far_back;\n");
        }
        text.extend((0..graph.switches()).map(|switch| self.switch(switch)));
        text.extend((0..graph.terminals()).map(|terminal| self.terminal(terminal, terminal)));
        text + "endmodule\n"
    }

    /// One switch or terminal and the links that it drives, as a top level of its own.
    pub fn part(&self, node: End) -> String {
        self.part_with_loops(node, 0)
    }

    /// The same, but a switch's outputs drive its own inputs. A path that runs down a link and
    /// into the next switch is then whole, to be optimised and timed.
    pub fn looped_part(&self, node: End) -> String {
        let graph = &self.design.graph;
        let End::Switch(it, _) = node else { return self.part(node) };
        self.part_with_loops(node, graph.inputs(it).count().min(graph.outputs(it).len()))
    }

    fn part_with_loops(&self, node: End, loops: usize) -> String {
        let graph = &self.design.graph;
        let mut pins = vec!["input logic clk_i, rst_ni".to_owned()];
        let (inputs, outputs, body): (Vec<_>, Vec<_>, _) = match node {
            End::Switch(it, _) => {
                (graph.inputs(it).collect(), graph.outputs(it).collect(), self.switch(it))
            }
            End::Terminal(it) => {
                let declare = |pin: TerminalPin| {
                    let bits = pin.bits().unwrap_or("1".into());
                    format!("{} logic [{bits}-1:0] {}", pin.direction(), pin.name)
                };
                pins.extend(self.terminal_pins().map(declare));
                (vec![graph.reaching(node)], vec![graph.leaving(node)], self.terminal(it, 0))
            }
        };
        let mut wires = String::new();
        let inward = |port| if port < loops { "output" } else { "input" };
        for (&input, &output) in zip(&inputs, &outputs).take(loops) {
            let [input, output] = [input, output].map(|link| self.wire(link));
            wires += &format!("  assign {input}_far_flit = {output}_far_flit;\n");
            wires += &format!("  assign {output}_far_back = {input}_far_back;\n");
        }
        for (port, wire) in inputs.into_iter().map(|link| self.wire(link)).enumerate() {
            pins.push(format!("{} {FLIT_WIRES} {wire}_far_flit", inward(port)));
            pins.push(format!("output {BACK_WIRES} {wire}_far_back"));
        }
        for (port, wire) in outputs.into_iter().map(|link| self.wire(link)).enumerate() {
            pins.push(format!("output {FLIT_WIRES} {wire}_far_flit"));
            pins.push(format!("{} {BACK_WIRES} {wire}_far_back", inward(port)));
            wires += &format!("  {FLIT_WIRES} {wire}_flit;\n  {BACK_WIRES} {wire}_back;\n");
        }
        let (sizes, pins, wires) = (self.sizes(), lines(4, pins), self.addresses() + &wires);
        format!("module {PART_MODULE} #(\n{sizes}\n) (\n{pins}\n);\n{wires}{body}endmodule\n")
    }

    /// A switch with the links that it drives.
    fn switch(&self, switch: SwitchId) -> String {
        let graph = &self.design.graph;
        let instance = self.routes.give_to(switch, self.switches[switch as usize].clone());
        let (inputs, outputs): (Vec<_>, Vec<_>) =
            (graph.inputs(switch).collect(), graph.outputs(switch).collect());
        self.node(instance, self.output_buffers[switch as usize].as_ref(), &inputs, &outputs)
    }

    /// A terminal's interface with the link that it drives, on one `part` of the terminal pins.
    fn terminal(&self, terminal: TerminalId, part: u32) -> String {
        let (graph, end) = (&self.design.graph, End::Terminal(terminal));
        let plan = self.design.link_plan(graph.leaving(end));
        let instance = Instance::new("flitwise_interface", graph.node_name(end))
            .inherit(&WIDTHS)
            .set("TERMINAL", terminal)
            .set("RECEIVE_FLOW", flow(self.design.link_plan(graph.reaching(end)).link.flow))
            .set("FLOW", flow(plan.link.flow))
            .set("CHANNELS", plan.link.channels)
            .set("CREDITS", plan.credits)
            .set("BEATS", plan.link.rate.cycles)
            .set("FLITS", plan.link.rate.flits)
            .set("SEND_CYCLES", plan.exit_cycles)
            .set("WAIT_FOR_TAIL_CREDIT", u8::from(self.design.interface.waits_for_tail_credit))
            .set("BACKOFF_CYCLES", self.design.interface.backoff_cycles);
        let instance = match &self.design.send_queues {
            Some(queues) => (instance.inherit(&["QUEUES"]))
                .set("TOP_CLASS", self.design.top_class())
                .set("HOLD_FOR_PACKET", u8::from(queues.holds_for_packet))
                .set_if(queues.is_polled, "POLLED", 1),
            None => instance,
        };
        let instance = self.routes.give_to_interface(terminal, plan.link.channels, instance);
        let instance = if self.takes_stamps() {
            instance.set("TAKES_STAMPS", 1)
        } else {
            instance.pin(STAMP_PIN.name, "'0")
        };
        let instance = self.terminal_pins().fold(instance, |instance, pin| {
            instance.pin(pin.name, format_args!("{}{}", pin.name, pin.part(part)))
        });
        self.node(instance, None, &[graph.reaching(end)], &[graph.leaving(end)])
    }

    fn node(
        &self,
        instance: Instance,
        buffers: Option<&OutputBuffers>,
        inputs: &[LinkId],
        outputs: &[LinkId],
    ) -> String {
        let wires = |links: &[LinkId], name| {
            vector(links.iter().map(|&link| format!("{}_{name}", self.wire(link))))
        };
        let received =
            |name| vector(inputs.iter().map(|&link| format!("{}_{name}", self.end(link))));
        let instance =
            instance.clocked().pin("flit_i", received("flit")).pin("back_o", received("back"));
        let elastic: String = inputs.iter().filter_map(|&link| self.elastic_link(link)).collect();
        let (before, last) = match buffers {
            Some(buffers) => buffers.behind(instance),
            None => (String::new(), instance),
        };
        let last = last.pin("flit_o", wires(outputs, "flit")).pin("back_i", wires(outputs, "back"));
        let links: String = outputs.iter().map(|&link| self.link(link).to_string()).collect();
        format!("\n{elastic}{before}{last}{links}")
    }

    /// What the names of the wires at a link's receiver start with.
    fn end(&self, link: LinkId) -> String {
        let end = if self.design.link_plan(link).elastic.is_some() { "last" } else { "far" };
        format!("{}_{end}", self.wire(link))
    }

    /// A link's elastic buffers, which stand with its receiver, and the wires that leave them.
    fn elastic_link(&self, link: LinkId) -> Option<String> {
        let (plan, wire, end) = (self.design.link_plan(link), self.wire(link), self.end(link));
        let elastic = plan.elastic?;
        let stages = Instance::new("flitwise_elastic_link", format!("{wire}_elastic"))
            .inherit(&["FLIT_BITS", "CHANNEL_BITS", "BACK_BITS"])
            .set("CHANNELS", plan.link.channels)
            .set("STAGES", elastic.stages)
            .set("FIRST_SLOTS", plan.credits)
            .set("CREDITS", elastic.credits)
            .clocked()
            .pin("flit_i", format_args!("{wire}_far_flit"))
            .pin("back_o", format_args!("{wire}_far_back"))
            .pin("flit_o", format_args!("{end}_flit"))
            .pin("back_i", format_args!("{end}_back"));
        Some(format!("  {FLIT_WIRES} {end}_flit;\n  {BACK_WIRES} {end}_back;\n{stages}"))
    }

    fn link(&self, id: LinkId) -> Instance {
        let (wire, link) = (self.wire(id), self.design.link_plan(id).link);
        Instance::new("flitwise_link", format!("{wire}_link"))
            .inherit(&["FLIT_BITS", "PAYLOAD_BITS", "CHANNEL_BITS", "BACK_BITS"])
            .set("FLOW", flow(link.flow))
            .set("BACK_WIRES", link.backward_wires())
            .set("WIRES", link.payload)
            .set_if(link.rate.flits > 1, "GRAIN", link.payload / link.rate.flits)
            .set("CYCLES", link.cycles)
            .set("CREDIT_CYCLES", link.credit_cycles)
            .clocked()
            .pin("flit_i", format_args!("{wire}_flit"))
            .pin("flit_o", format_args!("{wire}_far_flit"))
            .pin("back_i", format_args!("{wire}_far_back"))
            .pin("back_o", format_args!("{wire}_back"))
    }
}

/// The instance of a switch, without its name, routes and pins.
fn switch_instance(placed @ Placed { design, .. }: Placed) -> Result<Instance> {
    let instance = if design.speedup.ticks > Speedup::CYCLES {
        Err(Error::new("a faster internal clock has no twin"))
    } else if design.input_buffer.is_some_and(|buffer| buffer.shared > 0) {
        Err(Error::new("a shared pool has no twin"))
    } else {
        design.architecture.rtl(placed).map_err(|refusal| refusal.error)
    };
    let at_design = |error: Error| error.at(format_args!("switch.{}", design.name));
    instance.map_err(|error| at_design(error).remedy("docs/rtl.md lists what has a twin"))
}

/// A destination and a channel have a wire even where there is only one.
fn widths(design: &Design) -> [u32; WIDTHS.len()] {
    let FlitFormat { payload, destination, via, stamp, length, class, source, route, .. } =
        design.flit_format();
    let channels = design.switch_designs.iter().map(SwitchDesign::channels).max();
    let channel = bits_for(channels.unwrap_or(1).into()).max(1);
    let links = (0..design.graph.links().len()).map(|link| design.link_plan(link).link);
    let back = links.map(|link| link.backward_wires()).fold(channel + 1, u32::max);
    [payload, destination.max(1), via, stamp, length, class, source, route, channel, back]
}

fn flow(flow: FlowControl) -> &'static str {
    match flow {
        FlowControl::Credits => "\"credits\"",
        FlowControl::Stop => "\"stop\"",
        FlowControl::Handshake => "\"handshake\"",
        FlowControl::None => "\"none\"",
    }
}

pub const FLIT_WIRES: &str = "logic [FLIT_BITS+CHANNEL_BITS:0]";
pub const BACK_WIRES: &str = "logic [           BACK_BITS-1:0]";
