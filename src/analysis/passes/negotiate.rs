//! Fits connections into fewer passes as chip routers do (PathFinder): they may share links at
//! first, but a link grows dearer for as long as it is fought over.

use super::fabric::{Fabric, Ways};
use super::{Slot, count};
use crate::analysis::Budget;

const ROUNDS: u32 = 1000;
const MOST_LINKS_TIMES_PASSES: usize = 1 << 24;

/// One link in one pass.
#[derive(Clone, Copy, Default)]
struct Claim {
    users: u32,
    history: u32,
}

pub fn without_last_pass(
    fabric: &mut Fabric,
    ways: &[&Ways],
    slots: &[Slot],
    budget: &mut Budget,
) -> Option<Vec<Slot>> {
    let (passes, links) = (count(slots) - 1, fabric.links);
    if passes * links > MOST_LINKS_TIMES_PASSES {
        return None;
    }
    budget.spend(passes * links);
    let (mut claims, mut slots) = (vec![Claim::default(); (passes + 1) * links], slots.to_vec());
    let places = |(pass, path): &Slot| -> Vec<usize> {
        path.iter().map(|&link| pass * links + link as usize).collect()
    };
    slots.iter().flat_map(places).for_each(|place| claims[place].users += 1);
    for round in 0..ROUNDS {
        let mut is_settled = true;
        for (slot, ways) in slots.iter_mut().zip(ways) {
            let held = places(slot);
            budget.spend(held.len());
            if slot.0 < passes && held.iter().all(|&place| claims[place].users == 1) {
                continue;
            }
            if budget.is_spent() {
                return None;
            }
            for place in held {
                claims[place].users -= 1;
                claims[place].history += claims[place].users.min(1);
            }
            let pressure = 2.0 + f64::from(round) / 4.0;
            let cost =
                |it: Claim| f64::from(1 + it.history) * (1.0 + pressure * f64::from(it.users));
            let offers = (0..passes).map(|pass| {
                (pass, fabric.cheapest(ways, |link| cost(claims[pass * links + link]), budget))
            });
            let (pass, (_, path)) = offers.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
            *slot = (pass, path);
            places(slot).into_iter().for_each(|place| claims[place].users += 1);
            is_settled = false;
        }
        if is_settled {
            return Some(slots);
        }
    }
    None
}
