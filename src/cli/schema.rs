//! `flitwise schema`.

use clap::Args;

use super::Status;
use super::print::print_json;
use crate::base::error::Result;
use crate::netlist::schema;

/// Print the netlist's JSON Schema, by which an editor completes and checks its keys
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise schema > netlist.schema.json")]
pub struct Arguments {}

pub fn main(_: Arguments) -> Result<Status> {
    print_json(&schema()).map(|()| Status::Done)
}
