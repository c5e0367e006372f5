//! Whether the parts of a built network fit each other: switches, links, and packets.

use super::obstacles::{self, refuse_any, refuse_supervision};
use super::package::MAX_BEATS;
use super::{Backpressure, Design};
use crate::base::error::{Error, Result};
use crate::component::fifo::UNBOUNDED;
use crate::component::link::FlowControl;
use crate::config::error::{Checked, ConfigError};
use crate::switch::design::SwitchDesign;
use crate::topology::{End, Graph};
use crate::traffic::packing::Packing;

/// Of a packet that is cut from a transfer: the largest that InfiniBand allows.
const USUAL_PAYLOAD_BYTES: u64 = 4096;

/// The smallest buffer that must hold a whole packet.
#[derive(Debug, Clone)]
pub struct PacketLimit {
    pub flits: u32,
    /// The key that sets it.
    key: Vec<String>,
}

pub fn packet_limit(design: &Design) -> Checked<Option<PacketLimit>> {
    let Design { switch_designs: designs, interface, graph, .. } = design;
    let limit =
        |flits, key: &[&str]| PacketLimit { flits, key: key.iter().map(|&it| it.into()).collect() };
    let buffers = designs.iter().flat_map(|design| {
        let buffers = design.packet_buffers();
        buffers.map(|(key, buffer)| limit(buffer.depth, &["switch", &design.name, key, "depth"]))
    });
    let retry = interface.retry.map(|retry| limit(retry.flits, &["interface", "retry", "flits"]));
    let mut least = buffers.chain(retry).min_by_key(|limit| limit.flits);
    for switch in 0..graph.switches() {
        let SwitchDesign { name, memory: Some(memory), .. } = design.switch_design(switch) else {
            continue;
        };
        let outputs = graph.outputs(switch).len();
        let Some(shared) = memory.shared(outputs) else {
            let queues = outputs * usize::from(memory.classes);
            let message =
                format!("the reserves of {queues} queues do not fit {} flits", memory.flits);
            let remedy =
                format!("give at most {}, or more `flits`", memory.flits as usize / queues);
            return Err(ConfigError::new("reserve", message)
                .remedy(remedy)
                .under(memory.key)
                .in_switch(name));
        };
        if least.as_ref().is_none_or(|it| shared + memory.reserve < it.flits) {
            least = Some(limit(shared + memory.reserve, &["switch", name, memory.key, "flits"]));
        }
    }
    Ok(least)
}

/// The remedy for a buffer with too little `room` for a packet.
pub fn raise_or_cut(flits: u32, room: u32) -> String {
    format!("raise it to {flits}, or cut messages up with `interface.packet_flits = {room}`")
}

impl Design {
    /// Unless the netlist sets their length, gives packets the usual payload, or the most that every
    /// buffer can take, and every copier if some `are_copied`. A circuit carries a whole transfer.
    pub(crate) fn cut_transfers(&mut self, are_copied: bool) {
        let packing = self.interface.packing;
        if self.switches_circuits() || packing.packet_flits != Packing::WHOLE {
            return;
        }
        let copiers = self.switch_designs.iter().filter(|it| are_copied && it.front.copies);
        let copiers = copiers.map(|it| it.input_buffer.map_or(1, |buffer| buffer.depth));
        let rooms = self.packet_limit.iter().map(|it| it.flits).chain(copiers);
        let flits = rooms.fold(packing.flits(8 * USUAL_PAYLOAD_BYTES) as u32, u32::min);
        // A packet that is all header is refused when it is sent.
        self.interface.packing.packet_flits = flits.max(packing.header_bits / packing.width + 1);
    }

    /// Refuses a message whose packets no buffer could take.
    #[inline]
    pub(crate) fn check_fits(&self, bits: u64) -> Result<()> {
        self.check_packet_room(bits).map_err(ConfigError::at_key)
    }

