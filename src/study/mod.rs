//! Many runs that answer one question.
//!
//! A `point` is one run, and gives a `row` of figures. A `plan` lists the cases of a `sweep`, which
//! runs their points here or on `slurm`, keeps each in a `store`, and holds a `brief` of it. A
//! `table` writes rows for a spreadsheet, and a `summary` gives each case's means over its seeds.
//! `compare` sets a few designs side by side at equal cost, and `optimize` searches a plan for the
//! best design that meets some limits.

mod brief;
pub mod compare;
pub mod optimize;
pub mod plan;
pub mod point;
pub mod row;
pub mod saturation;
pub mod slurm;
mod store;
pub mod summary;
pub mod sweep;
pub mod table;
pub mod units;
