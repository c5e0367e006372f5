//! What reads a netlist's keys: the kinds of value, their schema, and errors that know their key.

pub mod error;
pub mod names;
pub mod schema;
mod terms;
pub mod tracked;
pub mod values;
