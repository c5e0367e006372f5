//! First-in, first-out queues of flits.

use std::collections::VecDeque;
use std::marker::PhantomData;

use super::describe::{Cell, Reader, Value};
use crate::base::bits_for;
use crate::base::capacity::{Any, Capacity, Number};
use crate::base::flit::Flit;
use crate::base::mask::Mask;

/// What a queue's slots are made of. Only the bill tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    FlipFlops,
    Sram,
}

impl Storage {
    pub const NAMED: [(&str, Self); 2] = [("flip-flops", Self::FlipFlops), ("sram", Self::Sram)];
}

/// The depth of a queue that has no bound: more flits than memory holds.
pub const UNBOUNDED: u32 = 1 << 31;

/// All that sizes one FIFO.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FifoShape {
    pub width: u32,
    pub depth: u32,
    /// The stages before a flit is written.
    pub cycles: u8,
    pub storage: Storage,
    /// The flits that it can take in one cycle.
    pub write_ports: u16,
    /// If packets reserve their slots: the cycles from then until a head is written.
    pub reserved_ahead: Option<u32>,
    /// Whether a flit can leave in the cycle in which it is written.
    pub falls_through: bool,
    /// Whether the header at the front is read apart from the flit that leaves.
    pub peeks: bool,
    /// Whether it takes what other queues have no room for, in a linked list for each.
    pub is_pool: bool,
}

impl FifoShape {
    /// The slots that are shown of a queue that has no bound.
    const WINDOW: u32 = 8;

    pub fn new(width: u32, depth: u32) -> Self {
        let storage = Storage::default();
        Self {
            width,
            depth,
            cycles: 0,
            storage,
            write_ports: 1,
            reserved_ahead: None,
            falls_through: false,
            peeks: false,
            is_pool: false,
        }
    }

    /// A ring of slots from which `read` flits have been taken. `flit(n)` is the nth oldest.
    pub fn describe(
        self,
        reader: &mut dyn Reader,
        name: &str,
        (read, count): (u64, u32),
        flit: impl Fn(usize) -> Value,
    ) {
        let (slots, read) = match self.depth {
            UNBOUNDED => (Self::WINDOW as usize, 0),
            depth => (depth as usize, (read % u64::from(depth)) as usize),
        };
        let number = |number: usize| move || Value::Number(number as u64);
        let pointer_bits = if self.depth == UNBOUNDED { 0 } else { bits_for(slots) };
        reader.instance(name, Cell::Fifo(self), |reader| {
            reader.output("front", self.width, || flit(0));
            reader.register("count", bits_for(self.depth as usize + 1), number(count as usize));
            reader.register("read_pointer", pointer_bits, number(read));
            reader.register("write_pointer", pointer_bits, number((read + count as usize) % slots));
            let place = |slot| (slot + slots - read) % slots;
            reader.memory("slot", slots, self.width.into(), &|slot| flit(place(slot)));
        });
    }
}

/// The FIFOs of one switch.
///
/// State: for each, its slots, a read pointer, a write pointer and a count. Timing: a flit written
/// at one edge is at the front, if the queue was empty, in the next cycle. Credits keep a queue
/// from overflowing. Cost: the slots, a write decoder and a read multiplexer.
///
/// The model holds the first few flits of a queue in a shift register, and finds room for the
/// others as they come, so that memory follows the flits held and not the depth.
#[derive(Debug, Clone)]
pub struct FifoBank<C: Capacity = Any> {
    near: C::Array<Near<C::Near>>,
    pointers: C::Array<Pointers<C::Pointers, C::Count>>,
    occupied: Mask<C>,
    /// By queue, as far as any has had more than `NEAR` flits.
    behind: Vec<VecDeque<Flit>>,
}

/// The oldest first.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(16))]
struct Near<Flits>(Flits);

/// A queue's count in the low bits, and above them the flits read, which wrap at 2^24 or more.
#[derive(Debug, Clone, Copy, Default)]
struct Pointers<Word, Count>(Word, PhantomData<Count>);

impl<Word: Number, Count: Number> Pointers<Word, Count> {
    #[inline(always)]
    fn count(self) -> u32 {
        Count::of(self.0.into()).into() as u32
    }

    #[inline(always)]
    fn read(self) -> u32 {
        (self.0.into() >> Count::BITS) as u32
    }

    #[inline(always)]
    fn plus(self, step: u64) -> Self {
        Self(Word::of(step.wrapping_add(self.0.into())), PhantomData)
    }

    /// One more read, and one fewer counted.
    #[inline(always)]
    fn popped(self) -> Self {
        self.plus((1 << Count::BITS) - 1)
    }
}

