//! Where a source's messages go. A new pattern is a function and a line in [`PATTERNS`].

use std::sync::Arc;

use super::terminals::{Ends, sorted_or_all};
use super::{Setting, Table, TrafficSpec, weights};
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::config::names::{Item, Items};
use crate::config::tracked::Optional;
use crate::config::values::{Fraction, Whole, kind_named};
use crate::netlist::terminals::check_terminal;
use crate::topology::Shape;
use crate::traffic::incast::Incast;
use crate::traffic::pattern::Pattern;
use crate::traffic::permutation::{self, Permutation, Terminals};

#[derive(Clone, Copy)]
pub enum Kind {
    /// Draws each destination, as some keys of its own say.
    Drawn(fn(&TrafficSpec, Setting, &mut Ends) -> Checked<Pattern>, &'static [&'static str]),
    Fixed(Permutation),
    /// Has weights that follow from the number of terminals.
    Weighted(fn(u32) -> Pattern),
    /// Takes its weights from `file`.
    Read(weights::Reader),
}

/// Each source looks at every burst, to find those in which it has a part.
const MAX_INCAST_STEPS: u64 = 1 << 26;

const HOT_SPOT_KEYS: &[&str] = &["exclude_self", "hot_terminals", "hot_weights", "hot_fraction"];

