//! `run --waves`, read back with an independent reader.

use std::fs;

use wellen::simple::Waveform;

use crate::cycles::{SWITCH, VC_ALLOCATOR};
use crate::support::*;

const SMALL: &str = "--set network.dims=[3,3] --set run={warmup=0,cycles=300}";

struct Waves(Waveform);

impl Waves {
    /// Runs the program with `line` and reads what it wrote.
    fn of(scratch: &Scratch, line: &str) -> Self {
        text(&format!("{line} --waves {}", scratch.path("w.vcd")));
        let mut waveform = wellen::simple::read(scratch.path("w.vcd")).unwrap();
        let hierarchy = waveform.hierarchy();
        let signals: Vec<_> = hierarchy.all_vars().map(|it| hierarchy[it].signal_ref()).collect();
        waveform.load_signals(&signals);
        Self(waveform)
    }

    /// Of [`SWITCH`], with a few messages.
    fn of_switch(assignments: &str, rows: &str, flags: &str) -> Self {
        let scratch = Scratch::new();
        let (netlist, trace) = (scratch.write("n.toml", SWITCH), scratch.trace(rows));
        Self::of(&scratch, &format!("run {netlist} {} --trace {trace} {flags}", set(assignments)))
    }

    fn names(&self) -> Vec<String> {
        let hierarchy = self.0.hierarchy();
        let name =
            |var: wellen::VarRef| hierarchy[var].full_name(hierarchy).replacen("network.", "", 1);
        hierarchy.all_vars().map(name).collect::<Vec<_>>()
    }

    /// Each change of a signal as `cycle:value`, with every bit of its declared width.
    fn changes(&self, name: &str) -> String {
        let place = self.names().iter().position(|it| it == name).expect(name);
        let hierarchy = self.0.hierarchy();
        let var = &hierarchy[hierarchy.all_vars().nth(place).unwrap()];
        let changes = self.0.get_signal(var.signal_ref()).unwrap().iter_changes();
        let change = |(time, value)| format!("{}:{value}", self.0.time_table()[time as usize]);
        changes.map(change).collect::<Vec<_>>().join(" ")
    }
}

/// The cycles are those of the table in `docs/timing.md`.
#[test]
fn a_lone_packet_shows_in_registers_and_ports() {
    let waves = Waves::of_switch("", "0,0,2,3", "");
    // Payload, destination, tail, head, valid.
    let (idle, flits) = ("z".repeat(13), ["0000000010011", "0000000110001", "0000001010101"]);
    let [head, body, tail] = flits;
    for (name, expected) in [
        ("switch.in0.flit", format!("0:{head} 1:{body} 2:{tail} 3:{idle}").as_str()),
        ("switch.out2.flit", &format!("0:{idle} 3:{head} 4:{body} 5:{tail} 6:{idle}")),
        ("switch.out2.flit_label", "0:. 3:[m0.0 4:m0.1 5:m0.2] 6:."),
        ("switch.in0.vc0.fifo.slot1", "0:zzzzzzzzzzzz 2:000000011000 3:zzzzzzzzzzzz"),
        ("switch.in0.vc0.fifo.count", "0:000 1:001 4:000"),
        ("switch.in0.vc0.control.holds", "0:zzz 2:101 4:zzz"),
        ("switch.in0.read_slot1", "0:zz 2:00 3:01 4:10 5:zz"),
        ("switch.in0.credit", "0:z 2:1 5:z"),
        ("switch.switch_allocator.grant0", "0:zzz 1:101 4:zzz"),
        ("switch.out2.select_stage1", "0:zzz 2:xx1 5:zzz"),
        ("switch.out2.vc0.held", "0:0 2:1 4:0"),
        ("terminal0.out.vc0.credits.count", "0:100 1:011 2:010 4:011 5:100"),
        ("terminal2.in.received_label", "0:. 4:[m0.0 5:m0.1 6:m0.2]"),
    ] {
        assert_eq!(waves.changes(name), expected, "{name}");
    }
    assert_eq!(waves.0.time_table().last(), Some(&7));
}

