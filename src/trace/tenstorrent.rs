//! Tenstorrent NoC traces: a JSON array of events, core after core, read as a stream.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::Facts;
use super::feed::{Decoder, Entry};
use super::input::{Bytes, Input, cannot_read};
use super::reading::Target;
use super::sheet::shown;
use super::sorter::Sorter;
use crate::base::error::{Error, Result};
use crate::base::{LAST_CYCLE, MAX_MESSAGE_BYTES, TerminalId};

/// The grid of a Wormhole chip, on which cores are numbered where no netlist gives one.
const CHIP: [u32; 2] = [10, 12];
/// Coordinates are below this. Until the grid is known, a core is numbered in a square this wide.
const SIDE: u32 = 1 << 12;
const TYPES_NAMED: usize = 20;
const MAX_EVENT_BYTES: usize = 1 << 20;

/// Whether a text starts as an object or an array of them does.
pub fn is_json(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'['), Some(b'{' | b']') | None) | (Some(b'{'), _))
}

pub fn open(
    input: &Input,
    target: &Target,
    fold: bool,
    facts: &mut Facts,
) -> Result<Box<dyn Decoder>> {
    let mut events = Events::default();
    events.read(input)?;
    let grid = Grid::new(events.extent, target, fold, facts)?;
    if !events.ignored.is_empty() {
        let named = events.ignored.iter().take(TYPES_NAMED);
        let named = named.map(|(kind, count)| format!("{count} {kind}")).join(", ");
        let more = if events.ignored.len() > TYPES_NAMED { ", ..." } else { "" };
        facts.warnings.push(format!("events of other types are left out: {named}{more}"));
    }
    if events.chips.len() > 1 {
        facts.warnings.push(format!("the events of {} chips share one grid", events.chips.len()));
    }
    facts.ignored = events.ignored;
    let earliest = events.earliest.unwrap_or(0);
    events.sorter.finish(move |entry| {
        let [source, destination] = [entry.source, entry.destination].map(|it| grid.terminal(it));
        Ok(Entry { cycle: entry.cycle - earliest, source, destination, ..entry })
    })
}

#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct Event {
    timestamp: u64,
    #[serde(rename = "type")]
    kind: Option<String>,
    /// Marks the start or end of a kernel, or of a part of one.
    zone: Option<de::IgnoredAny>,
    sx: Option<i64>,
    sy: Option<i64>,
    dx: Option<i64>,
    dy: Option<i64>,
    num_bytes: Option<i64>,
    src_device_id: Option<i64>,
}

#[derive(Default)]
struct Events {
    sorter: Sorter,
    earliest: Option<u64>,
    /// The smallest grid that holds every core that moves data.
    extent: [u32; 2],
    ignored: BTreeMap<String, u64>,
    chips: BTreeSet<i64>,
    /// Of those that were sound.
    count: u64,
    /// The next one's fault, which serde's own error cannot carry.
    failure: Option<Error>,
    /// The bytes that have been read since the last event.
    taken: Rc<Cell<usize>>,
}

/// Seems to end in an event that is too long, since the JSON parser would hold one of any length.
struct Rationed {
    bytes: Bytes,
    taken: Rc<Cell<usize>>,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.taken.get() > MAX_EVENT_BYTES { 0 } else { self.bytes.read(buffer)? };
        self.taken.update(|taken| taken + count);
        Ok(count)
    }
}

impl Events {
    fn read(&mut self, input: &Input) -> Result<()> {
        let text = Rationed { bytes: input.text()?, taken: self.taken.clone() };
        let text = BufReader::with_capacity(1 << 16, text);
        let mut json = serde_json::Deserializer::from_reader(text);
        let Err(cause) = json.deserialize_seq(&mut *self).and_then(|()| json.end()) else {
            return Ok(());
        };
        if cause.is_eof() && self.taken.get() > MAX_EVENT_BYTES {
            self.failure = Some(Error::new(format!("it is longer than {MAX_EVENT_BYTES} bytes")));
        }
        Err(match self.failure.take() {
            Some(error) => {
                error.at(format_args!("{}: event {}", input.path.display(), self.count + 1))
            }
            None if cause.is_io() || cause.is_eof() => cannot_read(cause.into()),
            None => Error::new(cause.to_string())
                .remedy("a Tenstorrent NoC trace is one JSON array of events"),
        })
    }

    fn add(&mut self, event: Event) -> Result<()> {
        let time = event.timestamp;
        if time > LAST_CYCLE {
            return Err(Error::new(format!("`timestamp` is above the limit of {LAST_CYCLE}")));
        }
        self.earliest = Some(self.earliest.map_or(time, |earliest| earliest.min(time)));
        let is_read = match event.kind.as_deref() {
            Some("READ") => true,
            // The profiler's name has the underscore, and its manual's has not.
            Some("WRITE" | "WRITE_") => false,
            Some(kind) if kind.contains("BARRIER") => return Ok(()),
            None | Some("") if event.zone.is_some() => return Ok(()),
            None => return Err(Error::new("it has neither a `type` nor a `zone`")),
            Some(kind) => {
                *self.ignored.entry(shown(kind.as_bytes())).or_default() += 1;
                return Ok(());
            }
        };
        let issuer = self.core([("sx", event.sx), ("sy", event.sy)])?;
        let remote = self.core([("dx", event.dx), ("dy", event.dy)])?;
        let bytes = field("num_bytes", event.num_bytes, MAX_MESSAGE_BYTES as u32)?;
        self.chips.extend(event.src_device_id);
        self.sorter.add(
            time,
            if is_read { [remote, issuer] } else { [issuer, remote] },
            bytes.into(),
        )
    }

