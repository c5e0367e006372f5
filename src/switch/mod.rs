//! Switches, each made only of components.

pub mod design;
