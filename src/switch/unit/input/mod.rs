//! The input units. RTL: `flitwise_inputs`.
//!
//! ```text
//!            ┌───────┐  ┌────────┐  ┌──────┐  ┌───────┐
//!  flit in ──► latch ├──► buffer ├──► gate ├──► route ├──► requests
//!            └───────┘  └────────┘  └──────┘  └───────┘
//!                       └── for each VC, with its state ┘
//! ```

mod describe;
mod obstacles;
mod route;
mod vc_state;

use route::RouteComputation;
pub(super) use route::lookup_price;
use vc_state::VcStates;

use super::OutputUnits;
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Port, Vc, bits_for};
use crate::component::allocator::Request;
use crate::component::describe::{Name, Reader};
use crate::component::fifo::FifoBank;
use crate::component::gate::Gate;
use crate::component::input_latch::InputLatch;
use crate::component::link::FlowControl;
use crate::routing::Route;
use crate::switch::architecture::Placed;
use crate::switch::lookup::Lookup;
use crate::switch::queue::Queue;
use crate::switch::stalls::{Cause, Stall};
use crate::switch::structure::Part;
use crate::switch::view::View;
use crate::switch::wires::{Hold, Transfers, Wires};

/// A latch for each input, and for each of its VCs a queue, route computation and the VC's state.
///
/// Where the design has no input buffer, a queue is only the skid registers that its link needs.
/// Queues are numbered input by input, so with one VC a queue's number is its input's.
#[derive(Debug, Clone)]
pub struct InputUnits {
    latch: Option<InputLatch>,
    buffers: FifoBank,
    gate: Gate,
    route: RouteComputation,
    states: VcStates,
    /// The inputs whose senders do not hear of freed slots, if there are any.
    uncredited: Option<Box<Mask>>,
    /// Each input takes a power of two of the queues' numbers.
    vc_bits: u8,
    head_cycles: u16,
    /// The flits whose ages are found in each cycle, if any are.
    aged_flits: u32,
}

impl InputUnits {
    /// The input units of a switch, empty.
    pub fn new(Placed { design, ports, .. }: Placed) -> Self {
        let vc_bits = bits_for(design.channels().into()) as u8;
        let queues = ports.inputs.len() << vc_bits;
        let mut uncredited = Mask::new(ports.inputs.len());
        for (input, plan) in ports.inputs.iter().enumerate() {
            uncredited
                .set(input, matches!(plan.link.flow, FlowControl::Handshake | FlowControl::None));
        }
        Self {
            latch: design.input_latch,
            buffers: FifoBank::new(queues),
            gate: Gate::new(design.switching.threshold(design.stores_at_inputs()), queues),
            route: RouteComputation::new(design, queues),
            states: VcStates::new(queues, design.pipeline.route),
            uncredited: (!uncredited.is_empty()).then(|| uncredited.into()),
            vc_bits,
            head_cycles: design.head_cycles() as u16,
            aged_flits: ports.inputs.iter().map(|plan| u32::from(plan.link.channels)).sum(),
        }
    }

    /// Bills the subtractors for the ages of this many flits, in place of one for each queue.
    pub fn finding_ages_of(self, flits: usize) -> Self {
        Self { aged_flits: flits as u32, ..self }
    }

    /// How many numbers its queues take.
    pub fn queue_numbers(&self) -> usize {
        self.states.count()
    }

    #[inline]
    fn number(&self, input: Port, vc: Vc) -> usize {
        usize::from(input) << self.vc_bits | usize::from(vc)
    }

    /// A queue's input and VC.
    #[inline]
    pub fn place(&self, queue: usize) -> (Port, Vc) {
        place(queue, self.vc_bits)
    }

    /// A queue's name.
    pub fn name(&self, queue: usize) -> Queue {
        let (input, vc) = self.place(queue);
        Queue::Input(input, vc)
    }

    /// The flits in a queue.
    #[inline]
    pub fn count(&self, queue: usize) -> u32 {
        self.buffers.count(queue)
    }

    /// The oldest flit of a queue that holds one.
    #[inline(always)]
    pub fn front(&self, queue: usize) -> Flit {
        self.buffers.front(queue)
    }

    /// The flits of the packet at the front of a queue.
    #[inline]
    pub fn length(&self, queue: usize, lookup: Lookup) -> u32 {
        lookup.header(self.front(queue)).length
    }

    /// Whether another packet stands behind the one at the front of a queue.
    #[inline(always)]
    pub fn holds_several_packets(&self, queue: usize) -> bool {
        self.buffers.holds_several_packets(queue)
    }

    /// The output and VC that the packet at the front of a queue holds.
    #[inline(always)]
    pub fn held(&self, queue: usize) -> Option<(Port, Vc)> {
        self.states.held(queue)
    }

    /// Gives the head at the front of a queue an output VC, from the clock edge until its tail leaves.
    #[inline(always)]
    pub fn acquire(&self, transfers: &mut Transfers, hold: Hold) {
        transfers.hold(hold);
        transfers.claim(self.front(hold.queue), hold.output, hold.vc, self.head_cycles.into());
    }

    /// Takes the front flit of a queue at the clock edge, and returns its credit.
    #[inline(always)]
    pub fn read(&self, transfers: &mut Transfers, queue: usize) -> Flit {
        transfers.reads.push(queue as u32);
        self.front(queue)
    }

