//! The cells that steer a packet, and count the room for it.

use super::{Context, Event, Price, arbiters};
use crate::cost::logic::*;
use crate::cost::stages::Step;
use crate::netlist::cost::Measure;
use crate::routing::RouteLogic;

impl Context {
    /// Takes its channels in turn, and stamps each packet with the cycle of its head.
    pub(super) fn interface(&self, channels: f64) -> Price {
        let stamp = f64::from(self.format.stamp);
        let turns =
            if channels > 1.0 { arbiters::logic("round-robin", channels).area() } else { 0.0 };
        // The held channel or the next one, with its credit checked, spent and refunded.
        let steering =
            channels * (MUX2 + 2.0 * GATE) + 2.0 * decoder(channels) + selector(channels);
        let area = turns + steering + MUX2 + GATE + counter(stamp) + stamp * MUX2;
        Price { hidden_bits: 2.0 * stamp, ..Price::of(area) }
    }

    pub(super) fn lane(&self, outputs: f64, channels: f64) -> Price {
        let held = (1.0 + log2(outputs) + log2(channels)) * (MUX2 + GATE);
        let bids = 2.0 * GATE * outputs * channels + decoder(outputs) + encoder(outputs);
        let has_credit = outputs * selector(channels) + decoder(channels) + encoder(channels);
        // Where flits carry a length, a head compares it with the room in its output's channels.
        let length = f64::from(self.format.length);
        let clearance = channels * (length * selector(outputs) + comparator(length));
        // It picks its channel's credit before the grant, and names that channel after.
        let picks = 2.0 + log2(channels) + log2(outputs) + decoder_depth(channels);
        let check_depth = if channels > 1.0 { picks } else { 0.0 };
        Price { check_depth, ..Price::of(held + bids + has_credit + clearance) }
    }

    pub(super) fn ages(&self, queues: f64) -> Price {
        let bits = f64::from(self.format.stamp);
        Price { hidden_bits: bits, ..Price::of(counter(bits) + queues * bits * FULL_ADDER) }
    }

    pub(super) fn route_lookup(&self, outputs: f64, cycles: u8) -> Price {
        let address = f64::from(self.format.destination);
        let (table_bits, area, depth) = match self.routing {
            // A table is constant, so it is gates and not storage.
            RouteLogic::Table => {
                let bits = self.terminals * log2(outputs);
                (bits, bits * GATE / 2.0, decoder_depth(self.terminals) + address)
            }
            // Tests each field for "less" and "greater" against a constant.
            RouteLogic::Comparisons { fields } => {
                let fields = f64::from(fields);
                let area = 2.0 * GATE * address + first_of(fields + 1.0) + encoder(outputs);
                let depth = 1.0 + log2(address / fields) + first_of_depth(fields) + log2(outputs);
                (0.0, area, depth)
            }
            RouteLogic::Tag => (0.0, 0.0, 0.0),
        };
        let billed_as = Some(Measure::RoutingGates);
        Price { billed_as, event: Some(Event::Packet), ..Price::of(area) }
            .count(Measure::RoutingTableBits, table_bits)
            .on_path(Step::new(depth, cycles))
    }
}

pub fn credit_counter(credits: u32) -> Price {
    let bits = log2(f64::from(credits) + 1.0);
    // The test for zero comes before the grant, and the choice of the new count after.
    Price { check_depth: log2(bits) + MUX2_DEPTH, ..Price::of(up_down_counter(bits)) }
}

/// Its count is tested against a constant, at a gate for each bit.
pub fn slot_counter(limit: u32) -> Price {
    let bits = log2(f64::from(limit) + 1.0);
    Price::of(up_down_counter(bits) + GATE * bits)
}
