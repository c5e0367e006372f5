//! Each format, damaged at random, gets an answer or a refusal.

use std::fs;

use itertools::Itertools;

use super::{Dice, SHORT, fuzz, mutation, orderly};
use crate::chakra::writer::{self, Node};
use crate::support::*;

/// Damages `file`, and gives it to one of `commands`. Each of them accepts the undamaged file.
fn damage(file: &str, sound: &[u8], commands: &[&str], change: impl Fn(&mut Dice) -> Vec<u8>) {
    let scratch = Scratch::new();
    scratch.text("examples hw traces");
    scratch.write("net.txt", ANYNET);
    scratch
        .write("anynet.cfg", "topology = anynet; network_file = net.txt; routing_function = min;");
    fs::write(scratch.path(file), sound).unwrap();
    commands.iter().for_each(|line| _ = scratch.text(line));
    fuzz(0..100, |dice| {
        let damaged = change(dice);
        fs::write(scratch.path(file), &damaged).unwrap();
        let command: &str = dice.pick::<&str>(commands);
        if command.starts_with("run") && command.contains("--trace") && is_long(&scratch, file) {
            return Ok(true);
        }
        let outcome = orderly(&scratch, command);
        let shown =
            |failure| format!("{failure}\n{file}: {:.900}", damaged.escape_ascii().to_string());
        outcome.map(|it| it.status < 2).map_err(shown)
    });
}

/// A sound trace of gigabytes rightly takes long to replay.
fn is_long(scratch: &Scratch, trace: &str) -> bool {
    let info = orderly(scratch, &format!("trace info {trace} --json"));
    info.is_ok_and(|it| it.status == 0 && number(&it.json(), "bytes") > 1e7)
}

fn damage_text(file: &str, sound: &str, words: &str, commands: &[&str]) {
    damage(file, sound.as_bytes(), commands, |dice| {
        mutation::of_text(dice, sound.as_bytes(), words)
    });
}

const TRACE_COMMANDS: [&str; 4] = [
    "run hw/crossbar16.toml --trace trace",
    "trace info trace",
    "trace convert trace out.csv --window 0:900 --speed 0.5",
    "run hw/crossbar16.toml --trace trace --fold --ignore-dependencies",
];

#[test]
fn netlists() {
    let scratch = Scratch::new();
    scratch.text("examples hw");
    let netlists = example_netlists();
    let words = text("schema")
        .split('"')
        .skip(1)
        .step_by(2)
        .filter(|it| !it.contains(' '))
        .unique()
        .join(" ");
    fuzz(0..200, |dice| {
        let path = dice.pick(&netlists);
        let text = fs::read_to_string(path).unwrap();
        let text = text.lines().filter(|line| !line.starts_with('#')).join("\n");
        let damaged = mutation::of_text(dice, text.as_bytes(), &words);
        fs::write(scratch.path(path), &damaged).unwrap();
        let outcome = orderly(&scratch, &format!("{} {path}", dice.pick(&["check", "cost"])));
        let shown = |failure| format!("{failure}\n{:.900}", damaged.escape_ascii().to_string());
        outcome.map(|it| it.status < 2).map_err(shown)
    });
}

#[test]
fn native_traces() {
    let sound = "id,cycle,source,destination,bytes,after\nask,0,0,15,8,\nanswer,3,15,0,64,ask 7\n\
                 7,500,9,9,0,\n# a comment\n,2,\"3\",all,1.0e1,answer\n";
    damage_text("trace", sound, "all group Total ask delivered #N/A sep=;", &TRACE_COMMANDS);
}

#[test]
fn flow_lists() {
    let sound =
        "source;destination;rate;bytes;start;stop\n0;15;0,05;64;0;200\n7;all;0,002;150;50;\n";
    let weighted =
        format!("run {CROSSBAR} {SHORT} --set traffic={{pattern='flows',file='trace',load=0.1}}");
    damage_text("trace", sound, "all cycle rate stop", &[TRACE_COMMANDS[2]]);
    damage_text(
        "trace",
        "source,destination,rate,bytes\n0,15,0.05,64\n7,all,0.002,150\n",
        "all stop",
        &[&weighted],
    );
}

#[test]
fn matrices() {
    let weighted = format!(
        "run {CROSSBAR} {SHORT} {}",
        set("network.ports=3 traffic.pattern=matrix traffic.file=trace")
    );
    let sound = ",a,b,c\na,0,512,\nb,64,0,8\nc,1,2,0\n";
    damage_text(
        "trace",
        sound,
        "Total source x",
        &[TRACE_COMMANDS[0], TRACE_COMMANDS[1], &weighted],
    );
}

