//! The area and power that a switch puts in its packages.

use std::collections::HashMap;

use crate::base::SwitchId;
use crate::component::cost::{Context, Measure};
use crate::component::describe::Reader;
use crate::cost::bill::reaches;
use crate::cost::sheet::Sheet;
use crate::cost::{Bill, undescribed};
use crate::sim::at_rest::describe_switch_at;

#[derive(Debug, Clone, Copy, Default)]
pub struct Load {
    pub area_mm2: f64,
    pub watts: f64,
}

impl Bill<'_> {
    /// For each switch, all of its `slices` together.
    pub(super) fn loads(&self, slices: impl Iterator<Item = u32>) -> Vec<Load> {
        let (ghz, mut sliced) = (self.clock().ghz.0, HashMap::new());
        let load = |(switch, slices): (SwitchId, u32)| {
            let sheet = match slices {
                1 => self.switches.sheet(switch),
                _ => sliced
                    .entry((self.switches.places[switch as usize], slices))
                    .or_insert_with(|| self.slice(switch, slices)),
            };
            let watts = self.peak_watts_of(sheet, self.design.graph.outputs(switch), ghz);
            let slices = f64::from(slices);
            Load { area_mm2: slices * sheet.total[Measure::AreaMm2], watts: slices * watts }
        };
        (0..).zip(slices).map(load).collect()
    }

    /// A slice is the same switch with a narrower payload, so it has all of the control.
    fn slice(&self, switch: SwitchId, slices: u32) -> Sheet {
        let mut port_config = self.design.port_config(switch);
        port_config.format.payload = port_config.format.payload.div_ceil(slices);
        for plan in port_config.inputs.iter_mut().chain(&mut port_config.outputs) {
            plan.link.payload = plan.link.payload.div_ceil(slices);
        }
        let context = Context { format: port_config.format, ..self.context.clone() };
        let speedup = self.design.switch_design(switch).speedup;
        let describe =
            |it: &mut dyn Reader| describe_switch_at(self.design, switch, &port_config, it);
        let parts = undescribed::of_switch(&context, self.design, switch);
        Sheet::new(&context, &[], &reaches(self.design, switch), speedup, describe, parts)
    }
}