    #[inline]
    pub(super) fn check_packet_room(&self, bits: u64) -> Checked<()> {
        let Some(PacketLimit { flits: room, key }) = &self.packet_limit else { return Ok(()) };
        let packing = self.interface.packing;
        let flits = packing.packet(packing.flits(bits));
        if flits <= *room {
            return Ok(());
        }
        let message = format!("a packet of {flits} flits can never fit a buffer of {room}");
        let refusal = ConfigError::new("", message).remedy(raise_or_cut(flits, *room));
        Err(ConfigError { key: key.clone(), ..refusal })
    }

    /// `what` is something that only real hardware has.
    pub(crate) fn refuse_unbounded(&self, what: &str) -> Result<()> {
        let mut designs = self.switch_designs.iter();
        match designs.find_map(|design| Some((&design.name, design.unbounded_buffer()?))) {
            None => Ok(()),
            Some((name, key)) => Err(Error::new(format!("an unbounded buffer has no {what}"))
                .at(format_args!("switch.{name}.{key}.depth"))
                .remedy("give it a depth in flits")),
        }
    }
}

pub fn check(design: &Design) -> Checked<()> {
    let method = |it: &SwitchDesign| it.needs.bufferless.as_ref().map(std::mem::discriminant);
    let first = &design.switch_designs[0];
    if let Some(other) = design.switch_designs.iter().find(|it| method(it) != method(first)) {
        let message = format!("its links cannot be joined to those of `{}`", first.name);
        let remedy = "use one bufferless switching method in every switch or in none";
        return Err(ConfigError::new("switching", message).remedy(remedy).in_switch(&other.name));
    }
    check_uncounted_links(design)?;
    check_paused_classes(&design.switch_designs)?;
    if design.has_stop_wires() {
        check_stop_wires(design)?;
    }
    if design.bufferless().is_some() {
        check_bufferless(design)?;
    }
    let mut forms = design.all_traffic().flat_map(|traffic| traffic.forms());
    forms.try_for_each(|form| design.check_packet_room(form.size.most_bits()))
}

/// Holds the links that have their own widths to the flit's.
pub fn check_widths(graph: &Graph, flit: u32) -> Checked<()> {
    let allowed = flit.div_ceil(MAX_BEATS)..=flit;
    let widths = graph.links().iter().filter_map(|link| Some((link, u32::from(link.width?.get()))));
    let Some((link, width)) = widths.into_iter().find(|(_, width)| !allowed.contains(width)) else {
        return Ok(());
    };
    let (from, to) = (graph.node_name(link.from), graph.node_name(link.to));
    let message = format!("the link from {from} to {to} cannot be {width} bits wide");
    Err(ConfigError::new("network.links", message)
        .remedy(format!("give {} to {flit}, which is `link.width`", allowed.start())))
}

/// A header has a route only if every switch writes one, and it must still hold at the next switch.
pub fn check_lookahead(design: &Design) -> Checked<()> {
    let mut designs = design.switch_designs.iter();
    let Some(first) = designs.clone().find(|it| it.lookahead.is_some()) else { return Ok(()) };
    const KEY: &str = "route_lookup.lookahead";
    if let Some(other) = designs.find(|it| it.lookahead.is_none()) {
        let message = format!("`{}` does not compute the next switch's route", other.name);
        let refusal = ConfigError::new(KEY, message).remedy("use it in every switch or in none");
        return Err(refusal.in_switch(&first.name));
    }
    refuse_supervision(KEY, design)
        .and_then(|()| refuse_any(KEY, &[obstacles::computing(design)]))
        .map_err(|refusal| refusal.in_switch(&first.name))
}

