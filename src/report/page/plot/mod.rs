//! Plots as SVG. Each kind is plain data that knows how to draw itself with `plotters`.

mod axis;
mod bars;
mod chart;
#[cfg(test)]
mod evidence;
mod hierarchy;
mod layout;
mod legend;
mod network;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use axis::Axis;
pub use bars::Bars;
pub use chart::{Chart, Guide, Mark, Series};
pub use network::NetworkMap;

/// `plotters` places things on whole pixels, so a plot is drawn larger than a page shows it.
const WIDTH: u32 = 960;
const FONT_SIZE: f64 = 25.0;
/// A generous mean for the width of a character, which SVG cannot measure.
const CHARACTER: i32 = 11;

const INK: RGBColor = RGBColor(0x22, 0x27, 0x2e);
const FAINT: RGBColor = RGBColor(0xe3, 0xe6, 0xea);
const GREY: RGBColor = RGBColor(0x7a, 0x82, 0x8c);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xf0, 0xe4, 0x42),
];

/// The most series, or parts of a bar, that one plot can tell apart.
pub const MOST_SERIES: usize = COLOURS.len();

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

pub trait Plot {
    fn height(&self) -> u32;

    fn draw(&self, canvas: &Canvas) -> Drawn;

    fn is_empty(&self) -> bool;

    fn svg(&self) -> String {
        let mut svg = String::new();
        let canvas = SVGBackend::with_string(&mut svg, (WIDTH, self.height())).into_drawing_area();
        let drawn = canvas.fill(&WHITE).and_then(|()| self.draw(&canvas));
        drawn.and_then(|()| canvas.present()).expect("drawing into a string cannot fail");
        drop(canvas);
        // The backend escapes markup, but XML has no way to write these at all.
        svg.retain(|it| it == '\n' || !(it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}')));
        compact(&svg)
    }
}

/// The backend repeats the font, and SVG's defaults, in every tag.
fn compact(svg: &str) -> String {
    let font = svg.split_once(" font-family=").and_then(|it| it.1.split_once(" opacity="));
    let font = font.map_or(String::new(), |it| format!(" font-family={}", it.0));
    let repeated = [&*font, r#" opacity="1""#, r#" stroke-width="1""#, r#" stroke="none""#];
    let line = |line: &str| match line.starts_with('<') {
        true => repeated.iter().fold(line.to_string(), |line, it| line.replace(it, "")),
        false => line.into(),
    };
    svg.split_inclusive('\n').map(line).collect::<String>().replacen('>', &(font + ">"), 1)
}

fn colour(series: usize) -> RGBColor {
    COLOURS[series % COLOURS.len()]
}

fn font() -> TextStyle<'static> {
    ("sans-serif", FONT_SIZE).into_font().color(&INK)
}

/// For text whose middle is at the given height.
fn aligned(side: HPos) -> TextStyle<'static> {
    font().pos(Pos::new(side, VPos::Center))
}

fn text_width(text: &str) -> i32 {
    CHARACTER * text.chars().count() as i32
}

/// Keeps both ends of a long name, where names that are alike tend to differ.
fn shortened(name: &str, most: usize) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= most {
        return name.into();
    }
    let (start, end) = (&characters[..most / 2], &characters[characters.len() + 1 - most / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn chart(name: &str, marks: Vec<Mark>, x: Axis) -> Chart {
        let series = vec![Series { name: name.into(), marks, ..Series::default() }];
        Chart { x, y: Axis::new(name), series, ..Chart::default() }
    }

    #[test]
    fn a_name_stays_text() {
        let svg = chart("</text><b>\u{1}&", vec![Mark::at(1.0, 2.0)], Axis::new("x")).svg();
        assert!(svg.contains("&lt;/text&gt;&lt;b&gt;&amp;") && !svg.contains("<b>"));
    }

    #[test]
    fn a_long_name_keeps_its_ends() {
        assert_eq!(["abcdef", "abcdefg"].map(|it| shortened(it, 6)), ["abcdef", "abc…fg"]);
    }

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn any_numbers_are_drawn_on_the_canvas(
            numbers in prop::collection::vec(
                prop::sample::select(&[0.0, 1e-9, 0.3, 0.3000001, 1.0, 64.0, 1e15, -2.0][..]), 2..9),
        ) {
            let marks: Vec<_> = numbers.windows(2).map(|it| Mark::at(it[0], it[1])).collect();
            let is_positive = numbers.iter().all(|&it| it > 0.0);
            let x = if is_positive { Axis::logarithmic } else { Axis::through };
            let svg = chart("y", marks, x("x", &numbers)).svg();
            for place in svg.split(" cx=\"").skip(1) {
                let across: u32 = place.split('"').next().unwrap().parse().unwrap();
                prop_assert!(across < WIDTH);
            }
            prop_assert!(svg.matches("<circle").count() >= numbers.len() - 1);
        }
    }
}