impl<C: Capacity> FifoBank<C> {
    const NEAR: u32 = (size_of::<C::Near>() / size_of::<Flit>()) as u32;

    pub fn new(queues: usize) -> Self {
        let near = std::iter::repeat_n(Near::default(), queues).collect();
        let pointers = std::iter::repeat_n(Pointers::default(), queues).collect();
        Self { near, pointers, occupied: Mask::new(queues), behind: Vec::new() }
    }

    /// The queues that hold a flit.
    #[inline(always)]
    pub fn occupied(&self) -> &Mask<C> {
        &self.occupied
    }

    #[inline(always)]
    pub fn len(&self, queue: usize) -> u32 {
        self.pointers[queue].count()
    }

    /// The flits taken from a queue so far, which its read pointer counts.
    pub fn taken(&self, queue: usize) -> u32 {
        self.pointers[queue].read()
    }

    #[inline(always)]
    fn flit(&self, queue: usize, place: u32) -> Flit {
        match place.checked_sub(Self::NEAR) {
            None => self.near[queue].0.as_ref()[place as usize],
            Some(place) => self.behind[queue][place as usize],
        }
    }

    /// The oldest flit of an occupied queue.
    #[inline(always)]
    pub fn front(&self, queue: usize) -> Flit {
        self.flit(queue, 0)
    }

    /// A word that depends on each line of the host's cache that some queues take, and so fetches them.
    #[inline(always)]
    pub fn warm(&self, queues: usize) -> u32 {
        let in_a_line = 64 / size_of::<C::Near>();
        let mut word = self.len(0) ^ self.len(queues - 1) ^ self.occupied.word(0) as u32;
        for line in 0..queues.div_ceil(in_a_line) {
            word ^= self.front(line * in_a_line).packet();
        }
        word ^ self.front(queues - 1).packet()
    }

    /// Whether another packet stands behind the one at the front of an occupied queue.
    #[inline(always)]
    pub fn holds_several_packets(&self, queue: usize) -> bool {
        self.front(queue).packet() != self.flit(queue, self.len(queue) - 1).packet()
    }

    /// A queue's flits, oldest first.
    pub fn flits(&self, queue: usize) -> impl Iterator<Item = Flit> {
        (0..self.len(queue)).map(move |place| self.flit(queue, place))
    }

    /// The clock edge that writes a flit.
    #[inline(always)]
    pub fn push(&mut self, queue: usize, flit: Flit) {
        let before = self.pointers[queue];
        self.pointers[queue] = before.plus(1);
        self.occupied.insert(queue);
        if before.count() < Self::NEAR {
            self.near[queue].0.as_mut()[before.count() as usize] = flit;
        } else {
            Self::push_behind(&mut self.behind, queue, flit);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_behind(behind: &mut Vec<VecDeque<Flit>>, queue: usize, flit: Flit) {
        if behind.len() <= queue {
            behind.resize_with(queue + 1, VecDeque::new);
        }
        behind[queue].push_back(flit);
    }

    /// The clock edge that takes the front flit of an occupied queue.
    #[inline(always)]
    pub fn pop(&mut self, queue: usize) -> Flit {
        let (before, after) = (self.near[queue].0, self.pointers[queue].popped());
        let (before, near) = (before.as_ref(), self.near[queue].0.as_mut());
        for place in 0..near.len() {
            near[place] = before[(place + 1) % before.len()];
        }
        self.pointers[queue] = after;
        if after.count() >= Self::NEAR {
            near[near.len() - 1] = Self::pop_behind(&mut self.behind[queue]);
        }
        self.occupied.flip_if(queue, after.count() == 0);
        before[0]
    }

    #[cold]
    #[inline(never)]
    fn pop_behind(behind: &mut VecDeque<Flit>) -> Flit {
        behind.pop_front().expect("the count includes those behind")
    }

    /// Flits beyond the shape's depth are in a shared pool, and are left out.
    pub fn describe(&self, reader: &mut dyn Reader, queue: usize, shape: FifoShape) {
        let flit = |place| self.flits(queue).nth(place).map_or(Value::Idle, Value::Stored);
        let pointers = (self.taken(queue).into(), self.len(queue).min(shape.depth));
        shape.describe(reader, "fifo", pointers, flit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Stream};
    use crate::component::describe::registers;

    #[test]
    fn queues_keep_their_order_near_and_behind() {
        let mut bank: FifoBank = FifoBank::new(3);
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
        let mut bank: FifoBank = FifoBank::new(1);
        let flit = Flit::new(0, 1, 3);
        bank.push(0, Flit::new(0, 0, 3));
        bank.push(0, flit);
        bank.pop(0);
        assert_eq!(
            registers(|reader| bank.describe(reader, 0, FifoShape::new(9, 2))),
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
