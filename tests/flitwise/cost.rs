//! The bill, held to counts and formulas worked by hand.

use itertools::iproduct;
use serde_json::Value;

use crate::support::*;

fn bill(netlist: &str, assignments: &str) -> Value {
    json(&format!("cost {netlist} {}", set(assignments)))
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn component(bill: &Value, name: &str, key: &str) -> f64 {
    number(named(&bill["components"], name), key)
}

fn stage(bill: &Value, name: &str, key: &str) -> f64 {
    number(named(&bill["designs"][0]["stages"], name), key)
}

#[test]
fn a_mesh_is_counted_port_by_port() {
    // 4 switches of 3 ports, 24 of 4 and 36 of 5. A flit is 128 bits, two marks and 6 of address.
    let (ports, hops, slot, link) = (288.0, 224.0, 136.0, 142.0);
    let bill = bill(MESH, "cost.weights.links=2 cost.weights.crosspoints=1");
    let expected = [
        ("total.switches", 64.0),
        ("total.links", 112.0),
        ("total.network_width", 112.0 * 128.0),
        ("total.crosspoints", 1320.0),
        ("total.buffer_slots", ports * 16.0),
        ("total.buffer_bits", ports * 16.0 * slot),
        ("total.arbiters", ports * 2.0 * (1.0 + 4.0)),
        ("total.payload_wires", hops * 128.0),
        ("total.header_wires", hops * 8.0),
        ("total.flow_control_wires", hops * 6.0),
        ("total.wires", hops * link),
        ("total.pins", ports * 2.0 * link),
        ("total.weighted", 1544.0),
        ("terminals.links", 0.0),
        ("terminals.wires", 128.0 * link),
        // A channel's number, a bit for a packet under way, four counters of three bits, and the received flit.
        ("terminals.storage_bits", 64.0 * (2.0 + 1.0 + 12.0 + 139.0)),
    ];
    assert_numbers(&bill, &expected);
    assert_eq!(component(&bill, "fifo", "storage_bits"), ports * 4.0 * (4.0 * slot + 7.0));
}

#[test]
fn a_crossbar_has_the_documented_area_and_table() {
    let bill = bill(CROSSBAR, "network.ports=64");
    assert_numbers(&bill, &[("total.crosspoints", 4096.0), ("total.buffer_slots", 512.0)]);
    let (width, output) = (73.0, |width| width * 2.0 * 64.0 + 6.0 * 32.0 + 1.5 * 64.0);
    assert_eq!(component(&bill, "crossbar", "gates"), 64.0 * (output(width) + 4.0 * width));
    assert_eq!(number(&bill, "total.routing_table_bits"), 64.0 * 64.0 * 6.0);
    let cells = number(&bill, "total.area_mm2") - component(&bill, "wiring", "area_mm2");
    assert_near(cells, number(&bill, "total.gates") * 1.06e-6, 1e-6);
    assert_near(number(&bill, "total.area_mm2"), f64::powi(64.0 * width * 0.32e-3, 2), 1e-6);
}

#[test]
fn one_way_and_long_links_and_skid_registers_are_counted() {
    let clusters = bill("hw/clusters.toml", "");
    assert_numbers(&clusters, &[("total.links", 6.0), ("total.payload_wires", 11.0 * 64.0)]);
    // Three stages in each direction of one link and one in another, for 72 + 1 wires. One of
    // them picks between the parallel links.
    assert_eq!(component(&clusters, "link", "storage_bits"), 7.0 * 73.0);

    let design = r#"switch.fifo={input_latch={},switch_allocator={kind="separable-input-first"},crossbar={}}"#;
    // The round trip is the link, the latch, the allocator and the credit's link.
    assert_eq!(number(&bill(CROSSBAR, design), "total.buffer_slots"), 16.0 * 4.0);
}

#[test]
fn every_view_adds_up_to_the_total() {
    let netlists = ["hw/clusters.toml", "hw/mesh8x8.toml --set routing.central={}"];
    for (netlist, by) in iproduct!(netlists, ["component", "design", "switch", "instance"]) {
        let line = format!("cost {netlist} --set cost.weights.pins=3 --by {by} --csv");
        let printed = text(&line);
        let mut reader = csv::Reader::from_reader(printed.as_bytes());
        let rows: Vec<(String, Vec<f64>)> = reader.deserialize().map(Result::unwrap).collect();
        let [parts @ .., total, terminals] = &rows[..] else { panic!("{printed}") };
        assert_eq!((total.0.as_str(), terminals.0.as_str()), ("total", "terminals"));
        for (column, &total) in total.1.iter().enumerate() {
            let sum: f64 = parts.iter().map(|row| row.1[column]).sum();
            assert!((sum - total).abs() < 1e-6, "column {column} by {by}: {sum} is not {total}");
        }
    }
    let instances = json("cost hw/clusters.toml --by instance");
    assert_eq!(named(&instances["instances"], "hub.in4.vc0.fifo")["buffer_slots"], 16);
}

#[test]
fn sram_pays_only_for_deep_buffers() {
    let fifo = |depth, storage| {
        let buffer = format!("switch.fifo.input_buffer={{depth={depth},storage=\"{storage}\"}}");
        let bill = bill(CROSSBAR, &buffer);
        ["gates", "storage_bits", "sram_bits"].map(|key| component(&bill, "fifo", key))
    };
    assert!(fifo(1, "SRAM")[0] > fifo(1, "flip-flops")[0]);
    let (sram, flip_flops) = (fifo(256, "sram"), fifo(256, "flip-flops"));
    assert!(5.0 * sram[0] < flip_flops[0]);
    assert_eq!((sram[1], sram[2], flip_flops[2]), (flip_flops[1], 16.0 * 256.0 * 70.0, 0.0));
}

#[test]
fn the_deepest_buffers_are_billed_without_visiting_their_slots() {
    let buffer = "switch.router.input_buffer={virtual_channels=64,depth=1048576}";
    assert_eq!(number(&bill(MESH, buffer), "total.buffer_slots"), 288.0 * 64.0 * 1048576.0);
}

#[test]
fn a_chained_component_is_charged_to_the_stage_that_it_joins() {
    let apart = bill(MESH, "");
    let chained = bill(MESH, "switch.router.switch_allocator.cycles=0");
    let joined = stage(&chained, "switch_allocator + read_port + crossbar", "gates");
    let parts = ["switch_allocator", "read_port + crossbar"].map(|it| stage(&apart, it, "gates"));
    // With no register before it, the read port need not choose among four slots.
    assert_eq!(joined, parts[0] + parts[1] - 4.0);
}

#[test]
fn a_slot_is_enabled_while_its_flit_crosses_the_switch() {
    let apart = bill(MESH, "");
    let chained = bill(MESH, "switch.router.crossbar.cycles=0");
    let joined = stage(&chained, "read_port + crossbar + link + fifo write", "gates");
    // The flit's bits need only fan out to four slots.
    assert_eq!(joined, stage(&apart, "read_port + crossbar", "gates") + 1.0);
}

#[test]
fn a_crosspoints_requests_go_straight_to_their_arbiter() {
    let bill = bill("hw/kinds/crosspoint.toml", "");
    // A round-robin arbiter of 16 has 8 gates, and its pointer's enable 2.
    assert_eq!(stage(&bill, "switch_allocator priority loop", "gates"), 10.0);
}

#[test]
fn cycles_divide_a_stage_but_not_its_loop() {
    let deep = |cycles| {
        let parts = ["route_lookup", "vc_allocator", "switch_allocator", "crossbar"];
        bill(MESH, &parts.map(|it| format!("switch.router.{it}.cycles={cycles} ")).concat())
    };
    let (one, eight) = (deep(1), deep(8));
    assert_eq!(stage(&one, "vc_allocator", "gates"), 8.0 * stage(&eight, "vc_allocator", "gates"));
    for name in ["vc_allocator priority loop", "switch_allocator priority loop"] {
        assert_eq!(stage(&one, name, "ps"), stage(&eight, name, "ps"));
    }
    // The longer way round to a terminal needs more credits, and so a wider counter.
    let credit_loop = |bill| stage(bill, "switch_allocator credit loop", "gates");
    assert_eq!(credit_loop(&eight), credit_loop(&one) + 1.0);
    let slowest = eight["clock"]["stage"].as_str().unwrap();
    assert!(slowest.ends_with("loop"), "{slowest}");
    let period = 14.5 * (stage(&eight, slowest, "gates") + 5.0);
    assert_near(number(&eight, "clock.ghz"), 1e3 / period, 1e-6);
}

#[test]
fn a_long_wire_sets_the_clock_until_it_is_pipelined() {
    let long = bill(MESH, "cost.technology.hop_mm=40");
    assert_eq!(long["clock"]["stage"], "link + fifo write");
    assert_eq!(stage(&long, "link + fifo write", "wire_mm"), 40.0);
    let cut = bill(MESH, "cost.technology.hop_mm=40 link.cycles=20");
    assert_eq!(stage(&cut, "link", "wire_mm"), 2.0);
    assert_eq!(cut["clock"], bill(MESH, "")["clock"]);
    let wide = bill(CROSSBAR, "network.ports=128 link.width=512");
    assert_near(number(&wide, "designs.0.stages.0.wire_mm"), 256.0 * 522.0 * 0.32e-3, 1e-6);
}

#[test]
fn a_stated_clock_overrides_the_estimate_and_times_a_run() {
    let (stated, estimated) = (bill(MESH, "cost.clock_ghz=9"), bill(MESH, ""));
    assert_eq!(number(&stated, "clock.ghz"), 9.0);
    assert_eq!(stated["clock"]["estimated_ghz"], estimated["clock"]["ghz"]);
    assert!(text(&format!("cost {MESH} --set cost.clock_ghz=9")).contains("as stated, but only"));

    assert!(run(MESH, "run.cycles=500").get("real_time").is_none());
    let timed = run(MESH, "run.cycles=500 cost.clock_ghz=2");
    let gbps = 2.0 * 128.0 * number(&timed, "throughput.accepted");
    assert_near(number(&timed, "real_time.accepted_gbps"), gbps, 1e-9);
    assert_near(number(&timed, "real_time.total_gbps"), 64.0 * gbps, 1e-9);
    let mean = number(&timed, "latency.mean");
    assert_near(number(&timed, "real_time.latency_ns.mean"), mean / 2.0, 1e-9);
}

#[test]
fn energy_follows_the_flits_and_packets_that_passed() {
    let scratch = Scratch::new();
    let energy = |rows| {
        let trace = scratch.trace(rows);
        json(&format!("run {MESH} --energy --set cost.clock_ghz=1 --trace {trace}"))
    };
    // One flit and ten flits, each over seven hops.
    let (short, long) = (energy("0,0,7,16"), energy("0,0,7,160"));
    let switching = |run: &Value, name| component(&run["energy"], name, "switching_nj");
    assert_near(switching(&short, "link"), 7.0 * 142.0 * 0.5 * 78.5e-6, 1e-6);
    for name in ["fifo", "switch_allocator", "crossbar", "link"] {
        assert_near(switching(&long, name), 10.0 * switching(&short, name), 1e-6);
    }
    for name in ["route_lookup", "vc_allocator"] {
        assert_near(switching(&long, name), switching(&short, name), 1e-6);
    }
    let (bill, ns) = (bill(MESH, ""), number(&long, "measured_cycles"));
    let clocked = number(&bill, "total.storage_bits") - number(&bill, "total.buffer_bits");
    let total = |key| number(&long["energy"]["total"], key);
    assert_near(total("clock_nj"), clocked * 3e-6 * ns, 1e-6);
    assert_near(total("leakage_nj"), number(&bill, "total.gates") * 251e-9 * ns, 1e-6);
    assert_near(total("watts"), total("nj") / ns, 1e-6);
    assert_near(number(&long, "energy.pj_per_bit"), 1e3 * total("nj") / 1280.0, 1e-6);
}

#[test]
fn energy_is_of_the_window_alone_and_changes_no_result() {
    let line = format!("run {CROSSBAR} --set run.cycles=2000 --set run.warmup=4000");
    let (plain, mut metered) = (json(&line), json(&format!("{line} --energy")));
    let flits = 16.0 * 2000.0 * number(&plain, "throughput.accepted");
    // A flit passes one output: 16 crosspoints, their control and a register, and both its wires.
    let (gates, wire_mm) = (71.0 * 32.0 + 32.0 + 24.0 + 71.0 * 4.0, 71.0 * 32.0 * 71.0 * 0.32e-3);
    let expected = flits * 0.5 * (gates * 2.6 + wire_mm * 78.5) / 1e6;
    assert_near(component(&metered["energy"], "crossbar", "switching_nj"), expected, 0.2);
    assert!(number(&metered, "energy.total.watts") < number(&bill(CROSSBAR, ""), "peak_watts"));
    for key in ["energy", "clock", "real_time"] {
        metered.as_object_mut().unwrap().remove(key).unwrap();
    }
    assert_eq!(metered, plain);
}

#[test]
fn a_flit_that_bypasses_its_buffer_spends_nothing_there() {
    let scratch = Scratch::new();
    let fifos = |bypass: bool, rows| {
        let buffer = format!("switch.router.input_buffer={{depth=16,cycles=1,bypass={bypass}}}");
        let run =
            json(&format!("run {MESH} --energy --set {buffer} --trace {}", scratch.trace(rows)));
        component(&run["energy"], "fifo", "switching_nj")
    };
    assert_eq!(fifos(true, "0,0,7,64"), 0.0);
    // Two packets pass two switches each, and meet in the second. One of them waits there.
    let rivals = "0,0,1,64 0,2,1,64";
    assert_near(fifos(true, rivals), fifos(false, rivals) / 4.0, 1e-6);
}

#[test]
fn recovery_a_controller_and_ejection_buffers_are_billed() {
    let more = |keys: &str, key| number(&bill(MESH, keys), key) - number(&bill(MESH, ""), key);
    // A timer of 7 bits for each of the 4 virtual channels of 288 ports.
    let recovering = bill(MESH, "routing.recovery={period=64}");
    assert_eq!(component(&recovering, "deadlock_timers", "storage_bits"), 288.0 * 4.0 * 7.0);
    assert_eq!(more("routing.recovery={}", "terminals.buffer_slots"), 64.0 * 16.0);

    let central = |keys: &str| bill(MESH, &format!("routing.central={{{keys}}}"));
    // 64 requests of 12 bits with 19 bits of pointers, and a mark for each of 352 links.
    assert_eq!(component(&central(""), "controller", "storage_bits"), 64.0 * 12.0 + 19.0 + 352.0);
    let settings = 36.0 * 5.0 * 3.0 + 24.0 * 4.0 * 2.0 + 4.0 * 3.0 * 2.0;
    assert_eq!(component(&central(""), "switch_settings", "storage_bits"), settings);
    let tables = |keys| component(&central(keys), "controller", "routing_table_bits");
    assert_eq!(tables("step_cycles=0.25"), 4.0 * tables(""));

    let slow = "interface={accept_cycles=2,credits=5,slow_terminals=[3,9]}";
    assert_eq!(more(slow, "terminals.buffer_slots"), 2.0 * 4.0 * 5.0);
}

#[test]
fn a_technology_file_replaces_the_default_and_keys_beside_it_win() {
    let with = |more| bill(MESH, &format!("cost.technology.file=hw/tech/{more}"));
    assert_eq!(with("45nm.toml"), bill(MESH, ""));
    let small = with("22nm.toml");
    let gates = number(&small, "total.gates");
    assert_near(
        component(&small, "fifo", "area_mm2"),
        component(&small, "fifo", "gates") * 0.25e-6,
        1e-6,
    );
    let edited = with("22nm.toml cost.technology.gate_um2=2");
    assert_near(number(&edited, "total.area_mm2"), gates * 2e-6, 1e-6);
}

#[test]
fn wires_have_fringe_capacitance_and_gates_leak_as_at_340_kelvin() {
    // Farads of a millimetre, the mean off current at 300 K, and the supply, from DSENT's models.
    for (file, farads, amperes, volts) in
        [("45", 156.9e-15, 100e-9, 1.0), ("22", 145.7e-15, 75e-9, 0.8)]
    {
        let text = std::fs::read_to_string(format!("hw/tech/{file}nm.toml")).unwrap();
        let constants: Value = toml::from_str(&text).unwrap();
        assert_near(number(&constants, "wire_fj_per_mm"), 0.5e15 * farads * volts * volts, 0.2);
        let warmer = 10f64.powf((340.0 - 300.0) / 100.0);
        assert_near(number(&constants, "gate_leakage_nw"), 1e9 * amperes * warmer * volts, 0.3);
    }
}

#[test]
fn every_constant_has_a_source_or_is_called_an_assumption() {
    for file in std::fs::read_dir("hw/tech").unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            assert!(line.contains("# DSENT: ") || line.contains("# assumption"), "{line}");
        }
    }
}

