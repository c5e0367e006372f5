//! `[traffic]` and `[background]`: synthetic messages. A new pattern is a function and a line in [`PATTERNS`].

use std::path::PathBuf;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use super::document::Document;
use super::fault::{Checked, Fault};
use super::limits::MAX_TERMINALS;
use super::messages::{self, BytesSpec, Defaults, FlitsSpec, KindSpec, ReplySpec};
use super::partition::MAX_PARTS;
use super::schema::{one_of, or_word};
use super::terminals::{TerminalList, terminals_in};
use super::values::{Fraction, Real, UpTo, Whole, kind_named, kind_or_first};
use super::weights;
use crate::base::TerminalId;
use crate::traffic::arrivals::Arrivals;
use crate::traffic::packing::Packing;
use crate::traffic::partition::Partition;
use crate::traffic::pattern::Pattern;
use crate::traffic::permutation::{self, Permutation, Terminals};
use crate::traffic::synthetic::{Load, Operation, Traffic};

#[derive(Clone, Copy)]
enum Kind {
    /// Draws each destination, as some keys of its own say.
    Drawn(fn(&TrafficSpec, Setting) -> Checked<Pattern>, &'static [&'static str]),
    Fixed(Permutation),
    /// Takes its weights from `file`.
    Read(weights::Reader),
}

/// The first is the default.
const PATTERNS: [(&str, Kind); 13] = [
    ("uniform", Kind::Drawn(TrafficSpec::uniform, &["exclude_self"])),
    (
        "hot-spot",
        Kind::Drawn(
            TrafficSpec::hot_spot,
            &["exclude_self", "hot_terminals", "hot_weights", "hot_fraction"],
        ),
    ),
    ("transpose", Kind::Fixed(permutation::transpose)),
    ("bit-complement", Kind::Fixed(permutation::bit_complement)),
    ("bit-reverse", Kind::Fixed(permutation::bit_reverse)),
    ("shuffle", Kind::Fixed(permutation::shuffle)),
    ("tornado", Kind::Fixed(permutation::tornado)),
    ("neighbor", Kind::Fixed(permutation::neighbor)),
    ("random-permutation", Kind::Fixed(permutation::random)),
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
        Fault::new("pattern", message).remedy("change the pattern or the network's size")
    })
}

const ARRIVALS: [(&str, Option<Arrivals>); 3] = [
    ("bernoulli", Some(Arrivals::Bernoulli)),
    ("periodic", Some(Arrivals::Periodic)),
    ("bursty", None),
];

/// With the most that each adds to a word.
const OPERATIONS: [(&str, u32); 2] = [("read", 0), ("fetch-add", 16)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrafficSpec {
    #[schemars(transform = one_of(&PATTERNS))]
    pattern: Option<String>,
    #[serde(default)]
    exclude_self: bool,
    hot_terminals: Option<TerminalList>,
    hot_weights: Option<Vec<Whole<u32, 1, { u32::MAX as u64 }>>>,
    hot_fraction: Option<Fraction>,
    dims: Option<Vec<Whole<u32, 1, MAX_TERMINALS>>>,
    file: Option<String>,
    #[serde(default, deserialize_with = "load")]
    #[schemars(schema_with = "load_schema")]
    load: Option<Load>,
    #[serde(default)]
    eager: bool,
    #[schemars(transform = one_of(&ARRIVALS))]
    arrivals: Option<String>,
    on_cycles: Option<Real<false>>,
    off_cycles: Option<Real<false>>,
    message_flits: Option<FlitsSpec>,
    message_bytes: Option<BytesSpec>,
    #[serde(default)]
    mix: Vec<KindSpec>,
    reply: Option<ReplySpec>,
    #[schemars(transform = one_of(&OPERATIONS))]
    operation: Option<String>,
    words: Option<Whole<u16, 1, 65_535>>,
    outstanding: Option<Whole<u32, 1, 1_000_000_000>>,
    batch: Option<Whole<u64, 1, 1_000_000_000>>,
    #[serde(default)]
    batch_counts_replies: bool,
    part: Option<Whole<u32, 0, { MAX_PARTS - 1 }>>,
    /// Further sources, of classes 1 and up.
    #[serde(default)]
    classes: Vec<TrafficSpec>,
}

fn load<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Load>, D::Error> {
    let number = input.deserialize_any(UpTo(f64::INFINITY, Some("saturating")))?;
    Ok(Some(number.map_or(Load::Saturating, Load::Flits)))
}

fn load_schema(generator: &mut SchemaGenerator) -> Schema {
    or_word::<Real<true>>(generator, "saturating")
}

/// What the document knows of one source's table.
struct Table<'a> {
    /// Which `--set`, if any, wrote a key.
    order: &'a dyn Fn(&str) -> Option<usize>,
    /// Where its `file` leads.
    file: Option<PathBuf>,
}

