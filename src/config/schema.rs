//! The JSON Schemas of keys that take names, or one of several forms.

use schemars::transform::Transform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

/// For a key that names one of `kinds`. Only the check can judge a word that is not written plainly.
pub fn one_of<T>(kinds: &[(&'static str, T)]) -> impl Transform + use<T> {
    let names: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
    move |schema: &mut Schema| {
        schema.insert("anyOf".into(), json!([{ "enum": names }, { "pattern": "[A-Z_ /]" }]));
    }
}

/// For a table whose keys are among `kinds`, each with the description that `describe` gives it.
pub fn keyed_by<T>(
    kinds: &[(&'static str, T)],
    describe: fn(&str) -> String,
) -> impl Transform + use<T> {
    let names: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
    move |schema: &mut Schema| {
        let value = schema.insert("additionalProperties".into(), false.into());
        let keys = names.iter().map(|&name| {
            let mut key = json!(value);
            key["description"] = describe(name).into();
            (name, key)
        });
        schema.insert("properties".into(), keys.collect());
    }
}

pub fn either<A: JsonSchema, B: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [generator.subschema_for::<A>(), generator.subschema_for::<B>()] })
}

/// A number, or a word that may stand in its place.
pub fn or_word<N: JsonSchema>(generator: &mut SchemaGenerator, word: &'static str) -> Schema {
    let mut text = generator.subschema_for::<String>();
    one_of(&[(word, ())]).transform(&mut text);
    json_schema!({ "anyOf": [generator.subschema_for::<N>(), text] })
}

/// Gives a schema to a type that has a `Deserialize` of its own.
macro_rules! describe {
    ([$($generics:tt)*] $kind:ty, $schema:expr) => {
        impl<$($generics)*> schemars::JsonSchema for $kind {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let schema: fn(&mut schemars::SchemaGenerator) -> _ = $schema;
                schema(generator)
            }
        }
    };
}

pub(crate) use describe;