#[test]
fn bad_input_is_refused_by_its_key() {
    let scratch = Scratch::new();
    let partial = format!("cost.technology.file={}", scratch.write("a.toml", "gate_um2 = 1\n"));
    let wrong = format!("cost.technology.file={}", scratch.write("b.toml", "\ngate_ps = -1\n"));
    for (assignment, expected) in [
        ("cost.weights.link=1", "did you mean `links`"),
        ("cost.weights.links=-1", "cost.weights.links: cannot be -1"),
        ("cost.clock_ghz=0", "cost.clock_ghz: cannot be 0"),
        ("cost.clock_ghz=nan", "cost.clock_ghz: cannot be NaN"),
        ("cost=3", "give a table"),
        ("cost.technology.gate_pss=1", "did you mean `gate_ps`"),
        ("cost.technology.file=nowhere.toml", "cannot read the file"),
        (&partial, "cost.technology.gate_ps: is missing"),
        (&wrong, "b.toml:2: cost.technology.gate_ps"),
        ("switch.router.input_buffer.storage=dram", "input_buffer.storage: unknown storage"),
    ] {
        let message = refusal(&format!("cost {MESH} --set {assignment}"));
        assert!(message.contains(expected), "{message}");
    }
    let large = refusal(&format!("cost {MESH} --set network.dims=[40,40] --by instance"));
    assert!(large.contains("--csv"), "{large}");
}

