//! What must hold in every network, tried on seeded random ones.

mod liveness;
pub mod netlists;
mod networks;

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::frame::{Frame, Watch};
use super::safety::Safety;
use super::{Delivery, Network, Simulation};
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::{Channel, Cycle};
use crate::component::describe::{Cell, Name, Reader, Signal, Value};
use crate::netlist::{Design, Netlist};
use crate::switch::design::{Speedup, SwitchDesign, Switching};
use crate::topology::{End, LinkId};
use crate::traffic::message::Message;

/// No case takes this long unless something is stuck.
const PATIENCE: Cycle = 50_000;

#[derive(Debug, Clone)]
struct Case {
    netlist: String,
    /// The gap before each message, its source, its destination and its bytes.
    messages: Vec<(Cycle, u32, u32, u64)>,
}

fn cases(netlists: impl Strategy<Value = String>) -> impl Strategy<Value = Case> {
    let gap = prop_oneof![30 => Just(0), 5 => 1..4u64, 1 => 50..100u64];
    let messages =
        prop::collection::vec((gap, any::<u32>(), any::<u32>(), 0..=netlists::MAX_BYTES), 1..80);
    (netlists, messages).prop_map(|(netlist, messages)| Case { netlist, messages })
}

impl Case {
    fn design(&self) -> Arc<Design> {
        let design = Netlist::parse(&self.netlist).and_then(|netlist| netlist.check());
        Arc::new(design.unwrap_or_else(|error| panic!("{error}\n{}", self.netlist)))
    }

    /// Offers the messages and calls `step` until each has arrived or been dropped, once. `step`
    /// may skip to the given cycle.
    fn run(&self, step: impl FnMut(&mut Simulation, Cycle)) -> (Simulation, Vec<Delivery>) {
        self.run_in(None, step)
    }

    fn run_in(
        &self,
        regions: Option<u32>,
        mut step: impl FnMut(&mut Simulation, Cycle),
    ) -> (Simulation, Vec<Delivery>) {
        let mut simulation = Simulation::with_sources(self.design(), Default::default(), regions);
        let terminals = simulation.design.terminals();
        let (mut deliveries, mut ended) = (Vec::new(), Vec::new());
        let mut run_until = |simulation: &mut Simulation, limit, enough| {
            while simulation.now < limit && ended.len() < enough {
                step(simulation, limit - 1);
                deliveries.extend(simulation.terminals.journeys.deliveries());
                let delivered = simulation.delivered().map(|journey| journey.message);
                ended.extend(delivered.chain(simulation.dropped()).map(|message| message.tag));
                assert_eq!(simulation.find_deadlock(), None);
            }
        };
        for (tag, &(gap, source, destination, bytes)) in (0..).zip(&self.messages) {
            let due = simulation.now + gap;
            run_until(&mut simulation, due, usize::MAX);
            let message = Message::new(source % terminals, destination % terminals, bytes);
            let class = tag as u8 % 4;
            simulation.offer(Message { tag, class, value: Some(tag), ..message }).unwrap();
        }
        run_until(&mut simulation, PATIENCE, self.messages.len());
        ended.sort_unstable();
        assert!(ended.into_iter().eq(0..self.messages.len() as u64));
        let design = &simulation.design;
        let may_lose =
            design.bufferless() == Some(Switching::Drop) && design.interface.retry.is_none();
        assert!(may_lose || deliveries.len() == self.messages.len());
        deliveries.sort_by_key(|delivery: &Delivery| delivery.message().tag);
        (simulation, deliveries)
    }
}

/// Reads the count of every FIFO and credit counter out of a description.
#[derive(Default)]
struct Counts {
    path: Vec<String>,
    found: BTreeMap<String, u32>,
}

impl Counts {
    fn of(frame: &Frame) -> BTreeMap<String, u32> {
        let mut counts = Self::default();
        (0..frame.names().len()).for_each(|place| frame.describe(place, &mut counts));
        counts.found
    }
}

