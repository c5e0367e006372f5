//! `[network]`: which switches there are, and how they are wired.

mod custom;
mod edge_list;
mod hierarchy;
mod plan;
mod regular;
mod wiring;

use super::document::Document;
use super::limits::{self, Purpose};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::required;
use crate::switch::design::SwitchDesign;
use crate::topology::family::Source;
use crate::topology::keys::NetworkSpec;
use hierarchy::Library;
pub use hierarchy::Subnetworks;
use plan::Plan;
use wiring::Wiring;

/// A network's keys, once they are checked.
enum Network<'a> {
    Generated(crate::topology::Shape),
    Listed(Wiring<'a>),
}

impl NetworkSpec {
    /// `designs` are in the order of their names.
    pub fn check<'a>(
        &self,
        subnetworks: &'a Subnetworks,
        designs: &'a [SwitchDesign],
        document: &'a Document,
        purpose: Purpose,
    ) -> Checked<Plan<'a>> {
        let library = Library::new(subnetworks, self, designs, document)?;
        self.plan(&library, purpose).map_err(|refusal| refusal.under("network"))
    }

    fn plan<'a>(&self, library: &Library<'a>, purpose: Purpose) -> Checked<Plan<'a>> {
        if self.gateways.is_some() {
            return Err(ConfigError::new("gateways", "nothing lies outside the whole network")
                .remedy("move the key to a `[subnetwork.NAME]`"));
        }
        let key = self.kind()?.sizes[0];
        let design = || self.design(library.designs);
        if self.switch.is_some() {
            design()?;
        }
        let plan = match self.network(library, &["network"])? {
            Network::Generated(shape) => regular::plan(self, shape, key, design)?,
            Network::Listed(wiring) => wiring.plan(key, design)?,
        };
        limits::check_memory(key, &plan.census, plan.terminals, purpose)?;
        Ok(plan)
    }

    /// `table` is the key of the network's own table.
    fn network<'a>(&self, library: &Library<'a>, table: &[&str]) -> Checked<Network<'a>> {
        Ok(Network::Listed(match self.kind()?.source {
            Source::Sizes(read) => return read(self).map(Network::Generated),
            Source::Nodes => custom::wiring(self, library)?,
            Source::File => edge_list::wiring(self, library, table)?,
            Source::OneSwitch => {
                let ports = required(&self.ports, "ports", "16")?.0;
                regular::check_ports("ports", ports.into())?;
                library.admit("ports", 1, ports.into())?;
                Wiring::of(&crate::topology::single(ports))
            }
        }))
    }

    /// The design of every switch that names none of its own.
    fn design<'a>(&self, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
        match (&self.switch, designs) {
            (Some(name), _) => design_named(name, designs),
            (None, [only]) => Ok(only),
            (None, _) => {
                Err(ConfigError::new("switch", "is missing, and there are several designs")
                    .remedy(format!("name one, as in `switch = \"{}\"`", designs[0].name)))
            }
        }
    }
}

fn design_named<'a>(name: &str, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
    let names = designs.iter().map(|design| design.name.as_str());
    let place = designs.binary_search_by(|design| design.name.as_str().cmp(name));
    let unknown = |_| ConfigError::unknown("switch", "switch design", name, names);
    Ok(&designs[place.map_err(unknown)?])
}
