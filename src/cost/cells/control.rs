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
        // It masks the channels of other classes, and remembers that it waits for one of its own.
        let kept = f64::from(self.has_class_channels);
        let masks = kept * (channels * (GATE + MUX2) + MUX2);
        Price { hidden_bits: 2.0 * stamp + kept, ..Price::of(area + masks) }
    }

    /// It shares the interface's clock for stamps, and keeps the other queues off its channel.
    pub(super) fn send_queue(&self, channels: f64) -> Price {
        let (stamp, whole) = (f64::from(self.format.stamp), self.interface(channels));
        let area = whole.area - counter(stamp) + 2.0 * channels * GATE;
        Price { hidden_bits: stamp, ..Price::of(area) }
    }

    pub(super) fn lane(&self, outputs: f64, channels: f64) -> Price {
        let held = (1.0 + log2(outputs) + log2(channels)) * (MUX2 + GATE);
        let bids = 2.0 * GATE * outputs * channels + decoder(outputs) + encoder(outputs);
        let has_credit = outputs * selector(channels) + decoder(channels) + encoder(channels);
        let clearance = self.clearance(outputs, channels);
        // It picks its channel's credit before the grant, and names that channel after.
        let picks = 2.0 + log2(channels) + log2(outputs) + decoder_depth(channels);
        let check_depth = if channels > 1.0 { picks } else { 0.0 };
        Price { check_depth, ..Price::of(held + bids + has_credit + clearance) }
    }

    /// Where flits carry a length, a head compares it with the room in its output's channels.
    fn clearance(&self, outputs: f64, channels: f64) -> f64 {
        let length = f64::from(self.format.length);
        channels * (length * selector(outputs) + comparator(length))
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
            RouteLogic::Tag | RouteLogic::Comparisons { fields: 0 } => (0.0, 0.0, 0.0),
            // Tests each field for "less" and "greater" against a constant.
            RouteLogic::Comparisons { fields } => {
                let fields = f64::from(fields);
                let area = 2.0 * GATE * address + first_of(fields + 1.0) + encoder(outputs);
                let depth = 1.0 + log2(address / fields) + first_of_depth(fields) + log2(outputs);
                (0.0, area, depth)
            }
        };
        routing(area, table_bits).on_path(Step::new(depth, cycles))
    }

    /// For each output it tests the room in every channel, counts the open ones in unary, and
    /// holds that count against the highest.
    pub(super) fn selector(&self, outputs: f64, channels: f64) -> Price {
        // Comparisons give every alternative as they are, but a table needs a bit for each output.
        let table_bits =
            if self.routing == RouteLogic::Table { self.terminals * outputs } else { 0.0 };
        let length = f64::from(self.format.length);
        // This takes the place of the lane's test, which is billed there.
        let clearance = outputs * channels * comparator(length) - self.clearance(outputs, channels);
        let tally = GATE * channels * (channels - 1.0);
        let choice = outputs * (tally + channels * (3.0 * GATE + MUX2)) + first_of(outputs);
        let depth = 2.0 * (channels - 1.0) + log2(outputs) + log2(channels);
        routing(table_bits * GATE / 2.0 + clearance + choice, table_bits)
            .on_path(Step::new(depth + first_of_depth(outputs) + MUX2_DEPTH, 0))
    }

    /// For each of two ways it picks the count of queued flits, and multiplies that by the hops.
    pub(super) fn weigher(&self, outputs: f64, flits: f64) -> Price {
        let (count, hops) = (log2(flits + 1.0), log2(self.terminals));
        let table_bits = 2.0 * self.terminals * hops;
        let each_way = count * (selector(outputs) + hops * (FULL_ADDER + GATE));
        let choice = comparator(count + hops) + log2(outputs) * MUX2;
        let depth = log2(outputs) + 2.0 * MUX2_DEPTH * log2(hops) + 2.0 * carry_depth(count + hops);
        routing(table_bits * GATE / 2.0 + 2.0 * each_way + choice, table_bits)
            .on_path(Step::new(depth + MUX2_DEPTH, 0))
    }
}

fn routing(area: f64, table_bits: f64) -> Price {
    Price { billed_as: Some(Measure::RoutingGates), event: Some(Event::Packet), ..Price::of(area) }
        .count(Measure::RoutingTableBits, table_bits)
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
