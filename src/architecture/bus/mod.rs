//! One bus, or several, in place of a crossbar.

mod parts;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Bus {
    /// Shared buses, in place of a crossbar and its allocator.
    bus: BusSpec,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BusSpec {
    /// How many buses there are. Default: 1.
    #[serde(default)]
    count: Whole<u16, 1, { MAX_PORTS as u64 }>,
    /// The kind of arbiter that picks among the heads, as for `switch_allocator.arbiter`.
    /// Default: round-robin.
    #[schemars(transform = one_of(&ArbiterKind::built_in()))]
    arbiter: Option<String>,
    /// The cycles that a head takes to win a bus. Default: 0.
    #[serde(default)]
    arbitration_cycles: Cycles,
    /// The cycles for which each flit has the bus. Default: 1.
    #[serde(default)]
    flit_cycles: Whole<u8, 1, 255>,
    /// The pipeline stages along a bus. Default: 1.
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    /// The idle cycles after a tail. Default: 0.
    #[serde(default)]
    turnaround: Turnaround,
}

impl Bus {
    fn buses(&self) -> BusDesign {
        let BusSpec { count, flit_cycles, turnaround, .. } = self.bus;
        BusDesign { count: count.0, flit_cycles: flit_cycles.0, turnaround: turnaround.0 }
    }
}

impl Architecture for Bus {
    fn is_implied(given: &Given) -> bool {
        given.mentions("bus")
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[WholePackets, InputBuffer, Bypass, RouteLookup, OutputBuffer, Copier, Combiner, Reducer]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        design.switch_allocator =
            given.arbitration("bus.arbiter", &self.bus.arbiter, self.bus.arbitration_cycles.0)?;
        given.require_buffers()
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        Needs { buses: Some(self.buses()), ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        let traversal = u16::from(self.bus.cycles.0) + u16::from(self.bus.flit_cycles.0) - 1;
        Pipeline { traversal, ..Pipeline::per_packet(design) }
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(switch::BusSwitch::new(placed, self.buses()))
    }

    fn rtl(&self, placed @ Placed { design, .. }: Placed) -> Checked<Instance> {
        let BusDesign { count, flit_cycles, turnaround } = self.buses();
        Ok((placed.buffered_cell("flitwise_shared_buses"))
            .with_threshold(design.switching.threshold(design.stores_at_inputs()))
            .with_arbiter("ARBITER", design.switch_allocator.arbiter)?
            .set("ARBITRATION_CYCLES", design.switch_allocator.cycles)
            .set("BUSES", count)
            .set("FLIT_CYCLES", flit_cycles)
            .set("TURNAROUND", turnaround)
            .set("BUS_CYCLES", self.bus.cycles.0))
    }
}
