//! Which architecture a `[switch.NAME]` table means, and which of its keys are that one's.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;

use super::parts::InputQueues;
use super::{SwitchSpec, Table};
use crate::component::allocator::AllocatorDesign;
use crate::component::priority_mask::{Masking, Priorities};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{kind_named, kind_or_first};
use crate::netlist::Extensions;
use crate::netlist::extensions::{ArchitectureKind, keys_of};
use crate::switch::architecture::Architecture;
use crate::switch::design::{Speedup, Switching};
use crate::switch::feature::{Feature, Given};

static STANDARD_KEYS: LazyLock<Arc<[String]>> = LazyLock::new(keys_of::<SwitchSpec>);

/// What the key `switching` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Unstated,
    Buffered(Switching),
    /// One that takes an architecture of its own.
    Other(&'static str),
}

impl Method {
    pub fn buffered(self) -> Switching {
        if let Self::Buffered(switching) = self { switching } else { Switching::Wormhole }
    }
}

pub fn methods(extensions: &Extensions) -> Vec<(&'static str, Method)> {
    let buffered = [
        ("wormhole", Switching::Wormhole),
        ("store-and-forward", Switching::StoreAndForward),
        ("virtual-cut-through", Switching::VirtualCutThrough),
        ("partial-cut-through", Switching::PartialCutThrough),
    ];
    let others = extensions.architectures.iter().filter_map(|it| it.1.switching).sorted().dedup();
    let buffered = buffered.into_iter().map(|(name, it)| (name, Method::Buffered(it)));
    buffered.chain(others.map(|name| (name, Method::Other(name)))).collect()
}

pub fn method(word: &Option<String>, extensions: &Extensions) -> Checked<Method> {
    let stated = |_| kind_or_first("switching", "switching method", word, &methods(extensions));
    word.as_ref().map_or(Ok(Method::Unstated), stated)
}

impl<'a> Table<'a> {
    fn keys(self) -> Vec<&'a str> {
        self.document.keys(&["switch", self.name])
    }

    /// The architectures that have a key as their own.
    fn owners(self, key: &str) -> impl Iterator<Item = &'static str> {
        let kinds = self.extensions.architectures.iter();
        kinds.filter(move |it| it.1.keys.iter().any(|own| own == key)).map(|it| it.0)
    }

    pub(super) fn has_own_keys(self) -> bool {
        self.keys().into_iter().any(|key| self.owners(key).next().is_some())
    }

    pub(super) fn read_standard_keys(self) -> Checked<SwitchSpec> {
        let own = self.extensions.architectures.iter().flat_map(|it| it.1.keys.iter());
        let known = STANDARD_KEYS.iter().chain(own).map(String::as_str);
        if let Some(key) = self.keys().into_iter().find(|key| !known.clone().contains(key)) {
            return Err(ConfigError::unknown_key(key, known).under(key).in_switch(self.name));
        }
        let is_standard = |key: &str| STANDARD_KEYS.iter().any(|it| it == key);
        let spec = self.document.read_at(&["switch", self.name], is_standard);
        // A key directly under `[switch]`, such as `vcs = 4`, is taken for a design's name.
        spec.map_err(|it| if self.keys().is_empty() { it.or_equivalent(self.name) } else { it })
    }

    pub(super) fn choose_architecture(
        self,
        word: &Option<String>,
        method: Method,
        given: &Given,
    ) -> Checked<(&'static str, &'a ArchitectureKind)> {
        let kinds: Vec<_> =
            self.extensions.architectures.iter().map(|(name, it)| (*name, it)).collect();
        let is_implied = |(name, kind): &(&str, &ArchitectureKind)| {
            (kind.is_implied)(given)
                || (kind.switching == Some(name)
                    && kind.switching.map(Method::Other) == Some(method))
        };
        let (name, kind) = match word {
            Some(word) => kind_named("architecture", "architecture", word, &kinds)?,
            None => {
                kinds.into_iter().find(is_implied).expect("the last built-in one is the default")
            }
        };
        match (method, kind.switching) {
            (Method::Unstated, _) | (Method::Buffered(_), None) => Ok((name, kind)),
            (Method::Other(stated), Some(own)) if stated == own => Ok((name, kind)),
            _ => Err(not_accepted("switching", name)),
        }
    }

    /// Also refuses the keys that the architecture has no use for.
    pub(super) fn read_own_keys(
        self,
        name: &str,
        kind: &ArchitectureKind,
        given: &Given,
    ) -> Checked<Arc<dyn Architecture>> {
        let is_own = |key: &str| kind.keys.iter().any(|own| own == key);
        for key in self.keys().into_iter().filter(|key| !is_own(key)) {
            if let Some(owner) = self.owners(key).next() {
                let reason = format!("it is for a `{owner}` switch, and this is a `{name}`");
                return Err(ConfigError::senseless(key, &reason));
            }
        }
        let read = (kind.read)(self.document, self.name, &is_own);
        let architecture =
            read.map_err(|error| ConfigError { key: error.key[2..].into(), ..error })?;
        match given.features.iter().find(|it| !architecture.accepts().contains(it)) {
            Some(feature) => Err(not_accepted(feature.key().0, name)),
            None => Ok(architecture),
        }
    }
}

