//! What a switch's description draws on besides its own registers.

use super::design::SwitchDesign;
use super::io::Lookup;
use super::site::{InFlight, Side, Site};
use crate::base::flit::FlitFormat;
use crate::base::{Port, bits_for};
use crate::component::describe::{Cell, Reader};

/// One switch's surroundings in one cycle.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub design: &'a SwitchDesign,
    pub site: &'a Site,
    pub lookup: Lookup<'a>,
    /// What is on its links.
    pub in_flight: &'a dyn InFlight,
    /// What its core has granted: flits by the crossbar's outputs, and freed slots by the inputs.
    pub granted: &'a dyn InFlight,
}

impl<'a> View<'a> {
    pub fn new(
        (design, site): (&'a SwitchDesign, &'a Site),
        lookup: Lookup<'a>,
        in_flight: &'a dyn InFlight,
    ) -> Self {
        Self { design, site, lookup, in_flight, granted: in_flight }
    }

    pub(super) fn flit_width(&self) -> u32 {
        self.site.format.on_link(self.design.channels())
    }

    /// A crossbar whose outputs each choose among `inputs`.
    pub(super) fn describe_crossbar(&self, reader: &mut dyn Reader, inputs: usize) {
        let outputs = self.site.outputs.len() * self.design.write_ports(self.site);
        let granted = usize::from(self.design.grant_cycles());
        let crossing = |output, age| self.granted.flit(Side::Output(output), granted + age);
        self.design.crossbar.describe(reader, (inputs, outputs), self.flit_width(), crossing);
    }

    /// The crossbar's outputs, each with the core's `state` for it and any link that it drives.
    pub(super) fn describe_outputs(
        &self,
        reader: &mut dyn Reader,
        state: impl Fn(&mut dyn Reader, Port),
    ) {
        let Self { design, site, .. } = self;
        let (ports, is_buffered) = (design.write_ports(site), design.output_buffer.is_some());
        for output in 0..site.outputs.len() {
            reader.instance(
                (if is_buffered { "into" } else { "out" }, output),
                Cell::Group,
                |reader| {
                    if ports == 1 {
                        self.describe_grants(reader, output, output);
                    }
                    for port in (0..ports).filter(|_| ports > 1) {
                        reader.instance(("port", port), Cell::Group, |reader| {
                            self.describe_grants(reader, output, output * ports + port);
                        });
                    }
                    state(reader, output as Port);
                    if !is_buffered {
                        site.describe_output(reader, self.in_flight, output);
                    }
                },
            );
        }
    }

    /// While a grant is on its way, its flit stays in its slot or else travels with it.
    fn describe_grants(&self, reader: &mut dyn Reader, output: usize, port: usize) {
        let Self { design, site, .. } = self;
        let (name, width) = if design.release_cycles() > 0 {
            let select = bits_for(site.inputs.len() * design.read_ports());
            ("select_stage", FlitFormat::credit(site.outputs[output].link.channels) + select)
        } else {
            ("grant_stage", self.flit_width())
        };
        let granted = |age| self.granted.flit(Side::Output(port), age);
        reader.stages(name, design.grant_cycles().into(), width, granted);
    }
}
