//! Flow lists: each row sends messages of one size from one terminal to another at a steady rate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use super::Facts;
use super::feed::{BATCH, Batch, Decoder, Entry, Extent, Position, Positions};
use super::input::Input;
use super::noxim::{self, Likeness};
use super::reading::Endpoints;
use super::sheet::header::Schema;
use super::sheet::totals::Totals;
use super::sheet::{Column, Sheet, rows};
use crate::base::error::{Error, Result};
use crate::base::foreign::{Role, refuse_json, refuse_text};
use crate::base::{Cycle, LAST_CYCLE, MAX_MESSAGE_BYTES, TerminalId};

pub const SCHEMA: Schema = Schema {
    names: &["source", "destination", "rate", "bytes", "start", "stop"],
    required: 4,
    synonyms: &[
        ("start", "begin beginning since firstcycle fromcycle ton offset"),
        ("stop", "end endtime endcycle finish until lastcycle tocycle toff duration"),
    ],
};
const SOURCE: Column = 0;
const DESTINATION: Column = 1;
const RATE: Column = 2;
const BYTES: Column = 3;
const START: Column = 4;
const STOP: Column = 5;

/// How long flows without a `stop` outlast the latest `start`, if no window ends them.
const DEFAULT_CYCLES: Cycle = 10_000;
pub const MAX_FLOWS: usize = 1 << 22;
const MAX_MESSAGES: u64 = 1 << 32;
/// A rate is a whole number of messages in this many cycles, so that a long flow does not drift.
const RATE_CYCLES: u128 = 1_000_000_000_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub source: TerminalId,
    pub destination: TerminalId,
    /// Messages per cycle.
    pub rate: f64,
    /// A Noxim table gives no size.
    pub bytes: Option<u32>,
    pub start: Cycle,
    /// The first cycle in which it no longer sends.
    pub stop: Option<Cycle>,
    /// The cycles after which it starts and stops again, which are more than either of those.
    pub period: Option<Cycle>,
}

impl Flow {
    pub fn load(path: &Path, terminals: u32) -> Result<Vec<Self>> {
        Self::read_all(&Input::open(path)?, &Endpoints::exactly(terminals))
    }

    fn read_all(input: &Input, endpoints: &Endpoints) -> Result<Vec<Self>> {
        let head = rows::head(input)?;
        if SCHEMA.find(&head).is_none_or(|(_, named)| named < SCHEMA.required) {
            let foreign = refuse_text(&head, Role::Traffic).and(refuse_json(&head, Role::Traffic));
            foreign.map_err(|error| error.in_file(&input.path))?;
            if noxim::likeness(&head) != Likeness::None {
                return noxim::read(input, endpoints);
            }
        }
        let mut sheet = Sheet::open(input, &SCHEMA)?;
        let (mut flows, mut totals) = (Vec::new(), Totals::default());
        while let Some(flow) = sheet.next(|row| Self::read(row, endpoints))? {
            if flows.len() == MAX_FLOWS {
                let error = Error::new(format!("there are more than {MAX_FLOWS} flows"));
                return Err(error.in_file(&input.path).remedy("give the traffic as a matrix"));
            }
            let end = |column, terminal| sheet.addend(column, terminal, endpoints);
            let ends = [end(SOURCE, flow.source), end(DESTINATION, flow.destination)];
            let values = [ends[0], ends[1], flow.rate, flow.size() as f64];
            totals.add(values, &sheet);
            flows.push(flow);
        }
        totals.finish()?;
        Ok(flows)
    }

    fn read(row: &Sheet, endpoints: &Endpoints) -> Result<Self> {
        let cycle = |column| {
            (!row.cell(column).is_empty()).then(|| row.at_most(column, LAST_CYCLE)).transpose()
        };
        let flow = Self {
            source: row.terminal(SOURCE, endpoints)?,
            destination: row.destination(DESTINATION, endpoints)?,
            rate: row.real(RATE)?,
            bytes: Some(row.at_most(BYTES, MAX_MESSAGE_BYTES)? as u32),
            start: cycle(START)?.unwrap_or(0),
            stop: cycle(STOP)?,
            period: None,
        };
        if flow.rate > 1.0 {
            return Err(row.bad_cell(RATE, "is above 1").remedy("give messages per cycle"));
        }
        if flow.stop.is_some_and(|stop| stop < flow.start) {
            return Err(row.bad_cell(STOP, "is before `start`"));
        }
        Ok(flow)
    }

    fn pace(&self) -> u128 {
        (self.rate * RATE_CYCLES as f64).round() as u128
    }

    /// The bytes of a message that is replayed.
    fn size(&self) -> u64 {
        self.bytes.unwrap_or(noxim::USUAL_BYTES).into()
    }

    /// In how many of a period's first cycles it sends.
    fn active_before(&self, end: Cycle) -> Cycle {
        self.stop.map_or(end, |stop| stop.min(end)).saturating_sub(self.start)
    }

    fn messages_before(&self, end: Cycle) -> u64 {
        let period = self.period.unwrap_or(Cycle::MAX);
        let cycles = end / period * self.active_before(period) + self.active_before(end % period);
        (u128::from(cycles) * self.pace()).div_ceil(RATE_CYCLES) as u64
    }

    fn cycle_of(&self, message: u64) -> Cycle {
        let active = (u128::from(message) * RATE_CYCLES / self.pace()) as Cycle;
        let period = self.period.unwrap_or(Cycle::MAX);
        let each = self.active_before(period);
        active / each * period + self.start + active % each
    }
}