fn not_accepted(key: &str, architecture: &str) -> ConfigError {
    ConfigError::senseless(key, &format!("a `{architecture}` switch has no use for it"))
}

impl SwitchSpec {
    pub(super) fn features(
        &self,
        switching: Switching,
        input_buffer: Option<InputQueues>,
        allocator: &AllocatorDesign,
        priorities: Priorities,
        speedup: Speedup,
    ) -> Vec<Feature> {
        let (queues, given) = (input_buffer.map(|it| it.queues), self.switch_allocator.as_ref());
        let across_ports = given.and_then(|it| it.across_ports.as_deref());
        let features = [
            (Feature::WholePackets, switching.stores_packets()),
            (Feature::InputBuffer, queues.is_some()),
            (Feature::VirtualChannels, queues.is_some_and(|it| it.virtual_channels > 1)),
            (Feature::VirtualOutputQueues, input_buffer.is_some_and(|it| it.is_per_output)),
            (Feature::SharedPool, queues.is_some_and(|it| it.shared > 0)),
            (Feature::Bypass, queues.is_some_and(|it| it.bypass)),
            (Feature::RouteLookup, self.route_lookup.is_some()),
            (Feature::Lookahead, self.route_lookup.as_ref().is_some_and(|it| it.lookahead)),
            (Feature::VcAllocator, self.vc_allocator.is_some()),
            (Feature::Crossbar, self.crossbar.is_some()),
            (Feature::SwitchAllocator, given.is_some()),
            (Feature::AllocatorKind, given.is_some_and(|it| it.kind.is_some())),
            (Feature::Matching, !allocator.kind.is_separable()),
            (Feature::Arbiter, given.is_some_and(|it| it.arbiter.is_some())),
            (Feature::Speculation, priorities.speculative),
            (Feature::HoldForPacket, priorities.hold_for_packet),
            (Feature::BodyFirst, priorities.body_first),
            (Feature::PriorityMasking, allocator.masking != Masking::Before),
            (Feature::PortMatching, across_ports == Some(&true)),
            (Feature::PriorityClasses, priorities.top_class > 0),
            (Feature::Turnaround, self.crossbar.as_ref().is_some_and(|it| it.turnaround.0 > 0)),
            (Feature::InputSpeedup, speedup.input > 1),
            (Feature::OutputSpeedup, speedup.output > 1),
            (Feature::ClockSpeedup, speedup.ticks > Speedup::CYCLES),
            (Feature::OutputBuffer, self.output_buffer.is_some()),
            (Feature::Copier, self.copier.is_some()),
            (Feature::Combiner, self.combiner.is_some()),
            (Feature::Reducer, self.reducer.is_some()),
        ];
        features.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }
}
