//! Lays out a network that places others: each in a frame of its own, with the links between them short.

use std::collections::HashSet;
use std::ops::Range;

use itertools::{Itertools, iproduct};

use super::layout::{Frame, Layout, Place, closest};
use crate::base::SwitchId;
use crate::base::random::{Purpose, Stream};
use crate::topology::{Graph, Placement};

/// Lengths are in the distance between neighbouring switches.
const PADDING: f64 = 0.15;
pub const TITLE: f64 = 0.6;
const GAP: f64 = 0.7;
/// What the size of the whole weighs against the length of the mean link.
const COMPACTNESS: f64 = 0.25;
/// The search tries so many swaps for each pair of blocks, and visits at most so many links and cells.
const SWAPS: usize = 300;
const MOST_VISITS: usize = 1 << 21;

/// Some switches that are numbered in turn, measured from the top left corner.
#[derive(Default)]
struct Block {
    size: Place,
    switches: Vec<Place>,
    frames: Vec<Frame>,
    /// The switches that stand between frames, counted from its first.
    lone: Vec<SwitchId>,
}

pub fn layout(graph: &Graph) -> Layout {
    let original = graph.original();
    let (each, own) = (original.switches(), original.placements());
    let copy = |copy: u32| Placement {
        name: format!("copy {copy}"),
        switches: copy * each..(copy + 1) * each,
        generated: own.is_empty().then(|| original.clone().into()),
        placements: own.to_vec(),
    };
    let copies = (0..graph.copies()).map(copy).collect_vec();
    let placements = if copies.len() > 1 { &copies } else { own };
    let Block { switches, frames, lone, .. } =
        Block::listed(graph, 0..graph.switches(), placements);
    Layout { switches, frames, named: lone, ..Layout::default() }
}

impl Block {
    fn generated(graph: &Graph) -> Self {
        let Layout { mut switches, stretches, .. } = Layout::of(graph);
        let pitch = if switches.len() > 1 { closest(&switches) } else { 1.0 };
        // The levels of a tree stand a whole step apart, however many switches each has.
        let down = if stretches { 1.0 } else { pitch };
        switches.iter_mut().for_each(|it| *it = (it.0 / pitch, it.1 / down));
        let least = switches.iter().fold((f64::MAX, f64::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)));
        switches.iter_mut().for_each(|it| *it = (it.0 - least.0 + 0.5, it.1 - least.1 + 0.5));
        let size = switches
            .iter()
            .fold((0.0, 0.0), |a: Place, b| (a.0.max(b.0 + 0.5), a.1.max(b.1 + 0.5)));
        Self { size, switches, ..Self::default() }
    }

    /// Of some placed networks, and the lone switches between them.
    fn listed(graph: &Graph, switches: Range<SwitchId>, placements: &[Placement]) -> Self {
        let lone = || Self {
            size: (1.0, 1.0),
            switches: vec![(0.5, 0.5)],
            frames: Vec::new(),
            lone: Vec::from_iter(placements.first().map(|_| 0)),
        };
        let (mut blocks, mut next) = (Vec::new(), 0);
        for placement in placements {
            blocks.extend((next..placement.switches.start).map(|_| lone()));
            blocks.push(Self::framed(graph, switches.start, placement));
            next = placement.switches.end;
        }
        blocks.extend((next..switches.len() as u32).map(|_| lone()));

        let ends = blocks
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.switches.iter().map(move |&it| (at, it)));
        let ends = ends.collect_vec();
        let hops = switches
            .clone()
            .flat_map(|it| graph.outputs(it))
            .filter_map(|it| graph.links()[it].hop());
        let links = hops
            .filter(|(_, to)| switches.contains(to))
            .map(|(from, to)| [from, to].map(|it| ends[(it - switches.start) as usize]))
            .filter(|[from, to]| from.0 != to.0);
        let gap = if placements.is_empty() { 0.0 } else { GAP };
        let sizes = blocks.iter().map(|it| it.size).collect();
        let (corners, size) = Table { sizes, links: links.collect(), gap }.arrange();
        let mut whole = Self { size, ..Self::default() };
        blocks.into_iter().zip(corners).for_each(|(block, corner)| whole.add(block, corner));
        whole
    }

    /// `first` is the first switch of the network that places it.
    fn framed(graph: &Graph, first: SwitchId, placement: &Placement) -> Self {
        let Placement { name, switches, generated, placements } = placement;
        let inner = match generated {
            Some(graph) => Self::generated(graph),
            None => Self::listed(graph, first + switches.start..first + switches.end, placements),
        };
        // Frames inside it need the room that switches have round them anyway.
        let padding = PADDING + if placements.is_empty() { 0.0 } else { 2.0 * PADDING };
        let size = (inner.size.0 + 2.0 * padding, inner.size.1 + 2.0 * padding + TITLE);
        let frames = vec![Frame { name: name.clone(), corners: [(0.0, 0.0), size] }];
        let mut block = Self { size, frames, ..Self::default() };
        block.add(inner, (padding, padding + TITLE));
        block
    }

    fn add(&mut self, block: Self, corner: Place) {
        let moved = |place: Place| (corner.0 + place.0, corner.1 + place.1);
        self.lone.extend(block.lone.iter().map(|it| it + self.switches.len() as SwitchId));
        self.switches.extend(block.switches.into_iter().map(moved));
        self.frames.extend(
            block.frames.into_iter().map(|it| Frame { corners: it.corners.map(moved), ..it }),
        );
    }
}

