//! When routing tables are searched.

use std::sync::Arc;

use bitvec::bitvec;

use super::*;

const TORUS: [&str; 4] = [
    "network.topology=torus",
    "network.routing=table",
    "switch.router.input_buffer.virtual_channels=2",
    "switch.router.vc_allocator={kind='separable-input-first'}",
];

#[test]
fn designs_share_a_table_unless_they_differ_in_what_its_search_reads() {
    let first = mesh(&TORUS);
    let shares = |set| Arc::ptr_eq(&first.routing, &mesh(&[&TORUS[..], &[set]].concat()).routing);
    for same in ["traffic.load=0.1", "link.width=64", "switch.router.input_buffer.depth=9"] {
        assert!(shares(same), "{same}");
    }
    for other in [
        "network.dims=[2,8]",
        "network.step_cycles=[1,3]",
        "network.routing=up-down",
        "link.cycles=2",
        "switch.router.input_buffer.virtual_channels=3",
        "routing.recovery={}",
    ] {
        assert!(!shares(other), "{other}");
    }
}

#[test]
fn runs_share_the_table_that_avoids_the_same_links() {
    let design = mesh(&[]);
    let [first, again, other] = [1, 1, 2].map(|link| {
        let mut failed = bitvec![0; design.graph.links().len()];
        failed.set(link, true);
        design.routing_without(&failed)
    });
    assert!(Arc::ptr_eq(&first, &again) && !Arc::ptr_eq(&first, &other));
}

#[test]
fn a_bill_searches_no_table_and_is_the_same() {
    for routing in ["table", "up-down", "shortest-path", "fastest-path"] {
        let mut netlist = Netlist::parse(MESH).unwrap();
        netlist.set(&format!("network.routing={routing}")).unwrap();
        let designs = [netlist.check().unwrap(), netlist.check_for_bill().unwrap()];
        let [run, billed] = designs
            .map(|it| (it.routing.table_bytes() > 0, (it.routing.logic(), it.flit_format().via)));
        assert_eq!((run.0, billed.0, run.1), (true, false, billed.1), "{routing}");
    }
}

#[test]
fn a_bill_still_refuses_one_way_links_that_no_table_makes_safe() {
    let mut netlist = Netlist::parse(MESH).unwrap();
    let nodes = "{name='a',terminals=1},{name='b',terminals=1},{name='c',terminals=1}";
    let links = "{from='a',to='b'},{from='b',to='c'},{from='c',to='a'}";
    netlist.set(&format!("network={{topology='custom',nodes=[{nodes}],links=[{links}]}}")).unwrap();
    let refusal = netlist.check_for_bill().unwrap_err().to_string();
    assert!(refusal.contains("needs 2 virtual channels"), "{refusal}");
}
