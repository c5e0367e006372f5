//! The symbols of series, and the rows above a plot that name them.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Canvas, Drawn, GREY, WIDTH, aligned, colour, shortened, text_width};

const ROW: i32 = 32;
const INDENT: i32 = 24;
const SYMBOL: i32 = 36;
const LONGEST_NAME: usize = 76;

#[derive(Debug, Clone, Copy)]
pub enum Symbol {
    /// A series has its own shape, so that a plot reads without colour.
    Marker {
        series: usize,
        hollow: bool,
    },
    Hollow,
    Patch(usize),
    Dashes,
}

impl Symbol {
    pub fn draw(self, canvas: &Canvas, (x, y): (i32, i32)) -> Drawn {
        match self {
            Self::Marker { series, hollow } => {
                marker(canvas, (x, y), series, colour(series), hollow)
            }
            Self::Hollow => marker(canvas, (x, y), 0, GREY, true),
            Self::Patch(part) => canvas
                .draw(&Rectangle::new([(x - 9, y - 9), (x + 9, y + 9)], colour(part).filled())),
            Self::Dashes => [x - 12, x + 3].into_iter().try_for_each(|x| {
                canvas.draw(&PathElement::new([(x, y), (x + 9, y)], GREY.stroke_width(2)))
            }),
        }
    }
}

fn marker(canvas: &Canvas, (x, y): (i32, i32), shape: usize, ink: RGBColor, hollow: bool) -> Drawn {
    const CORNERS: [&[(i32, i32)]; 5] = [
        &[],
        &[(-5, -5), (5, -5), (5, 5), (-5, 5)],
        &[(0, -7), (7, 5), (-7, 5)],
        &[(0, -7), (7, 0), (0, 7), (-7, 0)],
        &[(0, 7), (7, -5), (-7, -5)],
    ];
    let (fill, edge) = (if hollow { WHITE } else { ink }.filled(), ink.stroke_width(2));
    let corners: Vec<_> =
        CORNERS[shape % CORNERS.len()].iter().map(|it| (x + it.0, y + it.1)).collect();
    if corners.is_empty() {
        return [fill, edge].iter().try_for_each(|&it| canvas.draw(&Circle::new((x, y), 6, it)));
    }
    canvas.draw(&Polygon::new(corners.clone(), fill))?;
    canvas.draw(&PathElement::new([&corners[..], &corners[..2]].concat(), edge))
}

/// It stands outside the plot, where it hides no data.
#[derive(Debug, Default)]
pub struct Legend(Vec<(Symbol, String, (i32, i32))>);

impl Legend {
    pub fn new<'a>(entries: impl IntoIterator<Item = (Symbol, &'a str)>) -> Self {
        let (mut legend, mut x, mut y) = (Self::default(), INDENT, ROW / 2 + 6);
        for (symbol, name) in entries.into_iter().filter(|it| !it.1.is_empty()) {
            let name = shortened(name, LONGEST_NAME);
            let width = SYMBOL + text_width(&name);
            if x > INDENT && x + width > WIDTH as i32 {
                (x, y) = (INDENT, y + ROW);
            }
            legend.0.push((symbol, name, (x, y)));
            x += width + 12;
        }
        legend
    }

    pub fn height(&self) -> u32 {
        self.0.last().map_or(0, |(.., (_, y))| (y + ROW / 2) as u32)
    }

    /// Gives the room that is left below it.
    pub fn draw<'a>(&self, canvas: &Canvas<'a>) -> Drawn<Canvas<'a>> {
        for (symbol, name, (x, y)) in &self.0 {
            symbol.draw(canvas, (x + SYMBOL / 2 - 4, *y))?;
            canvas.draw_text(name, &aligned(HPos::Left), (x + SYMBOL - 4, *y))?;
        }
        Ok(canvas.margin(self.height(), 0, 0, 0))
    }
}
