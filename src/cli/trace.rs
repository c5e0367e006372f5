//! `flitwise trace`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::Status;
use super::print::{print_answer, print_json, tell};
use super::replay::ReadingArguments;
use crate::base::error::{Error, Result};
use crate::base::output::refuse_overwriting;
use crate::trace::{self, Factor, Target, Trace};

/// Look into a trace of any format, or convert it to the native CSV
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise trace info traces/hot-spot.csv")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Count a trace's messages, bytes, cycles and terminals
    #[command(after_help = "Example: flitwise trace info traces/hot-spot.csv")]
    Info(Source),
    /// Write a trace as a native CSV
    #[command(
        after_help = "Example: flitwise trace convert traces/bursts.csv early.csv.gz --window :1000"
    )]
    Convert {
        #[command(flatten)]
        source: Source,

        /// The file to write; packed if its name ends in .gz or .bz2
        output: PathBuf,
    },
}

#[derive(Debug, Args)]
struct Source {
    /// A CSV, netrace, pcap, pcapng, Tenstorrent, GOAL or Chakra file, plain or compressed
    trace: PathBuf,

    /// The terminals of the network that it is for: a number, or a grid such as 10x12
    #[arg(long, value_name = "N|XxY", value_parser = grid)]
    terminals: Option<Grid>,

    /// The clock by which seconds become cycles [default: 1]
    #[arg(long, value_name = "GHZ")]
    clock_ghz: Option<Factor>,

    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: ReadingArguments,
}

#[derive(Debug, Clone)]
struct Grid(Vec<u32>);

fn grid(text: &str) -> Result<Grid> {
    let sides: Option<Vec<u32>> =
        text.split(['x', 'X', ',']).map(|it| it.trim().parse().ok()).collect();
    let count = |sides: &[u32]| sides.iter().try_fold(1, |count, &side| side.checked_mul(count));
    let sides = sides.filter(|sides| count(sides).is_some_and(|count| count > 0));
    sides.map(Grid).ok_or_else(|| Error::new("not a number of terminals, such as 64 or 10x12"))
}

impl Source {
    fn open(&self) -> Result<Trace> {
        if self.reading.fold && self.terminals.is_none() {
            return Err(Error::new("`--fold` needs `--terminals` to fold onto"));
        }
        let dims = self.terminals.clone().map(|Grid(sides)| sides);
        let target = Target { dims, clock_ghz: self.clock_ghz.map(Factor::get) };
        Trace::open(&self.trace, &self.reading.reading(), &target)
    }
}

pub fn main(arguments: Arguments) -> Result<Status> {
    match arguments.command {
        Command::Info(source) => {
            let info = source.open()?.info()?;
            print_answer(&info, source.json)?;
        }
        Command::Convert { source, output } => {
            refuse_overwriting(
                &output,
                source.reading.station_map().into_iter().chain(&trace::files(&source.trace)),
            )?;
            let messages = source.open()?.convert(&output)?;
            if source.json {
                print_json(&json!({ "messages": messages }))?;
            } else {
                // The trace itself may be going to standard output.
                tell(format_args!("wrote {messages} messages to {}", output.display()));
            }
        }
    }
    Ok(Status::Done)
}
