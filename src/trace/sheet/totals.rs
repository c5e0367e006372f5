//! Knows a spreadsheet's row of totals by its sums, whatever its label says.

use super::Sheet;
use super::header::trim;
use super::number::{self, Flaw};
use crate::base::error::{Error, Result};

/// Whether `value` is `sum`, but for the error of adding in floating point.
pub fn is_sum(value: f64, sum: f64) -> bool {
    (value - sum).abs() <= sum * 1e-12
}

/// Watches the four required columns of a sheet, whose sums can pass for one more row.
#[derive(Default)]
pub struct Totals {
    sums: [f64; 4],
    largest: [f64; 4],
    rows: u64,
    /// Set while the latest row holds the sums of those above it.
    refusal: Option<Error>,
}

impl Totals {
    /// `values` are those of the sheet's current row.
    pub fn add(&mut self, values: [f64; 4], sheet: &Sheet) {
        let holds_sums = self.rows > 1 && (0..4).all(|it| is_sum(values[it], self.sums[it]));
        self.refusal = (holds_sums && self.is_no_accident(sheet)).then(|| {
            let error = Error::new("this looks like a row of totals: it holds the columns' sums");
            sheet.rows.locate(error.remedy("delete the row, or move it up if it is traffic"))
        });
        for (column, value) in values.into_iter().enumerate() {
            self.sums[column] += value;
            self.largest[column] = self.largest[column].max(value);
        }
        self.rows += 1;
    }

    /// A column of zeros equals its sum by accident. So a label must be there, or three true sums.
    fn is_no_accident(&self, sheet: &Sheet) -> bool {
        let is_label = |cell| number::whole(trim(cell)) == Err(Flaw::NotANumber);
        let true_sums =
            self.sums.iter().zip(self.largest).filter(|(sum, most)| *sum > most).count();
        true_sums >= 3 || true_sums > 0 && sheet.rows.row.iter().any(is_label)
    }

    /// Refuses a sheet that ends in its totals.
    pub fn finish(&mut self) -> Result<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }
}
