//! Where a source's messages go. A new pattern is a function and a line in [`PATTERNS`].

use std::sync::Arc;

use super::{Setting, Table, TrafficSpec, weights};
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked::Optional;
use crate::config::values::{Fraction, Whole, kind_named};
use crate::netlist::terminals::terminals_in;
use crate::traffic::pattern::Pattern;
use crate::traffic::permutation::{self, Permutation, Terminals};

#[derive(Clone, Copy)]
pub enum Kind {
    /// Draws each destination, as some keys of its own say.
    Drawn(fn(&TrafficSpec, Setting) -> Checked<Pattern>, &'static [&'static str]),
    Fixed(Permutation),
    /// Takes its weights from `file`.
    Read(weights::Reader),
}

const HOT_SPOT_KEYS: &[&str] = &["exclude_self", "hot_terminals", "hot_weights", "hot_fraction"];

/// The first is the default.
pub const PATTERNS: [(&str, Kind); 15] = [
    ("uniform", Kind::Drawn(TrafficSpec::uniform, &["exclude_self"])),
    ("hot-spot", Kind::Drawn(TrafficSpec::hot_spot, HOT_SPOT_KEYS)),
    ("transpose", Kind::Fixed(permutation::transpose)),
    ("bit-complement", Kind::Fixed(permutation::bit_complement)),
    ("bit-reverse", Kind::Fixed(permutation::bit_reverse)),
    ("shuffle", Kind::Fixed(permutation::shuffle)),
    ("tornado", Kind::Fixed(permutation::tornado)),
    ("neighbor", Kind::Fixed(permutation::neighbor)),
    ("random-permutation", Kind::Fixed(permutation::random)),
    ("diagonal", Kind::Drawn(|_, setting| Ok(Pattern::diagonal(setting.terminals)), &[])),
    ("asymmetric", Kind::Drawn(|_, setting| Ok(Pattern::asymmetric(setting.terminals)), &[])),
    ("broadcast", Kind::Drawn(|_, _| Ok(Pattern::Broadcast), &[])),
    ("multicast", Kind::Drawn(TrafficSpec::multicast, &[])),
    ("matrix", Kind::Read(weights::matrix)),
    ("flows", Kind::Read(weights::flows)),
];

/// Each terminal's destination under one of the patterns that give it only one.
pub fn permutation_named(word: &str, terminals: Terminals) -> Checked<Vec<TerminalId>> {
    let fixed = PATTERNS.iter().filter_map(|&(name, kind)| match kind {
        Kind::Fixed(permute) => Some((name, permute)),
        _ => None,
    });
    let (name, permute) = kind_named("pattern", "permutation", word, &fixed.collect::<Vec<_>>())?;
    permute(terminals).map_err(|needed| {
        let count: u32 = terminals.dims.iter().product();
        let message = format!("`{name}` needs {needed} of terminals, and there are {count}");
        ConfigError::new("pattern", message).remedy("change the pattern or the network's size")
    })
}

impl TrafficSpec {
    /// The pattern over all terminals, or within each part of a partition.
    pub(super) fn in_parts(&self, setting: Setting, table: &Table) -> Checked<Pattern> {
        let (only, parts) =
            (self.part.map(|it| it.0), setting.partition.map(|it| it.members.len()));
        if let Some(part) = only.filter(|&part| part as usize >= parts.unwrap_or(0)) {
            return Err(ConfigError::new("part", format!("there is no part {part}"))
                .remedy("parts count from 0; `partition.parts` says how many there are"));
        }
        let Some(partition) = setting.partition else { return self.pattern(setting, table) };
        let (terminals, dims) = (partition.members[0].len() as u32, &partition.dims[..]);
        let pattern = Box::new(self.pattern(Setting { terminals, dims, ..setting }, table)?);
        if pattern.is_multicast() {
            return Err(ConfigError::clash("pattern", "a partition"));
        }
        Ok(Pattern::Within { partition: partition.clone(), only, pattern })
    }