impl Reader for Counts {
    fn enter(&mut self, name: Name, cell: Cell) -> bool {
        let counts =
            matches!(cell, Cell::Fifo(_) | Cell::CreditCounter { .. } | Cell::Counter { .. });
        let wanted = self.path.is_empty() || cell == Cell::Group || counts;
        if wanted {
            self.path.push(name.to_string());
        }
        wanted
    }

    fn leave(&mut self) {
        self.path.pop();
    }

    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value) {
        if signal.name.stem == "count"
            && let Value::Number(count) = value()
        {
            self.found.insert(self.path.join("."), count as u32);
        }
    }
}

/// Each slot at the end of a link is free and known to be, claimed, full, or being reported free.
fn assert_credits_are_conserved(design: &Design, frame: &Frame) {
    let counts = Counts::of(frame);
    let count = |end, side, channel, cell| {
        let port = if let End::Switch(_, port) = end { port.to_string() } else { String::new() };
        let path = format!("{}.{side}{port}.vc{channel}.{cell}", design.graph.node_name(end));
        counts.get(&path).copied().unwrap_or(0)
    };
    for (id, link) in design.graph.links().iter().enumerate() {
        let plan = design.link_plan(id);
        // A terminal has no FIFO to count the flit that has just arrived.
        let ages = 1..plan.flit_delay() + u32::from(matches!(link.to, End::Terminal(_)));
        let flits = ages.filter_map(|age| Some(frame.flit(id, age as usize)?.0.into()));
        let credits = (1..plan.credit_delay()).flat_map(|age| ones(frame.credit(id, age as usize)));
        let in_flight: Vec<usize> = flits.chain(credits).collect();
        for channel in 0..plan.link.channels {
            let moving = in_flight.iter().filter(|&&it| it == usize::from(channel)).count() as u32;
            let standing =
                count(link.from, "out", channel, "credits") + count(link.to, "in", channel, "fifo");
            assert_eq!(moving + standing, plan.credits, "{link:?}, channel {channel}");
        }
    }
}

/// Asks for every value in a description, as waveforms do.
struct Everything;

impl Reader for Everything {
    fn enter(&mut self, _: Name, _: Cell) -> bool {
        true
    }

    fn leave(&mut self) {}

    fn signal(&mut self, signal: Signal, value: &dyn Fn() -> Value) {
        if let Value::Number(number) = value() {
            assert!(
                number.unbounded_shr(signal.width as u32) == 0,
                "{number} overflows {signal:?}"
            );
        }
    }
}

/// For each channel of each link, the packet on it and how many of its flits have passed.
type Progress = BTreeMap<(LinkId, Channel), (u32, u32)>;

/// Each channel carries whole packets, one after another, with their flits in order.
fn assert_flits_keep_their_order(design: &Design, frame: &Frame, progress: &mut Progress) {
    let probes = u32::from(matches!(design.bufferless(), Some(Switching::Circuit { .. })));
    for (id, link) in design.graph.links().iter().enumerate() {
        let Some((channel, flit)) = frame.flit(id, 0) else { continue };
        let (header, (_, message)) = (frame.header(flit), frame.message(flit));
        let length = header.length + probes;
        // Nothing follows a probe that was refused.
        let before = progress.remove(&(id, channel)).filter(|it| it.1 > probes || !flit.is_head());
        let (packet, passed) = before.unwrap_or((flit.packet(), 0));
        assert_eq!(flit, Flit::new(packet, passed, length));
        if passed + 1 < length {
            progress.insert((id, channel), (packet, passed + 1));
        }
        assert_eq!(header.class, message.class.min(design.last_class()));
        assert_eq!(Some(header.value), message.value);
        if let End::Terminal(terminal) = link.to {
            assert_eq!(terminal, message.destination);
        }
    }
}

fn skipping(simulation: &mut Simulation, limit: Cycle) {
    simulation.skip_silence(limit);
    simulation.tick();
}

