//! Pins a switch's cycle behaviour with `insta`: two packets meet at one output.

use flitwise::{CycleTable, Error, Message, Netlist, Run};

const SWITCH: &str = r#"
[switch.mine]
input_buffer = { depth = 4 }
switch_allocator = { kind = "separable-input-first", cycles = 1 }
crossbar = { cycles = 1 }

[link]
width = 32

[network]
topology = "single"
ports = 3
"#;

fn conflict() -> Result<CycleTable, Error> {
    let messages = [(0, Message::new(0, 2, 8)), (0, Message::new(1, 2, 8))];
    let run = Run::new(Netlist::parse(SWITCH)?.check()?).messages(messages);
    run.cycle_table(&["switch.in0.vc0.fifo", "switch.in1.vc0.fifo", "switch.out2.flit"], 0..8)
}

fn main() -> Result<(), Error> {
    print!("{}", conflict()?);
    Ok(())
}

#[test]
fn the_second_packet_follows_the_first_with_no_gap() {
    insta::assert_snapshot!(conflict().unwrap(), @r"
    switch
          | in0 from terminal0 | in1 from terminal1 | out2 to terminal2
          | vc0                | vc0                | flit
    cycle | fifo               | fifo               |
        0 | .                  | .                  | .
        1 | [A0                | [B0                | .
        2 | A1]                | [B0 B1]            | .
        3 | .                  | [B0 B1]            | [A0
        4 | .                  | B1]                | A1]
        5 | .                  | .                  | [B0
        6 | .                  | .                  | B1]
        7 | .                  | .                  | .

    A: message 0, terminal 0 to 2, created in cycle 0
    B: message 1, terminal 1 to 2, created in cycle 0
    [A0 head  A3] tail  >2 output 2  + credit  . nothing
    ");
}
