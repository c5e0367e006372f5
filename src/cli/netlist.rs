//! The arguments by which a command takes a netlist.

use std::path::{Path, PathBuf};

use clap::Args;

use super::print::tell;
use crate::base::error::Result;
use crate::netlist::{Design, Netlist};

#[derive(Debug, Args)]
pub struct NetlistArguments {
    /// The TOML file that describes the network
    netlist: PathBuf,

    /// Change one key of the netlist, as in traffic.load=0.2; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl NetlistArguments {
    pub fn load(&self) -> Result<Netlist> {
        load_netlist(&self.netlist, &self.set)
    }

    pub fn name(&self) -> String {
        name_of(&self.netlist)
    }
}

pub fn load_netlist(path: &Path, assignments: &[String]) -> Result<Netlist> {
    let mut netlist = Netlist::load(path)?;
    assignments.iter().try_for_each(|assignment| netlist.set(assignment))?;
    Ok(netlist)
}

pub fn warn_of_unread_keys(design: &Design) {
    design.unread_keys().for_each(|key| tell(format_args!("warning: {key}")));
}

/// What a report calls a netlist.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}
