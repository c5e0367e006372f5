//! The queue for each pair of input and output. RTL: `flitwise_pair_queue`.

use smallvec::SmallVec;

use crate::kit::logic::*;
use crate::kit::*;

/// The flits that are steered in this cycle, each with its queue, in the order of the queues.
pub type Steered = SmallVec<[(usize, Flit); 4]>;

/// A FIFO and a gate for each pair. A flit falls through an empty FIFO in the cycle in which it is steered.
#[derive(Debug, Clone)]
pub struct PairQueues {
    pub fifos: FifoBank,
    pub gate: Gate,
    pub depth: u32,
    /// Each input takes a power of two of the queues' numbers.
    output_bits: u32,
}

pub fn design(placed: Placed) -> BufferDesign {
    placed.design.pair_buffer.expect("the design was given these queues").queues
}

pub fn threshold(Placed { design, .. }: Placed) -> Threshold {
    design.switching.threshold(design.output_buffer.is_none())
}

impl PairQueues {
    pub fn new(placed: Placed) -> Self {
        let output_bits = bits_for(placed.ports.outputs.len());
        let queues = placed.ports.inputs.len() << output_bits;
        let (fifos, gate) = (FifoBank::new(queues), Gate::new(threshold(placed), queues));
        Self { fifos, gate, depth: design(placed).depth, output_bits }
    }

    pub fn number(&self, input: usize, output: Port) -> usize {
        input << self.output_bits | usize::from(output)
    }

    pub fn pair(&self, queue: usize) -> (Port, Port) {
        ((queue >> self.output_bits) as Port, (queue & ((1 << self.output_bits) - 1)) as Port)
    }

    pub fn name(&self, queue: usize) -> Queue {
        let (input, output) = self.pair(queue);
        Queue::Pair(input, output)
    }

    /// The queues whose front flits are past their gates.
    #[inline]
    pub fn ready(&self, steered: &Steered, lookup: Lookup) -> SmallVec<[usize; 8]> {
        let mut queues = SmallVec::new();
        self.fifos.occupied().ones().for_each(|queue| queues.push(queue));
        steered.iter().filter(|it| self.fifos.count(it.0) == 0).for_each(|it| queues.push(it.0));
        // Two runs, each in order already.
        queues.sort();
        if !self.gate.is_open() {
            queues.retain(|&mut queue| {
                let front = self.front(queue, steered);
                let count =
                    || self.fifos.count(queue) + u32::from(arriving(queue, steered).is_some());
                !front.is_head()
                    || self.gate.admits(queue, || count() >= lookup.header(front).length)
            });
        }
        queues
    }

    #[inline]
    pub fn front(&self, queue: usize, steered: &Steered) -> Flit {
        let falling_through = (self.fifos.count(queue) == 0).then(|| arriving(queue, steered));
        falling_through.flatten().unwrap_or_else(|| self.fifos.front(queue))
    }

    /// Steering tests each queue for room, and a flit's wires reach a gate at every queue.
    /// The test is done by the time that the route is known.
    fn steering_price(&self, context: &Context, queues: f64) -> Price {
        let count = log2(f64::from(self.depth) + 1.0);
        let area = queues * (count * GATE + 2.0 * GATE) + selector(queues);
        let wires = GATE * queues * f64::from(context.format.stored());
        Price::of(area)
            .spending(context.switching_fj(area + wires, 0.0))
            .on_path(Step::new(fan_out(queues), 0))
    }
}

fn arriving(queue: usize, steered: &Steered) -> Option<Flit> {
    steered.binary_search_by_key(&queue, |it| it.0).ok().map(|place| steered[place].1)
}

impl Part for PairQueues {
    fn describe(&self, reader: &mut dyn Reader, _: Name, View { design, ports, .. }: &View) {
        let (inputs, outputs) = ports.counts();
        let storage = design.pair_buffer.map(|buffer| buffer.queues.storage).unwrap_or_default();
        let plain = FifoShape::new(ports.format.stored(), self.depth);
        let shape = FifoShape { storage, falls_through: true, ..plain };
        let steering = |context: &Context, _| self.steering_price(context, outputs as f64);
        for input in 0..inputs {
            reader.instance(("from", input), Cell::GROUP, |reader| {
                reader.instance("steering", Cell::new(&steering), |_| ());
                for output in 0..outputs {
                    reader.instance(("to", output), Cell::GROUP, |reader| {
                        let queue = self.number(input, output as Port);
                        self.fifos.describe(reader, "fifo", queue, shape);
                        self.gate.describe_falling_through(reader, queue);
                    });
                }
            });
        }
    }

    fn is_busy(&self) -> bool {
        !self.fifos.occupied().is_empty()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.fifos.occupied().ones().for_each(|it| visit(self.name(it), self.fifos.count(it)));
    }
}
