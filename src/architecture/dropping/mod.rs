//! The switch that drops the loser of a conflict.
//!
//! ```text
//!            ┌──────────┐ head ┌──────────────────┐ free ┌─────────┐
//!  flit in ──► one slot ├──────► switch_allocator ◄──────┤ outputs │
//!            └─┬──────┬─┘      └────────┬─────────┘      └─────────┘
//!       lost ◄─┘      │            ┌────▼─────┐
//!                     └────────────► crossbar ├──► flit out
//!                                  └──────────┘
//! ```
//!
//! Nothing waits, so links need no backward wires. A head that does not get its output at once is
//! discarded, and so is the rest of its packet.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Dropping {}

impl Architecture for Dropping {
    fn switching() -> Option<&'static str> {
        Some("drop")
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[RouteLookup, SwitchAllocator, AllocatorKind, Matching, Arbiter, Crossbar]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        design.switch_allocator.per_packet = true;
        given.require_crossbar()?;
        given.require_allocator()
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        Needs { bufferless: Some(Bufferless::Drop), ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::bufferless(design)
    }

    fn build(&self, placed @ Placed { design, ports, seed }: Placed) -> Switch {
        let (inputs, outputs) = ports.counts();
        let size = Size::of_ports(inputs, outputs);
        Switch::new(DroppingSwitch {
            inputs: InputUnits::new(placed),
            switch_allocator: AllocationUnit::new(&design.switch_allocator, size, seed),
            crossbar: SwitchTraversal::new(placed, inputs),
            outputs: OutputUnits::new(placed),
        })
    }

    fn rtl(&self, placed: Placed) -> Checked<Instance> {
        let cell = placed.bufferless_cell("flitwise_dropping").set("SEED", placed.seed);
        cell.with_switch_allocator(&placed.design.switch_allocator)
    }
}

structure! {
    struct DroppingSwitch {
        inputs: InputUnits,
        switch_allocator: AllocationUnit,
        crossbar: SwitchTraversal,
        outputs: OutputUnits,
    }
}

impl Logic for DroppingSwitch {
    type Next = ();

    fn evaluate(&self, lookup: Lookup, Wires { ready, heads, transfers, .. }: &mut Wires) {
        for input in ready.ones().filter(|&input| self.inputs.front(input).is_head()) {
            let output = self.inputs.route(input, lookup).output;
            if self.outputs.free(output) != 0 {
                heads.requests.push(Request::new(input, output));
            }
        }
        self.switch_allocator.allocate(heads, lookup, |input| self.inputs.front(input));
        for &Request { input, port: output, .. } in heads.grants() {
            self.inputs.acquire(transfers, Hold { queue: input.into(), output, vc: 0, cycles: 0 });
        }
        for input in ready.ones() {
            let flit = self.inputs.read(transfers, input);
            if let Some((output, _)) =
                self.inputs.held(input).or_else(|| transfers.acquired_by(input))
            {
                self.crossbar.send_on_held_vc(transfers, Departure::new(flit, output));
            } else if flit.is_tail() {
                transfers.stalls.count(Cause::LostArbitration, false);
                transfers.discard(flit);
            }
        }
    }
}
