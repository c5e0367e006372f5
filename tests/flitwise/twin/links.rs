//! Gearboxes, elastic links and lookahead routing, beside the switch options that they meet.

use std::fs;

use super::checks::{assert_yosys_reads_it_alike, verified};
use crate::support::{Scratch, number, set};

fn verify(example: &str, keys: &str) -> Scratch {
    let (scratch, netlist) =
        (Scratch::new(), fs::read_to_string(format!("hw/kinds/{example}.toml")));
    let options = format!("{} --set traffic.load=0.6 --max-cycles 1500", set(keys));
    assert!(number(&verified(&scratch, &netlist.unwrap(), &options), "verify.flits") > 500.0);
    scratch
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn flits_that_straddle_phits() {
    let keys = "link_type.d2d.width=63 link_type.host.width=20 switch.node.crossbar.turnaround=1";
    assert_yosys_reads_it_alike(&verify("link-types", keys));
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn elastic_links_with_several_vcs() {
    let keys = "network.dims=[3] link.cycles=3 interface.link_cycles=2 link.flow_control=elastic \
        switch.node.input_buffer={virtual_channels=3,depth=2,cycles=1} switch.node.input_latch={} \
        link_type.thin.width=40 link.type=thin";
    assert_yosys_reads_it_alike(&verify("speculative", keys));
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn lookahead_across_datelines_for_each_class() {
    let keys = "network={topology='torus',dims=[4]} routing.class_channels=[[0,1],[2,3]] \
        traffic.classes=[{load=0.2,message_flits=2}] switch.node.route_lookup.cycles=3";
    assert_yosys_reads_it_alike(&verify("lookahead", keys));
}
