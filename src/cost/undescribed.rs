//! Hardware that a design needs, but that the simulation models without components. No description
//! lists it, so it is added to the bill here.

use crate::base::{SwitchId, TerminalId};
use crate::component::cost::logic::*;
use crate::component::cost::{Carries, Context, Event, Measure, Price};
use crate::component::fifo::FifoShape;
use crate::netlist::{Design, Resend};
use crate::topology::{End, LinkId, LinkTypeId};

/// All the instances of one name in a switch or a terminal.
pub struct Part {
    pub name: &'static str,
    pub price: Price,
}

/// Whether the central controller is billed with this switch.
pub fn has_controller(design: &Design, switch: SwitchId) -> bool {
    switch == 0 && design.routes.central.is_some()
}

/// The links that reach a switch or a terminal, and those that leave it.
fn links_at(design: &Design, node: End) -> Vec<LinkId> {
    match node {
        _ if design.link_types.is_empty() => Vec::new(),
        End::Switch(switch, _) => design.graph.links_of(switch).collect(),
        End::Terminal(_) => vec![design.graph.reaching(node), design.graph.leaving(node)],
    }
}

/// The type of each of those, if the netlist has any.
pub fn link_types(design: &Design, node: End) -> Vec<Option<LinkTypeId>> {
    links_at(design, node).into_iter().map(|link| design.graph.links()[link].link_type).collect()
}

/// The transmitters and receivers of a switch's or a terminal's links, unless none has a PHY.
fn phy(design: &Design, node: End) -> Option<Part> {
    let area_um2 = |link| {
        let link_type = design.link_type(link).filter(|it| it.um2_per_bit + it.pj_per_bit > 0.0)?;
        Some(link_type.um2_per_bit * f64::from(design.link_plan(link).link.payload))
    };
    let area_um2 = links_at(design, node).into_iter().filter_map(area_um2).reduce(|a, b| a + b)?;
    let price = Price { carries: Carries::Bits, ..Price::default() };
    Some(Part { name: "phy", price: price.count(Measure::AreaMm2, area_um2 / 1e6) })
}

pub fn of_switch(context: &Context, design: &Design, switch: SwitchId) -> Vec<Part> {
    let (graph, mut parts) = (&design.graph, Vec::from_iter(phy(design, End::Switch(switch, 0))));
    if let Some(recovery) = design.routes.recovery {
        let channels = |link| f64::from(design.link_plan(link).link.channels);
        let queues = graph.inputs(switch).map(channels).sum();
        let price = deadlock_timers(context, queues, recovery.period as f64);
        parts.push(Part { name: "deadlock_timers", price });
    }
    let Some(central) = design.routes.central else { return parts };
    let (links, outputs) = (graph.links().len() as f64, |it| graph.outputs(it).len() as f64);
    let price = switch_settings(context, graph.inputs(switch).len() as f64, outputs(switch), links);
    parts.push(Part { name: "switch_settings", price });
    if has_controller(design, switch) {
        let entry_bits: f64 = (0..graph.switches()).map(|it| log2(outputs(it))).sum();
        // A round has about a step for each link, so more at once would be idle.
        let steps = central.steps_per_cycle().ceil().min(links);
        let price = controller(context, links, context.terminals * entry_bits, steps);
        parts.push(Part { name: "controller", price });
    }
    parts
}

/// For each of some queues, a counter of the cycles for which its front has not moved.
fn deadlock_timers(context: &Context, queues: f64, period: f64) -> Price {
    let bits = log2(period + 1.0);
    let timer = counter(bits) + GATE * bits;
    let price = Price::of(queues * timer + first_of(queues)).with_flip_flops(queues * bits);
    price.spending(context.switching_fj(timer + bits * FLIP_FLOP, 0.0))
}

/// The output that a controller has given each input of one switch. A packet that passes has also
/// cost the controller one step.
fn switch_settings(context: &Context, inputs: f64, outputs: f64, links: f64) -> Price {
    let bits = log2(outputs);
    let price = Price::of(inputs * bits * MUX2 + decoder(inputs)).with_flip_flops(inputs * bits);
    let packet_fj = context.switching_fj(bits * (MUX2 + FLIP_FLOP) + step(links), 0.0);
    price.switching_on(Event::Packet).spending(packet_fj)
}

/// A queue with a request from each terminal, a mark on each link that is taken, and for each of
/// the search's `steps` in a cycle a table of routes and a port to the marks.
fn controller(context: &Context, links: f64, table_bits: f64, steps: f64) -> Price {
    let request = (2.0 * log2(context.terminals)).max(1.0);
    let queue = FifoShape::new(request as u32, context.terminals as u32).price_as_store(context);
    let area = queue.area + links * MUX2 + steps * (table_bits * GATE / 2.0 + step(links));
    Price { hidden_bits: queue.hidden_bits + links, event_fj: Some(0.0), ..Price::of(area) }
        .count(Measure::StorageBits, request * context.terminals)
        .count(Measure::RoutingTableBits, steps * table_bits)
}

/// Reads one link's mark, and sets it.
fn step(links: f64) -> f64 {
    mux(links) + decoder(links)
}

/// Whether flits can wait at a terminal, on the credits that it gave its switch.
pub fn has_ejection_buffer(design: &Design, endpoint: TerminalId) -> bool {
    let (interface, terminal) = (design.interface, endpoint % design.terminals());
    design.is_slow(terminal) || interface.reply_queue.is_some() || interface.overhead.is_some()
}

pub fn of_terminal(context: &Context, design: &Design, endpoint: TerminalId) -> Vec<Part> {
    let end = End::Terminal(endpoint);
    let mut parts = Vec::from_iter(phy(design, end));
    // As many slots as the sender of a link has credits for.
    let buffer = |link| {
        let plan = design.link_plan(link).at_receiver();
        let each = plan.credits - plan.shared;
        let slots = each.saturating_mul(plan.link.channels.into()).saturating_add(plan.pool);
        FifoShape::new(context.format.stored(), slots).price_as_store(context)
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
