//! Traffic matrices: a row for each source and a column for each destination.

use std::path::Path;

use super::Facts;
use super::feed::Decoder;
use super::input::{BYTE_ORDER_MARK, Input};
use super::reading::Endpoints;
use super::sheet::header::{Start, trim};
use super::sheet::number::{self, Flaw};
use super::sheet::rows::{self, Rows};
use super::sheet::shown;
use super::sorter::Sorter;
use super::{flows, native};
use crate::base::MAX_MESSAGE_BYTES;
use crate::base::error::{Error, Result};

/// A comma comes late, since with the others it may be a decimal mark.
const SEPARATORS: [u8; 5] = *b";\t|, ";
const MAX_SIDE: usize = 4096;

/// The first line of `head` that holds numbers, after a label or none.
pub fn find(head: &[u8]) -> Option<Start> {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let mut offset = head.len() - text.len();
    for (lines_above, line) in (0..).zip(text.split(|&byte| byte == b'\n')) {
        let holds_numbers = |&separator: &u8| {
            let cells = cells(line.split(|&byte| byte == separator), separator);
            let is_number = |cell: &&&[u8]| number::whole(cell) != Err(Flaw::NotANumber);
            let filled = || cells.iter().skip(1).filter(|cell| !cell.is_empty());
            let (numbers, filled) = (filled().filter(is_number).count(), filled().count());
            // A title such as `Run 3` is no labelled row, and a row with one bad cell is no title.
            match cells.first().is_some_and(|first| is_number(&first)) {
                true => 2 * numbers > filled,
                false => numbers == filled && numbers > 1,
            }
        };
        if !line.trim_ascii_start().starts_with(b"#")
            && let Some(separator) = SEPARATORS.into_iter().find(holds_numbers)
        {
            return Some(Start { offset, lines_above, separator });
        }
        offset += line.len() + 1;
    }
    None
}

/// Several spaces part two cells as one does.
fn cells<'a>(row: impl Iterator<Item = &'a [u8]>, separator: u8) -> Vec<&'a [u8]> {
    row.map(trim).filter(|cell| separator != b' ' || !cell.is_empty()).collect()
}

/// A square of numbers, 0 or more.
pub struct Matrix {
    pub rows: Vec<Vec<f64>>,
    labelled: bool,
}

/// A row as it stands in the file, less the empty cells at its end.
struct Line {
    number: u64,
    /// The first cell, if that is text. Its value is then 0, as an empty cell's is.
    label: Option<String>,
    values: Vec<f64>,
    /// With the empty cells.
    width: usize,
}

impl Line {
    fn read(rows: &Rows) -> Result<Self> {
        let mut cells = cells(rows.row.iter(), rows.separator());
        let (width, mut label) = (cells.len(), None);
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let value = |(place, cell): (usize, &[u8])| match number::real(cell, rows.separator()) {
            Err(Flaw::Empty) => Ok(0.0),
            Err(Flaw::NotANumber) if place == 0 => {
                label = Some(shown(cell));
                Ok(0.0)
            }
            value => value.map_err(|flaw| {
                let (complaint, remedy) = flaw.explain_real();
                let message = format!("`{}` in cell {} {complaint}", shown(cell), place + 1);
                rows.locate(Error::new(message).remedy(remedy))
            }),
        };
        let values = cells.into_iter().enumerate().map(value).collect::<Result<_>>()?;
        Ok(Self { number: rows.line(), label, values, width })
    }
}

/// Whether these are 0, 1, 2... or 1, 2, 3..., and so may be labels.
fn counts_up(values: impl Iterator<Item = f64> + Clone) -> bool {
    let from = |first: u32| values.clone().zip(first..).all(|(value, n)| value == f64::from(n));
    values.clone().count() > 1 && (from(0) || from(1))
}

impl Matrix {
    pub fn load(path: &Path) -> Result<Self> {
        Self::read(&Input::open(path)?)
    }

    fn read(input: &Input) -> Result<Self> {
        let no_numbers = || Error::new("no row of numbers starts a matrix").in_file(&input.path);
        let mut rows = Rows::open(input, find(&rows::head(input)?).ok_or_else(no_numbers)?)?;
        let (mut lines, mut has_corner) = (Vec::new(), false);
        while rows.advance()? {
            if rows.comment()?.is_some() || rows.is_blank() {
                continue;
            }
            let line = Line::read(&rows)?;
            if lines.is_empty() {
                has_corner =
                    line.label.is_some() || cells(rows.row.iter(), rows.separator())[0].is_empty();
            }
            let widest = lines.first().map_or(MAX_SIDE, |first: &Line| first.width.min(MAX_SIDE));
            if line.values.len() > MAX_SIDE + 1 || lines.len() > widest + 1 {
                let error = not_square(format!(
                    "the matrix has more rows than columns, or more than {MAX_SIDE} of either"
                ));
                return Err(rows.locate(error));
            }
            lines.push(line);
        }
        refuse_look_alikes(&lines, has_corner, input)?;
        Self::without_labels(lines, has_corner, input)
    }

