//! What holds for every kind of allocator, and the means to test one.

use std::collections::BTreeSet;

use super::*;
use crate::base::random::{Purpose, Stream};
use crate::component::arbiter;

const SIZE: Size = Size { inputs: 5, choices: 3, outputs: 4, overlapping: true };

fn designs() -> impl Iterator<Item = AllocatorDesign> {
    let with = |kind| {
        arbiter::KINDS.map(|arbiter| AllocatorDesign {
            arbiter,
            iterations: 2,
            ..AllocatorDesign::new(kind)
        })
    };
    KINDS.into_iter().flat_map(with)
}

pub fn oldest_first() -> ArbiterKind {
    arbiter::KINDS.into_iter().find(|kind| kind.name == "oldest-first").unwrap()
}

fn request(input: u16, choice: u16, output: u16, queue: u32) -> Request {
    Request { choice, queue, age: queue * 7 % 5, ..Request::new(input.into(), output) }
}

fn random_requests(random: &mut Stream) -> Vec<Request> {
    let draw = |queue: u16| {
        let (input, choice, output) = (queue / 4, queue % 4, random.below(9) as u16);
        (choice < 3 && output < 4).then(|| request(input, choice, output, queue.into()))
    };
    (0..20).filter_map(draw).collect()
}

/// One cycle of an allocator. Gives the grants in the order of their inputs.
pub fn cycle(allocator: &mut dyn Allocator, wires: &mut Matching, all: &[Request]) -> Vec<Request> {
    wires.begin();
    wires.requests.extend(all);
    if !all.is_empty() {
        allocator.allocate(wires);
        allocator.commit(wires);
    }
    let mut grants = wires.grants().to_vec();
    grants.sort_by_key(|grant| grant.input);
    grants
}

/// The (input, output) pairs granted in each of some cycles, when a choice is an output.
pub fn grants<const CYCLES: usize>(
    design: AllocatorDesign,
    wanted: &[(u16, u16)],
) -> [Vec<(u16, u16)>; CYCLES] {
    let ports = wanted.iter().map(|pair| u32::from(pair.0.max(pair.1)) + 1).max().unwrap();
    let size = Size { inputs: ports, choices: ports, outputs: ports, overlapping: false };
    let mut allocator = design.build(&[Block { size, seed: 0 }]);
    let request = |(queue, &(input, output))| request(input, output, output, queue);
    let requests: Vec<_> = (0..).zip(wanted).map(request).collect();
    [(); CYCLES].map(|()| {
        let grants = cycle(&mut *allocator, &mut Matching::default(), &requests);
        grants.iter().map(|grant| (grant.input, grant.output)).collect()
    })
}

#[test]
fn wavefronts_and_many_iterations_leave_no_pair_out_and_nothing_beats_the_maximum() {
    let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
    let kinds = [
        iterative::ISLIP,
        iterative::PIM,
        wavefront::WAVEFRONT,
        maximum::MAXIMUM,
        maximum::STEPPING,
    ];
    let mut allocators = kinds.map(|kind| {
        AllocatorDesign { iterations: 4, ..AllocatorDesign::new(kind) }
            .build(&[Block { size: SIZE, seed: 0 }])
    });
    /// The largest matching, by trying every one.
    fn most(requests: &[Request]) -> usize {
        let Some((first, rest)) = requests.split_first() else { return 0 };
        let apart = |it: &&Request| it.input != first.input && it.output != first.output;
        most(rest).max(1 + most(&rest.iter().filter(apart).copied().collect::<Vec<_>>()))
    }
    for _ in 0..300 {
        let requests = random_requests(&mut random);
        let all = allocators.each_mut().map(|it| cycle(&mut **it, &mut wires, &requests));
        for (grants, asked) in all.iter().flat_map(|it| std::iter::repeat(it).zip(&requests)) {
            assert!(grants.iter().any(|it| it.input == asked.input || it.output == asked.output));
        }
        assert_eq!([all[3].len(), all[4].len()], [most(&requests); 2]);
    }
}

#[test]
fn every_kind_gives_a_matching_of_what_was_asked_and_never_nothing() {
    let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
    for design in designs() {
        let mut allocator = design.build(&[Block { size: SIZE, seed: 0 }]);
        for _ in 0..200 {
            let requests = random_requests(&mut random);
            let grants = cycle(&mut *allocator, &mut wires, &requests);
            let distinct = |side: fn(&Request) -> u16| {
                grants.iter().map(side).collect::<BTreeSet<_>>().len() == grants.len()
            };
            assert!(distinct(|grant| grant.input) && distinct(|grant| grant.output));
            assert!(grants.iter().all(|grant| requests.contains(grant)));
            assert_eq!(grants.is_empty(), requests.is_empty());
        }
    }
}

#[test]
fn a_head_gets_the_same_vc_whether_or_not_it_is_picked_early() {
    const VCS: u16 = 3;
    let size =
        Size { inputs: 5, choices: VCS.into(), outputs: 4 * u32::from(VCS), overlapping: false };
    let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
    for (design, spans_outputs) in itertools::iproduct!(designs(), [false, true]) {
        let design = AllocatorDesign { spans_outputs, ..design };
        let [mut early, mut late] = [(); 2].map(|()| design.build(&[Block { size, seed: 0 }]));
        for _ in 0..50 {
            let (mut heads, mut all) = (Matching::default(), Vec::new());
            for input in 0..5 {
                let (port, choices) = (random.below(4) as u16, random.below(1 << VCS).into());
                let first = Request { output: port * VCS, ..request(input, 0, port, input.into()) };
                heads.request_any(first, choices);
                let each = |it| Request { choice: it, output: first.output + it, ..first };
                all.extend(crate::base::mask::ones(choices).map(|it| each(it as u16)));
            }
            early.expand(&mut heads);
            let picked = cycle(&mut *early, &mut wires, &heads.requests);
            assert_eq!(picked, cycle(&mut *late, &mut wires, &all), "{design:?}");
        }
    }
}
