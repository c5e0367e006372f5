//! `flitwise cost`.

use clap::Args;

use super::Status;
use super::netlist::NetlistArguments;
use super::print::{print_answer, print_with, tell};
use crate::base::error::Result;
use crate::base::output::io_error;
use crate::cost::Bill;
use crate::report::bill::{By, Statement, write_csv};

/// Count a netlist's hardware, and estimate its area, clock and power
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise cost hw/mesh8x8.toml --set link.width=64")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// What to give a row each
    #[arg(long, value_enum, ignore_case = true, default_value_t = By::Component)]
    by: By,

    /// Print the bill as one JSON document
    #[arg(long)]
    json: bool,

    /// Print the rows as CSV, with every measure
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let design = arguments.netlist.load()?.check_for_bill()?;
    let bill = Bill::new(&design);
    let packages = bill.packages();
    if arguments.csv {
        print_with(|out| write_csv(&bill, arguments.by, out).map_err(io_error))?;
    } else {
        let statement = Statement::new(&bill, &packages, arguments.by)?;
        print_answer(&statement, arguments.json)?;
    }
    packages.over_limit.iter().for_each(tell);
    Ok(if packages.over_limit.is_empty() { Status::Done } else { Status::DesignAtFault })
}
