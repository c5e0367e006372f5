//! A `[traffic]` that names a `kernel`. A new kernel is a function and a line in [`KERNELS`].

mod collective;
mod image;
mod ranks;
mod tasks;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Design;
use super::document::Document;
use super::groups::{Directory, GroupSpecs};
use super::terminals::TerminalList;
use crate::base::{Cycle, MAX_MESSAGE_BYTES, bits_for};
use crate::config::error::{Checked, ConfigError};
use crate::config::names::Items;
use crate::config::schema::one_of;
use crate::config::values::{NumberOrList, Whole, kind_named, plain};
use crate::kernel::{Job, Plan};
use crate::program::Messaging;
use crate::topology::limits::TerminalNumber;
use ranks::Ranks;

/// The words that the terminals hold between them, or that the tasks send.
const MAX_WORDS: u64 = 1 << 27;
const MAX_IMAGE: u64 = 1 << 20;
const MAX_TASKS: u64 = 1 << 20;

type Words = Whole<u32, 1, MAX_WORDS>;
type Delay = Whole<Cycle, 0, 1_000_000>;
type Work = Whole<Cycle, 0, 1_000_000_000>;
/// Two tasks and, if it has its own, a number of words.
type EdgeSpec = Vec<Whole<u32, 0, MAX_WORDS>>;

/// How to check it, and its own keys.
type Kind = (fn(&KernelSpec, &Design, &Ranks) -> Checked<Job>, &'static [&'static str]);

const IMAGE_KEYS: &[&str] = &["mode", "image", "window", "layout", "pixel_cycles"];
const TASK_KEYS: &[&str] =
    &["tasks", "work_cycles", "edges", "exchanges", "words", "mapping", "rounds", "search"];

const KERNELS: [(&str, Kind); 8] = [
    ("image-window", (KernelSpec::image_window, IMAGE_KEYS)),
    ("total-exchange", (KernelSpec::total_exchange, &["method", "words"])),
    ("broadcast", (KernelSpec::broadcast, &["method", "words", "root"])),
    ("all-reduce", (KernelSpec::all_reduce, &["method", "words"])),
    ("barrier", (KernelSpec::barrier, &["method", "skew_cycles"])),
    ("task-graph", (KernelSpec::task_graph, TASK_KEYS)),
    ("sort", (KernelSpec::sort, &["rounds"])),
    ("count", (KernelSpec::count, &["rounds", "skew_cycles"])),
];

const MODES: [(&str, bool); 2] = [("mimd", false), ("simd", true)];

const MULTICAST: &str = "multicast";

