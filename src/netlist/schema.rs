//! The netlist's JSON Schema, which is derived from the specs that read it.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::Extensions;
use super::routing::ROUTINGS;
use super::spec::NetlistSpec;
use super::switch::SwitchSpec;
use crate::config::schema::one_of;

/// In draft 7, which every editor reads. A switch's table has every architecture's own keys.
pub fn schema() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_written));
    let mut generator = settings.into_generator();
    generator.subschema_for::<SwitchSpec>();
    for (_, kind) in &Extensions::installed().architectures {
        let own = (kind.schema)(&mut generator);
        let keys = &mut generator.definitions_mut()[&*SwitchSpec::schema_name()]["properties"];
        for (key, value) in own.get("properties").and_then(Value::as_object).into_iter().flatten() {
            keys[key] =
                keys.get(key).map_or(value.clone(), |other| json!({ "anyOf": [other, value] }));
        }
    }
    let mut schema = generator.into_root_schema_for::<NetlistSpec>();
    // The network's keys are a layer below the routings.
    let key = schema.pointer_mut("/definitions/NetworkSpec/properties/routing");
    one_of(ROUTINGS).transform(key.and_then(|it| it.try_into().ok()).expect("it is a key"));
    schema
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