/// The flows' messages before cycle `end`, evenly spaced.
pub fn open(
    input: &Input,
    endpoints: Endpoints,
    end: Option<Cycle>,
    facts: &mut Facts,
) -> Result<Box<dyn Decoder>> {
    let flows = Flow::read_all(input, &endpoints)?;
    if flows.iter().any(|flow| flow.bytes.is_none()) {
        let bytes = noxim::USUAL_BYTES;
        facts
            .warnings
            .push(format!("read as a Noxim traffic table, with packets of {bytes} bytes"));
    }
    let natural_end = |flow: &Flow| match (flow.stop, flow.period) {
        (Some(stop), None) => stop,
        (_, period) => period.unwrap_or(0).max(flow.start + DEFAULT_CYCLES),
    };
    let end = end.unwrap_or_else(|| {
        let end = flows.iter().map(natural_end).max().unwrap_or(0);
        if flows.iter().any(|flow| flow.stop.is_none() || flow.period.is_some()) {
            let note =
                format!("flows with no `stop` end at cycle {end}; `--window` sets another end");
            facts.warnings.push(note);
        }
        end
    });
    let flows: Vec<_> = flows.into_iter().map(|flow| (flow, flow.messages_before(end))).collect();
    let mut schedule = Schedule { flows, due: BinaryHeap::new(), position: 0 };
    if schedule.extent().messages > MAX_MESSAGES {
        return Err(Error::new(format!("the flows send more than {MAX_MESSAGES} messages"))
            .remedy("end them sooner, by `stop` or `--window`"));
    }
    schedule.rewind()?;
    Ok(Box::new(schedule))
}

struct Schedule {
    /// Each with the number of its messages.
    flows: Vec<(Flow, u64)>,
    /// For each flow that has one, its next message: the cycle, the flow and the message's number.
    due: BinaryHeap<Reverse<(Cycle, usize, u64)>>,
    position: Position,
}

impl Schedule {
    fn plan(&mut self, index: usize, message: u64) {
        let (flow, messages) = &self.flows[index];
        if message < *messages {
            self.due.push(Reverse((flow.cycle_of(message), index, message)));
        }
    }
}

impl Decoder for Schedule {
    fn extent(&self) -> Extent {
        let sending = self.flows.iter().filter(|&&(_, messages)| messages > 0);
        Extent {
            messages: sending.clone().map(|it| it.1).fold(0, u64::saturating_add),
            longest_bytes: sending.map(|(flow, _)| flow.size()).max().unwrap_or(0),
        }
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let mut entries = Vec::with_capacity(BATCH as usize);
        while entries.len() < BATCH as usize
            && let Some(Reverse((cycle, index, message))) = self.due.pop()
        {
            let flow @ Flow { source, destination, .. } = self.flows[index].0;
            let entry =
                Entry { cycle, position: self.position, source, destination, bytes: flow.size() };
            entries.push((entry, Positions::new()));
            self.position += 1;
            self.plan(index, message + 1);
        }
        Ok(Batch { entries, rest_from: self.due.peek().map(|&Reverse((cycle, ..))| cycle) })
    }

    fn rewind(&mut self) -> Result<()> {
        (self.due, self.position) = Default::default();
        (0..self.flows.len()).for_each(|index| self.plan(index, 0));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::trace::testing::{ALL, assert_refused, file, refusal, rows, rows_with};
    use crate::trace::{Flow, Reading};

    const HEADER: &str = "source,destination,rate,bytes,start,stop\n";

    #[test]
    fn messages_are_evenly_spaced_from_start_to_stop() {
        let clean = rows(format!("{HEADER}0,1,0.4,8,0,10\n2,all,0.25,64,3,8\n3,4,0,8,0,9\n"));
        let expected = [
            [0, 0, 1, 8],
            [2, 0, 1, 8],
            [3, 2, ALL, 64],
            [5, 0, 1, 8],
            [7, 0, 1, 8],
            [7, 2, ALL, 64],
        ];
        assert_eq!(clean, expected);
        let saved = "Flows;;\r\nStop;Rate;Source;Destination;Bytes;Start\r\n\
                     10;0,4;0;1;8\r\n;;\r\n8;2,5E-01;2;ALL;64;3\r\n";
        assert_eq!(rows(saved), expected);
    }

    #[test]
    fn a_flow_without_a_stop_fills_the_window() {
        let text = "source,destination,rate,bytes\n0,1,0.1,8\n";
        assert_eq!(rows(text).len(), 1000);
        let reading = Reading { window: "5:50004".parse().ok(), ..Reading::default() };
        let sent = rows_with(text, &reading);
        assert!(sent.iter().map(|row| row[0]).eq((5..50_000).step_by(10)));
    }

    #[test]
    fn only_a_replay_is_told_of_folding() {
        let text = format!("{HEADER}0,64,0.1,8\n");
        assert!(refusal(&text).contains("`--fold`"));
        let error = Flow::load(file(&text).path(), 64).unwrap_err().to_string();
        assert!(error.ends_with("the terminals are 0 to 63"), "{error}");
    }

    #[test]
    fn bad_flows_are_named() {
        for (row, says) in [
            ("0,1,100,8", "trace:2: `100` in column `rate` is above 1"),
            ("0,1,-0.1,8", "is negative"),
            ("0,1,nan,8", "is not a number"),
            ("0,64,0.1,8", "a terminal that does not exist"),
            ("0,1,0.1,8,5,4", "`4` in column `stop` is before `start`"),
            ("0,1,1,8,0,4611686018427387904", "more than 4294967296 messages"),
        ] {
            assert_refused(format!("{HEADER}{row}\n"), says);
        }
        assert!(refusal("source,destination,rate,size\n").contains("no column `bytes`"));
    }
}
