//! What must hold in every network, tried on seeded random ones.

mod netlists;

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::frame::{Frame, Watch};
use super::{Delivery, Simulation};
use crate::base::flit::Flit;
use crate::base::{Channel, Cycle};
use crate::component::describe::{Cell, Name, Reader, Signal, Value};
use crate::netlist::{Design, Netlist};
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

fn cases() -> impl Strategy<Value = Case> {
    let gap = prop_oneof![30 => Just(0), 5 => 1..4u64, 1 => 50..100u64];
    let messages =
        prop::collection::vec((gap, any::<u32>(), any::<u32>(), 0..=netlists::MAX_BYTES), 1..80);
    (netlists::any_netlist(), messages).prop_map(|(netlist, messages)| Case { netlist, messages })
}

impl Case {
    fn design(&self) -> Arc<Design> {
        let design = Netlist::parse(&self.netlist).and_then(|netlist| netlist.check());
        Arc::new(design.unwrap_or_else(|error| panic!("{error}\n{}", self.netlist)))
    }

    /// Offers the messages and calls `step` until all have arrived. It may skip to the given cycle.
    fn deliveries(&self, mut step: impl FnMut(&mut Simulation, Cycle)) -> Vec<Delivery> {
        let mut simulation = Simulation::new(self.design());
        let terminals = simulation.design.terminals();
        let mut deliveries = Vec::new();
        let mut run_until = |simulation: &mut Simulation, limit, enough| {
            while simulation.now < limit && deliveries.len() < enough {
                step(simulation, limit - 1);
                deliveries.extend(simulation.deliveries());
                assert_eq!(simulation.find_deadlock(), None);
            }
        };
        for (tag, &(gap, source, destination, bytes)) in (0..).zip(&self.messages) {
            let due = simulation.now + gap;
            run_until(&mut simulation, due, usize::MAX);
            let message = Message::new(source % terminals, destination % terminals, bytes);
            simulation
                .offer(Message { tag, class: tag as u8, value: Some(tag), ..message })
                .unwrap();
        }
        run_until(&mut simulation, PATIENCE, self.messages.len());
        deliveries.sort_by_key(|delivery: &Delivery| delivery.message().tag);
        assert!(deliveries.iter().map(|it| it.message().tag).eq(0..self.messages.len() as u64));
        deliveries
    }
}

/// Reads the count of every FIFO and credit counter out of a description.
#[derive(Default)]
struct Counts {
    path: Vec<String>,
    found: BTreeMap<String, u32>,
}

impl Reader for Counts {
    fn enter(&mut self, name: Name, cell: Cell) -> bool {
        let on_the_way = self.path.is_empty() || ["in", "out", "vc"].contains(&name.stem);
        let wanted = on_the_way || matches!(cell, Cell::Fifo { .. } | Cell::CreditCounter { .. });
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
    let mut counts = Counts::default();
    (0..frame.names().len()).for_each(|place| frame.describe(place, &mut counts));
    let count = |end, side, channel, cell| {
        let port = if let End::Switch(_, port) = end { port.to_string() } else { String::new() };
        let path = format!("{}.{side}{port}.vc{channel}.{cell}", design.graph.node_name(end));
        counts.found.get(&path).copied().unwrap_or(0)
    };
    for (id, link) in design.graph.links().iter().enumerate() {
        let plan = design.link_plan(id);
        // A terminal has no FIFO to count the flit that has just arrived.
        let ages = 1..plan.flit_delay() + u32::from(matches!(link.to, End::Terminal(_)));
        let flits = ages.filter_map(|age| Some(frame.flit(id, age as usize)?.0));
        let credits = (1..plan.credit_delay()).filter_map(|age| frame.credit(id, age as usize));
        let in_flight: Vec<Channel> = flits.chain(credits).collect();
        for channel in 0..plan.link.channels {
            let moving = in_flight.iter().filter(|&&it| it == channel).count() as u32;
            let standing =
                count(link.from, "out", channel, "credits") + count(link.to, "in", channel, "fifo");
            assert_eq!(moving + standing, plan.credits, "{link:?}, channel {channel}");
        }
    }
}

/// For each channel of each link, the packet on it and how many of its flits have passed.
type Progress = BTreeMap<(LinkId, Channel), (u64, u32)>;

/// Each channel carries whole packets, one after another, with their flits in order.
fn assert_flits_keep_their_order(design: &Design, frame: &Frame, progress: &mut Progress) {
    for (id, link) in design.graph.links().iter().enumerate() {
        let Some((channel, flit)) = frame.flit(id, 0) else { continue };
        let (number, message) = frame.message(flit);
        let length = Message::flits_in(message.bits, design.link.width);
        let (owner, passed) = progress.remove(&(id, channel)).unwrap_or((number, 0));
        assert_eq!((number, flit), (owner, Flit::new(flit.packet(), passed, length)));
        if passed + 1 < length {
            progress.insert((id, channel), (owner, passed + 1));
        }
        let header = frame.header(flit);
        assert_eq!((header.class, header.value), (message.class, message.value));
        if let End::Terminal(terminal) = link.to {
            assert_eq!(terminal, message.destination);
        }
    }
}

fn arrivals(deliveries: Vec<Delivery>) -> Vec<Cycle> {
    deliveries.into_iter().map(|delivery| delivery.arrived).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_flit_or_credit_is_lost_duplicated_or_reordered(case in cases()) {
        let design = case.design();
        let (mut watch, mut progress) = (Watch::new(&design, |_| true), Progress::new());
        case.deliveries(|simulation, limit| {
            simulation.skip_silence(limit);
            let frame = simulation.tick_framed(&mut watch);
            assert_flits_keep_their_order(&design, &frame, &mut progress);
            if frame.cycle.is_multiple_of(7) {
                assert_credits_are_conserved(&design, &frame);
            }
        });
        prop_assert!(progress.is_empty());
    }

    #[test]
    fn neither_the_order_of_ticks_nor_skipping_idle_ones_matters(case in cases()) {
        let usual = case.deliveries(|simulation, limit| {
            simulation.skip_silence(limit);
            simulation.tick();
        });
        let plodding = case.deliveries(|simulation, _| {
            simulation.receive();
            simulation.network.tick_all_in_reverse(simulation.now);
            simulation.tick_terminals();
            simulation.now += 1;
        });
        prop_assert_eq!(arrivals(usual), arrivals(plodding));
    }

    #[test]
    fn a_lone_flit_never_waits(mut case in cases()) {
        case.messages.truncate(8);
        case.messages.iter_mut().for_each(|message| (message.0, message.3) = (1000, 1));
        let setup = case.design().interface.setup_cycles;
        for delivery in case.deliveries(|simulation, limit| {
            simulation.skip_silence(limit);
            simulation.tick();
        }) {
            prop_assert_eq!(delivery.latency(), setup + delivery.propagation);
        }
    }
}
