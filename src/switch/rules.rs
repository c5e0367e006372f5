//! The rules that every switch must keep, which are checked in each cycle of one from outside the crate.

use std::fmt;

use super::architecture::Placed;
use super::ports::LinkPlan;
use super::unit::InputUnits;
use super::wires::{Transfers, Wires};
use crate::base::mask::Mask;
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
    #[cold]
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
    /// The queues that are read, and the crossbar's outputs that are taken, in this cycle.
    read: Mask,
    taken: Mask,
}

macro_rules! require {
    ($holds:expr, $rule:literal, $($part:tt)+) => {
        if !$holds {
            return Err(Violation::of_part(format_args!($($part)+), $rule));
        }
    };
}

impl RuleCheck {
    pub fn new(Placed { design, ports, .. }: Placed, queues: usize) -> Self {
        let outputs = design.crossbar_outputs(ports).into_owned();
        let inputs = ports.inputs.iter().filter(|_| !design.front.is_present());
        Self {
            depths: inputs.map(|plan| plan.credits).collect(),
            unreturned: outputs.iter().map(|plan| vec![0; plan.link.channels.into()]).collect(),
            read: Mask::new(queues),
            taken: Mask::new(outputs.len() * design.write_ports(ports)),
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
            require!(fits, "overflows", "{}", inputs.name(queue));
        }
        if let Some(input) = wires.heads.repeated_input.or(wires.flits.repeated_input) {
            let rule = "makes two requests of an allocator that has one choice for each input";
            return Err(Violation::of_part(format_args!("in{input}"), rule));
        }
        let Transfers { reads, departures, claims, .. } = &wires.transfers;
        self.read.clear();
        self.taken.clear();
        for queue in reads.iter().map(|&queue| queue as usize) {
            require!(
                inputs.count(queue) > 0,
                "is read while it is empty",
                "{}",
                inputs.name(queue)
            );
            require!(
                !self.read.contains(queue),
                "is read twice in one cycle",
                "{}",
                inputs.name(queue)
            );
            self.read.insert(queue);
        }
        claims.iter().try_for_each(|claim| self.check_exists(claim.output, claim.vc))?;
        for &Departure { output, vc, write_port, .. } in departures {
            self.check_exists(output, vc)?;
            let each = usize::from(self.write_ports);
            let port = usize::from(output) * each + usize::from(write_port).min(each - 1);
            require!(!self.taken.contains(port), "is sent two flits in one cycle", "out{output}");
            self.taken.insert(port);
        }
        for &Departure { output, vc, .. } in departures {
            let plan = &self.outputs[usize::from(output)];
            let unreturned = &mut self.unreturned[usize::from(output)][usize::from(vc)];
            *unreturned += u32::from(plan.link.flow == FlowControl::Credits);
            require!(
                *unreturned <= plan.credits,
                "is sent a flit without a credit",
                "out{output}.vc{vc}"
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn check_exists(&self, output: Port, vc: Vc) -> Result<(), Violation> {
        let plan = self.outputs.get(usize::from(output));
        require!(
            plan.is_some_and(|it| vc < it.link.channels),
            "does not exist",
            "out{output}.vc{vc}"
        );
        Ok(())
    }
}
