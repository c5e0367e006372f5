//! A routing function defined outside the crate: on the 8x8 mesh, seen as a chessboard, a packet
//! for a white square goes along its row first, and one for a black square along its column, each on
//! channels of its own.

use flitwise::{Design, Error, Head, Netlist, Run, Way};

const SIDE: u32 = 8;

fn by_parity(head: Head<'_>) -> Way<'_> {
    let (here, goal) = (head.switch(), head.last_switch());
    let nearer = |to: u32, coordinate: fn(u32) -> u32| {
        coordinate(to).abs_diff(coordinate(goal)) < coordinate(here).abs_diff(coordinate(goal))
    };
    let along_row = head.ways().find(|way| nearer(way.to(), |switch| switch % SIDE));
    let along_column = head.ways().find(|way| nearer(way.to(), |switch| switch / SIDE));
    let (way, channels) = match (goal % SIDE + goal / SIDE) % 2 {
        0 => (along_row.or(along_column), 0..2),
        _ => (along_column.or(along_row), 2..4),
    };
    way.and_then(|way| way.on_channels(channels)).expect("the mesh has four channels")
}

fn mesh(routing: &str) -> Result<Design, Error> {
    let mut netlist = Netlist::load("hw/mesh8x8.toml")?;
    netlist.define_routing("by-parity", by_parity)?;
    netlist.set(&format!("network.routing={routing}"))?;
    netlist.set("traffic={pattern='transpose',load=0.2,message_flits=4}")?;
    netlist.set("run={warmup=1000,cycles=4000}")?;
    netlist.check()
}

fn main() -> Result<(), Error> {
    for routing in ["dimension-order", "by-parity"] {
        let design = mesh(routing)?;
        println!("{routing}: free of deadlock: {}", design.is_deadlock_free()?);
        println!("{}", Run::new(design).simulate()?);
    }
    Ok(())
}

#[test]
fn it_is_safe_and_carries_a_transpose_that_saturates_dimension_order() {
    use flitwise::Verdict;

    assert!(mesh("by-parity").unwrap().is_deadlock_free().unwrap());
    let verdict = |routing| Run::new(mesh(routing).unwrap()).simulate().unwrap().verdict();
    assert_eq!(verdict("dimension-order"), Verdict::Saturated);
    assert_eq!(verdict("by-parity"), Verdict::Steady);
}
