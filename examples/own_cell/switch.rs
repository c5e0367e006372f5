//! A bufferless switch for single-flit packets. At each output the lowest-numbered input wins, and
//! the losers are dropped. `priority_drop.sv` is the same switch in SystemVerilog.

use flitwise::kit::logic::{first_of, first_of_depth};
use flitwise::kit::*;
use schemars::JsonSchema;
use serde::Deserialize;

/// It has no netlist keys of its own.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PriorityDrop {}

impl Architecture for PriorityDrop {
    fn accepts(&self) -> &'static [Feature] {
        &[Feature::RouteLookup, Feature::SwitchAllocator, Feature::Crossbar]
    }

    fn configure(&self, _: &mut SwitchDesign, given: &Given) -> Checked<()> {
        given.require_crossbar()
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        Needs { bufferless: Some(Bufferless::Drop), lone_flits: true, ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::bufferless(design)
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(Router {
            inputs: InputUnits::new(placed),
            arbiters: FixedPriority,
            crossbar: SwitchTraversal::new(placed, placed.ports.inputs.len()),
            outputs: OutputPorts,
        })
    }

    fn rtl(&self, placed: Placed) -> Checked<Instance> {
        let allocator_cycles = placed.design.pipeline.switch_allocation;
        Ok(placed.bufferless_cell("priority_drop").set("ALLOCATOR_CYCLES", allocator_cycles))
    }

    fn cells(&self) -> &'static [(&'static str, &'static str)] {
        &[("priority_drop", include_str!("priority_drop.sv"))]
    }
}

structure! {
    struct Router {
        inputs: InputUnits,
        arbiters: FixedPriority,
        crossbar: SwitchTraversal,
        outputs: OutputPorts,
    }
}

impl Logic for Router {
    type Next = ();

    fn evaluate(&self, lookup: Lookup, Wires { ready, transfers, .. }: &mut Wires) {
        let output_of = |input| self.inputs.route(input, lookup).output;
        for input in ready.ones() {
            let output = output_of(input);
            let loses = ready.ones().any(|rival| rival < input && output_of(rival) == output);
            let flit = self.inputs.read(transfers, input);
            if loses {
                transfers.stalls.count(Cause::LostArbitration, false);
                transfers.discard(flit);
            } else {
                self.crossbar.send(transfers, flit, output);
            }
        }
    }
}

/// A fixed-priority arbiter for each output. It has a cost, and no state.
#[derive(Debug, Clone)]
struct FixedPriority;

impl Part for FixedPriority {
    fn describe(&self, reader: &mut dyn Reader, name: Name, View { design, ports, .. }: &View) {
        let (inputs, outputs) = (ports.inputs.len() as f64, ports.outputs.len() as f64);
        let price = |context: &Context, _| {
            let step = Step::new(first_of_depth(inputs), design.pipeline.switch_allocation);
            context.arbitration(outputs * first_of(inputs), inputs, Event::Flit).on_path(step)
        };
        reader.instance(name, Cell::new(&price), |_| ());
    }
}
