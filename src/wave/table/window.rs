//! Tables of chosen switches over a span of cycles.

use std::ops::{ControlFlow, Range};

use super::layout::{Page, Table};
use super::sheet::{Sheet, Subject};
use super::{CycleTable, MAX_CELLS, MAX_COLUMNS, too_many_columns};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::netlist::Design;
use crate::sim::frame::{Frame, Watch};
use crate::sim::{Observer, Results};
use crate::wave::paths::Paths;
use crate::wave::span::Span;
use crate::wave::survey::{Detail, Survey};

/// The length of a span that was given no end.
const DEFAULT_CYCLES: Cycle = 40;

pub struct Window {
    paths: Paths,
    /// A span with no end gets one when something happens.
    span: Span,
    subjects: Vec<(Subject, Sheet)>,
    page: Page,
    cells: usize,
    is_complete: bool,
}

impl Window {
    pub fn new(paths: Paths, span: Span) -> Self {
        let page = Page::default();
        Self { paths, span, subjects: Vec::new(), page, cells: 0, is_complete: false }
    }

    pub fn finish(mut self, results: &Results) -> Result<CycleTable> {
        let interrupted = results.interrupted && !self.is_complete;
        if let Some(missed) = self.span.missed_by(results.cycles)
            && !(interrupted || results.deadlock)
        {
            return Err(Error::new(missed).remedy("ask for earlier cycles, or lengthen the run"));
        }
        let end = self.span.end.map_or(results.cycles, |end| end.min(results.cycles));
        self.subjects.iter_mut().for_each(|(_, sheet)| sheet.end = end);
        let tables = self.subjects.iter().map(|(subject, sheet)| Table {
            subject,
            sheet,
            columns: sheet.lively(subject),
        });
        let (tables, still): (Vec<_>, Vec<_>) = tables.partition(|it| !it.columns.is_empty());
        if !still.is_empty() {
            let names: Vec<_> = still.iter().map(|table| table.subject.name.as_str()).collect();
            let note = format!("Nothing that was asked for changes in {}.", names.join(", "));
            self.page.notes.push(
                self.span.missed_by(results.cycles).map_or(note, |it| format!("No table: {it}.")),
            );
        }
        Ok(self.page.write(&tables, results, interrupted))
    }
}

impl Observer for Window {
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)> {
        if self.span.end.is_some_and(|end| end <= self.span.start) {
            return Err(Error::new("the range of cycles is empty"));
        }
        self.page = Page::of(design);
        let watch = self.paths.watch(design, MAX_COLUMNS, too_many_columns())?;
        Ok((watch, self.span.start..Cycle::MAX))
    }

    fn begin(&mut self, reset: &Frame) -> Result<()> {
        let mut room = MAX_COLUMNS;
        for (place, name) in reset.names().enumerate() {
            let survey =
                Survey::new((reset, place), self.paths.inside(name), Detail::Outline, room)
                    .ok_or_else(too_many_columns)?;
            room -= survey.probes.len();
            self.subjects.push((Subject::new(name, survey, (reset, place)), Sheet::default()));
        }
        self.paths.check_all_matched()
    }

    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        let subjects = || self.subjects.iter().map(|(subject, _)| subject).enumerate();
        let rows: Vec<_> = subjects().map(|(place, it)| it.read((frame, place))).collect();
        if self.span.end.is_none() && subjects().all(|(place, it)| rows[place] == it.at_rest) {
            return Ok(ControlFlow::Continue(()));
        }
        let end = self.span.end.get_or_insert(frame.cycle + DEFAULT_CYCLES);
        if frame.cycle < *end {
            for ((_, sheet), row) in self.subjects.iter_mut().zip(rows) {
                self.cells += sheet.add(frame.cycle, row);
            }
        }
        if self.cells > MAX_CELLS && frame.cycle + 1 < *end {
            *end = frame.cycle + 1;
            self.page.note_cut(frame.cycle);
        }
        self.is_complete = frame.cycle + 1 >= *end;
        Ok(if self.is_complete { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
