//! `flitwise trace`, and the options by which any command reads a trace.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::Status;
use super::common::{print, print_json, tell};
use crate::base::error::{Error, Result};
use crate::base::output::refuse_overwriting;
use crate::trace::{Factor, Reading, Stations, Target, Trace, Window};
use crate::wave::Span;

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
    /// A CSV, netrace, pcap, pcapng or Tenstorrent file, plain or compressed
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

/// The command that takes these has an argument `trace`.
#[derive(Debug, Args)]
#[group(requires = "trace")]
pub struct ReadingArguments {
    /// Only the trace's messages in these cycles, or times such as 1.5ms:2s; either end may be left out
    #[arg(long, value_name = "FROM:TO")]
    window: Option<Window>,

    /// Replay the trace this many times faster; below 1 is slower
    #[arg(long, value_name = "FACTOR")]
    speed: Option<Factor>,

    /// Wrap the trace's endpoints round onto fewer terminals
    #[arg(long)]
    fold: bool,

    /// Create each message of the trace in its own cycle, whatever it waits for
    #[arg(long)]
    ignore_dependencies: bool,

    /// Only these regions of a netrace file, counted from 0
    #[arg(long, alias = "region", value_name = "N|FROM:TO", value_parser = regions)]
    regions: Option<Span>,

    /// The addresses that tell a capture's stations apart [default: link]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    stations: Option<Stations>,

    /// A CSV of station,terminal that places a capture's stations
    #[arg(long, value_name = "FILE")]
    station_map: Option<PathBuf>,
}

impl ReadingArguments {
    pub fn reading(&self) -> Reading {
        Reading {
            ignore_dependencies: self.ignore_dependencies,
            window: self.window,
            speed: self.speed,
            fold: self.fold,
            regions: self.regions.map(Span::inclusive),
            stations: self.stations,
            station_map: self.station_map.clone(),
            warn: Some(|warning| tell(format_args!("warning: {warning}"))),
        }
    }

    /// The file, besides the trace, that no output may replace.
    pub fn station_map(&self) -> Option<&PathBuf> {
        self.station_map.as_ref()
    }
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

fn regions(text: &str) -> Result<Span> {
    text.parse().map_err(|_| Error::new("not a region or a range of them, such as 2, 1:3 or 1:"))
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
            if source.json { print_json(&info) } else { print(&info) }?;
        }
        Command::Convert { source, output } => {
            refuse_overwriting(
                &output,
                source.reading.station_map().into_iter().chain([&source.trace]),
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