/// Refuses what needs a count of the free slots in an input's queue, where links give none.
fn check_uncounted_links(design: &Design) -> Checked<()> {
    let memory = design.switch_designs.iter().find_map(|it| Some((&it.name, it.memory?.key)));
    let is_of_every_link = design.link.backpressure != Backpressure::Credits;
    let refusal = |reason: &str| match memory {
        Some((name, key)) if !is_of_every_link => {
            ConfigError::senseless(key, reason).in_switch(name)
        }
        _ => ConfigError::senseless("link.flow_control", reason),
    };
    for switch in design.switch_designs.iter().filter(|_| is_of_every_link || memory.is_some()) {
        let stores_packets = switch.switching.stores_packets() && switch.stores_at_inputs();
        let has_pool = switch.input_buffer.is_some_and(|it| it.shared > 0);
        let reasons = [
            (switch.needs.bufferless.is_some(), "has no buffers to guard"),
            (is_of_every_link && switch.memory.is_some(), "drops or pauses by its own `when_full`"),
            (is_of_every_link && stores_packets, "must count the room for a whole packet"),
            (switch.waits_for_tail_credit, "waits for a tail's credit"),
            (design.interface.waits_for_tail_credit, "must give its terminals a tail's credit"),
            (switch.counts_link_credits, "counts its links' credits"),
            (is_of_every_link && has_pool, "must count the slots of a pool"),
        ];
        if let Some((_, reason)) = reasons.into_iter().find(|it| it.0) {
            return Err(refusal(&format!("`{}` {reason}", switch.name)));
        }
    }
    Ok(())
}

/// A switch that pauses tells its classes apart by VC, and routes use only the VCs that all have.
fn check_paused_classes(designs: &[SwitchDesign]) -> Checked<()> {
    for pausing in designs.iter().filter(|it| it.pauses()) {
        let classes = pausing.channels();
        let Some(other) = designs.iter().find(|it| it.channels() < classes) else { continue };
        let message = format!(
            "needs a virtual channel for each of its {classes} classes in every switch, and `{}` has {}",
            other.name,
            other.channels()
        );
        let remedy = "give it fewer `priority_classes`, or the other as many VCs or paused classes";
        let refusal = ConfigError::new("when_full", message).remedy(remedy);
        return Err(refusal.under(pausing.memory.map_or("", |it| it.key)).in_switch(&pausing.name));
    }
    Ok(())
}

fn check_stop_wires(design: &Design) -> Checked<()> {
    let links = design.graph.links().iter().enumerate();
    let into_switches = links.filter_map(|(id, link)| match link.to {
        End::Switch(switch, _) => Some((design.link_plan(id), switch)),
        End::Terminal(_) => None,
    });
    let too_shallow = into_switches.filter(|(plan, _)| {
        plan.link.flow == FlowControl::Stop && plan.credits < UNBOUNDED && plan.must_stop(0)
    });
    let Some((plan, switch)) = too_shallow.max_by_key(|(plan, _)| plan.round_trip()) else {
        return Ok(());
    };
    let needed = plan.round_trip();
    let message = format!("cannot take the {needed} flits that may follow an `off`");
    let refusal = ConfigError::new("input_buffer.depth", message)
        .remedy(format!("give {needed} or more, or {} for the link's full rate", 2 * needed));
    Err(refusal.in_switch(&design.switch_design(switch).name))
}

fn check_bufferless(design: &Design) -> Checked<()> {
    let graph = &design.graph;
    if (0..graph.links().len()).any(|link| design.link_plan(link).link.beats > 1) {
        let message = "a flit without a buffer cannot wait for a narrow link";
        let refusal =
            ConfigError::new("switching", message).in_switch(&design.switch_designs[0].name);
        return Err(refusal.remedy("make every link as wide as `link.width`"));
    }
    let is_hop = |link: &usize| graph.links()[*link].hop().is_some();
    let is_short = |&switch: &u32| {
        graph.outputs(switch).filter(is_hop).count() < graph.inputs(switch).filter(is_hop).count()
    };
    let Some(switch) = (0..graph.switches()).find(is_short).filter(|_| design.misroutes()) else {
        return Ok(());
    };
    let message = format!("`{}` has nowhere to misroute a flit to", graph.switch_name(switch));
    let refusal =
        ConfigError::new("switching", message).remedy("give every switch as many hops out as in");
    Err(refusal.in_switch(&design.switch_design(switch).name))
}
