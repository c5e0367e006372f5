//! The bill: what a design takes in parts, area, time and energy. `docs/cost.md` has the formulas.
//!
//! A `survey` reads one switch's description, and prices each instance by its cell (`cells`, built
//! from the small circuits in `logic`). A `sheet` adds those up and finds the switch's pipeline
//! `stages`. The [`Bill`] makes one sheet for each kind of switch, and multiplies. What
//! the simulation models without components, such as a central controller, is `undescribed`.
//!
//! A new cell needs an arm in `cells`, and a new arbiter one in its `arbiters`; nothing else knows
//! what a switch is made of.

mod bill;
mod cells;
mod energy;
mod logic;
pub mod package;
mod sheet;
mod size;
mod stages;
mod survey;
mod tally;
mod undescribed;

pub use bill::{Bill, Clock, DesignBill, Line};
pub use energy::Energy;
pub use size::Size;
pub use tally::{Figure, Tally};
