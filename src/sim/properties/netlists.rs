//! Random netlists that are valid and free of deadlock.
//!
//! Keys are drawn freely. A design is drawn again while it is refused, and then the whole netlist.

use std::iter::{repeat, repeat_n};

use proptest::prelude::*;

use super::networks::{ROUTINGS, Routing};
use crate::base::random::{Purpose, Stream};
use crate::component::allocator;
use crate::component::arbiter::KINDS;
use crate::netlist::Netlist;

/// Ten flits, which is more than a flit's sequence number counts.
pub const MAX_BYTES: u64 = 40;
const TRIES_FOR_A_ROUTING: usize = 30;

/// What every design of a netlist is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Family {
    Plain,
    Refined,
    OutputBuffered,
    OutputQueued,
    PerOutput,
    Crosspoint,
    SharedMemory,
    Bus,
    Mixed,
    Circuit,
    Deflection,
    Drop,
}

use Family::*;

const BUFFERED: [Family; 7] =
    [Plain, Refined, OutputBuffered, OutputQueued, PerOutput, Crosspoint, SharedMemory];
const OTHERS: [Family; 5] = [Bus, Mixed, Circuit, Deflection, Drop];

pub(super) struct Draft {
    random: Stream,
    text: String,
}

impl Draft {
    fn new(seed: u64) -> Self {
        Self { random: Stream::new(seed, Purpose::Permutation, 0), text: String::new() }
    }

