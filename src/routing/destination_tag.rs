//! Destination-tag routing in a multistage network.

use super::{Position, Route, RouteLogic, Routing};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::multistage::Multistage;

/// What picks one of several equally short paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// Packets to one terminal stay in order.
    ByDestination,
    /// A number that the source draws for each packet, so that no permutation is a bad one.
    AtRandom,
}

impl Spread {
    /// The number whose digits make the free choices, the lowest first.
    pub(super) fn tag(self, header: &Header) -> u32 {
        match self {
            Self::ByDestination => header.destination,
            Self::AtRandom => header.via,
        }
    }

    pub(super) fn vias(self, paths: u32) -> u32 {
        if self == Self::AtRandom { paths } else { 1 }
    }
}

/// Each stage takes its output from one digit of the destination, the highest first, after the
/// stages in which any output will do. Packets only move forwards, so nothing can deadlock.
#[derive(Debug)]
pub struct DestinationTag {
    network: Multistage,
    spread: Spread,
    /// For each stage, the weight and the base of its digit.
    digits: Vec<(u32, u32)>,
    free_stages: usize,
}

impl DestinationTag {
    pub fn new(network: Multistage, spread: Spread) -> Self {
        let (stages, free) = (network.stages(), network.free_stages());
        let place = |stage| if stage < free { stage } else { stages - 1 - stage };
        let digit = |stage| (network.radix.pow(place(stage)), network.stage(stage).outputs);
        Self {
            network,
            spread,
            digits: (0..stages).map(digit).collect(),
            free_stages: free as usize,
        }
    }
}

impl Routing for DestinationTag {
    fn logic(&self) -> RouteLogic {
        let is_binary = self.digits.iter().all(|(_, base)| base.is_power_of_two());
        if is_binary { RouteLogic::Tag } else { RouteLogic::Table }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let stage = self.network.place(at.switch)[0] as usize;
        let tag =
            if stage < self.free_stages { self.spread.tag(header) } else { header.destination };
        let (weight, base) = self.digits[stage];
        Route::on_any_channel((tag / weight % base) as Port)
    }

    fn vias(&self) -> u32 {
        self.spread.vias(self.digits[..self.free_stages].iter().map(|digit| digit.1).product())
    }
}
