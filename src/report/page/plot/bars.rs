//! Level bars, each a stack of named parts.

use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::legend::{Legend, Symbol};
use super::{Axis, Canvas, Drawn, FAINT, INK, Plot, aligned, colour, font, shortened, text_width};
use crate::report::numbers::number;

const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone)]
pub struct Bars {
    axis: Axis,
    parts: Vec<String>,
    /// Each bar's name, and its length in each part.
    bars: Vec<(String, Vec<f64>)>,
}

/// A long name of a few parts keeps the end of each, which is its value.
fn fitted(name: &str) -> String {
    const MOST_PARTS: usize = 3;
    let parts = name.split(", ").collect_vec();
    if name.chars().count() <= LONGEST_NAME || parts.len() > MOST_PARTS {
        return shortened(name, LONGEST_NAME);
    }
    parts.iter().map(|it| shortened(it, LONGEST_NAME / parts.len())).join(", ")
}

impl Bars {
    /// A part that is empty everywhere keeps its colour, but is not in the legend.
    pub fn stacked(title: &str, parts: Vec<String>, bars: Vec<(String, Vec<f64>)>) -> Self {
        let bars = bars.into_iter().map(|it| (fitted(&it.0), it.1)).collect();
        Self { axis: Axis::new(title), parts, bars }
    }

    pub fn plain(title: &str, bars: impl Iterator<Item = (String, f64)>) -> Self {
        let bars = bars.map(|(name, length)| (name, vec![length]));
        Self::stacked(title, vec![String::new()], bars.collect())
    }

    fn legend(&self) -> Legend {
        let parts = self.parts.iter().enumerate();
        let shown = parts.filter(|(place, _)| self.bars.iter().any(|bar| bar.1[*place] > 0.0));
        Legend::new(shown.map(|(place, it)| (Symbol::Patch(place), &**it)))
    }
}

impl Plot for Bars {
    fn height(&self) -> u32 {
        let bars = self.bars.len() as u32;
        self.legend().height() + 98 + bars * (300 / bars.max(1)).clamp(34, 70)
    }

    fn is_empty(&self) -> bool {
        self.bars.is_empty()
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let names = self.bars.iter().map(|bar| text_width(&bar.0)).max().unwrap_or(0);
        let lengths = self.axis.over(self.bars.iter().map(|bar| bar.1.iter().sum()));
        let area = self.legend().draw(canvas)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .margin_left(names + 30)
            .margin_right(80)
            .x_label_area_size(66)
            .build_cartesian_2d(lengths, 0.0..self.bars.len() as f64)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .bold_line_style(FAINT)
            .axis_style(INK)
            .label_style(font())
            .x_desc(&self.axis.title)
            .draw()?;
        for (row, (name, lengths)) in self.bars.iter().rev().enumerate() {
            let (middle, mut end) = (row as f64 + 0.5, 0.0);
            for (part, length) in lengths.iter().enumerate().filter(|it| *it.1 > 0.0) {
                let corners = [(end, middle + 0.33), (end + length, middle - 0.33)];
                let styles = [colour(part).filled(), WHITE.into()];
                chart.draw_series(styles.map(|style| Rectangle::new(corners, style)))?;
                end += length;
            }
            let [(left, y), (right, _)] = [0.0, end].map(|x| chart.backend_coord(&(x, middle)));
            canvas.draw_text(name, &aligned(HPos::Right), (left - 12, y))?;
            canvas.draw_text(&number(end), &aligned(HPos::Left), (right + 8, y))?;
        }
        Ok(())
    }
}
