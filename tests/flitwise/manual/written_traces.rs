//! The files of `traces/` that no run records. `UPDATE_TRACES=1` writes them anew.

use std::{env, fs};

pub const HALO: &str = "traces/halo.goal";
pub const READ_MISSES: &str = "traces/read-misses.csv";

fn halo() -> String {
    const SIDE: i32 = 4;
    const STEPS: i32 = 4;
    let mut text = String::from(
        "// A stencil on 4x4 ranks: four steps of halo exchange and computation. Each rank sends 64 bytes\n\
         // to each neighbour and computes its interior meanwhile; its border waits for their halos.\n\
         num_ranks 16\n",
    );
    for rank in 0..SIDE * SIDE {
        let (x, y) = (rank % SIDE, rank / SIDE);
        let neighbours =
            [("west", x - 1, y), ("east", x + 1, y), ("north", x, y - 1), ("south", x, y + 1)]
                .into_iter()
                .filter(|(_, x, y)| (0..SIDE).contains(x) && (0..SIDE).contains(y))
                .map(|(side, x, y)| (side, x + SIDE * y));
        text += &format!("\nrank {rank} {{\n");
        for step in 0..STEPS {
            let after_last_step = |label: &str| match step {
                0 => String::new(),
                _ => format!("{label}{step} requires border{}\n", step - 1),
            };
            text += &format!("interior{step}: calc 10\n{}", after_last_step("interior"));
            text += &format!("border{step}: calc 20\nborder{step} requires interior{step}\n");
            for (side, peer) in neighbours.clone() {
                text += &format!("to_{side}{step}: send 64b to {peer} tag {step}\n");
                text += &after_last_step(&format!("to_{side}"));
                text += &format!("from_{side}{step}: recv 64b from {peer} tag {step}\n");
                text += &format!("border{step} requires from_{side}{step}\n");
            }
        }
        text += "}\n";
    }
    text
}

fn read_misses() -> String {
    const CORES: u32 = 16;
    const MISSES: u32 = 8;
    let mut text = String::from(
        "# 16 cores each take eight read misses in turn, under a directory protocol. A miss goes to the\n\
         # line's home, which answers or, every other time, forwards it to the line's owner.\n\
         id,cycle,source,destination,bytes,after\n",
    );
    for miss in 0..MISSES {
        for core in 0..CORES {
            let id = |kind: &str| format!("{kind}-{core}-{miss}");
            let home = (core + 1 + (5 * miss + 3 * core) % (CORES - 1)) % CORES;
            let previous =
                miss.checked_sub(1).map_or(String::new(), |it| format!("data-{core}-{it}"));
            text += &format!("{},0,{core},{home},8,{previous}\n", id("read"));
            let (mut holder, mut asked) = (home, id("read"));
            if (core + miss) % 2 == 1 {
                let mut others = (1..CORES).map(|it| (home + 7 * it) % CORES);
                holder = others.find(|&it| it != core).unwrap();
                text += &format!("{},0,{home},{holder},8,{asked}\n", id("forward"));
                asked = id("forward");
            }
            text += &format!("{},0,{holder},{core},72,{asked}\n", id("data"));
        }
    }
    text
}

#[test]
fn each_is_what_its_generator_writes() {
    for (file, made) in [(HALO, halo()), (READ_MISSES, read_misses())] {
        if env::var_os("UPDATE_TRACES").is_some() {
            fs::write(file, &made).unwrap();
        }
        let kept = fs::read_to_string(file).unwrap();
        assert!(kept.lines().eq(made.lines()), "{file} is out of date; see traces/README.md");
    }
}
