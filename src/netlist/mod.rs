//! From a TOML file to a checked, immutable [`Design`].
//!
//! A [`Netlist`] holds a `document`: a tree of values that each know where they were written.
//! Checking reads the tree into one spec for each section (`switch`, `network`, `traffic`,
//! `settings`), holds them to each other and to the `limits`, and only then builds the graph. Each
//! step reports an error by its key, and the document adds the file and line.

mod clocks;
mod computing;
mod copies;
pub mod cost;
mod design;
mod document;
mod extensions;
mod fabric;
pub mod faults;
mod fit;
mod groups;
mod interface;
mod kernel;
mod limits;
mod link_types;
mod memory;
mod multicast;
mod network;
mod obstacles;
mod outline;
mod package;
mod partition;
mod ports;
mod replies;
mod routing;
mod schema;
mod settings;
mod spec;
mod switch;
mod tables;
mod terminals;
#[cfg(test)]
mod tests;
mod text;
mod traffic;
mod unread;

use std::path::{Path, PathBuf};

pub use design::{
    Backpressure, Design, InterfaceDesign, LinkDesign, Overhead, RetryDesign, RunPlan,
    SendQueuesDesign, Settle, queue_of,
};
pub(crate) use obstacles::CANNOT_WAIT;
pub use outline::Outline;

pub use document::Document;
pub use extensions::Extensions;
pub use routing::{RecoveryPlan, Resend};
pub use schema::schema;
pub use settings::MAX_RUN_CYCLES;

use crate::base::error::Result;
use crate::config::tracked;
use limits::Purpose;
use settings::RunSpec;
use unread::{TrafficSource, UnreadKey};

/// A netlist that has been read and can still be changed.
///
/// ```
/// let mut netlist = flitwise::Netlist::load("hw/mesh8x8.toml")?;
/// netlist.set("network.dims=[4,4]")?;
/// assert_eq!(netlist.check()?.terminals(), 16);
/// # Ok::<(), flitwise::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Netlist {
    document: Document,
    extensions: Extensions,
    traffic_source: TrafficSource,
}

impl Netlist {
    /// Reads a file. The paths in it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Document::load(path.as_ref()).map(Self::of)
    }

    /// Reads TOML text. The paths in it are relative to the working folder.
    pub fn parse(text: &str) -> Result<Self> {
        Document::parse(text).map(Self::of)
    }

    /// Applies one `dotted.key=VALUE`, where the value is TOML or a bare word.
    ///
    /// Missing tables are added, a table value replaces the whole table, and a number in the key
    /// picks an item of a list. The key and value are judged by [`check`](Self::check).
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        self.document.set(assignment)
    }

    /// Reads the files that the netlist names, checks every key, and builds the network.
    pub fn check(&self) -> Result<Design> {
        self.check_for(Purpose::Simulation)
    }

    pub(crate) fn check_for_bill(self) -> Result<Design> {
        let design = self.check_hardware()?;
        design.refuse_unbounded("bill")?;
        design.refuse_arbiters_without_cost()?;
        Ok(design)
    }

    /// The bill builds no simulation and depends on no traffic but operations, whose replies have
    /// wires of their own. So nothing else need fit.
    pub(crate) fn hardware(mut self) -> Self {
        if self.traffic_source == TrafficSource::Trace
            || !self.document.holds("traffic", "operation")
        {
            self.drop_traffic();
        }
        self.drop_background();
        self
    }

    pub(crate) fn check_hardware(self) -> Result<Design> {
        self.hardware().check_for(Purpose::Bill)
    }

    /// Every key and value, with those of the design and technology files that it names.
    pub(crate) fn tree(&self) -> Result<serde_json::Value> {
        let document = self.document.with_design_files()?;
        document.read().map_err(|refusal| document.locate(refusal))
    }

    /// Which `--set` wrote a key, if one did. A later one has a greater number.
    pub(crate) fn set_order(&self, key: &str) -> Option<usize> {
        self.document.set_order(key)
    }

    fn check_for(&self, purpose: Purpose) -> Result<Design> {
        let document = self.document.with_design_files()?;
        let check = || spec::check(&document, &self.extensions, purpose, self.traffic_source);
        let (design, unread) = tracked::unread_by(check);
        let design = design.map_err(|refusal| document.locate(refusal))?;
        Ok(Design { unread: UnreadKey::list(unread, &document, self.traffic_source), ..design })
    }

    pub(crate) fn of(document: Document) -> Self {
        Self {
            document,
            extensions: Extensions::installed().clone(),
            traffic_source: TrafficSource::Either,
        }
    }

    /// A value and some files. Two netlists give the same results if the value and the files'
    /// contents are equal.
    pub(crate) fn contents(&self) -> (serde_json::Value, Vec<PathBuf>) {
        let mut document = self.document.clone();
        if self.traffic_source == TrafficSource::Trace {
            document.remove("traffic");
        }
        document.contents()
    }

    /// Its own file and those that it names.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        [self.document.files(), self.contents().1].concat()
    }

    /// `run.seed`, if `[run]` is valid.
    pub(crate) fn seed(&self) -> Option<u64> {
        let run: RunSpec = self.document.read_at(&["run"], |key| key == "seed").ok()?;
        Some(run.plan(true).seed)
    }

    pub(crate) fn has_kernel(&self) -> bool {
        kernel::is_named(&self.document)
    }

    pub(crate) fn drop_background(&mut self) {
        self.document.remove("background");
    }

    /// Says whether a trace replaces `[traffic]`, which then need not fit the network.
    pub(crate) fn set_replayed(&mut self, is_replayed: bool) {
        self.traffic_source =
            if is_replayed { TrafficSource::Trace } else { TrafficSource::OwnTraffic };
    }

    /// Forgets `[traffic]`, for a job that needs none.
    pub(crate) fn drop_traffic(&mut self) {
        self.document.remove("traffic");
    }
}
