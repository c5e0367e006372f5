//! Hardware that a design needs, but that the simulation models without components. No description
//! lists it, so it is added to the bill here.

use super::supervision::ControllerShape;
use crate::base::{SwitchId, TerminalId};
use crate::component::cost::logic::log2;
use crate::component::cost::{Context, Price};
use crate::component::fifo::FifoShape;
use crate::netlist::{Design, Resend};
use crate::topology::End;

/// All the instances of one name in a switch or a terminal.
pub struct Part {
    pub name: &'static str,
    pub price: Price,
}

/// Whether the central controller is billed with this switch.
pub fn has_controller(design: &Design, switch: SwitchId) -> bool {
    switch == 0 && design.routes.central.is_some()
}

pub fn of_switch(context: &Context, design: &Design, switch: SwitchId) -> Vec<Part> {
    let (graph, mut parts) = (&design.graph, Vec::new());
    if let Some(recovery) = design.routes.recovery {
        let channels = |link| f64::from(design.link_plan(link).link.channels);
        let queues = graph.inputs(switch).map(channels).sum();
        let price = context.deadlock_timers(queues, recovery.period as f64);
        parts.push(Part { name: "deadlock_timers", price });
    }
    let Some(central) = design.routes.central else { return parts };
    let (links, outputs) = (graph.links().len() as f64, |it| graph.outputs(it).len() as f64);
    let price = context.switch_settings(graph.inputs(switch).len() as f64, outputs(switch), links);
    parts.push(Part { name: "switch_settings", price });
    if has_controller(design, switch) {
        let entry_bits: f64 = (0..graph.switches()).map(|it| log2(outputs(it))).sum();
        // A round has about a step for each link, so more at once would be idle.
        let steps = central.steps_per_cycle().ceil().min(links);
        let shape = ControllerShape { links, table_bits: context.terminals * entry_bits, steps };
        parts.push(Part { name: "controller", price: context.controller(shape) });
    }
    parts
}

/// Whether flits can wait at a terminal, on the credits that it gave its switch.
pub fn has_ejection_buffer(design: &Design, endpoint: TerminalId) -> bool {
    let (interface, terminal) = (design.interface, endpoint % design.terminals());
    let is_slow = interface.accept_cycles > 1
        && design.slow_terminals.as_ref().is_none_or(|it| it.binary_search(&terminal).is_ok());
    is_slow || interface.reply_queue.is_some() || interface.overhead.is_some()
}

pub fn of_terminal(context: &Context, design: &Design, endpoint: TerminalId) -> Vec<Part> {
    let (end, mut parts) = (End::Terminal(endpoint), Vec::new());
    // As many slots as the sender of a link has credits for.
    let buffer = |link| {
        let plan = design.link_plan(link);
        let each = plan.credits - plan.shared;
        let slots = each.saturating_mul(plan.link.channels.into()).saturating_add(plan.shared);
        let shape = FifoShape::new(context.format.stored(), slots);
        shape.price_as_store(context)
    };
    if has_ejection_buffer(design, endpoint) {
        parts.push(Part { name: "ejection_buffer", price: buffer(design.graph.reaching(end)) });
    }
    if let Some(recovery) = design.routes.recovery {
        let price = buffer(design.graph.leaving(end));
        // A source that may have to send a packet again copies every one. A drain is rare.
        let event_fj =
            if recovery.resend == Resend::FromSource { price.event_fj } else { Some(0.0) };
        parts.push(Part { name: "recovery_buffer", price: Price { event_fj, ..price } });
    }
    parts
}
