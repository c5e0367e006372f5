//! Tests of the program and the library from outside, as one binary so that they link once.

mod computing;
mod cost;
mod cycles;
mod family_routing;
mod hierarchy;
mod kernels;
mod kind_cycles;
mod kinds;
mod layers;
mod library;
mod manual;
mod measurement;
mod package;
mod program;
mod routing;
mod supervision;
mod support;
mod synthesis;
mod synthetic;
mod theory;
mod timing;
mod topologies;
mod traces;
mod twin;
mod waves;
