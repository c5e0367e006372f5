//! The rules that every switch must keep, tried on a network of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::engine::Layout;
use super::frame::{Frame, Watch};
use super::{Delivery, Network, Simulation};
use crate::base::error::{Error, Result};
use crate::base::flit::Flit;
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, Vc};
use crate::component::describe::{Cell, Class, Name, Reader, Signal, Value};
use crate::netlist::Design;
use crate::switch::architecture::Bufferless;
use crate::topology::{End, LinkId};
use crate::traffic::message::Message;

/// No trial takes this long unless something is stuck.
const LONGEST_TRIAL: Cycle = 50_000;

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(Error::of_design(format!($($message)+)));
        }
    };
}

impl Design {
    /// The conformance kit. It sends seeded bursts of messages through the network, and checks that
    ///
    /// - no flit is lost, duplicated, misdelivered or reordered within its packet;
    /// - no queue overflows, no output takes two flits at once, and every credit comes back;
    /// - every register's value fits its width, and every link is described;
    /// - the order in which switches tick, and ticking idle ones, changes nothing.
    ///
    /// A small network, such as a 4x4 mesh, takes well under a second.
    pub fn check_conformance(&self) -> Result<()> {
        let mut random = Stream::new(self.run.seed, Purpose::Destinations, 0);
        let terminals = self.terminals();
        let fits = |&flits: &u64| self.check_fits(flits * u64::from(self.link.width)).is_ok();
        let longest = (1..=5).rev().find(fits).unwrap_or(1) * u64::from(self.link.width) / 8;
        // A trickle, a burst to everywhere, and a burst to one terminal.
        for (most_gap, destinations) in [(20, terminals), (1, terminals), (1, 1)] {
            let mut draw = |_| {
                let (gap, source) = (random.below(most_gap).into(), random.below(terminals));
                let (destination, bytes) =
                    (random.below(destinations), random.below(longest as u32 + 1));
                (gap, Message::new(source, destination, bytes.into()))
            };
            let trial = Trial::new(self.clone(), (0..(12 * terminals).min(400)).map(&mut draw));
            trial.check_flits_and_credits()?;
            trial.check_order_of_ticks()?;
        }
        Ok(())
    }
}

/// Some messages for a network, each with the gap before it.
pub(super) struct Trial {
    pub design: Arc<Design>,
    messages: Vec<(Cycle, Message)>,
}

impl Trial {
    pub fn new(mut design: Design, messages: impl Iterator<Item = (Cycle, Message)>) -> Self {
        design.switch_designs.iter_mut().for_each(|it| it.checks_rules = true);
        let tagged = |(tag, (gap, message)): (u64, _)| {
            (gap, Message { tag, class: tag as u8 % 4, value: Some(tag), ..message })
        };
        Self { design: design.into(), messages: (0..).zip(messages).map(tagged).collect() }
    }

    /// Offers the messages and calls `step` until each has arrived or been dropped, once. `step`
    /// may skip to the given cycle.
    pub fn run(
        &self,
        layout: Layout,
        mut step: impl FnMut(&mut Simulation, Cycle) -> Result<()>,
    ) -> Result<(Simulation, Vec<Delivery>)> {
        let mut simulation =
            Simulation::with_sources(self.design.clone(), Default::default(), layout);
        let (mut deliveries, mut ended) = (Vec::new(), Vec::new());
        let mut run_until = |simulation: &mut Simulation, limit, enough| {
            while simulation.now < limit && ended.len() < enough {
                let stepped = step(simulation, limit - 1);
                simulation.violation().and(stepped)?;
                deliveries.extend(simulation.terminals.message_records.deliveries());
                let delivered = simulation.delivered().map(|it| it.message);
                ended.extend(delivered.chain(simulation.lost()).map(|message| message.tag));
                require!(
                    simulation.find_deadlock().is_none(),
                    "nothing moves any more in cycle {}: a flit or a credit is lost, or the network deadlocks",
                    simulation.now
                );
            }
            Ok(())
        };
        for &(gap, message) in &self.messages {
            let due = simulation.now + gap;
            run_until(&mut simulation, due, usize::MAX)?;
            simulation.create(message)?;
        }
        let (count, limit) = (self.messages.len(), simulation.now + LONGEST_TRIAL);
        run_until(&mut simulation, limit, count)?;
        ended.sort_unstable();
        let endings = ended.len();
        require!(
            ended.into_iter().eq(0..count as u64),
            "{count} messages were sent, and {endings} ended"
        );
        let may_lose = self.design.switch_designs.iter().any(|it| it.drops())
            && self.design.interface.retry.is_none();
        let is_whole = deliveries.len() == count;
        require!(may_lose || is_whole, "a switch that does not declare it drops packets");
        deliveries.sort_by_key(|delivery: &Delivery| delivery.message().tag);
        Ok((simulation, deliveries))
    }

