//! What the model was offered and what it did, in the files that `hw/rtl/testbench/bench.sv` reads.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};

use super::Twin;
use super::testbench::{Probe, probes};
use crate::base::error::Result;
use crate::base::flit::{Flit, PacketId};
use crate::base::output::{OutputFile, cannot_write};
use crate::base::packet::Header;
use crate::base::{Cycle, Vc};
use crate::component::link::FlowControl;
use crate::netlist::{Design, queue_of};
use crate::sim::Observer;
use crate::sim::frame::{Frame, Watch};
use crate::switch::ports::LinkPlan;
use crate::topology::End;
use crate::traffic::message::Origin;

/// Follows a run for at most `limit` cycles.
pub struct Vectors<'a> {
    twin: &'a Twin<'a>,
    limit: Cycle,
    probes: Vec<Probe>,
    plans: Vec<LinkPlan>,
    /// For each probe and channel, the place in its packet of the next flit.
    places: HashMap<(usize, Vc), u32>,
    /// In the order in which they entered, which numbers them.
    offers: Vec<Offer>,
    numbers: HashMap<PacketId, usize>,
    /// For each send queue of each of the terminals' links.
    sources: Vec<Source>,
    flits: OutputFile,
    credits: OutputFile,
}

#[derive(Clone, Default)]
struct Source {
    /// Whether it has begun a packet and not yet sent the tail.
    is_sending: bool,
    /// When it got the packet whose head it has not yet sent.
    waits_since: Option<Cycle>,
}

/// A packet, as a terminal hands it to its interface.
struct Offer {
    source: usize,
    due: Cycle,
    header: Header,
}

impl<'a> Vectors<'a> {
    pub fn create(twin: &'a Twin, limit: Cycle) -> Result<Self> {
        let design = twin.network.design;
        let queues = design.graph.terminals() as usize * design.queues_each();
        Ok(Self {
            twin,
            limit,
            probes: probes(design),
            plans: (0..design.graph.links().len()).map(|link| design.link_plan(link)).collect(),
            places: HashMap::new(),
            offers: Vec::new(),
            numbers: HashMap::new(),
            sources: vec![Source::default(); queues],
            flits: twin.outputs.create("flits.txt")?,
            credits: twin.outputs.create("credits.txt")?,
        })
    }

    fn note_sent(&mut self, frame: &Frame, endpoint: u32) {
        let design = self.twin.network.design;
        let first = endpoint as usize * design.queues_each();
        if let Some((_, flit)) = frame.flit(design.graph.leaving(End::Terminal(endpoint)), 0) {
            let queue = queue_of(&design.send_queues, frame.message(flit).1.class);
            let source = first + usize::from(queue);
            let after = Source { is_sending: !flit.is_tail(), waits_since: None };
            let before = std::mem::replace(&mut self.sources[source], after);
            if !before.is_sending {
                let due = self.due(frame, flit, before.waits_since.unwrap_or(frame.cycle));
                self.numbers.insert(flit.packet(), self.offers.len());
                self.offers.push(Offer { source, due, header: frame.header(flit) });
            }
        }
        let waiting = frame.heads_left_waiting(endpoint);
        for (source, waits) in self.sources[first..].iter_mut().zip(waiting) {
            source.waits_since = source.waits_since.or(waits.then_some(frame.cycle));
        }
    }

    /// A packet is offered from the end of its message's set-up, and the twin decides when it
    /// enters. But retries and a cap on outstanding messages go by notices that travel outside the
    /// twin, and it is the terminal that picks among its links and queues. So then a packet is offered
    /// when the model let it go, or `handed` it to its interface.
    fn due(&self, frame: &Frame, flit: Flit, handed: Cycle) -> Cycle {
        let (design, message) = (self.twin.network.design, frame.message(flit).1);
        let set_up = message.created + design.interface.setup_cycles;
        let is_capped =
            |class| design.all_traffic().any(|it| it.class == class && it.outstanding.is_some());
        match message.origin {
            _ if design.interface.retry.is_some() => frame.cycle,
            _ if self.sources.len() > design.terminals() as usize => handed,
            Origin::Drawn { generator, .. } if is_capped(generator) => frame.begun(flit),
            Origin::Reply { .. } => set_up + design.interface.notice_cycles,
            Origin::Drawn { .. } | Origin::Offered | Origin::Access { .. } => set_up,
        }
    }

    fn note_flits(&mut self, frame: &Frame) -> io::Result<()> {
        let (design, cycle) = (self.twin.network.design, frame.cycle);
        (0..design.graph.terminals()).for_each(|endpoint| self.note_sent(frame, endpoint));
        let format = design.flit_format();
        for (probe, &Probe { link, age, .. }) in self.probes.iter().enumerate() {
            let Some((channel, flit)) = frame.flit(link, age) else { continue };
            let next = self.places.entry((probe, channel)).or_default();
            let place = if flit.is_head() { 0 } else { *next };
            // A circuit's head goes before the packet, and shows the payload of its first flit.
            let is_call = flit.is_head() && self.plans[link].link.flow == FlowControl::Handshake;
            *next = place + u32::from(!is_call);
            let (head, tail) = (u8::from(flit.is_head()), u8::from(flit.is_tail()));
            write!(self.flits, "{cycle} {probe} {channel} {head} {tail}")?;
            for (field, _) in format.fields(&frame.header(flit)) {
                write!(self.flits, " {field}")?;
            }
            let route = frame.next_route(link, channel, flit).filter(|_| format.route > 0);
            writeln!(
                self.flits,
                " {} {} {place}",
                route.unwrap_or(0),
                self.numbers[&flit.packet()]
            )?;
        }
        Ok(())
    }

    fn note_backward_wires(&mut self, frame: &Frame) -> io::Result<()> {
        for (link, plan) in self.plans.iter().enumerate() {
            let wires = match frame.credit(link, plan.release_cycles as usize) {
                0 => continue,
                it if plan.link.flow == FlowControl::Credits => u64::from(it.ilog2() << 1 | 1),
                it => it,
            };
            writeln!(self.credits, "{} {link} {wires}", frame.cycle)?;
        }
        Ok(())
    }

    pub fn finish(self, cycles: Cycle) -> Result<()> {
        let mut file = self.twin.outputs.create("messages.txt")?;
        let mut offers: Vec<_> = self.offers.iter().enumerate().collect();
        offers.sort_by_key(|(_, offer)| offer.source);
        let mut write = || {
            writeln!(file, "{cycles}")?;
            offers.iter().try_for_each(|(number, Offer { source, due, header })| {
                let Header { destination, via, length, class, stamp, .. } = header;
                write!(file, "{source} {due} {destination} {via} {length} {class}")?;
                writeln!(file, " {number} {stamp}")
            })
        };
        write().map_err(|cause| cannot_write(self.twin.folder, cause))?;
        self.twin.outputs.add(vec![file, self.flits, self.credits])
    }
}

impl Observer for Vectors<'_> {
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)> {
        Ok((Watch::new(design, |_| false), 0..Cycle::MAX))
    }

    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        if frame.cycle >= self.limit {
            return Ok(ControlFlow::Break(()));
        }
        let noted = self.note_flits(frame).and_then(|()| self.note_backward_wires(frame));
        noted.map_err(|cause| cannot_write(self.twin.folder, cause))?;
        Ok(ControlFlow::Continue(()))
    }
}
