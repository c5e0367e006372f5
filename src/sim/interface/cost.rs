//! The cost of a network interface's logic.

use crate::component::arbiter::RoundRobin;
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Price};

/// It takes its VCs in turn, and stamps each packet with the cycle of its head.
pub fn interface(context: &Context, vcs: f64) -> Price {
    let stamp = f64::from(context.format.stamp);
    let turns = if vcs > 1.0 { RoundRobin::logic(vcs).area() } else { 0.0 };
    // The held VC or the next one, with its credit checked, spent and refunded.
    let steering = vcs * (MUX2 + 2.0 * GATE) + 2.0 * decoder(vcs) + selector(vcs);
    let area = turns + steering + MUX2 + GATE + counter(stamp) + stamp * MUX2;
    // It masks the VCs of other classes, and remembers that it waits for one of its own.
    let kept = f64::from(context.has_class_channels);
    let masks = kept * (vcs * (GATE + MUX2) + MUX2);
    Price::of(area + masks).with_flip_flops(2.0 * stamp + kept)
}

/// A further queue shares the interface's clock for stamps, and keeps the others off its VC.
pub fn send_queue(context: &Context, vcs: f64) -> Price {
    let stamp = f64::from(context.format.stamp);
    Price::of(interface(context, vcs).area - counter(stamp) + 2.0 * vcs * GATE)
        .with_flip_flops(stamp)
}