    fn core(&mut self, fields: [(&str, Option<i64>); 2]) -> Result<u32> {
        let [x, y] = fields.map(|(name, value)| field(name, value, SIDE - 1));
        let (x, y) = (x?, y?);
        self.extent = [self.extent[0].max(x + 1), self.extent[1].max(y + 1)];
        Ok(x + y * SIDE)
    }
}

fn field(name: &str, value: Option<i64>, most: u32) -> Result<u32> {
    let value = value.ok_or_else(|| Error::new(format!("it moves data, and has no `{name}`")))?;
    let within = u32::try_from(value).ok().filter(|&value| value <= most);
    within.ok_or_else(|| Error::new(format!("`{name}` is {value}, not from 0 to {most}")))
}

impl<'de> Visitor<'de> for &mut Events {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an array of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> std::result::Result<(), A::Error> {
        while let Some(event) = array.next_element()? {
            if let Err(error) = self.add(event) {
                self.failure = Some(error);
                return Err(de::Error::custom("see `failure`"));
            }
            self.count += 1;
            self.taken.set(0);
        }
        Ok(())
    }
}

/// Where the cores fall among the terminals.
#[derive(Clone, Copy)]
struct Grid {
    sides: [u32; 2],
    terminals: u32,
}

impl Grid {
    fn new(extent: [u32; 2], target: &Target, fold: bool, facts: &mut Facts) -> Result<Self> {
        let [width, height] = extent;
        let chip = [width.max(CHIP[0]), height.max(CHIP[1])];
        let sides = match target.dims.as_deref() {
            Some(&[x, y]) if fold || (x >= width && y >= height) => [x, y],
            Some(_) if fold => chip,
            Some(dims) => {
                return Err(Error::new(format!(
                    "the trace's cores need a 2-D grid of {width}x{height} terminals, not {}",
                    dims.iter().join("x")
                ))
                .remedy(format!("use a mesh or torus with `dims = {chip:?}`, or `--fold`")));
            }
            None => {
                let [x, y] = chip;
                facts.warnings.push(format!("without `--terminals`, the grid is taken as {x}x{y}"));
                chip
            }
        };
        Ok(Self { sides, terminals: target.endpoints(fold).terminals })
    }

    fn terminal(self, core: u32) -> TerminalId {
        let [width, height] = self.sides;
        (core % SIDE % width + core / SIDE % height * width) % self.terminals
    }
}

#[cfg(test)]
mod tests {
    use crate::trace::testing::{assert_refused, gzip, refusal, rows};

    fn event(kind: &str, [sx, sy, dx, dy]: [i32; 4], time: u64) -> String {
        format!(
            r#"{{"proc":"BRISC","type":"{kind}","sx":{sx},"sy":{sy},"dx":{dx},"dy":{dy},
                "num_bytes":64,"timestamp":{}}}"#,
            4_000_000_000_000 + time
        )
    }

    fn trace() -> String {
        let events = [
            event("READ", [1, 1, 0, 2], 30),
            event("READ_BARRIER_START", [1, 1, -1, -1], 40),
            event("WRITE_", [1, 1, 3, 0], 50),
            event("SEMAPHORE_INC", [1, 1, 3, 0], 60),
            r#"{"zone":"BRISC-KERNEL","sx":2,"sy":1,"timestamp":4000000000010}"#.into(),
            event("WRITE", [2, 1, 7, 7], 20),
            event("SEMAPHORE_INC", [2, 1, 3, 0], 60),
        ];
        format!("[\n{}\n]\n", events.join("\n,"))
    }

    #[test]
    fn reads_come_to_the_core_and_writes_leave_it_in_order_of_time() {
        let expected = [[10, 10, 63, 64], [20, 16, 9, 64], [40, 9, 3, 64]];
        assert_eq!(rows(trace()), expected);
        assert_eq!(rows(gzip(format!("\u{feff} {}", trace()).as_bytes())), expected);
        assert!(rows("[]").is_empty());
    }

    #[test]
    fn bad_events_are_named() {
        let good = event("READ", [0, 0, 1, 1], 0);
        for (second, says) in [
            (event("READ", [0, 0, -1, 1], 0), "trace: event 2: `dx` is -1"),
            (good.replace("num_bytes", "bytes"), "event 2: it moves data, and has no `num_bytes`"),
            (good.replace("timestamp", "time"), "missing field `timestamp` at line 3"),
            (good.replace("type", "kind"), "neither a `type` nor a `zone`"),
            (format!("{good}] ["), "trailing characters"),
        ] {
            assert_refused(format!("[{good},{second}]"), says);
        }
        assert!(refusal(format!("[{good},")).contains("truncated"));
        assert!(refusal(r#"{"phases": []}"#).contains("one JSON array of events"));
    }
}