/// `PROPTEST_CASES` asks for more cases.
fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig {
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_proof_finds_no_circle(case in cases(netlists::any_kind())) {
        prop_assert!(Safety::of(&case.design()).unwrap().deadlock_free);
    }

    #[test]
    fn supervision_delivers_everything(case in cases(netlists::any_supervised())) {
        prop_assert!(Safety::of(&case.design()).is_ok());
        case.run(skipping);
    }

    #[test]
    fn credits_are_conserved_on_every_link(case in cases(netlists::any_plain())) {
        let design = case.design();
        let mut watch = Watch::new(&design, |_| true);
        case.run(|simulation, limit| {
            simulation.skip_silence(limit);
            let frame = simulation.tick_framed(&mut watch);
            if frame.cycle.is_multiple_of(7) {
                assert_credits_are_conserved(&design, &frame);
            }
        });
    }

    #[test]
    fn no_flit_or_credit_is_lost_duplicated_or_reordered(case in cases(netlists::any_kind())) {
        let design = case.design();
        let (mut nothing, mut all) = (Watch::new(&design, |_| false), Watch::new(&design, |_| true));
        let mut progress = Progress::new();
        let (mut simulation, _) = case.run(|simulation, limit| {
            simulation.skip_silence(limit);
            let is_read = simulation.now.is_multiple_of(29);
            let frame = simulation.tick_framed(if is_read { &mut all } else { &mut nothing });
            assert_flits_keep_their_order(&design, &frame, &mut progress);
            (0..frame.names().len()).for_each(|place| frame.describe(place, &mut Everything));
            simulation.queues(|_, queue, held, depth| assert!(held <= depth, "{queue} overflows"));
        });
        prop_assert!(progress.values().all(|&(_, passed)| passed == 1 && design.bufferless().is_some()));
        (0..100).for_each(|_| _ = simulation.tick());
        prop_assert!(simulation.network.is_asleep() && simulation.network.packets.len() == 0);
        let at_reset = Counts::of(&Simulation::new(design.clone()).reset_frame(&all));
        prop_assert_eq!(Counts::of(&simulation.tick_framed(&mut all)), at_reset);
    }

    #[test]
    fn neither_the_order_of_ticks_nor_skipping_idle_ones_matters(case in cases(netlists::any_kind())) {
        let (_, plodding) = case.run(|simulation, _| {
            simulation.receive();
            let Network { regions, routing, packets, .. } = &mut simulation.network;
            regions[0].tick_all_in_reverse(simulation.now, &**routing, packets);
            simulation.tick_terminals();
            simulation.end_cycle();
        });
        let arrivals = |deliveries: Vec<Delivery>| -> Vec<_> {
            deliveries.into_iter().map(|it| (it.message().tag, it.journey.ended)).collect()
        };
        prop_assert_eq!(arrivals(case.run(skipping).1), arrivals(plodding));
    }

    #[test]
    fn regions_give_what_one_does(case in cases(netlists::any_kind()), regions in 1..6u32) {
        let story = |regions| {
            let mut story = Vec::new();
            case.run_in(regions, |simulation, limit| {
                skipping(simulation, limit);
                story.extend(simulation.delivered().map(|it| format!("{it:?}")));
            });
            story
        };
        prop_assert_eq!(story(None), story(Some(regions)));
    }

    #[test]
    fn a_lone_flit_never_waits(mut case in cases(netlists::any_kind())) {
        case.messages.truncate(8);
        case.messages.iter_mut().for_each(|message| (message.0, message.3) = (1000, 1));
        let design = case.design();
        let has_phases = |it: &SwitchDesign| !it.speedup.ticks.is_multiple_of(Speedup::CYCLES);
        for delivery in case.run(skipping).1.iter().filter(|_| !design.switch_designs.iter().any(has_phases)) {
            prop_assert_eq!(delivery.latency(), design.interface.setup_cycles + delivery.journey.propagation);
        }
    }
}
