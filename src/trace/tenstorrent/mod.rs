//! Tenstorrent NoC traces: each processor's reads, writes and barriers, with the gaps between them.

mod chips;
mod events;
mod streams;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::Facts;
use super::input::Input;
use super::program::TracedProgram;
use super::reading::{Endpoints, Reading, Target};
use super::time::Factor;
use crate::base::error::{Error, Result};
use crate::base::{Cycle, TerminalId};
use crate::program::{Access, Action, ExecutionGraph, Rank, Step};
use crate::traffic::message::Message;
use streams::{BarrierPart, Core, Direction, Operation, Peer, State, Stream, Streams};

/// The grid of the profiler's first chip, on which cores are numbered where no netlist gives one.
const USUAL_GRID: [u32; 2] = [10, 12];
/// Over all the different rectangles.
const MAX_RECEIVERS: usize = 1 << 22;

/// Whether a text starts as an object or an array of them does.
pub fn is_json(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'['), Some(b'{' | b']') | None) | (Some(b'{'), _))
}

/// `window` is in cycles from the first event.
pub fn open(
    input: &Input,
    (target, endpoints): (&Target, Endpoints),
    reading: &Reading,
    window: Option<Range<Cycle>>,
    facts: &mut Facts,
) -> Result<TracedProgram> {
    let mut streams = Streams::new(reading.chip, facts);
    events::read(input, |event| streams.add(&event))?;
    streams.finish()?;
    let Streams { by_processor, earliest, extent, .. } = streams;
    let (earliest, window) = (earliest.unwrap_or(0), window.unwrap_or(0..Cycle::MAX));
    let mut builder = Builder {
        grid: Grid::new(extent, target, endpoints, reading.fold, facts)?,
        window: earliest.saturating_add(window.start)..earliest.saturating_add(window.end),
        speed: reading.speed.unwrap_or(Factor::new(1.0)),
        barriers_wait: !reading.ignore_dependencies,
        program: TracedProgram { is_timed: true, ..TracedProgram::default() },
        ranks: HashMap::new(),
        rectangles: HashMap::new(),
        receivers: 0,
    };
    for ((core, name), stream) in by_processor {
        builder.add(core, &name, stream)?;
    }
    Ok(builder.program)
}

/// One that has started.
#[derive(Clone, Copy)]
struct Barrier {
    wait: Step,
    /// Its end's place in the stream, if that is recorded.
    end: Option<usize>,
}

fn end_of_barrier(stream: &Stream, start: usize) -> Option<usize> {
    let next =
        (start + 1..stream.len()).find(|&it| matches!(stream[it].1, Operation::Barrier { .. }));
    next.filter(|&it| matches!(stream[it].1, Operation::Barrier { part: BarrierPart::End, .. }))
}

/// Makes each core a rank, and each processor's stream one node.
struct Builder {
    grid: Grid,
    /// In the trace's own time.
    window: Range<u64>,
    speed: Factor,
    barriers_wait: bool,
    program: TracedProgram,
    ranks: HashMap<Core, Rank>,
    rectangles: HashMap<[Core; 2], u16>,
    receivers: usize,
}

impl Builder {
    fn add(&mut self, core: Core, processor: &str, mut stream: Stream) -> Result<()> {
        stream.sort_by_key(|&(time, _)| time);
        let name = format!("{}-{} {processor}", core[0], core[1]).trim_end().to_owned();
        let moves_data =
            stream.iter().any(|(_, operation)| matches!(operation, Operation::Transfer { .. }));
        let steps =
            self.steps(&stream).map_err(|error| error.at(format_args!("processor {name}")))?;
        // A core that only computes counts towards the run's length, and needs no terminal.
        let rank = match self.rank(core) {
            Err(_) if !moves_data => self.new_rank(0),
            rank => rank?,
        };
        let graph = &mut self.program.graph;
        let processor = graph.processor(rank, &name);
        graph.add(processor, name, Action::Steps(steps.into()));
        Ok(())
    }

