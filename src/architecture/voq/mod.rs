//! The switch with a queue for each pair of input and output: virtual output queues (VOQ) at its
//! inputs, or buffers at its crosspoints.

mod queues;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Voq {
    /// A queue at each crosspoint of the crossbar, from which each output picks by itself.
    crosspoint_buffer: Option<BufferSpec>,
}

impl Architecture for Voq {
    fn is_implied(given: &Given) -> bool {
        given.has(Feature::VirtualOutputQueues) || given.mentions("crosspoint_buffer")
    }

    fn accepts(&self) -> &'static [Feature] {
        use Feature::*;
        &[
            WholePackets,
            InputBuffer,
            VirtualOutputQueues,
            Bypass,
            RouteLookup,
            SwitchAllocator,
            AllocatorKind,
            Matching,
            Arbiter,
            HoldForPacket,
            BodyFirst,
            PriorityClasses,
            Crossbar,
            Turnaround,
            InputSpeedup,
            ClockSpeedup,
            OutputBuffer,
            Copier,
            Combiner,
            Reducer,
        ]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        given.require_buffers()?;
        given.require_crossbar()?;
        let Some(crosspoints) = &self.crosspoint_buffer else {
            given.require(Feature::VirtualOutputQueues, "there is no `crosspoint_buffer`")?;
            given.forbid(Feature::Bypass, "every flit is steered to its output's queue")?;
            // An output is taken for a whole packet, so it would idle if its input turned to another queue.
            design.priorities.hold_for_packet |=
                !given.mentions("switch_allocator.hold_for_packet");
            return given.require_allocator();
        };
        given.forbid(Feature::VirtualOutputQueues, "the `crosspoint_buffer` has those queues")?;
        let reason = "each output picks by itself, so there is nothing to match";
        given.forbid(Feature::Matching, reason)?;
        given.forbid(Feature::InputSpeedup, "an input with one queue has one flit to give")?;
        let key = "crosspoint_buffer";
        let queues = crosspoints.check().map_err(|error| error.under(key))?;
        design.pair_buffer = Some(PairBuffer { key, queues });
        Ok(())
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline { reads_after_grant: false, ..Pipeline::canonical(design) }
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(switch::VoqSwitch::new(placed, self.read_ports(placed)))
    }

    fn rtl(&self, placed @ Placed { design, .. }: Placed) -> Checked<Instance> {
        (placed.buffered_cell("flitwise_queue_matrix"))
            .set("DEPTH", queues::design(placed).depth)
            .set("STORES_PACKETS", u8::from(design.switching.stores_packets()))
            .with_threshold(queues::threshold(placed))
            .set("READ_PORTS", self.read_ports(placed).unwrap_or(0))
            .set("HOLD_FOR_PACKET", u8::from(design.priorities.hold_for_packet))
            .set("TOP_CLASS", design.priorities.top_class)
            .set("BODY_FIRST", u8::from(design.priorities.body_first))
            .set("CROSSBAR_CYCLES", design.crossbar_cycles)
            .set("TURNAROUND", design.turnaround)
            .with_switch_allocator(&design.switch_allocator)
    }
}

impl Voq {
    /// The crossbar ports that one input's queues share, unless each queue has its own.
    fn read_ports(&self, Placed { design, ports, .. }: Placed) -> Option<u16> {
        let are_shared = self.crosspoint_buffer.is_none()
            && usize::from(design.speedup.input) < ports.outputs.len();
        are_shared.then_some(design.speedup.input.min(MAX_VCS.into()))
    }
}
