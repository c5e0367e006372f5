//! Uniform traffic in dimension order, on a mesh or torus whose switches and links are all alike.

use super::bottleneck::{Busiest, pace};
use super::phases::{Crossing, LoneMessage};
use super::streams;
use super::timing::{Leg, Timing, link_pace};
use crate::netlist::Design;
use crate::sim::credit_loop::CreditLoop;
use crate::sim::results::Ideal;
use crate::topology::grid::Grid;
use crate::topology::{End, Link, strides};
use crate::traffic::pattern::Pattern;

/// One dimension, when each switch sends a flit to any switch, its own included.
struct Row {
    mean_hops: f64,
    /// The flits on the busiest link, which leads up from this coordinate.
    busiest: (f64, u32),
}

/// `order` is the routing's, or empty for the lowest dimension first.
fn row(grid: &Grid, dimension: usize, order: &[usize]) -> Row {
    let (size, k) = (grid.dims[dimension], f64::from(grid.dims[dimension]));
    let across = (k * k / 4.0).floor() / k;
    if !grid.wraps(dimension) {
        return Row { mean_hops: (k * k - 1.0) / (3.0 * k), busiest: (across, size / 2 - 1) };
    }
    // Destinations halfway round take the two ways in turn, and an odd number leaves one over.
    let turn = |it: usize| order.iter().position(|&other| other == it).unwrap_or(it);
    let later = (0..grid.dims.len()).filter(|&it| turn(it) > turn(dimension));
    let beyond: u32 = later.map(|it| grid.dims[it]).product();
    let odd_one =
        if size % 4 == 2 && beyond % 2 == 1 { 1.0 / (k * f64::from(beyond)) } else { 0.0 };
    Row { mean_hops: across, busiest: ((across + odd_one) / 2.0, 1) }
}

/// For each number of hops, the share of all pairs of switches that are so far apart.
fn distances(grid: &Grid) -> Vec<f64> {
    let mut shares = vec![1.0];
    for (dimension, size) in grid.dims.iter().map(|&it| it as usize).enumerate() {
        let mut longer = vec![0.0; shares.len() + size - 1];
        for offset in 0..size {
            let hops = if grid.wraps(dimension) { offset.min(size - offset) } else { offset };
            let pairs = if offset == 0 { size } else { 2 * (size - offset) };
            for (before, share) in shares.iter().enumerate() {
                longer[before + hops] += share * pairs as f64 / (size * size) as f64;
            }
        }
        shares = longer;
    }
    shares
}

/// The mean path of a `message` that has entered its first switch. `crowding` is the pairs of
/// terminals over those that talk.
fn phased_path(
    grid: &Grid,
    mut message: LoneMessage,
    [hop, exit]: [Crossing; 2],
    crowding: f64,
) -> Leg {
    let mut cycles = (1.0 - crowding) * message.clone().pass(exit).as_leg().cycles;
    for share in distances(grid) {
        cycles += crowding * share * message.clone().pass(exit).as_leg().cycles;
        message = message.pass(hop);
    }
    Leg { cycles, pace: 1.0 }
}

/// Whether a credit loop could limit a link on which datelines or classes leave VCs unused. The
/// closed form counts all VCs, so its bound is then the looser one.
pub fn may_lack_credits(design: &Design) -> bool {
    let (graph, all) = (&design.graph, u32::from(design.switch_designs[0].channels()));
    let of_a_class =
        design.routes.entry_channels().iter().map(|it| it.count_ones()).fold(all, u32::min);
    let fewest = if graph.rings().next().is_some() { of_a_class / 2 } else { of_a_class };
    let heads = streams::heads(design, &streams::all(design));
    let mut links = graph.hops().take(1).chain([graph.leaving(End::Terminal(0))]);
    fewest < all && links.any(|link| CreditLoop::limiting(design, link, heads, fewest).is_some())
}

pub fn closed_form(design: &Design) -> Option<Ideal> {
    let (graph, grid) = (&design.graph, design.graph.grid()?);
    let ([traffic], [switch]) = (&design.traffic[..], &design.switch_designs[..]) else {
        return None;
    };
    let Pattern::Uniform { terminals, exclude_self } = traffic.pattern else { return None };
    let is_plain = |link: &Link| link.cycles.is_none() && link_pace(design, *link) == 1.0;
    let has_bus = switch.needs.buses.is_some();
    let is_in_order = design.routes.name == "dimension-order";
    if !is_in_order || has_bus || !design.clocks.is_empty() || !graph.links().iter().all(is_plain) {
        return None;
    }
    let crowding = f64::from(terminals) / f64::from(terminals - u32::from(exclude_self));
    let senders = f64::from(terminals / graph.switches());
    let (entry, exit) = (graph.leaving(End::Terminal(0)), graph.reaching(End::Terminal(0)));
    // Uniform replies load the links as their requests do, and latency is linear in the flits.
    let streams = streams::all(design);
    let timing =
        Timing::new(design, 1.0 / streams.iter().map(|it| it.load / it.flits).sum::<f64>());
    let heads = streams::heads(design, &streams);
    let mut busiest = (0.0, Busiest::Link(entry, None));
    let mut carry = |link, flits: f64| {
        let (pace, credit_loop) = pace(design, link, heads, u32::MAX);
        if flits * pace > busiest.0 {
            busiest = (flits * pace, Busiest::Link(link, credit_loop));
        }
    };
    carry(entry, 1.0);
    carry(exit, 1.0);
    let mut path = timing.leg(entry).then(timing.leg(exit));
    for (dimension, stride) in strides(&grid.dims).enumerate().filter(|it| grid.dims[it.0] > 1) {
        let Row { mean_hops, busiest: (flits, coordinate) } =
            row(grid, dimension, &design.routes.order);
        let link = graph.link_between((coordinate * stride, (coordinate + 1) * stride))?;
        let leg = timing.leg(link);
        path = path.then(Leg { cycles: leg.cycles * mean_hops * crowding, ..leg });
        carry(link, flits * senders * crowding);
    }
    if let Some(message) = timing.message() {
        let last = [graph.hops().next()?, exit].map(|link| timing.crossing(link));
        path = phased_path(grid, message.pass(timing.crossing(entry)), last, crowding);
    }
    let bottleneck = busiest.1.named(design, 0);
    Some(super::figures(timing.latency(path), 1.0 / busiest.0, Some(bottleneck)))
}
