//! What a reader has learnt of a trace besides its messages.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::program::{LeftOut, ProgramResults};
use super::{chakra, netrace, pcap};

/// Of the events that are left out, further kinds are counted together.
const KINDS_NAMED: usize = 20;

#[derive(Debug, Default, Serialize)]
pub struct Facts {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stations: Vec<pcap::Placed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<netrace::Region>,
    /// How many events of each type were left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored: BTreeMap<String, u64>,
    /// The data that they moved.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored_bytes: BTreeMap<String, u64>,
    /// A Chakra trace's nodes, by what they do.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub operations: BTreeMap<&'static str, chakra::Tally>,
    /// Why a program cannot be replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cannot_run: Option<String>,
    #[serde(skip)]
    pub(super) warnings: Vec<String>,
}

impl Facts {
    /// Counts an event that is not replayed.
    pub(super) fn leave_out(&mut self, kind: &str, bytes: u64) {
        let is_named = self.ignored.len() < KINDS_NAMED || self.ignored.contains_key(kind);
        let kind = if is_named { kind } else { "other" };
        *self.ignored.entry(kind.into()).or_default() += 1;
        let total = self.ignored_bytes.entry(kind.into()).or_default();
        *total = total.saturating_add(bytes);
    }

    /// By kind.
    pub fn left_out(&self) -> impl Iterator<Item = (&String, LeftOut)> {
        let both = self.ignored.iter().zip(self.ignored_bytes.values());
        both.map(|((kind, &count), &bytes)| (kind, LeftOut { count, bytes }))
    }

    fn left_out_bytes(&self) -> u64 {
        self.ignored_bytes.values().copied().fold(0, u64::saturating_add)
    }

    /// Of a program that has not run yet.
    pub(super) fn results(&self) -> ProgramResults {
        ProgramResults {
            left_out_bytes: self.left_out_bytes(),
            left_out: self.left_out().map(|(kind, it)| (kind.clone(), it)).collect(),
            ..ProgramResults::default()
        }
    }

    pub(super) fn warn_of_left_out(&mut self) {
        if !self.ignored.is_empty() {
            let named =
                self.ignored.iter().map(|(kind, count)| format!("{count} {kind}")).join(", ");
            let bytes = self.left_out_bytes();
            self.warnings.push(format!("events are left out, with {bytes} bytes: {named}"));
        }
    }
}