    /// The same for the queue of each of some grants.
    #[inline(always)]
    pub fn read_granted(&self, transfers: &mut Transfers, grants: &[Request]) {
        transfers.reads.extend(grants.iter().map(|grant| grant.queue));
    }

    /// Drives the backward wires of the inputs that are read.
    #[inline(always)]
    pub(crate) fn return_credits(&self, Transfers { reads, credits, .. }: &mut Transfers) {
        let vc_bits = self.vc_bits;
        let freed = reads.iter().map(move |&queue| place(queue as usize, vc_bits));
        match &self.uncredited {
            None => credits.extend(freed),
            Some(inputs) => credits.extend(freed.filter(|it| !inputs.contains(it.0.into()))),
        }
    }

    /// The clock edge at which a queue's packet gives up its output VC before its tail.
    pub fn release(&mut self, queue: usize) {
        self.states.release(queue);
    }

    /// Why a ready queue that asks `outputs` for its way did not get it.
    #[inline(always)]
    pub fn why_stalled(&self, queue: usize, outputs: &OutputUnits, lookup: Lookup) -> Cause {
        if let Some((output, vc)) = self.held(queue) {
            return outputs.why_not_sent(output, vc, lookup.now);
        }
        self.why_head_stalled(queue, outputs, lookup)
    }

    #[inline(never)]
    fn why_head_stalled(&self, queue: usize, outputs: &OutputUnits, lookup: Lookup) -> Cause {
        let Route { output, channels } = self.route(queue, lookup);
        outputs.why_not_taken(output, channels, self.length(queue, lookup), lookup.now)
    }

    /// Counts a stall for each ready queue that has no grant among the wires.
    #[inline(never)]
    pub fn count_stalls(&self, wires: &mut Wires, why: impl Fn(usize) -> Cause) {
        let Wires { counts_stalls: true, ready, heads, flits, stalled, transfers, .. } = wires
        else {
            return;
        };
        stalled.copy(ready);
        heads.grants().iter().for_each(|grant| stalled.remove(grant.queue as usize));
        flits.grants().iter().for_each(|grant| stalled.remove(grant.queue as usize));
        for queue in stalled.ones() {
            let (cause, blocks_another) = (why(queue), self.holds_several_packets(queue));
            transfers.stalls_at_ports.push(Stall {
                port: self.place(queue).0,
                is_output: false,
                cause,
                blocks_another,
            });
        }
    }

    /// The last edge of a link, or of the latch behind it.
    #[inline(always)]
    pub(crate) fn receive(&mut self, input: Port, vc: Vc, flit: Flit) {
        self.buffers.push(self.number(input, vc), flit);
    }

    pub(crate) fn occupied(&self) -> impl Iterator<Item = usize> {
        self.buffers.occupied().ones()
    }

    pub(crate) fn queued(&self, input: Port, vc: Vc) -> u32 {
        self.count(self.number(input, vc))
    }

    /// The head at the front of a VC's queue, if it holds no output yet.
    pub(crate) fn waiting_head(&self, input: Port, vc: Vc) -> Option<Flit> {
        let queue = self.number(input, vc);
        (self.count(queue) > 0 && self.held(queue).is_none()).then(|| self.front(queue))
    }

    /// Whether a queue's front packet is past its gate.
    #[inline]
    fn is_admitted(&self, queue: usize, lookup: Lookup) -> bool {
        let is_whole = || self.count(queue) >= self.length(queue, lookup);
        self.gate.is_open() || self.held(queue).is_some() || self.gate.admits(queue, is_whole)
    }

    /// The queues that hold a flit, unless their timers run or their gates hold it back.
    #[inline(always)]
    pub(crate) fn find_ready(&self, lookup: Lookup, Wires { ready, admitted, .. }: &mut Wires) {
        let mut waiting = self.buffers.occupied();
        if !self.gate.is_open() {
            admitted.copy(waiting);
            admitted.retain(|queue| self.is_admitted(queue, lookup));
            waiting = admitted;
        }
        ready.drive([waiting, self.states.timed()], |waiting, timed| waiting & !timed);
    }
}

#[inline(always)]
fn place(queue: usize, vc_bits: u8) -> (Port, Vc) {
    ((queue >> vc_bits) as Port, (queue & ((1 << vc_bits) - 1)) as Vc)
}

impl Part for InputUnits {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        self.describe_with(reader, view, |_, _| ());
    }

    #[inline(never)]
    fn clock(&mut self, Wires { admitted, ready, transfers, .. }: &Wires) {
        self.states.count_down(if self.gate.is_open() {
            self.buffers.occupied()
        } else {
            admitted
        });
        transfers.holds.iter().for_each(|&hold| self.states.hold(hold));
        self.route.clock(transfers);
        if self.gate.remembers() {
            ready.ones().for_each(|queue| self.gate.note(queue, self.states.held(queue).is_none()));
        }
        for queue in transfers.reads.iter().map(|&queue| queue as usize) {
            if self.buffers.pop(queue).is_tail() {
                self.states.release(queue);
            }
        }
    }

    #[inline]
    fn is_busy(&self) -> bool {
        !self.buffers.occupied().is_empty()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.occupied().for_each(|queue| visit(self.name(queue), self.count(queue)));
    }
}
