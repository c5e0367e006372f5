//! Lookahead route computation. RTL: `flitwise_next_route`.
//!
//! A flit's route at the next switch is computed from its grant on, beside its read and its
//! traversal, and leaves in its header. Routing is a pure function, so the model does not store it.

use super::input::lookup_price;
use crate::component::cost::{Context, Joint, Step};
use crate::component::describe::{Cell, Name, Reader, Value};
use crate::switch::ports::InFlight;

/// The route computation for whichever switch one output leads to.
pub struct NextRoute {
    pub output: usize,
    /// The bits of the header's field.
    pub width: u32,
    /// The cycles over which it is pipelined.
    pub cycles: u8,
    /// The registers in which a header waits beside its grant.
    pub grant_cycles: u8,
}

impl NextRoute {
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        name: Name,
        in_flight: &dyn InFlight,
        flit: impl Fn() -> Value,
    ) {
        let pieces = self.cycles.max(1).into();
        let beside = |depth| Step { joint: Joint::Beside, pieces, ..Step::new(depth, 0) };
        let price = |context: &Context, _| {
            let key = context.format.destination + context.format.via;
            let price = lookup_price(context, context.most_outputs, beside);
            price.with_flip_flops(f64::from(key * u32::from(self.grant_cycles)))
        };
        reader.instance(name, Cell::new(&price), |reader| {
            reader.output("output", self.width, || match flit() {
                Value::Moving(vc, flit) => in_flight.next_route(self.output, vc, flit),
                _ => Value::Idle,
            });
        });
    }
}
