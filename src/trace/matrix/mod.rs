//! Traffic matrices: a row for each source and a column for each destination.
//!
//! `lines` reads the file, `table` finds its labels and totals, and `labels` turns those into terminals.

mod labels;
mod lines;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use lines::find;

use super::feed::Decoder;
use super::input::Input;
use super::label::Label;
use super::noxim::{self, Likeness};
use super::reading::Endpoints;
use super::sheet::rows;
use super::sorter::Sorter;
use super::{Facts, flows, native};
use crate::base::error::{Error, Result};
use crate::base::foreign::{Role, refuse_json, refuse_text};
use crate::base::{MAX_TRANSFER_BYTES, TerminalId};
use table::Table;

const MAX_SIDE: usize = 4096;

/// A square of numbers, 0 or more, with a row and a column for each terminal.
pub struct Matrix {
    pub rows: Vec<Vec<f64>>,
    labelled: bool,
    /// Of each row, or none if they are known by their numbers.
    labels: Vec<Label>,
    /// How its labels and totals were read.
    notes: Vec<String>,
}

impl Matrix {
    /// `terminals` are the network's, which tell whether labels count from 1.
    pub fn load(path: &Path, terminals: u32) -> Result<Self> {
        let read = |input: Input| {
            let head = rows::head(&input)?;
            refuse_text(&head, Role::Traffic)?;
            refuse_json(&head, Role::Traffic)?;
            match noxim::likeness(&head) {
                Likeness::Sure => Err(Error::new("this is a Noxim traffic table, and no matrix")
                    .remedy("give `pattern = \"flows\"`, or put commas between a matrix's cells")),
                _ => Self::read(&input, &Endpoints::exactly(terminals)),
            }
        };
        read(Input::open(path)?).map_err(|error| error.in_file(path))
    }

    fn read(input: &Input, network: &Endpoints) -> Result<Self> {
        let (heading, lines) = lines::read(input)?;
        let mut table = Table::new(&input.path, heading, lines)?;
        let dropped = table.drop_totals()?.then(|| "the totals are left out".into());
        let (placement, labelled) = (table.placement(network)?, table.is_labelled());
        let side = placement.rows.iter().chain(&placement.columns).max().map_or(0, |last| last + 1);
        let mut rows = vec![vec![0.0; side]; side];
        for (line, &source) in table.lines.into_iter().zip(&placement.rows) {
            for (value, &destination) in line.values.into_iter().zip(&placement.columns) {
                rows[source][destination] = value;
            }
        }
        let notes = dropped.into_iter().chain(placement.note).collect();
        Ok(Self { rows, labelled, labels: placement.labels, notes })
    }

    fn terminal(&self, row: usize, endpoints: &Endpoints) -> Result<TerminalId> {
        match self.labels.get(row).filter(|_| endpoints.is_mapped()) {
            Some(Label::Name(name)) => endpoints.place_named(name, row as u64),
            Some(Label::Number(number)) => endpoints.place(*number),
            None => endpoints.place(row as u64),
        }
    }

    /// Each cell above 0, with its source and destination.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], f64)> {
        let cells = (0..).zip(&self.rows).flat_map(|(source, row)| {
            (0..).zip(row).map(move |(destination, &value)| ([source, destination], value))
        });
        cells.filter(|&(_, value)| value > 0.0)
    }
}

fn not_square(message: String) -> Error {
    let (trace, list) = (native::SCHEMA.header(), flows::SCHEMA.header());
    let headers = format!("a trace starts with `{trace}`, a flow list with `{list}`");
    Error::new(message).remedy(format!("a file with no header is a square matrix; {headers}"))
}

/// One exchange: each cell is the bytes of one transfer, which starts in cycle 0.
pub fn open(input: &Input, endpoints: Endpoints, facts: &mut Facts) -> Result<Box<dyn Decoder>> {
    let matrix = Matrix::read(input, &endpoints)?;
    let (side, terminals) = (matrix.rows.len(), endpoints.terminals);
    let has_diagonal = matrix.cells().any(|([source, destination], _)| source == destination);
    if side == native::SCHEMA.required && has_diagonal && !matrix.labelled {
        let header = native::SCHEMA.header();
        return Err(Error::new("this may be a 4x4 matrix, or four messages with no header")
            .remedy(format!("label the matrix's rows, or start the trace with `{header}`")));
    }
    if !endpoints.hold(side as u64) {
        let message =
            format!("the matrix has {side} rows, but the netlist has {terminals} terminals");
        return Err(
            Error::new(message).remedy("add terminals, or give `--fold` or a `--station-map`")
        );
    }
    facts.warnings.push(format!("read as a {side}x{side} matrix of bytes, all sent in cycle 0"));
    facts.warnings.extend(matrix.notes.clone());
    let mut sorter = Sorter::default();
    for source in 0..side {
        // Each starts with its next neighbour, or all would send to terminal 0 at once.
        for destination in (1..=side).map(|step| (source + step) % side) {
            let bytes = matrix.rows[source][destination];
            if bytes.fract() != 0.0 || bytes > MAX_TRANSFER_BYTES as f64 {
                return Err(Error::new(format!(
                    "{bytes} from {source} to {destination} is not a whole number of bytes \
                     up to {MAX_TRANSFER_BYTES}"
                ))
                .remedy("for weights, give the netlist's traffic `pattern = \"matrix\"`"));
            }
            if bytes > 0.0 {
                let [from, to] = [source, destination].map(|it| matrix.terminal(it, &endpoints));
                sorter.add(0, [from?, to?], bytes as u64)?;
            }
        }
    }
    sorter.finish(Ok)
}
