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
    /// Whether any timer has ever been set.
    has_timers: bool,
    route_cycles: u8,
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(4))]
struct VcState {
    output: Port,
    /// `NONE` while the packet holds nothing.
    vc: Vc,
    timer: u8,
}

const NONE: Vc = Vc::MAX;

impl VcStates {
    pub fn new(queues: usize, route_cycles: u8) -> Self {
        let idle = VcState { output: 0, vc: NONE, timer: route_cycles };
        let mut timed = Mask::new(queues);
        (0..queues).filter(|_| route_cycles > 0).for_each(|queue| timed.insert(queue));
        Self {
            states: vec![idle; queues].into(),
            timed,
            has_timers: route_cycles > 0,
            route_cycles,
        }
    }

    pub fn count(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn timed(&self) -> &Mask {
        &self.timed
    }

    pub fn is_waiting(&self, queue: usize) -> bool {
        self.states[queue].timer > 0
    }

    #[inline]
    pub fn held(&self, queue: usize) -> Option<(Port, Vc)> {
        let VcState { output, vc, .. } = self.states[queue];
        (vc != NONE).then_some((output, vc))
    }

    /// The clock edge of the timers.
    #[inline(always)]
    pub fn count_down(&mut self, occupied: &Mask, is_gated: impl Fn(usize) -> bool) {
        if !self.has_timers {
            return;
        }
        self.timed.retain_among(occupied, |queue| {
            let timer = &mut self.states[queue].timer;
            *timer -= u8::from(!is_gated(queue));
            *timer > 0
        });
    }

    #[inline(always)]
    pub fn hold(&mut self, Hold { queue, output, vc, cycles }: Hold) {
        self.write(queue, VcState { output, vc, timer: cycles.saturating_sub(1) });
    }

    /// The clock edge at which a packet ends, so that the next head must be routed.
    #[inline(always)]
    pub fn release(&mut self, queue: usize) {
        self.write(queue, VcState { output: 0, vc: NONE, timer: self.route_cycles });
    }

    #[inline(always)]
    fn write(&mut self, queue: usize, state: VcState) {
        let old = std::mem::replace(&mut self.states[queue], state);
        if old.timer | state.timer != 0 {
            self.timed.set(queue, state.timer > 0);
            self.has_timers = true;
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
            reader.register("timer", width, || Value::Number(self.states[queue].timer.into()));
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
        states.count_down(&occupied, |_| false);
        assert_eq!((states.is_waiting(0), states.held(0)), (false, None));
        states.hold(Hold { queue: 0, output: 3, vc: 2, cycles: 2 });
        assert!(states.is_waiting(0));
        states.count_down(&occupied, |_| false);
        assert_eq!((states.is_waiting(0), states.held(0)), (false, Some((3, 2))));
        states.release(0);
        assert_eq!((states.is_waiting(0), states.held(0)), (true, None));
    }
}
