//! The circuits that the engine ticks: each is one switch, or a [bank](crate::switch::bank) of them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::Network;
use super::links::FirstPorts;
use crate::base::flit::PacketId;
use crate::base::{Port, SwitchId};
use crate::component::clock::Clock;
use crate::netlist::Design;
use crate::switch;
use crate::switch::bank::{Member, PortMap, likeness};
use crate::switch::logic::Clocked;
use crate::switch::lookup::Surroundings;
use crate::switch::ports::{LinkPlan, PortConfig, Side};
use crate::switch::wires::Transfers;

/// A larger bank would outgrow the host's cache, and walk many idle queues for one busy one.
const MOST_QUEUES: usize = 8192;

#[derive(Debug)]
pub struct Bank {
    pub circuit: Box<dyn Clocked>,
    pub switches: Range<SwitchId>,
    pub first_ports: FirstPorts,
    pub ports: PortMap,
    pub clock: Clock,
    pub slow_heads: SlowHeads,
    /// Of several switches, once a search for deadlock has needed them.
    plans: OnceLock<Box<Plans>>,
}

/// The plans of many links, of which few differ.
#[derive(Debug)]
struct Plans {
    distinct: Vec<LinkPlan>,
    /// By input and by output, the place of its own among those.
    places: [Vec<u16>; 2],
}

impl Plans {
    fn of(ports: &PortConfig) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut place = |&plan: &LinkPlan| {
            *known.entry(plan).or_insert_with(|| {
                distinct.push(plan);
                distinct.len() as u16 - 1
            })
        };
        let places = [&ports.inputs, &ports.outputs].map(|it| it.iter().map(&mut place).collect());
        Self { distinct, places }
    }
}

/// On a slow clock, the ticks that each head with an output VC takes through its switch if alone.
#[derive(Debug, Default)]
pub struct SlowHeads(HashMap<PacketId, u32>);

impl SlowHeads {
    /// Adds those to the heads' paths in global cycles. Ticks differ in length, so that is done
    /// only as a head leaves.
    pub fn measure(&mut self, clock: Clock, transfers: &mut Transfers, around: &Surroundings) {
        for claim in &mut transfers.claims {
            self.0.insert(claim.head.packet(), std::mem::take(&mut claim.head_cycles));
        }
        for head in transfers.departures.iter().map(|it| it.flit).filter(|it| it.is_head()) {
            let ticks = self.0.remove(&head.packet()).unwrap_or(0);
            around.packets.add_propagation(head.packet(), clock.span(ticks, around.now));
        }
    }
}

impl Bank {
    /// Cuts some switches into the longest runs that can each be a bank.
    pub fn runs(design: &Design, switches: Range<SwitchId>, apart: bool) -> Vec<Range<SwitchId>> {
        let (mut runs, mut last, mut queues) = (Vec::<Range<_>>::new(), None, 0);
        for switch in switches {
            let built_as = design.switch_design(switch);
            let (inputs, outputs) = (design.graph.inputs(switch), design.graph.outputs(switch));
            let each = u16::from(built_as.channels()).max(built_as.speedup.output);
            let own = inputs.len().max(outputs.len()) * usize::from(each);
            let kind = (!apart).then(|| likeness(built_as, &design.port_config(switch))).flatten();
            let kind = kind.map(|kind| (std::ptr::from_ref(built_as), kind));
            match runs.last_mut() {
                Some(run) if kind.is_some() && kind == last && queues + own <= MOST_QUEUES => {
                    (run.end, queues) = (switch + 1, queues + own);
                }
                _ => {
                    runs.push(switch..switch + 1);
                    (last, queues) = (kind, own);
                }
            }
        }
        runs
    }

    pub fn new(design: &Design, switches: Range<SwitchId>, first_ports: FirstPorts) -> Self {
        let (first, ports) = (switches.start, Self::port_config(design, switches.clone()));
        let circuit = switch::build(design.switch_design(first), &ports, Network::seed(first));
        Self {
            circuit,
            switches,
            first_ports,
            ports: PortMap::new(&ports.members),
            clock: ports.clock,
            slow_heads: SlowHeads::default(),
            plans: OnceLock::new(),
        }
    }

    /// Its links. Working them all out again would take longer than the cycles between two searches.
    pub fn links(&self, design: &Design) -> PortConfig {
        let first = design.port_config(self.switches.start);
        if self.switches.len() == 1 {
            return first;
        }
        let all = || Plans::of(&Self::port_config(design, self.switches.clone())).into();
        let Plans { distinct, places } = &**self.plans.get_or_init(all);
        let plans =
            |places: &Vec<u16>| places.iter().map(|&it| distinct[usize::from(it)]).collect();
        let [inputs, outputs] = places.each_ref().map(plans);
        PortConfig { inputs, outputs, ..first }
    }

    /// The ports of all of some switches.
    fn port_config(design: &Design, switches: Range<SwitchId>) -> PortConfig {
        let mut all = design.port_config(switches.start);
        if switches.len() > 1 {
            (all.inputs, all.outputs) = Default::default();
            for switch in switches {
                let own = design.port_config(switch);
                let (inputs, outputs) = (own.inputs.len() as u32, own.outputs.len() as u32);
                all.members.push(Member { inputs, outputs, seed: Network::seed(switch) });
                all.inputs.extend(own.inputs);
                all.outputs.extend(own.outputs);
            }
        }
        all
    }

    /// The switch that has one of its ports, and that switch's number for it.
    pub fn own_port(&self, side: Side) -> (SwitchId, Port) {
        let member = self.ports.owner(side);
        let port = match (side, self.ports.firsts(member)) {
            (Side::Input(port), [first, _]) | (Side::Output(port), [_, first]) => {
                port as Port - first
            }
        };
        (self.switches.start + member, port)
    }
}
