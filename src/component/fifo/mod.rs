//! First-in, first-out queues of flits. RTL: `flitwise_fifo`.

mod shape;

use std::collections::VecDeque;

pub use shape::{FifoShape, Placement, ReadPort, Storage, UNBOUNDED, describe_read_port};

use super::describe::{Component, Name, Reader, Value};
use crate::base::flit::Flit;
use crate::base::mask::Mask;

/// One queue of flits.
///
/// A flit that is written at one clock edge is at the front, if the queue was empty, in the next cycle.
#[derive(Debug, Clone)]
pub struct Fifo {
    queue: FifoBank,
    shape: FifoShape,
    misuse: Option<&'static str>,
}

impl Fifo {
    /// An empty queue.
    pub fn new(shape: FifoShape) -> Self {
        Self { queue: FifoBank::new(1), shape, misuse: None }
    }

    /// The oldest flit, if it holds any.
    #[inline]
    pub fn front(&self) -> Option<Flit> {
        (self.count() > 0).then(|| self.queue.front(0))
    }

    /// The flits that it holds.
    #[inline]
    pub fn count(&self) -> u32 {
        self.queue.count(0)
    }

    /// Its free slots.
    #[inline]
    pub fn room(&self) -> u32 {
        self.shape.depth - self.count()
    }

    /// The clock edge, which first takes the front flit if `pop`, and then writes `push`. The run
    /// ends with an error if the queue underflows or overflows.
    #[inline]
    pub fn clock(&mut self, pop: bool, push: Option<Flit>) {
        match (pop, self.count()) {
            (true, 0) => self.misuse = Some("underflows"),
            (true, _) => _ = self.queue.pop(0),
            (false, _) => {}
        }
        match (push, self.room()) {
            (Some(_), 0) => self.misuse = Some("overflows"),
            (Some(flit), _) => self.queue.push(0, flit),
            (None, _) => {}
        }
    }
}

impl Component for Fifo {
    fn describe(&self, reader: &mut dyn Reader, name: Name) {
        self.queue.describe(reader, name, 0, self.shape);
    }

    #[inline]
    fn is_busy(&self) -> bool {
        self.count() > 0
    }

    #[inline]
    fn misuse(&self) -> Option<&'static str> {
        self.misuse
    }
}

/// Many queues of flits, such as one for each virtual channel of a switch.
///
/// Their owner keeps them from overflowing, usually by credits. The model holds the first few flits
/// of a queue in place and finds room for the others as they come, so that its memory follows the
/// flits held and not the depth.
#[derive(Debug, Clone)]
pub struct FifoBank {
    queues: Box<[Queue]>,
    occupied: Mask,
    /// By queue, as far as any has had more than `NEAR` flits.
    behind: Vec<VecDeque<Flit>>,
}

const NEAR: usize = 4;

#[derive(Debug, Clone, Copy, Default)]
struct Queue {
    /// The oldest first.
    near: [Flit; NEAR],
    count: u32,
    read: u32,
}

impl FifoBank {
    /// Some empty queues.
    pub fn new(queues: usize) -> Self {
        let occupied = Mask::new(queues);
        Self { queues: vec![Queue::default(); queues].into(), occupied, behind: Vec::new() }
    }

    /// The queues that hold a flit.
    #[inline]
    pub fn occupied(&self) -> &Mask {
        &self.occupied
    }

    /// The flits in a queue.
    #[inline]
    pub fn count(&self, queue: usize) -> u32 {
        self.queues[queue].count
    }

    /// The flits taken from a queue so far, which its read pointer counts.
    pub(crate) fn taken(&self, queue: usize) -> u32 {
        self.queues[queue].read
    }

    #[inline(always)]
    fn flit(&self, queue: usize, place: usize) -> Flit {
        match self.queues[queue].near.get(place) {
            Some(&flit) => flit,
            None => self.behind[queue][place - NEAR],
        }
    }

    /// The oldest flit of an occupied queue.
    #[inline]
    pub fn front(&self, queue: usize) -> Flit {
        self.queues[queue].near[0]
    }

