//! Configs that cannot be run.

use super::*;

#[test]
fn bad_input_is_refused_by_the_name_of_its_option() {
    let cases = [
        ("router=chaos", "command line: router: `chaos` is not supported"),
        ("speculative=1 spec_mask_by_reqs=1", "spec_mask_by_reqs: `1` is not supported"),
        ("traffic=taper64", "traffic: `taper64` is not supported"),
        ("sim_type=latancy", "sim_type"),
        ("injection_rate=0,1", "injection_rate: cannot be `0,1`"),
        ("injection_rate=nan", "injection_rate"),
        ("packet_size={{1,5}", "packet_size"),
        ("k=1000 n=3", "more than 16777216 nodes"),
        ("topology=fly", "mesh.cfg:5: routing_function: `dor` is not supported"),
        ("topology=torus num_vcs=1", "command line: num_vcs"),
        ("k=3 traffic=bitcomp", "command line: traffic"),
        ("traffic=hotspot(64)", "from -1 to 63"),
        ("use_read_write=1", "read_request_end_vc: cannot be `5`, its default"),
        ("injection_process=on_off({0.1,0.1,0.5})", "exactly one"),
        (
            "topology=anynet routing_function=min network_file=gone.net",
            "network_file: there is no file `gone.net`",
        ),
        ("sim_type=workload workload=netrace({gone.tra})", "workload: there is no file `gone.tra`"),
    ];
    for (options, words) in cases {
        let message = refusal(&format!("booksim {CONFIG} {options}"));
        assert!(message.contains(words), "{options}: {message}");
    }
    assert!(refusal("booksim k=4").contains("no config file"));
    let scratch = Scratch::new();
    let config = scratch.write("a.cfg", "routing_function = dim_order;");
    assert!(refusal(&format!("import {config} --out {config}")).contains("a.cfg"));
}

#[test]
fn a_bad_anynet_file_is_refused_at_its_line() {
    let cases = [
        ("router 0 node 0\nrouter 1 node 0", "a.net:2: node 0 is already on router 0"),
        ("router 0 node 0 node 2", "there is no node 1"),
        ("", "there is no node 0"),
        ("router 0 node 0 router", "a.net:1: `router` is no router and no node"),
        ("router 0 node 0 router 1 0", "cannot take `0` cycles"),
        ("router 0 node 0\nrouter 1 node 1", "network_file"),
    ];
    for (anynet, words) in cases {
        let scratch = Scratch::new();
        let options = format!(
            "topology=anynet routing_function=min network_file={}",
            scratch.write("a.net", anynet)
        );
        let message = refusal(&format!("import {CONFIG} {options}"));
        assert!(message.contains(words), "{anynet}: {message}");
    }
}

#[test]
fn a_step_too_long_for_32_bits_is_refused() {
    let options = "topology=flatfly routing_function=ran_min k=2 n=24 yr=1024";
    assert!(refusal(&format!("import {CONFIG} {options}")).contains("topology"));
}