    pub(super) fn below(&mut self, bound: u32) -> u32 {
        self.random.below(bound)
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// Adds a key with one of some values, which have spaces between them. `-` leaves it out.
    fn key(&mut self, key: &str, values: &str) {
        let value = self.pick(&values.split(' ').collect::<Vec<_>>());
        if value != "-" {
            self.text += &format!("{key} = {value}\n");
        }
    }

    fn allocator(&mut self, key: &str, matches: bool) {
        let kind = self.pick(&allocator::KINDS[..if matches { 7 } else { 2 }]);
        let (name, arbiter) = (kind.name, self.pick(&KINDS).name);
        self.text += &format!("{key}.kind = '{name}'\n{key}.arbiter = '{arbiter}'\n");
        let iterates = kind.family == allocator::Family::Iterative;
        self.key(&format!("{key}.iterations"), if iterates { "1 2 3" } else { "-" });
        self.key(&format!("{key}.cycles"), "0 1 1 2");
    }

    fn buffer(&mut self, key: &str) {
        self.key(&format!("{key}.depth"), "1 2 3 4 5 10 12 20");
        self.key(&format!("{key}.cycles"), "0 0 1 2");
    }

    fn switch(&mut self, name: &str, family: Family) {
        let family = if family == Mixed { self.pick(&BUFFERED) } else { family };
        self.text += &format!("[switch.{name}]\n");
        self.key("input_latch.cycles", "- 0 1 2");
        self.key("route_lookup.cycles", "0 0 1 2");
        if family == SharedMemory {
            return self.shared_memory();
        }
        self.key(if family == Bus { "bus.cycles" } else { "crossbar.cycles" }, "0 1 2");
        match family {
            Bus => {
                self.key("bus.count", "1 2 3");
                self.key("bus.arbiter", "- 'random' 'oldest-first' 'matrix'");
                self.key("bus.arbitration_cycles", "0 1 2");
                self.key("bus.flit_cycles", "1 1 2");
                self.key("bus.turnaround", "0 1 2");
            }
            Deflection => self.key("switch_allocator.cycles", "- 0 1"),
            _ => self.allocator("switch_allocator", !matches!(family, OutputQueued | Crosspoint)),
        }
        match family {
            Circuit => {
                self.key("switching", "'circuit'");
                self.key("blocked_probe", "'wait' 'back-off'");
            }
            Deflection => self.key("switching", "'deflection'"),
            Drop => self.key("switching", "'drop'"),
            _ => self.buffered(family),
        }
    }

    fn shared_memory(&mut self) {
        self.key("switching", "- 'store-and-forward' 'virtual-cut-through'");
        self.key("shared_buffer.flits", "10 12 24 100");
        self.key("shared_buffer.alpha", "- 0.1 0.5 1000");
        self.key("shared_buffer.reserve", "- - 1 3");
        self.key("shared_buffer.when_full", "- 'pause' 'pause'");
        self.key("shared_buffer.cycles", "- 1 2");
        self.key("priority_classes", "- 2 3");
        self.key(
            "scheduler",
            "- - {kind='deficit-round-robin',weights=[1,7]} {kind='strict-priority'}",
        );
    }

    fn buffered(&mut self, family: Family) {
        let has_channels = matches!(family, Plain | Refined | OutputBuffered) && self.below(3) > 0;
        if has_channels || family == PerOutput || self.below(2) == 0 {
            self.buffer("input_buffer");
        }
        if has_channels {
            self.key("input_buffer.virtual_channels", "1 2 3 4");
            self.allocator("vc_allocator", true);
        }
        match family {
            Plain => return,
            PerOutput => self.key("input_buffer.queues", "'per-output'"),
            Crosspoint => self.buffer("crosspoint_buffer"),
            OutputQueued => self.key("crossbar.output_speedup", "2 3 'full'"),
            OutputBuffered if has_channels => self.key("crossbar.output_speedup", "- 2 'full'"),
            _ => {}
        }
        let methods = "- - 'store-and-forward' 'virtual-cut-through' 'partial-cut-through'";
        self.key("switching", methods);
        let is_buffered = matches!(family, OutputBuffered | OutputQueued);
        if is_buffered || (family != Refined && self.below(3) == 0) {
            self.buffer("output_buffer");
            self.key("crossbar.clock_speedup", if family == Bus { "-" } else { "- - - 2 1.5" });
        }
        let rarely = "- - - true";
        if self.text.contains("input_buffer") && family != PerOutput {
            self.key("input_buffer.bypass", rarely);
        }
        if matches!(family, Bus | OutputQueued) {
            return;
        }
        self.key("crossbar.turnaround", "- - - 2");
        self.key("priority_classes", "- - - 3");
        self.key("switch_allocator.hold_for_packet", rarely);
        self.key("switch_allocator.body_first", rarely);
        if has_channels && self.text.contains("hold_for_packet") {
            self.key("switch_allocator.release_at_gap", "- true");
        }
        if has_channels && self.text.contains("output_buffer") {
            self.key("switch_allocator.link_credits", "- true");
        }
        if has_channels || family == PerOutput {
            self.key("crossbar.input_speedup", "- - 2 'full'");
        }
        if has_channels {
            self.key("switch_allocator.speculative", "- true true");
            self.key("vc_allocator.wait_for_tail_credit", rarely);
            self.key("input_buffer.shared", "- 3");
            self.key(
                "input_buffer.shared_per_vc",
                if self.text.contains("shared") { "- 1 2" } else { "-" },
            );
        }
    }

    fn valid_switch(&mut self, name: &str, family: Family) {
        let before = std::mem::take(&mut self.text);
        let alone = "link.width = 32\nnetwork = { topology = 'single', ports = 2 }\n";
        while self.text.is_empty() || !is_valid(&format!("{alone}{}", self.text), 0) {
            self.text.clear();
            self.switch(name, family);
        }
        self.text.insert_str(0, &before);
    }

    fn netlist(&mut self, family: Family, routing: Option<Routing>) -> String {
        self.text = "link.width = 32\n".into();
        self.key("link.cycles", "1 2 3");
        self.key("link.credit_cycles", "0 0 1 2");
        self.key("interface.link_cycles", "1 2");
        self.key("interface.setup_cycles", "0 1 2");
        self.key("routing.class_channels", "- - - - [[0],[1]] [[2,3],[0,1],[2,3]]");
        if matches!(family, Plain | Refined | OutputBuffered) {
            self.key("interface.send_cycles", "- - 1 2");
            self.key("interface.credit_cycles", "- - 2");
        }
        if family != Plain {
            self.key("link.flow_control", "- - - 'on-off' 'ready-valid' 'elastic'");
            self.key("interface.packet_flits", "- 1 2 4");
            self.key("interface.header_bits", "- - 20");
            self.key("interface.retry", if family == Drop { "- {cycles=3,flits=12}" } else { "-" });
        }
        self.key("link_type.narrow.width", "8 12 24 31");
        self.key("link.type", "- - - 'narrow'");
        self.key("interface.link_type", "- - - - 'narrow'");
        self.key("clock.slow.ratio", "0.3 0.5 0.7 1");
        self.key("clock.other.ratio", "0.4 0.9");
        // A bus that is held while its packet waits can deadlock any network of several.
        let network = if family == Bus { self.single() } else { self.network(routing) };
        let network = network.replace(
            "switch = 'b'",
            self.pick(&["switch = 'b'", "switch = 'b'", "switch = 'b', clock = 'other'"]),
        );
        let clock = self.pick(&["", "", "", "", "clock = 'slow'\n"]);
        let looks_ahead = family == Refined && self.below(3) == 0;
        for name in
            ["a", "b"].into_iter().filter(|&it| it == "a" || network.contains("switch = 'b'"))
        {
            self.valid_switch(name, family);
            self.key("route_lookup.lookahead", if looks_ahead { "true" } else { "-" });
        }
        format!("{}[network]\nswitch = 'a'\n{clock}{network}", self.text)
    }

    fn with_a_batch(&mut self, family: Family) -> String {
        self.text = "traffic.load = 'saturating'\ntraffic.batch = 12\n".into();
        self.key("traffic.message_flits", "1 2 4 {min=1,max=6}");
        self.key("traffic.outstanding", "- - 3");
        self.key("interface.reply_cycles", "- - 3");
        let mut copies = "";
        match self.below(8) {
            0 => {
                self.key("routing.recovery", "- {kind='drain',period=5} {kind='retry',period=5}");
                self.key("fault", "- [{random_links=1,at=9,lasts=40}]");
                self.key("interface.send_queues", "- - {by_class=[0,1]}");
                self.key("traffic.classes", "- [{load=0.2,message_flits=3,batch=5}]");
            }
            1 => {
                self.key("traffic.operation", "- 'fetch-add'");
                self.key("traffic.pattern", "- 'broadcast'");
                self.key("routing.central", "- - {step_cycles=0.1}");
            }
            _ if matches!(family, Circuit | Deflection | Drop) => {
                self.key("traffic.reply", "- {message_flits=2}");
                let room = if family == Deflection { "- 1" } else { "-" };
                self.key("interface.reassembly_flits", room);
            }
            _ => {
                let replies = "{message_flits=1,class=1} {message_flits=5,class=1} {class=0}";
                self.key("traffic.reply", replies);
                self.key("interface.reply_queue", "1 1 2 4");
                self.key("interface.one_at_a_time", "- true");
                self.key("interface.ports", "- - - 2");
                self.key("interface.wait_for_tail_credit", "- - - true");
                self.key("interface.accept_cycles", "- - 2");
                self.key("interface.overhead", "- - - {send_cycles=2,receive_cycles=3}");
                copies = self.pick(&["", "", "copies = 2\n"]);
                let by_class = if copies.is_empty() { "-" } else { "- [0,1] [0,1]" };
                self.key("routing.class_copies", by_class);
            }
        }
        let (terminals, routing) = (std::mem::take(&mut self.text), self.pick(ROUTINGS));
        let routing = Some(routing).filter(|_| self.below(2) == 0);
        let netlist =
            self.netlist(family, routing).replace("[network]\n", &format!("[network]\n{copies}"));
        let classes = self.pick(&["", "[[0],[1]]", "[[0,1],[2,3]]"]);
        let is_free = !classes.is_empty() && !netlist.contains("class_channels");
        let classes =
            if is_free { format!("routing.class_channels = {classes}\n") } else { String::new() };
        terminals + &classes + &netlist
    }
}

fn is_valid(netlist: &str, bytes: u64) -> bool {
    let design = Netlist::parse(netlist).expect("the draft is TOML").check();
    design.is_ok_and(|design| design.check_fits(8 * bytes).is_ok())
}

/// `more` is a line that the netlist starts with.
fn of_family(family: Family, seed: u64, more: &str) -> String {
    let mut draft = Draft::new(seed);
    // A routing is kept for a while, or those that ask much of the switches would hardly be drawn.
    let routing = Some(draft.pick(ROUTINGS)).filter(|_| draft.below(3) > 0);
    let routings = repeat_n(routing, TRIES_FOR_A_ROUTING).chain(repeat(None));
    let mut netlists = routings.map(|it| format!("{more}\n{}", draft.netlist(family, it)));
    netlists.find(|it| is_valid(it, MAX_BYTES)).unwrap()
}

/// Of input-buffered wormhole switches.
pub fn any_plain() -> impl Strategy<Value = String> {
    any::<u64>().no_shrink().prop_map(|seed| of_family(Plain, seed, ""))
}

pub fn any_kind() -> impl Strategy<Value = String> {
    let all = [&BUFFERED[..], &OTHERS].concat();
    any::<u64>().no_shrink().prop_map(move |it| of_family(all[it as usize % all.len()], it, ""))
}

/// With a batch of its own traffic and any mix of the terminals' features. It may well deadlock.
pub fn any_with_a_batch() -> impl Strategy<Value = String> {
    any::<u64>().no_shrink().prop_map(|seed| {
        let mut draft = Draft::new(seed);
        // Replies need virtual channels or copies, which these families have.
        let family = draft.pick(&[&BUFFERED[..], &OTHERS, &BUFFERED[..3], &BUFFERED[..3]].concat());
        let mut netlists = std::iter::repeat_with(|| draft.with_a_batch(family));
        netlists.find(|it| is_valid(it, 0)).unwrap()
    })
}

/// With recovery or centralised control, and so perhaps too few channels to avoid deadlock.
pub fn any_supervised() -> impl Strategy<Value = String> {
    let control = prop::sample::select(&[
        "routing.recovery = { kind = 'drain', period = 5 }",
        "routing.recovery = { kind = 'retry', period = 5 }",
        "routing.central = { step_cycles = 0.1 }",
    ]);
    let family = prop::sample::select(&[Plain, Refined]);
    (family, any::<u64>(), control).no_shrink().prop_map(|it| of_family(it.0, it.1, it.2))
}
