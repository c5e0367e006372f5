//! The calendar, which carries what is in flight on all links.

use crate::base::{Cycle, Port, Vc};
use crate::component::link::Arrival;

/// Whether a pipe ends at a switch or at a terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sink {
    Switch = 0,
    Terminal = 1,
}

/// A fixed delay that ends at one port: a link with the stall-free stages before and after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pipe {
    node: u32,
    port: Port,
    /// Twice the delay plus the kind of sink: how far ahead in the calendar its list is.
    lists_ahead: u16,
}

impl Pipe {
    pub const MAX_DELAY: u32 = u16::MAX as u32 / 2;
    /// Marks a bank that another thread ticks. What it is sent is filed with the terminals'.
    pub const FAR: u32 = 1 << 31;

    /// Marks a link whose items are handed over to the [clock domains' links](super::domains).
    const HANDED_OVER: u32 = 1 << 30;

    /// That of such a link, either way.
    pub fn handing_over(link: usize, ends_at_switch: bool) -> Self {
        let far = if ends_at_switch { Self::FAR } else { 0 };
        Self::new(Sink::Terminal, far | Self::HANDED_OVER | link as u32, 0, 1)
    }

    /// The link of an arrival that came through such a pipe.
    pub fn link_handed_over(node: u32) -> Option<usize> {
        (node & Self::HANDED_OVER != 0).then_some((node % Self::HANDED_OVER) as usize)
    }

    pub fn new(sink: Sink, node: u32, port: Port, delay: u32) -> Self {
        assert!((1..=Self::MAX_DELAY).contains(&delay), "the netlist's limits bound each delay");
        Self { node, port, lists_ahead: 2 * delay as u16 + sink as u16 }
    }

    #[inline]
    pub fn delay(self) -> Cycle {
        Cycle::from(self.lists_ahead / 2)
    }

    #[inline]
    pub fn ends_at_switch(self) -> bool {
        self.lists_ahead.is_multiple_of(2) | (self.node >= Self::FAR)
    }

    /// The key under which [`Calendar::in_flight`] gives what was sent `age` cycles ago.
    pub fn place(self, age: usize) -> Place {
        let Self { node, port, lists_ahead } = self;
        Place { lists_ahead: usize::from(lists_ahead) - 2 * age, node, port }
    }
}

/// One stage of one pipe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    lists_ahead: usize,
    node: u32,
    port: Port,
}

impl Place {
    pub fn sink(self) -> Sink {
        if self.lists_ahead.is_multiple_of(2) { Sink::Switch } else { Sink::Terminal }
    }
}

/// Everything in flight, filed under the cycle in which it arrives, so that an idle link or a long
/// one costs nothing.
#[derive(Debug)]
pub struct Calendar<T> {
    /// A ring of two lists a cycle, one for each kind of sink.
    lists: Box<[Vec<Arrival<T>>]>,
}

impl<T: Copy> Calendar<T> {
    pub fn new(longest_delay: Cycle) -> Self {
        let cycles = (longest_delay as usize + 1).next_power_of_two();
        Self { lists: vec![Vec::new(); 2 * cycles].into() }
    }

    #[inline]
    fn list(&self, now: Cycle, lists_ahead: usize) -> usize {
        (2 * now as usize + lists_ahead) & (self.lists.len() - 1)
    }

    #[inline(always)]
    pub fn send(&mut self, now: Cycle, pipe: Pipe, vc: Vc, item: T) {
        let list = self.list(now, pipe.lists_ahead.into());
        self.lists[list].push(Arrival { node: pipe.node, port: pipe.port, vc, item });
    }

    /// Takes out what reaches one kind of sink in this cycle.
    #[inline]
    pub fn arrivals(
        &mut self,
        now: Cycle,
        sink: Sink,
    ) -> impl ExactSizeIterator<Item = Arrival<T>> {
        self.arriving(now, sink).drain(..)
    }

    /// What reaches one kind of sink in this cycle, left in place.
    pub fn arriving(&mut self, now: Cycle, sink: Sink) -> &mut Vec<Arrival<T>> {
        let list = self.list(now, sink as usize);
        &mut self.lists[list]
    }

    pub fn is_empty(&self) -> bool {
        self.lists.iter().all(Vec::is_empty)
    }

    /// How far ahead anything can be filed.
    pub fn horizon(&self) -> Cycle {
        self.lists.len() as Cycle / 2
    }

    /// Whether anything arrives in a cycle within the horizon.
    #[inline]
    pub fn has_arrivals(&self, cycle: Cycle) -> bool {
        (0..2).any(|sink| !self.lists[self.list(cycle, sink)].is_empty())
    }

    pub fn in_flight(&self, now: Cycle) -> impl Iterator<Item = (Place, Arrival<T>)> {
        (0..self.lists.len()).flat_map(move |lists_ahead| {
            self.lists[self.list(now, lists_ahead)]
                .iter()
                .map(move |&it| (Place { lists_ahead, node: it.node, port: it.port }, it))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_come_out_after_the_delay_one_a_cycle() {
        let pipe = Pipe::new(Sink::Terminal, 7, 0, 3);
        let mut calendar = Calendar::new(3);
        let mut seen = Vec::new();
        for now in 0..12 {
            assert_eq!(calendar.arrivals(now, Sink::Switch).len(), 0);
            seen.extend(calendar.arrivals(now, Sink::Terminal).map(|arrival| (now, arrival.item)));
            if [0, 1, 6].contains(&now) {
                calendar.send(now, pipe, 0, now);
            }
        }
        assert_eq!(seen, [(3, 0), (4, 1), (9, 6)]);
        assert_eq!(calendar.in_flight(12).count(), 0);
    }

    #[test]
    fn an_item_in_flight_is_found_at_its_stage() {
        let pipe = Pipe::new(Sink::Switch, 7, 2, 5);
        let mut calendar = Calendar::new(5);
        calendar.send(10, pipe, 1, ());
        assert_eq!((12..20).find(|&cycle| calendar.has_arrivals(cycle)), Some(15));
        assert!(calendar.in_flight(12).map(|(place, _)| place).eq([pipe.place(2)]));
    }
}
