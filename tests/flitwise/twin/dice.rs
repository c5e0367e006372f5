//! Seeded random netlists for the twin. A build costs far more than a run, so one netlist holds
//! many designs.

use std::collections::HashMap;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub const ARBITERS: [&str; 5] =
    ["round-robin", "fixed-priority", "matrix", "random", "oldest-first"];
pub const ALLOCATORS: [&str; 2] = ["separable-input-first", "separable-output-first"];
pub const PAIRS: usize = ALLOCATORS.len() * ARBITERS.len();

pub struct Dice {
    random: SplitMix64,
    decks: HashMap<String, Vec<usize>>,
}

impl Dice {
    /// `TWIN_SEED` chooses other netlists than the usual ones.
    pub fn new(purpose: u64) -> Self {
        let seed: u64 = std::env::var("TWIN_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self { random: SplitMix64::seed_from_u64(seed << 8 | purpose), decks: HashMap::new() }
    }

    pub fn roll(&mut self, low: usize, high: usize) -> usize {
        low + self.random.next_u64() as usize % (high - low + 1)
    }

    /// A number below `count`. A deck gives each once before it gives any again.
    pub fn draw(&mut self, deck: &str, count: usize) -> usize {
        let mut cards = self.decks.remove(deck).filter(|cards| !cards.is_empty());
        let cards = cards.get_or_insert_with(|| (0..count).collect());
        let card = cards.swap_remove(self.roll(0, cards.len() - 1));
        self.decks.insert(deck.into(), std::mem::take(cards));
        card
    }

    pub fn allocator(&mut self, key: &str) -> String {
        let arbiter = ARBITERS[self.draw(key, ARBITERS.len())];
        let kind = ALLOCATORS[self.draw(&format!("{key}.{arbiter}"), ALLOCATORS.len())];
        let cycles = self.draw(&format!("{key}.cycles"), 4);
        format!("{key} = {{ kind = '{kind}', arbiter = '{arbiter}', cycles = {cycles} }}\n")
    }

    /// The keys of a design, which has a bare latch if it has no channels. [`PAIRS`] of them go
    /// through every allocator with every arbiter, and through every depth of each component.
    pub fn design(&mut self, channels: usize, allocates_channels: bool) -> String {
        let mut keys = self.allocator("switch_allocator");
        keys.extend(allocates_channels.then(|| self.allocator("vc_allocator")));
        for key in ["route_lookup", "crossbar"] {
            keys += &format!("{key}.cycles = {}\n", self.draw(key, 3));
        }
        let latch = self.draw("input_latch", 5);
        if channels == 0 || latch < 3 {
            keys += &format!("input_latch.cycles = {}\n", latch % 3);
        }
        if channels > 0 {
            let (depth, cycles) = (1 + self.draw("depth", 6), self.draw("input_buffer", 3));
            keys += &format!(
                "input_buffer = {{ virtual_channels = {channels}, depth = {depth}, cycles = {cycles} }}\n"
            );
        }
        keys
    }

    /// Everything but the switches and the network.
    pub fn settings(&mut self, load: f64) -> String {
        let [width, link, credit, access, setup, flits] =
            [(1, 80), (1, 3), (0, 3), (1, 3), (0, 3), (2, 4)]
                .map(|(low, high)| self.roll(low, high));
        format!(
            "link = {{ width = {width}, cycles = {link}, credit_cycles = {credit} }}
            interface = {{ link_cycles = {access}, setup_cycles = {setup} }}
            traffic = {{ load = {load}, message_flits = {flits} }}
            run = {{ warmup = 0, cycles = 3000 }}\n"
        )
    }

    /// A tree, which cannot deadlock, with a design for each switch. Its branches are long,
    /// parallel, or pairs of one-way links.
    pub fn tree(&mut self, designs: &[String]) -> String {
        let (mut nodes, mut links, mut tables) = (String::new(), String::new(), String::new());
        for (child, design) in designs.iter().enumerate() {
            tables += &format!("[switch.d{child}]\n{design}");
            let terminals = if child == 0 { 2 } else { self.roll(1, 2) };
            nodes += &format!(
                "{{ name = 'n{child}', terminals = {terminals}, switch = 'd{child}' }},\n"
            );
            if child > 0 {
                let (from, to) = (format!("'n{}'", (child - 1) / 2), format!("'n{child}'"));
                let cycles = self.roll(2, 9);
                links += &match self.roll(0, 3) {
                    0 => format!(
                        "{{ from = {from}, to = {to}, count = 2 }}, {{ from = {to}, to = {from} }},\n"
                    ),
                    1 => format!("{{ between = [{from}, {to}], cycles = {cycles} }},\n"),
                    _ => format!("{{ between = [{from}, {to}] }},\n"),
                };
            }
        }
        format!(
            "{tables}[network]\ntopology = 'custom'\nnodes = [\n{nodes}]\nlinks = [\n{links}]\n"
        )
    }

    /// Messages of mixed lengths in bursts, with silence between. Most go a short way, so that the
    /// root of a tree does not starve its leaves.
    pub fn trace(&mut self, terminals: usize) -> String {
        let mut text = String::from("cycle,source,destination,bytes\n");
        for burst in 0..8 {
            for _ in 0..30 * terminals {
                let source = self.roll(0, terminals - 1);
                let reach = if self.roll(0, 3) == 0 { terminals - 1 } else { 1 };
                let destination = (source + self.roll(0, reach)) % terminals;
                let bytes = self.roll(0, 2) * self.roll(0, 6);
                text += &format!("{},{source},{destination},{bytes}\n", 1000 * burst);
            }
        }
        text
    }
}
