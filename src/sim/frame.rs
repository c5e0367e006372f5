//! One cycle of a simulation, held still so that it can be described.

use std::collections::HashMap;

use super::interface::Interface;
use super::simulation::Simulation;
use crate::base::flit::Flit;
use crate::base::packet::Header;
use crate::base::{Channel, Cycle, Port, SwitchId, TerminalId};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::link::Place;
use crate::netlist::Design;
use crate::switch::Switch;
use crate::switch::site::{InFlight, Side, Site};
use crate::topology::{End, LinkId};
use crate::traffic::message::Message;

/// The switches and terminals that frames describe.
#[derive(Debug, Clone)]
pub struct Watch {
    switches: Vec<(SwitchId, String, Site)>,
    terminals: Vec<(TerminalId, String, Site)>,
}

impl Watch {
    /// Those whose instance names are `wanted`.
    pub fn new(design: &Design, wanted: impl Fn(&str) -> bool) -> Self {
        let graph = &design.graph;
        let switches = (0..graph.switches()).map(|switch| (switch, graph.switch_name(switch)));
        let terminals = (0..graph.terminals()).map(|it| (it, graph.node_name(End::Terminal(it))));
        Self {
            switches: (switches.filter(|(_, name)| wanted(name)))
                .map(|(switch, name)| (switch, name, design.site(switch)))
                .collect(),
            terminals: (terminals.filter(|(_, name)| wanted(name)))
                .map(|(terminal, name)| (terminal, name, design.terminal_site(terminal)))
                .collect(),
        }
    }
}

/// Registers as they stood in one cycle, and ports as they settled before its clock edge.
pub struct Frame<'a> {
    pub cycle: Cycle,
    simulation: &'a Simulation,
    watch: &'a Watch,
    switches: Vec<Switch>,
    interfaces: Vec<Interface>,
    flits: HashMap<Place, (Channel, Flit)>,
    credits: HashMap<Place, Channel>,
}

impl Simulation {
    /// Ticks as ever, and keeps a copy of what is watched from before the clock edge.
    pub(super) fn tick_framed<'a>(&'a mut self, watch: &'a Watch) -> Frame<'a> {
        let cycle = self.now;
        let (mut flits, mut credits) = (HashMap::new(), HashMap::new());
        let mut note_links = |simulation: &Self| {
            let links = &simulation.network.links;
            flits.extend(links.flits.in_flight(cycle).map(|(at, it)| (at, (it.channel, it.item))));
            credits.extend(links.credits.in_flight(cycle).map(|(at, it)| (at, it.channel)));
        };
        note_links(self);
        self.receive();
        let switches = watch
            .switches
            .iter()
            .map(|it| self.network.switches[it.0 as usize].0.clone())
            .collect();
        let interfaces =
            watch.terminals.iter().map(|it| self.interfaces[it.0 as usize].clone()).collect();
        self.advance();
        note_links(self);
        Frame { cycle, simulation: self, watch, switches, interfaces, flits, credits }
    }
}

impl Frame<'_> {
    pub fn describe(&self, reader: &mut dyn Reader) {
        let Simulation { design, network, .. } = self.simulation;
        for (switch, (id, name, site)) in self.switches.iter().zip(&self.watch.switches) {
            let cell = Cell::Switch { inputs: site.inputs.len(), outputs: site.outputs.len() };
            let around = Around { frame: self, end: |port| End::Switch(*id, port) };
            reader.instance(name.as_str(), cell, |reader| {
                let lookup = network.lookup(self.cycle, *id);
                switch.describe(reader, (design.switch_design(*id), site), lookup, &around);
            });
        }
        for (interface, (id, name, site)) in self.interfaces.iter().zip(&self.watch.terminals) {
            let cell = Cell::Interface { channels: site.outputs[0].link.channels };
            let around = Around { frame: self, end: |_| End::Terminal(*id) };
            reader
                .instance(name.as_str(), cell, |reader| interface.describe(reader, site, &around));
        }
    }

    /// The flit that was granted a link `age` cycles ago.
    pub fn flit(&self, link: LinkId, age: usize) -> Option<(Channel, Flit)> {
        let pipe = self.simulation.network.links.forward[link].pipe;
        self.flits.get(&pipe.place(age)).copied()
    }

    /// The credit for a flit that was granted its way out of a link's far end `age` cycles ago.
    pub fn credit(&self, link: LinkId, age: usize) -> Option<Channel> {
        let graph = &self.simulation.design.graph;
        let pipe = self.simulation.network.links.backward[graph.receiver(graph.links()[link].to)];
        self.credits.get(&pipe.place(age)).copied()
    }

    /// Whether no link has anything on it. If nothing is queued either, the next frame is alike.
    pub fn links_are_quiet(&self) -> bool {
        self.flits.is_empty() && self.credits.is_empty()
    }

    pub fn header(&self, flit: Flit) -> Header {
        self.simulation.network.packets[flit].header
    }

    /// A flit's message, and how many messages entered the network before it.
    pub fn message(&self, flit: Flit) -> (u64, Message) {
        let journey = self.simulation.journeys[flit.packet() as usize];
        journey
            .map(|it| (it.number, it.message))
            .expect("a frame shows only flits of packets under way")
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

    fn credit(&self, side: Side, age: usize) -> Value {
        self.frame.credit(self.link(side), age).map_or(Value::Idle, Value::Credit)
    }
}
