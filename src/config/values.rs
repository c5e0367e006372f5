//! The kinds of value that keys take, each refusing what is outside its range.

use std::fmt;
use std::marker::PhantomData;

use itertools::Either;
use schemars::{JsonSchema, json_schema};
use serde::Serialize;
use serde::de::Unexpected::{Float, Str, Unsigned};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    Deserialize, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::error::{Checked, ConfigError};
use super::schema::{describe, either};

pub const MAX_NAME_CHARACTERS: usize = 128;

/// A whole number from `MIN` to `MAX`, which may be written as `8.0` or `1e6`.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Whole<T, const MIN: u64, const MAX: u64>(pub T);

describe!([T, const MIN: u64, const MAX: u64] Whole<T, MIN, MAX>, |_| {
    json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
});

/// The least that it may be.
impl<T: TryFrom<u64>, const MIN: u64, const MAX: u64> Default for Whole<T, MIN, MAX> {
    fn default() -> Self {
        Self(T::try_from(MIN).ok().expect("the type holds its range"))
    }
}

impl<'de, T: TryFrom<u64>, const MIN: u64, const MAX: u64> Deserialize<'de> for Whole<T, MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let expected = format_args!("a whole number from {MIN} to {MAX}");
        let number = scalar(input, expected, |found| match as_whole(found) {
            Unsigned(number) if (MIN..=MAX).contains(&number) => Ok(number),
            other => Err(other),
        })?;
        T::try_from(number).map(Self).map_err(|_| Error::custom("is too large"))
    }
}

fn as_whole(found: Unexpected) -> Unexpected {
    // From here on, a float may not be the number that was written.
    const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match found {
        Float(it) if it.fract() == 0.0 && (0.0..INEXACT).contains(&it) => Unsigned(it as u64),
        other => other,
    }
}

fn as_real(found: Unexpected) -> Unexpected {
    if let Unsigned(number) = found { Float(number as f64) } else { found }
}

/// Reads a number or a word. `accept` gives its meaning, or else the value that a refusal quotes.
fn scalar<'de, D: Deserializer<'de>, T>(
    input: D,
    expected: fmt::Arguments,
    accept: impl Fn(Unexpected) -> Result<T, Unexpected>,
) -> Result<T, D::Error> {
    input.deserialize_any(Scalar(expected, &accept))
}

struct Scalar<'a, T>(fmt::Arguments<'a>, &'a dyn Fn(Unexpected) -> Result<T, Unexpected>);

impl<T> Visitor<'_> for Scalar<'_, T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_fmt(self.0)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.1(Unsigned(number)).map_err(|found| E::invalid_value(found, &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.1(Float(number)).map_err(|found| E::invalid_value(found, &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.1(Str(text)).map_err(|found| E::invalid_type(found, &self))
    }
}

/// Reads a whole number from 1 to `max`, or gives `None` for a word that may stand in its place.
pub fn whole_or<'de, D: Deserializer<'de>>(
    input: D,
    max: u64,
    word: &'static str,
) -> Result<Option<u64>, D::Error> {
    let expected = format_args!("a whole number from 1 to {max}, or \"{word}\"");
    scalar(input, expected, |found| match as_whole(found) {
        Unsigned(number) if (1..=max).contains(&number) => Ok(Some(number)),
        Str(text) if plain(text) == word => Ok(None),
        _ => Err(found),
    })
}

/// The same for any number from 0.
pub fn real_or<'de, D: Deserializer<'de>>(input: D, word: &str) -> Result<Option<f64>, D::Error> {
    scalar(input, format_args!("a number from 0, or \"{word}\""), |found| match as_real(found) {
        Float(number @ 0.0..) => Ok(Some(number)),
        Str(text) if plain(text) == word => Ok(None),
        _ => Err(found),
    })
}

/// A number from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct Fraction(pub f64);

describe!([] Fraction, |_| json_schema!({ "type": "number", "minimum": 0, "maximum": 1 }));

impl<'de> Deserialize<'de> for Fraction {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        scalar(input, format_args!("a number from 0 to 1"), |found| match as_real(found) {
            Float(number @ 0.0..=1.0) => Ok(Self(number)),
            _ => Err(found),
        })
    }
}

/// A measure of at most 10^12: above 0 or, if `ZERO` allows, 0 itself.
#[derive(Debug, Clone, Copy)]
pub struct Real<const ZERO: bool>(pub f64);

const MAX_REAL: f64 = 1e12;

impl<const ZERO: bool> Real<ZERO> {
    const MIN: f64 = if ZERO { 0.0 } else { 1e-6 };
}

describe!([const ZERO: bool] Real<ZERO>, |_| {
    json_schema!({ "type": "number", "minimum": Self::MIN, "maximum": MAX_REAL })
});

impl<'de, const ZERO: bool> Deserialize<'de> for Real<ZERO> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let expected = format_args!("a number from {} to {MAX_REAL:e}", Self::MIN);
        scalar(input, expected, |found| match as_real(found) {
            Float(number) if (Self::MIN..=MAX_REAL).contains(&number) => Ok(Self(number)),
            other => Err(other),
        })
    }
}

