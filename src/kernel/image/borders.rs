//! What each element knows of the image: its own tile, and the border pixels that have reached it.

use super::{Area, Element, ImageWindow, Point};
use crate::kernel::{Word, datum};

type Pixel = u8;

pub struct Borders {
    pub window: ImageWindow,
    /// Each element's in turn, row by row.
    pixels: Vec<Option<Pixel>>,
    each: usize,
}

impl Borders {
    pub fn new(window: ImageWindow) -> Self {
        let each = window.border_pixels() as usize;
        Self { window, pixels: vec![None; each * window.elements().len()], each }
    }

    /// The image itself.
    fn true_pixel(&self, element: Element, [x, y]: Point) -> Pixel {
        let [left, top] = self.window.origin(element);
        datum((left + x) as u64, (top + y) as u64) as Pixel
    }

    fn place(&self, element: Element, [x, y]: Point) -> usize {
        let window = &self.window;
        let (width, height) = (window.length(0), window.length(1));
        let in_frame =
            (y + window.margin(1)) * (width + 2 * window.margin(0)) + x + window.margin(0);
        let own_rows_before = (y + i64::from(x >= width)).clamp(0, height);
        element as usize * self.each + (in_frame - own_rows_before * width) as usize
    }

    pub fn read(&self, element: Element, point: Point) -> Option<Word> {
        if self.window.tile().contains(point) {
            return Some(self.true_pixel(element, point).into());
        }
        self.pixels[self.place(element, point)].map(Word::from)
    }

    pub fn write(&mut self, element: Element, point: Point, word: Word) {
        let place = self.place(element, point);
        self.pixels[place] = Some(word as Pixel);
    }

    /// Whether each element has every pixel of the image that is within the window's reach of its tile.
    pub fn equal_the_image(&self) -> bool {
        let (window, reach) = (&self.window, i64::from(self.window.reach));
        let (width, height) = (window.length(0), window.length(1));
        let around = [
            [-reach..width + reach, -reach..0],
            [-reach..0, 0..height],
            [width..width + reach, 0..height],
            [-reach..width + reach, height..height + reach],
        ]
        .map(Area);
        window.elements().all(|element| {
            let image = window.image_for(element, 0);
            let is_right =
                |point| self.read(element, point) == Some(self.true_pixel(element, point).into());
            let mut areas = around.iter().map(|area| area.within(&image));
            areas.all(|area| (0..area.pixels()).map(|index| area.point(index)).all(is_right))
        })
    }
}
