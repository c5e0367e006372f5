//! A network's switches and links, with the use of each link as its colour.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::layout::{Layout, Place};
use super::{Canvas, Drawn, GREY, Plot, WIDTH, aligned};
use crate::report::numbers::number;
use crate::topology::{End, Graph};

const HEIGHT: u32 = 720;
const MARGIN: f64 = 56.0;
/// The room on the right for the scale of colours.
const SCALE: f64 = 150.0;

pub struct NetworkMap<'a> {
    pub graph: &'a Graph,
    /// For each link, the share of cycles in which it was busy.
    pub shares: &'a [f64],
    /// The share that is darkest.
    pub top: f64,
}

impl NetworkMap<'_> {
    /// More would be a blur, and a heavy page.
    pub const MOST_LINKS: usize = 16_384;

    /// Viridis, which also runs from light to dark in grey.
    fn colour(&self, share: f64) -> RGBColor {
        ViridisRGB.get_color(1.0 - (share / self.top.max(1e-9)).min(1.0))
    }

    fn draw_scale(&self, canvas: &Canvas) -> Drawn {
        const STEPS: i32 = 80;
        let (left, bottom) = (WIDTH as i32 - 130, HEIGHT as i32 / 2 + 200);
        for step in 0..=STEPS {
            let (share, y) = (self.top * f64::from(step) / f64::from(STEPS), bottom - 5 * step);
            let corners = [(left, y - 3), (left + 24, y + 3)];
            canvas.draw(&Rectangle::new(corners, self.colour(share).filled()))?;
            if step % (STEPS / 4) == 0 {
                let label = format!("{}%", number(100.0 * share));
                canvas.draw_text(&label, &aligned(HPos::Left), (left + 34, y))?;
            }
        }
        canvas.draw_text("cycles busy", &aligned(HPos::Left), (left - 4, bottom - 5 * STEPS - 34))
    }
}

impl Plot for NetworkMap<'_> {
    fn height(&self) -> u32 {
        HEIGHT
    }

    fn is_empty(&self) -> bool {
        self.shares.len() != self.graph.links().len() || self.shares.len() > Self::MOST_LINKS
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let layout = fitted(Layout::of(self.graph));
        let nodes: Vec<Place> = layout.switches.iter().chain(&layout.terminals).copied().collect();
        let pitch = closest(&nodes);
        let radius = (pitch / 7.0).clamp(2.0, 14.0);
        let is_dense = self.graph.hops().count() >= 2 * nodes.len();
        let stroke = (radius / if is_dense { 5.0 } else { 2.5 }).round().max(1.0);

        // The busiest are drawn last, so that nothing hides them.
        let mut links: Vec<_> = self.graph.links().iter().zip(self.shares).collect();
        links.sort_by(|a, b| a.1.total_cmp(b.1));
        let mut at_switch = vec![None; layout.switches.len()];
        for (link, &share) in links {
            match (layout.place(link.from), layout.place(link.to), link.from, link.to) {
                (Some(from), Some(to), ..) => {
                    let path = route(from, to, &nodes, pitch, stroke);
                    let style = self.colour(share).stroke_width(stroke as u32);
                    canvas.draw(&PathElement::new(path, style))?;
                }
                (.., End::Switch(it, _), _) | (.., End::Switch(it, _)) => {
                    at_switch[it as usize] = Some(self.colour(share));
                }
                _ => {}
            }
        }
        for (&place, fill) in layout.switches.iter().zip(at_switch) {
            let corners = [-radius, radius].map(|it| pixel((place.0 + it, place.1 + it)));
            canvas.draw(&Rectangle::new(corners, fill.unwrap_or(WHITE).filled()))?;
            canvas.draw(&Rectangle::new(corners, GREY))?;
        }
        for &place in &layout.terminals {
            canvas.draw(&Circle::new(pixel(place), 0.7 * radius, GREY.filled()))?;
        }
        self.draw_scale(canvas)
    }
}

fn pixel((x, y): Place) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

fn distance(a: Place, b: Place) -> f64 {
    libm::hypot(a.0 - b.0, a.1 - b.1)
}

/// Nodes that are numbered in turn stand side by side in every layout.
fn closest(nodes: &[Place]) -> f64 {
    nodes.windows(2).map(|pair| distance(pair[0], pair[1])).fold(f64::MAX, f64::min)
}

/// In pixels, in the middle of the canvas.
fn fitted(mut layout: Layout) -> Layout {
    let room = [f64::from(WIDTH) - SCALE, f64::from(HEIGHT)];
    let extents = [|it: &Place| it.0, |it: &Place| it.1].map(|along| {
        let all = layout.switches.iter().chain(&layout.terminals).map(along);
        all.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)))
    });
    let mut scales =
        [0, 1].map(|it| (room[it] - 2.0 * MARGIN) / (extents[it].1 - extents[it].0).max(1e-6));
    if !layout.stretches {
        scales = [scales[0].min(scales[1]); 2];
    }
    let fit = |edge: usize, it: f64| {
        room[edge] / 2.0 + scales[edge] * (it - extents[edge].0.midpoint(extents[edge].1))
    };
    for place in layout.switches.iter_mut().chain(&mut layout.terminals) {
        *place = (fit(0, place.0), fit(1, place.1));
    }
    layout
}

/// A link keeps to its right, so that both directions show, and bows round the nodes in its row.
fn route(from: Place, to: Place, nodes: &[Place], pitch: f64, stroke: f64) -> Vec<(i32, i32)> {
    let length = distance(from, to).max(1e-6);
    let right = ((from.1 - to.1) / length, (to.0 - from.0) / length);
    let is_in_line = right.0.abs().min(right.1.abs()) < 1e-6;
    let is_between = |&node: &Place| {
        node != from && node != to && distance(from, node) + distance(node, to) < length + 1e-6
    };
    let (bow, steps) = match is_in_line && nodes.iter().any(is_between) {
        true => ((0.5 * pitch * length / (length + 2.0 * pitch)).min(MARGIN - 8.0), 24),
        false => (0.0, 1),
    };
    let point = |step: i32| {
        let share = f64::from(step) / f64::from(steps);
        let aside = 0.9 * stroke + bow * (1.0 - (2.0 * share - 1.0).powi(4));
        let along = |from: f64, to: f64| from + share * (to - from);
        pixel((along(from.0, to.0) + aside * right.0, along(from.1, to.1) + aside * right.1))
    };
    (0..=steps).map(point).collect()
}
