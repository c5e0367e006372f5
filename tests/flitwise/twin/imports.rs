//! The twins of BookSim's configs, near saturation.

use super::checks::{assert_yosys_reads_it_alike, verified};
use crate::support::{Scratch, number, text};

fn verify(options: &str) -> Scratch {
    let short =
        "k=3 n=1 num_vcs=3 vc_buf_size=3 warmup_periods=1 max_samples=2 sim_type=throughput";
    let netlist = text(&format!("import hw/booksim/mesh.cfg {short} {options}"));
    let scratch = Scratch::new();
    let report = verified(&scratch, &netlist, "--max-cycles 2000 --set link.width=24");
    assert!(number(&report, "verify.flits") > 8000.0, "{report}");
    scratch
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn classes_that_take_turns_match_as_either_tool_reads_them() {
    assert_yosys_reads_it_alike(&verify(
        "classes=3 priority=class class_priority={0,2,1} packet_size={5,1,3} \
        injection_rate={0.1,0.1,0.1} start_vc={0,0,1} sw_allocator=separable_input_first \
        vc_allocator=pim \
        hold_switch_for_packet=1 speculative=1",
    ));
}

#[test]
#[ignore = "needs Verilator"]
fn allocators_that_are_blind_to_tiers_match() {
    verify(
        "classes=2 priority=class class_priority={0,1} injection_rate=0.12 speculative=1 \
        vc_allocator=separable_output_first sw_allocator=islip(2) hold_switch_for_packet=1",
    );
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn waves_by_class_and_by_age_match() {
    let waves = "classes=2 injection_rate=0.12 vc_allocator=wavefront sw_allocator=rr_wavefront";
    assert_yosys_reads_it_alike(&verify(&format!("{waves} priority=class class_priority={{0,1}}")));
    verify(&format!("{waves} priority=age speculative=1 num_vcs=2"));
}

#[test]
#[ignore = "needs Verilator"]
fn subnets_and_output_speedup_match() {
    verify(
        "subnets=2 output_speedup=2 classes=2 priority=age injection_rate=0.2 \
        vc_allocator=separable_input_first sw_allocator=separable_output_first wait_for_tail_credit=1",
    );
    verify(
        "subnets=2 use_read_write=1 read_reply_size=4 read_reply_subnet=1 write_reply_subnet=1 \
        read_request_end_vc=1 write_request_begin_vc=0 write_request_end_vc=2 \
        read_reply_begin_vc=0 read_reply_end_vc=2 write_reply_begin_vc=1 write_reply_end_vc=2 \
        injection_rate=0.25 hold_switch_for_packet=1 input_speedup=2 output_speedup=2",
    );
}
