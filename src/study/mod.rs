//! Many runs that answer one question.
//!
//! A `point` is one run, and gives a `row` of figures. A `table` writes rows for a spreadsheet.

#![allow(dead_code)]

pub mod point;
pub mod row;
pub mod table;
