//! Confines a pattern to some terminals: its `sources` and `destinations`, or a partition's parts.

use std::sync::Arc;

use bitvec::bitvec;
use itertools::Itertools;

use super::{Setting, Table, TrafficSpec};
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::traffic::pattern::Pattern;
use crate::traffic::weights::Weights;

/// A source's `sources` and `destinations`, in the order written, unless they are all terminals.
#[derive(Default)]
pub struct Ends {
    pub sources: Option<Vec<TerminalId>>,
    pub destinations: Option<Vec<TerminalId>>,
}

/// In rising order.
pub fn sorted_or_all(chosen: &Option<Vec<TerminalId>>, terminals: u32) -> Vec<TerminalId> {
    chosen
        .as_ref()
        .map_or_else(|| (0..terminals).collect(), |it| it.iter().copied().sorted().collect())
}

impl Ends {
    /// Takes a pattern of as many terminals as there are destinations to the network's terminals.
    /// The sources stand for its senders in their order, starting again when those run out.
    pub fn spread(&self, pattern: Pattern, terminals: u32) -> Pattern {
        let Some(destinations) = &self.destinations else { return pattern };
        let sources = self.sources.clone().unwrap_or_else(|| (0..terminals).collect());
        let ranked = sources.into_iter().zip((0..destinations.len()).cycle());
        if let Pattern::Fixed(permutation) = pattern {
            let mut fixed: Vec<_> = (0..terminals).collect();
            ranked.for_each(|(it, rank)| {
                fixed[it as usize] = destinations[permutation[rank] as usize]
            });
            return Pattern::Fixed(fixed);
        }
        let mut rows = vec![Vec::new(); destinations.len()];
        for ([from, to], share) in pattern.weights().into_iter().flat_map(Weights::shares) {
            rows[from as usize].push((destinations[to as usize], share));
        }
        let cells =
            ranked.flat_map(|(from, rank)| rows[rank].iter().map(move |it| ([from, it.0], it.1)));
        Pattern::Weighted(Arc::new(Weights::of_matrix(cells).expect("there is a source")))
    }

    pub fn refuse_destinations(&self, reason: &str) -> Checked<()> {
        let refusal = || ConfigError::senseless("destinations", reason);
        self.destinations.as_ref().map_or(Ok(()), |_| Err(refusal()))
    }

    /// Leaves out a source whose only destination is itself.
    pub fn exclude_self(&mut self, terminals: u32) {
        if let Some(&[only]) = self.destinations.as_deref() {
            let sources = self.sources.get_or_insert_with(|| (0..terminals).collect());
            sources.retain(|&source| source != only);
        }
    }
}

impl TrafficSpec {
    pub(super) fn confined(&self, setting: Setting, table: &Table) -> Checked<Pattern> {
        let Setting { directory, terminals, .. } = setting;
        let mut ends = Ends {
            sources: directory.chosen("sources", self.sources.as_ref())?,
            destinations: directory.chosen("destinations", self.destinations.as_ref())?,
        };
        let pattern = self.in_parts(setting, table, &mut ends)?;
        let Some(sources) = ends.sources.filter(|_| pattern.incast().is_none()) else {
            return Ok(pattern);
        };
        if sources.iter().all(|&source| pattern.pace(source) == 0.0) {
            return Err(ConfigError::new("sources", "none of them has anywhere to send")
                .remedy("name others, or change the pattern"));
        }
        let mut sends = bitvec![0; terminals as usize];
        sources.iter().for_each(|&source| sends.set(source as usize, true));
        Ok(Pattern::From { sends: sends.into(), pattern: pattern.into() })
    }

    /// The pattern over all terminals, or within each part of a partition.
    fn in_parts(&self, setting: Setting, table: &Table, ends: &mut Ends) -> Checked<Pattern> {
        let (only, parts) =
            (self.part.map(|it| it.0), setting.partition.map(|it| it.members.len()));
        if let Some(part) = only.filter(|&part| part as usize >= parts.unwrap_or(0)) {
            return Err(ConfigError::new("part", format!("there is no part {part}"))
                .remedy("parts count from 0; `partition.parts` says how many there are"));
        }
        let Some(partition) = setting.partition else { return self.pattern(setting, table, ends) };
        ends.refuse_destinations("each part of a partition sends to itself")?;
        let (terminals, dims) = (partition.members[0].len() as u32, &partition.dims[..]);
        let part = Setting { terminals, dims, ..setting };
        let pattern = Box::new(self.pattern(part, table, &mut Ends::default())?);
        if pattern.is_multicast() || pattern.incast().is_some() {
            return Err(ConfigError::clash("pattern", "a partition"));
        }
        Ok(Pattern::Within { partition: partition.clone(), only, pattern })
    }
}
