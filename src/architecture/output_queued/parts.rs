//! The parts that only the output-queued switch has.

use std::ops::{Deref, DerefMut};

use crate::kit::logic::*;
use crate::kit::*;

/// From this many inputs on, a round-robin output with full speed-up admits all its heads at once.
const PREFIX_INPUTS: usize = 6;

/// With full speed-up, each input is wired to a write port of its own.
fn is_full(view: &View) -> bool {
    view.design.write_ports(view.ports) == view.ports.inputs.len()
}

/// The input units, each with the write port that its packet holds.
#[derive(Debug, Clone)]
pub struct Inputs {
    pub units: InputUnits,
    pub write_ports: Box<[u16]>,
}

impl Deref for Inputs {
    type Target = InputUnits;

    fn deref(&self) -> &InputUnits {
        &self.units
    }
}

impl DerefMut for Inputs {
    fn deref_mut(&mut self) -> &mut InputUnits {
        &mut self.units
    }
}

impl Part for Inputs {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        let width = if is_full(view) { 0 } else { bits_for(view.design.write_ports(view.ports)) };
        self.units.describe_with(reader, view, |reader, input| {
            reader.register("write_port", width, || Value::Number(self.write_ports[input].into()));
        });
    }

    fn clock(&mut self, wires: &Wires) {
        self.units.clock(wires);
        for grant in wires.heads.grants() {
            self.write_ports[usize::from(grant.input)] = grant.choice;
        }
    }

    fn is_busy(&self) -> bool {
        self.units.is_busy()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.units.queues(visit);
    }
}

/// An arbiter for each output, which picks once for each write port. RTL: `flitwise_admission`.
#[derive(Debug, Clone)]
pub struct Scheduler(pub ArbiterBank);

/// The area and depth of one output's `flitwise_prefix_admission`, without its arbiter.
fn prefix_admission(context: &Context, inputs: f64, slots: f64) -> (f64, f64) {
    let (length, levels) = (f64::from(context.format.length), log2(inputs));
    let sum = length + log2(inputs + 1.0);
    // Sums grow by a bit at each level of the tree.
    let tree = inputs / 2.0 * levels * (length + levels / 2.0) * FULL_ADDER;
    let each_head =
        length * HALF_ADDER + sum * MUX2 + (sum + 2.0 * log2(slots)) * FULL_ADDER + comparator(sum);
    let area = tree + inputs * each_head + sum * (2.0 * selector(inputs) + 2.0 * FULL_ADDER);
    // The tree's carries overlap. The turn, the test for room and the new room each wait for one.
    (area, levels * 2.0 * MUX2_DEPTH + 2.0 * levels + 4.0 * carry_depth(sum))
}

impl Part for Scheduler {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        let View { design, ports, wires, .. } = view;
        let ((inputs, outputs), picks) = (ports.counts(), design.write_ports(ports));
        let is_at_once = is_full(view)
            && inputs >= PREFIX_INPUTS
            && design.switch_allocator.arbiter.is_round_robin();
        let slots = design.output_buffer.map_or(0, |buffer| buffer.depth);
        let at_once = |context: &Context, _| {
            let (area, depth) = prefix_admission(context, inputs as f64, slots.into());
            context
                .arbitration(outputs as f64 * area, (inputs * outputs) as f64, Event::Packet)
                .on_path(Step::arbitrating(depth, design.pipeline.switch_allocation))
        };
        // After each pick an output drops the winner's request, takes its packet's length from the
        // room that is left, and gives it a write port.
        let in_turn = |context: &Context, contents: Contents| {
            let [inputs, outputs, picks] = [inputs, outputs, picks].map(|it| it as f64);
            let length = f64::from(context.format.length);
            let each_pick =
                3.0 * GATE * inputs + length * selector(inputs) + (length + 1.0) * FULL_ADDER;
            let write_ports =
                if picks < inputs { first_of(picks) + picks * 2.0 * GATE } else { 0.0 };
            let depth = contents.depth + picks * carry_depth(length + 1.0) + log2(inputs);
            context
                .arbitration(outputs * picks * (each_pick + write_ports), inputs, Event::Packet)
                .on_path(Step::arbitrating(depth, design.pipeline.switch_allocation))
        };
        let (cell, picks) =
            if is_at_once { (Cell::new(&at_once), 1) } else { (Cell::new(&in_turn), picks) };
        reader.instance(name, cell.among_vcs(1), |reader| {
            wires.flits.describe_grants(reader, inputs, outputs);
            for output in 0..outputs {
                let name = ("output_arbiter", output).into();
                self.0.describe(reader, name, output, Duty::repeated(inputs, picks));
            }
        });
    }

    fn clock(&mut self, wires: &Wires) {
        for grant in wires.heads.grants() {
            self.0.granted(Entry { arbiter: grant.port.into(), requester: grant.input });
        }
    }
}

/// What an output knows of its buffer.
#[derive(Debug, Clone)]
pub struct Output {
    /// The slots that are not reserved.
    pub room: CreditCounter,
    /// The write ports that packets hold.
    pub busy: Mask,
}

#[derive(Debug, Clone)]
pub struct Outputs(pub Box<[Output]>);

impl Part for Outputs {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        let plans = view.design.crossbar_outputs(view.ports);
        view.describe_outputs(reader, |reader, output| {
            let Output { room, busy } = &self.0[usize::from(output)];
            for port in (0..view.design.write_ports(view.ports)).filter(|_| !is_full(view)) {
                reader.register(("busy", port), 1u32, || busy.contains(port).into());
            }
            room.describe(reader, plans[usize::from(output)].credits);
        });
    }

    fn receive_credit(&mut self, output: Port, _: Vc, _: Cycle) {
        self.0[usize::from(output)].room.refund();
    }
}
