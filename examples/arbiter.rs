//! An arbiter defined outside the crate: round-robin, but requester 0 keeps the grant for three turns.

use flitwise::{Arbiter, Bid, Error, Message, Netlist, Simulation};

#[derive(Debug, Clone, Default)]
struct Weighted {
    next: usize,
    turns_of_first: u8,
}

impl Arbiter for Weighted {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids.iter().find(|bid| bid.requester >= self.next).unwrap_or(&bids[0]).requester
    }

    fn granted(&mut self, winner: usize) {
        self.turns_of_first = if winner == 0 { (self.turns_of_first + 1) % 3 } else { 0 };
        self.next = if self.turns_of_first > 0 { 0 } else { winner + 1 };
    }
}

const SWITCH: &str = r#"
[switch.mine]
input_buffer = { depth = 8 }
switch_allocator = { kind = "separable-input-first", arbiter = "weighted" }
crossbar = {}

[link]
width = 8

[network]
topology = "single"
ports = 3
"#;

/// The sources of the first twelve messages to arrive, when three terminals all send to one.
fn winners() -> Result<Vec<u32>, Error> {
    let mut netlist = Netlist::parse(SWITCH)?;
    netlist.define_arbiter("weighted", |_requesters, _seed| Box::new(Weighted::default()))?;
    let mut network = Simulation::new(netlist.check()?);
    for source in [0, 1, 2].repeat(12) {
        network.offer(Message::new(source, 0, 1))?;
    }
    let deliveries = std::iter::repeat_with(|| network.tick().to_vec()).flatten();
    Ok(deliveries.take(12).map(|delivery| delivery.message().source).collect())
}

fn main() -> Result<(), Error> {
    println!("{:?}", winners()?);
    Ok(())
}

#[test]
fn the_first_input_gets_three_turns_in_five() {
    assert_eq!(winners().unwrap(), [0, 0, 0, 1, 2, 0, 0, 0, 1, 2, 0, 0]);
}
