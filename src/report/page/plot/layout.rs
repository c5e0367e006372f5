//! Where each switch and terminal of a network stands in its drawing.

use std::f64::consts::TAU;

use super::hierarchy;
use crate::base::SwitchId;
use crate::topology::digraph::{Digraph, Search};
use crate::topology::{End, Graph, Shape};

/// Across and down, in any unit.
pub type Place = (f64, f64);

/// The most switches of a circle that are drawn with their names.
const MOST_NAMED: u32 = 16;

#[derive(Default)]
pub struct Layout {
    pub switches: Vec<Place>,
    /// Empty unless they are drawn apart from their switches.
    pub terminals: Vec<Place>,
    /// Whether across and down may be scaled apart.
    pub stretches: bool,
    /// Each comes before those inside it.
    pub frames: Vec<Frame>,
    /// The switches that have their names beside them.
    pub named: Vec<SwitchId>,
}

/// The outline of a placed network.
pub struct Frame {
    pub name: String,
    /// The top left one, and the bottom right.
    pub corners: [Place; 2],
}

impl Layout {
    pub fn of(graph: &Graph) -> Self {
        // The copies of a grid would lie on top of each other.
        let has_grids = graph.copies() > 1 && graph.shape().lattice().is_some();
        if has_grids || !graph.original().placements().is_empty() {
            return hierarchy::layout(graph);
        }
        let is_named =
            graph.shape().topology().is_none() && (2..=MOST_NAMED).contains(&graph.switches());
        Self { named: (0..graph.switches()).filter(|_| is_named).collect(), ..Self::flat(graph) }
    }

    fn flat(graph: &Graph) -> Self {
        let rigid = |switches, terminals| Self { switches, terminals, ..Self::default() };
        if graph.switches() == 1 {
            return rigid(vec![(0.0, 0.0)], circle(graph.terminals()));
        }
        let entries = (0..graph.terminals()).map(|terminal| graph.entry(terminal).0);
        let mut stages = distances(graph, entries);
        let has_an_apex = graph.hops().count() + 1 == graph.switches() as usize
            || graph.shape().topology().is_some_and(|it| it.has_apex());
        if stages.len() == 1 && has_an_apex {
            stages = distances(graph, std::iter::once(0)).into_iter().rev().collect();
        }
        match graph.shape().lattice() {
            Some(grid) if grid.dims.len() > 1 || !grid.torus => {
                rigid((0..graph.switches()).map(|it| tile(&grid.dims, it)).collect(), Vec::new())
            }
            _ if stages.len() > 1 => {
                Self { switches: layers(graph, &stages), stretches: true, ..Self::default() }
            }
            _ => rigid(circle(graph.switches()), Vec::new()),
        }
    }

    pub fn places(&mut self) -> impl Iterator<Item = &mut Place> {
        let corners = self.frames.iter_mut().flat_map(|frame| &mut frame.corners);
        self.switches.iter_mut().chain(&mut self.terminals).chain(corners)
    }

    pub fn place(&self, end: End) -> Option<Place> {
        match end {
            End::Switch(switch, _) => self.switches.get(switch as usize).copied(),
            End::Terminal(terminal) => self.terminals.get(terminal as usize).copied(),
        }
    }
}

pub fn distance(a: Place, b: Place) -> f64 {
    libm::hypot(a.0 - b.0, a.1 - b.1)
}

/// Nodes that are numbered in turn stand side by side in every layout.
pub fn closest(nodes: &[Place]) -> f64 {
    nodes.windows(2).map(|pair| distance(pair[0], pair[1])).fold(f64::MAX, f64::min)
}

fn circle(count: u32) -> Vec<Place> {
    let angle = |place| TAU * f64::from(place) / f64::from(count);
    (0..count).map(|place| (libm::sin(angle(place)), -libm::cos(angle(place)))).collect()
}

/// Each dimension repeats all before it along the shorter edge, with a gap after the first two.
fn tile(dims: &[u32], mut switch: u32) -> Place {
    let (mut place, mut size) = ([0.0; 2], [1.0; 2]);
    for (dimension, &count) in dims.iter().enumerate() {
        let edge = usize::from(size[1] < size[0]);
        let pitch = size[edge] + if dimension > 1 { 0.5 } else { 0.0 };
        place[edge] += pitch * f64::from(switch % count);
        size[edge] += pitch * f64::from(count - 1);
        switch /= count;
    }
    place.into()
}

/// The switches, by their distance from the nearest of some.
fn distances(graph: &Graph, starts: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
    let hops = Digraph::of_hops(graph);
    let (mut search, mut stages) = (Search::new(&hops), Vec::new());
    search.run_where(&hops, starts, |_, _| true);
    for switch in 0..graph.switches() {
        let distance = search.distance(switch).unwrap_or(0) as usize;
        stages.resize(stages.len().max(distance + 1), Vec::new());
        stages[distance].push(switch);
    }
    stages
}

/// A multistage network runs from left to right, and a tree has its leaves at the bottom.
fn layers(graph: &Graph, stages: &[Vec<u32>]) -> Vec<Place> {
    let mut places = vec![(0.0, 0.0); graph.switches() as usize];
    for (depth, stage) in (0..).map(f64::from).zip(stages) {
        for (rank, &switch) in stage.iter().enumerate() {
            let along = (rank as f64 + 0.5) / stage.len() as f64;
            places[switch as usize] = match graph.shape() {
                Shape::Multistage(_) => (depth, along),
                _ => (along, -depth),
            };
        }
    }
    places
}
