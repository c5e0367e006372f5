//! Marks on two axes: curves with their intervals, or a scatter.

use plotters::prelude::*;

use super::legend::{Legend, Symbol};
use super::{Axis, Canvas, Drawn, FAINT, GREY, INK, Plot, colour, font};

/// A curve of more marks than this is only a line.
const MOST_MARKERS: usize = 40;
/// The pixels of an interval that its marker would cover.
const HIDDEN_BAR: i32 = 8;

#[derive(Debug, Clone, Default)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub guides: Vec<Guide>,
    /// What the legend calls the dashed lines, and the hollow marks.
    pub dashed: &'static str,
    pub hollow: &'static str,
}

#[derive(Debug, Clone, Default)]
pub struct Series {
    pub name: String,
    pub marks: Vec<Mark>,
    /// Whether no line joins the marks.
    pub scattered: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    /// Half of the interval on `y`.
    pub error: Option<f64>,
    pub hollow: bool,
}

/// A dashed line: a bound, or a front.
#[derive(Debug, Clone)]
pub struct Guide {
    /// The series whose colour it has, if not grey.
    pub series: Option<usize>,
    /// An infinite coordinate stands for the plot's edge.
    pub corners: Vec<(f64, f64)>,
}

impl Mark {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, error: None, hollow: false }
    }
}

impl Chart {
    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.series.iter().flat_map(|series| &series.marks)
    }

    fn legend(&self) -> Legend {
        let marker = |series| Symbol::Marker { series, hollow: false };
        let series = self.series.iter().enumerate().map(|(place, it)| (marker(place), &*it.name));
        let hollow = self.marks().any(|it| it.hollow).then_some((Symbol::Hollow, self.hollow));
        let dashed = (!self.guides.is_empty()).then_some((Symbol::Dashes, self.dashed));
        Legend::new(series.chain(hollow).chain(dashed))
    }
}

impl Plot for Chart {
    fn height(&self) -> u32 {
        540 + self.legend().height()
    }

    fn is_empty(&self) -> bool {
        self.marks().next().is_none()
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let corners = || self.guides.iter().flat_map(|guide| &guide.corners);
        let tops = self.marks().map(|it| it.y + it.error.unwrap_or(0.0));
        let x = self.x.over(self.marks().map(|it| it.x).chain(corners().map(|it| it.0)));
        let y = self.y.over(tops.chain(corners().map(|it| it.1)));
        let (across, up) = (x.range(), y.range());
        let within =
            |(x, y): (f64, f64)| (x.clamp(across.start, across.end), y.clamp(up.start, up.end));

        let area = self.legend().draw(canvas)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .margin_right(30)
            .x_label_area_size(66)
            .y_label_area_size(96)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(FAINT)
            .axis_style(INK)
            .label_style(font())
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .draw()?;

        for guide in &self.guides {
            let style = guide.series.map_or(GREY, colour).stroke_width(2);
            let corners = guide.corners.iter().copied().map(within);
            chart.draw_series(DashedLineSeries::new(corners, 9, 6, style))?;
        }
        for (series, Series { marks, scattered, .. }) in self.series.iter().enumerate() {
            let style = colour(series).stroke_width(3);
            for pair in marks.windows(2).filter(|_| !scattered) {
                let ends = below(up.end, (pair[0].x, pair[0].y), (pair[1].x, pair[1].y));
                chart.draw_series(ends.map(|ends| PathElement::new(ends, style)))?;
            }
            let is_marked = *scattered || marks.len() <= MOST_MARKERS;
            for &Mark { x, y, error, hollow } in marks.iter().filter(|it| it.y <= up.end) {
                let ends = error.map(|error| [y - error, y + error].map(|y| within((x, y)).1));
                let pixels = |y| chart.backend_coord(&(x, y)).1;
                let ends = ends.filter(|&[low, high]| pixels(low) - pixels(high) > HIDDEN_BAR);
                let bar = ends.map(|[low, high]| {
                    ErrorBar::new_vertical(x, low, y, high, colour(series).stroke_width(2), 10)
                });
                if is_marked {
                    chart.draw_series(bar)?;
                    Symbol::Marker { series, hollow }.draw(canvas, chart.backend_coord(&(x, y)))?;
                }
            }
        }
        Ok(())
    }
}

/// The part of a line that is no higher than `top`.
fn below(top: f64, a: (f64, f64), b: (f64, f64)) -> Option<[(f64, f64); 2]> {
    let (low, high) = if a.1 <= b.1 { (a, b) } else { (b, a) };
    let share = ((top - low.1) / (high.1 - low.1)).min(1.0);
    (low.1 <= top).then_some([low, (low.0 + share * (high.0 - low.0), high.1.min(top))])
}
