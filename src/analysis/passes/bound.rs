//! Spreads the connections evenly over the links, which gives a first schedule and shows where the
//! bottleneck is.
//!
//! Put any price on each link. A pass sells each link at most once, so the passes are at least the
//! sum of every connection's cheapest path over the sum of all prices.

use bitvec::vec::BitVec;

use super::fabric::{Fabric, Path, Ways};
use super::{Slot, count};
use crate::analysis::{Budget, at_least};

const ROUNDS: u32 = 64;
/// The links that carry these shares of the highest load are tried as the bottleneck.
const THRESHOLDS: [f64; 4] = [1.0, 0.9, 0.75, 0.5];

/// Steep, so that a detour is cheaper than a busy link.
fn price(load: f64) -> f64 {
    let squared = (4.0 + load) * (4.0 + load);
    squared * squared * squared
}

/// A schedule, and the passes that are proved to be needed.
pub fn balance(fabric: &mut Fabric, ways: &[&Ways], budget: &mut Budget) -> (Vec<Slot>, usize) {
    let mut loads = vec![0.0; fabric.links];
    let (mut slots, mut least) = (Vec::new(), 1);
    let has_choice = ways.iter().any(|it| it.listed.as_ref().is_none_or(|paths| paths.len() > 1));
    for round in 1..=if has_choice { ROUNDS } else { 1 } {
        let route = |ways: &&Ways| {
            let (_, path) = fabric.cheapest(ways, |link| price(loads[link]), budget);
            path.iter().for_each(|&link| loads[link as usize] += 1.0);
            path
        };
        let paths = ways.iter().map(route).collect();
        if round == 1 {
            slots = first_fit(paths, fabric.links);
        }
        if round.is_power_of_two() {
            let highest = loads.iter().copied().fold(0.0, f64::max);
            for threshold in THRESHOLDS.map(Some).into_iter().chain([None]) {
                if least < count(&slots) && (!budget.is_spent() || threshold == Some(1.0)) {
                    let flat = |load| threshold.map(|share| f64::from(load >= share * highest));
                    let prices = loads.iter().map(|&it| flat(it).unwrap_or(price(it)));
                    least = least.max(passes_at(fabric, ways, &Vec::from_iter(prices), budget));
                }
            }
        }
        if least >= count(&slots) || budget.is_spent() {
            break;
        }
    }
    (slots, least)
}

fn passes_at(fabric: &mut Fabric, ways: &[&Ways], prices: &[f64], budget: &mut Budget) -> usize {
    let paid: f64 = ways.iter().map(|it| fabric.cheapest(it, |link| prices[link], budget).0).sum();
    at_least(paid / prices.iter().sum::<f64>()) as usize
}

/// Puts each path in the first pass in which its links are free.
fn first_fit(paths: Vec<Path>, links: usize) -> Vec<Slot> {
    let mut taken: Vec<BitVec> = vec![BitVec::new(); links];
    let place = |path: Path| {
        let is_taken =
            |link: &u32, pass: usize| taken[*link as usize].get(pass).is_some_and(|it| *it);
        let first_free = |link: &u32| taken[*link as usize].leading_ones();
        let mut pass = path.iter().map(first_free).max().unwrap_or(0);
        while path.iter().any(|link| is_taken(link, pass)) {
            pass += 1;
        }
        for &link in &path {
            let passes = &mut taken[link as usize];
            passes.resize(passes.len().max(pass + 1), false);
            passes.set(pass, true);
        }
        (pass, path)
    };
    paths.into_iter().map(place).collect()
}
