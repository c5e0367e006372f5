//! The two phases of a switch, and the clock that runs them.

use std::fmt::Debug;

use super::computing::Admission;
use super::lookup::Lookup;
use super::queue::{Obstacles, Queue};
use super::rules::{RuleCheck, Violation};
use super::structure::Structure;
use super::unit::InputUnits;
use super::view::View;
use super::wires::Wires;
use crate::base::flit::Flit;
use crate::base::{Cycle, Port, Vc};
use crate::component::describe::{Name, Reader};
use crate::component::link::Arrival;

/// The behaviour of a switch: `evaluate` decides, and `commit` only writes.
pub trait Logic: Structure + Debug + Clone + Send + Sync + 'static {
    /// The next values of the switch's own registers, or `()` if it has only units.
    type Next;

    /// The combinational logic of one cycle. [`Wires::ready`] marks the input queues that hold a flit.
    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Self::Next;

    /// The clock edge of its own registers. The units take theirs from the wires.
    fn commit(&mut self, _next: Self::Next, _wires: &Wires) {}

    /// Gives each queue that cannot move until one of some others does, so that a deadlock's cycle
    /// can be named. Without it, a deadlock is found only when nothing has moved for a while.
    fn obstacles(&self, _view: &View, _stalled: &mut dyn FnMut(Queue, Obstacles)) {}
}

/// A switch of any architecture, at reset.
#[derive(Debug)]
pub struct Switch(pub(crate) Box<dyn Clocked>);

impl Switch {
    /// Puts some logic on the network's clock.
    pub fn new(logic: impl Logic) -> Self {
        Self(Box::new(TwoPhase { logic, rules: None }))
    }
}

/// What the engine asks of a switch, and of the stages round one.
pub(crate) trait Clocked: Debug + Send + Sync + dyn_clone::DynClone {
    fn inputs(&self) -> &InputUnits;

    /// The last edge of each link writes its flit into the input's queue.
    fn receive_flits(&mut self, flits: &[Arrival<Flit>]);

    /// The last edge of the links' backward wires, at the start of cycle `now`.
    fn receive_credits(&mut self, credits: &[Arrival<()>], now: Cycle);

    /// Follows a cycle's arrivals, in a switch that must read their headers before it queues them.
    fn admit(&mut self, _admission: &mut Admission) {}

    /// Drives the wires of its core, and changes nothing.
    fn evaluate(&self, lookup: Lookup, wires: &mut Wires);

    /// Both phases of one cycle. Leaves what it sends in the wires, and says whether it is still busy.
    fn tick(&mut self, lookup: Lookup, wires: &mut Wires) -> bool;

    /// Whether a tick would change anything.
    fn is_busy(&self) -> bool;

    /// The flits in an input's queue for which their sender has no credit yet.
    fn slots_in_use(&self, input: Port, vc: Vc) -> u32 {
        self.inputs().queued(input, vc)
    }

    /// The flits from an input that have bypassed its buffer since reset.
    fn bypassed(&self, _input: Port) -> u64 {
        0
    }

    /// Gives each queue that holds a flit, and how many.
    fn queues(&self, visit: &mut dyn FnMut(Queue, u32));

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles));

    /// The contents of the switch's instance, with the links that it drives.
    fn describe(&self, reader: &mut dyn Reader, view: &View);

    /// Holds a core to the rules from now on.
    fn check_rules(&mut self, _rules: RuleCheck) {}
}

dyn_clone::clone_trait_object!(Clocked);

#[derive(Debug, Clone)]
struct TwoPhase<L> {
    logic: L,
    rules: Option<Box<RuleCheck>>,
}

impl<L: Logic> TwoPhase<L> {
    #[inline(always)]
    fn settle(&self, lookup: Lookup, wires: &mut Wires) -> L::Next {
        wires.begin(lookup.now);
        if self.rules.is_some() {
            wires.heads.begin_checks();
            wires.flits.begin_checks();
        }
        self.logic.inputs().find_ready(lookup, wires);
        let next = self.logic.evaluate(lookup, wires);
        self.logic.inputs().return_credits(&mut wires.transfers);
        next
    }

    fn misuse(&self) -> Option<Violation> {
        let mut first = None;
        self.logic.each_part(
            #[inline(always)]
            |stem, part| {
                let found = part.misuse().map(|rule| (Name { stem, index: part.misused() }, rule));
                first = first.or(found);
            },
        );
        first.map(|(name, rule)| Violation::of_part(name, rule))
    }
}

impl<L: Logic> Clocked for TwoPhase<L> {
    fn inputs(&self) -> &InputUnits {
        self.logic.inputs()
    }

    fn receive_flits(&mut self, flits: &[Arrival<Flit>]) {
        let inputs = self.logic.inputs_mut();
        flits.iter().for_each(|flit| inputs.receive(flit.port, flit.vc, flit.item));
    }

    fn receive_credits(&mut self, credits: &[Arrival<()>], now: Cycle) {
        if let Some(rules) = &mut self.rules {
            credits.iter().for_each(|credit| rules.receive_credit(credit.port, credit.vc));
        }
        for credit in credits {
            self.logic.each_part_mut(
                #[inline(always)]
                |part| part.receive_credit(credit.port, credit.vc, now),
            );
        }
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.settle(lookup, wires);
    }

    fn tick(&mut self, lookup: Lookup, wires: &mut Wires) -> bool {
        let next = self.settle(lookup, wires);
        if let Some(rules) = &mut self.rules
            && let Err(violation) = rules.check(self.logic.inputs(), wires)
        {
            wires.begin(lookup.now);
            wires.violation = Some(violation);
            return true;
        }
        self.logic.each_part_mut(
            #[inline(always)]
            |part| part.clock(wires),
        );
        self.logic.commit(next, wires);
        if self.rules.is_some() && wires.violation.is_none() {
            wires.violation = self.misuse();
        }
        self.is_busy()
    }

    #[inline]
    fn is_busy(&self) -> bool {
        let mut is_busy = false;
        self.logic.each_part(
            #[inline(always)]
            |_, part| is_busy |= part.is_busy(),
        );
        is_busy
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.logic.each_part(|_, part| part.queues(visit));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        self.logic.obstacles(view, stalled);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let mut wires = Wires::default();
        self.settle(view.lookup, &mut wires);
        let view = View { wires: &wires, ..*view };
        self.logic.each_part(|name, part| part.describe(reader, name.into(), &view));
    }

    fn check_rules(&mut self, rules: RuleCheck) {
        self.rules = Some(rules.into());
    }
}
