//! `[multicast]`: the groups to which a message can be addressed.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Design;
use super::terminals::{TerminalList, terminals_in};
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::config::error::{Checked, ConfigError};
use crate::traffic::groups::Groups;

const MAX_GROUPS: usize = 1 << u16::BITS;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MulticastSpec {
    /// Up to 65,536 multicast groups, each a list of terminals, as in `[[0, 1, 2], [3, 4]]`.
    /// Required.
    groups: Vec<TerminalList>,
}

impl MulticastSpec {
    pub fn check(&self, terminals: u32) -> Checked<Groups> {
        if self.groups.len() > MAX_GROUPS {
            let message = format!("has over {MAX_GROUPS} groups");
            return Err(ConfigError::new("multicast.groups", message));
        }
        let check = |(index, list)| {
            let key = format!("multicast.groups.{index}");
            let mut members = terminals_in(&key, list, terminals)?;
            members.sort_unstable();
            members.dedup();
            if members.is_empty() {
                return Err(ConfigError::new(&key, "has no member").remedy("list its terminals"));
            }
            Ok(members)
        };
        let listed = self.groups.iter().enumerate().map(check).collect::<Checked<_>>()?;
        Ok(Groups { terminals, listed })
    }
}

impl Design {
    /// Lists more groups after the netlist's own, and gives the number of the first.
    pub(crate) fn add_groups(&mut self, more: Vec<Vec<TerminalId>>) -> Result<u32> {
        let listed = &mut Arc::make_mut(&mut self.groups).listed;
        let first = listed.len();
        listed.extend(more);
        if listed.len() > MAX_GROUPS {
            return Err(Error::new(format!(
                "the netlist and the trace have more than {MAX_GROUPS} multicast groups"
            )));
        }
        Ok(first as u32)
    }
}
