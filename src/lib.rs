//! A cycle-accurate model of hardware switches and the networks built from them.

// A module uses only those above it in this list; `tests/flitwise/layers.rs` holds that rule.
mod base;

mod traffic;

mod trace;

pub use base::error::Error;
pub use traffic::message::Message;
