use itertools::Itertools;

use super::*;
use crate::analysis::sampler;

fn mesh(assignments: &str) -> Design {
    crate::analysis::mesh(assignments).check().unwrap()
}

#[test]
fn the_closed_forms_are_what_following_every_route_gives() {
    let sizes = ["8,8", "5,4", "6", "6,3", "3,6", "6,2,3", "10,5", "2,2,2", "1,7", "3,3", "1"];
    let options = [
        "",
        "traffic.exclude_self=true",
        "link.cycles=3 interface.setup_cycles=2",
        "traffic.reply={message_flits=9}",
        "switch.router.input_buffer={virtual_channels=2,depth=1} interface.credits=1",
    ];
    let cases = itertools::iproduct!(sizes, ["mesh", "torus"], options, [1, 3]);
    for (dims, topology, option, each) in cases.filter(|it| it.0 != "1" || it.3 > 1) {
        let network =
            format!("network={{topology='{topology}',dims=[{dims}],concentration={each}}}");
        let design = mesh(&format!("{network} {option}"));
        if grid::may_lack_credits(&design) {
            continue;
        }
        let known = grid::closed_form(&design).unwrap();
        let found = traced(&design, &mut Budget(STEPS)).unwrap();
        let figures = |it: Ideal| [it.zero_load_latency.unwrap(), it.throughput_bound.unwrap()];
        for (known, found) in figures(known).into_iter().zip(figures(found)) {
            assert!((known / found - 1.0).abs() < 1e-7, "{network} {option}: {known}, {found}");
        }
    }
}

#[test]
fn the_possible_vias_are_those_that_sources_draw() {
    let routings = ["xy-yx", "valiant", "romm", "ugal"];
    let classes = ["", "routing.class_channels=[[0,1,2,3]]"];
    for (routing, topology, classes) in itertools::iproduct!(routings, ["mesh", "torus"], classes) {
        let network = format!("network={{topology='{topology}',dims=[5,4],routing='{routing}'}}");
        let (routing, mut stream) = (mesh(&format!("{network} {classes}")).routing, sampler(1));
        for (source, destination) in [(0, 19), (7, 7), (3, 11), (16, 1)] {
            let drawn = (0..8000).map(|_| routing.draw(source, destination, &mut stream)).counts();
            let possible = routing.possible_vias(source, destination);
            assert!(possible.iter().sorted().eq(drawn.keys().sorted()), "{network}");
            assert!(drawn.values().all(|count| (count * possible.len()).abs_diff(8000) < 2000));
        }
    }
}

#[test]
fn too_few_steps_give_no_figure_or_a_looser_bound() {
    assert_eq!(within(&mesh("traffic.pattern=tornado"), 900, "slow"), Ideal::left_out("slow"));
    let design = mesh("traffic.pattern=transpose network.routing=minimal-adaptive");
    let [hasty, whole] =
        [22_000, STEPS].map(|it| within(&design, it, "").throughput_bound.unwrap());
    assert!(whole < hasty && hasty <= 1.0, "{whole}, {hasty}");
}
