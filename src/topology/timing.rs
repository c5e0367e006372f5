//! The delays that a topology's keys give its hops.

use super::grid::Grid;
use super::keys::{NetworkSpec, for_each_dimension};
use super::limits::MAX_LINK_CYCLES;
use crate::base::SwitchId;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::NumberOrList;

/// The cycles from one switch to another, unless they are the netlist's usual ones.
pub type Timing = Box<dyn Fn(SwitchId, SwitchId) -> Option<u16>>;

/// By `step_cycles`. `longest` gives the most steps that a link spans in a dimension.
pub fn by_steps(
    keys: &NetworkSpec,
    lattice: Option<Grid>,
    longest: impl Fn(usize) -> u32,
) -> Checked<Option<Timing>> {
    let (Some(steps), Some(grid)) = (&keys.step_cycles, lattice) else { return Ok(None) };
    let steps = match steps {
        NumberOrList::Number(cycles) => vec![cycles.0; grid.dims.len()],
        NumberOrList::List(list) => for_each_dimension("step_cycles", list, grid.dims.len())?,
    };
    for (&step, span) in steps.iter().zip((0..).map(longest)) {
        if u64::from(span) * u64::from(step) > MAX_LINK_CYCLES {
            let message =
                format!("a link of {span} steps would take over {MAX_LINK_CYCLES} cycles");
            return Err(ConfigError::new("step_cycles", message).remedy("give fewer"));
        }
    }
    Ok(Some(Box::new(move |from, to| {
        let apart = grid.coordinates(from).zip(grid.coordinates(to)).map(|(a, b)| a.abs_diff(b));
        // The link that closes a ring is one step, like the others.
        let spans = apart.map(|span| if grid.torus { span.min(1) } else { span });
        Some(spans.zip(&steps).map(|(span, step)| span as u16 * step).sum())
    })))
}
