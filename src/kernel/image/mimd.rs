//! Each element exchanges strips with its neighbours at its own pace, and then computes.

use super::borders::Borders;
use super::{Area, Element, ImageWindow, Strip};
use crate::base::Cycle;
use crate::kernel::Word;
use crate::kernel::mimd::Checkable;
use crate::kernel::outcome::Outcome;
use crate::program::{Block, Program, Step, Steps};

pub struct Exchange {
    borders: Borders,
    /// A block's label is its place here.
    strips: Vec<Strip>,
}

impl Exchange {
    /// Up and down come first, as those neighbours are the further apart in number.
    pub fn new(window: ImageWindow) -> Self {
        Self { borders: Borders::new(window), strips: window.strips(1).concat() }
    }

    /// The part of a strip that a receiver needs.
    fn needed(&self, receiver: Element, label: u64) -> Area {
        self.strips[label as usize].area.within(&self.borders.window.image_for(receiver, 0))
    }

    fn block(&self, receiver: Element, peer: Element, label: u64) -> Block {
        let words = self.needed(receiver, label).pixels() as u64;
        Block { peer, label, words, ..Block::default() }
    }
}

impl Program for Exchange {
    fn steps(&self, me: Element) -> Steps {
        let window = &self.borders.window;
        let side = |label: u64| self.strips[label as usize].side;
        let send = |label| {
            let receiver = window.neighbour(me, side(label).opposite())?;
            Some(Step::Send(self.block(receiver, receiver, label)))
        };
        let receive =
            |label| Some(Step::Receive(self.block(me, window.neighbour(me, side(label))?, label)));
        let pairs = (0..self.strips.len() as u64).step_by(2);
        let exchange = pairs.flat_map(|it| [send(it), send(it + 1), receive(it), receive(it + 1)]);
        let work = Step::Work(window.pixels(me) * window.pixel_cycles);
        Box::new(exchange.flatten().chain([work]).collect::<Vec<_>>().into_iter())
    }

    fn load(&self, me: Element, block: Block, offset: u32) -> Word {
        let point = self.needed(block.peer, block.label).point(offset.into());
        let side = self.strips[block.label as usize].side;
        let pixel = self.borders.read(me, self.borders.window.for_neighbour(point, side));
        pixel.expect("a strip is sent only after those that it passes on")
    }

    fn store(&mut self, me: Element, block: Block, offset: u32, word: Word) {
        self.borders.write(me, self.needed(me, block.label).point(offset.into()), word);
    }
}

impl Checkable for Exchange {
    fn is_right(&self, _ends: &[Cycle]) -> bool {
        self.borders.equal_the_image()
    }

    fn describe(&self, outcome: &mut Outcome) {
        outcome.pixels = Some(self.borders.window.most_pixels());
    }
}
