//! The kinds of value that the tables of several components take.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use super::design::BufferDesign;
use crate::component::fifo::{Storage, UNBOUNDED};
use crate::config::error::Checked;
use crate::config::schema::{one_of, or_word};
use crate::config::values::{Whole, kind_or_first, whole_or};

/// The pipeline stages of one component.
pub type Cycles = Whole<u8, 0, 255>;
/// The idle cycles after a tail.
pub type Turnaround = Whole<u16, 0, 10_000>;

/// The most flits in one buffer.
pub const MAX_DEPTH: u64 = 1 << 20;

/// The default of most stages.
pub fn one_cycle() -> Cycles {
    Whole(1)
}

/// The table of a buffer with one queue for each port.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferSpec {
    /// The flits in each queue. Required.
    #[serde(deserialize_with = "depth")]
    #[schemars(schema_with = "depth_schema")]
    pub(crate) depth: u32,
    /// What the slots are made of, which changes only the cost. Default: flip-flops.
    #[schemars(transform = one_of(&Storage::NAMED))]
    pub(crate) storage: Option<String>,
    /// The pipeline stages before a flit is written to its queue. Default: 0.
    #[serde(default)]
    pub(crate) cycles: Cycles,
}

pub fn depth<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    Ok(whole_or(input, MAX_DEPTH, "unbounded")?.map_or(UNBOUNDED, |depth| depth as u32))
}

pub fn depth_schema(generator: &mut SchemaGenerator) -> Schema {
    or_word::<Whole<u32, 1, MAX_DEPTH>>(generator, "unbounded")
}

impl BufferSpec {
    /// The buffer that it describes.
    pub fn check(&self) -> Checked<BufferDesign> {
        let Self { depth, cycles: Whole(cycles), .. } = *self;
        let storage = kind_or_first("storage", "storage", &self.storage, &Storage::NAMED)?;
        Ok(BufferDesign { cycles, storage, ..BufferDesign::new(1, depth) })
    }
}
