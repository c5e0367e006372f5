//! What the outputs know of the circuits that hold them.

use crate::kit::*;

#[derive(Debug, Clone)]
pub struct Outputs {
    pub units: OutputUnits,
    /// By output, the input whose probe took it last.
    pub sources: Box<[Port]>,
    /// The outputs whose probes have not been answered.
    pub unanswered: Mask,
    /// The answers that stand in the outputs' registers.
    pub answers: Vec<(Port, Vc)>,
}

impl Outputs {
    pub fn new(placed: Placed) -> Self {
        let count = placed.ports.outputs.len();
        Self {
            units: OutputUnits::new(placed),
            sources: vec![0; count].into(),
            unanswered: Mask::new(count),
            answers: Vec::new(),
        }
    }

    pub fn source(&self, output: Port) -> Port {
        self.sources[usize::from(output)]
    }
}

impl Part for Outputs {
    fn describe(&self, reader: &mut dyn Reader, _: Name, view: &View) {
        view.describe_outputs(reader, |reader, output| {
            self.units.describe_holding(reader, output, 0);
            let caller = || Value::Number(self.source(output).into());
            reader.register("caller", bits_for(view.ports.inputs.len()), caller);
            let answer = self.answers.iter().find(|answer| answer.0 == output);
            let answer = || FlowControl::Handshake.value(answer.map_or(0, |it| 1 << it.1));
            reader.register("answered", FlowControl::Handshake.wires(1), answer);
        });
    }

    fn clock(&mut self, wires: &Wires) {
        self.units.clock(wires);
        for grant in wires.heads.grants() {
            self.sources[usize::from(grant.port)] = grant.input;
            self.unanswered.insert(grant.port.into());
        }
        for (output, answer) in self.answers.drain(..) {
            self.unanswered.set(output.into(), false);
            if answer == FlowControl::REFUSE {
                self.units.release(output, 0);
            }
        }
    }

    fn receive_credit(&mut self, output: Port, answer: Vc, _: Cycle) {
        self.answers.push((output, answer));
    }

    /// An answer does not wake a switch, so it stays awake while it expects one.
    fn is_busy(&self) -> bool {
        !self.unanswered.is_empty()
    }
}
