//! Cell libraries: the technology that follows from one, and the bill against a twin mapped onto one.

use std::io::Write;

use flate2::write::GzEncoder;

use crate::support::*;
use crate::synthesis::{Shape, example, netlist};

const OSU: &str = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib";

/// Every delay is 10 ps, and 4 ps more for each fF of load. A slower NOR comes before the NAND.
pub fn small_library() -> String {
    let arc = |pin: &str, kind: &str, top: u32| {
        let table = |name| format!("{name} (loads) {{ values (\"1, {top}\"); }}\n");
        let tables = ["cell_rise", "cell_fall", "rise_transition", "fall_transition"].map(table);
        format!("timing () {{ related_pin : \"{pin}\"; {kind};\n{} }}\n", tables.concat())
    };
    let input = |pin: &str| format!("pin ({pin}) {{ direction : input; capacitance : 0.002; }}\n");
    let gate = |name: &str, area: u32, pins: &[&str], sense: &str, top| {
        let inputs: String = pins.iter().map(|pin| input(pin)).collect();
        let sense = format!("timing_sense : {sense}");
        let arcs: String = pins.iter().map(|pin| arc(pin, &sense, top)).collect();
        format!(
            "cell ({name}) {{\narea : {area}\ncell_leakage_power : 500;\n{inputs}\
            pin (Y) {{ direction : output; function : \"A\";\n{arcs}}} }}\n"
        )
    };
    let gates = [
        gate("buffer", 3, &["A"], "positive_unate", 5),
        gate("nor", 2, &["A", "B"], "negative_unate", 9),
        gate("nand", 2, &["A", "B"], "negative_unate", 5),
    ];
    format!(
        "library (small) {{
        comment : \"\"; time_unit : \"10ps\"; leakage_power_unit : \"1pW\"; nom_voltage : 2;
        capacitive_load_unit (1, pf);
        lu_table_template (loads) {{ variable_1 : total_output_net_capacitance; index_1 (\"0, 0.01\"); }}
        wire_load_selection (areas) {{
            wire_load_from_area (0, 635, 0_1k);
        }}
        {}cell (register) {{ area : 20; ff (Q, QN) {{ next_state : \"D\"; }}
            {}pin (D) {{ direction : input; capacitance : 0.001;
                timing () {{ timing_type : setup_rising; rise_constraint (scalar) {{ values (\"2.8\"); }} }} }}
            pin (Q) {{ direction : output; {} }} }}
        }}\n",
        gates.concat(),
        input("C"),
        arc("C", "timing_type : rising_edge", 5),
    )
}

#[test]
fn a_library_gives_a_technology_that_the_bill_reads() {
    let scratch = Scratch::new();
    let (library, file) = (scratch.write("small.lib", &small_library()), scratch.path("tech.toml"));
    text(&format!("technology {library} --out {file}"));
    let technology: toml::Table = scratch.read("tech.toml").parse().unwrap();
    // A gate drives 4.5 fF, which takes 28 ps. So do a flip-flop's output and its setup.
    for (key, value) in [
        ("gate_um2", 2.08),
        ("gate_ps", 28.0),
        ("gate_fj", 9.0),
        ("gate_leakage_nw", 0.5),
        ("flip_flop_um2", 20.0),
        ("flip_flop_depth", 6.0),
        ("clock_fj", 8.0),
    ] {
        assert_eq!(technology[key].as_float(), Some(value), "{key}");
    }
    let bill = json(&format!("cost {MESH} --set cost.technology.file={file}"));
    let [gates, bits, area] =
        ["gates", "storage_bits", "area_mm2"].map(|it| number(&bill["total"], it));
    assert_near(area * 1e6, (gates - 4.0 * bits) * 2.08 + bits * 20.0, 1e-6);
}

#[test]
fn a_library_reads_alike_however_it_was_saved() {
    let (scratch, library) = (Scratch::new(), small_library());
    let technology = |path: String| text(&format!("technology {path}"));
    let plain = technology(scratch.write("plain.lib", &library));
    let from_windows = format!("\u{feff}{}", library.replace('\n', "\r\n"));
    assert_eq!(technology(scratch.write("windows.lib", &from_windows)), plain);
    let file = std::fs::File::create(scratch.path("packed.lib.gz")).unwrap();
    GzEncoder::new(file, Default::default()).write_all(library.as_bytes()).unwrap();
    assert_eq!(technology(scratch.path("packed.lib.gz")), plain);
}

#[test]
fn a_library_that_will_not_do_is_refused_with_the_cause() {
    let (scratch, library) = (Scratch::new(), small_library());
    for (contents, cause) in [
        (library[..library.len() / 2].to_owned(), "not Liberty"),
        (library.repeat(2), "2 libraries"),
        ("a () {".repeat(10_000), "nest"),
        (library.replace("rising_edge", "falling_edge"), "no flip-flop"),
        (library.replace("area : 2\n", "area : 2; dont_use : true;\n"), "no two-input NAND"),
        (library.replace("\"0, 0.01\"", "\"0, 0.01, 0.02\""), "no delay of a NAND"),
        (library.replace("\"0, 0.01\"", "\"0, 0\""), "`gate_ps` would be"),
    ] {
        let said = refusal(&format!("technology {}", scratch.write("bad.lib", &contents)));
        assert!(said.contains(cause) && said.contains("bad.lib"), "{cause}: {said}");
    }
    let said = refusal(&format!("rtl {MESH} --out {} --liberty cells.lib", scratch.path("twin")));
    assert!(said.contains("--synthesize"), "{said}");
}

/// No constant or formula was fitted to these sizes.
const SHAPES: [Shape; 6] = [
    (4, 24, 1, 2, "output", "round-robin", 1),
    (3, 16, 3, 2, "input", "round-robin", 1),
    (4, 16, 1, 3, "input", "matrix", 0),
    (2, 20, 4, 1, "output", "fixed-priority", 1),
    (4, 16, 1, 2, "input", "random", 1),
    (2, 16, 2, 2, "output", "oldest-first", 1),
];
const FOUR: &str = "network={topology='single',ports=4}";
const KINDS: [(&str, &str, &str); 14] = [
    ("islip", FOUR, "input_buffer.depth=1 switch_allocator.iterations=2"),
    ("pim", FOUR, "input_buffer.depth=1 switch_allocator.iterations=3"),
    ("wavefront", FOUR, "input_buffer.depth=1"),
    ("crosspoint", FOUR, "crosspoint_buffer.depth=1"),
    ("output-queued", FOUR, "output_buffer.depth=4"),
    ("output-speedup", FOUR, "input_buffer.depth=1 output_buffer.depth=4"),
    ("speculative", FOUR, "input_buffer.virtual_channels=2 input_buffer.depth=1"),
    ("bypass", FOUR, "input_buffer.virtual_channels=2 input_buffer.depth=1"),
    ("virtual-cut-through", FOUR, "input_buffer.depth=4"),
    ("bus", FOUR, ""),
    ("buses", FOUR, "bus.count=3"),
    ("circuit", FOUR, ""),
    ("drop", FOUR, ""),
    ("deflection", "network.dims=[2,2]", ""),
];

/// With `LIBERTY=FILE` it maps every design onto that library, and otherwise two onto Debian's.
#[test]
#[ignore = "needs Yosys, OpenSTA and Debian's qflow-tech-osu018"]
fn mapped_twins_have_the_billed_area_and_period() {
    let (scratch, chosen) = (Scratch::new(), std::env::var("LIBERTY").ok());
    let shapes = SHAPES.iter().enumerate().map(|(nth, &shape)| {
        (format!("{shape:?}"), scratch.write(&format!("{nth}.toml"), &netlist(shape)))
    });
    let kinds = KINDS.map(|(name, network, keys)| (name.into(), example(name, network, keys)));
    let designs = shapes.chain(kinds).take(if chosen.is_some() { usize::MAX } else { 2 });
    let (library, mut misses) = (chosen.as_deref().unwrap_or(OSU), Vec::new());
    for (name, netlist) in designs {
        let out = Scratch::new();
        let report =
            json(&format!("rtl {netlist} --synthesize --liberty {library} --out {}", out.path("")));
        let found = &report["synthesis"];
        let [area, period, um2, ps] =
            ["area_ratio", "period_ratio", "mapped.area_um2", "mapped.period_ps"]
                .map(|key| number(found, key));
        println!(
            "{name}: {um2:.0} um2, {ps:.0} ps; the bill has {area:.2} and {period:.2} of them"
        );
        assert_near(number(found, "storage_ratio"), 1.0, 3.0);
        if chosen.is_none() {
            let start = found["critical_path"]["from"]["component"].as_str().unwrap();
            assert!(["fifo", "control", "credits"].contains(&start), "{found}");
        }
        if (area - 1.0).abs() > 0.12 || (period - 1.0).abs() > 0.25 {
            misses.push(name);
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}