    pub fn check_flits_and_credits(&self) -> Result<()> {
        let design = &self.design;
        let (mut nothing, mut all) = (Watch::new(design, |_| false), Watch::new(design, |_| true));
        let mut progress = Progress::new();
        let (mut simulation, _) = self.run(Layout::Apart, |simulation, limit| {
            simulation.skip_silence(limit);
            let is_read = simulation.now.is_multiple_of(29);
            let frame = simulation.tick_framed(if is_read { &mut all } else { &mut nothing });
            check_order_of_flits(design, &frame, &mut progress)?;
            Registers::of(&frame).map(|_| ())
        })?;
        let is_refused_probe =
            |&(_, passed): &(u32, u32)| passed == 1 && design.bufferless().is_some();
        require!(progress.values().all(is_refused_probe), "a packet has ended without its tail");
        let settled = simulation.now + LONGEST_TRIAL;
        while simulation.now < settled {
            simulation.skip_silence(settled);
            simulation.step();
            simulation.violation()?;
        }
        let is_idle = simulation.network.is_asleep() && simulation.network.packets.len() == 0;
        require!(is_idle, "a switch is still busy after the last message");
        let at_reset = Registers::of(&Simulation::new(design.clone()).reset_frame(&all))?;
        let (described, links) = (at_reset.links, design.graph.links().len());
        require!(
            described == links,
            "{described} of {links} links are described: a switch has no part for its outputs"
        );
        for (path, count) in Registers::of(&simulation.tick_framed(&mut all))?.counts {
            let expected = at_reset.counts[&path];
            require!(
                count == expected,
                "{path} counts {count} after the last message, and {expected} at reset"
            );
        }
        Ok(())
    }

    pub fn check_order_of_ticks(&self) -> Result<()> {
        let (_, every_switch_in_reverse) = self.run(Layout::Apart, |simulation, _| {
            simulation.receive();
            let Network { regions, routing, packets, .. } = &mut simulation.network;
            for place in (0..regions[0].banks.len()).rev() {
                regions[0].tick_bank(place, simulation.now, &**routing, packets);
            }
            simulation.tick_terminals();
            simulation.end_cycle();
            Ok(())
        })?;
        let arrivals = |deliveries: Vec<Delivery>| {
            deliveries.into_iter().map(|it| (it.message().tag, it.message_record.ended))
        };
        require!(
            arrivals(self.run(Layout::Apart, skipping)?.1).eq(arrivals(every_switch_in_reverse)),
            "results change when idle switches tick too, in another order: a switch changes its state while no part is busy"
        );
        Ok(())
    }
}

pub(super) fn skipping(simulation: &mut Simulation, limit: Cycle) -> Result<()> {
    simulation.skip_silence(limit);
    simulation.step();
    Ok(())
}

/// For each VC of each link, the packet on it and how many of its flits have passed.
type Progress = BTreeMap<(LinkId, Vc), (u32, u32)>;

/// Each VC carries whole packets, one after another, with their flits in order.
fn check_order_of_flits(design: &Design, frame: &Frame, progress: &mut Progress) -> Result<()> {
    let probes = u32::from(matches!(design.bufferless(), Some(Bufferless::Circuit { .. })));
    for (id, link) in design.graph.links().iter().enumerate() {
        let Some((vc, flit)) = frame.flit(id, 0) else { continue };
        let (header, (_, message)) = (frame.header(flit), frame.message(flit));
        let (length, cycle, sender) =
            (header.length + probes, frame.cycle, design.graph.node_name(link.from));
        // Nothing follows a probe that was refused.
        let before = progress.remove(&(id, vc)).filter(|it| it.1 > probes || !flit.is_head());
        let (packet, passed) = before.unwrap_or((flit.packet(), 0));
        let is_next = flit == Flit::new(packet, passed, length);
        require!(is_next, "{sender} sends a flit out of order, in cycle {cycle}");
        if passed + 1 < length {
            progress.insert((id, vc), (packet, passed + 1));
        }
        let is_intact = header.class == message.class.min(design.last_class())
            && Some(header.value) == message.value;
        require!(is_intact, "{sender} sends a header that has changed, in cycle {cycle}");
        let is_astray =
            matches!(link.to, End::Terminal(terminal) if terminal != message.destination);
        require!(!is_astray, "{sender} sends a flit to the wrong terminal, in cycle {cycle}");
    }
    Ok(())
}

/// Reads every value in a description, as waveforms do.
#[derive(Default)]
pub(super) struct Registers {
    /// That of each FIFO and counter, by its path.
    pub counts: BTreeMap<String, u32>,
    links: usize,
    too_wide: Option<String>,
    open: Vec<(String, Class)>,
}

impl Registers {
    pub fn of(frame: &Frame) -> Result<Self> {
        let mut registers = Self::default();
        (0..frame.names().len()).for_each(|place| frame.describe(place, &mut registers));
        let Some(path) = registers.too_wide else { return Ok(registers) };
        Err(Error::of_design(format!("{path} does not fit its width, in cycle {}", frame.cycle)))
    }

    fn path(&self) -> String {
        itertools::join(self.open.iter().map(|it| &it.0), ".")
    }
}

impl Reader for Registers {
    fn enter(&mut self, name: Name, cell: Cell) -> bool {
        self.links += usize::from(matches!(cell.appearance.class, Class::Link { .. }));
        self.open.push((name.to_string(), cell.appearance.class));
        true
    }

    fn leave(&mut self, _: Cell) {
        self.open.pop();
    }

    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value) {
        let Value::Number(number) = value() else { return };
        if number.unbounded_shr(signal.width as u32) != 0 {
            self.too_wide = Some(format!("{}.{}", self.path(), signal.name));
        }
        if matches!(self.open.last(), Some((_, Class::Fifo { .. } | Class::Counter)))
            && signal.name.stem == "count"
        {
            self.counts.insert(self.path(), number as u32);
        }
    }
}
