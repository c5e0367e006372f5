//! The readings of one switch or terminal, cycle after cycle.

use crate::base::Cycle;
use crate::sim::frame::Frame;
use crate::wave::reading::Reading;
use crate::wave::survey::Survey;

/// A switch or terminal that has been surveyed.
pub struct Subject {
    pub name: String,
    pub survey: Survey,
    /// What each probe reads when there is nothing to tell.
    pub at_rest: Vec<Reading>,
    /// By input and by output, the switch or terminal at the other end of its link.
    senders: Vec<String>,
    pub receivers: Vec<String>,
}

impl Subject {
    pub fn new(name: &str, survey: Survey, at: (&Frame, usize)) -> Self {
        let mut at_rest = Vec::new();
        survey.read(at, &mut |reading| match reading {
            Reading::Number(_) | Reading::Bits(_) => at_rest.push(reading),
            _ => at_rest.push(Reading::Idle),
        });
        let [senders, receivers] = at.0.neighbours(at.1);
        Self { name: name.into(), survey, at_rest, senders, receivers }
    }

    /// What stands above a top-level instance: its name and, for a port, its neighbour. A terminal's
    /// ports have no number.
    pub fn heading(&self, instance: &str) -> String {
        let sides = [("in", "from", &self.senders), ("out", "to", &self.receivers)];
        let neighbour = sides.into_iter().find_map(|(side, way, neighbours)| {
            let number = instance.strip_prefix(side)?;
            let port = if number.is_empty() { 0 } else { number.parse().ok()? };
            Some(format!("{instance} {way} {}", neighbours.get::<usize>(port)?))
        });
        neighbour.unwrap_or_else(|| instance.into())
    }

    pub fn read(&self, at: (&Frame, usize)) -> Vec<Reading> {
        let mut row = Vec::with_capacity(self.at_rest.len());
        self.survey.read(at, &mut |reading| row.push(reading));
        row
    }
}

#[derive(Default)]
pub struct Sheet {
    /// Each row stands until the next.
    pub rows: Vec<(Cycle, Vec<Reading>)>,
    /// The first cycle past the last row's time.
    pub end: Cycle,
}

impl Sheet {
    /// Says how many readings it had to keep.
    pub fn add(&mut self, cycle: Cycle, row: Vec<Reading>) -> usize {
        self.end = cycle + 1;
        if self.rows.last().is_some_and(|(_, last)| *last == row) {
            return 0;
        }
        let kept = row.iter().map(|reading| reading.flits().len().max(1)).sum();
        self.rows.push((cycle, row));
        kept
    }

    pub fn column(&self, probe: usize) -> impl Iterator<Item = &Reading> {
        self.rows.iter().map(move |(_, row)| &row[probe])
    }

    /// The probes that are ever out of their rest and, if there are any, those that are in no port
    /// or unit: what sets a switch apart is shown even while it is idle.
    pub fn lively(&self, subject: &Subject) -> Vec<usize> {
        let stirs = |&probe: &usize| self.column(probe).any(|it| *it != subject.at_rest[probe]);
        let is_own = |&probe: &usize| subject.survey.probes[probe].is_top_level;
        let all = 0..subject.at_rest.len();
        let any_stirs = all.clone().any(|probe| stirs(&probe));
        all.filter(|probe| stirs(probe) || (any_stirs && is_own(probe))).collect()
    }
}
