//! Plans a network that follows from its sizes.

use std::num::NonZeroU16;

use super::{NetworkSpec, Plan};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::NumberOrList;
use crate::netlist::limits::{self, SwitchGroup};
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use crate::topology::keys::for_each_dimension;
use crate::topology::{Concentration, Shape};

/// `key` is blamed for a network that is too large.
pub fn plan<'a>(
    spec: &NetworkSpec,
    shape: Shape,
    key: &str,
    design: impl Fn() -> Checked<&'a SwitchDesign>,
) -> Checked<Plan<'a>> {
    let concentration = concentration(spec, &shape)?;
    check_ports("concentration", concentration.on_each_switch())?;
    let [switches, terminals] = shape.counts(&concentration);
    limits::check_counts(key, switches, terminals)?;
    let design = design()?;
    let mut census = Vec::new();
    for alike in shape.census(&concentration) {
        let (switches, inputs, outputs) = (alike.switches, alike.inputs, alike.outputs);
        check_ports(key, inputs.max(outputs).into())?;
        census.push(SwitchGroup { design, switches, inputs, outputs });
    }
    let timing = shape.generator().timing(spec)?;
    let terminal_dims = shape.terminal_dims(&concentration);
    let graph = Box::new(move || {
        let mut graph = shape.graph(&concentration);
        let Some(timing) = timing else { return graph };
        for link in 0..graph.links().len() {
            let cycles = graph.links()[link].hop().and_then(|(from, to)| timing(from, to));
            graph.set_cycles(link, cycles.and_then(NonZeroU16::new));
        }
        graph
    });
    Ok(Plan { census, terminals: terminals as u32, terminal_dims, clocks: Vec::new(), graph })
}

pub fn check_ports(key: &str, ports: u64) -> Checked<()> {
    if ports <= MAX_PORTS.into() {
        return Ok(());
    }
    let message = format!("makes a switch of {ports} ports, and the limit is {MAX_PORTS}");
    Err(ConfigError::new(key, message).remedy("give each switch fewer terminals or links"))
}

pub fn concentration(spec: &NetworkSpec, shape: &Shape) -> Checked<Concentration> {
    match (&spec.concentration, shape.lattice()) {
        (None, _) => Ok(Concentration::ONE),
        (Some(NumberOrList::Number(each)), _) => Ok(Concentration::Each(each.0)),
        (Some(NumberOrList::List(block)), Some(grid)) => {
            for_each_dimension("concentration", block, grid.dims.len()).map(Concentration::Block)
        }
        (Some(NumberOrList::List(_)), None) => Err(ConfigError::new(
            "concentration",
            "cannot be a list, as the switches stand in no grid",
        )
        .remedy("give the number of terminals on each switch")),
    }
}
