//! What the model was offered and what it did, in the files that `hw/rtl/testbench/bench.sv` reads.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};

use super::Twin;
use super::testbench::{Probe, probes};
use crate::base::error::Result;
use crate::base::mask::ones;
use crate::base::output::{OutputFile, cannot_write};
use crate::base::{Channel, Cycle};
use crate::netlist::Design;
use crate::sim::Observer;
use crate::sim::frame::{Frame, Watch};
use crate::topology::End;
use crate::traffic::message::Message;

/// Follows a run for at most `limit` cycles.
pub struct Vectors<'a> {
    twin: &'a Twin<'a>,
    limit: Cycle,
    probes: Vec<Probe>,
    /// For each link, the cycles from a grant at its far end until the credit is driven.
    credit_ages: Vec<usize>,
    /// For each probe and channel, the place in its packet of the last flit seen.
    places: HashMap<(usize, Channel), u32>,
    /// With their numbers, in the order in which they entered.
    messages: Vec<(u64, Message)>,
    flits: OutputFile,
    credits: OutputFile,
}

impl<'a> Vectors<'a> {
    pub fn create(twin: &'a Twin, limit: Cycle) -> Result<Self> {
        let design = twin.network.design;
        let credit_age = |link| design.link_plan(link).release_cycles as usize;
        Ok(Self {
            twin,
            limit,
            probes: probes(design),
            credit_ages: (0..design.graph.links().len()).map(credit_age).collect(),
            places: HashMap::new(),
            messages: Vec::new(),
            flits: twin.create("flits.txt")?,
            credits: twin.create("credits.txt")?,
        })
    }

    fn note(&mut self, frame: &Frame) -> io::Result<()> {
        let (design, cycle) = (self.twin.network.design, frame.cycle);
        let stamps = (1 << design.flit_format().stamp) - 1;
        for (probe, &Probe { link, age, .. }) in self.probes.iter().enumerate() {
            let Some((channel, flit)) = frame.flit(link, age) else { continue };
            let (header, (number, message)) = (frame.header(flit), frame.message(flit));
            let place = self.places.entry((probe, channel)).or_default();
            *place = if flit.is_head() { 0 } else { *place + 1 };
            if flit.is_head() && matches!(design.graph.links()[link].from, End::Terminal(_)) {
                self.messages.push((number, message));
            }
            let (head, tail) = (u8::from(flit.is_head()), u8::from(flit.is_tail()));
            let (destination, stamp) = (header.destination, u32::from(header.stamp) & stamps);
            writeln!(
                self.flits,
                "{cycle} {probe} {channel} {head} {tail} {destination} {stamp} {number} {place}"
            )?;
        }
        for (link, &age) in self.credit_ages.iter().enumerate() {
            for channel in ones(frame.credit(link, age)) {
                writeln!(self.credits, "{cycle} {link} {channel}")?;
            }
        }
        Ok(())
    }

    /// A message is offered from the end of its set-up. When it enters is for the twin to decide.
    pub fn finish(mut self, cycles: Cycle) -> Result<()> {
        let design = self.twin.network.design;
        let mut file = self.twin.create("messages.txt")?;
        self.messages.sort_by_key(|(_, message)| message.source);
        let mut write = || {
            writeln!(file, "{cycles}")?;
            self.messages.iter().try_for_each(|(number, message)| {
                let Message { source, destination, .. } = message;
                let due = message.created + design.interface.setup_cycles;
                let flits = design.interface.packing.flits(message.bits);
                writeln!(file, "{source} {due} {destination} {flits} {number}")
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
        self.note(frame).map_err(|cause| cannot_write(self.twin.folder, cause))?;
        Ok(ControlFlow::Continue(()))
    }
}
