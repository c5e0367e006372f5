//! A window slides over a square image that is shared out in tiles, so each element needs a border
//! of its neighbours' pixels.
//!
//! The border comes in strips, along one axis and then along the other. The second axis's strips
//! are longer by what the first one brought, which is how the corners arrive.

mod borders;
pub mod mimd;
pub mod simd;

use std::ops::Range;

use crate::base::Cycle;

/// 0 runs across the image, and 1 down it.
type Axis = usize;
/// Counted from a tile's first pixel, so that it is the same address in every element.
type Point = [i64; 2];
type Element = u32;

#[derive(Debug, Clone, Copy)]
pub struct ImageWindow {
    /// The image's side, in pixels.
    pub image: u32,
    /// The pixels that the window reaches beyond its centre.
    pub reach: u32,
    /// How many there are along each axis. Elements hold them row by row.
    pub tiles: [u32; 2],
    pub pixel_cycles: Cycle,
}

#[derive(Debug, Clone)]
struct Area([Range<i64>; 2]);

/// A part of the border that comes from one neighbour.
#[derive(Debug, Clone)]
struct Strip {
    side: Side,
    area: Area,
}

#[derive(Debug, Clone, Copy)]
struct Side {
    axis: Axis,
    /// -1 or 1.
    sign: i64,
}

impl Area {
    fn width(&self, axis: Axis) -> i64 {
        (self.0[axis].end - self.0[axis].start).max(0)
    }

    fn pixels(&self) -> i64 {
        self.width(0) * self.width(1)
    }

    /// Counts row by row.
    fn point(&self, index: i64) -> Point {
        [self.0[0].start + index % self.width(0), self.0[1].start + index / self.width(0)]
    }

    fn contains(&self, point: Point) -> bool {
        self.0[0].contains(&point[0]) && self.0[1].contains(&point[1])
    }

    fn within(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self([0, 1].map(|axis| a[axis].start.max(b[axis].start)..a[axis].end.min(b[axis].end)))
    }
}

impl Side {
    fn both(axis: Axis) -> [Self; 2] {
        [-1, 1].map(|sign| Self { axis, sign })
    }

    fn opposite(self) -> Self {
        Self { sign: -self.sign, ..self }
    }
}

impl ImageWindow {
    fn elements(&self) -> Range<Element> {
        0..self.tiles[0] * self.tiles[1]
    }

    /// A tile's length. Where the image does not divide, the last tiles reach past its edge.
    fn length(&self, axis: Axis) -> i64 {
        self.image.div_ceil(self.tiles[axis]).into()
    }

    /// The border's thickness. There is none where one tile spans the image.
    fn margin(&self, axis: Axis) -> i64 {
        if self.tiles[axis] > 1 { self.reach.into() } else { 0 }
    }

    /// What one element can hold of the others' pixels.
    pub fn border_pixels(&self) -> u64 {
        let framed = |axis| self.length(axis) + 2 * self.margin(axis);
        (framed(0) * framed(1) - self.length(0) * self.length(1)) as u64
    }

    fn tile(&self) -> Area {
        Area([0, 1].map(|axis| 0..self.length(axis)))
    }

    fn place(&self, element: Element) -> [i64; 2] {
        [element % self.tiles[0], element / self.tiles[0]].map(i64::from)
    }

    /// Where an element's tile starts in the image.
    fn origin(&self, element: Element) -> Point {
        let place = self.place(element);
        [0, 1].map(|axis| place[axis] * self.length(axis))
    }

    /// The image as an element addresses it, less so many pixels at each edge. It is empty for an
    /// element whose tile lies outside.
    fn image_for(&self, element: Element, inset: i64) -> Area {
        let (origin, side) = (self.origin(element), i64::from(self.image));
        if origin.iter().any(|&start| start >= side) {
            return Area([0..0, 0..0]);
        }
        Area(origin.map(|start| inset - start..side - inset - start))
    }

    fn neighbour(&self, element: Element, Side { axis, sign }: Side) -> Option<Element> {
        let mut place = self.place(element);
        place[axis] += sign;
        let is_inside = (0..self.tiles[axis].into()).contains(&place[axis]);
        is_inside.then(|| place[1] as u32 * self.tiles[0] + place[0] as u32)
    }

    /// The address under which the neighbour on a side has a point.
    fn for_neighbour(&self, mut point: Point, Side { axis, sign }: Side) -> Point {
        point[axis] -= sign * self.length(axis);
        point
    }

    /// The strips in order, as pairs from opposite sides. A border that is thicker than a tile
    /// takes several pairs, each of which passes on the one before.
    fn strips(&self, first: Axis) -> Vec<[Strip; 2]> {
        let mut pairs = Vec::new();
        let mut known = self.tile();
        for axis in [first, 1 - first] {
            let (length, margin) = (self.length(axis), self.margin(axis));
            for near in (0..margin).step_by(length as usize) {
                let far = margin.min(near + length);
                pairs.push(Side::both(axis).map(|side| {
                    let mut area = known.clone();
                    area.0[axis] =
                        if side.sign < 0 { -far..-near } else { length + near..length + far };
                    Strip { side, area }
                }));
            }
            known.0[axis] = -margin..length + margin;
        }
        pairs
    }

    /// The pixels that an element computes: those whose windows lie wholly in the image.
    fn pixels(&self, element: Element) -> u64 {
        self.tile().within(&self.image_for(element, self.reach.into())).pixels() as u64
    }

    fn most_pixels(&self) -> u64 {
        self.elements().map(|element| self.pixels(element)).max().unwrap_or(0)
    }
}