#[test]
fn connections() {
    let line = "permute hw/topologies/omega.toml --connections pairs --schedule";
    damage_text("pairs", "source,destination\n0,1\n2,1\n3,7\n", "all cycle", &[line]);
}

#[test]
fn tenstorrent_traces() {
    let sound = r#"[{"zone": "KERNEL", "sx": 1, "sy": 1, "timestamp": 5000},
{"type": "READ", "sx": 1, "sy": 1, "dx": 0, "dy": 3, "num_bytes": 128, "timestamp": 5190},
{"type": "WRITE_", "sx": 2, "sy": 1, "dx": 3, "dy": 2, "num_bytes": 64, "timestamp": 5040}]"#;
    let commands =
        ["run hw/mesh8x8.toml --trace trace --fold", TRACE_COMMANDS[1], TRACE_COMMANDS[2]];
    damage_text("trace", sound, "null true WRITE src_device_id", &commands);
}

#[test]
fn goal_schedules() {
    let sound = "num_ranks 3 /* two work */\nrank 0 {\na: calc 20 cpu 1\nb: send 64b to 2 tag 7 nic 0\n\
                 b requires a\nrecv 8b from -1 tag -1\n}\nrank 2 {\nc irequires d // below\n\
                 d: recv 64b from 0 tag 7\nc: send 8b to 0\n}\n";
    let commands = [TRACE_COMMANDS[0], TRACE_COMMANDS[1]];
    damage_text(
        "trace",
        sound,
        "rank num_ranks send recv calc requires cpu a b /* */ -1",
        &commands,
    );
}

