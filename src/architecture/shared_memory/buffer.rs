//! The shared buffer: a list of packets for each queue, and the count of the slots that they hold.

use std::collections::VecDeque;

use super::Policy;
use crate::kit::logic::*;
use crate::kit::*;

/// A packet that a queue has taken. It has its slots from then on, and frees one with each flit.
#[derive(Debug, Clone, Copy)]
pub struct Packet {
    pub head: Flit,
    /// The input queue that brings its flits.
    pub from: usize,
    pub length: u32,
    pub written: u32,
    pub sent: u32,
    /// If not, its flits wait in their input's headroom until they leave.
    pub has_slots: bool,
    /// Whether its head leaves only once its tail has come.
    pub is_stored_whole: bool,
}

impl Packet {
    /// The flit that leaves next.
    pub fn front(&self) -> Flit {
        Flit::new(self.head.packet(), self.sent, self.length)
    }
}

#[derive(Debug, Clone, Default)]
pub struct PacketQueue {
    packets: VecDeque<Packet>,
    /// The packets that have left, by which those that stay are numbered.
    left: u32,
    pub slots: u32,
    /// Among the inputs whose heads come in one cycle.
    pub arbiter: RoundRobin,
}

impl PacketQueue {
    pub fn front(&self) -> Option<&Packet> {
        self.packets.front()
    }

    pub fn packets(&self) -> usize {
        self.packets.len()
    }
}

/// A queue is numbered `output * classes + class`.
#[derive(Debug, Clone)]
pub struct SharedBuffer {
    pub queues: Box<[PacketQueue]>,
    pub classes: usize,
    /// The outputs that have a packet.
    pub occupied: Mask,
    /// For each input queue, the queue that its packet is in, and its number there.
    filling: Box<[(usize, u32)]>,
    /// The slots that are no queue's reserve, and those of them that are free.
    pub shared: u32,
    pub free: u32,
    design: MemoryDesign,
    alpha: f64,
    storage: Storage,
}

impl SharedBuffer {
    pub fn new(
        ports: &PortConfig,
        input_queues: usize,
        design: MemoryDesign,
        policy: &Policy,
    ) -> Self {
        let (outputs, classes) = (ports.outputs.len(), usize::from(design.classes));
        let shared = design.shared(outputs).unwrap_or(0);
        Self {
            queues: vec![PacketQueue::default(); outputs * classes].into(),
            classes,
            occupied: Mask::new(outputs),
            filling: vec![(0, 0); input_queues].into(),
            shared,
            free: shared,
            design,
            alpha: policy.alpha,
            storage: policy.storage,
        }
    }

    pub fn number(&self, output: Port, class: usize) -> usize {
        usize::from(output) * self.classes + class
    }

    /// A queue's output and class.
    pub fn place(&self, queue: usize) -> (Port, usize) {
        ((queue / self.classes) as Port, queue % self.classes)
    }

    pub fn name(&self, queue: usize) -> Queue {
        let (output, class) = self.place(queue);
        Queue::Output(output, class as Vc)
    }

    /// The queues that have a packet.
    pub fn in_use(&self) -> impl Iterator<Item = usize> {
        let queues = self.occupied.ones().flat_map(|it| it * self.classes..(it + 1) * self.classes);
        queues.filter(|&queue| self.queues[queue].packets() > 0)
    }

    /// The queue and the packet that an input queue's flits belong to, once its head is taken.
    pub fn filled_from(&self, input: usize) -> (usize, &Packet) {
        let (queue, number) = self.filling[input];
        let PacketQueue { packets, left, .. } = &self.queues[queue];
        (queue, &packets[number.wrapping_sub(*left) as usize])
    }

    /// How many of a queue's slots are beyond its reserve.
    pub fn over_reserve(&self, slots: u32) -> u32 {
        slots.saturating_sub(self.design.reserve)
    }

    /// The shared slots that a queue takes as it grows by some flits, if its threshold lets it
    /// (Choudhury and Hahne, 1998).
    pub fn admits(&self, slots: u32, flits: u32, free: u32) -> Option<u32> {
        let held = self.over_reserve(slots);
        let taken = self.over_reserve(slots + flits) - held;
        let is_under_threshold = f64::from(held) < self.alpha * f64::from(free);
        (taken == 0 || (taken <= free && is_under_threshold)).then_some(taken)
    }

    fn resize(&mut self, queue: usize, slots: u32) {
        let before = std::mem::replace(&mut self.queues[queue].slots, slots);
        // A packet that cuts through is counted before its head leaves, so this may pass below 0.
        self.free = self
            .free
            .wrapping_add(self.over_reserve(before))
            .wrapping_sub(self.over_reserve(slots));
    }

    /// The clock edge at which a queue takes a packet.
    pub fn push(&mut self, queue: usize, packet: Packet) {
        self.resize(queue, self.queues[queue].slots + u32::from(packet.has_slots) * packet.length);
        let PacketQueue { packets, left, arbiter, .. } = &mut self.queues[queue];
        self.filling[packet.from] = (queue, left.wrapping_add(packets.len() as u32));
        arbiter.granted(packet.from);
        packets.push_back(packet);
        self.occupied.insert(queue / self.classes);
    }

