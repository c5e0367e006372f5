//! The bill: what a design takes in parts, area, time and energy. `docs/cost.md` has the method.
//!
//! A `survey` reads one switch's description, in which each instance states its own price. A `sheet`
//! adds those up and finds the switch's pipeline `stages`. The [`Bill`] makes one sheet for each kind
//! of switch, and multiplies. What the simulation models without components, such as a central
//! controller, is `undescribed`. Nothing here knows what a switch is made of.

mod bill;
mod energy;
mod liberty;
pub mod package;
mod sheet;
mod size;
mod stages;
mod survey;
mod undescribed;

pub use crate::component::cost::{Figure, Tally};
pub use bill::{Bill, Clock, DesignBill, Line};
pub use energy::Energy;
pub use liberty::Liberty;
pub use size::Size;
