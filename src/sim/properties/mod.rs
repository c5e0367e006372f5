//! What must hold in every network, tried on seeded random ones.

mod liveness;
pub mod netlists;
mod networks;

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Simulation;
use super::conformance::{Registers, Trial, skipping};
use super::engine::Layout;
use super::frame::{Frame, Watch};
use super::safety::Safety;
use crate::base::Cycle;
use crate::base::mask::ones;
use crate::netlist::{Design, Netlist};
use crate::switch::design::{Speedup, SwitchDesign};
use crate::topology::End;
use crate::traffic::message::Message;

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
    fn trial(&self) -> Trial {
        let design = Netlist::parse(&self.netlist).and_then(|netlist| netlist.check());
        let design = design.unwrap_or_else(|error| panic!("{error}\n{}", self.netlist));
        let terminals = design.terminals();
        let messages = self.messages.iter().map(|&(gap, source, destination, bytes)| {
            (gap, Message::new(source % terminals, destination % terminals, bytes))
        });
        Trial::new(design, messages)
    }
}

/// Each slot at the end of a link is free and known to be, claimed, full, or being reported free.
fn assert_credits_are_conserved(design: &Design, frame: &Frame) {
    let counts = Registers::of(frame).unwrap().counts;
    let count = |end, side, channel, cell| {
        let port = if let End::Switch(_, port) = end { port.to_string() } else { String::new() };
        let path = format!("{}.{side}{port}.vc{channel}.{cell}", design.graph.node_name(end));
        counts.get(&path).copied().unwrap_or(0)
    };
    for (id, link) in design.graph.links().iter().enumerate() {
        // A frame shows one item in each stage, and a synchroniser's can hold several.
        if design.link_plan(id).link.synchronizer_cycles > 0 {
            continue;
        }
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

fn assert_no_queue_overflows(trial: &Trial) {
    let step = |simulation: &mut Simulation, limit| {
        simulation.queues(|_, queue, held, depth| assert!(held <= depth, "{queue} overflows"));
        skipping(simulation, limit)
    };
    trial.run(Layout::Apart, step).unwrap();
}

fn assert_every_layout_gives_the_same(mut trial: Trial, regions: u32) {
    // Switches that are held to the rules stay apart.
    let designs = &mut Arc::make_mut(&mut trial.design).switch_designs;
    designs.iter_mut().for_each(|it| it.checks_rules = false);
    let deliveries = |layout| {
        let mut deliveries = Vec::new();
        let step = |simulation: &mut Simulation, limit| {
            skipping(simulation, limit)?;
            deliveries.extend(simulation.delivered().map(|it| format!("{it:?}")));
            Ok(())
        };
        trial.run(layout, step).unwrap();
        deliveries
    };
    let apart = deliveries(Layout::Apart);
    assert_eq!(apart, deliveries(Layout::Whole));
    assert_eq!(apart, deliveries(Layout::Split { regions }));
}

fn assert_a_lone_flit_never_waits(mut case: Case) {
    case.messages.truncate(8);
    case.messages.iter_mut().for_each(|message| (message.0, message.3) = (1000, 1));
    let trial = case.trial();
    let has_phases = |it: &SwitchDesign| !it.speedup.ticks.is_multiple_of(Speedup::CYCLES);
    let is_exact = !trial.design.switch_designs.iter().any(has_phases);
    for delivery in trial.run(Layout::Apart, skipping).unwrap().1.iter().filter(|_| is_exact) {
        let setup = trial.design.interface.setup_cycles;
        assert_eq!(delivery.latency(), setup + delivery.message_record.propagation);
    }
}

/// `PROPTEST_CASES` asks for more cases.
fn config() -> ProptestConfig {
    let (rng_seed, usual) = (RngSeed::Fixed(1), ProptestConfig::default());
    ProptestConfig { rng_seed, failure_persistence: None, max_shrink_iters: 0, ..usual }
}

proptest! {
    #![proptest_config(config())]

    /// One test, since drawing a valid netlist takes longer than checking most of these.
    #[test]
    fn every_kind_of_network_keeps_the_rules(case in cases(netlists::any_kind()), regions in 1..6u32) {
        let trial = case.trial();
        prop_assert!(Safety::of(&trial.design).unwrap().deadlock_free, "the proof finds a cycle");
        prop_assert_eq!(trial.check_flits_and_credits(), Ok(()));
        prop_assert_eq!(trial.check_order_of_ticks(), Ok(()));
        assert_no_queue_overflows(&trial);
        assert_every_layout_gives_the_same(trial, regions);
        assert_a_lone_flit_never_waits(case);
    }

    #[test]
    fn supervision_delivers_everything(case in cases(netlists::any_supervised())) {
        let trial = case.trial();
        prop_assert!(Safety::of(&trial.design).is_ok());
        trial.run(Layout::Apart, skipping).unwrap();
    }

    #[test]
    fn credits_are_conserved_on_every_link(case in cases(netlists::any_plain())) {
        let trial = case.trial();
        let mut watch = Watch::new(&trial.design, |_| true);
        trial.run(Layout::Apart, |simulation, limit| {
            simulation.skip_silence(limit);
            let frame = simulation.tick_framed(&mut watch);
            if frame.cycle.is_multiple_of(7) {
                assert_credits_are_conserved(&trial.design, &frame);
            }
            Ok(())
        }).unwrap();
    }
}
