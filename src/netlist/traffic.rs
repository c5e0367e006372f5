//! `[traffic]`: synthetic messages. A new pattern is a function and a line in [`PATTERNS`].

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::document::Document;
use super::fault::{Checked, Fault};
use super::limits::MAX_TERMINALS;
use super::partition::MAX_PARTS;
use super::values::{Fraction, FractionOr, Whole, kind_named};
use crate::base::{MAX_MESSAGE_BYTES, TerminalId};
use crate::traffic::partition::Partition;
use crate::traffic::pattern::Pattern;
use crate::traffic::permutation::{self, Permutation, Terminals};
use crate::traffic::synthetic::{Load, Traffic};

const MAX_MESSAGE_BITS: u64 = 8 * MAX_MESSAGE_BYTES;

#[derive(Clone, Copy)]
enum Kind {
    /// Draws each destination, as some keys of its own say.
    Drawn(fn(&TrafficSpec, terminals: u32) -> Checked<Pattern>, &'static [&'static str]),
    Fixed(Permutation),
}

/// The first is the default.
const PATTERNS: [(&str, Kind); 9] = [
    ("uniform", Kind::Drawn(TrafficSpec::uniform, &["exclude_self"])),
    (
        "hot-spot",
        Kind::Drawn(TrafficSpec::hot_spot, &["exclude_self", "hot_terminals", "hot_fraction"]),
    ),
    ("transpose", Kind::Fixed(permutation::transpose)),
    ("bit-complement", Kind::Fixed(permutation::bit_complement)),
    ("bit-reverse", Kind::Fixed(permutation::bit_reverse)),
    ("shuffle", Kind::Fixed(permutation::shuffle)),
    ("tornado", Kind::Fixed(permutation::tornado)),
    ("neighbor", Kind::Fixed(permutation::neighbor)),
    ("random-permutation", Kind::Fixed(permutation::random)),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrafficSpec {
    pattern: Option<String>,
    #[serde(default)]
    exclude_self: bool,
    hot_terminals: Option<Vec<Whole<TerminalId, 0, { MAX_TERMINALS - 1 }>>>,
    hot_fraction: Option<Fraction>,
    #[serde(deserialize_with = "load")]
    load: Load,
    message_flits: Option<Whole<u64, 1, MAX_MESSAGE_BITS>>,
    message_bytes: Option<Whole<u64, 1, MAX_MESSAGE_BYTES>>,
    part: Option<Whole<u32, 0, { MAX_PARTS - 1 }>>,
    /// Further sources, of classes 1 and up.
    #[serde(default)]
    classes: Vec<TrafficSpec>,
}

fn load<'de, D: Deserializer<'de>>(input: D) -> Result<Load, D::Error> {
    let number = input.deserialize_any(FractionOr(Some("saturating")))?;
    Ok(number.map_or(Load::Saturating, Load::Bernoulli))
}

/// Which `--set`, if any, wrote a key of one source's table.
type SetOrder<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// What the other sections decide for the traffic.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub terminals: u32,
    /// The box in which the terminals stand.
    pub dims: &'a [u32],
    pub width: u32,
    pub seed: u64,
    pub partition: Option<&'a Arc<Partition>>,
}

impl TrafficSpec {
    /// One source for each class.
    pub fn check(&self, setting: Setting, document: &Document) -> Checked<Vec<Traffic>> {
        if self.classes.len() > u8::MAX.into() {
            return Err(Fault::new(
                "traffic.classes",
                format!("has {} classes", self.classes.len()),
            )
            .remedy("give at most 255"));
        }
        let check = |(class, spec): (usize, &Self)| {
            let key = if class == 0 {
                "traffic".into()
            } else {
                format!("traffic.classes.{}", class - 1)
            };
            let order = |name: &str| document.set_order(&format!("{key}.{name}"));
            let traffic = spec.source(class as u8, setting, &order);
            traffic.map_err(|fault| key.rsplit('.').fold(fault, Fault::under))
        };
        std::iter::once(self).chain(&self.classes).enumerate().map(check).collect()
    }

    fn source(&self, class: u8, setting: Setting, order: SetOrder) -> Checked<Traffic> {
        if class > 0 && !self.classes.is_empty() {
            return Err(Fault::new("classes", "a class has no classes of its own")
                .remedy("list them all in `traffic.classes`"));
        }
        let message_bits = self.message_bits(setting.width, order)?;
        Ok(Traffic {
            message_bits,
            pattern: self.in_parts(setting, order)?,
            load: self.load,
            class,
        })
    }

