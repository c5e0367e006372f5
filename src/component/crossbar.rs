//! The crossbar.

use super::describe::{Cell, Reader, Value};

/// Joins any input to any output, as the switch allocator has chosen.
///
/// State: a flit in each stage of each output. Timing: `cycles` edges, and it never stalls.
/// Cost: a crosspoint for each pair of input and output, and the stages' flip-flops.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Crossbar {
    pub cycles: u8,
}

impl Crossbar {
    /// `passing(output, n)` is the flit that crossed to `output` `n` cycles ago.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        (inputs, outputs): (usize, usize),
        width: u32,
        passing: impl Fn(usize, usize) -> Value,
    ) {
        let cell = Cell::Crossbar { inputs, outputs, width, cycles: self.cycles };
        reader.instance("crossbar", cell, |reader| {
            for output in 0..outputs {
                reader.instance(("out", output), Cell::Group, |reader| {
                    reader.input("crossing", width, || passing(output, 0));
                    reader.stages("stage", self.cycles.into(), width, |n| passing(output, n));
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn only_outputs_have_registers_and_none_when_it_is_chained() {
        let passing = |output, n| Value::Number((10 * output + n) as u64);
        let listed = |cycles| registers(|r| Crossbar { cycles }.describe(r, (3, 2), 8, passing));
        assert_eq!(
            listed(1),
            ["crossbar.out0.stage1[8]=Number(1)", "crossbar.out1.stage1[8]=Number(11)"]
        );
        assert!(listed(0).is_empty());
    }
}
