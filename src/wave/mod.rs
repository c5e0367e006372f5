//! Waveforms: cycle tables for the terminal, and VCD files for a viewer.
//!
//! Both read the frames of a run through the components' own descriptions. A user's `paths` and
//! `span` say what to look at; one `survey` of each switch turns them into probes; and each frame
//! then gives a `reading` for every probe. Nothing here knows how any switch is put together.

mod dump;
mod paths;
mod reading;
mod span;
mod survey;
mod table;

pub use dump::Waves;
pub use span::Span;
pub use table::CycleTable;
