//! `[traffic]` and `[background]`: the sources of synthetic messages.

mod load;
mod messages;
mod patterns;
mod terminals;
mod weights;

use std::path::PathBuf;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use super::document::Document;
use super::groups::Directory;
use super::partition::MAX_PARTS;
use crate::config::error::{Checked, ConfigError};
use crate::config::names::Items;
use crate::config::schema::{one_of, or_word};
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::{Fraction, Real, Whole, kind_named, real_or};
use crate::topology::Shape;
use crate::topology::limits::MAX_TERMINALS;
use crate::traffic::packing::Packing;
use crate::traffic::partition::Partition;
use crate::traffic::synthetic::{Load, Operation, Traffic};
use load::ARRIVALS;
use messages::{BytesSpec, Defaults, FlitsSpec, KindSpec, ReplySpec};
use patterns::PATTERNS;
pub use patterns::permutation_named;

/// With the most that each adds to a word.
const OPERATIONS: [(&str, u32); 2] = [("read", 0), ("fetch-add", 16)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrafficSpec {
    /// The traffic pattern, which gives each message its destination. Default: uniform.
    #[schemars(transform = one_of(&PATTERNS))]
    pattern: Option<String>,
    /// The terminals that send, written as in `[group]`. Default: all.
    sources: Option<Items>,
    /// The terminals that are sent to, written as in `[group]`. A permutation is then one of these,
    /// for which the `sources` stand in their order. Default: all.
    destinations: Option<Items>,
    /// Whether the uniform draws of `uniform` and `hot-spot` leave the sender out. Default: false.
    exclude_self: Option<Tracked<bool>>,
    /// The hot spots of the pattern `hot-spot`, written as in `[group]`. No default.
    hot_terminals: Option<Tracked<Items>>,
    /// The share of the hot traffic for each of `hot_terminals`. Default: all alike.
    hot_weights: Option<Tracked<Vec<Whole<u32, 1, { u32::MAX as u64 }>>>>,
    /// The chance that a message of `hot-spot` goes to one of `hot_terminals`. No default.
    hot_fraction: Option<Tracked<Fraction>>,
    /// The senders of each burst of `incast`, which are drawn from the `sources`. Default: all but
    /// the receiver.
    fan_in: Option<Tracked<Whole<u32, 1, MAX_TERMINALS>>>,
    /// The grid in which `tornado` and `neighbor` see the terminals. Its last size counts the groups
    /// of `dragonfly-adversarial`. Default: the network's, or one ring if it is no grid.
    dims: Option<Tracked<Vec<Whole<u32, 1, MAX_TERMINALS>>>>,
    /// The CSV file of the pattern `matrix` or `flows`, or for `flows` a Noxim traffic table. No default.
    file: Option<Tracked<String>>,
    /// The injection rate (offered load), in flits per sending terminal per cycle, up to 1 for each of a
    /// terminal's links. Headers count, and replies do not. `saturating` creates a message as soon
    /// as the last has entered. Required, unless `load_bytes`, `burst_period` or
    /// `flows` gives the rate.
    #[serde(default, deserialize_with = "load")]
    #[schemars(schema_with = "load_schema")]
    load: Option<Load>,
    /// The load in bytes of payload per sending terminal per cycle, which offers the same messages
    /// at any `link.width`. It may be more than the links carry. Default: `load` gives the rate.
    load_bytes: Option<Real<true>>,
    /// The cycles from one burst of `incast` to the next. Default: `load` gives the rate.
    burst_period: Option<Real<false>>,
    /// The messages that each sender has in a burst of `incast` (default 1), or the mean length of
    /// `trains` (no default).
    burst_messages: Option<Tracked<Real<false>>>,
    /// The injection process. `periodic` has even intervals from a random phase, and `bursty` is an
    /// on-off process with the same mean load. `trains` are bursts at the link's rate that each go
    /// to one destination. Default: bernoulli, or periodic for `incast`.
    #[schemars(transform = one_of(&ARRIVALS))]
    arrivals: Option<Tracked<String>>,
    /// The mean length of a burst of `bursty` arrivals. No default.
    on_cycles: Option<Tracked<Real<false>>>,
    /// The mean length of the pause between bursts of `bursty` arrivals. No default.
    off_cycles: Option<Tracked<Real<false>>>,
    /// A message's size in flits, or a distribution of sizes. This or `message_bytes` is required,
    /// unless `mix` or `flows` gives the sizes.
    message_flits: Option<FlitsSpec>,
    /// A message's size in bytes, or a distribution of sizes. Bytes round up to whole flits.
    message_bytes: Option<BytesSpec>,
    /// Up to 256 kinds of message, such as reads and writes, among which each message is drawn.
    /// Default: one kind.
    #[serde(default)]
    mix: Vec<KindSpec>,
    /// Request-reply traffic: the message with which a destination answers each request. Default:
    /// none.
    reply: Option<ReplySpec>,
    /// Makes each message a request to a word of memory at its destination. `fetch-add` adds a
    /// number from 1 to 16 and fetches what was there. Default: none.
    #[schemars(transform = one_of(&OPERATIONS))]
    operation: Option<String>,
    /// The words of each memory among which an `operation` draws. Hot requests share one more.
    /// Default: 1,024.
    words: Option<Whole<u16, 1, 65_535>>,
    /// Closed-loop traffic: the most messages of a terminal that may be unanswered or, without
    /// replies, undelivered. Default: no limit.
    outstanding: Option<Whole<u32, 1, 1_000_000_000>>,
    /// Batch mode: the messages that each terminal sends. The run measures them all, with no
    /// warm-up. It ends with the last, or as `saturated` if other classes starve it or fall behind.
    /// Default: none.
    batch: Option<Whole<u64, 1, 1_000_000_000>>,
    /// The part of the `[partition]` that sends this traffic. Default: every part.
    part: Option<Whole<u32, 0, { MAX_PARTS - 1 }>>,
    /// Up to 255 further sources, of message classes 1 and up. Each takes the keys of `[traffic]`
    /// and has its own results. Default: none.
    #[serde(default)]
    classes: Vec<TrafficSpec>,
    /// To match BookSim: whether a saturating source counts a message as created one cycle after
    /// the one before, or when `outstanding` frees an idle terminal. Latency then includes the wait
    /// for its turn. Default: false.
    eager: Option<Tracked<bool>>,
    /// To match BookSim: whether each reply that a terminal sends takes the place of one message of
    /// its `batch`. Default: false.
    batch_counts_replies: Option<Tracked<bool>>,
}

fn load<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Load>, D::Error> {
    Ok(Some(real_or(input, "saturating")?.map_or(Load::Saturating, Load::Flits)))
}

fn load_schema(generator: &mut SchemaGenerator) -> Schema {
    or_word::<Real<true>>(generator, "saturating")
}

/// One source's table, by its dotted key.
struct Table<'a>(&'a Document, String);

