//! A switch's structure, which is declared once, by its fields.

use super::queue::Queue;
use super::unit::InputUnits;
use super::view::View;
use super::wires::Wires;
use crate::base::{Cycle, Port, Vc};
use crate::component::describe::{Component, Name, Reader};

/// A box of a switch's block diagram. Every [`Component`] is one, and so is each router unit.
pub trait Part {
    /// Gives its instances, registers and ports to the bill and the waveforms. `name` is its field's.
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View);

    /// The clock edge, for a part whose write enables are among the switch's wires.
    fn clock(&mut self, _wires: &Wires) {}

    /// The clock edge before cycle `now`, at which an output's backward wires name a VC.
    fn receive_credit(&mut self, _output: Port, _vc: Vc, _now: Cycle) {}

    /// Whether it has work to do in later cycles. A switch with none is not ticked until a flit arrives.
    fn is_busy(&self) -> bool {
        false
    }

    /// Gives each of its queues that holds flits, and how many, for the occupancy figures.
    fn queues(&self, _visit: &mut dyn FnMut(Queue, u32)) {}

    /// The rule that the switch has broken in using it, if any.
    fn misuse(&self) -> Option<&'static str> {
        None
    }

    /// Of several like parts, the number of the one that was misused.
    #[doc(hidden)]
    fn misused(&self) -> Option<usize> {
        None
    }
}

impl<C: Component> Part for C {
    fn describe(&self, reader: &mut dyn Reader, name: Name, _: &View) {
        Component::describe(self, reader, name);
    }

    fn is_busy(&self) -> bool {
        Component::is_busy(self)
    }

    fn misuse(&self) -> Option<&'static str> {
        Component::misuse(self)
    }
}

/// A part that some designs leave out, or several like ones, which are numbered.
macro_rules! several {
    ($container:ident, $is_numbered:literal) => {
        impl<P: Part> Part for $container<P> {
            fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
                for (index, part) in self.iter().enumerate() {
                    part.describe(
                        reader,
                        Name { index: $is_numbered.then_some(index), ..name },
                        view,
                    );
                }
            }

            #[inline]
            fn clock(&mut self, wires: &Wires) {
                self.iter_mut().for_each(|part| part.clock(wires));
            }

            #[inline]
            fn receive_credit(&mut self, output: Port, vc: Vc, now: Cycle) {
                self.iter_mut().for_each(|part| part.receive_credit(output, vc, now));
            }

            #[inline]
            fn is_busy(&self) -> bool {
                self.iter().any(Part::is_busy)
            }

            fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
                self.iter().for_each(|part| part.queues(visit));
            }

            fn misuse(&self) -> Option<&'static str> {
                self.iter().find_map(Part::misuse)
            }

            fn misused(&self) -> Option<usize> {
                self.iter().position(|part| part.misuse().is_some()).filter(|_| $is_numbered)
            }
        }
    };
}

several!(Option, false);
several!(Vec, true);

/// A struct whose fields are [`Part`]s. [`structure!`](macro@crate::structure) implements it.
pub trait Structure {
    /// The units that the links write into.
    fn inputs(&self) -> &InputUnits;

    #[doc(hidden)]
    fn inputs_mut(&mut self) -> &mut InputUnits;

    /// Visits each part, with its field's name.
    fn each_part(&self, visit: impl FnMut(&'static str, &dyn Part));

    #[doc(hidden)]
    fn each_part_mut(&mut self, visit: impl FnMut(&mut dyn Part));
}

/// Declares a switch as a struct of [`Part`]s, from which its waveforms and its bill follow.
///
/// List the parts in the order in which a flit passes them, starting with `inputs`. A field's name
/// is its instance's. Constants that are no hardware go in the optional `parameters` block.
#[macro_export]
macro_rules! structure {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$part_attribute:meta])* $part:ident: $part_type:ty,)+
        }
        $(parameters {
            $($(#[$parameter_attribute:meta])* $parameter:ident: $parameter_type:ty,)+
        })?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone)]
        $visibility struct $name {
            $($(#[$part_attribute])* $part: $part_type,)+
            $($($(#[$parameter_attribute])* $parameter: $parameter_type,)+)?
        }

        impl $crate::kit::Structure for $name {
            #[inline(always)]
            fn inputs(&self) -> &$crate::kit::InputUnits {
                &self.inputs
            }

            #[inline(always)]
            fn inputs_mut(&mut self) -> &mut $crate::kit::InputUnits {
                &mut self.inputs
            }

            #[inline(always)]
            fn each_part(&self, mut visit: impl FnMut(&'static str, &dyn $crate::kit::Part)) {
                $(visit(stringify!($part), &self.$part);)+
            }

            #[inline(always)]
            fn each_part_mut(&mut self, mut visit: impl FnMut(&mut dyn $crate::kit::Part)) {
                $(visit(&mut self.$part);)+
            }
        }
    };
}