/// What the other sections decide for the traffic.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub terminals: u32,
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
            let fault = Fault::new("classes", format!("has {} classes", self.classes.len()));
            return Err(fault.under(section).remedy("give at most 255"));
        }
        let check = |(class, spec): (usize, &Self)| {
            let key = match class {
                0 => section.into(),
                _ => format!("{section}.classes.{}", class - 1),
            };
            let order = |name: &str| setting.document.set_order(&format!("{key}.{name}"));
            let file = setting.document.path_at(&format!("{key}.file"));
            let traffic = spec.source(class as u8, setting, &Table { order: &order, file });
            traffic.map_err(|fault| fault.within(&key))
        };
        std::iter::once(self).chain(&self.classes).enumerate().map(check).collect()
    }

    /// Replies need channels or a network of their own, which would change what the trace meets.
    pub fn check_background(&self, setting: Setting) -> Checked<Vec<Traffic>> {
        let sources = self.check("background", setting)?;
        if sources.iter().any(Traffic::is_answered) {
            return Err(Fault::new("background", "background traffic is not answered")
                .remedy("remove `reply` and `operation`"));
        }
        Ok(sources)
    }

    fn source(&self, class: u8, setting: Setting, table: &Table) -> Checked<Traffic> {
        if class > 0 && !self.classes.is_empty() {
            return Err(Fault::new("classes", "a class has no classes of its own")
                .remedy("list them all in the `classes` above"));
        }
        let (keys, width) = ((self.message_flits, self.message_bytes), setting.packing.width);
        let order = table.order;
        let size =
            messages::size(keys, order("message_flits").cmp(&order("message_bytes")), width)?;
        let pattern = self.in_parts(setting, table)?;
        let flows = pattern.flows();
        if flows.is_some() && (!self.mix.is_empty() || size.is_some() && order("pattern").is_none())
        {
            return Err(Fault::new("pattern", "flows have sizes of their own")
                .remedy("remove `message_flits`, `message_bytes` and `mix`"));
        }
        let size = flows.map(|flows| flows.sizes).or(size);
        let traffic = Traffic {
            mix: Defaults { size, class, reply: self.reply.as_ref(), width }.mix(&self.mix)?,
            file: table.file.clone(),
            pattern,
            load: self.load.map_or_else(|| weights::own_load(flows), Ok)?,
            is_eager: self.eager,
            arrivals: self.arrivals()?,
            class,
            outstanding: self.outstanding.map(|it| it.0),
            batch: self.batch.map(|it| it.0),
            batch_counts_replies: self.batch_counts_replies && self.batch.is_some(),
            operation: self.operation()?,
        };
        if traffic.pattern.is_multicast() && traffic.is_answered() {
            return Err(Fault::clash("pattern", "replies"));
        }
        if traffic.operation.is_some() && traffic.replies().next().is_some() {
            return Err(Fault::new("operation", "has a reply of its own").remedy("remove `reply`"));
        }
        let links = setting.links;
        if matches!(self.load, Some(Load::Flits(load)) if load > links.into()) {
            return Err(Fault::new("load", "is more than a terminal's links can take")
                .remedy(format!("give a number from 0 to {links}, or \"saturating\"")));
        }
        check_bursts(&traffic, setting.packing)?;
        Ok(traffic)
    }

    fn arrivals(&self) -> Checked<Arrivals> {
        let spell = |key, cycles: Option<Real<false>>| match cycles {
            Some(Real(cycles)) if cycles >= 1.0 => Ok(cycles),
            _ => Err(Fault::new(key, "bursty arrivals need a mean of 1 cycle or more here")
                .remedy(format!("give one, as in `{key} = 20`"))),
        };
        match kind_or_first("arrivals", "arrival process", &self.arrivals, &ARRIVALS)? {
            None => Ok(Arrivals::Bursty {
                on_cycles: spell("on_cycles", self.on_cycles)?,
                off_cycles: spell("off_cycles", self.off_cycles)?,
            }),
            Some(_) if self.arrivals.is_none() && self.on_cycles.or(self.off_cycles).is_some() => {
                Err(Fault::new("arrivals", "is missing, and only bursts are on and off")
                    .remedy("add `arrivals = \"bursty\"`"))
            }
            Some(arrivals) => Ok(arrivals),
        }
    }

    fn operation(&self) -> Checked<Option<Operation>> {
        let Some(word) = &self.operation else {
            let fault = Fault::new("words", "means nothing without an `operation`");
            return self.words.map_or(Ok(None), |_| Err(fault.remedy("remove it")));
        };
        let (_, most_added) = kind_named("operation", "operation", word, &OPERATIONS)?;
        Ok(Some(Operation { most_added, words: self.words.map_or(1024, |words| words.0) }))
    }

    fn in_parts(&self, setting: Setting, table: &Table) -> Checked<Pattern> {
        let (only, parts) =
            (self.part.map(|it| it.0), setting.partition.map(|it| it.members.len()));
        if let Some(part) = only.filter(|&part| part as usize >= parts.unwrap_or(0)) {
            return Err(Fault::new("part", format!("there is no part {part}"))
                .remedy("parts count from 0; `partition.parts` says how many there are"));
        }
        let Some(partition) = setting.partition else { return self.pattern(setting, table) };
        let (terminals, dims) = (partition.members[0].len() as u32, &partition.dims[..]);
        let pattern = Box::new(self.pattern(Setting { terminals, dims, ..setting }, table)?);
        if pattern.is_multicast() {
            return Err(Fault::clash("pattern", "a partition"));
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
        if (table.order)("pattern").is_none()
            && let Some(key) = self.pattern_keys().find(|key| !own_keys.contains(key))
        {
            return Err(Fault::new(key, format!("means nothing to pattern `{name}`"))
                .remedy("remove the key, or change `pattern`"));
        }
        let (seed, dims) = (setting.seed, &self.dims(setting)?);
        match kind {
            Kind::Drawn(draw, _) => draw(self, setting),
            Kind::Fixed(_) => permutation_named(name, Terminals { dims, seed }).map(Pattern::Fixed),
            Kind::Read(read) => {
                let lacks = || Fault::new("file", format!("pattern `{name}` needs a file here"));
                let file = table.file.as_deref().ok_or_else(lacks)?;
                let weights = read(file, setting.terminals, setting.packing)
                    .map_err(|error| Fault::new("file", error.to_string()))?;
                Ok(Pattern::Weighted(Arc::new(weights)))
            }
        }
    }

    fn dims(&self, Setting { terminals, dims, .. }: Setting) -> Checked<Vec<u32>> {
        let Some(own) = &self.dims else { return Ok(dims.to_vec()) };
        if own.iter().try_fold(1u32, |count, size| count.checked_mul(size.0)) != Some(terminals) {
            return Err(Fault::new("dims", format!("is not a grid of {terminals} terminals"))
                .remedy("give sizes with that product"));
        }
        Ok(own.iter().map(|size| size.0).collect())
    }

    fn pattern_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("exclude_self", self.exclude_self),
            ("hot_terminals", self.hot_terminals.is_some()),
            ("hot_weights", self.hot_weights.is_some()),
            ("hot_fraction", self.hot_fraction.is_some()),
            ("file", self.file.is_some()),
        ];
        keys.into_iter().filter_map(|(key, given)| given.then_some(key))
    }

    fn uniform(&self, Setting { terminals, .. }: Setting) -> Checked<Pattern> {
        if self.exclude_self && terminals == 1 {
            return Err(Fault::new("exclude_self", "leaves the only terminal nowhere to send")
                .remedy("remove the key, or add terminals"));
        }
        Ok(Pattern::Uniform { terminals, exclude_self: self.exclude_self })
    }

    fn hot_spot(&self, setting: Setting) -> Checked<Pattern> {
        let lacks = |key, example| {
            Fault::new(key, "pattern `hot-spot` needs a value here")
                .remedy(format!("give one, as in `{key} = {example}`"))
        };
        let listed = self.hot_terminals.as_ref().filter(|list| !list.is_empty());
        let listed = listed.ok_or_else(|| lacks("hot_terminals", "[0]"))?;
        let hot = terminals_in("hot_terminals", listed, setting.terminals)?;
        let Fraction(fraction) = self.hot_fraction.ok_or_else(|| lacks("hot_fraction", "0.05"))?;
        let weights = self.hot_weights.clone().unwrap_or(vec![Whole(1); hot.len()]);
        let sums: Vec<_> = (weights.iter())
            .scan(0u32, |sum, weight| sum.checked_add(weight.0).inspect(|&next| *sum = next))
            .collect();
        if weights.len() != hot.len() || sums.len() != hot.len() {
            return Err(Fault::new("hot_weights", "does not fit `hot_terminals`")
                .remedy("give one for each terminal, with a sum below 2^32"));
        }
        let hot = hot.into_iter().zip(sums).collect();
        Ok(Pattern::HotSpot { hot, fraction, rest: Box::new(self.uniform(setting)?) })
    }

    fn multicast(&self, Setting { groups, .. }: Setting) -> Checked<Pattern> {
        if groups == 0 {
            return Err(Fault::new("pattern", "there is no group to send to")
                .remedy("add some, as in `multicast.groups = [[0, 1, 2], [3, 4]]`"));
        }
        Ok(Pattern::Multicast { groups })
    }
}

/// A source must reach its load while it is on, and must not idle through endless spells.
fn check_bursts(traffic: &Traffic, packing: Packing) -> Checked<()> {
    const LEAST_IN_A_BURST: f64 = 1e-5;
    let (Arrivals::Bursty { on_cycles, .. }, Load::Flits(load)) = (traffic.arrivals, traffic.load)
    else {
        return Ok(());
    };
    let highest = traffic.mean_flits(packing) * traffic.arrivals.share_on();
    let (least, most) = traffic.pattern.weights().map_or((1.0, 1.0), |weights| weights.paces());
    if load * most > highest * (1.0 + 1e-9) {
        let highest = highest / most;
        return Err(Fault::new("load", "needs more than a message a cycle during a burst")
            .remedy(format!("give at most {highest:.4}, or raise `on_cycles`")));
    }
    if load > 0.0 && on_cycles * load * least / highest < LEAST_IN_A_BURST {
        return Err(Fault::new("load", "leaves nearly every burst empty")
            .remedy("raise it, or lengthen `on_cycles` and `off_cycles`"));
    }
    Ok(())
}