    /// Whether another packet stands behind the one at the front of an occupied queue.
    #[inline(always)]
    pub fn holds_several_packets(&self, queue: usize) -> bool {
        self.front(queue).packet() != self.flit(queue, self.count(queue) as usize - 1).packet()
    }

    /// A queue's flits, oldest first.
    pub fn flits(&self, queue: usize) -> impl Iterator<Item = Flit> {
        (0..self.count(queue) as usize).map(move |place| self.flit(queue, place))
    }

    /// The clock edge that writes a flit.
    #[inline(always)]
    pub fn push(&mut self, queue: usize, flit: Flit) {
        let Queue { near, count, .. } = &mut self.queues[queue];
        match near.get_mut(*count as usize) {
            Some(slot) => *slot = flit,
            None => self.behind = push_behind(std::mem::take(&mut self.behind), queue, flit),
        }
        *count += 1;
        self.occupied.insert(queue);
    }

    /// The clock edge that takes the front flit of an occupied queue.
    #[inline(always)]
    pub fn pop(&mut self, queue: usize) -> Flit {
        let Queue { near, count, read } = &mut self.queues[queue];
        let [front, rest @ ..] = *near;
        near[..NEAR - 1].copy_from_slice(&rest);
        (*count, *read) = (*count - 1, read.wrapping_add(1));
        if *count as usize >= NEAR {
            near[NEAR - 1] =
                self.behind[queue].pop_front().expect("the count includes those behind");
        }
        self.occupied.remove_if(queue, *count == 0);
        front
    }

    /// Describes one queue. Flits beyond the shape's depth are in a shared pool, and are left out.
    pub fn describe<'a>(
        &self,
        reader: &mut dyn Reader,
        name: impl Into<Name<'a>>,
        queue: usize,
        shape: FifoShape,
    ) {
        let flit = |place| self.flits(queue).nth(place).map_or(Value::Idle, Value::Stored);
        let pointers = (self.taken(queue).into(), self.count(queue).min(shape.depth));
        shape.describe(reader, name.into(), pointers, flit);
    }
}

/// By value, which tells the compiler that it changes nothing else of its bank.
#[inline(never)]
fn push_behind(mut behind: Vec<VecDeque<Flit>>, queue: usize, flit: Flit) -> Vec<VecDeque<Flit>> {
    if behind.len() <= queue {
        behind.resize_with(queue + 1, VecDeque::new);
    }
    behind[queue].push_back(flit);
    behind
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Stream};
    use crate::component::describe::registers;

    #[test]
    fn queues_keep_their_order_near_and_behind() {
        let mut bank = FifoBank::new(3);
        let mut model = [const { VecDeque::new() }; 3];
        let mut random = Stream::new(1, Purpose::Arrivals, 0);
        for packet in 0..2000 {
            let queue = random.below(3) as usize;
            if random.below(2) == 0 && model[queue].len() < 8 {
                bank.push(queue, Flit::new(packet, 0, 1));
                model[queue].push_back(Flit::new(packet, 0, 1));
            } else if let Some(flit) = model[queue].pop_front() {
                assert_eq!(bank.front(queue), flit);
                assert_eq!(bank.pop(queue), flit);
            }
            assert!(bank.flits(queue).eq(model[queue].iter().copied()));
            assert_eq!(bank.occupied().is_empty(), model.iter().all(VecDeque::is_empty));
        }
    }

    #[test]
    fn slots_are_described_as_a_ring() {
        let mut bank = FifoBank::new(1);
        let flit = Flit::new(0, 1, 3);
        bank.push(0, Flit::new(0, 0, 3));
        bank.push(0, flit);
        bank.pop(0);
        assert_eq!(
            registers(|reader| bank.describe(reader, "fifo", 0, FifoShape::new(9, 2))),
            [
                "fifo.count[2]=Number(1)",
                "fifo.read_pointer[1]=Number(1)",
                "fifo.write_pointer[1]=Number(0)",
                "fifo.slot0[9]=Idle",
                &format!("fifo.slot1[9]=Stored({flit:?})"),
            ]
        );
    }
}
