//! Switches, each made only of components.
//!
//! A switch meets the rest of the network only through its [`Pins`], and everything that it sends
//! takes at least a cycle to arrive. So switches can tick in any order.
//!
//! Each kind of *core* is one file, and most start with the same `inputs` and end with the same
//! `output_channels`. A design that asks for more round its core (a bypass, output buffers, a faster
//! clock) is `staged`, and one that copies or merges packets is `computing`.
//! `docs/switches.md` has a block diagram of each.

pub mod bank;
mod bus;
mod cascaded;
mod circuit;
pub mod computing;
mod deflecting;
pub mod design;
mod dropping;
mod input_buffered;
mod inputs;
pub mod io;
pub mod output_channels;
mod output_queued;
pub mod queue;
mod queue_matrix;
pub mod site;
mod staged;
pub mod stalls;
pub mod view;
mod wires;

use std::fmt::Debug;

use computing::{Admission, Computing};
use design::{Core, SwitchDesign};
use input_buffered::Refined;
use inputs::Occupancy;
use io::{Io, Pins};
use queue::{Obstacles, Queue};
use site::Site;
use view::View;
pub use wires::Wires;

use crate::base::flit::Flit;
use crate::base::{Channel, Cycle, Port};
use crate::component::describe::Reader;

/// What every kind of switch does.
pub trait Machine: Debug + Send + Sync + dyn_clone::DynClone {
    fn inputs(&self) -> &dyn Occupancy;

    /// The last edge of a link writes its flit into the input's queue.
    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit);

    /// Follows a cycle's arrivals, in a switch that must read their headers before it queues them.
    fn admit(&mut self, _admission: &mut Admission) {}

    /// The flits in an input's queue for which their sender has no credit yet.
    fn slots_in_use(&self, input: Port, channel: Channel) -> u32 {
        self.inputs().queued(input, channel)
    }

    /// The flits from an input that have bypassed its buffer since reset.
    fn bypassed(&self, _input: Port) -> u64 {
        0
    }

    /// The last edge of a link's backward wires, at the start of cycle `now`.
    fn receive_credit(&mut self, _output: Port, _channel: Channel, _now: Cycle) {}

    /// Brings its registers into the host's cache.
    fn warm(&self) {}

    /// Whether a tick would change nothing.
    fn is_idle(&self) -> bool {
        self.inputs().is_empty()
    }

    /// One cycle: the combinational phase settles `wires`, and the clock edge applies them.
    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires);

    /// The same on a network's own pins. Says whether it has more to do.
    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.tick(io, wires);
        !self.is_idle()
    }

    /// Gives each queue that holds a flit, and how many.
    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.inputs().queues(visit);
    }

    /// Gives each queue that cannot move until one of some others does.
    fn obstacles(&self, _view: &View, _stalled: &mut dyn FnMut(Queue, Obstacles)) {}

    /// The contents of the switch's instance, with the links that it drives.
    fn describe(&self, reader: &mut dyn Reader, view: &View);
}

dyn_clone::clone_trait_object!(Machine);

pub type Switch = Box<dyn Machine>;

/// Whether anything stands round its core.
fn has_stages(design: &SwitchDesign, site: &Site) -> bool {
    design.front.is_present() || staged::is_needed(design, site)
}

/// Arbiters take their seeds from `seed` upwards. `widest` is the most ports of the switches round it.
pub fn build(design: &SwitchDesign, outer: &Site, widest: usize, seed: u32) -> Switch {
    let site = &*computing::inner_site(design, outer);
    let core: Switch = match design.core() {
        Core::InputBuffered => input_buffered::build(design, site, widest, seed),
        Core::Refined => Box::new(Refined::new(design, site, seed)),
        Core::OutputQueued => Box::new(output_queued::OutputQueued::new(design, site, seed)),
        Core::QueueMatrix(queues) => {
            Box::new(queue_matrix::QueueMatrix::new(design, queues, site, seed))
        }
        Core::Bus(buses) => Box::new(bus::SharedBuses::new(design, buses, site, seed)),
        Core::Circuit => Box::new(circuit::Circuit::new(design, site, seed)),
        Core::Deflecting => Box::new(deflecting::Deflecting::new(design, site)),
        Core::Cascaded(fabric) => Box::new(cascaded::Cascaded::new(design, fabric, site)),
        Core::Dropping => Box::new(dropping::Dropping::new(design, site, seed)),
    };
    let switch = if staged::is_needed(design, site) {
        Box::new(staged::Staged::new(core, design, site))
    } else {
        core
    };
    if design.front.is_present() { Box::new(Computing::new(switch, design, outer)) } else { switch }
}