#[test]
fn channels_and_stamps_have_their_fields() {
    let changes = format!(
        "{VC_ALLOCATOR} switch.plain.input_buffer.virtual_channels=4
         switch.plain.switch_allocator.arbiter=oldest-first"
    );
    let waves = Waves::of_switch(&changes, "0,1,0,1 5,1,2,1", "--waves-cycles 5:6");
    let second = ["00001000", "0000000000000101", "10", "1", "1", "01", "1"].concat();
    assert_eq!(waves.changes("switch.in1.flit"), format!("5:{second} 6:{}", "z".repeat(31)));
    assert_eq!(waves.changes("switch.vc_allocator.grant5"), "5:zzzzzzz 6:0010001");
    assert_eq!(waves.changes("switch.vc_allocator.grant5_label"), "5:. 6:>2/0");
}

#[test]
fn paths_and_cycles_limit_the_file() {
    let flags =
        "--waves-path switch.in0.*.count --waves-path terminal?.received --waves-cycles 500:1001";
    let waves = Waves::of_switch("", "0,0,2,3 1000,0,2,3", flags);
    assert_eq!(waves.names().len(), 7, "{:?}", waves.names());
    assert_eq!(waves.changes("switch.in0.vc0.fifo.count"), "500:000 1001:001");
    assert_eq!(waves.0.time_table(), [500, 1001, 1002]);
}

#[test]
fn any_name_gives_a_sound_file() {
    let scratch = Scratch::new();
    let nodes = "topology = 'custom'
        nodes = [{ name = 'a.b $end', terminals = 1 }, { name = 'terminal0', terminals = 1 }]
        links = [{ between = ['a.b $end', 'terminal0'] }]";
    let netlist = SWITCH.split("topology").next().unwrap().to_owned() + nodes;
    let (netlist, trace) = (scratch.write("n.toml", &netlist), scratch.trace("0,0,1,1"));
    let flags = "--waves-path a.b?$end.in0 --waves-path terminal0";
    let names = Waves::of(&scratch, &format!("run {netlist} --trace {trace} {flags}")).names();
    for name in ["a_b__end.in0.flit", "terminal0.in1.flit", "terminal0_2.in.received"] {
        assert!(names.iter().any(|it| it == name), "{name} is not in {names:?}");
    }
}

#[test]
fn results_are_the_same_with_waveforms() {
    let scratch = Scratch::new();
    let ring = set("network={topology='torus',dims=[6],routing='shortest-path'}");
    let circle: String = (0..6).map(|it| format!("90,{it},{},400 ", (it + 2) % 6)).collect();
    let deadlock = scratch.trace(&format!("0,0,1,1 {circle}"));
    for (line, status) in [
        (format!("run {MESH} {SMALL}"), 0),
        (format!("run {MESH} {SMALL} --set traffic.load=0.002"), 0),
        (format!("run {CROSSBAR} {ring} --trace {deadlock}"), 1),
    ] {
        let plain = flitwise(&format!("{line} --json"));
        let watched = flitwise(&format!("{line} --json --waves {}", scratch.path("w.vcd")));
        assert_eq!((plain.status, watched.status), (status, status), "{line}");
        assert_eq!(plain.stdout, watched.stdout, "{line}");
    }
}

#[test]
fn a_refusal_says_what_to_do_and_loses_no_file() {
    let scratch = Scratch::new();
    let (trace, old) = (scratch.trace("0,0,1,1"), scratch.write("old.vcd", "kept"));
    let new = scratch.path("new");
    for (flags, expected) in [
        (format!("--waves {trace}"), "would overwrite the input"),
        (format!("--waves {new} --record {}", scratch.path("./new")), "two outputs"),
        (format!("--waves {new}/w.vcd"), "create its folder"),
        (format!("--waves {old} --waves-path s9_9"), "no switch or terminal is named `s9_9`"),
        (format!("--waves {old} --waves-path s1_1.crosbar"), "did you mean `crossbar`?"),
        (format!("--waves {old} --set switch.router.input_buffer.depth=1e6"), "--waves-path"),
        ("--waves-cycles 1:2".into(), "--waves <FILE>"),
    ] {
        let message = refusal(&format!("run {MESH} {SMALL} --trace {trace} {flags}"));
        assert!(message.contains(expected), "{flags}: {message}");
    }
    assert_eq!(scratch.read("old.vcd"), "kept");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_range_that_the_run_never_reaches_is_noted() {
    let scratch = Scratch::new();
    let file = scratch.path("w.vcd");
    let outcome = flitwise(&format!("run {MESH} {SMALL} --waves {file} --waves-cycles 9000:"));
    assert_eq!(outcome.status, 0);
    assert!(outcome.stderr.contains("before cycle 9000"), "{}", outcome.stderr);
}
