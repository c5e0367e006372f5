//! The table of each component, checked on its own.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::component::allocator::{AllocatorDesign, AllocatorKind, Family};
use crate::component::arbiter;
use crate::component::fifo::Storage;
use crate::component::priority_mask::{BookSimPriorities, Masking, Priorities};
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::{describe, one_of, or_word};
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::{Real, Whole, kind_named, kind_or_first, whole_or};
use crate::netlist::Extensions;
use crate::switch::design::{BufferDesign, MAX_PORTS, MAX_VCS, Speedup};
use crate::switch::keys::{
    BufferSpec, Cycles, MAX_DEPTH, Turnaround, depth, depth_schema, one_cycle,
};

const MAX_CLOCK_SPEEDUP: f64 = 64.0;

const QUEUES: [(&str, bool); 2] = [("per-channel", false), ("per-output", true)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LatchSpec {
    #[serde(default = "one_cycle")]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookupSpec {
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CombinerSpec {
    pub entries: Whole<u32, 0, MAX_DEPTH>,
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReducerSpec {
    #[serde(default)]
    pub root: Whole<u32, 0, { u32::MAX as u64 }>,
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InputBufferSpec {
    #[serde(default)]
    virtual_channels: Whole<u8, 1, { MAX_VCS as u64 }>,
    #[schemars(transform = one_of(&QUEUES))]
    queues: Option<String>,
    #[serde(deserialize_with = "depth")]
    #[schemars(schema_with = "depth_schema")]
    depth: u32,
    #[serde(default)]
    shared: Whole<u32, 0, MAX_DEPTH>,
    #[schemars(transform = one_of(&Storage::NAMED))]
    storage: Option<String>,
    #[serde(default)]
    cycles: Cycles,
    #[serde(default)]
    bypass: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VcAllocatorSpec {
    #[schemars(transform = one_of(&Extensions::installed().allocators))]
    kind: String,
    #[schemars(transform = one_of(&Extensions::installed().arbiters))]
    arbiter: Option<Tracked<String>>,
    iterations: Option<Tracked<Whole<u8, 1, 64>>>,
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    #[serde(default)]
    pub wait_for_tail_credit: bool,
    across_ports: Option<Tracked<bool>>,
    #[schemars(transform = one_of(&Masking::NAMED))]
    precedence: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchAllocatorSpec {
    #[schemars(transform = one_of(&Extensions::installed().allocators))]
    pub kind: Option<String>,
    #[schemars(transform = one_of(&Extensions::installed().arbiters))]
    pub arbiter: Option<Tracked<String>>,
    iterations: Option<Tracked<Whole<u8, 1, 64>>>,
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    #[serde(default)]
    pub speculative: bool,
    pub hold_for_packet: Option<bool>,
    #[serde(default)]
    pub body_first: bool,
    #[serde(default)]
    pub link_credits: bool,
    #[serde(default)]
    pub release_at_gap: bool,
    #[serde(default)]
    pub guess_in_arbiters: bool,
    #[serde(default)]
    pub guess_needs_credit: bool,
    pub across_ports: Option<Tracked<bool>>,
    #[schemars(transform = one_of(&Masking::NAMED))]
    precedence: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrossbarSpec {
    #[serde(default = "one_cycle")]
    pub cycles: Cycles,
    #[serde(default)]
    pub turnaround: Turnaround,
    input_speedup: Option<Ports>,
    output_speedup: Option<Ports>,
    clock_speedup: Option<Real<false>>,
}

#[derive(Clone, Copy)]
struct Ports(u16);

describe!([] Ports, |generator| or_word::<Whole<u16, 1, { MAX_PORTS as u64 }>>(generator, "full"));

impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(whole_or(input, MAX_PORTS.into(), "full")?.map_or(Speedup::FULL, |it| it as u16)))
    }
}

#[derive(Clone, Copy)]
pub struct InputQueues {
    pub queues: BufferDesign,
    pub is_per_output: bool,
}

impl InputBufferSpec {
    pub fn check(&self) -> Checked<InputQueues> {
        let Self {
            virtual_channels: Whole(virtual_channels),
            shared: Whole(shared),
            bypass,
            depth,
            cycles,
            ..
        } = *self;
        let buffer = BufferSpec { depth, cycles, storage: self.storage.clone() }.check()?;
        let is_per_output = kind_or_first("queues", "kind of queues", &self.queues, &QUEUES)?;
        Ok(InputQueues {
            queues: BufferDesign { virtual_channels, shared, bypass, ..buffer },
            is_per_output,
        })
    }
}

fn allocator(
    kind: Option<&str>,
    extensions: &Extensions,
    arbiter: &Option<Tracked<String>>,
    iterations: &Option<Tracked<Whole<u8, 1, 64>>>,
    Whole(cycles): Cycles,
) -> Checked<AllocatorDesign> {
    let (name, kind) = kind_named(
        "kind",
        "allocator",
        kind.unwrap_or(AllocatorKind::INPUT_FIRST.name),
        &extensions.allocators,
    )?;
    // One iteration is true of every kind, so a `--set` of the kind alone may leave the key behind.
    if iterations.as_ref().is_some_and(|it| it.0 > 1) && kind.family != Family::Iterative {
        return Err(ConfigError::new("iterations", format!("`{name}` does not iterate"))
            .remedy("remove the key, or use `islip` or `pim`"));
    }
    let named =
        kind_or_first("arbiter", "arbiter", &arbiter.as_deref().cloned(), &extensions.arbiters)?;
    // PIM is random by definition, whatever arbiter a design had before its kind was changed.
    let must_draw = kind.is_random && named.name != arbiter::RANDOM_START.name;
    arbiter.read_if(!must_draw || named.name == arbiter::RANDOM.name);
    let arbiter = if must_draw { arbiter::RANDOM } else { named };
    let iterations = iterations.read_if(kind.family == Family::Iterative).map_or(1, |it| it.0);
    Ok(AllocatorDesign { arbiter, iterations, cycles, ..AllocatorDesign::new(kind) })
}

fn masking(word: &Option<String>, kind: AllocatorKind) -> Checked<Masking> {
    match kind_or_first("precedence", "place", word, &Masking::NAMED)? {
        Masking::InArbiters if !kind.is_separable() => {
            Err(ConfigError::new("precedence", "`in-arbiters` takes a separable allocator")
                .remedy("remove it"))
        }
        Masking::InWaves if kind.family != Family::Wavefront => {
            Err(ConfigError::new("precedence", "`in-waves` takes a wavefront").remedy("remove it"))
        }
        masking => Ok(masking),
    }
}

impl VcAllocatorSpec {
    pub fn check(&self, extensions: &Extensions) -> Checked<AllocatorDesign> {
        let design =
            allocator(Some(&self.kind), extensions, &self.arbiter, &self.iterations, self.cycles)?;
        // No other kind has such arbiters, so a `--set` of the kind alone may leave the key behind.
        let spans_outputs = self
            .across_ports
            .read_if(design.kind.is_separable() || design.kind.family == Family::Iterative)
            == Some(&true);
        Ok(AllocatorDesign {
            spans_outputs,
            per_packet: true,
            masking: masking(&self.precedence, design.kind)?,
            ..design
        })
    }
}

impl SwitchAllocatorSpec {
    pub fn priorities(&self) -> Priorities {
        Priorities {
            hold_for_packet: self.hold_for_packet == Some(true),
            speculative: self.speculative,
            top_class: 0,
            body_first: self.body_first,
            booksim: BookSimPriorities {
                releases_at_gap: self.release_at_gap,
                speculation_in_arbiters: self.guess_in_arbiters,
                speculation_needs_credit: self.guess_needs_credit,
            },
        }
    }

    pub fn check(&self, extensions: &Extensions) -> Checked<AllocatorDesign> {
        let (kind, iterations) = (self.kind.as_deref(), &self.iterations);
        let design = allocator(kind, extensions, &self.arbiter, iterations, self.cycles)?;
        let masking = masking(&self.precedence, design.kind)?;
        // The other kinds match ports anyway.
        let spans_outputs = self.across_ports.read_if(design.kind.is_separable()) == Some(&true);
        Ok(AllocatorDesign { masking, spans_outputs, ..design })
    }
}

impl CrossbarSpec {
    pub fn speedup(&self) -> Checked<Speedup> {
        let clock = self.clock_speedup.map_or(1.0, |speedup| speedup.0);
        if !(1.0..=MAX_CLOCK_SPEEDUP).contains(&clock) {
            return Err(ConfigError::new("clock_speedup", format!("cannot be {clock}"))
                .remedy(format!("give a number from 1 to {MAX_CLOCK_SPEEDUP}")));
        }
        let [input, output] =
            [self.input_speedup, self.output_speedup].map(|it| it.map_or(1, |it| it.0));
        Ok(Speedup { input, output, ticks: (clock * f64::from(Speedup::CYCLES)).round() as u32 })
    }
}
