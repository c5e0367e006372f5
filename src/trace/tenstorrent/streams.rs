//! Sorts a trace's events into a stream for each processor, and says what each event means.

use std::collections::{BTreeMap, HashMap};

use super::chips::Chips;
use super::events::{Event, Segment};
use crate::base::error::{Error, Result};
use crate::base::{LAST_CYCLE, MAX_TRANSFER_BYTES};
use crate::trace::Facts;
use crate::trace::sheet::shown;

/// Coordinates are below this.
const SIDE: u64 = 1 << 12;
const MAX_EVENTS: usize = 1 << 26;
const MAX_PROCESSORS: usize = 1 << 20;
/// Stands for the Ethernet core that passes on another chip's fabric write.
const FABRIC: &str = "fabric";
const ELSEWHERE: &str = "transfer on another chip";

pub type Core = [u16; 2];
pub type Stream = Vec<(u64, Operation)>;
/// A zone with its core, processor and time.
type Mark = (Option<Core>, String, u64);

#[derive(Clone, Copy)]
pub enum Operation {
    /// Only takes its place in time.
    Mark,
    /// Names the other end, and perhaps the size, of the transfers with state that follow.
    SetState {
        direction: Direction,
        state: State,
    },
    Transfer {
        direction: Direction,
        peer: Peer,
        bytes: u64,
        noc: u8,
    },
    Barrier {
        reads: bool,
        writes: bool,
        part: BarrierPart,
    },
}

#[derive(Clone, Copy)]
pub enum Direction {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub struct State {
    pub core: Core,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Peer {
    Core(Core),
    /// Its lowest corner and its highest.
    Rectangle([Core; 2]),
    OfState,
}

/// Which part of a barrier an event marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarrierPart {
    Start,
    End,
    /// The start of one whose end is not recorded.
    Whole,
}

pub struct Streams<'a> {
    pub by_processor: BTreeMap<(Core, String), Stream>,
    pub earliest: Option<u64>,
    /// The smallest grid that holds every core that moves data.
    pub extent: [u32; 2],
    chips: Chips,
    /// The zones that name no chip, with their runs, until those tell.
    unplaced: Vec<(Option<i64>, Mark)>,
    /// The sizes that other chips' processors have set, by chip, core, name and whether they read.
    other_states: HashMap<([Option<i64>; 3], String, bool), u64>,
    events: usize,
    facts: &'a mut Facts,
}

impl<'a> Streams<'a> {
    pub fn new(chip: Option<u32>, facts: &'a mut Facts) -> Self {
        let (by_processor, unplaced, other_states) = Default::default();
        let chips = Chips::new(chip);
        Self {
            by_processor,
            earliest: None,
            extent: [0; 2],
            chips,
            unplaced,
            other_states,
            events: 0,
            facts,
        }
    }

    /// After the last event.
    pub fn finish(&mut self) -> Result<()> {
        for (run, (core, processor, time)) in std::mem::take(&mut self.unplaced) {
            if self.chips.takes_run(run) {
                self.push(core, &processor, time, Operation::Mark)?;
            }
        }
        self.chips.check()
    }

    pub fn add(&mut self, event: &Event) -> Result<()> {
        if event.timestamp > LAST_CYCLE {
            return Err(Error::new(format!("`timestamp` is above the limit of {LAST_CYCLE}")));
        }
        let kind = event.kind.as_deref().unwrap_or_default().to_uppercase();
        if kind.is_empty() && event.zone.is_none() {
            return Err(Error::new("it has neither a `type` nor a `zone`"));
        }
        self.chips.note_run(event);
        let path = event.fabric_send.as_ref().and_then(|it| it.path.as_ref());
        if let Some(path) = path.filter(|it| kind.starts_with("FABRIC_") && !it.is_empty()) {
            return path.iter().try_for_each(|segment| self.add_segment(event, segment));
        }
        let bytes = event.num_bytes.and_then(|it| it.try_into().ok()).unwrap_or(0);
        let (issuer, processor) =
            ([("sx", event.sx), ("sy", event.sy)], event.proc.clone().unwrap_or_default());
        if event.src_device_id.is_some() && !self.chips.takes(event.src_device_id) {
            self.leave_on_other_chip(&kind, event, bytes);
            return Ok(());
        }
        let operation = self.operation(&kind, event)?.unwrap_or_else(|| {
            self.facts.leave_out(&shown(kind.as_bytes()), bytes);
            Operation::Mark
        });
        let Operation::Transfer { .. } = operation else {
            if event.src_device_id.is_none() && kind.is_empty() {
                self.unplaced
                    .push((event.run_host_id, (core(issuer).ok(), processor, event.timestamp)));
                return self.check_limits();
            }
            return self.push(core(issuer).ok(), &processor, event.timestamp, operation);
        };
        let far_chip = event.dst_device_id.filter(|&it| it >= 0).or(event.src_device_id);
        if !(self.chips.takes(event.src_device_id) & self.chips.takes(far_chip)) {
            self.leave_on_other_chip(&kind, event, bytes);
            return Ok(());
        }
        let core = self.core(issuer)?;
        self.push(Some(core), &processor, event.timestamp, operation)
    }