/// A column and a row.
type Cell = [usize; 2];

/// Cells, each for one block. Its rows and columns are as large as their largest blocks.
struct Table {
    sizes: Vec<Place>,
    /// The block at each end, and the place in it.
    links: Vec<[(usize, Place); 2]>,
    gap: f64,
}

impl Table {
    /// The corner of each block and the size of the whole, by simulated annealing from the best way
    /// to set them in order, row by row or column by column.
    fn arrange(&self) -> (Vec<Place>, Place) {
        let blocks = self.sizes.len();
        let in_order = (1..=blocks.min(2 * blocks.isqrt())).rev().flat_map(|length| {
            let in_rows = (0..blocks).map(|it| [it % length, it / length]).collect_vec();
            let in_columns = in_rows.iter().map(|&[x, y]| [y, x]).collect();
            [in_rows, in_columns]
        });
        // Rows win a tie.
        let in_order = in_order
            .enumerate()
            .map(|(at, cells)| (self.cost(&cells) * (1.0 + 1e-9 * (at % 2) as f64), cells));
        let mut cells = in_order.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        // The empty cells follow the blocks'. A spare row and column let a hub stand between its spokes.
        let [across, down] =
            [0, 1].map(|edge| cells.iter().map(|it| it[edge]).max().unwrap_or(0) + 1);
        let taken: HashSet<_> = cells.iter().copied().collect();
        cells.extend(
            iproduct!(0..=across, 0..=down).map(<[_; 2]>::from).filter(|it| !taken.contains(it)),
        );
        let all = cells.len();
        let mut cost = self.cost(&cells);
        let (mut best, mut stream) = ((cost, cells.clone()), Stream::new(0, Purpose::Sampling, 0));
        let swaps = (SWAPS * blocks * blocks).min(MOST_VISITS / (self.links.len() + all));
        for left in (0..swaps).rev() {
            let [a, b] = [blocks, all].map(|it| stream.below(it as u32) as usize);
            cells.swap(a, b);
            let (new, heat) = (self.cost(&cells), left as f64 / swaps as f64);
            if new > cost * (1.0 + heat * heat * stream.fraction()) {
                cells.swap(a, b);
                continue;
            }
            cost = new;
            if cost < best.0 * (1.0 - 1e-9) {
                best = (cost, cells.clone());
            }
        }
        self.corners(&best.1)
    }

    fn corners(&self, cells: &[Cell]) -> (Vec<Place>, Place) {
        let [(xs, width), (ys, height)] = [0, 1].map(|edge| {
            let line = |block: usize| cells[block][edge];
            let length = |block: usize| <[f64; 2]>::from(self.sizes[block])[edge];
            let mut lines = vec![0.0f64; cells.iter().map(|it| it[edge] + 1).max().unwrap_or(0)];
            (0..self.sizes.len())
                .for_each(|it| lines[line(it)] = lines[line(it)].max(length(it) + self.gap));
            let mut end = 0.0;
            for line in &mut lines {
                (*line, end) = (end + (*line - self.gap) / 2.0, end + *line);
            }
            let starts = (0..self.sizes.len()).map(|it| lines[line(it)] - length(it) / 2.0);
            (starts.collect_vec(), end - self.gap)
        });
        (xs.into_iter().zip(ys).collect(), (width, height))
    }

    fn cost(&self, cells: &[Cell]) -> f64 {
        let (corners, size) = self.corners(cells);
        let square = |link: &[(usize, Place); 2]| {
            let [a, b] = link.map(|(block, it)| (corners[block].0 + it.0, corners[block].1 + it.1));
            (a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)
        };
        let mean = self.links.iter().map(square).sum::<f64>() / self.links.len().max(1) as f64;
        mean + COMPACTNESS * size.0.max(size.1).powi(2)
    }
}
