//! The output units. RTL: `flitwise_output_channels`.

use crate::base::mask::{low_bits, ones};
use crate::base::{Cycle, Port, Vc};
use crate::component::credit_counter::CreditCounter;
use crate::component::crossbar::Departure;
use crate::component::describe::{Cell, Name, Reader};
use crate::component::link::FlowControl;
use crate::component::pacer::{Pacer, Rate};
use crate::routing::Selection;
use crate::switch::architecture::Placed;
use crate::switch::ports::{LinkPlan, VcReallocation};
use crate::switch::queue::{Obstacle, Obstacles};
use crate::switch::stalls::Cause;
use crate::switch::structure::Part;
use crate::switch::view::View;
use crate::switch::wires::Wires;

/// The outputs of a switch that keeps no state for them: only their pins, and the links that they drive.
#[derive(Debug, Clone, Copy)]
pub struct OutputPorts;

impl Part for OutputPorts {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        view.describe_outputs(reader, |_, _| ());
    }
}

/// For each VC of each output: whether a packet holds it, and its credits.
#[derive(Debug, Clone)]
pub struct OutputUnits {
    /// By output, a bit for each VC.
    free: Box<[u64]>,
    credits: Box<[CreditCounter]>,
    /// By output, or empty if a credit is all that any flit needs.
    states: Box<[FlowState]>,
    /// By output, the slots of each VC beyond it, or empty unless the routing weighs queues.
    capacities: Box<[u32]>,
    channels: u8,
}

/// The flow-control state that an output has besides its VCs' credit counters.
#[derive(Debug, Clone, Copy)]
struct FlowState {
    backpressure: Backpressure,
    capacity: u32,
    reallocation: VcReallocation,
    pacer: Pacer,
}

/// How an output learns of room at its far end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Backpressure {
    Credits,
    /// The last `shared` of a VC's credits each need a slot of the pool too.
    Pool {
        shared: u32,
        unused: u32,
    },
    /// The VCs that were told to stop in a cycle.
    Stop {
        cycle: Cycle,
        channels: u64,
    },
    Open,
}

impl FlowState {
    fn new(plan: &LinkPlan) -> Self {
        let backpressure = match (plan.link.flow, plan.shared) {
            (FlowControl::Credits, 0) => Backpressure::Credits,
            (FlowControl::Credits, shared) => Backpressure::Pool { shared, unused: plan.pool },
            (FlowControl::Stop, _) => Backpressure::Stop { cycle: 0, channels: 0 },
            (FlowControl::Handshake | FlowControl::None, _) => Backpressure::Open,
        };
        let pacer = Pacer::new(plan.link.rate, plan.turnaround);
        Self { backpressure, capacity: plan.credits, reallocation: plan.reallocation, pacer }
    }

    fn is_needed(plan: &LinkPlan) -> bool {
        let usual = (Backpressure::Credits, VcReallocation::Flit, Rate::FULL, 0);
        (Self::new(plan).backpressure, plan.reallocation, plan.link.rate, plan.turnaround) != usual
    }
}

impl OutputUnits {
    /// Those of a switch's crossbar, which lead to its links or to its output buffers.
    pub fn new(Placed { design, ports, .. }: Placed) -> Self {
        let outputs = design.crossbar_outputs(ports);
        let mut units = Self::of_links(&outputs, design.channels());
        if matches!(design.selection, Selection::ShortestQueue { .. }) {
            units.capacities = outputs.iter().map(|plan| plan.credits).collect();
        }
        units
    }

    pub(crate) fn of_links(outputs: &[LinkPlan], channels: u8) -> Self {
        let counter =
            |index: usize| CreditCounter::new(outputs[index / usize::from(channels)].credits);
        let has_states = Self::need_flow_states(outputs);
        Self {
            free: outputs.iter().map(|plan| low_bits(plan.link.channels)).collect(),
            credits: (0..outputs.len() * usize::from(channels)).map(counter).collect(),
            states: outputs.iter().filter(|_| has_states).map(FlowState::new).collect(),
            capacities: Box::default(),
            channels,
        }
    }

    pub(crate) fn need_flow_states(outputs: &[LinkPlan]) -> bool {
        outputs.iter().any(FlowState::is_needed)
    }

    /// Whether a credit is all that any flit needs.
    #[inline]
    pub fn need_only_credits(&self) -> bool {
        self.states.is_empty() && self.capacities.is_empty()
    }

    #[inline(always)]
    fn state(&self, output: Port) -> Option<&FlowState> {
        self.states.get(usize::from(output))
    }

    /// Numbers the VCs of all outputs.
    #[inline]
    pub fn index(&self, output: Port, channel: Vc) -> usize {
        usize::from(output) * usize::from(self.channels) + usize::from(channel)
    }

