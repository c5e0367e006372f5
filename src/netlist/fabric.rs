//! What a switch's `fabric` asks of the rest of a network.

use super::Design;
use super::fault::{Checked, Fault};
use crate::base::error::{Error, Result};
use crate::kernel::Job;
use crate::switch::design::Fabric;
use crate::traffic::message::Message;

impl Design {
    /// The fabric, if it is one that pays no heed to destinations, with the kernel that it serves.
    fn own_purpose(&self) -> Option<(Fabric, &'static str)> {
        self.switch_designs.iter().find_map(|design| match design.fabric()? {
            Fabric::Batcher => Some((Fabric::Batcher, "sort")),
            Fabric::Counting => Some((Fabric::Counting, "count")),
            Fabric::BatcherBanyan => None,
        })
    }

    /// Refuses a message that would not go where it says.
    pub(crate) fn check_fabric_carries(&self, message: &Message) -> Result<()> {
        let is_token = || {
            message.destination == message.source && self.interface.packing.flits(message.bits) == 1
        };
        match self.own_purpose() {
            Some((_, kernel)) if !is_token() => {
                let text = "this `fabric` takes only single flits that name their own senders";
                Err(Error::new(text).remedy(remedy(kernel)))
            }
            _ => Ok(()),
        }
    }
}

fn remedy(kernel: &str) -> String {
    format!("run `traffic.kernel = \"{kernel}\"` on it, or use `fabric = \"batcher-banyan\"`")
}

pub fn check(design: &Design) -> Checked<()> {
    let job = design.kernel.as_ref().map(|plan| &plan.job);
    let needed = match job {
        Some(Job::Sort { .. }) => Some((Fabric::Batcher, "batcher")),
        Some(Job::Count { .. }) => Some((Fabric::Counting, "counting")),
        _ => None,
    };
    let purpose = design.own_purpose();
    if let Some((fabric, name)) = needed
        && purpose.map(|it| it.0) != Some(fabric)
    {
        return Err(Fault::new("traffic.kernel", "needs a switch that does this")
            .remedy(format!("use one switch with `fabric = \"{name}\"`")));
    }
    let Some(switch) = design.switch_designs.iter().find(|it| it.fabric().is_some()) else {
        return Ok(());
    };
    let at_fabric = |fault: Fault| Err(fault.under("fabric").in_switch(&switch.name));
    if !design.outages.is_empty() {
        return at_fabric(Fault::clash("", "faults"));
    }
    let Some((_, kernel)) = purpose else { return Ok(()) };
    if design.graph.switches() > 1 {
        let fault = Fault::new("", "it does not route, so it must be the only switch");
        return at_fabric(fault.remedy("use `network.topology = \"single\"`"));
    }
    if !design.traffic.is_empty() || job.is_some() && needed.is_none() {
        let fault = Fault::new("", "it does not take messages to their destinations");
        return at_fabric(fault.remedy(remedy(kernel)));
    }
    Ok(())
}
