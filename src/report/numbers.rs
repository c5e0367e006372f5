//! Numbers to as many digits as a reader wants.

use crate::analysis::estimate::Estimate;
use crate::cost::Figure;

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

/// Four decimals, or as many as three digits need.
pub fn rate(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..1e-6 => format!("{value:.2e}"),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).max(4.0) as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_rates_keep_three_digits() {
        assert_eq!([0.0, 0.3, 0.001234, 4e-12].map(rate), ["0", "0.3000", "0.00123", "4.00e-12"]);
    }
}
