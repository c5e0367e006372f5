//! Looks into a network's switches, each by its own number and those of its ports.

use super::Network;
use super::bank::Bank;
use super::calendar::{Pipe, Sink};
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::netlist::Design;
use crate::switch::logic::Clocked;
use crate::switch::lookup::Surroundings;
use crate::switch::ports::{Quiet, Side};
use crate::switch::queue::{Obstacles, Queue};
use crate::switch::view::View;

impl Network {
    pub fn bank_of(&self, switch: SwitchId) -> &Bank {
        let banks = &self.regions[(switch / self.span) as usize].banks;
        &banks[banks.partition_point(|bank| bank.switches.end <= switch)]
    }

    /// The circuit that has a switch's input, and its number for it.
    pub fn input(&self, switch: SwitchId, input: Port) -> (&dyn Clocked, Port) {
        let Bank { circuit, switches, ports, .. } = self.bank_of(switch);
        (&**circuit, ports.firsts(switch - switches.start)[0] + input)
    }

    /// The flits in an input's queue for which their sender has no credit yet.
    pub fn slots_in_use(&self, switch: SwitchId, input: Port, vc: Vc) -> u32 {
        let (circuit, input) = self.input(switch, input);
        circuit.slots_in_use(input, vc)
    }

    pub fn surroundings<'a>(&'a self, bank: &'a Bank, now: Cycle) -> Surroundings<'a> {
        let (routing, packets) = (&*self.routing, &self.packets);
        Surroundings { now, switch: bank.switches.start, ports: &bank.ports, routing, packets }
    }

    fn awake(&self) -> impl Iterator<Item = &Bank> {
        self.regions.iter().flat_map(|region| region.awake.ones().map(|it| &region.banks[it]))
    }

    /// Gives each queue that holds a flit, and how many.
    pub fn queues(&self, mut visit: impl FnMut(SwitchId, Queue, u32)) {
        for Bank { circuit, switches, ports, .. } in self.awake() {
            circuit.queues(&mut |queue, held| {
                let (member, queue) = ports.queue(queue);
                visit(switches.start + member, queue, held);
            });
        }
    }

    /// Gives each queue that cannot move until one of some others does.
    pub fn obstacles(
        &self,
        design: &Design,
        now: Cycle,
        mut stalled: impl FnMut(SwitchId, Queue, Obstacles),
    ) {
        for bank @ Bank { circuit, switches, ports, .. } in self.awake() {
            let links = bank.links(design);
            let around = self.surroundings(bank, now);
            let lookup = around.on(bank.clock);
            let view = View::new(design.switch_design(switches.start), &links, lookup, &Quiet);
            circuit.obstacles(&view, &mut |queue, obstacles| {
                let (member, queue) = ports.queue(queue);
                let obstacles = obstacles.into_iter().map(|it| ports.obstacle(member, it));
                stalled(switches.start + member, queue, obstacles.collect());
            });
        }
    }

    /// Each signal on a link's backward wires, by the switch's output that it is heading for.
    pub fn signals(&self, now: Cycle) -> impl Iterator<Item = (SwitchId, Port, Vc)> {
        self.regions.iter().flat_map(move |region| {
            region.links.credits.in_flight(now).filter_map(|(place, it)| {
                let bank = match place.sink() {
                    Sink::Switch => region.first_bank + it.node,
                    Sink::Terminal => it.node.checked_sub(Pipe::FAR)?,
                };
                let region = &self.regions[self.region_of_bank(bank)];
                let bank = &region.banks[(bank - region.first_bank) as usize];
                let (switch, output) = bank.own_port(Side::Output(it.port.into()));
                Some((switch, output, it.vc))
            })
        })
    }
}
