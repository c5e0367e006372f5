//! What a switch's `fabric` asks of the rest of a network.

use super::Design;
use crate::base::error::{Error, Result};
use crate::config::error::{Checked, ConfigError};
use crate::kernel::Job;
use crate::switch::architecture::Service;
use crate::traffic::message::Message;

impl Design {
    /// The service of a switch that reads no destinations, with the kernel that uses it.
    fn own_purpose(&self) -> Option<(Service, &'static str)> {
        let service = self.switch_designs.iter().find_map(|design| design.needs.service)?;
        Some((service, if service == Service::Sort { "sort" } else { "count" }))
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
        Some(Job::Sort { .. }) => Some((Service::Sort, "batcher")),
        Some(Job::Count { .. }) => Some((Service::Count, "counting")),
        _ => None,
    };
    let purpose = design.own_purpose();
    if let Some((fabric, name)) = needed
        && purpose.map(|it| it.0) != Some(fabric)
    {
        return Err(ConfigError::new("traffic.kernel", "needs a switch that does this")
            .remedy(format!("use one switch with `fabric = \"{name}\"`")));
    }
    let switch = design.switch_designs.iter().find(|it| it.needs.service.is_some());
    let (Some(switch), Some((_, kernel))) = (switch, purpose) else { return Ok(()) };
    let at_fabric = |refusal: ConfigError| Err(refusal.under("fabric").in_switch(&switch.name));
    if design.graph.switches() > 1 {
        let refusal = ConfigError::new("", "it does not route, so it must be the only switch");
        return at_fabric(refusal.remedy("use `network.topology = \"single\"`"));
    }
    let has_other_traffic = job.is_some() && (needed.is_none() || !design.background.is_empty());
    if !design.traffic.is_empty() || has_other_traffic {
        let refusal = ConfigError::new("", "it does not take messages to their destinations");
        return at_fabric(refusal.remedy(remedy(kernel)));
    }
    Ok(())
}
