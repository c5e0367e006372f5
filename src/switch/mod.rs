//! What every switch is built from, and how the engine clocks one.
//!
//! An [`architecture`] builds a [`structure`] of [`unit`](mod@unit)s and components, whose [`logic`] decides
//! what moves in each cycle. Everything that a switch sends takes at least a cycle to arrive, so
//! switches can tick in any order.
//!
//! A design that asks for more round its core (a bypass, output buffers, a faster clock) is
//! `staged`, one that copies or merges packets is `computing`, and one whose links store flits is `elastic`.

pub mod architecture;
pub mod bank;
pub mod computing;
pub mod design;
mod elastic;
pub mod feature;
pub mod keys;
pub mod logic;
pub mod lookup;
pub mod pipeline;
pub mod ports;
pub mod queue;
pub mod rtl;
pub mod rules;
mod staged;
pub mod stalls;
pub mod structure;
pub mod unit;
pub mod view;
pub mod wires;

use architecture::Placed;
use computing::Computing;
use design::SwitchDesign;
use elastic::Elastic;
use logic::Clocked;
use ports::PortConfig;
use rules::RuleCheck;
use staged::Staged;

/// A switch at reset. Its arbiters take their seeds from `seed` upwards.
pub fn build(design: &SwitchDesign, linked: &PortConfig, seed: u32) -> Box<dyn Clocked> {
    let received = linked.at_receiver();
    let placed = Placed { design, ports: &computing::inner_ports(design, &received), seed };
    let mut switch = design.architecture.build(placed).0;
    if design.checks_rules {
        switch.check_rules(RuleCheck::new(placed, switch.inputs().queue_numbers()));
    }
    if Staged::is_needed(design, placed.ports) {
        switch = Box::new(Staged::new(switch, design, placed.ports));
    }
    if design.front.is_present() {
        switch = Box::new(Computing::new(switch, design, linked));
    }
    if linked.inputs.iter().any(|plan| plan.elastic.is_some()) {
        switch = Box::new(Elastic::new(switch, linked));
    }
    switch
}