#[test]
fn chakra_traces() {
    let rank = |rank: u64| {
        writer::file(&[
            Node::groups(0, r#"[{"pg_name": "1", "ranks": [0, 1], "group_size": 2}]"#),
            Node::compute(1, 1).named("matmul").on_cpu(),
            Node::collective(2, writer::ALL_REDUCE, 64).in_group("1").after(1),
            Node::send(3, 1 - rank, 8).controlled_by(2),
            Node::receive(4, 1 - rank, 8).after(2),
        ])
    };
    let archive = |first| writer::tar(&[("a.0.et", first), ("a.1.et", rank(1))]);
    let (sound, commands) = (archive(rank(0)), [TRACE_COMMANDS[0], TRACE_COMMANDS[1]]);
    damage("trace", &sound, &commands, |dice| archive(mutation::of_bytes(dice, &rank(0))));
    damage("trace", &sound, &commands, |dice| mutation::of_bytes(dice, &sound));
}

/// Each number in so many bytes, the lowest first.
fn packed(fields: &[(u64, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
}

#[test]
fn netraces() {
    let packet = |cycle, id, waiters: &[u32]| {
        let head = packed(&[(cycle, 8), (id, 4), (0, 4), (1, 1), (id, 1), (15, 1), (0, 1)]);
        let list = waiters.iter().flat_map(|it| it.to_le_bytes());
        head.into_iter().chain([waiters.len() as u8]).chain(list).collect_vec()
    };
    let first = [packet(0, 0, &[1, 3]), packet(4, 1, &[2])].concat();
    let sound = [
        [&b"UTJH"[..], &1f32.to_le_bytes(), &[0; 30]].concat(),
        packed(&[(16, 2), (20, 8), (4, 8), (1, 4), (2, 4), (0, 8), (0, 1)]),
        packed(&[(0, 8), (10, 8), (2, 8), (first.len() as u64, 8), (10, 8), (2, 8)]),
        first,
        packet(11, 2, &[]),
        packet(12, 3, &[]),
    ]
    .concat();
    let commands =
        [&TRACE_COMMANDS[..], &["run hw/crossbar16.toml --trace trace --regions 1"]].concat();
    damage("trace", &sound, &commands, |dice| mutation::of_bytes(dice, &sound));
}

#[test]
fn captures() {
    let frame = |from: u8, to: u8| {
        let ethernet = [2, 0, 0, 0, 0, to, 2, 0, 0, 0, 0, from, 8, 0];
        [
            &ethernet[..],
            &[0x45, 0, 0, 86, 0, 0, 0, 0, 64, 17, 0, 0, 10, 0, 0, from, 10, 0, 0, to, 0, 0],
        ]
        .concat()
    };
    let block = |kind, body: Vec<u8>| {
        let length = body.len() as u64 + 12;
        [packed(&[(kind, 4), (length, 4)]), body, packed(&[(length, 4)])].concat()
    };
    let lengths = packed(&[(36, 4), (100, 4)]);
    let mut old = packed(&[(0xa1b2_c3d4, 4), (2, 2), (4, 2), (0, 8), (0xffff, 4), (1, 4)]);
    let mut new = [
        block(0x0a0d_0d0a, packed(&[(0x1a2b_3c4d, 4), (1, 4), (u64::MAX, 8)])),
        block(1, packed(&[(1, 8), (9, 2), (1, 2), (9, 4), (14, 2), (8, 2), (5, 8), (0, 4)])),
    ]
    .concat();
    for (time, frame) in [(7, frame(1, 2)), (5, frame(2, 3))] {
        old.extend([packed(&[(9, 4), (time, 4)]), lengths.clone(), frame.clone()].concat());
        new.extend(block(6, [packed(&[(0, 8), (time, 4)]), lengths.clone(), frame].concat()));
    }
    let commands = [TRACE_COMMANDS[1], TRACE_COMMANDS[2], "trace info trace --stations ip"];
    for sound in [old, new] {
        damage("trace", &sound, &commands, |dice| mutation::of_bytes(dice, &sound));
    }
}

#[test]
fn booksim_configs() {
    let sound = "topology = mesh; k = 2; n = 2; c = 1;\nrouting_function = dor; // a comment\n\
                 num_vcs = 4; vc_buf_size = 4;\nvc_allocator = islip; sw_allocator = islip; alloc_iters = 1;\n\
                 routing_delay = 0; credit_delay = 1; input_speedup = 1; internal_speedup = 1.0;\n\
                 classes = 2; traffic = {uniform,hotspot({1,2},{3,1})};\n\
                 packet_size = {{1,2},{3}}; packet_size_rate = {{1,1},{1}};\n\
                 injection_process = {bernoulli,on_off(0.5,0.5,-1)};\ninjection_rate = 0.02;\n\
                 sim_type = latency; sample_period = 50; warmup_periods = 1; max_samples = 3; seed = 1;\n";
    let words = "torus cmesh fly fattree flatfly dragonflynew qtree tree4 anynet nca dest_tag min \
                 valiant romm min_adapt xy_yx ran_min ugal bitcomp transpose tornado randperm \
                 batch throughput wavefront pim use_read_write subnets speculative x y xr yr \
                 batch_size max_outstanding_requests output_delay st_final_delay priority";
    damage_text("my.cfg", sound, words, &["import my.cfg"]);
}

const ANYNET: &str =
    "router 0 node 0 node 1 router 1 5\nrouter 1 node 2 2 router 2\nnode 3 router 2\n";

#[test]
fn anynet_files() {
    let run = "booksim anynet.cfg sample_period=20 max_samples=2 warmup_periods=1";
    damage_text("net.txt", ANYNET, "router node", &["import anynet.cfg", run]);
}

#[test]
fn routing_tables() {
    let sound = "[s0]\n1 = \"s1\"\nrest = { to = \"s1\", channels = [0, 1] }\n\
                 [s1]\n0 = \"s0\"\n2 = { to = \"s2\" }\n[s2]\nrest = 1\n";
    let netlist = format!(
        "{MESH} {SHORT} {}",
        set("network={topology='mesh',dims=[3]} routing.table.file=routes")
    );
    let commands = ["check", "run", "cost"].map(|command| format!("{command} {netlist}"));
    damage_text(
        "routes",
        sound,
        "s0 s1 s2 s3 output rest file",
        &commands.each_ref().map(|it| &**it),
    );
}

#[test]
fn edge_lists() {
    let netlist = "hw/topologies/edge-list.toml";
    let commands = [format!("run {netlist} {SHORT}"), format!("inspect {netlist}")];
    let sound = "from,to,cycles\na,b,1\nb,c,2\nc,a,1\n\"c\",4,3\n";
    let words = "source target width count weight a graph -> --";
    damage_text("hw/topologies/petersen.csv", sound, words, &commands.each_ref().map(|it| &**it));
}

#[test]
fn sweep_files() {
    let sound = r#"version = 1
title = "A study"
set = ["network.ports=2", "run.warmup=0"]
vary = ["traffic.load=0.1:0.3:0.2", ["run.seed=1,2", "link.width=8:16:x2"]]
seeds = 1
metrics = ["latency.mean"]
[[netlist]]
name = "one"
file = "hw/crossbar16.toml"
set = ["link.cycles=2"]
"#;
    let words = "max_seeds confidence resolution load_key trace netlists saturation cost bill";
    let line = "sweep study.toml --out out --threads 1 --set run.warmup=0 --set run.cycles=20";
    damage_text("study.toml", sound, words, &[line]);
}
