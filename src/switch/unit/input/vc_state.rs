//! The state of each input VC. RTL: `flitwise_lane`.

use crate::base::mask::Mask;
use crate::base::{Port, Vc, bits_for};
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Price};
use crate::component::describe::{Cell, Reader, Value};
use crate::switch::wires::Hold;

/// For each input queue: the output VC that its packet holds, if any, and a timer for route
/// computation or VC allocation of several cycles. The timer runs only while the queue has a flit.
#[derive(Debug, Clone)]
pub struct VcStates {
    states: Box<[VcState]>,
    /// The queues whose timers have not run out.
    timed: Mask,
    /// The longest time to which any timer has been set.
    longest: u8,
    route_cycles: u8,
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(4))]
struct VcState {
    output: Port,
    /// `NONE` while the packet holds nothing.
    vc: Vc,
    /// While its timer runs, the cycles that are left after this one.
    later: u8,
}

const NONE: Vc = Vc::MAX;

impl VcStates {
    pub fn new(queues: usize, route_cycles: u8) -> Self {
        let (states, timed) = (vec![VcState::default(); queues].into(), Mask::new(queues));
        let mut states = Self { states, timed, longest: route_cycles, route_cycles };
        (0..queues).for_each(|queue| states.release(queue));
        states
    }

    pub fn count(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn timed(&self) -> &Mask {
        &self.timed
    }

    pub fn is_waiting(&self, queue: usize) -> bool {
        self.timed.contains(queue)
    }

    #[inline]
    pub fn held(&self, queue: usize) -> Option<(Port, Vc)> {
        let VcState { output, vc, .. } = self.states[queue];
        (vc != NONE).then_some((output, vc))
    }

    /// The clock edge of the timers of some queues.
    #[inline(always)]
    pub fn count_down(&mut self, running: &Mask) {
        match self.longest {
            0 => {}
            1 => self.timed.remove_all(running),
            _ => self.timed.retain_among(running, |queue| {
                let later = &mut self.states[queue].later;
                std::mem::replace(later, later.saturating_sub(1)) > 0
            }),
        }
    }

    #[inline(always)]
    pub fn hold(&mut self, Hold { queue, output, vc, cycles }: Hold) {
        self.states[queue] = VcState { output, vc, later: cycles.saturating_sub(2) };
        if cycles > 1 {
            self.longest = self.longest.max(cycles - 1);
            self.timed.insert(queue);
        } else if self.longest > 0 {
            self.timed.remove(queue);
        }
    }

    /// The clock edge at which a packet ends, so that the next head must be routed.
    #[inline(always)]
    pub fn release(&mut self, queue: usize) {
        let later = self.route_cycles.saturating_sub(1);
        self.states[queue] = VcState { output: 0, vc: NONE, later };
        if self.longest > 0 {
            self.timed.set(queue, self.route_cycles > 0);
        }
    }

    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        queue: usize,
        outputs: usize,
        vcs: u8,
        longest_wait: u8,
    ) {
        let held =
            || self.held(queue).map_or(Value::Idle, |(output, vc)| Value::Target(output, vc));
        let price = |context: &Context, _| price(context, outputs as f64, vcs.into());
        reader.instance("control", Cell::new(&price).among_vcs(vcs.into()), |reader| {
            reader.register("holds", 1 + bits_for(outputs) + bits_for(vcs.into()), held);
            let width = bits_for(usize::from(longest_wait) + 1);
            let timer = || u64::from(self.is_waiting(queue)) + u64::from(self.states[queue].later);
            reader.register("timer", width, || Value::Number(timer()));
        });
    }
}

fn price(context: &Context, outputs: f64, vcs: f64) -> Price {
    let held = (1.0 + log2(outputs) + log2(vcs)) * (MUX2 + GATE);
    let requests = 2.0 * GATE * outputs * vcs + decoder(outputs) + encoder(outputs);
    let has_credit = outputs * selector(vcs) + decoder(vcs) + encoder(vcs);
    // It picks its VC's credit before the grant, and names that VC after.
    let picks = 2.0 + log2(vcs) + log2(outputs) + decoder_depth(vcs);
    let check_depth = if vcs > 1.0 { picks } else { 0.0 };
    Price {
        check_depth,
        ..Price::of(held + requests + has_credit + room_test(context, outputs, vcs))
    }
}

/// Where flits carry a length, a head compares it with the room in its output's VCs.
pub fn room_test(context: &Context, outputs: f64, vcs: f64) -> f64 {
    let length = f64::from(context.format.length);
    vcs * (length * selector(outputs) + comparator(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_waits_for_its_route_and_its_vc_and_the_next_starts_over() {
        let (mut states, mut occupied) = (VcStates::new(1, 1), Mask::new(1));
        occupied.insert(0);
        assert!(states.is_waiting(0));
        states.count_down(&occupied);
        assert_eq!((states.is_waiting(0), states.held(0)), (false, None));
        states.hold(Hold { queue: 0, output: 3, vc: 2, cycles: 2 });
        assert!(states.is_waiting(0));
        states.count_down(&occupied);
        assert_eq!((states.is_waiting(0), states.held(0)), (false, Some((3, 2))));
        states.release(0);
        assert_eq!((states.is_waiting(0), states.held(0)), (true, None));
    }
}
