//! The rules that every switch must keep, which are checked in each cycle of one from outside the crate.

use std::fmt;

use super::architecture::Placed;
use super::ports::LinkPlan;
use super::unit::InputUnits;
use super::wires::{Transfers, Wires};
use crate::base::{Port, Vc};
use crate::component::crossbar::Departure;
use crate::component::link::FlowControl;

/// A rule that a switch has broken.
#[derive(Debug, Clone)]
pub struct Violation {
    /// The instance inside the switch.
    pub part: String,
    pub rule: &'static str,
}

impl Violation {
    pub fn of_part(part: impl fmt::Display, rule: &'static str) -> Self {
        Self { part: part.to_string(), rule }
    }
}

/// Watches one switch's wires, and keeps its own count of each output's credits.
#[derive(Debug, Clone)]
pub struct RuleCheck {
    /// The slots of each input's queues. Empty if units in front add flits of their own.
    depths: Vec<u32>,
    outputs: Vec<LinkPlan>,
    write_ports: u16,
    /// By output and VC, the flits that have had no credit back.
    unreturned: Vec<Vec<u32>>,
}

#[inline(always)]
fn require(holds: bool, part: fmt::Arguments, rule: &'static str) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation::of_part(part, rule)) }
}

impl RuleCheck {
    pub fn new(Placed { design, ports, .. }: Placed) -> Self {
        let outputs = design.crossbar_outputs(ports).into_owned();
        let inputs = ports.inputs.iter().filter(|_| !design.front.is_present());
        Self {
            depths: inputs.map(|plan| plan.credits).collect(),
            unreturned: outputs.iter().map(|plan| vec![0; plan.link.channels.into()]).collect(),
            write_ports: design.write_ports(ports) as u16,
            outputs,
        }
    }

    pub fn receive_credit(&mut self, output: Port, vc: Vc) {
        if self.outputs[usize::from(output)].link.flow == FlowControl::Credits {
            self.unreturned[usize::from(output)][usize::from(vc)] -= 1;
        }
    }

    /// Comes between a cycle's two phases.
    pub fn check(&mut self, inputs: &InputUnits, wires: &Wires) -> Result<(), Violation> {
        for queue in inputs.occupied() {
            let depth = self.depths.get(usize::from(inputs.place(queue).0));
            let fits = depth.is_none_or(|&depth| inputs.count(queue) <= depth);
            require(fits, format_args!("{}", inputs.name(queue)), "overflows")?;
        }
        let Transfers { reads, departures, claims, .. } = &wires.transfers;
        for (place, &queue) in reads.iter().enumerate() {
            let name = inputs.name(queue as usize);
            require(
                inputs.count(queue as usize) > 0,
                format_args!("{name}"),
                "is read while it is empty",
            )?;
            let is_first = !reads[..place].contains(&queue);
            require(is_first, format_args!("{name}"), "is read twice in one cycle")?;
        }
        let targets = claims.iter().map(|it| (it.output, it.vc));
        for (output, vc) in targets.chain(departures.iter().map(|it| (it.output, it.vc))) {
            let plan = self.outputs.get(usize::from(output));
            let exists = plan.is_some_and(|plan| vc < plan.link.channels);
            require(exists, format_args!("out{output}.vc{vc}"), "does not exist")?;
        }
        let port = |it: &Departure| (it.output, it.write_port.min(self.write_ports - 1));
        for (place, departure @ Departure { output, .. }) in departures.iter().enumerate() {
            let is_first = departures[..place].iter().all(|it| port(it) != port(departure));
            require(is_first, format_args!("out{output}"), "is sent two flits in one cycle")?;
        }
        departures.iter().try_for_each(|&departure| self.spend_credit(departure))
    }

    fn spend_credit(&mut self, Departure { output, vc, .. }: Departure) -> Result<(), Violation> {
        let plan = &self.outputs[usize::from(output)];
        let unreturned = &mut self.unreturned[usize::from(output)][usize::from(vc)];
        *unreturned += u32::from(plan.link.flow == FlowControl::Credits);
        let name = format_args!("out{output}.vc{vc}");
        require(*unreturned <= plan.credits, name, "is sent a flit without a credit")
    }
}
