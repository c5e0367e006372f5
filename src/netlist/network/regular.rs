//! Plans a network that follows from its sizes.

use std::num::NonZeroU16;

use super::hierarchy::Library;
use super::wiring::Wiring;
use super::{NetworkSpec, Plan};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{NumberOrList, Whole, required};
use crate::netlist::limits::{self, Batch};
use crate::netlist::settings::MAX_LINK_CYCLES;
use crate::package::Hop;
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use crate::topology::grid::Grid;
use crate::topology::{self, Concentration, Graph, Shape};

/// The delay that the network's keys give a hop, if they give it one.
type Timing = Box<dyn Fn(Hop) -> Option<u16>>;

pub fn single<'a>(spec: &NetworkSpec, library: &Library) -> Checked<Wiring<'a>> {
    let ports = required(&spec.ports, "ports", "16")?.0;
    check_ports("ports", ports.into())?;
    library.admit("ports", 1, ports.into())?;
    Ok(Wiring::of(&topology::single(ports)))
}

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
    let mut batches = Vec::new();
    for alike in shape.census(&concentration) {
        let (switches, inputs, outputs) = (alike.switches, alike.inputs, alike.outputs);
        check_ports(key, inputs.max(outputs).into())?;
        batches.push(Batch { design, switches, inputs, outputs });
    }
    let timing = timing(spec, &shape)?;
    Ok(Plan {
        batches,
        terminals: terminals as u32,
        terminal_dims: shape.terminal_dims(&concentration),
        graph: Box::new(move || timed(shape.graph(&concentration), timing)),
    })
}

fn check_ports(key: &str, ports: u64) -> Checked<()> {
    if ports <= MAX_PORTS.into() {
        return Ok(());
    }
    Err(ConfigError::new(
        key,
        format!("makes a switch of {ports} ports, and the limit is {MAX_PORTS}"),
    )
    .remedy("give each switch fewer terminals or links"))
}

pub fn concentration(spec: &NetworkSpec, shape: &Shape) -> Checked<Concentration> {
    match (&spec.concentration, shape.lattice()) {
        (None, _) => Ok(Concentration::ONE),
        (Some(NumberOrList::Number(each)), _) => Ok(Concentration::Each(each.0)),
        (Some(NumberOrList::List(block)), Some(grid)) => {
            Ok(Concentration::Block(for_each_dimension("concentration", block, &grid)?))
        }
        (Some(NumberOrList::List(_)), None) => Err(ConfigError::new(
            "concentration",
            "cannot be a list, as the switches stand in no grid",
        )
        .remedy("give the number of terminals on each switch")),
    }
}

fn for_each_dimension<T: Copy, const MAX: u64>(
    key: &str,
    list: &[Whole<T, 1, MAX>],
    grid: &Grid,
) -> Checked<Vec<T>> {
    let (items, dimensions) = (list.len(), grid.dims.len());
    if items != dimensions {
        return Err(ConfigError::new(
            key,
            format!("has {items} items for {dimensions} dimensions"),
        )
        .remedy("give one number, or a list with one for each dimension"));
    }
    Ok(list.iter().map(|item| item.0).collect())
}

fn timing(spec: &NetworkSpec, shape: &Shape) -> Checked<Option<Timing>> {
    if let Shape::Dragonfly(dragonfly) = *shape {
        let [local, global] = [spec.local_cycles, spec.global_cycles].map(|it| it.map(|it| it.0));
        let group = move |switch| dragonfly.place(switch)[0];
        let by_kind = move |(from, to)| if group(from) == group(to) { local } else { global };
        return Ok(Some(Box::new(by_kind)));
    }
    let (Some(steps), Some(grid)) = (&spec.step_cycles, shape.lattice()) else { return Ok(None) };
    let steps = match steps {
        NumberOrList::Number(cycles) => vec![cycles.0; grid.dims.len()],
        NumberOrList::List(list) => for_each_dimension("step_cycles", list, &grid)?,
    };
    for (dimension, &step) in steps.iter().enumerate() {
        let span = match shape {
            Shape::GeneralizedHypercube(cube) => cube.dims[dimension] - 1,
            Shape::ExpressMesh(mesh) => mesh.span(dimension),
            _ => 1,
        };
        if u64::from(span) * u64::from(step) > MAX_LINK_CYCLES {
            let message =
                format!("a link of {span} steps would take over {MAX_LINK_CYCLES} cycles");
            return Err(ConfigError::new("step_cycles", message).remedy("give fewer"));
        }
    }
    Ok(Some(Box::new(move |(from, to)| {
        let apart = grid.coordinates(from).zip(grid.coordinates(to)).map(|(a, b)| a.abs_diff(b));
        // The link that closes a ring is one step, like the others.
        let spans = apart.map(|span| if grid.torus { span.min(1) } else { span });
        Some(spans.zip(&steps).map(|(span, step)| span as u16 * step).sum())
    })))
}

fn timed(mut graph: Graph, timing: Option<Timing>) -> Graph {
    if let Some(timing) = timing {
        for link in 0..graph.links().len() {
            let cycles = graph.links()[link].hop().and_then(&timing);
            graph.set_cycles(link, cycles.and_then(NonZeroU16::new));
        }
    }
    graph
}
