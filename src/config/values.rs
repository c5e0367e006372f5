//! The kinds of value that keys take, each refusing what is outside its range.

use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, json_schema};
use serde::Serialize;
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
        let number = input.deserialize_u64(WholeRange { min: MIN, max: MAX })?;
        T::try_from(number).map(Self).map_err(|_| Error::custom("is too large"))
    }
}

struct WholeRange {
    min: u64,
    max: u64,
}

impl Visitor<'_> for WholeRange {
    type Value = u64;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a whole number from {} to {}", self.min, self.max)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        let fits = (self.min..=self.max).contains(&number);
        if fits { Ok(number) } else { Err(E::invalid_value(Unexpected::Unsigned(number), &self)) }
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        // From here on, a float may not be the number that was written.
        const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        if number.fract() == 0.0 && (0.0..INEXACT).contains(&number) {
            self.visit_u64(number as u64)
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }
}

/// Reads a whole number from 1 to `max`, or gives `None` for a word that may stand in its place.
pub fn whole_or<'de, D: Deserializer<'de>>(
    input: D,
    max: u64,
    word: &'static str,
) -> Result<Option<u64>, D::Error> {
    input.deserialize_any(WholeOr(WholeRange { min: 1, max }, word))
}

struct WholeOr(WholeRange, &'static str);

impl Visitor<'_> for WholeOr {
    type Value = Option<u64>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(out)?;
        write!(out, ", or \"{}\"", self.1)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        let refusal = E::invalid_value(Unexpected::Unsigned(number), &self);
        self.0.visit_u64(number).map(Some).map_err(|_: E| refusal)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        let refusal = E::invalid_value(Unexpected::Float(number), &self);
        self.0.visit_f64(number).map(Some).map_err(|_: E| refusal)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        if plain(text) == self.1 {
            Ok(None)
        } else {
            Err(E::invalid_value(Unexpected::Str(text), &self))
        }
    }
}

/// A number from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct Fraction(pub f64);

describe!([] Fraction, |_| json_schema!({ "type": "number", "minimum": 0, "maximum": 1 }));

impl<'de> Deserialize<'de> for Fraction {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = input.deserialize_f64(UpTo(1.0, None))?;
        Ok(Self(number.expect("no word was allowed")))
    }
}

/// Reads a number from 0 to a limit, or gives `None` for a word that may stand in its place.
pub struct UpTo(pub f64, pub Option<&'static str>);

impl Visitor<'_> for UpTo {
    type Value = Option<f64>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number from 0")?;
        if self.0.is_finite() {
            write!(out, " to {}", self.0)?;
        }
        self.1.map_or(Ok(()), |word| write!(out, ", or \"{word}\""))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        match number {
            _ if number as f64 <= self.0 => Ok(Some(number as f64)),
            _ => Err(E::invalid_value(Unexpected::Unsigned(number), &self)),
        }
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        if (0.0..=self.0).contains(&number) {
            Ok(Some(number))
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        if self.1 == Some(&plain(text)) {
            Ok(None)
        } else {
            Err(E::invalid_value(Unexpected::Str(text), &self))
        }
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
        input.deserialize_f64(RealRange(Self::MIN)).map(Self)
    }
}

struct RealRange(f64);

impl Visitor<'_> for RealRange {
    type Value = f64;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a number from {} to {MAX_REAL:e}", self.0)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        let fits = (self.0..=MAX_REAL).contains(&number);
        if fits { Ok(number) } else { Err(E::invalid_value(Unexpected::Float(number), &self)) }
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
        input.deserialize_any(EitherForm(PhantomData))
    }
}

struct EitherForm<N, T>(PhantomData<(N, T)>);

impl<'de, N: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for EitherForm<N, T> {
    type Value = NumberOrList<N, T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a whole number above 0, or a list")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(NumberOrList::Number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(NumberOrList::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(NumberOrList::List)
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
        input.deserialize_any(TableForm(PhantomData))
    }
}

struct TableForm<N, T>(PhantomData<(N, T)>);

impl<'de, N: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for TableForm<N, T> {
    type Value = NumberOrTable<N, T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a whole number above 0, or a table")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(NumberOrTable::Number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        N::deserialize(number.into_deserializer()).map(NumberOrTable::Number)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(keys)).map(NumberOrTable::Table)
    }
}
