//! How many threads a run takes.

use std::num::NonZeroUsize;

use crate::netlist::Design;

/// Unasked, a thread is given no fewer switches than this.
const SWITCHES_FOR_A_THREAD: u32 = 1024;
/// A larger network is quicker as a region, even on one thread.
const SWITCHES_IN_CACHE: u32 = 1024;
const MAX_REGIONS: usize = 256;

/// What keeps a run on one thread, if anything does.
pub fn obstacle(design: &Design, is_watched: bool) -> Option<&'static str> {
    let obstacles = [
        (is_watched, "a run that is watched"),
        (design.computes(), "a network whose switches copy, combine or reduce"),
    ];
    obstacles.into_iter().find(|it| it.0).map(|it| it.1)
}

/// Into how many regions the network is cut, unless it stays whole.
pub(super) fn regions(
    design: &Design,
    is_watched: bool,
    asked: Option<NonZeroUsize>,
) -> Option<u32> {
    let switches = design.graph.switches();
    let worthwhile = (switches / SWITCHES_FOR_A_THREAD) as usize;
    let threads = match asked {
        _ if obstacle(design, is_watched).is_some() => return None,
        Some(threads) => threads.get(),
        None if worthwhile < 2 => 1,
        None => std::thread::available_parallelism().map_or(1, usize::from).min(worthwhile),
    };
    (threads > 1 || switches > SWITCHES_IN_CACHE).then_some(threads.min(MAX_REGIONS) as u32)
}