    fn leave_on_other_chip(&mut self, kind: &str, event: &Event, bytes: u64) {
        let name = shown(event.proc.as_deref().unwrap_or_default().as_bytes());
        let owner = ([event.src_device_id, event.sx, event.sy], name, kind.starts_with("READ"));
        if kind.ends_with("SET_STATE") {
            self.other_states.insert(owner, bytes);
        } else if kind.contains("WITH_STATE") {
            let set = self.other_states.get(&owner).copied().filter(|&it| it > 0);
            self.facts.leave_out(ELSEWHERE, set.unwrap_or(bytes));
        } else if bytes > 0 {
            self.facts.leave_out(ELSEWHERE, bytes);
        }
    }

    fn push(
        &mut self,
        core: Option<Core>,
        processor: &str,
        time: u64,
        operation: Operation,
    ) -> Result<()> {
        self.earliest = Some(self.earliest.map_or(time, |earliest| earliest.min(time)));
        let Some(core) = core else { return Ok(()) };
        self.by_processor
            .entry((core, shown(processor.as_bytes())))
            .or_default()
            .push((time, operation));
        self.events += 1;
        self.check_limits()
    }

    fn check_limits(&self) -> Result<()> {
        if self.events + self.unplaced.len() > MAX_EVENTS
            || self.by_processor.len() > MAX_PROCESSORS
        {
            let limits = format!("{MAX_EVENTS} events or {MAX_PROCESSORS} processors");
            return Err(Error::new(format!("the trace has more than the limit of {limits}")));
        }
        Ok(())
    }

    /// `None` for a type that is not replayed.
    fn operation(&mut self, kind: &str, event: &Event) -> Result<Option<Operation>> {
        if kind.contains("BARRIER") {
            let part = match kind.rsplit('_').next() {
                Some("START") => BarrierPart::Start,
                Some("END") => BarrierPart::End,
                // It waits for only some of the transfers, and the trace does not say which.
                Some("TRID") => return Ok(Some(Operation::Mark)),
                _ => BarrierPart::Whole,
            };
            let is = |start| kind.starts_with(start) || kind.starts_with("FULL");
            return Ok(Some(Operation::Barrier { reads: is("READ"), writes: is("WRITE"), part }));
        }
        let (direction, variant) = match (kind.strip_prefix("READ"), kind.strip_prefix("WRITE")) {
            (Some(variant), _) => (Direction::Read, variant),
            (_, Some(variant)) => (Direction::Write, variant),
            _ => return Ok(kind.is_empty().then_some(Operation::Mark)),
        };
        let remote = [("dx", event.dx), ("dy", event.dy)];
        let optional_bytes = || size(event.num_bytes.map(|it| it.max(0)).or(Some(0)));
        let (peer, bytes) = match variant {
            "_SET_TRID" | "_FLUSH" | "_FLUSH_WITH_TRID" => return Ok(Some(Operation::Mark)),
            // The profiler's name for a write has the underscore, and its manual's has not.
            "" | "_" | "_WITH_TRID" | "_INLINE" => {
                (Peer::Core(self.core(remote)?), size(event.num_bytes)?)
            }
            "_MULTICAST" if kind.starts_with("WRITE") => {
                (self.rectangle(event)?, size(event.num_bytes)?)
            }
            _ if variant.ends_with("_SET_STATE") => {
                let state = State { core: self.core(remote)?, bytes: optional_bytes()? };
                return Ok(Some(Operation::SetState { direction, state }));
            }
            _ if variant.contains("_WITH_STATE") => (Peer::OfState, optional_bytes()?),
            _ => return Ok(None),
        };
        Ok(Some(Operation::Transfer { direction, peer, bytes, noc: noc(event.noc.as_deref())? }))
    }

