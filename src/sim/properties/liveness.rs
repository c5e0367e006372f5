//! The proof and the deadlock detectors, held to each other over all features.

use std::ops::ControlFlow;

use proptest::prelude::*;

use super::{config, netlists};
use crate::netlist::Netlist;
use crate::sim::results::Verdict;
use crate::sim::safety::Safety;
use crate::sim::{Progress, Run};

/// Reports of progress, each after 65,536 ticks of switches, that no batch here needs.
const MOST_REPORTS: u32 = 200;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_batch_ends_and_what_is_proved_never_deadlocks(netlist in netlists::any_with_a_batch()) {
        let design = Netlist::parse(&netlist).unwrap().check().unwrap();
        let safety = Safety::of(&design).unwrap();
        let mut reports = 0;
        let mut give_up = |_: Progress| {
            reports += 1;
            if reports > MOST_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let results = Run::new(design).on_progress(&mut give_up).simulate().unwrap();
        prop_assert!(!results.interrupted, "it does not end:\n{netlist}");
        if results.deadlock {
            prop_assert!(!safety.deadlock_free, "it was proved:\n{netlist}");
            prop_assert!(!results.waiting_channels.is_empty(), "nothing is named:\n{netlist}");
        } else {
            let messages = &results.messages;
            prop_assert_eq!(results.verdict, Verdict::Steady);
            prop_assert_eq!(messages.delivered + messages.dropped, messages.created, "{}", netlist);
        }
    }
}
