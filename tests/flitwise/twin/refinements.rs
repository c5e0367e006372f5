//! Random networks of refined input-buffered switches, of output-queued ones, and of their stages.

use super::checks::{assert_yosys_reads_it_alike, verified, verify_tree};
use super::dice::{ARBITERS, Dice};
use crate::support::{Scratch, number, set};

const METHODS: [&str; 3] = ["store-and-forward", "virtual-cut-through", "partial-cut-through"];
const PACKET_FLITS: usize = 4;

/// Random plain designs, and the `--set`s that refine them.
struct Designs {
    dice: Dice,
    tables: Vec<String>,
    assignments: String,
}

impl Designs {
    fn new(purpose: u64) -> Self {
        let assignments = format!("interface.packet_flits={PACKET_FLITS}");
        Self { dice: Dice::new(purpose), tables: Vec::new(), assignments }
    }

    /// Starts the next design, which has a bare latch if it has no channels.
    fn add(&mut self, channels: usize) -> &mut Self {
        self.tables.push(self.dice.design(channels, channels > 1));
        self
    }

    fn with(&mut self, assignments: &str) -> &mut Self {
        let design = self.tables.len() - 1;
        let each = assignments.split_whitespace().map(|it| format!(" switch.d{design}.{it}"));
        self.assignments.extend(each);
        self
    }

    fn rolled(&mut self, key: &str, low: usize, high: usize) -> &mut Self {
        let value = self.dice.roll(low, high);
        self.with(&format!("{key}={value}"))
    }

    fn drawn(&mut self, key: &str, choices: &[&str]) -> &mut Self {
        let value = choices[self.dice.draw(key, choices.len())];
        self.with(&format!("{key}={value}"))
    }

    fn storing_in(&mut self, buffer: &str) -> &mut Self {
        self.rolled(&format!("{buffer}.depth"), PACKET_FLITS, 2 * PACKET_FLITS + 1)
    }

    fn output_buffered(&mut self) -> &mut Self {
        self.storing_in("output_buffer").rolled("output_buffer.cycles", 0, 2)
    }

    fn bypassed(&mut self) -> &mut Self {
        self.with("input_buffer.bypass=true").rolled("input_buffer.cycles", 1, 3)
    }

    fn speculative(&mut self) -> &mut Self {
        self.with("switch_allocator.speculative=true vc_allocator.cycles=1");
        self.rolled("switch_allocator.cycles", 1, 2)
    }

    fn verify(mut self, assignments: &str) -> Scratch {
        verify_tree(&mut self.dice, &self.tables, &format!("{} {assignments}", self.assignments))
    }
}

#[test]
#[ignore = "needs Verilator"]
fn packets_stored_at_inputs_or_outputs_match() {
    let mut designs = Designs::new(10);
    for channels in [2, 1, 2] {
        designs.add(channels).drawn("switching", &METHODS).storing_in("input_buffer");
        designs.rolled("crossbar.turnaround", 0, 2);
    }
    designs.with("vc_allocator.wait_for_tail_credit=true");
    for channels in [0, 2, 1] {
        designs.add(channels).drawn("switching", &METHODS).output_buffered();
        designs.rolled("crossbar.turnaround", 0, 2);
    }
    designs.bypassed();
    designs.verify("package.chip={switches=3,link_width=19}");
}

#[test]
#[ignore = "needs Verilator"]
fn guesses_in_arbiters_and_staged_terminals_match() {
    let mut designs = Designs::new(13);
    for kind in ["separable-input-first", "separable-output-first", "separable-output-first"] {
        designs.add(3).speculative();
        designs.with(&format!(
            "switch_allocator={{kind='{kind}',speculative=true,guess_in_arbiters=true}}"
        ));
        designs.drawn("switch_allocator.arbiter", &["round-robin", "matrix", "oldest-first"]);
    }
    designs.verify(
        "interface.send_cycles=2 interface.credit_cycles=1 interface.credits=3 \
        interface.wait_for_tail_credit=true",
    );
}

#[test]
#[ignore = "needs Verilator"]
fn releases_at_gaps_link_credits_and_several_ports_match() {
    const RELEASES: &str =
        "switch_allocator.hold_for_packet=true switch_allocator.release_at_gap=true";
    let mut designs = Designs::new(14);
    designs.add(2).with(RELEASES).bypassed();
    designs.add(3).with(RELEASES).with("vc_allocator.cycles=0 crossbar.input_speedup=2");
    designs.add(2).output_buffered().with("switch_allocator.link_credits=true");
    designs.verify("interface.ports=2");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn rankings_and_speed_ups_match_as_either_tool_reads_them() {
    let mut designs = Designs::new(11);
    designs.add(3).speculative().with("priority_classes=3 crossbar.input_speedup=2");
    designs.with("switch_allocator.hold_for_packet=true switch_allocator.body_first=true");
    designs.add(3).output_buffered().with("crossbar.output_speedup=2 priority_classes=2");
    designs.drawn("switching", &METHODS).with("switch_allocator.hold_for_packet=true");
    designs.add(2).bypassed().with("switch_allocator.body_first=true vc_allocator.cycles=0");
    designs.add(1).with("priority_classes=4");
    let Designs { mut dice, tables, assignments } = designs;
    // Only traffic has classes. The higher ones leave the lowest some room.
    let classes = "traffic.classes=[{load=0.1,message_flits=1},{load=0.1,message_flits=4},\
        {load=0.05,message_flits=2}]";
    let (scratch, netlist) = (Scratch::new(), dice.settings(0.15) + &dice.tree(&tables));
    let options = format!("--max-cycles 3000 {}", set(&format!("{assignments} {classes}")));
    assert!(number(&verified(&scratch, &netlist, &options), "verify.flits") > 3000.0);
    assert_yosys_reads_it_alike(&scratch);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn output_queues_under_stop_wires_match_as_either_tool_reads_them() {
    let mut designs = Designs::new(12);
    for nth in 0..ARBITERS.len() {
        designs.add(nth % 2).output_buffered().drawn("switch_allocator.arbiter", &ARBITERS);
        designs.drawn("crossbar.output_speedup", &["full", "2", "3"]);
        designs.drawn("switching", &[METHODS[0], METHODS[1], METHODS[2], "wormhole"]);
    }
    designs.add(2).bypassed().with("crossbar.input_speedup=2");
    designs.add(3).speculative();
    assert_yosys_reads_it_alike(&designs.verify("link.flow_control=ready-valid"));
}