const SHARED_KEYS: [&str; 7] = [
    "kernel",
    "sources",
    "destinations",
    "word_bytes",
    "message_words",
    "send_cycles",
    "receive_cycles",
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KernelSpec {
    /// The parallel program that runs in place of synthetic traffic. `sort` and `count` need a
    /// `fabric` that does that. Required.
    #[serde(rename = "kernel")]
    #[schemars(transform = one_of(&KERNELS))]
    _kernel: String,
    /// The terminals that run it, in the order of their ranks, written as in `[group]`. Default:
    /// all.
    sources: Option<Items>,
    /// The terminals to which a `total-exchange` or a `broadcast` sends. Default: the `sources`.
    destinations: Option<Items>,
    /// A word's size on the wire; the arithmetic is always 64 bits wide. Default: `link.width`, in
    /// whole bytes.
    word_bytes: Option<Whole<u64, 1, 65_536>>,
    /// The most words in one message. Default: a whole block, or as much as fits the buffers that
    /// must hold a whole packet.
    message_words: Option<Words>,
    /// The software overhead of sending a message, which SIMD mode does not pay. Default: 0.
    send_cycles: Option<Delay>,
    /// The software overhead of receiving a message, which SIMD mode does not pay. Default: 0.
    receive_cycles: Option<Delay>,

    /// How `image-window` runs: `mimd` on any network, or `simd` (in lock-step) on a ring, mesh or
    /// torus with one terminal on each switch. Default: mimd.
    #[schemars(transform = one_of(&MODES))]
    mode: Option<String>,
    /// The side of the image of `image-window`, in pixels. If it does not divide, the last tiles
    /// are smaller. No default.
    image: Option<Whole<u32, 1, MAX_IMAGE>>,
    /// The side of the window of `image-window`, an odd number. It may reach past the next tile.
    /// Default: 3.
    window: Option<Whole<u32, 1, MAX_IMAGE>>,
    /// The tiles of `image-window`: `squares`, for a square number of terminals, or `rows`, a band
    /// of whole rows for each. Default: squares.
    layout: Option<String>,
    /// The cycles that `image-window` takes to compute one pixel. Pixels whose windows would cross
    /// the image's edge are skipped. Default: 0.
    pixel_cycles: Option<Delay>,

    /// The algorithm of a collective. For `total-exchange`: `shift`, `pairwise` or `all-at-once`.
    /// For `broadcast`: `tree`, `unicast`, `ring` or `multicast`. For `all-reduce`: `tree`, `ring`,
    /// `direct` or `in-network`. For `barrier`: `dissemination`, `tree`, `ring` or `in-network`. Default:
    /// the first of each.
    method: Option<String>,
    /// The words of each terminal's vector, of each block of a `total-exchange`, or of a
    /// `task-graph`'s edge or exchange that gives none. Default: 1.
    words: Option<Words>,
    /// The terminal that sends a `broadcast`. Default: the first of the `sources`.
    root: Option<TerminalNumber>,
    /// The longest random delay before a terminal arrives at a `barrier`, or takes a number in
    /// `count`. Default: 0.
    skew_cycles: Option<Whole<u32, 0, 1_000_000_000>>,

    /// The tasks of a `task-graph`, which are numbered from 0. No default.
    tasks: Option<Whole<u32, 1, MAX_TASKS>>,
    /// A task's work in one round: one number, or one for each task. Default: 0.
    work_cycles: Option<NumberOrList<Work>>,
    /// The dependences of a `task-graph`, each `[from, to]` or `[from, to, words]`: `to` cannot
    /// work until `from` has worked and sent. A cycle is an error. Default: none.
    #[serde(default)]
    edges: Vec<EdgeSpec>,
    /// Pairs of tasks, written like `edges`. After working, each sends to the other and waits for
    /// its words. Default: none.
    #[serde(default)]
    exchanges: Vec<EdgeSpec>,
    /// The terminal of each task. Default: task i runs on number i of the `sources`, modulo
    /// their number.
    mapping: Option<TerminalList>,
    /// How often a `task-graph`, `sort` or `count` repeats. A task that waits for nothing runs
    /// ahead. Default: 1.
    rounds: Option<Words>,
    /// Whether simulated annealing improves the `mapping` before the run. Default: false.
    #[serde(default)]
    search: bool,
}

#[derive(Deserialize)]
struct Named {
    kernel: String,
}

pub fn is_named(document: &Document) -> bool {
    document.keys(&["traffic"]).contains(&"kernel")
}

pub fn check(document: &Document, groups: &GroupSpecs, design: &Design) -> Checked<Plan> {
    let in_traffic = |refusal: ConfigError| refusal.under("traffic");
    let Named { kernel } = document.read_at(&["traffic"], |key| key == "kernel")?;
    let (name, (job, own_keys)) = kind_named("traffic.kernel", "kernel", &kernel, &KERNELS)?;
    let belongs = |key: &str| SHARED_KEYS.contains(&key) || own_keys.contains(&key);
    // A `--set` of the kernel cannot take the file's other keys away.
    let is_set = |key: &str| document.set_order(&format!("traffic.{key}")).is_some();
    let counts = |key: &str| belongs(key) || is_set(key) || !is_set("kernel");
    let keys = document.keys(&["traffic"]);
    if let Some(key) = keys.into_iter().find(|key| counts(key) && !belongs(key)) {
        let refusal = ConfigError::new("", format!("means nothing to kernel `{name}`"));
        let known = own_keys.iter().chain(&SHARED_KEYS).copied();
        return Err(in_traffic(refusal.expected_one_of(key, known).under(key)));
    }
    let spec: KernelSpec = document.read_at(&["traffic"], belongs)?;
    let directory = Directory::new(groups, &design.graph)?;
    let ranks = spec.ranks(name, &directory, design.terminals());
    let ranks = ranks.map_err(|refusal| directory.cause(in_traffic(refusal)))?;
    let job = job(&spec, design, &ranks).map_err(in_traffic)?;
    Ok(Plan { name, job, terminals: ranks.terminals, messaging: spec.messaging(design)? })
}

fn check_size(key: &str, factors: [u64; 2]) -> Checked<()> {
    let words = factors[0].saturating_mul(factors[1]);
    if words > MAX_WORDS {
        let message = format!("makes {words} words, and the limit is {MAX_WORDS}");
        return Err(ConfigError::new(key, message).remedy("use less data, or a smaller network"));
    }
    Ok(())
}

impl KernelSpec {
    fn messaging(&self, design: &Design) -> Checked<Messaging> {
        let word_bytes = self.word_bytes(design);
        let is_copied = self.method.as_deref().is_some_and(|method| plain(method) == MULTICAST);
        let fit = |words: u32| {
            let bits = 8 * word_bytes * u64::from(words);
            design.check_packet_room(bits)?;
            if is_copied { design.check_copier_room(bits) } else { Ok(()) }
        };
        let longest = (MAX_MESSAGE_BYTES / word_bytes).min(MAX_WORDS) as u32;
        let message_words = match self.message_words {
            Some(Whole(words)) => words.min(longest),
            // The most that fit, found bit by bit.
            None => (0..=longest.ilog2()).rev().fold(0, |words, bit| {
                let more = words | 1 << bit;
                if more <= longest && fit(more).is_ok() { more } else { words }
            }),
        };
        fit(message_words.max(1))?;
        let cycles = |delay: Option<Delay>| delay.map_or(0, |it| it.0);
        let (send_cycles, receive_cycles) = (cycles(self.send_cycles), cycles(self.receive_cycles));
        let message_words = Some(message_words);
        Ok(Messaging {
            word_bytes,
            message_words,
            send_cycles,
            receive_cycles,
            ..Messaging::default()
        })
    }

    fn word_bytes(&self, design: &Design) -> u64 {
        self.word_bytes.map_or((design.link.width / 8).max(1).into(), |bytes| bytes.0)
    }

    fn rounds(&self) -> u32 {
        self.rounds.map_or(1, |rounds| rounds.0)
    }

    fn skew_cycles(&self) -> u32 {
        self.skew_cycles.map_or(0, |cycles| cycles.0)
    }

    fn words(&self) -> u32 {
        self.words.map_or(1, |words| words.0)
    }

    /// The rounds of a kernel in which each terminal sends one flit in each.
    fn rounds_of_flits(&self, design: &Design) -> Checked<u32> {
        if design.interface.packing.flits(8 * self.word_bytes(design)) > 1 {
            return Err(ConfigError::new("word_bytes", "a word must fit one flit")
                .remedy("give fewer, or raise `link.width`"));
        }
        check_size("rounds", [design.terminals().into(), self.rounds().into()])?;
        Ok(self.rounds())
    }

    fn sort(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        ranks.refuse_choice("`sort`")?;
        Ok(Job::Sort { rounds: self.rounds_of_flits(design)? })
    }

    fn count(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        ranks.refuse_choice("`count`")?;
        let (rounds, bits) = (self.rounds_of_flits(design)?, 8 * self.word_bytes(design));
        let numbers = rounds * design.terminals();
        if u64::from(bits_for(numbers as usize)) > bits {
            let message = format!("{bits} bits cannot hold {numbers} numbers");
            return Err(
                ConfigError::new("rounds", message).remedy("give fewer, or use wider words")
            );
        }
        Ok(Job::Count { rounds, skew_cycles: self.skew_cycles() })
    }
}
