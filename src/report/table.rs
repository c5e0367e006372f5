//! Tables of names and numbers.

use comfy_table::{CellAlignment, Table, presets};

use crate::cost::Figure;
use crate::analysis::estimate::Estimate;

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

/// The same, with the header as the first row.
pub fn table_of(rows: &[Vec<String>]) -> String {
    table(&rows[0].iter().map(String::as_str).collect::<Vec<_>>(), rows[1..].iter().cloned())
}

/// A whole number in full, and any other to four digits or its units.
pub fn significant(Figure(value): Figure) -> String {
    let decimals = (3.0 - value.log10().floor()).clamp(0.0, 12.0) as i32;
    let scale = 10f64.powi(decimals);
    ((value * scale).round() / scale).to_string()
}

/// The same, of either sign.
pub fn number(value: f64) -> String {
    let digits = significant(Figure(value.abs()));
    if value < 0.0 && digits != "0" { format!("-{digits}") } else { digits }
}

/// The interval to as many places as the mean.
pub fn with_interval(Estimate { mean, ci95 }: Estimate) -> String {
    let places = (3.0 - mean.abs().log10().floor()).clamp(0.0, 8.0) as usize;
    match ci95.filter(|&ci95| ci95 > 0.0) {
        Some(ci95) => format!("{mean:.places$} ± {ci95:.places$}"),
        None => number(mean),
    }
}
