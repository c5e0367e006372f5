//! One cycle of a simulation, held still so that it can be described.
//!
//! A simulation that is watched has its switches apart, and in one region.

use std::collections::HashMap;

use super::interface::Interface;
use super::simulation::Simulation;
use super::watch::Node;
pub use super::watch::Watch;
use crate::base::flit::Flit;
use crate::base::packet::Header;
use crate::base::{Cycle, Port, Vc};
use crate::component::describe::{Cell, Reader, Value};
use crate::routing::Position;
use crate::sim::engine::calendar::Place;
use crate::switch::logic::Clocked;
use crate::switch::ports::{InFlight, Side};
use crate::switch::view::View;
use crate::topology::{End, LinkId};
use crate::traffic::message::Message;

/// Registers as they stood in one cycle, and ports as they settled before its clock edge.
pub struct Frame<'a> {
    pub cycle: Cycle,
    simulation: &'a Simulation,
    watch: &'a Watch,
    /// By place in the watch.
    switches: HashMap<usize, Box<dyn Clocked>>,
    interfaces: HashMap<usize, Interface>,
    flits: HashMap<Place, (Vc, Flit)>,
    /// The channels that the backward wires name, as masks.
    credits: HashMap<Place, u64>,
    /// Whether anything was on a link between clock domains.
    was_crossing: bool,
}

impl Simulation {
    /// The frame of a simulation that has not ticked.
    pub(super) fn reset_frame<'a>(&'a self, watch: &'a Watch) -> Frame<'a> {
        let (switches, interfaces) = (self.copy_switches(watch), self.copy_interfaces(watch));
        let (flits, credits) = Default::default();
        Frame {
            cycle: self.now,
            simulation: self,
            watch,
            switches,
            interfaces,
            flits,
            credits,
            was_crossing: false,
        }
    }

    /// Ticks as ever, and keeps a copy of what is watched from before the clock edge.
    pub(super) fn tick_framed<'a>(&'a mut self, watch: &'a mut Watch) -> Frame<'a> {
        let cycle = self.now;
        let (mut flits, mut credits) = (HashMap::new(), HashMap::new());
        let mut note_links = |simulation: &Self, flits: &mut HashMap<_, _>| {
            let links = simulation.network.home();
            flits.extend(links.flits.in_flight(cycle).map(|(at, it)| (at, (it.vc, it.item))));
            for (at, credit) in links.credits.in_flight(cycle) {
                *credits.entry(at).or_default() |= 1 << credit.vc;
            }
        };
        note_links(self, &mut flits);
        let was_crossing = self.network.domain_links.iter().any(|it| it.next_arrival().is_some());
        self.receive();
        let interfaces = self.copy_interfaces(watch);
        self.tick_terminals();
        let forward = &self.network.home().forward;
        watch.keep_up(self, |link| flits.get(&forward[link].pipe.place(1)).map(|it| it.1));
        let switches = self.copy_switches(watch);
        self.tick_switches();
        note_links(self, &mut flits);
        Frame { cycle, simulation: self, watch, switches, interfaces, flits, credits, was_crossing }
    }

    fn copy_switches(&self, watch: &Watch) -> HashMap<usize, Box<dyn Clocked>> {
        let copy = |(place, node): (usize, &Node)| match node.end {
            End::Switch(id, _) => Some((place, self.network.bank_of(id).circuit.clone())),
            End::Terminal(_) => None,
        };
        watch.nodes.iter().enumerate().filter_map(copy).collect()
    }

    fn copy_interfaces(&self, watch: &Watch) -> HashMap<usize, Interface> {
        let copy = |(place, node): (usize, &Node)| match node.end {
            End::Terminal(id) => Some((place, self.terminals.senders[id as usize].clone())),
            End::Switch(..) => None,
        };
        watch.nodes.iter().enumerate().filter_map(copy).collect()
    }
}

