//! The HTML report and its plots.

use std::fs;

use crate::support::*;

const SHORT: &str = "--set run.warmup=100 --set run.cycles=400";

/// The plots beside a page, each of which must also be in it.
fn plots(scratch: &Scratch, folder: &str, stem: &str) -> Vec<String> {
    let page = scratch.read(&format!("{folder}/{stem}.html"));
    let files = fs::read_dir(scratch.path(folder)).unwrap();
    let files = files.map(|it| it.unwrap().file_name().into_string().unwrap());
    let plot = |file: String| {
        let name = file.strip_prefix(&format!("{stem}-"))?.strip_suffix(".svg")?;
        assert!(page.contains(&scratch.read(&format!("{folder}/{file}"))), "{file}");
        Some(name.to_string())
    };
    let mut names: Vec<_> = files.filter_map(plot).collect();
    names.sort();
    assert_eq!(page.matches("<svg").count(), names.len());
    for outside in ["<script", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(outside), "{outside}");
    }
    names
}

#[test]
fn a_runs_page_opens_with_its_result_and_changes_nothing_else() {
    let scratch = Scratch::new();
    let line = format!("run {MESH} {SHORT}");
    let with_page = format!("{line} --report {}", scratch.path("run.html"));
    let results = json(&with_page);
    assert_eq!(results, json(&line));
    assert_eq!(
        plots(&scratch, ".", "run").join(" "),
        "area latency latency-over-time latency-parts links-1 percentiles power throughput throughput-over-time"
    );
    let page = scratch.read("run.html");
    let answer = format!("a message takes {:.2}", number(&results, "latency.mean"));
    assert!(page.find(&answer).unwrap() < page.find("<h2>").unwrap());
    let version = format!("flitwise {} with seed 1.", env!("CARGO_PKG_VERSION"));
    for recorded in
        [&version, "run.cycles=400", "dims = [8, 8]", "virtual_channels = 4", "analytic bound"]
    {
        assert!(page.contains(recorded), "{recorded}");
    }
    json(&with_page);
    assert_eq!(page, scratch.read("run.html"));
}

#[test]
fn the_links_that_a_message_takes_are_the_only_ones_coloured() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,3,160");
    text(&format!("run {MESH} --trace {trace} --report {}", scratch.path("run.html")));
    let map = scratch.read("run-links-1.svg");
    let links = map.lines().filter(|line| line.starts_with("<polyline"));
    let (idle, busy): (Vec<_>, Vec<_>) = links.partition(|line| line.contains("#FEE825"));
    assert_eq!((idle.len(), busy.len()), (221, 3));
}

#[test]
fn every_family_of_networks_is_drawn() {
    let scratch = Scratch::new();
    for file in fs::read_dir("hw/topologies").unwrap().map(|it| it.unwrap().path()) {
        if file.extension().is_some_and(|it| it == "toml") {
            let brief = "--set run.warmup=0 --set run.cycles=20";
            text(&format!("run {} {brief} --report {}", file.display(), scratch.path("run.html")));
            let map = scratch.read("run-links-1.svg");
            let points = map.split("points=\"").skip(1).map(|it| it.split('"').next().unwrap());
            let places: Vec<i32> = points
                .flat_map(|it| it.trim().split([',', ' ']))
                .map(|it| it.parse().unwrap())
                .collect();
            assert!(
                !places.is_empty() && places.iter().all(|it| (0..810).contains(it)),
                "{file:?}"
            );
        }
    }
}

#[test]
fn names_from_a_netlist_stay_text() {
    let scratch = Scratch::new();
    let netlist = fs::read_to_string(CROSSBAR).unwrap() + "# </pre><b>\n";
    let [a, b] = ["=<b>&amp;.toml", "plain.toml"].map(|name| scratch.write(name, &netlist));
    text(&format!(
        "compare {a} {b} {SHORT} --weight latency=1,area=1 --out {}",
        scratch.path("out")
    ));
    assert_eq!(
        plots(&scratch, "out", "report").join(" "),
        "area cost latency latency-parts links-1 links-2 power throughput weight-area_mm2 weight-latency"
    );
    let page = scratch.read("out/report.html");
    assert!(!page.contains("<b>") && page.contains("=&lt;b&gt;&amp;amp; and plain are equal"));
    assert!(scratch.read("out/results.csv").contains("\n'=<b>&amp;,compared,"));
}

#[test]
fn a_page_replaces_no_input_and_needs_its_folder() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,1,16");
    let refused = |more: String| refusal(&format!("run {MESH} --trace {trace} --report {more}"));
    assert!(refused(trace.clone()).contains("would overwrite the input"));
    assert!(refused(scratch.path("no/run.html")).contains("create its folder first"));
    let page = scratch.path("run.html");
    assert!(refused(format!("{page} --record {page}")).contains("two outputs"));
}

/// The page of a sweep of a small mesh, and the names of its plots.
fn swept(arguments: &str) -> (String, String) {
    let scratch = Scratch::new();
    let mesh =
        format!("{MESH} --set network.dims=[3,3] --set run.warmup=200 --set run.cycles=1500");
    text(&format!("sweep {mesh} {arguments} --out {}", scratch.path("out")));
    (scratch.read("out/report.html"), plots(&scratch, "out", "report").join(" "))
}

#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    let opening = page.split("<h2>").next().unwrap().split("<body>").nth(1).unwrap();
    phrases.iter().for_each(|it| assert!(page.contains(it), "no `{it}`; it opens with {opening}"));
}

const DEPTH: &str = "switch.router.input_buffer.depth";

