//! The table of each component, checked on its own.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use crate::component::allocator::{AllocatorDesign, AllocatorKind};
use crate::component::arbiter;
use crate::component::fifo::{Storage, UNBOUNDED};
use crate::component::precedence::Sifting;
use crate::netlist::fault::{Checked, Fault};
use crate::netlist::schema::{describe, one_of, or_word};
use crate::netlist::tracked::{Optional, Tracked};
use crate::netlist::values::{Real, Whole, kind_named, kind_or_first, whole_or};
use crate::switch::design::{BufferDesign, MAX_CHANNELS, MAX_PORTS, Speedup};

type Cycles = Whole<u8, 0, 255>;
type Turnaround = Whole<u16, 0, 10_000>;

const MAX_DEPTH: u64 = 1 << 20;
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
    virtual_channels: Whole<u8, 1, { MAX_CHANNELS as u64 }>,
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
pub struct BufferSpec {
    #[serde(deserialize_with = "depth")]
    #[schemars(schema_with = "depth_schema")]
    depth: u32,
    #[schemars(transform = one_of(&Storage::NAMED))]
    storage: Option<String>,
    #[serde(default)]
    cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VcAllocatorSpec {
    #[schemars(transform = one_of(&AllocatorKind::NAMED))]
    kind: String,
    #[schemars(transform = one_of(&built_in_arbiters()))]
    arbiter: Option<Tracked<String>>,
    iterations: Option<Tracked<Whole<u8, 1, 64>>>,
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    #[serde(default)]
    pub wait_for_tail_credit: bool,
    across_ports: Option<Tracked<bool>>,
    #[schemars(transform = one_of(&Sifting::NAMED))]
    precedence: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchAllocatorSpec {
    #[schemars(transform = one_of(&AllocatorKind::NAMED))]
    pub kind: Option<String>,
    #[schemars(transform = one_of(&built_in_arbiters()))]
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
    #[schemars(transform = one_of(&Sifting::NAMED))]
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BusSpec {
    #[serde(default)]
    pub count: Whole<u16, 1, { MAX_PORTS as u64 }>,
    #[schemars(transform = one_of(&built_in_arbiters()))]
    arbiter: Option<Tracked<String>>,
    #[serde(default)]
    arbitration_cycles: Cycles,
    #[serde(default)]
    pub flit_cycles: Whole<u8, 1, 255>,
    #[serde(default = "one_cycle")]
    pub cycles: Cycles,
    #[serde(default)]
    pub turnaround: Turnaround,
}

fn one_cycle() -> Cycles {
    Whole(1)
}

fn depth<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    Ok(whole_or(input, MAX_DEPTH, "unbounded")?.map_or(UNBOUNDED, |depth| depth as u32))
}

fn depth_schema(generator: &mut SchemaGenerator) -> Schema {
    or_word::<Whole<u32, 1, MAX_DEPTH>>(generator, "unbounded")
}

#[derive(Clone, Copy)]
struct Ports(u16);

describe!([] Ports, |generator| or_word::<Whole<u16, 1, { MAX_PORTS as u64 }>>(generator, "full"));

impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(whole_or(input, MAX_PORTS.into(), "full")?.map_or(Speedup::FULL, |it| it as u16)))
    }
}

fn buffer(depth: u32, cycles: Cycles, storage: &Option<String>) -> Checked<BufferDesign> {
    let (cycles, storage) =
        (cycles.0, kind_or_first("storage", "storage", storage, &Storage::NAMED)?);
    Ok(BufferDesign { virtual_channels: 1, depth, shared: 0, cycles, bypass: false, storage })
}

impl InputBufferSpec {
    /// Also says whether it has a queue for each output.
    pub fn check(&self) -> Checked<(BufferDesign, bool)> {
        let Self {
            virtual_channels: Whole(virtual_channels), shared: Whole(shared), bypass, ..
        } = *self;
        let buffer = buffer(self.depth, self.cycles, &self.storage)?;
        let per_output = kind_or_first("queues", "kind of queues", &self.queues, &QUEUES)?;
        Ok((BufferDesign { virtual_channels, shared, bypass, ..buffer }, per_output))
    }
}

impl BufferSpec {
    pub fn check(&self) -> Checked<BufferDesign> {
        buffer(self.depth, self.cycles, &self.storage)
    }
}

pub fn built_in_arbiters() -> Vec<(&'static str, arbiter::ArbiterKind)> {
    arbiter::KINDS.map(|it| (it.name, it)).into()
}