impl Frame<'_> {
    /// The names of the watched switches and terminals.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.watch.nodes.iter().map(|node| node.name.as_str())
    }

    /// Describes the switch or terminal at one place among the [`names`](Self::names).
    pub fn describe(&self, place: usize, reader: &mut dyn Reader) {
        let Simulation { design, network, .. } = self.simulation;
        let Node { end, name, port_config } = &self.watch.nodes[place];
        match *end {
            End::Switch(id, _) => {
                let around = Around { frame: self, end: |port| End::Switch(id, port) };
                let surroundings = network.surroundings(network.bank_of(id), self.cycle);
                let lookup = surroundings.on(network.bank_of(id).clock);
                let view = View::new(design.switch_design(id), port_config, lookup, &around);
                let switch = &self.switches[&place];
                reader.instance(name.as_str(), Cell::SWITCH, |it| switch.describe(it, &view));
            }
            End::Terminal(_) => {
                let around = Around { frame: self, end: |_| *end };
                let interface = &self.interfaces[&place];
                interface.describe(reader, name, (design, port_config), self.cycle, &around);
            }
        }
    }

    /// The names of what the inputs, and what the outputs, of a watched switch or terminal are linked to.
    pub fn neighbours(&self, place: usize) -> [Vec<String>; 2] {
        let graph = &self.simulation.design.graph;
        let (inputs, outputs): (Vec<_>, Vec<_>) = match self.watch.nodes[place].end {
            End::Switch(id, _) => (graph.inputs(id).collect(), graph.outputs(id).collect()),
            terminal => (vec![graph.reaching(terminal)], vec![graph.leaving(terminal)]),
        };
        let senders = inputs.iter().map(|&link| graph.node_name(graph.links()[link].from));
        let receivers = outputs.iter().map(|&link| graph.node_name(graph.links()[link].to));
        [senders.collect(), receivers.collect()]
    }

    /// Whether a message, by its number, arrived or was lost in this cycle.
    pub fn ends(&self, message: u64) -> bool {
        self.simulation.ended().any(|it| it.number == message)
    }

    /// The flit that was granted a link `age` cycles ago.
    pub fn flit(&self, link: LinkId, age: usize) -> Option<(Vc, Flit)> {
        let links = self.simulation.network.domain_links.as_ref().filter(|_| age > 0);
        if let Some(mut flits) = links.and_then(|it| it.flits.aged(link, age, self.cycle)) {
            return flits.next();
        }
        let pipe = self.simulation.network.home().forward[link].pipe;
        self.flits.get(&pipe.place(age)).copied()
    }

    /// The channels, as a mask, for which a link's far end set off a credit `age` cycles ago.
    pub fn credit(&self, link: LinkId, age: usize) -> u64 {
        let links = self.simulation.network.domain_links.as_ref().filter(|_| age > 0);
        if let Some(credits) = links.and_then(|it| it.credits.aged(link, age, self.cycle)) {
            return credits.fold(0, |mask, (vc, ())| mask | 1 << vc);
        }
        let graph = &self.simulation.design.graph;
        let pipe = self.simulation.network.home().backward[graph.receiver(graph.links()[link].to)];
        self.credits.get(&pipe.place(age)).copied().unwrap_or(0)
    }

    /// Whether no link has anything on it. If nothing is queued either, the next frame is alike.
    pub fn links_are_quiet(&self) -> bool {
        self.flits.is_empty() && self.credits.is_empty() && !self.was_crossing
    }

    /// The output that a flit on a link takes at the switch that the link leads to, if it leads to one.
    pub fn next_route(&self, link: LinkId, channel: Vc, flit: Flit) -> Option<Port> {
        let Simulation { design, network, .. } = self.simulation;
        let End::Switch(switch, input) = design.graph.links()[link].to else { return None };
        Some(network.routing.route(Position { switch, input, channel }, &self.header(flit)).output)
    }

    pub fn header(&self, flit: Flit) -> Header {
        self.simulation.network.packets[flit].header
    }

    /// A flit's message, and how many messages entered the network before it.
    pub fn message(&self, flit: Flit) -> (u64, Message) {
        let message_record = self.simulation.record_of(flit);
        (message_record.number, message_record.message)
    }

    /// For each of an endpoint's send queues, whether it has a packet whose head could not leave.
    pub fn heads_left_waiting(&self, endpoint: u32) -> impl Iterator<Item = bool> {
        let queues = self.simulation.terminals.senders[endpoint as usize].queues();
        queues.map(|it| it.is_sending() && !it.has_begun())
    }

    /// The cycle in which its terminal took that message from its queue.
    pub fn begun(&self, flit: Flit) -> Cycle {
        self.simulation.record_of(flit).entered
    }
}

/// A frame as one switch or terminal sees it.
struct Around<'a, F> {
    frame: &'a Frame<'a>,
    end: F,
}

impl<F: Fn(Port) -> End> Around<'_, F> {
    fn link(&self, side: Side) -> LinkId {
        let graph = &self.frame.simulation.design.graph;
        match side {
            Side::Input(port) => graph.reaching((self.end)(port as Port)),
            Side::Output(port) => graph.leaving((self.end)(port as Port)),
        }
    }
}

impl<F: Fn(Port) -> End> InFlight for Around<'_, F> {
    fn flit(&self, side: Side, age: usize) -> Value {
        let flit = self.frame.flit(self.link(side), age);
        flit.map_or(Value::Idle, |(channel, flit)| Value::Moving(channel, flit))
    }

    fn credit(&self, side: Side, age: usize) -> u64 {
        self.frame.credit(self.link(side), age)
    }

    fn next_route(&self, output: usize, vc: Vc, flit: Flit) -> Value {
        let next = self.frame.next_route(self.link(Side::Output(output)), vc, flit);
        next.map_or(Value::Idle, |output| Value::Number(output.into()))
    }
}
