//! `flitwise permute`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::Status;
use super::netlist::NetlistArguments;
use super::print::print_answer;
use crate::analysis::passes::{Census, MAX_CONNECTIONS, Passes};
use crate::base::error::Result;
use crate::trace::read_connections;

/// Count the passes in which a network can make a permutation, or any set of connections
#[derive(Debug, Args)]
#[command(group = ArgGroup::new("what").required(true))]
#[command(after_help = "Example: flitwise permute hw/mesh8x8.toml --pattern transpose")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// A permutation, named as in traffic.pattern
    #[arg(long, value_name = "NAME", group = "what")]
    pattern: Option<String>,

    /// A CSV file with the columns source and destination
    #[arg(long, value_name = "FILE", group = "what")]
    connections: Option<PathBuf>,

    /// Every permutation of a small network
    #[arg(long, group = "what")]
    all: bool,

    /// Also give each connection's pass and path
    #[arg(long, conflicts_with = "all")]
    schedule: bool,

    /// Print the count as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let outline = arguments.netlist.load()?.outline()?;
    let connections = match (&arguments.pattern, &arguments.connections) {
        (Some(name), _) => outline.permutation(name).map_err(|error| error.at("--pattern"))?,
        (_, Some(file)) => read_connections(file, outline.graph.terminals(), MAX_CONNECTIONS)?,
        (None, None) => {
            let census = Census::of(&outline).map_err(|error| error.at("--all"))?;
            print_answer(&census, arguments.json)?;
            return Ok(Status::Done);
        }
    };
    let passes = Passes::of(&outline, &connections, arguments.schedule)?;
    print_answer(&passes, arguments.json)?;
    Ok(Status::Done)
}