impl Table<'_> {
    /// Which `--set`, if any, wrote a key.
    fn order(&self, key: &str) -> Option<usize> {
        self.0.set_order(&format!("{}.{key}", self.1))
    }

    fn file(&self) -> Option<PathBuf> {
        self.0.path_at(&format!("{}.file", self.1))
    }
}

/// What the other sections decide for the traffic.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub terminals: u32,
    pub shape: &'a Shape,
    pub directory: &'a Directory<'a>,
    /// On how many a terminal can send at once.
    pub links: u32,
    /// The box in which the terminals stand.
    pub dims: &'a [u32],
    pub packing: Packing,
    pub groups: u32,
    pub seed: u64,
    pub partition: Option<&'a Arc<Partition>>,
    pub document: &'a Document,
}

impl TrafficSpec {
    /// One source for each class.
    pub fn check(&self, section: &str, setting: Setting) -> Checked<Vec<Traffic>> {
        if self.classes.len() > u8::MAX.into() {
            let refusal =
                ConfigError::new("classes", format!("has {} classes", self.classes.len()));
            return Err(refusal.under(section).remedy("give at most 255"));
        }
        let check = |(class, spec): (usize, &Self)| {
            let key = match class {
                0 => section.into(),
                _ => format!("{section}.classes.{}", class - 1),
            };
            let table = Table(setting.document, key);
            let source = spec.source(class as u8, setting, &table);
            source.map_err(|refusal| setting.directory.cause(refusal.within(&table.1)))
        };
        std::iter::once(self).chain(&self.classes).enumerate().map(check).collect()
    }

