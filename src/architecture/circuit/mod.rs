//! The circuit switch.

mod outputs;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

const BLOCKED_PROBES: [(&str, bool); 2] = [("wait", false), ("back-off", true)];

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Circuit {
    /// What a circuit's probe does when it finds its output taken. Default: wait.
    #[schemars(transform = one_of(&BLOCKED_PROBES))]
    blocked_probe: Option<String>,
}

impl Circuit {
    fn blocked_probe(&self) -> Checked<bool> {
        kind_or_first("blocked_probe", "choice", &self.blocked_probe, &BLOCKED_PROBES)
    }

    fn backs_off(&self) -> bool {
        self.blocked_probe().is_ok_and(|backs_off| backs_off)
    }
}

impl Architecture for Circuit {
    fn switching() -> Option<&'static str> {
        Some("circuit")
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[RouteLookup, SwitchAllocator, AllocatorKind, Matching, Arbiter, Crossbar]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        design.switch_allocator.per_packet = true;
        self.blocked_probe()?;
        given.require_crossbar()?;
        given.require_allocator()
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        let backs_off = self.backs_off();
        Needs { bufferless: Some(Bufferless::Circuit { backs_off }), ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::per_packet(design)
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(switch::CircuitSwitch::new(placed, self.backs_off()))
    }

    fn rtl(&self, placed: Placed) -> Checked<Instance> {
        (placed.bufferless_cell("flitwise_circuit"))
            .set("BACKS_OFF", u8::from(self.backs_off()))
            .set("ROUTE_CYCLES", placed.design.route_cycles)
            .set("SEED", placed.seed)
            .with_switch_allocator(&placed.design.switch_allocator)
    }
}
