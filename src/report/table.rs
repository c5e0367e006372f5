//! Tables of names and numbers.

use comfy_table::{CellAlignment, Table, presets};

use crate::cost::Figure;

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

/// A whole number in full, and any other to four digits or its units.
pub fn significant(Figure(value): Figure) -> String {
    let decimals = (3.0 - value.log10().floor()).clamp(0.0, 12.0) as i32;
    let scale = 10f64.powi(decimals);
    ((value * scale).round() / scale).to_string()
}
