use flitwise::{Design, Message, Netlist, Run};

fn mesh(changes: &[&str]) -> Design {
    let mut netlist =
        Netlist::load("examples/minbd/mesh.toml").unwrap().with(&super::extensions().unwrap());
    changes.iter().for_each(|change| netlist.set(change).unwrap());
    netlist.check().unwrap()
}

#[test]
fn it_conforms() {
    for change in
        ["switch.node.side_buffer.depth=1", "network.topology=torus", "network.concentration=2"]
    {
        assert_eq!(mesh(&[change]).check_conformance(), Ok(()), "{change}");
    }
}

#[test]
fn it_deflects_less_than_the_bufferless_switch() {
    let hops = |changes| Run::new(mesh(changes)).simulate().unwrap().figure("hops.mean").unwrap();
    let (minbd, bufferless) =
        (hops(&[]), hops(&["switch.node={switching='deflection',crossbar={}}"]));
    let shortest = 2.5;
    assert!(minbd - shortest < (bufferless - shortest) / 2.0, "{minbd} against {bufferless}");
}

#[test]
fn a_loser_waits_in_the_side_buffer_and_a_second_ejection_in_its_own() {
    let messages =
        [(4, 13), (6, 13), (1, 5), (9, 5)].map(|(from, to)| (0, Message::new(from, to, 16)));
    insta::assert_snapshot!(
        Run::new(mesh(&[])).messages(messages).cycle_table(&["s1_1"], 2..8).unwrap()
    );
}
