//! The register.

use super::describe::{Reader, Value};

/// Holds a value from one clock edge to the next.
///
/// State: the value. Timing: what an edge writes is read from the next cycle on.
/// Cost: a flip-flop for each bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Register<T>(T);

impl<T: Copy> Register<T> {
    pub fn reset_to(value: T) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub fn q(&self) -> T {
        self.0
    }

    /// The clock edge, with the write enabled.
    #[inline(always)]
    pub fn clock(&mut self, d: T) {
        self.0 = d;
    }

    pub fn describe(&self, reader: &mut dyn Reader, name: &str, width: u32)
    where
        T: Into<u64>,
    {
        reader.register(name, width, || Value::Number(self.0.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_holds_its_reset_value_until_written() {
        let mut register = Register::reset_to(5u8);
        assert_eq!(register.q(), 5);
        register.clock(2);
        assert_eq!(registers(|reader| register.describe(reader, "n", 3)), ["n[3]=Number(2)"]);
    }
}
