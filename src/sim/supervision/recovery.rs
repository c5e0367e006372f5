//! Breaks deadlocks: one packet of each leaves the network at the switch where its head waits, and
//! is sent again.

use std::collections::VecDeque;

use crate::base::flit::PacketId;
use crate::base::{Cycle, TerminalId};
use crate::netlist::Resend;
use crate::sim::simulation::Simulation;
use crate::topology::End;

/// The packets that have been taken out.
#[derive(Debug)]
pub struct Detours {
    pub resend: Resend,
    /// By the terminal that sends them again, before anything of its own, and from which cycle.
    pub waiting: Vec<VecDeque<(Cycle, PacketId)>>,
}

/// Says how many packets it turned aside. Each is the youngest of its dependency cycle, so the oldest move on.
pub fn act(simulation: &mut Simulation) -> u64 {
    let Some(plan) = simulation.design.routes.recovery else { return 0 };
    if !simulation.now.is_multiple_of(plan.period) {
        return 0;
    }
    let mut victims = 0;
    while let Some(dependency_cycle) = simulation.stuck_cycle() {
        let head = |(switch, queue)| Some((switch, simulation.waiting_head(switch, queue)?));
        let heads = dependency_cycle.into_iter().filter_map(head);
        let Some((switch, head)) = heads.max_by_key(|it| simulation.record_of(it.1).number) else {
            break;
        };
        simulation.network.packets[head].header.destination = terminal_at(simulation, switch);
        victims += 1;
    }
    victims
}

fn terminal_at(Simulation { design, .. }: &Simulation, switch: u32) -> TerminalId {
    let graph = &design.graph;
    let own = graph.outputs(switch).find_map(|link| match graph.links()[link].to {
        End::Terminal(terminal) if graph.entry(terminal).0 == switch => Some(terminal),
        _ => None,
    });
    own.expect("the netlist was refused unless every switch has a terminal")
}
