//! A network's switches and links, with the use of each link as its colour.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::hierarchy::TITLE;
use super::layout::{Frame, Layout, Place, closest, distance};
use super::{
    CHARACTER, Canvas, Drawn, FONT_SIZE, GREY, Plot, WIDTH, aligned, shortened, text_width,
};
use crate::report::numbers::number;
use crate::topology::{End, Graph};

const HEIGHT: u32 = 720;
const MARGIN: f64 = 56.0;
/// The room on the right for the scale of colours.
const SCALE: f64 = 150.0;
const FRAME: RGBColor = RGBColor(0xf4, 0xf6, 0xf8);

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
        let (layout, unit) = fitted(Layout::of(self.graph));
        let nodes: Vec<Place> = layout.switches.iter().chain(&layout.terminals).copied().collect();
        let pitch = if layout.frames.is_empty() { closest(&nodes) } else { unit };
        let radius = (pitch / 7.0).clamp(2.0, 14.0);
        let is_dense = self.graph.hops().count() >= 2 * nodes.len();
        let stroke = (radius / if is_dense { 5.0 } else { 2.5 }).round().max(1.0);

        for frame in &layout.frames {
            let corners = frame.corners.map(pixel);
            canvas.draw(&Rectangle::new(corners, FRAME.filled()))?;
            canvas.draw(&Rectangle::new(corners, GREY))?;
        }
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
        for Frame { name, corners: [(left, top), (right, _)] } in &layout.frames {
            let (height, inset) = (TITLE * unit, (0.2 * unit).min(10.0));
            let place = (left + inset, top + inset / 2.0 + height.min(FONT_SIZE) / 2.0);
            label(canvas, name, place, (right - left - 2.0 * inset, height), FRAME)?;
        }
        for &switch in &layout.named {
            let (name, (x, y)) = (self.graph.switch_name(switch), layout.switches[switch as usize]);
            // The frames round it give the rest of its path.
            let name =
                name.rsplit('.').next().filter(|_| !layout.frames.is_empty()).unwrap_or(&name);
            let width = f64::from(text_width(name)).min(1.6 * pitch).min(2.0 * MARGIN);
            let room = (width, (TITLE * pitch).min(FONT_SIZE));
            // Links tend to lead towards the middle.
            let outwards = if y > f64::from(HEIGHT) / 2.0 + 1.0 { 1.0 } else { -1.0 };
            let place = (x - width / 2.0, y + outwards * (radius + 0.6 * room.1));
            label(canvas, name, place, room, WHITE)?;
        }
        self.draw_scale(canvas)
    }
}

fn pixel((x, y): Place) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

/// Text on a patch that hides the links behind it, in a box of some pixels whose left edge has its
/// middle at `place`. It is left out if it would be too small to read.
fn label(canvas: &Canvas, name: &str, place: Place, room: Place, patch: RGBColor) -> Drawn {
    const SMALLEST: f64 = 0.4;
    let scale = (room.1 / FONT_SIZE).min(room.0 / f64::from(text_width(name))).clamp(SMALLEST, 1.0);
    let most = (room.0 / scale / f64::from(CHARACTER) + 1e-6) as usize;
    if room.1 < SMALLEST * FONT_SIZE || most < name.chars().count().min(4) {
        return Ok(());
    }
    let name = shortened(name, most);
    let (width, half) = (scale * f64::from(text_width(&name)), 0.45 * scale * FONT_SIZE);
    let corners = [(place.0, place.1 - half), (place.0 + width, place.1 + half)].map(pixel);
    canvas.draw(&Rectangle::new(corners, patch.mix(0.85).filled()))?;
    let mut style = aligned(HPos::Center);
    style.font = style.font.resize(scale * FONT_SIZE);
    canvas.draw_text(&name, &style, pixel((place.0 + width / 2.0, place.1)))
}

/// In pixels, in the middle of the canvas, and the pixels across of one of its own units.
fn fitted(mut layout: Layout) -> (Layout, f64) {
    // A frame has its own margin round its switches.
    let margin = if layout.frames.is_empty() { MARGIN } else { MARGIN / 2.0 };
    let room = [f64::from(WIDTH) - SCALE, f64::from(HEIGHT)];
    let extents = [|it: &Place| it.0, |it: &Place| it.1].map(|along| {
        layout
            .places()
            .map(|it| along(it))
            .fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)))
    });
    let mut scales =
        [0, 1].map(|it| (room[it] - 2.0 * margin) / (extents[it].1 - extents[it].0).max(1e-6));
    if !layout.stretches {
        scales = [scales[0].min(scales[1]); 2];
    }
    let fit = |edge: usize, it: f64| {
        room[edge] / 2.0 + scales[edge] * (it - extents[edge].0.midpoint(extents[edge].1))
    };
    for place in layout.places() {
        *place = (fit(0, place.0), fit(1, place.1));
    }
    (layout, scales[0])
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
