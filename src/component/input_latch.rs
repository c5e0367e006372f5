//! The input latch. RTL: `flitwise_input_latch`.

use super::cost::{Price, Step};
use super::describe::{Cell, Reader, Value};

/// Registers between a link and the rest of its switch.
///
/// State: a flit in each stage. Timing: `cycles` edges, and it never stalls; where no input buffer
/// follows, skid registers behind it catch the flits that are on their way when the switch stops.
/// Cost: a flit's width of flip-flops for each stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InputLatch {
    /// Its stages.
    pub cycles: u8,
}

impl InputLatch {
    /// `passing(n)` is the flit that entered the latch `n` cycles ago.
    pub fn describe(&self, reader: &mut dyn Reader, width: u32, passing: impl Fn(usize) -> Value) {
        let price = |_: &_, _| Price::default().on_path(Step::new(0.0, self.cycles));
        reader.instance("latch", Cell::new(&price), |reader| {
            reader.stages("stage", self.cycles.into(), width, passing);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn each_stage_holds_an_older_flit() {
        let latch = InputLatch { cycles: 2 };
        let listed = registers(|reader| latch.describe(reader, 8, |n| Value::Number(n as u64)));
        assert_eq!(listed, ["latch.stage1[8]=Number(1)", "latch.stage2[8]=Number(2)"]);
    }
}
