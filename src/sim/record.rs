//! Writes each message of a run, in the order in which they entered the network.
//!
//! That order keeps each terminal's messages in theirs, so the record replays as the run went.

use std::collections::BTreeMap;
use std::path::Path;

use super::message_records::MessageRecord;
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::netlist::Design;
use crate::trace::Recorder;
use crate::traffic::message::Message;
use crate::traffic::synthetic::{Form, Traffic};

pub struct Record {
    recorder: Recorder,
    /// By number, the messages that overtook one that is still under way.
    early: BTreeMap<u64, (Message, Option<Cycle>)>,
    written: u64,
}

impl Record {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { recorder: Recorder::create(path)?, early: BTreeMap::new(), written: 0 })
    }

    /// Refuses traffic that whole bytes cannot describe, whose record would replay as other traffic.
    pub fn check_sizes(design: &Design, traffic: &[Traffic]) -> Result<()> {
        let flits = |bits| design.interface.packing.flits(bits);
        if traffic.iter().any(|it| it.operation.is_some()) {
            return Err(Error::new("a record cannot hold operations").at("traffic.operation"));
        }
        let forms = traffic.iter().flat_map(|traffic| traffic.forms());
        let mut sizes = forms.flat_map(|Form { size, .. }| {
            (size.min..=size.max).take(8).map(move |units| units * size.unit_bits)
        });
        let Some(bits) = sizes.find(|&bits| flits(bits / 8 * 8) != flits(bits)) else {
            return Ok(());
        };
        let message = format!("a record counts bytes, and cannot hold messages of {bits} bits");
        Err(Error::new(message).remedy("give `traffic.message_bytes`"))
    }

    /// A message that arrived in some cycle, or was lost.
    pub fn add(&mut self, message_record: &MessageRecord) -> Result<()> {
        let arrived = (!message_record.has_lost).then_some(message_record.ended);
        self.early.insert(message_record.number, (message_record.message, arrived));
        while let Some((message, delivered)) = self.early.remove(&self.written) {
            self.recorder.write(self.written, &message, delivered)?;
            self.written += 1;
        }
        Ok(())
    }

    /// Adds the messages that the run left under way or queued.
    pub fn finish(mut self, simulation: &Simulation) -> Result<()> {
        self.early.extend(simulation.under_way().map(|it| (it.number, (it.message, None))));
        for (&id, (message, delivered)) in &self.early {
            self.recorder.write(id, message, *delivered)?;
        }
        let mut id = simulation.terminals.message_records.entered;
        for terminal in 0..simulation.design.terminals() {
            for message in simulation.terminals.sources.queued(terminal, simulation.now) {
                self.recorder.write(id, &message, None)?;
                id += 1;
            }
        }
        self.recorder.finish()
    }
}