/// The kinds that a netlist may name.
pub type Arbiters<'a> = &'a [(&'static str, arbiter::ArbiterKind)];

fn allocator(
    kind: Option<&str>,
    (arbiter, arbiters): (&Option<Tracked<String>>, Arbiters),
    iterations: &Option<Tracked<Whole<u8, 1, 64>>>,
    Whole(cycles): Cycles,
) -> Checked<AllocatorDesign> {
    let (name, kind) = kind_named(
        "kind",
        "allocator",
        kind.unwrap_or(AllocatorKind::NAMED[0].0),
        &AllocatorKind::NAMED,
    )?;
    // One iteration is true of every kind, so a `--set` of the kind alone may leave the key behind.
    if iterations.as_ref().is_some_and(|it| it.0 > 1) && !kind.iterates() {
        return Err(Fault::new("iterations", format!("`{name}` does not iterate"))
            .remedy("remove the key, or use `islip` or `pim`"));
    }
    let named = kind_or_first("arbiter", "arbiter", &arbiter.as_deref().cloned(), arbiters)?;
    // PIM is random by definition, whatever arbiter a design had before its kind was changed.
    let must_draw = kind == AllocatorKind::Pim && named.name != arbiter::RANDOM_START.name;
    arbiter.read_if(!must_draw || named.name == arbiter::RANDOM.name);
    let arbiter = if must_draw { arbiter::RANDOM } else { named };
    let iterations = iterations.read_if(kind.iterates()).map_or(1, |it| it.0);
    Ok(AllocatorDesign { arbiter, iterations, cycles, ..AllocatorDesign::new(kind) })
}

fn sifting(word: &Option<String>, kind: AllocatorKind) -> Checked<Sifting> {
    match kind_or_first("precedence", "place", word, &Sifting::NAMED)? {
        Sifting::InArbiters if !kind.is_separable() => {
            Err(Fault::new("precedence", "`in-arbiters` takes a separable allocator")
                .remedy("remove it"))
        }
        Sifting::InWaves if !kind.is_wavefront() => {
            Err(Fault::new("precedence", "`in-waves` takes a wavefront").remedy("remove it"))
        }
        sifting => Ok(sifting),
    }
}

impl VcAllocatorSpec {
    pub fn check(&self, arbiters: Arbiters) -> Checked<AllocatorDesign> {
        let design =
            allocator(Some(&self.kind), (&self.arbiter, arbiters), &self.iterations, self.cycles)?;
        // No other kind has such arbiters, so a `--set` of the kind alone may leave the key behind.
        let spans_outputs =
            self.across_ports.read_if(design.kind.is_separable() || design.kind.iterates())
                == Some(&true);
        Ok(AllocatorDesign {
            spans_outputs,
            precedence: sifting(&self.precedence, design.kind)?,
            ..design
        })
    }
}

impl SwitchAllocatorSpec {
    pub fn check(&self, arbiters: Arbiters) -> Checked<AllocatorDesign> {
        let (kind, iterations) = (self.kind.as_deref(), &self.iterations);
        let design = allocator(kind, (&self.arbiter, arbiters), iterations, self.cycles)?;
        let precedence = sifting(&self.precedence, design.kind)?;
        // The other kinds match ports anyway.
        let spans_outputs = self.across_ports.read_if(design.kind.is_separable()) == Some(&true);
        Ok(AllocatorDesign { precedence, spans_outputs, ..design })
    }
}

impl BusSpec {
    pub fn arbitration(&self, arbiters: Arbiters) -> Checked<AllocatorDesign> {
        allocator(None, (&self.arbiter, arbiters), &None, self.arbitration_cycles)
    }
}

impl CrossbarSpec {
    pub fn speedup(&self) -> Checked<Speedup> {
        let clock = self.clock_speedup.map_or(1.0, |speedup| speedup.0);
        if !(1.0..=MAX_CLOCK_SPEEDUP).contains(&clock) {
            return Err(Fault::new("clock_speedup", format!("cannot be {clock}"))
                .remedy(format!("give a number from 1 to {MAX_CLOCK_SPEEDUP}")));
        }
        let [input, output] =
            [self.input_speedup, self.output_speedup].map(|it| it.map_or(1, |it| it.0));
        Ok(Speedup { input, output, ticks: (clock * f64::from(Speedup::CYCLES)).round() as u32 })
    }
}
