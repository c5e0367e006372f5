//! The netlist's JSON Schema, which is derived from the specs that read it.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::spec::NetlistSpec;

/// In draft 7, which every editor reads.
pub fn schema() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_written));
    settings.into_generator().into_root_schema_for::<NetlistSpec>()
}

/// A key that a spec requires may come from a design file, and TOML has no null.
fn as_written(schema: &mut Schema) {
    schema.remove("required");
    for (key, null) in [("type", json!("null")), ("anyOf", json!({ "type": "null" }))] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| *choice != null);
        }
    }
}

/// For a key that names one of `kinds`. Only the check can judge a word that is not written plainly.
pub fn one_of<T>(kinds: &[(&'static str, T)]) -> impl Transform + use<T> {
    let names: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
    move |schema: &mut Schema| {
        schema.insert("anyOf".into(), json!([{ "enum": names }, { "pattern": "[A-Z_ /]" }]));
    }
}

/// For a table whose keys are among `kinds`.
pub fn keyed_by<T>(kinds: &[(&'static str, T)]) -> impl Transform + use<T> {
    let names: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
    move |schema: &mut Schema| {
        let value = schema.insert("additionalProperties".into(), false.into());
        let keys = names.iter().map(|&name| (name, json!(value)));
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

pub(super) use describe;
