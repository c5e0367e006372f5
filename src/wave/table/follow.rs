//! A table for each switch on one message's way.

use std::ops::{ControlFlow, Range};

use super::layout::{Page, Table};
use super::sheet::{Sheet, Subject};
use super::{CycleTable, MAX_CELLS, MAX_COLUMNS, too_many_columns};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::component::describe::{Class, Role};
use crate::netlist::Design;
use crate::sim::frame::{Frame, Watch};
use crate::sim::{Observer, Results};
use crate::wave::paths::Inside;
use crate::wave::reading::Reading;
use crate::wave::survey::{Detail, Probe, Survey};

#[derive(Default)]
pub struct Follower {
    message: u64,
    /// By place in the watch, with the visit that the message is paying, if it is.
    subjects: Vec<(Subject, Option<usize>)>,
    /// Each lasts from the head's coming to a switch until the tail's leaving.
    visits: Vec<(usize, Sheet)>,
    page: Page,
    cells: usize,
    is_complete: bool,
}

impl Follower {
    pub fn new(message: u64) -> Self {
        Self { message, ..Self::default() }
    }

    pub fn finish(mut self, results: &Results) -> Result<CycleTable> {
        let interrupted = results.interrupted && !self.is_complete;
        if self.visits.is_empty() && !(interrupted || results.deadlock) {
            let error = format!("the run ended before message {} reached a switch", self.message);
            return Err(Error::new(error)
                .remedy("messages count from 0, in the order in which they enter the network"));
        }
        if !self.is_complete {
            self.page.notes.push(format!("Message {} was not delivered.", self.message));
        }
        let tables = self.visits.iter().map(|(place, sheet)| {
            let subject = &self.subjects[*place].0;
            Table { subject, sheet, columns: self.columns(subject, sheet) }
        });
        Ok(self.page.write(&tables.collect::<Vec<_>>(), results, interrupted))
    }

    /// The columns that the message passes, and their neighbours in the innermost instances.
    fn columns(&self, subject: &Subject, sheet: &Sheet) -> Vec<usize> {
        let path = |probe: usize| subject.survey.probes[probe].path.as_str();
        let parent = |probe| path(probe).rfind('.').map(|dot| &path(probe)[..=dot]);
        let passes = |probe: usize| sheet.column(probe).any(|it| shows(it, self.message));
        let mut columns = sheet.lively(subject);
        let parents: Vec<_> =
            columns.iter().copied().filter(|&it| passes(it)).filter_map(parent).collect();
        let is_innermost =
            |outer: &str| !parents.iter().any(|&it| it != outer && it.starts_with(outer));
        let is_near =
            |probe| parents.iter().any(|it| path(probe).starts_with(it) && is_innermost(it));
        columns.retain(|&probe| passes(probe) || is_near(probe));
        columns
    }
}

fn shows(reading: &Reading, message: u64) -> bool {
    reading.flits().iter().any(|flit| flit.message == message)
}

fn tail_leaves(probe: &Probe, reading: &Reading, message: u64) -> bool {
    matches!((probe.cell.class, probe.role), (Class::Switch, Role::Output))
        && reading.flits().iter().any(|it| it.message == message && it.flit.is_tail())
}

impl Observer for Follower {
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)> {
        self.page = Page::of(design);
        self.page.first_message = Some(self.message);
        Ok((Watch::following(self.message), 0..Cycle::MAX))
    }

    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        for (place, name) in frame.names().enumerate().skip(self.subjects.len()) {
            let survey = Survey::new((frame, place), Inside::whole(), Detail::Outline, MAX_COLUMNS)
                .ok_or_else(too_many_columns)?;
            self.subjects.push((Subject::new(name, survey, (frame, place)), None));
        }
        for (place, (subject, visit)) in self.subjects.iter_mut().enumerate() {
            let row = subject.read((frame, place));
            if visit.is_none() && row.iter().any(|reading| shows(reading, self.message)) {
                *visit = Some(self.visits.len());
                self.visits.push((place, Sheet::default()));
            }
            let Some(index) = *visit else { continue };
            let mut probes = subject.survey.probes.iter().zip(&row);
            if probes.any(|(probe, reading)| tail_leaves(probe, reading, self.message)) {
                *visit = None;
            }
            self.cells += self.visits[index].1.add(frame.cycle, row);
        }
        if frame.ends(self.message) {
            let note = format!("Message {} is delivered in cycle {}.", self.message, frame.cycle);
            self.page.notes.push(note);
        } else if self.cells > MAX_CELLS {
            self.page.note_cut(frame.cycle);
        } else {
            return Ok(ControlFlow::Continue(()));
        }
        self.is_complete = true;
        Ok(ControlFlow::Break(()))
    }
}
