//! `routing.dimension_order`: one order, or one for each copy of the network.

use itertools::Itertools;

use crate::config::error::{Checked, ConfigError};
use crate::config::values::{NumberOrList, Whole};
use crate::topology::Graph;
use crate::topology::limits::MAX_DIMENSIONS;

pub const KEY: &str = "routing.dimension_order";

type Dimension = Whole<u32, 0, { MAX_DIMENSIONS as u64 - 1 }>;
pub type OrderSpec = Vec<NumberOrList<Dimension>>;

/// The order of each copy.
pub fn by_copy(spec: &OrderSpec, graph: &Graph, copies: u32) -> Checked<Vec<Vec<usize>>> {
    let Some(grid) = graph.shape().lattice() else {
        return Err(ConfigError::new(KEY, "the network's switches stand in no grid")
            .remedy("remove the key"));
    };
    let count = grid.dims.len();
    let checked = |key: &str, order: &[Dimension]| {
        let order = order.iter().map(|it| it.0 as usize).collect_vec();
        if order.iter().copied().sorted().eq(0..count) {
            return Ok(order);
        }
        let example = (0..count).rev().collect_vec();
        Err(ConfigError::new(
            key,
            format!("must have each dimension once, from 0 to {}", count - 1),
        )
        .remedy(format!("give an order such as `{example:?}`")))
    };
    let (mut dimensions, mut orders) = (Vec::new(), Vec::new());
    for item in spec {
        match item {
            NumberOrList::Number(dimension) => dimensions.push(*dimension),
            NumberOrList::List(order) => orders.push(order),
        }
    }
    let remedy = "give one order, as in `[1, 0]`, or one for each copy, as in `[[0, 1], [1, 0]]`";
    if orders.is_empty() {
        Ok(vec![checked(KEY, &dimensions)?; copies as usize])
    } else if !dimensions.is_empty() {
        Err(ConfigError::new(KEY, "mixes numbers and lists").remedy(remedy))
    } else if orders.len() != copies as usize {
        let message = format!("is a list of {}, and `network.copies` is {copies}", orders.len());
        Err(ConfigError::new(KEY, message).remedy(remedy))
    } else {
        orders.iter().enumerate().map(|(copy, it)| checked(&format!("{KEY}.{copy}"), it)).collect()
    }
}
