//! Switches side by side, built as one circuit.
//!
//! Switches share nothing, so a run of them behaves as one whose ports are all of theirs, and in
//! which no request leads from one's input to another's output. The engine builds such a *bank* from
//! an architecture that [allows it](super::architecture::Needs::allows_banks), because the host
//! works through one long list of requests much faster than through many short ones.

use super::architecture::Placed;
use super::design::SwitchDesign;
use super::ports::{PortConfig, Side};
use super::queue::{Obstacle, Queue};
use super::staged::Staged;
use super::unit::OutputUnits;
use crate::base::Port;
use crate::component::clock::Clock;

/// One of the switches that a circuit stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    /// How many inputs it has. They follow those of the member before.
    pub inputs: u32,
    /// The same for its outputs.
    pub outputs: u32,
    /// Its arbiters take their seeds from this one upwards.
    pub seed: u32,
}

impl Placed<'_> {
    /// The switches of a bank, or else the one switch.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        let (inputs, outputs) = self.ports.counts();
        let own = Member { inputs: inputs as u32, outputs: outputs as u32, seed: self.seed };
        self.ports.members.iter().copied().chain(self.ports.members.is_empty().then_some(own))
    }
}

/// What two switches of one design must have alike to share a bank. `None` if they never can.
pub fn likeness(design: &SwitchDesign, ports: &PortConfig) -> Option<(Clock, [bool; 2])> {
    let is_allowed = design.needs.allows_banks
        && design.allocators().all(|allocator| allocator.kind.serves_banks())
        && usize::from(design.speedup.output) <= ports.inputs.len().max(1)
        && !(design.checks_rules || design.front.is_present());
    let has_flow_states = || OutputUnits::need_flow_states(&design.crossbar_outputs(ports));
    is_allowed.then(|| (ports.clock, [Staged::is_needed(design, ports), has_flow_states()]))
}

/// Whose each port of a bank is. That of a lone switch is empty.
#[derive(Debug, Clone, Default)]
pub struct PortMap {
    /// By member, its first input and its first output.
    firsts: Box<[[Port; 2]]>,
    /// By input, and by output, the member.
    owners: [Box<[u16]>; 2],
}

impl PortMap {
    pub fn new(members: &[Member]) -> Self {
        let (mut firsts, mut owners) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (number, member) in (0..).zip(members) {
            firsts.push(owners.each_ref().map(|ports| ports.len() as Port));
            owners[0].extend(std::iter::repeat_n(number, member.inputs as usize));
            owners[1].extend(std::iter::repeat_n(number, member.outputs as usize));
        }
        Self { firsts: firsts.into(), owners: owners.map(Vec::into) }
    }

    /// The member that has a port.
    #[inline(always)]
    pub fn owner(&self, side: Side) -> u32 {
        let (owners, port) = match side {
            Side::Input(port) => (&self.owners[0], port),
            Side::Output(port) => (&self.owners[1], port),
        };
        owners.get(port).map_or(0, |&member| member.into())
    }

    /// A member's first input and first output.
    #[inline(always)]
    pub fn firsts(&self, member: u32) -> [Port; 2] {
        self.firsts.get(member as usize).copied().unwrap_or_default()
    }

    /// The member that has a queue, and its own name for it.
    pub fn queue(&self, queue: Queue) -> (u32, Queue) {
        let member = self.owner(match queue {
            Queue::Input(input, _) | Queue::Pair(input, _) => Side::Input(input.into()),
            Queue::Output(output, _) => Side::Output(output.into()),
        });
        let [inputs, outputs] = self.firsts(member);
        let own = match queue {
            Queue::Input(input, vc) => Queue::Input(input - inputs, vc),
            Queue::Pair(input, output) => Queue::Pair(input - inputs, output - outputs),
            Queue::Output(output, vc) => Queue::Output(output - outputs, vc),
        };
        (member, own)
    }

    /// An obstacle as the member that meets it names it.
    pub fn obstacle(&self, member: u32, obstacle: Obstacle) -> Obstacle {
        match obstacle {
            Obstacle::Here(queue) => Obstacle::Here(self.queue(queue).1),
            Obstacle::Beyond { output, channel, claimed } => {
                Obstacle::Beyond { output: output - self.firsts(member)[1], channel, claimed }
            }
        }
    }
}
