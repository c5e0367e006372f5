//! The register.

use super::describe::{Component, Name, Reader, Value};

/// Holds a number from one clock edge to the next.
///
/// Timing: what an edge writes is read from the next cycle on. Cost: a flip-flop for each bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Register<T> {
    value: T,
    width: u8,
}

impl<T: Copy + Into<u64>> Register<T> {
    /// A register of `width` bits, with its reset value.
    pub fn new(width: u32, value: T) -> Self {
        Self { value, width: width as u8 }
    }

    /// Its value in this cycle.
    #[inline]
    pub fn q(&self) -> T {
        self.value
    }

    /// The clock edge, with the write enabled.
    #[inline]
    pub fn clock(&mut self, d: T) {
        debug_assert!(d.into().unbounded_shr(self.width.into()) == 0, "a register overflows");
        self.value = d;
    }
}

impl<T: Copy + Into<u64>> Component for Register<T> {
    fn describe(&self, reader: &mut dyn Reader, name: Name) {
        reader.register(name, self.width, || Value::Number(self.value.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_holds_its_reset_value_until_written() {
        let mut register = Register::new(3, 5u8);
        assert_eq!(register.q(), 5);
        register.clock(2);
        assert_eq!(registers(|reader| register.describe(reader, "n".into())), ["n[3]=Number(2)"]);
    }
}
