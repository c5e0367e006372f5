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
use crate::base::{Channel, Cycle};
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::sim::Observer;
use crate::sim::frame::{Frame, Watch};
use crate::switch::site::LinkPlan;
use crate::topology::End;
use crate::traffic::message::Origin;

/// Follows a run for at most `limit` cycles.
pub struct Vectors<'a> {
    twin: &'a Twin<'a>,
    limit: Cycle,
    probes: Vec<Probe>,
    plans: Vec<LinkPlan>,
    /// For each probe and channel, the place in its packet of the next flit.
    places: HashMap<(usize, Channel), u32>,
    /// In the order in which they entered, which numbers them.
    offers: Vec<Offer>,
    numbers: HashMap<PacketId, usize>,
    /// For each terminal, whether it has begun a packet and not yet sent the tail.
    sending: Vec<bool>,
    flits: OutputFile,
    credits: OutputFile,
}

/// A packet, as a terminal hands it to its interface.
struct Offer {
    due: Cycle,
    header: Header,
}

impl<'a> Vectors<'a> {
    pub fn create(twin: &'a Twin, limit: Cycle) -> Result<Self> {
        let design = twin.network.design;
        Ok(Self {
            twin,
            limit,
            probes: probes(design),
            plans: (0..design.graph.links().len()).map(|link| design.link_plan(link)).collect(),
            places: HashMap::new(),
            offers: Vec::new(),
            numbers: HashMap::new(),
            sending: vec![false; design.terminals() as usize],
            flits: twin.create("flits.txt")?,
            credits: twin.create("credits.txt")?,
        })
    }

    fn note_sent(&mut self, frame: &Frame, flit: Flit) {
        let header = frame.header(flit);
        if !std::mem::replace(&mut self.sending[header.source as usize], !flit.is_tail()) {
            self.numbers.insert(flit.packet(), self.offers.len());
            self.offers.push(Offer { due: self.due(frame, flit), header });
        }
    }

    /// A packet is offered from the end of its message's set-up, and the twin decides when it
    /// enters. But retries and a cap on outstanding messages go by notices that travel outside the
    /// twin, so what they hold is offered when the model let it go.
    fn due(&self, frame: &Frame, flit: Flit) -> Cycle {
        let (design, message) = (self.twin.network.design, frame.message(flit).1);
        let set_up = message.created + design.interface.setup_cycles;
        let is_capped =
            |class| design.all_traffic().any(|it| it.class == class && it.outstanding.is_some());
        match message.origin {
            _ if design.interface.retry.is_some() => frame.cycle,
            Origin::Drawn { generator, .. } if is_capped(generator) => frame.begun(flit),
            Origin::Reply { .. } => set_up + design.interface.notice_cycles,
            Origin::Drawn { .. } | Origin::Offered => set_up,
        }
    }

    fn note_flits(&mut self, frame: &Frame) -> io::Result<()> {
        let (design, cycle) = (self.twin.network.design, frame.cycle);
        for link in (0..design.terminals()).map(|it| design.graph.leaving(End::Terminal(it))) {
            if let Some((_, flit)) = frame.flit(link, 0) {
                self.note_sent(frame, flit);
            }
        }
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
            writeln!(self.flits, " {} {place}", self.numbers[&flit.packet()])?;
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
        let mut file = self.twin.create("messages.txt")?;
        let mut offers: Vec<_> = self.offers.iter().enumerate().collect();
        offers.sort_by_key(|(_, offer)| offer.header.source);
        let mut write = || {
            writeln!(file, "{cycles}")?;
            offers.iter().try_for_each(|(number, Offer { due, header })| {
                let Header { source, destination, via, length, class, .. } = header;
                writeln!(file, "{source} {due} {destination} {via} {length} {class} {number}")
            })
        };
        write().map_err(|cause| cannot_write(self.twin.folder, cause))?;
        [file, self.flits, self.credits].into_iter().try_for_each(OutputFile::commit)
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
