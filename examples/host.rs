//! A host simulator keeps the clock: 15 processors each read a memory at terminal 0 ten times, with
//! one read outstanding.

use flitwise::{Error, Message, Netlist, Results, Simulation};

const MEMORY: u32 = 0;
const READS: u64 = 10;
const REQUEST_BYTES: u64 = 8;
const LINE_BYTES: u64 = 64;

/// The tag says how many reads its processor has made.
fn tagged(mut message: Message, tag: u64) -> Message {
    message.tag = tag;
    message
}

fn simulate() -> Result<Results, Error> {
    let mut netlist = Netlist::load("hw/mesh8x8.toml")?;
    netlist.set("network.dims=[4,4]")?;
    let design = netlist.check()?;
    let mut reading = design.terminals() - 1;
    let mut network = Simulation::new(design);
    for processor in 1..=reading {
        network.offer(tagged(Message::new(processor, MEMORY, REQUEST_BYTES), 1))?;
    }
    while reading > 0 {
        for delivery in network.tick().to_vec() {
            let Message { source, destination, tag, .. } = delivery.message();
            if destination == MEMORY {
                network.offer(tagged(Message::new(MEMORY, source, LINE_BYTES), tag))?;
            } else if tag < READS {
                network.offer(tagged(Message::new(destination, MEMORY, REQUEST_BYTES), tag + 1))?;
            } else {
                reading -= 1;
            }
        }
    }
    Ok(network.finish())
}

fn main() -> Result<(), Error> {
    print!("{}", simulate()?);
    Ok(())
}

#[test]
fn every_read_is_answered_over_the_memorys_link() {
    let results = simulate().unwrap();
    assert_eq!(results.figure("messages.delivered"), Some(300.0));
    // 150 lines of four flits.
    assert_eq!(results.figure("busiest_links.0.flits"), Some(600.0));
}