#[test]
fn a_name_that_looks_like_a_formula_stays_text() {
    let network = r#"network={topology="custom",nodes=[{name="=1+1",terminals=2}],links=[]}"#;
    let printed = text(&format!("cost {CROSSBAR} --set {network} --by switch --csv"));
    assert!(printed.contains("\n'=1+1,1,"), "{printed}");
}

#[test]
fn the_manual_shows_what_the_program_prints() {
    let (manual, printed) = (include_str!("../../docs/cost.md"), text(&format!("cost {MESH}")));
    let example = manual.split("```").nth(1).unwrap().lines().skip(2);
    for line in example.filter(|line| *line != "...") {
        assert!(printed.lines().any(|it| it == line), "{line}\nis not in\n{printed}");
    }
    for measure in bill(MESH, "")["total"].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("`{measure}`")), "{measure} is not defined");
    }
}

#[test]
fn the_iteration_that_has_one_pair_left_has_no_arbiters() {
    let added = |ports: u32| {
        let [two, three] = [2, 3].map(|iterations| {
            let keys = format!("switch.node.switch_allocator.iterations={iterations}");
            let bill = bill("hw/kinds/islip.toml", &format!("network.ports={ports} {keys}"));
            stage(&bill, "switch_allocator priority loop", "gates")
        });
        three - two
    };
    // Masking takes 4 gates, and each of two arbiters 6.
    assert_eq!([added(3), added(4)], [4.0, 16.0]);
}

#[test]
fn a_head_that_goes_on_at_once_needs_the_credit_of_the_vc_that_it_wins() {
    let [staged, speculative] = [false, true].map(|it| {
        let keys = format!("switch.node.switch_allocator.speculative={it}");
        let single = "network={topology='single',ports=2}";
        let bill = bill("hw/kinds/speculative.toml", &format!("{single} {keys}"));
        component(&bill, "vc_allocator", "gates")
    });
    // Each of 8 input VCs picks a credit, asks for its output, and names the VC.
    assert_eq!(speculative - staged, 8.0 * (24.0 + 10.0 + 6.0));
}