    fn in_parts(&self, setting: Setting, order: SetOrder) -> Checked<Pattern> {
        let (only, parts) =
            (self.part.map(|it| it.0), setting.partition.map(|it| it.members.len()));
        if let Some(part) = only.filter(|&part| part as usize >= parts.unwrap_or(0)) {
            return Err(Fault::new("part", format!("there is no part {part}"))
                .remedy("parts count from 0; `partition.parts` says how many there are"));
        }
        let Some(partition) = setting.partition else { return self.pattern(setting, order) };
        let (terminals, dims) = (partition.members[0].len() as u32, &partition.dims[..]);
        let pattern = Box::new(self.pattern(Setting { terminals, dims, ..setting }, order)?);
        Ok(Pattern::Within { partition: partition.clone(), only, pattern })
    }

    fn message_bits(&self, width: u32, order: SetOrder) -> Checked<u64> {
        let from_flits = |flits: u64| {
            let most = MAX_MESSAGE_BITS / u64::from(width);
            if flits <= most {
                return Ok(flits * u64::from(width));
            }
            Err(Fault::new("message_flits", format!("makes more than {MAX_MESSAGE_BYTES} bytes"))
                .remedy(format!("give at most {most} flits of {width} bits")))
        };
        let refuse = |key, message| {
            Err(Fault::new(key, message).remedy("give either `message_flits` or `message_bytes`"))
        };
        match (self.message_flits, self.message_bytes) {
            (Some(flits), None) => from_flits(flits.0),
            (None, Some(bytes)) => Ok(8 * bytes.0),
            (None, None) => refuse("", "the messages have no size"),
            (Some(flits), Some(bytes)) => {
                match order("message_flits").cmp(&order("message_bytes")) {
                    Ordering::Greater => from_flits(flits.0),
                    Ordering::Less => Ok(8 * bytes.0),
                    Ordering::Equal => refuse("message_bytes", "the messages have two sizes"),
                }
            }
        }
    }

    fn pattern(&self, setting: Setting, order: SetOrder) -> Checked<Pattern> {
        let word = self.pattern.as_deref().unwrap_or(PATTERNS[0].0);
        let (name, kind) = kind_named("pattern", "pattern", word, &PATTERNS)?;
        let own_keys = if let Kind::Drawn(_, keys) = kind { keys } else { &[] };
        // A `--set` of the pattern cannot take the old pattern's keys away.
        if order("pattern").is_none()
            && let Some(key) = self.pattern_keys().find(|key| !own_keys.contains(key))
        {
            return Err(Fault::new(key, format!("means nothing to pattern `{name}`"))
                .remedy("remove the key, or change `pattern`"));
        }
        let Setting { terminals: count, dims, seed, .. } = setting;
        match kind {
            Kind::Drawn(draw, _) => draw(self, count),
            Kind::Fixed(permute) => {
                permute(Terminals { dims, seed }).map(Pattern::Fixed).map_err(|needed| {
                    let message =
                        format!("`{name}` needs {needed} of terminals, and there are {count}");
                    Fault::new("pattern", message)
                        .remedy("change the pattern or the network's size")
                })
            }
        }
    }

    fn pattern_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("exclude_self", self.exclude_self),
            ("hot_terminals", self.hot_terminals.is_some()),
            ("hot_fraction", self.hot_fraction.is_some()),
        ];
        keys.into_iter().filter_map(|(key, given)| given.then_some(key))
    }

    fn uniform(&self, terminals: u32) -> Checked<Pattern> {
        if self.exclude_self && terminals == 1 {
            return Err(Fault::new("exclude_self", "leaves the only terminal nowhere to send")
                .remedy("remove the key, or add terminals"));
        }
        Ok(Pattern::Uniform { terminals, exclude_self: self.exclude_self })
    }

    fn hot_spot(&self, terminals: u32) -> Checked<Pattern> {
        let lacks = |key, example| {
            Fault::new(key, "pattern `hot-spot` needs a value here")
                .remedy(format!("give one, as in `{key} = {example}`"))
        };
        let hot: Vec<_> = self.hot_terminals.iter().flatten().map(|terminal| terminal.0).collect();
        if hot.is_empty() {
            return Err(lacks("hot_terminals", "[0]"));
        }
        if let Some(index) = hot.iter().position(|&terminal| terminal >= terminals) {
            let message = format!("there is no terminal {}", hot[index]);
            return Err(Fault::new(&format!("hot_terminals.{index}"), message)
                .remedy(format!("the terminals are 0 to {}", terminals - 1)));
        }
        let Fraction(fraction) = self.hot_fraction.ok_or_else(|| lacks("hot_fraction", "0.05"))?;
        Ok(Pattern::HotSpot { hot, fraction, rest: Box::new(self.uniform(terminals)?) })
    }
}