    /// Labels above the columns that are text were passed over as a title.
    fn without_labels(mut lines: Vec<Line>, has_corner: bool, input: &Input) -> Result<Self> {
        let width = lines.iter().map(|line| line.values.len()).max().unwrap_or(0);
        let labels_rows = |lines: &[Line]| {
            lines.iter().all(|line| line.label.is_some())
                || width > lines.len() && counts_up(lines.iter().map(|line| line.values[0]))
        };
        let top = lines.first().map_or(&[][..], |line| &line.values[usize::from(has_corner)..]);
        let has_top = top.len() + 1 == lines.len()
            && counts_up(top.iter().copied())
            && (!has_corner || labels_rows(&lines[1..]));
        lines.drain(..usize::from(has_top));
        let has_side = labels_rows(&lines);
        let (side, skipped) = (lines.len(), usize::from(has_side));
        let row = |mut line: Line| {
            let error = if line.values.len() > side + skipped || line.width < side + skipped {
                let cells = line.width - skipped;
                not_square(format!("this row has {cells} numbers, and the matrix has {side} rows"))
            } else if let Some(label) = line.label.filter(|_| !has_side) {
                Error::new(format!("`{label}` in cell 1 is not a number"))
                    .remedy("label every row or none")
            } else {
                line.values.resize(side + skipped, 0.0);
                line.values.drain(..skipped);
                return Ok(line.values);
            };
            Err(error.at_line(&input.path, line.number))
        };
        let rows = lines.into_iter().map(row).collect::<Result<_>>()?;
        Ok(Self { rows, labelled: has_top || has_side })
    }

    /// Each cell above 0, with its source and destination.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], f64)> {
        let cells = (0..).zip(&self.rows).flat_map(|(source, row)| {
            (0..).zip(row).map(move |(destination, &value)| ([source, destination], value))
        });
        cells.filter(|&(_, value)| value > 0.0)
    }
}

/// Pivot tables that would pass for a matrix with one terminal more.
fn refuse_look_alikes(lines: &[Line], has_corner: bool, input: &Input) -> Result<()> {
    let [first, rest @ .., last] = lines else { return Ok(()) };
    let label = last.label.as_deref().unwrap_or_default().to_lowercase();
    if ["total", "grand total", "sum", "all"].contains(&label.as_str()) {
        return Err(Error::new("this looks like a row of totals, not a terminal")
            .at_line(&input.path, last.number)
            .remedy("delete the totals, or give the row another name"));
    }
    let top = first.values[1..].iter().copied();
    let side = rest.iter().chain([last]).map(|line| line.values[0]);
    let rises = !rest.is_empty() && top.clone().is_sorted_by(|a, b| a < b);
    if has_corner && rises && top.clone().eq(side) && !counts_up(top) {
        return Err(Error::new("these look like labels that leave out some terminals")
            .at_line(&input.path, first.number)
            .remedy("give every terminal a row and a column, or write 0 in the first cell"));
    }
    Ok(())
}

fn not_square(message: String) -> Error {
    Error::new(message).remedy(format!(
        "a file with no header is a square matrix; a trace starts with `{}`, a flow list with `{}`",
        native::SCHEMA.header(),
        flows::SCHEMA.header()
    ))
}

/// One exchange: each cell is a message of so many bytes, created in cycle 0.
pub fn open(input: &Input, endpoints: Endpoints, facts: &mut Facts) -> Result<Box<dyn Decoder>> {
    let matrix = Matrix::read(input)?;
    let (side, terminals) = (matrix.rows.len(), endpoints.terminals);
    let has_diagonal = matrix.cells().any(|([source, destination], _)| source == destination);
    if side == native::SCHEMA.required && has_diagonal && !matrix.labelled {
        return Err(Error::new("this may be a 4x4 matrix, or four messages with no header")
            .remedy(format!(
                "label the matrix's rows, or start the trace with `{}`",
                native::SCHEMA.header()
            )));
    }
    if !endpoints.hold(side as u64) {
        let message =
            format!("the matrix has {side} rows, but the netlist has {terminals} terminals");
        return Err(Error::new(message).remedy("add terminals, or `--fold`"));
    }
    facts.warnings.push(format!("read as a {side}x{side} matrix of bytes, all sent in cycle 0"));
    let mut sorter = Sorter::default();
    for source in 0..side {
        // Each starts with its next neighbour, or all would send to terminal 0 at once.
        for destination in (1..=side).map(|step| (source + step) % side) {
            let bytes = matrix.rows[source][destination];
            if bytes.fract() != 0.0 || bytes > MAX_MESSAGE_BYTES as f64 {
                return Err(Error::new(format!(
                    "{bytes} from {source} to {destination} is not a whole number of bytes \
                     up to {MAX_MESSAGE_BYTES}"
                ))
                .remedy("for weights, give the netlist's traffic `pattern = \"matrix\"`"));
            }
            if bytes > 0.0 {
                sorter.add(
                    0,
                    [source, destination].map(|it| it as u32 % terminals),
                    bytes as u32,
                )?;
            }
        }
    }
    sorter.finish(Ok)
}

