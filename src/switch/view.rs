//! What a switch's description draws on besides its own registers.

use std::sync::LazyLock;

use super::design::SwitchDesign;
use super::lookup::Lookup;
use super::ports::{InFlight, PortConfig, Side};
use super::wires::Wires;
use crate::base::flit::FlitFormat;
use crate::base::{Port, bits_for};
use crate::component::describe::{Cell, Reader};

/// One switch's surroundings in one cycle.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// What its `[switch.NAME]` table says.
    pub design: &'a SwitchDesign,
    /// Its links.
    pub ports: &'a PortConfig,
    /// The time, the routing and the headers.
    pub lookup: Lookup<'a>,
    /// While it is described: its wires, as they settle in this cycle.
    pub wires: &'a Wires,
    /// What is on its links.
    pub(crate) in_flight: &'a dyn InFlight,
    /// What its core has granted: flits by the crossbar's outputs, and freed slots by the inputs.
    pub(crate) granted: &'a dyn InFlight,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        design: &'a SwitchDesign,
        ports: &'a PortConfig,
        lookup: Lookup<'a>,
        in_flight: &'a dyn InFlight,
    ) -> Self {
        static UNDRIVEN: LazyLock<Wires> = LazyLock::new(Wires::default);
        Self { design, ports, lookup, wires: &UNDRIVEN, in_flight, granted: in_flight }
    }

    /// The wires that carry a flit inside the switch, with its valid bit and VC.
    pub fn flit_width(&self) -> u32 {
        self.ports.format.on_link(self.design.channels())
    }

    /// The crossbar's outputs, each with the core's `state` for it and any link that it drives.
    pub fn describe_outputs(&self, reader: &mut dyn Reader, state: impl Fn(&mut dyn Reader, Port)) {
        let Self { design, ports, .. } = self;
        let (write_ports, is_buffered) =
            (design.write_ports(ports), design.output_buffer.is_some());
        let stem = if is_buffered { "into" } else { "out" };
        for output in 0..ports.outputs.len() {
            reader.instance((stem, output), Cell::GROUP, |reader| {
                if write_ports == 1 {
                    self.describe_grants(reader, output, output);
                }
                for port in (0..write_ports).filter(|_| write_ports > 1) {
                    reader.instance(("port", port), Cell::GROUP, |reader| {
                        self.describe_grants(reader, output, output * write_ports + port);
                    });
                }
                state(reader, output as Port);
                if !is_buffered {
                    ports.describe_output(reader, self.in_flight, output);
                }
            });
        }
    }

    /// While a grant is on its way, its flit stays in its slot or else travels with it.
    fn describe_grants(&self, reader: &mut dyn Reader, output: usize, port: usize) {
        let Self { design, ports, .. } = self;
        let (name, width) = if design.release_cycles() > 0 {
            let select = bits_for(ports.inputs.len() * design.read_ports());
            ("select_stage", FlitFormat::credit(ports.outputs[output].link.channels) + select)
        } else {
            ("grant_stage", self.flit_width())
        };
        let granted = |age| self.granted.flit(Side::Output(port), age);
        reader.stages(name, design.pipeline.switch_allocation.into(), width, granted);
    }
}