    fn rectangle(&mut self, event: &Event) -> Result<Peer> {
        let start = self.core([
            ("mcast_start_x", event.mcast_start_x),
            ("mcast_start_y", event.mcast_start_y),
        ])?;
        let end =
            self.core([("mcast_end_x", event.mcast_end_x), ("mcast_end_y", event.mcast_end_y)])?;
        Ok(Peer::Rectangle(
            [u16::min, u16::max].map(|pick| [0, 1].map(|it| pick(start[it], end[it]))),
        ))
    }

    /// A segment's first core writes to the next Ethernet core, and to its own chip's receivers.
    fn add_segment(&mut self, event: &Event, segment: &Segment) -> Result<()> {
        let onward = [
            [("forward_x", segment.forward_x), ("forward_y", segment.forward_y)],
            [("segment_end_x", segment.segment_end_x), ("segment_end_y", segment.segment_end_y)],
        ];
        let forward =
            onward.into_iter().find(|[x, _]| x.1 >= Some(0)).map(|it| (it, event.num_bytes));
        if forward.is_none() && segment.local_writes.is_empty() {
            self.facts.leave_out("fabric segment with no end", size(event.num_bytes)?);
        }
        let local =
            segment.local_writes.iter().map(|it| ([("dx", it.dx), ("dy", it.dy)], it.num_bytes));
        for (receiver, bytes) in forward.into_iter().chain(local) {
            let bytes = size(bytes.or(event.num_bytes))?;
            if !self.chips.takes(segment.device.or(event.src_device_id)) {
                self.facts.leave_out(ELSEWHERE, bytes);
                continue;
            }
            let start = [
                ("segment_start_x", segment.segment_start_x),
                ("segment_start_y", segment.segment_start_y),
            ];
            let is_issuer = start.map(|it| it.1) == [event.sx, event.sy]
                && event.src_device_id.is_none_or(|it| Some(it) == segment.device);
            let processor =
                if is_issuer { event.proc.as_deref().unwrap_or_default() } else { FABRIC };
            let (peer, noc) = (Peer::Core(self.core(receiver)?), noc(segment.noc.as_deref())?);
            let (core, operation) = (
                self.core(start)?,
                Operation::Transfer { direction: Direction::Write, peer, bytes, noc },
            );
            self.push(Some(core), processor, event.timestamp, operation)?;
        }
        Ok(())
    }

    /// One that moves data.
    fn core(&mut self, fields: [(&str, Option<i64>); 2]) -> Result<Core> {
        let core = core(fields)?;
        self.extent = [0, 1].map(|it| self.extent[it].max(u32::from(core[it]) + 1));
        Ok(core)
    }
}

fn core(fields: [(&str, Option<i64>); 2]) -> Result<Core> {
    let [x, y] = fields.map(|(name, value)| field(name, value, SIDE - 1));
    Ok([x? as u16, y? as u16])
}

fn size(value: Option<i64>) -> Result<u64> {
    field("num_bytes", value, MAX_TRANSFER_BYTES)
}

fn field(name: &str, value: Option<i64>, most: u64) -> Result<u64> {
    let value = value.ok_or_else(|| Error::new(format!("it moves data, and has no `{name}`")))?;
    let within = u64::try_from(value).ok().filter(|&value| value <= most);
    within.ok_or_else(|| Error::new(format!("`{name}` is {value}, not from 0 to {most}")))
}

fn noc(name: Option<&str>) -> Result<u8> {
    match name.unwrap_or_default().to_uppercase().as_str() {
        "" | "NOC_0" => Ok(0),
        "NOC_1" => Ok(1),
        other => {
            Err(Error::new(format!("`noc` is `{}`, not NOC_0 or NOC_1", shown(other.as_bytes()))))
        }
    }
}