    /// The VCs of an output that no packet holds, as a mask.
    #[inline]
    pub fn free(&self, output: Port) -> u64 {
        self.free[usize::from(output)]
    }

    #[inline(always)]
    fn credits(&self, output: Port, channel: Vc) -> CreditCounter {
        self.credits[self.index(output, channel)]
    }

    /// The credits that an output's VCs have spent, where the routing weighs queues.
    #[inline]
    pub(crate) fn claimed(&self, output: Port) -> u64 {
        let capacity = self.capacities[usize::from(output)];
        let credits = &self.credits[self.index(output, 0)..][..self.channels.into()];
        credits.iter().map(|it| u64::from(capacity - it.count())).sum()
    }

    /// The slots that a VC has free, without those of a pool.
    pub(crate) fn own_room(&self, output: Port, channel: Vc) -> u32 {
        let shared = match self.state(output) {
            Some(&FlowState { backpressure: Backpressure::Pool { shared, .. }, .. }) => shared,
            _ => 0,
        };
        self.credits(output, channel).count().saturating_sub(shared)
    }

    /// Those of some VCs that the reallocation policy lets a packet of some `length` take.
    #[inline(always)]
    pub fn with_room(&self, output: Port, channels: u64, length: impl FnOnce() -> u32) -> u64 {
        let needed = match self.state(output) {
            None | Some(FlowState { reallocation: VcReallocation::Flit, .. }) => return channels,
            Some(FlowState { reallocation: VcReallocation::Packet, capacity, .. }) => {
                length().min(*capacity)
            }
            Some(FlowState { reallocation: VcReallocation::Empty, capacity, .. }) => *capacity,
        };
        let has_room = |channel| self.credits(output, channel as Vc).count() >= needed;
        ones(channels).fold(0, |mask, channel| mask | u64::from(has_room(channel)) << channel)
    }

    #[inline(always)]
    fn has_room(&self, output: Port, channel: Vc, now: Cycle) -> bool {
        let credits = self.credits(output, channel);
        match self.state(output).map(|state| &state.backpressure) {
            None | Some(Backpressure::Credits) => credits.count() > 0,
            Some(&Backpressure::Pool { shared, unused }) => {
                credits.count() > if unused > 0 { 0 } else { shared }
            }
            Some(&Backpressure::Stop { cycle, channels }) => {
                cycle != now || channels >> channel & 1 == 0
            }
            Some(Backpressure::Open) => true,
        }
    }

    /// Whether an output VC can take a flit in cycle `now`.
    #[inline(always)]
    pub fn can_send(&self, output: Port, channel: Vc, now: Cycle) -> bool {
        match self.state(output) {
            None => self.credits(output, channel).count() > 0,
            Some(state) => state.pacer.is_ready(now) && self.has_room(output, channel, now),
        }
    }

    /// The clock edge at which a packet takes a VC.
    #[inline]
    fn claim(&mut self, output: Port, channel: Vc) {
        self.free[usize::from(output)] &= !(1 << channel);
    }

    /// The clock edge at which a packet gives up an output VC before its tail.
    pub fn release(&mut self, output: Port, channel: Vc) {
        self.free[usize::from(output)] |= 1 << channel;
    }

    /// The clock edge at which a flit is granted a VC. A tail gives the VC up.
    #[inline(always)]
    pub(crate) fn spend(&mut self, output: Port, channel: Vc, is_tail: bool, now: Cycle) {
        self.free[usize::from(output)] |= u64::from(is_tail) << channel;
        let index = self.index(output, channel);
        let credits = &mut self.credits[index];
        let Some(state) = self.states.get_mut(usize::from(output)) else {
            return credits.spend(1);
        };
        state.pacer.send(now, is_tail);
        match &mut state.backpressure {
            Backpressure::Credits => credits.spend(1),
            Backpressure::Pool { shared, unused } => {
                *unused -= u32::from(credits.count() <= *shared);
                credits.spend(1);
            }
            Backpressure::Stop { .. } | Backpressure::Open => {}
        }
    }

    /// The same for each of some flits.
    #[inline(never)]
    pub(crate) fn clock_departures(&mut self, departures: &[Departure], now: Cycle) {
        departures.iter().for_each(|it| self.spend(it.output, it.vc, it.flit.is_tail(), now));
    }

    /// The clock edge before cycle `now`, at which the backward wires name a VC.
    #[inline(always)]
    pub(crate) fn receive(&mut self, output: Port, channel: Vc, now: Cycle) {
        let index = self.index(output, channel);
        let credits = &mut self.credits[index];
        let Some(state) = self.states.get_mut(usize::from(output)) else {
            return credits.refund();
        };
        match &mut state.backpressure {
            Backpressure::Credits => credits.refund(),
            Backpressure::Pool { shared, unused } => {
                credits.refund();
                *unused += u32::from(credits.count() <= *shared);
            }
            Backpressure::Stop { cycle, channels } => {
                *channels = if *cycle == now { *channels } else { 0 } | 1 << channel;
                *cycle = now;
            }
            Backpressure::Open => {}
        }
    }