    /// The clock edge at which an input queue's front flit is written.
    pub fn write(&mut self, input: usize) {
        let (queue, number) = self.filling[input];
        let PacketQueue { packets, left, .. } = &mut self.queues[queue];
        packets[number.wrapping_sub(*left) as usize].written += 1;
    }

    /// The clock edge at which a queue's front flit leaves.
    pub fn pop(&mut self, queue: usize) {
        let PacketQueue { packets, left, slots, .. } = &mut self.queues[queue];
        let (packet, slots) = (&mut packets[0], *slots);
        packet.sent += 1;
        let freed = u32::from(packet.has_slots);
        if packet.sent == packet.length {
            packets.pop_front();
            *left = left.wrapping_add(1);
            let output = queue / self.classes;
            let queues = &self.queues[output * self.classes..][..self.classes];
            self.occupied.set(output, queues.iter().any(|it| it.packets() > 0));
        }
        self.resize(queue, slots - freed);
    }

    /// A bank for each port, so that all can write and read at once, between two crossbars.
    fn describe_banks(&self, reader: &mut dyn Reader, View { design, ports, .. }: &View) {
        let ((inputs, outputs), width) = (ports.counts(), ports.format.stored());
        let (flits, banks) =
            (self.design.flits, (inputs.max(outputs) as u32).min(self.design.flits));
        let crossbar = |reader: &mut dyn Reader, name, inputs, outputs| {
            Crossbar { inputs, outputs, cycles: 0 }
                .describe(reader, name, width, |_, _| Value::Idle);
        };
        crossbar(reader, "write_crossbar", inputs as u32, banks);
        let access = |_: &_, _| {
            let depth = decoder_depth(flits.div_ceil(banks).into()) + fan_out(width.into());
            Price::default().on_path(Step::new(depth, design.pipeline.switch_allocation))
        };
        reader.instance("banks", Cell::new(&access), |reader| {
            for bank in 0..banks {
                let shape = FifoShape::new(width, (flits + bank) / banks);
                FifoShape { storage: self.storage, ..shape }
                    .describe_store(reader, ("bank", bank as usize));
            }
        });
        crossbar(reader, "read_crossbar", banks, outputs as u32);
    }

    /// Each slot points to the next of its queue. Each input compares its queue with the threshold.
    fn control_price(&self, context: &Context, inputs: f64) -> Price {
        let (flits, queues) = (f64::from(self.design.flits), self.queues.len() as f64);
        let (pointer, count) = (log2(flits), log2(flits + 1.0));
        let links = FifoShape {
            storage: self.storage,
            ..FifoShape::new(pointer as u32, self.design.flits)
        };
        let each_queue = 2.0 * pointer * MUX2 + up_down_counter(count);
        let each_input = count * (selector(queues) + FULL_ADDER) + 2.0 * comparator(count);
        let scaling =
            if self.alpha.log2().fract() == 0.0 { 0.0 } else { count * count * FULL_ADDER };
        let area = links.array_area(context) + queues * each_queue + inputs * each_input + scaling;
        Price::of(area)
            .with_flip_flops(queues * 2.0 * pointer)
            .spending(context.switching_fj(each_queue + each_input, 0.0))
            .count(Measure::StorageBits, flits * pointer)
            .count(Measure::SramBits, if links.is_sram(context) { flits * pointer } else { 0.0 })
            .on_path(Step::arbitrating(log2(queues) + log2(inputs) + 2.0 * carry_depth(count), 0))
    }
}

impl Part for SharedBuffer {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        let (inputs, count) = (view.ports.inputs.len(), bits_for(self.design.flits as usize + 1));
        let price = |context: &Context, _| self.control_price(context, inputs as f64);
        reader.instance(name, Cell::new(&price), |reader| {
            reader.register("free", count, || Value::Number(self.free.into()));
            for (output, queues) in self.queues.chunks(self.classes).enumerate() {
                reader.instance(("to", output), Cell::GROUP, |reader| {
                    for (class, queue) in queues.iter().enumerate() {
                        reader.instance(("class", class), Cell::GROUP, |reader| {
                            let front = queue.front().filter(|it| it.written > it.sent);
                            let front =
                                || front.map_or(Value::Idle, |it| Value::Stored(it.front()));
                            reader.output("front", view.ports.format.stored(), front);
                            reader.register("slots", count, || Value::Number(queue.slots.into()));
                            let duty = Duty::repeated(self.filling.len(), 1);
                            duty.describe(reader, "arbiter".into(), &queue.arbiter);
                        });
                    }
                });
            }
        });
        self.describe_banks(reader, view);
    }

    fn is_busy(&self) -> bool {
        !self.occupied.is_empty()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        let holding = self.in_use().filter(|&queue| self.queues[queue].slots > 0);
        holding.for_each(|queue| visit(self.name(queue), self.queues[queue].slots));
    }

    fn misuse(&self) -> Option<&'static str> {
        (self.free > self.shared).then_some("overflows")
    }
}