    fn pattern(&self, setting: Setting, table: &Table) -> Checked<Pattern> {
        let word = self.pattern.as_deref().unwrap_or(PATTERNS[0].0);
        let (name, kind) = kind_named("pattern", "pattern", word, &PATTERNS)?;
        let own_keys = match kind {
            Kind::Drawn(_, keys) => keys,
            Kind::Fixed(_) => &[],
            Kind::Read(_) => &["file"],
        };
        // A `--set` of the pattern cannot take the old pattern's keys away.
        if table.order("pattern").is_none()
            && let Some(key) = self.pattern_keys().find(|key| !own_keys.contains(key))
        {
            return Err(ConfigError::new(key, format!("means nothing to pattern `{name}`"))
                .remedy("remove the key, or change `pattern`"));
        }
        let (seed, dims) = (setting.seed, &self.dims(setting)?);
        match kind {
            Kind::Drawn(draw, _) => draw(self, setting),
            Kind::Fixed(_) => {
                self.dims.read();
                permutation_named(name, Terminals { dims, seed }).map(Pattern::Fixed)
            }
            Kind::Read(read) => {
                let lacks =
                    || ConfigError::new("file", format!("pattern `{name}` needs a file here"));
                let file = self.file.read().and(table.file()).ok_or_else(lacks)?;
                let weights = read(&file, setting.terminals, setting.packing)
                    .map_err(|error| ConfigError::new("file", error.to_string()))?;
                Ok(Pattern::Weighted(Arc::new(weights)))
            }
        }
    }

    fn dims(&self, Setting { terminals, dims, .. }: Setting) -> Checked<Vec<u32>> {
        let Some(own) = &self.dims else { return Ok(dims.to_vec()) };
        if own.iter().try_fold(1u32, |count, size| count.checked_mul(size.0)) != Some(terminals) {
            let message = format!("is not a grid of {terminals} terminals");
            return Err(ConfigError::new("dims", message).remedy("give sizes with that product"));
        }
        Ok(own.iter().map(|size| size.0).collect())
    }

    fn pattern_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("exclude_self", self.exclude_self.as_deref() == Some(&true)),
            ("hot_terminals", self.hot_terminals.is_some()),
            ("hot_weights", self.hot_weights.is_some()),
            ("hot_fraction", self.hot_fraction.is_some()),
            ("file", self.file.is_some()),
        ];
        keys.into_iter().filter_map(|(key, given)| given.then_some(key))
    }

    fn uniform(&self, Setting { terminals, .. }: Setting) -> Checked<Pattern> {
        let exclude_self = self.exclude_self.read() == Some(&true);
        if exclude_self && terminals == 1 {
            let message = "leaves the only terminal nowhere to send";
            return Err(ConfigError::new("exclude_self", message)
                .remedy("remove the key, or add terminals"));
        }
        Ok(Pattern::Uniform { terminals, exclude_self })
    }

    fn hot_spot(&self, setting: Setting) -> Checked<Pattern> {
        let lacks = |key, example| {
            ConfigError::new(key, "pattern `hot-spot` needs a value here")
                .remedy(format!("give one, as in `{key} = {example}`"))
        };
        let listed = self.hot_terminals.read().filter(|list| !list.is_empty());
        let listed = listed.ok_or_else(|| lacks("hot_terminals", "[0]"))?;
        let hot = terminals_in("hot_terminals", listed, setting.terminals)?;
        let &Fraction(fraction) =
            self.hot_fraction.read().ok_or_else(|| lacks("hot_fraction", "0.05"))?;
        let weights = self.hot_weights.read().cloned().unwrap_or(vec![Whole(1); hot.len()]);
        let sums: Vec<_> = (weights.iter())
            .scan(0u32, |sum, weight| sum.checked_add(weight.0).inspect(|&next| *sum = next))
            .collect();
        if weights.len() != hot.len() || sums.len() != hot.len() {
            return Err(ConfigError::new("hot_weights", "does not fit `hot_terminals`")
                .remedy("give one for each terminal, with a sum below 2^32"));
        }
        let hot = hot.into_iter().zip(sums).collect();
        Ok(Pattern::HotSpot { hot, fraction, rest: Box::new(self.uniform(setting)?) })
    }

    fn multicast(&self, Setting { groups, .. }: Setting) -> Checked<Pattern> {
        if groups == 0 {
            return Err(ConfigError::new("pattern", "there is no group to send to")
                .remedy("add some, as in `multicast.groups = [[0, 1, 2], [3, 4]]`"));
        }
        Ok(Pattern::Multicast { groups })
    }
}
