//! The bufferless switch that sends the loser of a conflict the wrong way.
//!
//! ```text
//!     from hops ──► one slot each ──┬──► ┌─────────────────────────┐
//!                                   │    │ deflector: oldest first │
//! from terminals ──► skid registers ┤    └────────────┬────────────┘
//!                                   │            ┌────▼─────┐
//!                                   └────────────► crossbar ├──► flit out
//!                                                └──────────┘
//! ```

mod deflector;

use deflector::Deflector;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Deflection {}

impl Architecture for Deflection {
    fn switching() -> Option<&'static str> {
        Some("deflection")
    }

    fn accepts(&self) -> &'static [Feature] {
        &[Feature::RouteLookup, Feature::SwitchAllocator, Feature::Crossbar]
    }

    fn configure(&self, _: &mut SwitchDesign, given: &Given) -> Checked<()> {
        given.require_crossbar()
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        let bufferless = Some(Bufferless::Misroute);
        Needs { bufferless, lone_flits: true, reads_age: true, ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::bufferless(design)
    }

    fn build(&self, placed @ Placed { ports, .. }: Placed) -> Switch {
        // Age only ranks the flits from hops among themselves, and those from terminals.
        let rivals = [ports.input_hops(), ports.inputs.len() - ports.input_hops()];
        Switch::new(DeflectionSwitch {
            inputs: InputUnits::new(placed)
                .finding_ages_of(rivals.into_iter().filter(|&it| it > 1).sum()),
            deflector: Deflector::new(ports),
            crossbar: SwitchTraversal::new(placed, ports.inputs.len()),
            outputs: OutputPorts,
        })
    }

    fn rtl(&self, placed @ Placed { design, ports, .. }: Placed) -> Checked<Instance> {
        Ok((placed.bufferless_cell("flitwise_deflecting"))
            .inherit(&["SOURCE_BITS", "SOURCE_AT"])
            .set("GRANT_CYCLES", design.pipeline.switch_allocation)
            .set_each("INPUT_DEPTHS", &ports.inputs, |it| it.credits)
            .set_each("INPUT_HOPS", &ports.inputs, |it| it.is_hop)
            .set_each("OUTPUT_HOPS", &ports.outputs, |it| it.is_hop))
    }
}

structure! {
    struct DeflectionSwitch {
        inputs: InputUnits,
        deflector: Deflector,
        crossbar: SwitchTraversal,
        outputs: OutputPorts,
    }
}

impl Logic for DeflectionSwitch {
    type Next = ();

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.deflector.allocate(&self.inputs, lookup, wires);
        for grant in wires.flits.grants() {
            let flit = self.inputs.read(&mut wires.transfers, grant.input.into());
            self.crossbar.send(&mut wires.transfers, flit, grant.port);
        }
    }
}
