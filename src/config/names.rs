//! Keys that pick things by number or by name.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Bound, RangeInclusive};

use schemars::json_schema;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, IntoDeserializer, SeqAccess, Visitor};

use super::error::ConfigError;
use super::schema::{describe, either};
use super::values::Whole;

type Number = Whole<u32, 0, { u32::MAX as u64 }>;

#[derive(Debug, Clone)]
pub enum Item {
    Number(u32),
    Name(String),
}

/// One item, or a list of them.
#[derive(Debug, Clone)]
pub struct Items {
    pub items: Vec<Item>,
    is_list: bool,
}

describe!([] Item, either::<Number, String>);
describe!([] Items, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<Item>(), generator.subschema_for::<Vec<Item>>()] })
});

impl Items {
    /// Places an error at one of them.
    pub fn blame(&self, index: usize, refusal: ConfigError) -> ConfigError {
        if self.is_list { refusal.under(index) } else { refusal }
    }
}

/// The numbers that `7` or `0-15` stands for, if the text is of that form.
pub fn range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once(['-', '\u{2013}']).unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
}

/// The values of all names that begin with some text.
pub fn beginning_with<'a, T>(
    names: &'a BTreeMap<String, T>,
    start: &'a str,
) -> impl Iterator<Item = &'a T> {
    let later = names.range::<str, _>((Bound::Included(start), Bound::Unbounded));
    later.take_while(move |it| it.0.starts_with(start)).map(|it| it.1)
}

struct Forms {
    takes_list: bool,
}

fn one(item: Item) -> Items {
    Items { items: vec![item], is_list: false }
}

impl<'de> Visitor<'de> for Forms {
    type Value = Items;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = if self.takes_list { ", or a list of those" } else { "" };
        write!(out, "a whole number from 0 or a name{list}")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Items, E> {
        Number::deserialize(number.into_deserializer()).map(|it| one(Item::Number(it.0)))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Items, E> {
        Number::deserialize(number.into_deserializer()).map(|it| one(Item::Number(it.0)))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Items, E> {
        Ok(one(Item::Name(name.trim().into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Items, A::Error> {
        if !self.takes_list {
            return Err(Error::invalid_type(serde::de::Unexpected::Seq, &self));
        }
        Ok(Items { items: Vec::deserialize(SeqAccessDeserializer::new(items))?, is_list: true })
    }
}

impl<'de> Deserialize<'de> for Items {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Forms { takes_list: true })
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(input.deserialize_any(Forms { takes_list: false })?.items.remove(0))
    }
}
