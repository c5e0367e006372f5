//! What watches over a whole network from outside its switches: faults, recovery from deadlock, and
//! centralised control. Each acts at the start of a cycle, before the links deliver.

mod controller;
mod faults;
mod outages;
mod recovery;

use controller::Controller;
use faults::Faults;
pub use recovery::Detours;

use super::results::Supervised;
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::netlist::Design;
use crate::traffic::synthetic::NEVER;

#[derive(Debug)]
pub struct Supervision {
    faults: Option<Faults>,
    controller: Option<Controller>,
    /// The packets taken out of deadlocks, if they are.
    recovered: Option<u64>,
}

impl Supervision {
    pub fn of(design: &Design) -> Option<Box<Self>> {
        let faults = (!design.outages.is_empty()).then(|| Faults::new(design));
        let controller = design.routes.central.map(|_| Controller::new(design));
        let recovered = design.routes.recovery.map(|_| 0);
        design.is_supervised().then(|| Box::new(Self { faults, controller, recovered }))
    }

    #[cold]
    pub fn act(&mut self, simulation: &mut Simulation) {
        self.faults.iter_mut().for_each(|faults| faults.act(simulation));
        self.controller.iter_mut().for_each(|controller| controller.act(simulation));
        self.recovered.iter_mut().for_each(|count| *count += recovery::act(simulation));
    }

    /// The first cycle in which it must act although the network is silent.
    pub fn next_due(&self) -> Cycle {
        self.faults.as_ref().map_or(NEVER, Faults::next_due)
    }

    /// Whether the network is held still while the central controller sets its switches.
    pub fn is_setting_switches(&self) -> bool {
        self.controller.as_ref().is_some_and(Controller::is_setting)
    }

    pub fn results(&self) -> Supervised {
        Supervised {
            faults: self.faults.as_ref().map(|faults| faults.counts),
            control: self.controller.as_ref().map(|controller| controller.counts),
            recovered_packets: self.recovered,
        }
    }
}

impl Simulation {
    /// Whether no flit is in a switch or on a link, and no packet has partly entered.
    fn is_drained(&self) -> bool {
        self.network.is_asleep()
            && self.network.regions.iter().all(|region| region.links.flits.is_empty())
            && self.terminals.senders.iter().all(|sender| !sender.outgoing.has_begun())
    }
}