    /// Whether any source sends a batch, whose end is the run's.
    pub fn has_batch(&self) -> bool {
        self.batch.is_some() || self.classes.iter().any(Self::has_batch)
    }

    pub fn has_operation(&self) -> bool {
        self.operation.is_some() || self.classes.iter().any(Self::has_operation)
    }

    /// Replies need channels or a network of their own, which would change what the trace meets.
    pub fn check_background(&self, setting: Setting) -> Checked<Vec<Traffic>> {
        let sources = self.check("background", setting)?;
        if sources.iter().any(Traffic::is_answered) {
            return Err(ConfigError::new("background", "background traffic is not answered")
                .remedy("remove `reply` and `operation`"));
        }
        Ok(sources)
    }

    fn source(&self, class: u8, setting: Setting, table: &Table) -> Checked<Traffic> {
        if class > 0 && !self.classes.is_empty() {
            return Err(ConfigError::new("classes", "a class has no classes of its own")
                .remedy("list them all in the `classes` above"));
        }
        let (keys, width) = ((self.message_flits, self.message_bytes), setting.packing.width);
        let order = |key| table.order(key);
        let size =
            messages::size(keys, order("message_flits").cmp(&order("message_bytes")), width)?;
        let pattern = self.confined(setting, table)?;
        let flows = pattern.flows();
        if flows.is_some() && (!self.mix.is_empty() || size.is_some() && order("pattern").is_none())
        {
            return Err(ConfigError::new("pattern", "flows have sizes of their own")
                .remedy("remove `message_flits`, `message_bytes` and `mix`"));
        }
        let size = flows.map(|flows| flows.sizes).or(size);
        let mix = Defaults { size, class, reply: self.reply.as_ref(), width }.mix(&self.mix)?;
        let counts_replies = self.batch.is_some() && mix.iter().any(|kind| kind.reply.is_some());
        let rate = self.rate(&pattern, table)?;
        let is_saturating = rate.is_saturating();
        let mut traffic = Traffic {
            arrivals: self.arrivals(&pattern, !is_saturating)?,
            mix,
            file: table.file(),
            pattern,
            load: Load::Saturating,
            is_eager: self.eager.read_if(is_saturating) == Some(&true),
            class,
            outstanding: self.outstanding.map(|it| it.0),
            batch: self.batch.map(|it| it.0),
            batch_counts_replies: self.batch_counts_replies.read_if(counts_replies) == Some(&true),
            operation: self.operation()?,
        };
        if traffic.pattern.is_multicast() && traffic.is_answered() {
            return Err(ConfigError::clash("pattern", "replies"));
        }
        if traffic.operation.is_some() && traffic.replies().next().is_some() {
            let message = "has a reply of its own";
            return Err(ConfigError::new("operation", message).remedy("remove `reply`"));
        }
        traffic.load = rate.load(&traffic, setting)?;
        Ok(traffic)
    }

    fn operation(&self) -> Checked<Option<Operation>> {
        let Some(word) = &self.operation else {
            let refusal = ConfigError::new("words", "means nothing without an `operation`");
            return self.words.map_or(Ok(None), |_| Err(refusal.remedy("remove it")));
        };
        let (_, most_added) = kind_named("operation", "operation", word, &OPERATIONS)?;
        Ok(Some(Operation { most_added, words: self.words.map_or(1024, |words| words.0) }))
    }
}
