//! The delay line.

use std::collections::VecDeque;

/// A pipeline inside a switch that nothing can stall.
///
/// State: what each stage holds. Timing: `cycles` edges. Cost: the stages' flip-flops, which its
/// owner describes.
///
/// The model notes the edge at which each item entered, and does not shift them.
#[derive(Debug, Clone)]
pub struct Delay<T> {
    cycles: u32,
    edges: u32,
    items: VecDeque<(u32, T)>,
}

impl<T: Copy> Delay<T> {
    /// An empty line of `cycles` stages.
    pub fn new(cycles: u32) -> Self {
        Self { cycles, edges: 0, items: VecDeque::new() }
    }

    /// Its stages.
    pub fn cycles(&self) -> u32 {
        self.cycles
    }

    /// Whether no stage holds anything.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Puts an item before the first stage.
    #[inline]
    pub fn enter(&mut self, item: T) {
        self.items.push_back((self.edges, item));
    }

    /// Takes the next of the items that have passed every stage.
    #[inline]
    pub fn leave(&mut self) -> Option<T> {
        let &(entered, item) = self.items.front()?;
        (self.edges.wrapping_sub(entered) >= self.cycles).then(|| {
            self.items.pop_front();
            item
        })
    }

    /// The clock edge, which moves every item on by a stage.
    #[inline]
    pub fn clock(&mut self) {
        self.edges = self.edges.wrapping_add(1);
    }

    /// The items that entered `age` edges ago.
    pub fn aged(&self, age: usize) -> impl Iterator<Item = T> {
        let entered = self.edges.wrapping_sub(age as u32);
        self.items.iter().filter(move |item| item.0 == entered).map(|item| item.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_leave_in_order_after_every_stage() {
        let mut delay = Delay::new(2);
        delay.enter('a');
        delay.enter('b');
        delay.clock();
        assert_eq!((delay.leave(), delay.aged(1).collect()), (None, String::from("ab")));
        delay.clock();
        assert_eq!([(); 3].map(|()| delay.leave()), [Some('a'), Some('b'), None]);
    }
}