    fn steps(&mut self, stream: &Stream) -> Result<Vec<Step>> {
        let (mut steps, mut states, mut last) = (Vec::new(), [None; 2], 0);
        // By direction, whether a transfer has been issued that no barrier has waited for.
        let mut are_outstanding = [false; 2];
        let mut barrier: Option<Barrier> = None;
        for (place, &(time, operation)) in stream.iter().enumerate() {
            if let Operation::SetState { direction, state } = operation {
                states[direction as usize] = Some(state);
            }
            if !self.window.contains(&time) {
                continue;
            }
            let cycle = self.speed.divide(time - self.window.start)?;
            let gap = Some(cycle - std::mem::replace(&mut last, cycle)).filter(|&it| it > 0);
            // The time from a barrier's start to its end is the recorded wait.
            steps.extend(gap.filter(|_| barrier.is_none_or(|it| it.end.is_none())).map(Step::Work));
            steps.extend(barrier.take_if(|it| it.end <= Some(place)).map(|it| it.wait));
            match operation {
                Operation::Transfer { direction, peer, bytes, noc } => {
                    let (peer, bytes) = self.peer(peer, bytes, states[direction as usize])?;
                    let access = Access { peer, bytes, copy: noc };
                    are_outstanding[direction as usize] = self.barriers_wait;
                    steps.push(match direction {
                        Direction::Read => Step::Read(access),
                        Direction::Write => Step::Write(access),
                    });
                }
                Operation::Barrier {
                    reads,
                    writes,
                    part: BarrierPart::Start | BarrierPart::Whole,
                } if self.barriers_wait && (reads || writes) => {
                    let wait = Step::Complete { reads, writes };
                    barrier = Some(Barrier { wait, end: end_of_barrier(stream, place) });
                    are_outstanding = [are_outstanding[0] && !reads, are_outstanding[1] && !writes];
                }
                _ => {}
            }
        }
        steps.extend(barrier.map(|it| it.wait));
        let [reads, writes] = are_outstanding;
        steps.extend((reads || writes).then_some(Step::Complete { reads, writes }));
        Ok(steps)
    }

    /// The other end of a transfer, and its size.
    fn peer(&mut self, peer: Peer, bytes: u64, state: Option<State>) -> Result<(Rank, u64)> {
        Ok(match (peer, state) {
            (Peer::Core(core), _) => (self.rank(core)?, bytes),
            (Peer::Rectangle(corners), _) => (Message::group(self.rectangle(corners)?), bytes),
            (Peer::OfState, Some(state)) => {
                (self.rank(state.core)?, if state.bytes > 0 { state.bytes } else { bytes })
            }
            (Peer::OfState, None) => {
                return Err(Error::new("a `WITH_STATE` event follows no `SET_STATE`"));
            }
        })
    }

    fn rank(&mut self, core: Core) -> Result<Rank> {
        if !self.ranks.contains_key(&core) {
            let rank = self.new_rank(self.grid.terminal(core)?);
            self.ranks.insert(core, rank);
        }
        Ok(self.ranks[&core])
    }

    fn new_rank(&mut self, terminal: TerminalId) -> Rank {
        let TracedProgram { graph: ExecutionGraph { ranks, .. }, homes, .. } = &mut self.program;
        homes.push(terminal);
        *ranks += 1;
        *ranks - 1
    }

    fn rectangle(&mut self, corners @ [low, high]: [Core; 2]) -> Result<u16> {
        if let Some(&group) = self.rectangles.get(&corners) {
            return Ok(group);
        }
        let cores = (low[1]..=high[1]).cartesian_product(low[0]..=high[0]);
        self.receivers += cores.size_hint().0;
        let group =
            u16::try_from(self.rectangles.len()).ok().filter(|_| self.receivers <= MAX_RECEIVERS);
        let group = group.ok_or_else(|| {
            Error::new(format!("the multicasts are past the limit of 65536 rectangles or {MAX_RECEIVERS} cores in them"))
        })?;
        let members = cores.map(|(y, x)| self.rank([x, y])).collect::<Result<_>>()?;
        self.program.graph.multicasts.push(members);
        self.rectangles.insert(corners, group);
        Ok(group)
    }
}

/// Where the cores fall among the terminals.
struct Grid {
    sides: [u32; 2],
    folds: bool,
    endpoints: Endpoints,
}

impl Grid {
    fn new(
        extent: [u32; 2],
        target: &Target,
        endpoints: Endpoints,
        folds: bool,
        facts: &mut Facts,
    ) -> Result<Self> {
        let [width, height] = extent;
        let usual = [width.max(USUAL_GRID[0]), height.max(USUAL_GRID[1])];
        let sides = match target.dims.as_deref() {
            _ if endpoints.is_mapped() => usual,
            Some(&[x, y]) if folds || (x >= width && y >= height) => [x, y],
            Some(_) if folds => usual,
            Some(dims) => {
                return Err(Error::new(format!(
                    "the trace's cores need a 2-D grid of {width}x{height} terminals, not {}",
                    dims.iter().join("x")
                ))
                .remedy(format!("use a mesh or torus with `dims = {usual:?}`, or `--fold`")));
            }
            None => {
                let [x, y] = usual;
                facts.warnings.push(format!("without `--terminals`, the grid is taken as {x}x{y}"));
                usual
            }
        };
        Ok(Self { sides, folds, endpoints })
    }

    /// A station map lists a core as `X-Y`, or by its number.
    fn terminal(&self, core: Core) -> Result<TerminalId> {
        let ([x, y], [width, height]) = (core.map(u32::from), self.sides);
        let number = if self.folds { x % width + y % height * width } else { x + y * width };
        self.endpoints.place_named(&format!("{x}-{y}"), number.into())
    }
}
