//! The inputs by which split replies leave the wait buffer: one for each output of a mirror.
//!
//! So the replies to one merged request go to their different outputs at once. No link leads to
//! these inputs, so nothing waits for room in them, and they add no dependence between channels.

use std::borrow::Cow;

use crate::component::describe::Value;
use crate::component::link::PipelinedLink;
use crate::switch::design::SwitchDesign;
use crate::switch::ports::{InFlight, LinkPlan, PortConfig, Side};
use crate::switch::view::View;

/// The ports as the switch behind the units has them.
pub fn inner_ports<'a>(design: &SwitchDesign, ports: &'a PortConfig) -> Cow<'a, PortConfig> {
    let (Some(_), Some(&real)) = (design.front.splitter, ports.inputs.first()) else {
        return Cow::Borrowed(ports);
    };
    let link = PipelinedLink { cycles: 0, channels: design.channels(), ..real.link };
    let internal =
        LinkPlan { link, entry_cycles: 0, credits: 1, shared: 0, pool: 0, is_hop: false, ..real };
    let mut ports = ports.clone();
    ports.inputs.extend(std::iter::repeat_n(internal, ports.outputs.len()));
    Cow::Owned(ports)
}

/// Shows that switch its surroundings.
pub(super) fn with_inner_view(view: &View, look: impl FnOnce(&View)) {
    let (ports, in_flight) = (inner_ports(view.design, view.ports), Linked(view));
    look(&View::new(view.design, &ports, view.lookup, &in_flight));
}

/// What is in flight on the ports that have links.
struct Linked<'a>(&'a View<'a>);

impl Linked<'_> {
    fn has(&self, side: Side) -> bool {
        !matches!(side, Side::Input(input) if input >= self.0.ports.inputs.len())
    }
}

impl InFlight for Linked<'_> {
    fn flit(&self, side: Side, age: usize) -> Value {
        if self.has(side) { self.0.in_flight.flit(side, age) } else { Value::Idle }
    }

    fn credit(&self, side: Side, age: usize) -> u64 {
        if self.has(side) { self.0.in_flight.credit(side, age) } else { 0 }
    }
}
