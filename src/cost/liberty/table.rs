//! Liberty's lookup tables.

use liberty_parser::liberty::Group;

use super::{name, numbers, subgroup, word};

/// Reads a table at a slew and a load, in the library's units. Every axis that is no load is a slew.
pub fn look_up(library: &Group, table: &Group, slew: f64, load: f64) -> Option<f64> {
    let template = subgroup(library, "lu_table_template", name(table));
    let axis = |nth: u8| {
        let (template, index) = (template?, format!("index_{nth}"));
        let is_load = word(template, &format!("variable_{nth}"))?.contains("capacitance");
        let points = numbers(table, &index).or_else(|| numbers(template, &index))?;
        Some((points, if is_load { load } else { slew }))
    };
    let [(rows, row), (columns, column)] = [1, 2].map(|nth| axis(nth).unwrap_or((vec![0.0], 0.0)));
    let values = numbers(table, "values")?;
    if values.is_empty() || values.len() != rows.len() * columns.len() {
        return None;
    }
    let along_rows: Vec<_> =
        values.chunks(columns.len()).map(|it| interpolate(&columns, it, column)).collect();
    Some(interpolate(&rows, &along_rows, row))
}

/// Along the nearest segment, which is extended beyond the first and last points.
pub fn interpolate(points: &[f64], values: &[f64], at: f64) -> f64 {
    if points.len() == 1 {
        return values[0];
    }
    let upper = points.partition_point(|&point| point < at).clamp(1, points.len() - 1);
    let share = (at - points[upper - 1]) / (points[upper] - points[upper - 1]);
    values[upper - 1] + share * (values[upper] - values[upper - 1])
}
