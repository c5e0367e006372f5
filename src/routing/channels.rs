//! Ways to share a link's virtual channels out.

use std::ops::Range;
use std::sync::Arc;

use super::{Alternatives, Position, Route, RouteLogic, Routing, Selection};
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{TerminalId, Vc};

/// Channels in ranked layers of nearly one size, the lower ones the larger.
#[derive(Debug, Clone, Copy)]
pub struct Layers {
    channels: u16,
    count: u16,
}

impl Layers {
    pub fn new(channels: u8, count: u8) -> Self {
        Self { channels: channels.max(count).into(), count: count.into() }
    }

    /// The layer that a channel is in.
    pub fn of(self, channel: Vc) -> u8 {
        (u16::from(channel) * self.count / self.channels).min(self.count - 1) as u8
    }

    /// The channels of some layers. The top one also has those that only some links have.
    pub fn mask(self, layers: Range<u8>) -> u64 {
        let below = |layer: u8| match u16::from(layer) {
            layer if layer >= self.count => u64::MAX,
            layer => low_bits((layer * self.channels).div_ceil(self.count) as u8),
        };
        below(layers.end) & !below(layers.start)
    }
}

/// A routing that keeps to a range of channels, which it knows as 0 and up.
#[derive(Debug, Clone)]
pub struct Band {
    pub channels: Range<Vc>,
    pub routing: Arc<dyn Routing>,
}

impl Band {
    pub fn mask(&self) -> u64 {
        self.lift(u64::MAX)
    }

    fn lift(&self, channels: u64) -> u64 {
        (channels & low_bits(self.channels.len() as u8)) << self.channels.start
    }

    /// A packet on another channel starts afresh.
    fn lower(&self, at: Position) -> Position {
        if self.channels.contains(&at.channel) {
            Position { channel: at.channel - self.channels.start, ..at }
        } else {
            Position::fresh(at.switch)
        }
    }

    pub fn route(&self, at: Position, header: &Header) -> Route {
        let route = self.routing.route(self.lower(at), header);
        Route { channels: self.lift(route.channels), ..route }
    }
}

/// A band for each message class. The last serves the classes above it too.
#[derive(Debug)]
pub struct ByClass(pub Vec<Band>);

impl ByClass {
    fn band(&self, header: &Header) -> &Band {
        &self.0[usize::from(header.class).min(self.0.len() - 1)]
    }
}

impl Routing for ByClass {
    fn logic(&self) -> RouteLogic {
        self.0[0].routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        self.band(header).route(at, header)
    }

    fn selection(&self) -> Selection {
        let escape = |band: &Band| match band.routing.selection() {
            Selection::MostFree { escape } => band.lift(escape),
            _ => 0,
        };
        match self.0[0].routing.selection() {
            Selection::MostFree { .. } => {
                Selection::MostFree { escape: self.0.iter().map(escape).fold(0, |a, b| a | b) }
            }
            other => other,
        }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let band = self.band(header);
        let mut alternatives = band.routing.alternatives(band.lower(at), header);
        alternatives.iter_mut().for_each(|it| it.route.channels = band.lift(it.route.channels));
        alternatives
    }

    fn vias(&self) -> u32 {
        self.0[0].routing.vias()
    }

    fn draw(&self, source: TerminalId, destination: TerminalId, stream: &mut Stream) -> u32 {
        self.0[0].routing.draw(source, destination, stream)
    }

    fn possible_vias(&self, source: TerminalId, destination: TerminalId) -> Vec<u32> {
        self.0[0].routing.possible_vias(source, destination)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_channel_is_in_the_mask_of_its_own_layer_alone() {
        for (channels, count) in [(1, 1), (5, 2), (4, 3), (64, 7)] {
            let layers = Layers::new(channels, count);
            for (channel, layer) in (0..64).flat_map(|it| (0..count).map(move |layer| (it, layer)))
            {
                let is_in = layers.mask(layer..layer + 1) >> channel & 1 == 1;
                assert_eq!(is_in, layers.of(channel) == layer);
            }
        }
        assert_eq!(Layers::new(5, 2).mask(0..1), 0b111);
    }
}
