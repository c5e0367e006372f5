//! What a source's messages are like: their sizes, their mix and their replies.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::MAX_MESSAGE_BYTES;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{NumberOrTable, Real, Whole};
use crate::traffic::size::Size;
use crate::traffic::synthetic::{Form, Kind};

const MAX_MESSAGE_BITS: u64 = 8 * MAX_MESSAGE_BYTES;
const MAX_KINDS: usize = 256;

pub type FlitsSpec = SizeSpec<MAX_MESSAGE_BITS>;
pub type BytesSpec = SizeSpec<MAX_MESSAGE_BYTES>;
type SizeSpec<const MAX: u64> = NumberOrTable<Whole<u64, 1, MAX>, Spread<MAX>>;
type Class = Whole<u8, 0, 255>;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spread<const MAX: u64> {
    /// The smallest size. Default: 1.
    min: Option<Whole<u64, 1, MAX>>,
    /// The largest size. Required.
    max: Whole<u64, 1, MAX>,
    /// The mean of a geometric distribution from `min`, which is cut off at `max`. Default: all
    /// sizes are equally likely.
    mean: Option<Real<false>>,
}

/// One entry of `mix`. What it leaves out is the source's.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KindSpec {
    /// This kind's share of the messages, relative to the other kinds. Default: 1.
    weight: Option<Real<true>>,
    /// This kind's size in flits. Default: the source's size.
    message_flits: Option<FlitsSpec>,
    /// This kind's size in bytes. Default: the source's size.
    message_bytes: Option<BytesSpec>,
    /// This kind's message class. Default: the source's.
    class: Option<Class>,
    /// The reply to this kind. Default: the source's.
    reply: Option<ReplySpec>,
}

/// What it leaves out is the request's.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplySpec {
    /// The reply's size in flits. Default: the request's size.
    message_flits: Option<FlitsSpec>,
    /// The reply's size in bytes. Default: the request's size.
    message_bytes: Option<BytesSpec>,
    /// The reply's message class. Default: the request's.
    class: Option<Class>,
}

/// The size that one table gives, if any. `order` says which of the two keys a `--set` wrote last.
pub fn size(
    (flits, bytes): (Option<FlitsSpec>, Option<BytesSpec>),
    order: Ordering,
    width: u32,
) -> Checked<Option<Size>> {
    Ok(Some(match (flits, bytes, order) {
        (None, None, _) => return Ok(None),
        (Some(flits), None, _) | (Some(flits), _, Ordering::Greater) => {
            in_units(flits, width.into()).map_err(|refusal| refusal.under("message_flits"))?
        }
        (None, Some(bytes), _) | (_, Some(bytes), Ordering::Less) => {
            in_units(bytes, 8).map_err(|refusal| refusal.under("message_bytes"))?
        }
        _ => return Err(needs_one_size("message_bytes", "the messages have two sizes")),
    }))
}

fn needs_one_size(key: &str, message: &str) -> ConfigError {
    ConfigError::new(key, message).remedy("give either `message_flits` or `message_bytes`")
}

fn in_units<const MAX: u64>(spec: SizeSpec<MAX>, unit_bits: u64) -> Checked<Size> {
    let (min, max, mean) = match spec {
        NumberOrTable::Number(Whole(units)) => (units, units, None),
        NumberOrTable::Table(Spread { min, max, mean }) => {
            (min.map_or(1, |min| min.0), max.0, mean.map(|mean| mean.0))
        }
    };
    let most = MAX_MESSAGE_BITS / unit_bits;
    if max > most {
        return Err(ConfigError::new("", format!("makes more than {MAX_MESSAGE_BYTES} bytes"))
            .remedy(format!("give at most {most} flits of {unit_bits} bits")));
    }
    if min > max || mean.is_some_and(|mean| !(min as f64..=max as f64).contains(&mean)) {
        return Err(ConfigError::new("", "is out of order").remedy("keep `min` <= `mean` <= `max`"));
    }
    Ok(Size { unit_bits, min, max, mean })
}

impl ReplySpec {
    fn check(&self, request: Form, width: u32) -> Checked<Form> {
        let size = size((self.message_flits, self.message_bytes), Ordering::Equal, width);
        Ok(Form {
            size: size.map_err(|refusal| refusal.under("reply"))?.unwrap_or(request.size),
            class: self.class.map_or(request.class, |class| class.0),
        })
    }
}

/// What a source's own table gives to each kind in its mix.
pub struct Defaults<'a> {
    pub size: Option<Size>,
    pub class: u8,
    pub reply: Option<&'a ReplySpec>,
    pub width: u32,
}

impl Defaults<'_> {
    fn kind(&self, spec: Option<&KindSpec>) -> Checked<Kind> {
        let keys = spec.map_or((None, None), |it| (it.message_flits, it.message_bytes));
        let size = size(keys, Ordering::Equal, self.width)?.or(self.size);
        let form = Form {
            size: size.ok_or_else(|| needs_one_size("", "the messages have no size"))?,
            class: spec.and_then(|it| it.class).map_or(self.class, |class| class.0),
        };
        let reply = spec.and_then(|it| it.reply.as_ref()).or(self.reply);
        Ok(Kind {
            share: spec.and_then(|it| it.weight).map_or(1.0, |weight| weight.0),
            form,
            reply: reply.map(|reply| reply.check(form, self.width)).transpose()?,
        })
    }

    pub fn mix(&self, specs: &[KindSpec]) -> Checked<Vec<Kind>> {
        if specs.is_empty() {
            return Ok(vec![self.kind(None)?]);
        }
        let check = |(index, spec): (usize, _)| {
            self.kind(Some(spec)).map_err(|refusal| refusal.under(index).under("mix"))
        };
        let mut kinds = specs.iter().enumerate().map(check).collect::<Checked<Vec<_>>>()?;
        kinds.retain(|kind| kind.share > 0.0);
        if !(1..=MAX_KINDS).contains(&kinds.len()) {
            let message = format!("has {} kinds with a weight", kinds.len());
            return Err(ConfigError::new("mix", message).remedy(format!("give 1 to {MAX_KINDS}")));
        }
        let total: f64 = kinds.iter().map(|kind| kind.share).sum();
        kinds.iter_mut().for_each(|kind| kind.share /= total);
        Ok(kinds)
    }
}