#[cfg(test)]
mod tests {
    use crate::trace::Reading;
    use crate::trace::testing::{refusal, rows, rows_with};

    #[test]
    fn a_saved_matrix_reads_like_a_clean_one() {
        for text in [
            "0,8,0\n0,0,1000\n4,2,0\n",
            "\u{feff}0.0;8,0;0\r\n0;0;1 000\r\n;;\r\n4;2;0\r\n",
            "# saved by NumPy\n0.000e+00 8.000e+00 0.000\n  0   0 1.000e+03\n4.000 2 0",
            "Run 3\n\n,8,\n,,1000\n4,2,\n",
            "Bytes,,,\n0,8,0,\n0,0,1000,\n4,2,0,\n",
            ",0,1,2\n0,0,8,0\n1,0,0,1000\n2,4,2,0\n",
            "   0  1     2\n0  0  8     0\n1  0  0  1000\n2  4  2     0\n",
            "0,1,2\n0,8,0\n0,0,1000\n4,2,0\n",
            "1\t0\t8\t0\n2\t0\t0\t1000\n3\t4\t2\t0\n",
            "source,1,2,3\n1,0,8,0\n2,0,0,1000\n3,4,2,0\n",
            "from\\to,cpu,gpu,dram\ncpu,0,8,0\ngpu,0,0,1000\ndram,4,2,0\n",
            "\"0\",\"8\",\"0\"\n0,0,1000\n4,2,0\n",
        ] {
            assert_eq!(
                rows(text),
                [[0, 0, 1, 8], [0, 1, 2, 1000], [0, 2, 0, 4], [0, 2, 1, 2]],
                "{text}"
            );
        }
    }

    #[test]
    fn numbers_that_count_up_are_no_labels_where_the_square_needs_them() {
        assert_eq!(rows("0,1,2\n1,0,0\n2,0,0\n").len(), 4);
    }

    #[test]
    fn a_large_matrix_is_refused_or_folded() {
        let text =
            format!("{}{}8\n", format!("{}0\n", "0,".repeat(64)).repeat(64), "0,".repeat(64));
        assert!(refusal(&text).contains("65 rows, but the netlist has 64"));
        assert_eq!(rows_with(text, &Reading { fold: true, ..Reading::default() }), [[0, 0, 0, 8]]);
    }

    #[test]
    fn what_is_no_matrix_of_bytes_is_named() {
        for (text, says) in [
            ("0,1,2\n3,4\n5,6,7\n", "trace:2: this row has 2 numbers, and the matrix has 3 rows"),
            ("0,0,1,8\n5,1,0,8\n", "a trace starts with `cycle,source,destination,bytes`"),
            (&"5,1,0,8\n".repeat(99), "trace:7: the matrix has more rows than columns"),
            (&"5,1,0,8\n".repeat(4), "may be a 4x4 matrix, or four messages"),
            ("0,1\n2,x\n", "trace:2: `x` in cell 2 is not a number"),
            ("0,5\nx,0\n", "trace:2: `x` in cell 1 is not a number"),
            ("0,5,#REF!,7\n", "trace:1: `#REF!` in cell 3 is not a number"),
            (
                ",a,b,Total\na,0,5,5\nb,1,0,1\nTotal,1,5,6\n",
                "trace:4: this looks like a row of totals",
            ),
            (",2,5\n2,0,8\n5,8,0\n", "trace:1: these look like labels that leave out"),
            ("0,-1\n2,0\n", "trace:1: `-1` in cell 2 is negative"),
            ("0;1.000\n2;0\n", "is ambiguous"),
            ("0,0.5\n2,0\n", "0.5 from 0 to 1 is not a whole number of bytes"),
        ] {
            let error = refusal(text);
            assert!(error.contains(says), "{error}");
        }
    }
}
