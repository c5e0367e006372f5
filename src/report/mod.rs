//! Results as people read them.

pub mod summary;
