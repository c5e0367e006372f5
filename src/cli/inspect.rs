//! `flitwise inspect`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Status;
use super::netlist::NetlistArguments;
use super::print::{print_answer, tell};
use crate::analysis::Inspection;
use crate::base::error::Result;
use crate::base::output::{
    OutputFile, cannot_write, refuse_overwriting, refuse_sharing, write_whole,
};
use crate::report::dot;
use crate::topology::Graph;

/// Give a network's graph figures, its zero-load latency and the bound on its throughput
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise inspect hw/torus8x8.toml")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// Also write the switches, terminals and links to a Graphviz file
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,

    /// Also write the routes as a table, to be edited and named in routing.table.file
    #[arg(long, value_name = "FILE")]
    routes: Option<PathBuf>,

    /// Print the figures as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let netlist = arguments.netlist.load()?;
    let draw =
        |graph: &_, inputs: &[_]| arguments.dot.iter().try_for_each(|it| draw(graph, it, inputs));
    let inspection = match netlist.check_for_analysis() {
        Ok(design) => {
            if let Some(path) = &arguments.routes {
                refuse_overwriting(path, &design.files)?;
                refuse_sharing(path, arguments.dot.as_deref())?;
                write_whole(path, design.table_text()?.as_bytes())?;
            }
            draw(design.graph.original(), &design.files)?;
            Inspection::of(&design)
        }
        Err(why) if arguments.routes.is_some() => return Err(why),
        Err(why) => {
            let outline = netlist.outline()?;
            draw(&outline.graph, &outline.files)?;
            tell(format_args!("note: the figures that need a routing are left out: {why}"));
            Inspection::of_outline(&outline)
        }
    };
    print_answer(&inspection, arguments.json)?;
    Ok(Status::Done)
}

fn draw(graph: &Graph, path: &Path, inputs: &[PathBuf]) -> Result<()> {
    refuse_overwriting(path, inputs)?;
    let mut file = OutputFile::create(path)?;
    dot::write(graph, &mut file).map_err(|cause| cannot_write(path, cause))?;
    file.commit()
}
