//! Text in columns.

use std::fmt::{self, Formatter};

use comfy_table::{CellAlignment, Table, presets};

/// The first column is set to the left and the others to the right.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        let (padding, alignment) =
            if place == 0 { (0, CellAlignment::Left) } else { (2, CellAlignment::Right) };
        column.set_padding((padding, 0)).set_cell_alignment(alignment);
    }
    table.trim_fmt()
}

/// A label, and the cells that follow it.
pub fn row(label: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(label.into()).chain(cells).collect()
}

/// A table with the header as the first row.
pub fn table_of(rows: &[Vec<String>]) -> String {
    table(&rows[0].iter().map(String::as_str).collect::<Vec<_>>(), rows[1..].iter().cloned())
}

/// Writes lines under one label.
pub fn section(
    out: &mut Formatter,
    label: &str,
    lines: impl IntoIterator<Item = String>,
) -> fmt::Result {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(lines).try_for_each(|(label, line)| writeln!(out, "{label:<14}{line}"))
}
