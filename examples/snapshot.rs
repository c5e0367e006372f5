//! Pins a switch's cycle behaviour with `insta`: two packets meet at one output.

use flitwise::{CycleTable, Error, Message, Netlist, Run};

const SWITCH: &str = r#"
[switch.mine]
input_buffer = { depth = 4 }
switch_allocator = { cycles = 1 }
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
    insta::assert_snapshot!(conflict().unwrap(), @"");
}