#[test]
fn a_sweep_of_the_load_has_a_curve_for_each_other_value() {
    let (page, plots) = swept(&format!("--vary traffic.load=0.05,0.1,0.95 --vary {DEPTH}=1,0,8"));
    assert_eq!(plots, "area cost latency latency-parts links-1 power throughput");
    let found =
        ["differ in throughput by no more than noise", "At a load of 0.1, latency is lowest"];
    assert_says(&page, &found);
    assert_says(&page, &["Latency against load", "\ndepth 1\n", "depth=0 is invalid", "plan.toml"]);
}

#[test]
fn another_sweep_runs_along_what_it_varies() {
    let (page, _) = swept("--vary link.cycles=1,3 --vary traffic.message_flits=1,2,4,8");
    assert_says(
        &page,
        &["Latency against message_flits", "lowest with link.cycles 1 at message_flits 1 to 8."],
    );
    let (page, _) = swept("--vary network.dims=[2,2],[3,3],[4,4] --metric bill.wires,latency.p99");
    assert_says(
        &page,
        &["Wires against terminals", "latency.p99 (cycles)", "lowest with dims [2,2]"],
    );
    let (page, _) = swept("--set traffic.load=saturating --vary link.width=32,64");
    assert_says(&page, &["highest with width 64: ", "bytes/cycle per terminal"]);
    assert!(!page.contains("Latency against"));
}

#[test]
fn many_lines_make_panels_and_one_case_still_makes_a_page() {
    let axes =
        format!("--vary link.cycles=1,2,3 --vary {DEPTH}=2,3,4 --vary traffic.load=0.1,0.2,0.3");
    let (page, plots) = swept(&format!("{axes} --set run.cycles=50"));
    assert!(
        plots.contains("latency-panel-3") && page.contains("Latency against load, link.cycles 3")
    );
    assert_says(&swept("").0, &["The latency of mesh8x8 is "]);
}

#[test]
fn one_key_stands_for_those_that_move_in_step_with_it() {
    let with = format!("--with {DEPTH}=8,4,2 --with interface.link_cycles=1,2,3");
    let (page, _) =
        swept(&format!("--vary link.cycles=1,2,3 {with} --vary traffic.message_flits=1,2"));
    assert_says(
        &page,
        &[
            "lowest with message_flits 1 at link.cycles 1 to 3.",
            "lowest with (link.cycles 1, message_flits 1): ",
            "Each value of link.cycles comes with its own depth and link_cycles.",
        ],
    );
    let mut plots = page.split("<svg").skip(1).map(|it| it.split("</svg>").next().unwrap());
    assert!(plots.all(|it| !it.contains("depth") && !it.contains("link_cycles")));
}

#[test]
fn keys_that_end_alike_and_always_agree_are_one_column() {
    let allocators = ["vc_allocator", "switch_allocator"]
        .map(|it| format!("switch.router.{it}.arbiter=matrix,round-robin"));
    let (page, _) = swept(&format!("--vary {} --with {}", allocators[0], allocators[1]));
    assert_says(&page, &["<th>arbiter (2 keys)</th><th>seeds</th>", "\narbiter matrix\n"]);
}

/// The left, top, right and bottom of each rectangle of a map that has an attribute.
fn rectangles(map: &str, attribute: &str) -> Vec<[i32; 4]> {
    let corners = |line: &str| {
        let value =
            |name| line.split(&format!(" {name}=\"")).nth(1)?.split('"').next()?.parse().ok();
        let [x, y, width, height]: [i32; 4] =
            ["x", "y", "width", "height"].map(|it| value(it).unwrap());
        [x, y, x + width, y + height]
    };
    map.lines()
        .filter(|it| it.starts_with("<rect") && it.contains(attribute))
        .map(corners)
        .collect()
}

#[test]
fn a_hierarchical_network_is_drawn_as_its_named_parts() {
    let scratch = Scratch::new();
    let names = ["north", "east", "south", "<west>"];
    let nodes = names.map(|it| format!("{{name='{it}',network='die'}}")).join(",");
    let links = names.map(|it| format!("{{between=['{it}.s1_1','hub']}}")).join(",");
    let keys = set(&format!(
        "subnetwork.die={{topology='mesh',dims=[3,3]}} network={{topology='custom',nodes=[{nodes},{{name='hub'}}],links=[{links}]}}"
    ));
    text(&format!("run {MESH} {SHORT} {keys} --report {}", scratch.path("run.html")));
    let map = scratch.read("run-links-1.svg");
    for name in ["north", "east", "south", "&lt;west&gt;", "hub"] {
        assert!(map.contains(&format!("\n{name}\n")), "{name}");
    }
    let outlines = rectangles(&map, "stroke=\"#7A828C\"");
    let (frames, switches) = outlines.split_at(4);
    let holds = |outer: &[i32; 4], inner: &[i32; 4]| {
        (0..2).all(|it| outer[it] < inner[it] && inner[it + 2] < outer[it + 2])
    };
    assert_eq!(switches.len(), 37);
    for (place, switch) in switches.iter().enumerate() {
        let homes: Vec<_> = (0..4).filter(|&it| holds(&frames[it], switch)).collect();
        assert_eq!(homes, Vec::from_iter(Some(place / 9).filter(|&it| it < 4)));
    }
    // Each is a grid.
    for die in switches.chunks_exact(9) {
        assert!((0..9).all(|it| die[it][0] == die[it % 3][0] && die[it][1] == die[it / 3 * 3][1]));
    }
}
