//! `flitwise check`.

use clap::Args;

use super::Status;
use super::netlist::{NetlistArguments, warn_of_unread_keys};
use super::print::print_answer;
use crate::base::error::Result;
use crate::sim::safety::Safety;

/// Validate a netlist, and prove its routing free of deadlock or print the cycle
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise check hw/torus8x8.toml")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// Print the outcome as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let design = arguments.netlist.load()?.check()?;
    warn_of_unread_keys(&design);
    let safety = Safety::of(&design)?;
    print_answer(&safety, arguments.json)?;
    Ok(if safety.deadlock_free || safety.recovers { Status::Done } else { Status::DesignAtFault })
}
