//! The shared-memory switch, whose outputs all queue in one memory.

mod buffer;
mod scheduler;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

const KEY: &str = "shared_buffer";
/// As many as Ethernet has priorities.
const USUAL_CLASSES: usize = 8;
const WHEN_FULL: [(&str, bool); 2] = [("drop", false), ("pause", true)];
const SCHEDULERS: [(&str, bool); 2] = [("strict-priority", false), ("deficit-round-robin", true)];

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SharedMemory {
    /// One memory that holds a queue for each class of each output.
    shared_buffer: Option<SharedBufferSpec>,
    /// How each output of a shared buffer picks among its classes. Default: strict priority.
    scheduler: Option<SchedulerSpec>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SharedBufferSpec {
    /// The memory's slots, with the reserves but without the headroom for pausing. Required.
    flits: Whole<u32, 1, MAX_DEPTH>,
    /// The dynamic threshold: a queue takes a packet while it holds fewer shared slots than this
    /// times those that are free. Default: 1.
    alpha: Option<Real<false>>,
    /// The slots that each queue has to itself. Default: 0.
    #[serde(default)]
    reserve: Whole<u32, 0, MAX_DEPTH>,
    /// What becomes of a packet that its queue does not take: it is dropped whole, or it waits in
    /// its input's headroom and pauses that sender's class. Default: drop.
    #[schemars(transform = one_of(&WHEN_FULL))]
    when_full: Option<String>,
    /// What the slots are made of, which changes only the cost. Default: sram.
    #[schemars(transform = one_of(&Storage::NAMED))]
    storage: Option<String>,
    /// The pipeline stages of writing a flit and reading it. Default: 0.
    #[serde(default)]
    cycles: Cycles,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SchedulerSpec {
    /// Under `strict-priority` the highest class goes first. Required.
    #[schemars(transform = one_of(&SCHEDULERS))]
    kind: String,
    /// For `deficit-round-robin`, the flits that each class may send in a round, as in `[3, 1]`.
    /// Default: 1 each.
    weights: Option<Vec<Whole<u32, 1, 65_536>>>,
}

/// What only the switch needs of its keys.
#[derive(Debug, Clone)]
struct Policy {
    alpha: f64,
    storage: Storage,
    /// By class, or empty under strict priority.
    weights: Box<[u32]>,
}

impl SharedMemory {
    fn buffer(&self) -> Checked<&SharedBufferSpec> {
        self.shared_buffer.as_ref().ok_or_else(|| {
            ConfigError::new(KEY, "is missing, and a shared-memory switch needs one")
                .remedy("add `shared_buffer = { flits = 1024 }`")
        })
    }

    fn weights(&self) -> Option<&[Whole<u32, 1, 65_536>]> {
        self.scheduler.as_ref()?.weights.as_deref()
    }

    fn classes(&self, design: &SwitchDesign, given: &Given) -> Checked<u8> {
        let stated = given
            .mentions("priority_classes")
            .then(|| usize::from(design.priorities.top_class) + 1);
        let weighed = self.weights().map(<[_]>::len);
        let classes =
            weighed.or(stated).unwrap_or(self.scheduler.as_ref().map_or(1, |_| USUAL_CLASSES));
        if let Some(stated) = stated.filter(|&it| it != classes) {
            let message = format!("has {classes} items for {stated} `priority_classes`");
            return Err(ConfigError::new("scheduler.weights", message).remedy("give one for each"));
        }
        if !(1..=MAX_VCS.into()).contains(&classes) {
            let key = if weighed.is_some() { "scheduler.weights" } else { "priority_classes" };
            return Err(ConfigError::new(key, format!("an output cannot have {classes} queues"))
                .remedy(format!("give 1 to {MAX_VCS} classes")));
        }
        Ok(classes as u8)
    }

    fn policy(&self, classes: u8) -> Checked<Policy> {
        let buffer = self.buffer()?;
        let storage = buffer.storage.as_deref().unwrap_or("sram");
        let (_, storage) =
            kind_named("shared_buffer.storage", "storage", storage, &Storage::NAMED)?;
        let kind = self.scheduler.as_ref().map(|it| it.kind.clone());
        let weights = match (
            kind_or_first("scheduler.kind", "scheduler", &kind, &SCHEDULERS)?,
            self.weights(),
        ) {
            (true, Some(weights)) => weights.iter().map(|it| it.0).collect(),
            (true, None) => vec![1; classes.into()],
            (false, None) => Vec::new(),
            (false, Some(_)) => {
                return Err(ConfigError::senseless(
                    "scheduler.weights",
                    "strict priority has none",
                ));
            }
        };
        Ok(Policy { alpha: buffer.alpha.map_or(1.0, |it| it.0), storage, weights: weights.into() })
    }
}

impl Architecture for SharedMemory {
    fn is_implied(given: &Given) -> bool {
        given.mentions(KEY)
    }

    fn accepts(&self) -> &'static [Feature] {
        &[Feature::WholePackets, Feature::RouteLookup, Feature::PriorityClasses]
    }

    fn configure(&self, design: &mut SwitchDesign, given: &Given) -> Checked<()> {
        let (buffer, classes) = (self.buffer()?, self.classes(design, given)?);
        let storage = self.policy(classes)?.storage;
        let pauses =
            kind_or_first("shared_buffer.when_full", "choice", &buffer.when_full, &WHEN_FULL)?;
        let (flits, reserve) = (buffer.flits.0, buffer.reserve.0);
        design.memory = Some(MemoryDesign { key: KEY, flits, reserve, classes, pauses });
        design.priorities.top_class = classes - 1;
        // The headroom: one flit that waits stops its sender, and the link adds its round trip.
        design.input_buffer =
            pauses.then(|| BufferDesign { storage, ..BufferDesign::new(classes, 1) });
        Ok(())
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        let switch_allocation = self.shared_buffer.as_ref().map_or(0, |it| it.cycles.0);
        Pipeline { switch_allocation, ..Pipeline::bufferless(design) }
    }

    fn build(&self, placed: Placed) -> Switch {
        let memory = placed.design.memory.expect("the design was given one");
        let policy = self.policy(memory.classes).expect("the keys were checked");
        Switch::new(switch::SharedMemorySwitch::new(placed, memory, policy))
    }

    fn rtl(&self, _: Placed) -> Checked<Instance> {
        let reason = "the model counts its slots, and does not place flits in the banks";
        Err(ConfigError::new("", format!("a shared buffer has no twin, as {reason}")))
    }
}
