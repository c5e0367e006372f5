//! The delay line.

/// A pipeline inside a switch that nothing can stall.
///
/// State: what each stage holds. Timing: `cycles` edges. Cost: the stages' flip-flops, which its
/// owner describes.
#[derive(Debug, Clone)]
pub struct Delay<T> {
    /// By the edges since they entered, from 0.
    stages: Box<[Vec<T>]>,
}

impl<T: Copy> Delay<T> {
    /// An empty line of `cycles` stages.
    pub fn new(cycles: u32) -> Self {
        Self { stages: vec![Vec::new(); cycles as usize + 1].into() }
    }

    /// Its stages.
    pub fn cycles(&self) -> u32 {
        self.stages.len() as u32 - 1
    }

    /// Whether no stage holds anything.
    pub fn is_empty(&self) -> bool {
        self.stages.iter().all(Vec::is_empty)
    }

    /// The clock edge. Takes some items in, and gives in their place those that entered `cycles` edges ago.
    #[inline]
    pub fn clock(&mut self, items: &mut Vec<T>) {
        std::mem::swap(&mut self.stages[0], items);
        self.stages.rotate_right(1);
        std::mem::swap(&mut self.stages[0], items);
    }

    /// The items that entered `age` edges ago.
    pub fn aged(&self, age: usize) -> impl Iterator<Item = T> {
        self.stages.get(age).into_iter().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_leave_in_order_after_every_stage() {
        let mut delay = Delay::new(2);
        let mut clock = |entering: &str| {
            let mut items = entering.chars().collect();
            delay.clock(&mut items);
            (String::from_iter(items), String::from_iter(delay.aged(1)))
        };
        let seen = ["ab", "c", "", ""].map(&mut clock).map(|(left, first)| left + "|" + &first);
        assert_eq!(seen, ["|ab", "|c", "ab|", "c|"]);
    }
}