/// A key that only some kinds cannot do without.
pub fn required<'a, T>(value: &'a Option<T>, key: &str, example: &str) -> Checked<&'a T> {
    value.as_ref().ok_or_else(|| {
        ConfigError::new(key, "is missing").remedy(format!("add it, as in `{key} = {example}`"))
    })
}

/// The kind that `word` names at `key`, with its proper name.
pub fn kind_named<T: Copy>(
    key: &str,
    noun: &str,
    word: &str,
    kinds: &[(&'static str, T)],
) -> Checked<(&'static str, T)> {
    let name = plain(word);
    let found = kinds.iter().find(|kind| kind.0 == name).copied();
    found.ok_or_else(|| {
        ConfigError::unknown(key, noun, word, kinds.iter().map(|kind| kind.0)).or_equivalent(word)
    })
}

/// The kind that `word` names or, if there is no word, the first.
pub fn kind_or_first<T: Copy>(
    key: &str,
    noun: &str,
    word: &Option<String>,
    kinds: &[(&'static str, T)],
) -> Checked<T> {
    Ok(kind_named(key, noun, word.as_deref().unwrap_or(kinds[0].0), kinds)?.1)
}

/// The name of a kind, however it was typed.
pub fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace(['_', ' '], "-")
}

/// Holds a name that the user chose to what every output can print.
pub fn check_name(key: &str, name: &str) -> Checked<()> {
    let flaw = if name.trim().is_empty() {
        "is empty"
    } else if name.chars().any(char::is_control) {
        "holds a control character"
    } else if name.chars().count() > MAX_NAME_CHARACTERS {
        "is too long"
    } else {
        return Ok(());
    };
    Err(ConfigError::new(key, format!("the name {flaw}"))
        .remedy(format!("use 1 to {MAX_NAME_CHARACTERS} printable characters")))
}

/// A key that takes a whole number or a list.
#[derive(Debug, Clone)]
pub enum NumberOrList<N, T = N> {
    Number(N),
    List(Vec<T>),
}

describe!([N: JsonSchema, T: JsonSchema] NumberOrList<N, T>, either::<N, Vec<T>>);

impl<'de, N: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for NumberOrList<N, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let visitor = NumberOr::<N, Vec<T>> { is_list: true, types: PhantomData };
        Ok(input.deserialize_any(visitor)?.either(Self::Number, Self::List))
    }
}

/// A key that takes a whole number or a table.
#[derive(Debug, Clone, Copy)]
pub enum NumberOrTable<N, T> {
    Number(N),
    Table(T),
}

describe!([N: JsonSchema, T: JsonSchema] NumberOrTable<N, T>, either::<N, T>);

impl<'de, N: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for NumberOrTable<N, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let visitor = NumberOr::<N, T> { is_list: false, types: PhantomData };
        Ok(input.deserialize_any(visitor)?.either(Self::Number, Self::Table))
    }
}

/// Reads a whole number, or else a list or a table.
struct NumberOr<N, T> {
    is_list: bool,
    types: PhantomData<(N, T)>,
}

impl<'de, N: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for NumberOr<N, T> {
    type Value = Either<N, T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a whole number above 0, or a {}", if self.is_list { "list" } else { "table" })
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(Either::Left)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(Either::Left)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        self.is_list.then_some(()).ok_or_else(|| Error::invalid_type(Unexpected::Seq, &self))?;
        T::deserialize(SeqAccessDeserializer::new(items)).map(Either::Right)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
        (!self.is_list).then_some(()).ok_or_else(|| Error::invalid_type(Unexpected::Map, &self))?;
        T::deserialize(MapAccessDeserializer::new(keys)).map(Either::Right)
    }
}
