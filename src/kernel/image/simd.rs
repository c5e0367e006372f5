//! The elements exchange borders in lock-step, under one controller.
//!
//! In a transfer, every element that holds a word sends it over one link in the same direction, and
//! the next transfer waits until all have arrived. A word is known only by who holds it when its
//! route ends.

use std::collections::{BTreeMap, VecDeque};

use super::borders::Borders;
use super::{Area, Element, ImageWindow, Point, Side, Strip};
use crate::base::Cycle;
use crate::base::error::Result;
use crate::kernel::outcome::Outcome;
use crate::kernel::{Kernel, Word};
use crate::topology::grid::Grid;
use crate::topology::{step_round, strides};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Direction {
    /// The dimension's stride and size.
    stride: u32,
    size: u32,
    is_up: bool,
}

/// The shortest way, dimension by dimension, and upwards if both ways round are as long.
fn route(grid: &Grid, from: Element, to: Element) -> Vec<Direction> {
    let mut route = Vec::new();
    let ends = grid.coordinates(from).zip(grid.coordinates(to));
    for (dimension, ((here, there), stride)) in ends.zip(strides(&grid.dims)).enumerate() {
        let size = grid.dims[dimension];
        let up = (there + size - here) % size;
        let is_up = if grid.wraps(dimension) { 2 * up <= size } else { there >= here };
        let hops = if is_up { up } else { size - up };
        route.extend((0..hops).map(|_| Direction { stride, size, is_up }));
    }
    route
}

/// Elements whose words all take the same directions.
struct Group {
    route: Vec<Direction>,
    members: Vec<Member>,
}

struct Member {
    sender: Element,
    /// The image, as the receiver addresses it.
    image: Area,
}

/// The groups that serve each element from its neighbour on one side.
fn groups(window: &ImageWindow, grid: &Grid, side: Side) -> Vec<Group> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for receiver in window.elements() {
        if let Some(sender) = window.neighbour(receiver, side) {
            let member = Member { sender, image: window.image_for(receiver, 0) };
            groups.entry(route(grid, sender, receiver)).or_default().push(member);
        }
    }
    groups.into_iter().map(|(route, members)| Group { route, members }).collect()
}

pub struct Simd {
    borders: Borders,
    word_bytes: u64,
    /// By axis, and then the low side and the high.
    groups: [[Vec<Group>; 2]; 2],
    /// Each strip with the number of a group that moves it. The first is the one at hand.
    passes: VecDeque<(Strip, usize)>,
    /// The words of the pass at hand that have set out, and the address of the last.
    words_begun: i64,
    point: Point,
    /// The directions that the word at hand has still to take, the next one last.
    route_left: Vec<Direction>,
    /// The elements' transfer registers.
    held: Vec<(Element, Word)>,
    sending: Vec<Message>,
    under_way: usize,
    next: Next,
    transfers: u64,
    words_arrived: u64,
    /// The words of all passes, and of those that are over.
    addresses: u64,
    addresses_done: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Transfer(Cycle),
    Arrivals,
    EndOfWork(Cycle),
    Nothing,
}

impl Simd {
    pub fn new(window: ImageWindow, grid: &Grid, word_bytes: u64) -> Self {
        let groups = [0, 1].map(|axis| Side::both(axis).map(|side| groups(&window, grid, side)));
        // The second axis carries the corners as well, so it had better be the cheaper.
        let cost =
            |axis: usize| groups[axis].iter().flatten().map(|it| it.route.len()).sum::<usize>();
        let mut passes = VecDeque::new();
        for pair in window.strips(usize::from(cost(1) >= cost(0))) {
            for (strip, groups) in pair.iter().zip(&groups[pair[0].side.axis]) {
                passes.extend((0..groups.len()).map(|group| (strip.clone(), group)));
            }
        }
        Self {
            borders: Borders::new(window),
            word_bytes,
            groups,
            addresses: passes.iter().map(|(strip, _)| strip.area.pixels() as u64).sum(),
            addresses_done: 0,
            passes,
            words_begun: 0,
            point: [0, 0],
            route_left: Vec::new(),
            held: Vec::new(),
            sending: Vec::new(),
            under_way: 0,
            next: Next::Transfer(0),
            transfers: 0,
            words_arrived: 0,
        }
    }

    /// Each enabled element reads the next word into its register. Says whether there was a next.
    fn load(&mut self) -> bool {
        let Some((Strip { side, area }, group)) = self.passes.front() else { return false };
        let Group { route, members } = &self.groups[side.axis][usize::from(side.sign > 0)][*group];
        self.point = area.point(self.words_begun);
        let source = self.borders.window.for_neighbour(self.point, *side);
        let enabled = members.iter().filter(|member| member.image.contains(self.point));
        let read = |it: &Member| Some((it.sender, self.borders.read(it.sender, source)?));
        self.held.extend(enabled.filter_map(read));
        self.route_left.splice(.., route.iter().rev().copied());
        self.addresses_done += 1;
        self.words_begun += 1;
        if self.words_begun == area.pixels() {
            self.passes.pop_front();
            self.words_begun = 0;
        }
        true
    }

    /// Begins the next transfer or, after the last, the work.
    fn advance(&mut self, now: Cycle) -> Next {
        if self.route_left.is_empty() {
            for (element, word) in self.held.drain(..) {
                self.borders.write(element, self.point, word);
            }
        }
        while self.held.is_empty() {
            if !self.load() {
                return Next::EndOfWork(now + self.work_cycles());
            }
        }
        let Direction { stride, size, is_up } =
            self.route_left.pop().expect("neighbours are at least a link apart");
        self.sending.extend(self.held.drain(..).map(|(element, word)| Message {
            value: Some(word),
            ..Message::new(element, step_round(element, stride, size, is_up), self.word_bytes)
        }));
        self.under_way = self.sending.len();
        self.transfers += 1;
        Next::Arrivals
    }

    fn work_cycles(&self) -> Cycle {
        self.borders.window.most_pixels() * self.borders.window.pixel_cycles
    }

    fn end_message(&mut self, now: Cycle) {
        self.under_way -= 1;
        if self.under_way == 0 {
            self.next = Next::Transfer(now + 1);
        }
    }
}

impl Workload for Simd {
    fn next_due(&self) -> Option<Cycle> {
        match self.next {
            Next::Transfer(cycle) | Next::EndOfWork(cycle) => Some(cycle),
            Next::Arrivals | Next::Nothing => None,
        }
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        if self.next == Next::Transfer(now) {
            self.next = self.advance(now);
        }
        if self.next == Next::EndOfWork(now) {
            self.next = Next::Nothing;
        }
        Ok(self.sending.pop())
    }

    fn delivered(&mut self, message: Message, now: Cycle) {
        self.held.extend(message.value.map(|word| (message.destination, word)));
        self.words_arrived += 1;
        self.end_message(now);
    }

    fn lost(&mut self, _message: Message, now: Cycle) {
        self.end_message(now);
    }

    fn progress(&self, _under_way: u64) -> (u64, u64) {
        (self.addresses_done, self.addresses)
    }
}

impl Kernel for Simd {
    fn outcome(&self, name: &'static str, cycles: Cycle) -> Outcome {
        Outcome {
            name,
            verified: self.next == Next::Nothing && self.borders.equal_the_image(),
            cycles,
            work_cycles: self.work_cycles(),
            words: self.words_arrived,
            transfers: Some(self.transfers),
            pixels: Some(self.borders.window.most_pixels()),
            ..Outcome::default()
        }
    }
}
