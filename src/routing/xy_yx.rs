//! Dimension order, forwards or backwards by the toss of a coin.

use super::{Band, Position, Route, RouteLogic, Routing};
use crate::base::TerminalId;
use crate::base::packet::Header;
use crate::base::random::Stream;

/// The header's `via` picks one of two orders, each with its own half of the channels.
#[derive(Debug)]
pub struct XyYx(pub [Band; 2]);

impl Routing for XyYx {
    fn logic(&self) -> RouteLogic {
        self.0[0].routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        self.0[header.via as usize].route(at, header)
    }

    fn vias(&self) -> u32 {
        2
    }

    fn draw(&self, _: TerminalId, _: TerminalId, stream: &mut Stream) -> u32 {
        stream.below(2)
    }
}
