//! Dimension order, forwards or backwards by the toss of a coin.

use super::{Band, Position, Route, RouteLogic, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};

/// The header's `via` picks one of two orders, each with its own half of the channels.
#[derive(Debug)]
pub struct XyYx {
    pub orders: [Band; 2],
    /// For each terminal, the switch and output that reach it.
    pub exits: Vec<(SwitchId, Port)>,
}

impl Routing for XyYx {
    fn logic(&self) -> RouteLogic {
        self.orders[0].routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        match self.exits[header.destination as usize] {
            (last, exit) if last == at.switch => Route::on_any_channel(exit),
            _ => self.orders[header.via as usize].route(at, header),
        }
    }

    fn vias(&self) -> u32 {
        2
    }
}