    /// Why a flit that holds its VC did not go.
    #[inline(always)]
    pub fn why_not_sent(&self, output: Port, channel: Vc, now: Cycle) -> Cause {
        if self.has_room(output, channel, now) { Cause::LostArbitration } else { Cause::NoCredit }
    }

    /// Why a head got none of the VCs that its route allows.
    #[inline]
    pub fn why_not_taken(&self, output: Port, allowed: u64, length: u32, now: Cycle) -> Cause {
        let free = allowed & self.free(output);
        match ones(self.with_room(output, free, || length)).next() {
            Some(channel) => self.why_not_sent(output, channel as Vc, now),
            None if free == 0 => Cause::NoChannel,
            None => Cause::NoCredit,
        }
    }

    /// The queues of which one must move before a VC has more room.
    pub fn beyond(&self, output: Port, channel: Vc, plan: &LinkPlan) -> Obstacles {
        let claimed = |channel| plan.credits - self.credits(output, channel).count();
        let in_pool = |other: &Vc| claimed(*other) + plan.shared > plan.credits;
        // A VC that is at its cap gains nothing from the others.
        let may_grow = plan.shared == plan.pool || claimed(channel) < plan.credits;
        let helps = |other: &Vc| *other == channel || (may_grow && in_pool(other));
        let channels = (0..plan.link.channels).filter(helps);
        channels
            .map(|channel| Obstacle::Beyond { output, channel, claimed: claimed(channel) })
            .collect()
    }

    /// Those, if it may have no room for a flit. Only the link can tell whether a stop will last.
    pub fn beyond_if_full(&self, output: Port, channel: Vc, plan: &LinkPlan) -> Option<Obstacles> {
        let may_be_full = plan.link.flow == FlowControl::Stop || !self.has_room(output, channel, 0);
        may_be_full.then(|| self.beyond(output, channel, plan))
    }

    fn describe_output(&self, reader: &mut dyn Reader, output: Port, plan: &LinkPlan, now: Cycle) {
        self.describe_link(reader, output, plan, now);
        if matches!(plan.link.flow, FlowControl::Handshake | FlowControl::None) {
            return self.describe_holding(reader, output, 0);
        }
        for channel in 0..plan.link.channels {
            reader.instance(("vc", usize::from(channel)), Cell::GROUP, |reader| {
                self.describe_holding(reader, output, channel);
                self.describe_room(reader, (output, channel), plan, now);
            });
        }
    }

    /// What the VCs of an output have in common.
    pub(crate) fn describe_link(
        &self,
        reader: &mut dyn Reader,
        output: Port,
        plan: &LinkPlan,
        now: Cycle,
    ) {
        let Some(FlowState { pacer, backpressure, .. }) = self.state(output) else { return };
        pacer.describe(reader, now);
        if let Backpressure::Pool { unused, .. } = *backpressure {
            CreditCounter::new(unused).describe(reader, plan.pool);
        }
    }

    /// Describes whether a packet holds an output VC, as the register `held`.
    pub fn describe_holding(&self, reader: &mut dyn Reader, output: Port, channel: Vc) {
        reader.register("held", 1u32, || (self.free(output) >> channel & 1 == 0).into());
    }

    pub(crate) fn describe_room(
        &self,
        reader: &mut dyn Reader,
        (output, channel): (Port, Vc),
        plan: &LinkPlan,
        now: Cycle,
    ) {
        let stopped = || (!self.has_room(output, channel, now)).into();
        match plan.link.flow {
            FlowControl::Credits => self.credits(output, channel).describe(reader, plan.credits),
            FlowControl::Stop => reader.register("stopped", 1u32, stopped),
            FlowControl::Handshake | FlowControl::None => {}
        }
    }
}

impl Part for OutputUnits {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        let plans = view.design.crossbar_outputs(view.ports);
        view.describe_outputs(reader, |reader, output| {
            self.describe_output(reader, output, &plans[usize::from(output)], view.lookup.now);
        });
    }

    #[inline(never)]
    fn clock(&mut self, Wires { transfers, now, .. }: &Wires) {
        transfers.claims.iter().for_each(|claim| self.claim(claim.output, claim.vc));
        self.clock_departures(&transfers.departures, *now);
    }

    #[inline(always)]
    fn receive_credit(&mut self, output: Port, vc: Vc, now: Cycle) {
        self.receive(output, vc, now);
    }
}
