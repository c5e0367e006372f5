//! Lets serde read the tree. An error collects its key as it passes up through tables and lists.

use std::collections::{BTreeMap, btree_map};
use std::iter::Enumerate;
use std::slice;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::{Node, Value};
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked;

impl Node {
    fn is_not(&self, expected: &str) -> ConfigError {
        let found = match &self.value {
            Value::Boolean(value) => Unexpected::Bool(*value),
            Value::Unsigned(number) => Unexpected::Unsigned(*number),
            Value::Negative(number) => Unexpected::Signed(*number),
            Value::Float(number) => Unexpected::Float(*number),
            Value::Text(text) => Unexpected::Str(text),
            Value::List(_) => Unexpected::Seq,
            Value::Table(_) => Unexpected::Map,
        };
        ConfigError::invalid_type(found, &expected)
    }
}

/// A method that takes one kind of value only, and says which in a user's words.
macro_rules! only {
    ($method:ident, $kind:ident, $expected:literal) => {
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Checked<V::Value> {
            match self.value {
                Value::$kind(_) => self.deserialize_any(visitor),
                _ => Err(self.is_not($expected)),
            }
        }
    };
}

impl<'de> Deserializer<'de> for &Node {
    type Error = ConfigError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Checked<V::Value> {
        match &self.value {
            Value::Boolean(value) => visitor.visit_bool(*value),
            Value::Unsigned(number) => visitor.visit_u64(*number),
            Value::Negative(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Table(table) => visitor.visit_map(Entries::of(table, None)),
        }
    }

    only!(deserialize_bool, Boolean, "`true` or `false`");
    only!(deserialize_string, Text, "text in quotes");
    only!(deserialize_seq, List, "a list, as in `[a, b]`");
    only!(deserialize_map, Table, "a table, as in `{ key = value }`");

    /// An unknown key is an error, whether or not the struct asks for that.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Checked<V::Value> {
        match &self.value {
            Value::Table(table) => visitor.visit_map(Entries::of(table, Some(fields))),
            _ => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Checked<V::Value> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct enum identifier ignored_any
    }
}

struct Items<'a>(Enumerate<slice::Iter<'a, Node>>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = ConfigError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Checked<Option<S::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        tracked::under(index, || seed.deserialize(item)).map(Some)
    }
}

struct Entries<'a> {
    rest: btree_map::Iter<'a, String, Node>,
    current: Option<(&'a String, &'a Node)>,
    known: Option<&'static [&'static str]>,
}

impl<'a> Entries<'a> {
    fn of(table: &'a BTreeMap<String, Node>, known: Option<&'static [&'static str]>) -> Self {
        Self { rest: table.iter(), current: None, known }
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = ConfigError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Checked<Option<S::Value>> {
        self.current = self.rest.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        if let Some(known) = self.known.filter(|known| !known.contains(&key.as_str())) {
            return Err(ConfigError::unknown_field(key, known).under(key));
        }
        tracked::under(key, || seed.deserialize(StrDeserializer::new(key))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Checked<S::Value> {
        let (key, value) = self.current.expect("serde asks for a key before its value");
        tracked::under(key, || seed.deserialize(value))
    }
}