/// The first is the default.
pub const PATTERNS: [(&str, Kind); 17] = [
    ("uniform", Kind::Drawn(TrafficSpec::uniform, &["exclude_self"])),
    ("hot-spot", Kind::Drawn(TrafficSpec::hot_spot, HOT_SPOT_KEYS)),
    ("transpose", Kind::Fixed(permutation::transpose)),
    ("bit-complement", Kind::Fixed(permutation::bit_complement)),
    ("bit-reverse", Kind::Fixed(permutation::bit_reverse)),
    ("shuffle", Kind::Fixed(permutation::shuffle)),
    ("tornado", Kind::Fixed(permutation::tornado)),
    ("neighbor", Kind::Fixed(permutation::neighbor)),
    ("random-permutation", Kind::Fixed(permutation::random)),
    ("diagonal", Kind::Weighted(Pattern::diagonal)),
    ("asymmetric", Kind::Weighted(Pattern::asymmetric)),
    ("dragonfly-adversarial", Kind::Drawn(TrafficSpec::next_group, &[])),
    ("incast", Kind::Drawn(TrafficSpec::incast, &["fan_in"])),
    ("broadcast", Kind::Drawn(TrafficSpec::broadcast, &[])),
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
    pub(super) fn pattern(
        &self,
        setting: Setting,
        table: &Table,
        ends: &mut Ends,
    ) -> Checked<Pattern> {
        let word = self.pattern.as_deref().unwrap_or(PATTERNS[0].0);
        let (name, kind) = kind_named("pattern", "pattern", word, &PATTERNS)?;
        let own_keys = match kind {
            Kind::Drawn(_, keys) => keys,
            Kind::Fixed(_) | Kind::Weighted(_) => &[],
            Kind::Read(_) => &["file"],
        };
        // A `--set` of the pattern cannot take the old pattern's keys away.
        if table.order("pattern").is_none()
            && let Some(key) = self.pattern_keys().find(|key| !own_keys.contains(key))
        {
            return Err(ConfigError::new(key, format!("means nothing to pattern `{name}`"))
                .remedy("remove the key, or change `pattern`"));
        }
        let row = ends.destinations.as_ref().map(|it| [it.len() as u32]);
        let dims = &self.dims(row.as_ref().map_or(setting.dims, |row| row))?;
        match kind {
            Kind::Drawn(draw, _) => draw(self, setting, ends),
            Kind::Weighted(of) => Ok(ends.spread(of(dims.iter().product()), setting.terminals)),
            Kind::Fixed(_) => {
                self.dims.read();
                let permutation = permutation_named(name, Terminals { dims, seed: setting.seed })?;
                Ok(ends.spread(Pattern::Fixed(permutation), setting.terminals))
            }
            Kind::Read(read) => {
                ends.refuse_destinations("the pattern's file gives them")?;
                let lacks =
                    || ConfigError::new("file", format!("pattern `{name}` needs a file here"));
                let file = self.file.read().and(table.file()).ok_or_else(lacks)?;
                let weights = read(&file, setting.terminals, setting.packing)
                    .map_err(|error| ConfigError::new("file", error.to_string()))?;
                Ok(Pattern::Weighted(Arc::new(weights)))
            }
        }
    }

    fn dims(&self, usual: &[u32]) -> Checked<Vec<u32>> {
        let Some(own) = &self.dims else { return Ok(usual.to_vec()) };
        let terminals: u32 = usual.iter().product();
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
            ("fan_in", self.fan_in.is_some()),
            ("file", self.file.is_some()),
        ];
        keys.into_iter().filter_map(|(key, given)| given.then_some(key))
    }

    fn uniform(&self, Setting { terminals, .. }: Setting, ends: &mut Ends) -> Checked<Pattern> {
        let exclude_self = self.exclude_self.read() == Some(&true);
        if exclude_self && terminals == 1 {
            let message = "leaves the only terminal nowhere to send";
            return Err(ConfigError::new("exclude_self", message)
                .remedy("remove the key, or add terminals"));
        }
        if ends.destinations.is_none() {
            return Ok(Pattern::Uniform { terminals, exclude_self });
        }
        if exclude_self {
            ends.exclude_self(terminals);
        }
        let destinations = sorted_or_all(&ends.destinations, terminals).into();
        Ok(Pattern::Among { destinations, exclude_self })
    }

    fn hot_spot(&self, setting: Setting, ends: &mut Ends) -> Checked<Pattern> {
        let lacks = |key, example| {
            ConfigError::new(key, "pattern `hot-spot` needs a value here")
                .remedy(format!("give one, as in `{key} = {example}`"))
        };
        let has_name = |list: &Items| list.items.iter().any(|it| matches!(it, Item::Name(_)));
        if setting.partition.is_some() && self.hot_terminals.as_deref().is_some_and(has_name) {
            return Err(ConfigError::new("hot_terminals", "counts the terminals within each part")
                .remedy("list their numbers there"));
        }
        let listed = self.hot_terminals.read().map(|it| setting.directory.with_repeats(it));
        let hot = listed.transpose().map_err(|refusal| refusal.under("hot_terminals"))?;
        let hot = hot.filter(|it| !it.is_empty()).ok_or_else(|| lacks("hot_terminals", "[0]"))?;
        let allowed = ends.destinations.as_ref().map(|_| sorted_or_all(&ends.destinations, 0));
        for terminal in &hot {
            // A part of a partition has fewer than the network.
            check_terminal("hot_terminals", *terminal, setting.terminals)?;
            if allowed.as_ref().is_some_and(|it| it.binary_search(terminal).is_err()) {
                let message = format!("terminal {terminal} is not among the `destinations`");
                return Err(ConfigError::new("hot_terminals", message).remedy("add it there"));
            }
        }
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
        Ok(Pattern::HotSpot { hot, fraction, rest: Box::new(self.uniform(setting, ends)?) })
    }

    fn next_group(&self, setting: Setting, ends: &mut Ends) -> Checked<Pattern> {
        ends.refuse_destinations("each group sends to the next")?;
        let groups = match (self.dims.read().and_then(|dims| dims.last()), setting.shape) {
            (Some(groups), _) => groups.0,
            (None, Shape::Dragonfly(dragonfly)) if setting.partition.is_none() => dragonfly.groups,
            _ => {
                return Err(ConfigError::new(
                    "pattern",
                    "the terminals are in no dragonfly's groups",
                )
                .remedy(
                    "give a group's terminals and the number of groups, as in `dims = [8, 8]`",
                ));
            }
        };
        Ok(Pattern::NextGroup { terminals: setting.terminals, size: setting.terminals / groups })
    }

    fn incast(&self, Setting { terminals, .. }: Setting, ends: &mut Ends) -> Checked<Pattern> {
        let messages = self.burst_messages()?.unwrap_or(1.0);
        if messages.fract() != 0.0 {
            return Err(ConfigError::new("burst_messages", format!("cannot be {messages}"))
                .remedy("give a whole number"));
        }
        ends.exclude_self(terminals);
        let [sources, destinations] =
            [&ends.sources, &ends.destinations].map(|it| sorted_or_all(it, terminals));
        let (count, fan_in) = (sources.len() as u64, self.fan_in.read().map(|it| it.0));
        let incast = Incast { sources, destinations, fan_in, messages: messages as u32 };
        let fewest = incast.destinations.iter().map(|&it| incast.candidates(it)).min().unwrap_or(0);
        if fewest == 0 {
            return Err(ConfigError::new("pattern", "a receiver has no source but itself")
                .remedy("add `sources`, or take it out of the `destinations`"));
        }
        let least = (count * count).div_ceil(MAX_INCAST_STEPS);
        if let Some(fan_in) = fan_in.filter(|&it| it > fewest || u64::from(it) < least) {
            return Err(ConfigError::new(
                "fan_in",
                format!("cannot be {fan_in} with {count} sources"),
            )
            .remedy(format!("give {least} to {fewest}, or change `sources`")));
        }
        Ok(Pattern::Incast(incast.into()))
    }

    fn broadcast(&self, _: Setting, ends: &mut Ends) -> Checked<Pattern> {
        ends.refuse_destinations("a broadcast goes to all, and a `multicast` to some")?;
        Ok(Pattern::Broadcast)
    }

    fn multicast(&self, Setting { groups, .. }: Setting, ends: &mut Ends) -> Checked<Pattern> {
        ends.refuse_destinations("`multicast.groups` gives them")?;
        if groups == 0 {
            return Err(ConfigError::new("pattern", "there is no group to send to")
                .remedy("add some, as in `multicast.groups = [[0, 1, 2], [3, 4]]`"));
        }
        Ok(Pattern::Multicast { groups })
    }
}
