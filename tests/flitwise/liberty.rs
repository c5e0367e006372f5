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
    // A gate drives 4.5 fF, which takes 28 ps. So do a flip-flop's output and its setup. A
    // multiplexer has one more gate, which drives 2 fF in 18 ps.
    for (key, value) in [
        ("gate_um2", 2.08),
        ("gate_ps", 25.5),
        ("gate_fj", 9.0),
        ("gate_leakage_nw", 0.5),
        ("flip_flop_um2", 20.0),
        ("flip_flop_depth", 6.196),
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
fn a_gates_delay_takes_in_the_multiplexer_that_does_not_invert() {
    let mux = |name: &str, area: u32, sense: &str, ps: u32| {
        let arc = |(pin, sense)| {
            let table = |name| format!("{name} (scalar) {{ values (\"{}\"); }}\n", ps / 10);
            let tables = ["cell_rise", "rise_transition"].map(table).concat();
            format!("timing () {{ related_pin : {pin}; timing_sense : {sense};\n{tables} }}\n")
        };
        let input = |pin| format!("pin ({pin}) {{ direction : input; capacitance : 0.002; }}\n");
        format!(
            "cell ({name}) {{ area : {area};\n{}pin (Y) {{ direction : output; function : \"A\";\n{}}} }}\n",
            ["A", "B", "S"].map(input).concat(),
            [("A", sense), ("B", sense), ("S", "non_unate")].map(arc).concat()
        )
    };
    let gate_ps = |cells: &str| {
        let library =
            small_library().replace("cell (register)", &format!("{cells}cell (register)"));
        let scratch = Scratch::new();
        let file = text(&format!("technology {}", scratch.write("mux.lib", &library)));
        file.parse::<toml::Table>().unwrap()["gate_ps"].as_float().unwrap()
    };
    let inverting = mux("inverting", 4, "negative_unate", 40);
    assert_eq!(gate_ps(&inverting), (28.0 + 20.0) / 2.0);
    assert_eq!(gate_ps(&(inverting + &mux("whole", 5, "positive_unate", 80))), (28.0 + 40.0) / 2.0);
}

#[test]
fn a_library_may_be_split_over_files_that_agree() {
    let (scratch, library) = (Scratch::new(), small_library());
    let [gates, register] =
        ["cell (buffer)", "cell (register)"].map(|it| library.find(it).unwrap());
    let first = scratch.write("gates.lib", &format!("{}}}", &library[..register]));
    let rest = format!("{}{}", &library[..gates], &library[register..]);
    let with = |rest: &str| format!("technology {first} {}", scratch.write("rest.lib", rest));
    let whole = text(&format!("technology {}", scratch.write("whole.lib", &library)));
    assert_eq!(text(&with(&rest)), whole);
    for (rest, cause) in [
        (library, "cell `buffer` is in an earlier file"),
        (rest.replace("10ps", "1ns"), "`time_unit`"),
        (rest.replace("0, 0.01", "0, 0.02"), "template `loads`"),
    ] {
        let said = refusal(&with(&rest));
        assert!(said.contains(cause) && said.contains("rest.lib"), "{cause}: {said}");
    }
}

#[test]
fn a_library_reads_alike_however_it_was_saved() {
    let (scratch, library) = (Scratch::new(), small_library());
    let technology = |path: String| text(&format!("technology {path}"));
    let plain = technology(scratch.write("plain.lib", &library));
    let from_windows = format!("\u{feff}{}", library.replace('\n', "\r\n"));
    assert_eq!(technology(scratch.write("windows.lib", &from_windows)), plain);
    for (from, to) in [
        ("\n", "\r"),
        ("{\n", "{ \\\n"),
        ("}\n", "};\n"),
        ("area : 2\n", "area : 2 /* um2 */\n"),
        ("500;", "500; // at 25 C: {typical"),
        ("pin (Y)", "pin (Y[0:3])"),
        ("(1, pf);", "(1, pf)\n input_voltage (cmos) { vil : 0.3 * (VDD - 0.1) ; }"),
        ("comment : \"\"", r#"comment : "the \"small; one\"""#),
    ] {
        assert!(library.contains(from));
        assert_eq!(
            technology(scratch.write("other.lib", &library.replace(from, to))),
            plain,
            "{to}"
        );
    }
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

/// `docs/evidence.md` says which of these sizes have guided a formula.
const SHAPES: [Shape; 8] = [
    (5, 12, 1, 2, "input", "round-robin", 1),
    (2, 24, 2, 3, "output", "matrix", 1),
    (3, 20, 1, 4, "input", "matrix", 0),
    (3, 14, 2, 1, "input", "round-robin", 0),
    (6, 14, 1, 1, "input", "fixed-priority", 1),
    (3, 20, 1, 3, "output", "random", 1),
    (3, 16, 1, 2, "output", "oldest-first", 1),
    (4, 12, 2, 1, "output", "round-robin", 0),
];
const TWO: &str = "network={topology='single',ports=2}";
const THREE: &str = "network={topology='single',ports=3}";
const FOUR: &str = "network={topology='single',ports=4}";
const FIVE: &str = "network={topology='single',ports=5}";
const SIX: &str = "network={topology='single',ports=6}";
const KINDS: [(&str, &str, &str); 18] = [
    ("speculative", THREE, "input_buffer.virtual_channels=3 input_buffer.depth=1"),
    ("bypass", THREE, "input_buffer.virtual_channels=2 input_buffer.depth=2"),
    ("store-and-forward-output", FOUR, "output_buffer.depth=4"),
    ("islip", THREE, "input_buffer.depth=3 switch_allocator.iterations=3"),
    ("pim", THREE, "input_buffer.depth=1 switch_allocator.iterations=2"),
    ("wavefront", FIVE, "input_buffer.depth=1"),
    ("crosspoint", THREE, "input_buffer.depth=4 crosspoint_buffer.depth=3"),
    ("output-queued", SIX, "output_buffer.depth=4"),
    ("output-speedup", THREE, "input_buffer.depth=3 output_buffer.depth=5"),
    ("bus", SIX, ""),
    ("buses", FIVE, "bus.count=2"),
    ("circuit", SIX, ""),
    ("drop", SIX, ""),
    ("deflection", "network={topology='torus',dims=[3,3]}", ""),
    ("speculative", TWO, "input_buffer.virtual_channels=4 input_buffer.depth=1"),
    ("islip", FOUR, "input_buffer.depth=1 switch_allocator.iterations=4"),
    ("pim", TWO, "input_buffer.depth=2 switch_allocator.iterations=2"),
    ("output-queued", FOUR, "output_buffer.depth=8"),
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
