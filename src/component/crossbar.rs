//! The crossbar. RTL: `flitwise_crossbar`.

use super::cost::logic::*;
use super::cost::{Context, Measure, Price, Step};
use super::describe::{Cell, Reader, Shown, Value};
use crate::base::flit::Flit;
use crate::base::{Port, Vc};

/// A flit that has crossed to an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Departure {
    /// The flit.
    pub flit: Flit,
    /// The switch's output.
    pub output: Port,
    /// The virtual channel on which it leaves.
    pub vc: Vc,
    /// Which of the output's crossbar ports it takes. Without output speed-up there is only port 0.
    pub write_port: u16,
}

impl Departure {
    /// On virtual channel 0 of an output that has one crossbar port.
    pub fn new(flit: Flit, output: Port) -> Self {
        Self { flit, output, vc: 0, write_port: 0 }
    }
}

/// Joins any input to any output, through `cycles` stages of registers that never stall.
#[derive(Debug, Clone, Copy)]
pub struct Crossbar {
    /// The inputs among which each output selects.
    pub inputs: u32,
    /// Its output ports.
    pub outputs: u32,
    /// Its pipeline stages.
    pub cycles: u8,
}

impl Crossbar {
    /// Puts a flit into the first stage of its output.
    #[inline]
    pub fn traverse(&self, departure: Departure, first_stages: &mut Vec<Departure>) {
        first_stages.push(departure);
    }

    /// The same for each of some flits.
    #[inline(always)]
    pub(crate) fn traverse_all(
        &self,
        departures: impl Iterator<Item = Departure>,
        first_stages: &mut Vec<Departure>,
    ) {
        first_stages.extend(departures);
    }

    /// `passing(output, n)` is the flit that crossed to `output` `n` cycles ago.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        width: u32,
        passing: impl Fn(usize, usize) -> Value,
    ) {
        let price = |context: &Context, _| self.price(context, width.into());
        reader.instance(name, Cell::new(&price).showing(Shown::Nothing), |reader| {
            for output in 0..self.outputs as usize {
                reader.instance(("out", output), Cell::GROUP, |reader| {
                    reader.input("crossing", width, || passing(output, 0));
                    reader.stages("stage", self.cycles.into(), width, |n| passing(output, n));
                });
            }
        });
    }

    fn price(&self, context: &Context, width: f64) -> Price {
        let (inputs, outputs) = (f64::from(self.inputs), f64::from(self.outputs));
        let each_output = width * selector(inputs) + encoder(inputs) + decoder(inputs);
        // Outputs that select nothing are the crosspoints of a grid, each a buffer's write port.
        let (rows, columns) =
            if self.inputs == 1 { (outputs.sqrt(), outputs.sqrt()) } else { (inputs, outputs) };
        let wire_mm = context.span_mm(rows, columns, width);
        let wiring_mm2 = context.span_mm(rows, 0.0, width) * context.span_mm(0.0, columns, width);
        let depth = fan_out(columns) + 1.0 + log2(inputs);
        Price { wiring_mm2, ..Price::of(outputs * each_output) }
            .spending(context.switching_fj(each_output, width * wire_mm))
            .count(Measure::Crosspoints, inputs * outputs)
            .on_path(Step { wire_mm, ..Step::new(depth, self.cycles) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn only_outputs_have_registers_and_none_when_it_is_chained() {
        let passing = |output, n| Value::Number((10 * output + n) as u64);
        let crossbar = |cycles| Crossbar { inputs: 3, outputs: 2, cycles };
        let listed = |cycles| registers(|it| crossbar(cycles).describe(it, "x", 8, passing));
        assert_eq!(listed(1), ["x.out0.stage1[8]=Number(1)", "x.out1.stage1[8]=Number(11)"]);
        assert!(listed(0).is_empty());
    }
}
