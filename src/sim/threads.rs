//! How many threads a run takes.

use std::num::NonZeroUsize;

use super::engine::Layout;
use crate::netlist::Design;

/// Unasked, a thread is given no fewer switches than this.
const SWITCHES_FOR_A_THREAD: u32 = 1024;
const MAX_REGIONS: usize = 256;

/// What keeps a run on one thread, if anything does.
pub fn obstacle(design: &Design, is_watched: bool) -> Option<&'static str> {
    if is_watched {
        return Some("a run that is watched");
    }
    design.computes().then_some("a network whose switches copy, combine or reduce")
}

pub(super) fn layout(design: &Design, is_watched: bool, asked: Option<NonZeroUsize>) -> Layout {
    let switches = design.graph.switches();
    let worthwhile = (switches / SWITCHES_FOR_A_THREAD) as usize;
    let threads = match asked {
        _ if is_watched => return Layout::Apart,
        _ if obstacle(design, is_watched).is_some() => 1,
        Some(threads) => threads.get(),
        None if worthwhile < 2 => 1,
        None => std::thread::available_parallelism().map_or(1, usize::from).min(worthwhile),
    };
    match threads.min(MAX_REGIONS) as u32 {
        1 => Layout::Whole,
        regions => Layout::Split { regions },
    }
}
