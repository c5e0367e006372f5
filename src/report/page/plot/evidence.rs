//! Draws the manual's plot of predicted against recorded cycles from the table beside it.

use std::fs;

use super::{Axis, Chart, Guide, Mark, Plot, Series};

const PLOT: &str = "docs/plots/wormhole.svg";

#[test]
fn the_plot_against_silicon_is_that_of_its_table() {
    let mut table = csv::Reader::from_path("docs/plots/wormhole.csv").unwrap();
    let rows: Vec<(String, f64, f64)> = table.deserialize().map(Result::unwrap).collect();
    let series = |(name, is_dram): (&str, bool)| {
        let own = rows.iter().filter(|row| row.0.starts_with("DRAM") == is_dram);
        Series {
            name: name.into(),
            marks: own.map(|row| Mark::at(row.1, row.2)).collect(),
            scattered: true,
        }
    };
    let ticks = [2e3, 5e3, 1e4, 2e4, 5e4];
    let chart = Chart {
        x: Axis::logarithmic("recorded on the chip (cycles)", &ticks),
        y: Axis::logarithmic("predicted (cycles)", &ticks),
        series: [("from other cores", false), ("from DRAM", true)].map(series).into(),
        guides: vec![Guide { series: None, corners: vec![(2e3, 2e3), (5e4, 5e4)] }],
        dashed: "no error",
        ..Chart::default()
    };
    if std::env::var_os("UPDATE_PLOT").is_some() {
        fs::write(PLOT, chart.svg()).unwrap();
    }
    let kept = fs::read_to_string(PLOT).unwrap();
    assert!(kept.lines().eq(chart.svg().lines()), "run this test with UPDATE_PLOT=1");
}
