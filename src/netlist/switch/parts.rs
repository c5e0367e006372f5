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
use crate::netlist::obstacles::senseless_if;
use crate::switch::design::{BufferDesign, MAX_PORTS, MAX_VCS, Speedup};
use crate::switch::keys::{
    BufferSpec, Cycles, MAX_DEPTH, Turnaround, depth, depth_schema, one_cycle,
};

const MAX_CLOCK_SPEEDUP: f64 = 64.0;

const QUEUES: [(&str, bool); 2] = [("per-channel", false), ("per-output", true)];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LatchSpec {
    /// The pipeline stages of the latch. Default: 1.
    #[serde(default = "one_cycle")]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookupSpec {
    /// The pipeline stages of this unit. Default: 0.
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RouteLookupSpec {
    /// The pipeline stages of route computation. Default: 0.
    #[serde(default)]
    pub cycles: Cycles,
    /// Lookahead routing: whether each switch computes the next one's route, beside switch
    /// allocation and traversal, and sends it in the header. Default: false.
    #[serde(default)]
    pub lookahead: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CombinerSpec {
    /// The entries of the combiner's wait buffer; 0 leaves the combiner out. Required.
    pub entries: Whole<u32, 0, MAX_DEPTH>,
    /// The pipeline stages of the combiner. Default: 0.
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReducerSpec {
    /// The terminal towards which contributions are added up. Default: 0.
    #[serde(default)]
    pub root: Whole<u32, 0, { u32::MAX as u64 }>,
    /// The pipeline stages of the reducer. Default: 0.
    #[serde(default)]
    pub cycles: Cycles,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InputBufferSpec {
    /// The virtual channels (VCs) of each input. More than one needs a `vc_allocator`. Default: 1.
    #[serde(default)]
    virtual_channels: Whole<u8, 1, { MAX_VCS as u64 }>,
    /// How an input's queues are organised: one for each VC, or `per-output` for virtual output
    /// queues (VOQ). Default: per-channel.
    #[schemars(transform = one_of(&QUEUES))]
    queues: Option<String>,
    /// The flits in each queue. Required.
    #[serde(deserialize_with = "depth")]
    #[schemars(schema_with = "depth_schema")]
    depth: u32,
    /// The further slots that an input's VCs share, beyond the `depth` of each. Default: 0.
    #[serde(default)]
    shared: Whole<u32, 0, MAX_DEPTH>,
    /// The most of the `shared` slots that one VC may take. Default: all.
    shared_per_vc: Option<Whole<u32, 1, MAX_DEPTH>>,
    /// What the slots are made of, which changes only the cost. Default: flip-flops.
    #[schemars(transform = one_of(&Storage::NAMED))]
    storage: Option<String>,
    /// The pipeline stages before a flit is written to its queue. Default: 0.
    #[serde(default)]
    cycles: Cycles,
    /// Whether a flit that finds its queue empty skips the buffer's `cycles`. Default: false.
    #[serde(default)]
    bypass: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VcAllocatorSpec {
    /// The algorithm of VC allocation. Required.
    #[schemars(transform = one_of(&Extensions::installed().allocators))]
    kind: String,
    /// The kind of the allocator's arbiters, as for `switch_allocator.arbiter`. Default:
    /// round-robin.
    #[schemars(transform = one_of(&Extensions::installed().arbiters))]
    arbiter: Option<Tracked<String>>,
    /// The iterations of `islip` or `pim`. Default: 1.
    iterations: Option<Tracked<Whole<u8, 1, 64>>>,
    /// The pipeline stages of VC allocation. Default: 1.
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    /// Whether an output VC is reallocated only once all its credits are back (conservative, or
    /// atomic, reallocation). Default: false.
    #[serde(default)]
    pub wait_for_tail_credit: bool,
    /// To match BookSim: whether a head's arbiter spans the VCs of all outputs, so that a change of
    /// output starts it at VC 0. For a separable allocator, `islip` or `pim`. Default: false.
    across_ports: Option<Tracked<bool>>,
    /// To match BookSim: where a higher class takes priority, as for `switch_allocator.precedence`.
    /// Default: before.
    #[schemars(transform = one_of(&Masking::NAMED))]
    precedence: Option<Tracked<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchAllocatorSpec {
    /// The algorithm of switch allocation. Required, except with crosspoint buffers, misrouting,
    /// or output speedup on one VC.
    #[schemars(transform = one_of(&Extensions::installed().allocators))]
    pub kind: Option<String>,
    /// The kind of the allocator's arbiters. Among equal ages, `oldest-first` takes the
    /// lowest-numbered requester and `oldest-in-turn` goes round. `random-start` takes the first
    /// requester after a random place. Default: round-robin, or random for `pim`.
    #[schemars(transform = one_of(&Extensions::installed().arbiters))]
    pub arbiter: Option<Tracked<String>>,
    /// The iterations of `islip` or `pim`. Default: 1.
    iterations: Option<Tracked<Whole<u8, 1, 64>>>,
    /// The pipeline stages of switch allocation. Default: 1.
    #[serde(default = "one_cycle")]
    cycles: Cycles,
    /// Speculative switch allocation: whether a head requests the switch while it requests a VC.
    /// Non-speculative requests go first. Default: false.
    #[serde(default)]
    pub speculative: bool,
    /// Whether a packet that has begun to cross keeps the first claim on its output until its tail.
    /// Default: false, but true with `per-output` queues.
    pub hold_for_packet: Option<bool>,
    /// Whether body and tail flits have priority over heads. Default: false.
    #[serde(default)]
    pub body_first: bool,
    /// To match BookSim: whether a flit spends its link's credit as it wins the switch, so that the
    /// output buffer holds only flits that have room downstream. Default: false.
    #[serde(default)]
    pub link_credits: bool,
    /// To match BookSim: whether `hold_for_packet` ends in the first cycle in which the packet has
    /// no flit or no credit. The latter costs its input and output that cycle. Default: false.
    #[serde(default)]
    pub release_at_gap: bool,
    /// To match BookSim: whether speculative requests give way in each arbiter of a separable
    /// allocator, instead of being masked before it. Default: false.
    #[serde(default)]
    pub guess_in_arbiters: bool,
    /// To match BookSim: whether a head speculates only if a free VC that it may take has a credit.
    /// Default: false.
    #[serde(default)]
    pub guess_needs_credit: bool,
    /// To match BookSim: whether an input of a separable allocator arbitrates first among the
    /// outputs that its VCs request, and then among those VCs. Default: false.
    pub across_ports: Option<Tracked<bool>>,
    /// To match BookSim: where priorities apply. `before` masks requests ahead of the allocator.
    /// `in-arbiters` applies them in each arbiter of a separable one. `in-waves` gives a wavefront
    /// one wave for each priority level and, if its arbiter reads ages, for each age. `in-pairs`
    /// applies them only among an input's VCs that request the same output. Default: before.
    #[schemars(transform = one_of(&Masking::NAMED))]
    precedence: Option<Tracked<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrossbarSpec {
    /// The pipeline stages of switch traversal. Default: 1.
    #[serde(default = "one_cycle")]
    pub cycles: Cycles,
    /// The idle cycles of an output after a tail. Default: 0.
    #[serde(default)]
    pub turnaround: Turnaround,
    /// Input speedup: the crossbar ports of each input. Default: 1.
    input_speedup: Option<Ports>,
    /// Output speedup: the crossbar ports of each output; `full` makes an output-queued switch.
    /// More than 1 needs an `output_buffer`. Default: 1.
    output_speedup: Option<Ports>,
    /// Internal speedup: the ticks of the switch's core in each cycle of its links, from 1 to 64,
    /// to three decimals. More than 1 needs an `output_buffer`. Default: 1.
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
        let Self { bypass, depth, cycles, .. } = *self;
        let (virtual_channels, shared) = (self.virtual_channels.0, self.shared.0);
        let buffer = BufferSpec { depth, cycles, storage: self.storage.clone() }.check()?;
        let is_per_output = kind_or_first("queues", "kind of queues", &self.queues, &QUEUES)?;
        let is_idle = shared == 0 && self.shared_per_vc.is_some();
        senseless_if(is_idle, "shared_per_vc", "there are no `shared` slots")?;
        let shared_per_vc = self.shared_per_vc.map_or(shared, |most| most.0.min(shared));
        let queues = BufferDesign { virtual_channels, shared, shared_per_vc, bypass, ..buffer };
        Ok(InputQueues { queues, is_per_output })
    }
}

fn allocator(
    kind: Option<&str>,
    extensions: &Extensions,
    arbiter: &Option<Tracked<String>>,
    iterations: &Option<Tracked<Whole<u8, 1, 64>>>,
    Whole(cycles): Cycles,
) -> Checked<AllocatorDesign> {
    let word = kind.unwrap_or(AllocatorKind::INPUT_FIRST.name);
    let (name, kind) = kind_named("kind", "allocator", word, &extensions.allocators)?;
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

fn masking(
    word: &Option<Tracked<String>>,
    AllocatorDesign { kind, arbiter, .. }: AllocatorDesign,
    has_priorities: bool,
) -> Checked<Masking> {
    // Only a wavefront can rank ages anywhere but in its arbiters.
    word.read_if(has_priorities || (kind.family == Family::Wavefront && arbiter.reads_age()));
    match kind_or_first("precedence", "place", &word.as_deref().cloned(), &Masking::NAMED)? {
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
    pub fn check(&self, extensions: &Extensions, has_classes: bool) -> Checked<AllocatorDesign> {
        let design =
            allocator(Some(&self.kind), extensions, &self.arbiter, &self.iterations, self.cycles)?;
        // No other kind has such arbiters, so a `--set` of the kind alone may leave the key behind.
        let has_arbiters = design.kind.is_separable() || design.kind.family == Family::Iterative;
        let spans_outputs = self.across_ports.read_if(has_arbiters) == Some(&true);
        let masking = masking(&self.precedence, design, has_classes)?;
        Ok(AllocatorDesign { spans_outputs, per_packet: true, masking, ..design })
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

    pub fn check(&self, extensions: &Extensions, has_classes: bool) -> Checked<AllocatorDesign> {
        let (kind, iterations) = (self.kind.as_deref(), &self.iterations);
        let design = allocator(kind, extensions, &self.arbiter, iterations, self.cycles)?;
        // `hold_for_packet` does not count, as a holder always wins before the allocator.
        let has_priorities = has_classes || self.speculative || self.body_first;
        let masking = masking(&self.precedence, design, has_priorities)?;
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
