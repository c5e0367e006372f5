//! A command replaces only its own unchanged output, and leaves none that is stale.

use std::fs;
use std::path::Path;

use crate::support::*;

const SHORT: &str = "--set network.dims=[2,2] --set run.warmup=0 --set run.cycles=200";

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.text(&format!("examples {MESH} hw/kinds/bus.toml hw/booksim/mesh.cfg"));
    fs::create_dir(scratch.path("out")).unwrap();
    scratch
}

/// The files of a folder, without its points.
fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    let root = scratch.path(folder);
    let files = files_in(Path::new(&root)).into_iter();
    let names = files.map(|file| file.strip_prefix(&root).unwrap().display().to_string());
    names.filter(|name| !name.starts_with("points")).collect()
}

#[test]
fn a_file_that_the_user_made_or_edited_is_replaced_only_by_force() {
    let sweep = format!("sweep {MESH} {SHORT} --vary traffic.load=0.1,0.2 --out out");
    let compare = format!("compare {MESH} {MESH} {SHORT} --seeds 1 --out out");
    let change = "--set link.width=24";
    for (line, change, file) in [
        (&format!("rtl {MESH} {SHORT} --out out"), change, "flitwise_network.sv"),
        (&"import hw/booksim/mesh.cfg --out out/net.toml".into(), "k=3", "net.toml"),
        (&sweep, change, "results.csv"),
        (&sweep, change, "plan.toml"),
        (&format!("{sweep} --save out/saved.toml"), change, "saved.toml"),
        (&compare, change, "report.html"),
        (&compare, change, "report-latency.svg"),
    ] {
        let (scratch, file) = (folder(), format!("out/{file}"));
        let assert_survives = |text: &str| {
            scratch.write(&file, text);
            let Outcome { status, stderr, .. } = outcome(&mut scratch.command(line));
            assert!(
                status == 2 && stderr.contains(&file) && stderr.contains("--force"),
                "{line}\n{stderr}"
            );
            assert_eq!(scratch.read(&file), text);
            scratch.text(&format!("{line} --force"));
        };
        assert_survives("mine");
        let first = scratch.read(&file);
        scratch.text(&format!("{line} {change}"));
        assert_ne!(scratch.read(&file), first, "{line}");
        assert_survives(&format!("{first}\n"));
        assert_eq!(scratch.read(&file), first);
    }
}

#[test]
fn no_stale_plot_or_cell_is_left_and_no_other_file_is_removed() {
    let sweep = format!("sweep {MESH} {SHORT}");
    let rtl = format!("rtl {MESH} {SHORT}");
    for (earlier, later) in [
        (format!("{sweep} --vary link.width=16,32"), sweep.clone()),
        (format!("compare {MESH} {MESH} {SHORT} --seeds 1"), sweep),
        ("rtl hw/kinds/bus.toml".into(), rtl),
    ] {
        let scratch = folder();
        scratch.text(&format!("{earlier} --out out"));
        scratch.text(&format!("{later} --out fresh"));
        ["out", "fresh"]
            .iter()
            .for_each(|it| _ = scratch.write(&format!("{it}/report-mine.svg"), ""));
        let fresh = names(&scratch, "fresh");
        assert!(names(&scratch, "out").iter().any(|name| !fresh.contains(name)), "{earlier}");
        scratch.text(&format!("{later} --out out"));
        assert_eq!(names(&scratch, "out"), fresh);
    }
}

#[test]
fn a_sweep_without_a_manifest_goes_on_and_loses_nothing() {
    let scratch = folder();
    scratch.text(&format!("sweep {MESH} {SHORT} --vary traffic.load=0.1,0.2 --out out"));
    fs::remove_file(scratch.path("out/.study.flitwise")).unwrap();
    let results = scratch.read("out/results.csv");
    scratch.write("out/results.csv", "edited");
    scratch.write("out/report-stale.svg", "plot");
    scratch.text("sweep out/plan.toml --out out");
    assert_eq!(scratch.read("out/results.csv"), results);
    assert!(!fs::exists(scratch.path("out/report-stale.svg")).unwrap());
    let kept =
        ["results.csv", "report-stale.svg"].map(|it| scratch.read(&format!("out/earlier-1/{it}")));
    assert_eq!(kept, ["edited", "plot"]);
}
