//! Seeded random netlists for the twin. A build costs far more than a run, so one netlist holds
//! many designs.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub const ARBITERS: [&str; 5] =
    ["round-robin", "fixed-priority", "matrix", "random", "oldest-first"];
pub const ALLOCATORS: [&str; 2] = ["separable-input-first", "separable-output-first"];

pub struct Dice(SplitMix64);

impl Dice {
    /// `TWIN_SEED` chooses other netlists than the usual ones.
    pub fn new(purpose: u64) -> Self {
        let seed: u64 = std::env::var("TWIN_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self(SplitMix64::seed_from_u64(seed << 8 | purpose))
    }

    pub fn roll(&mut self, low: usize, high: usize) -> usize {
        low + self.0.next_u64() as usize % (high - low + 1)
    }

    /// Numbers below `count`, each once in any `count` draws in a row.
    fn deck(&mut self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let mut cards: Vec<_> = (0..count).collect();
        (1..count).for_each(|last| cards.swap(last, self.roll(0, last)));
        cards.into_iter().cycle()
    }

    /// Allocators that go through every kind with every arbiter, and through every depth.
    pub fn allocators(&mut self) -> impl Iterator<Item = String> + use<> {
        self.deck(ALLOCATORS.len() * ARBITERS.len()).zip(self.deck(4)).map(|(pair, cycles)| {
            let (kind, arbiter) =
                (ALLOCATORS[pair / ARBITERS.len()], ARBITERS[pair % ARBITERS.len()]);
            format!("{{ kind = '{kind}', arbiter = '{arbiter}', cycles = {cycles} }}")
        })
    }

    /// The keys of a design. With no channels it has a bare latch.
    pub fn design(
        &mut self,
        channels: usize,
        for_channels: Option<&str>,
        for_switch: &str,
    ) -> String {
        let mut keys = format!("switch_allocator = {for_switch}\n");
        keys.extend(for_channels.map(|allocator| format!("vc_allocator = {allocator}\n")));
        keys += &format!("route_lookup.cycles = {}\n", self.roll(0, 3).saturating_sub(1));
        keys += &format!("crossbar.cycles = {}\n", self.roll(0, 2));
        if channels == 0 || self.roll(0, 2) == 0 {
            keys += &format!("input_latch.cycles = {}\n", self.roll(0, 2));
        }
        if channels > 0 {
            let (depth, cycles) = (self.roll(1, 6), self.roll(0, 2));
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
