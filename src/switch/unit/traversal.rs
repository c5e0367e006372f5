//! Switch traversal. RTL: `flitwise_traversal`.

use super::NextRoute;
use crate::base::Port;
use crate::base::flit::Flit;
use crate::component::allocator::Request;
use crate::component::crossbar::{Crossbar, Departure};
use crate::component::describe::{Name, Reader};
use crate::component::fifo::{ReadPort, describe_read_port};
use crate::switch::architecture::Placed;
use crate::switch::ports::Side;
use crate::switch::structure::Part;
use crate::switch::view::View;
use crate::switch::wires::Transfers;

/// A crossbar, with any multiplexers that read flits out of their queues for it.
#[derive(Debug, Clone)]
pub struct SwitchTraversal {
    crossbar: Crossbar,
    read_ports: ReadPorts,
    write_ports: u16,
    head_cycles: u32,
}

#[derive(Debug, Clone, Copy)]
enum ReadPorts {
    None,
    OfInputs,
    /// One for each of some rows, among some queues.
    Shared {
        rows: u32,
        queues: u32,
    },
}

impl SwitchTraversal {
    /// A crossbar each of whose outputs selects among some inputs.
    pub fn new(Placed { design, ports, .. }: Placed, inputs: usize) -> Self {
        let outputs = (ports.outputs.len() * design.write_ports(ports)) as u32;
        let crossbar = Crossbar { inputs: inputs as u32, outputs, cycles: design.crossbar_cycles };
        Self {
            crossbar,
            read_ports: ReadPorts::None,
            write_ports: design.write_ports(ports) as u16,
            head_cycles: design.head_cycles(),
        }
    }

    /// Adds the read ports of the input buffers.
    pub fn reading_inputs(self) -> Self {
        Self { read_ports: ReadPorts::OfInputs, ..self }
    }

    /// Adds `rows` read ports, each of which some `queues` share.
    pub fn reading_queues(self, rows: u32, queues: u32) -> Self {
        Self { read_ports: ReadPorts::Shared { rows, queues }, ..self }
    }

    /// Sends a flit to an output that has one VC, which a head takes as it goes.
    #[inline(always)]
    pub fn send(&self, transfers: &mut Transfers, flit: Flit, output: Port) {
        if flit.is_head() {
            transfers.claim(flit, output, 0, self.head_cycles);
        }
        self.send_on_held_vc(transfers, Departure::new(flit, output));
    }

    /// Sends a flit whose packet has [acquired](super::InputUnits::acquire) its output VC.
    #[inline(always)]
    pub fn send_on_held_vc(&self, transfers: &mut Transfers, departure: Departure) {
        self.crossbar.traverse(departure, &mut transfers.departures);
    }

    /// The same for each of some grants. `front` gives the flit at the front of a queue.
    #[inline(always)]
    pub fn send_granted(
        &self,
        transfers: &mut Transfers,
        grants: &[Request],
        front: impl Fn(usize) -> Flit,
    ) {
        let write_ports = self.write_ports;
        let departure = move |&Request { queue, output, port, vc, .. }: &Request| Departure {
            flit: front(queue as usize),
            output: port,
            vc,
            write_port: output - port * write_ports,
        };
        self.crossbar.traverse_all(grants.iter().map(departure), &mut transfers.departures);
    }

    /// One for each of the crossbar's ports that leads to another switch.
    fn describe_lookahead(&self, reader: &mut dyn Reader, view: &View) {
        let View { design, ports, .. } = view;
        let Some(cycles) = design.lookahead else { return };
        let (grant_cycles, each) = (design.pipeline.switch_allocation, design.write_ports(ports));
        for port in (0..ports.outputs.len() * each).filter(|it| ports.outputs[it / each].is_hop) {
            let crossing = || view.granted.flit(Side::Output(port), grant_cycles.into());
            NextRoute { output: port / each, width: ports.format.route, cycles, grant_cycles }
                .describe(reader, ("next_route", port).into(), view.in_flight, crossing);
        }
    }

    fn describe_read_ports(&self, reader: &mut dyn Reader, View { design, ports, .. }: &View) {
        let (width, each) = (ports.format.stored(), design.read_ports());
        let mut describe = |number: usize, queues, slots| {
            describe_read_port(reader, ("read_port", number), ReadPort { queues, slots, width });
        };
        match self.read_ports {
            ReadPorts::None => {}
            ReadPorts::Shared { rows, queues } => {
                (0..rows as usize).for_each(|row| describe(row, queues, 1))
            }
            ReadPorts::OfInputs => {
                for number in 0..ports.inputs.len() * each {
                    let plan = &ports.inputs[number / each];
                    let slots = if design.release_cycles() > 0 { plan.credits } else { 1 };
                    describe(number, plan.link.channels.div_ceil(each as u8).into(), slots);
                }
            }
        }
    }
}

impl Part for SwitchTraversal {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        self.describe_lookahead(reader, view);
        self.describe_read_ports(reader, view);
        let granted = usize::from(view.design.pipeline.switch_allocation);
        let crossing = |output, age| view.granted.flit(Side::Output(output), granted + age);
        self.crossbar.describe(reader, name.stem, view.flit_width(), crossing);
    }
}
