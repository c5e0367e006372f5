//! The progress bar.

use std::ops::ControlFlow;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print::tell;
use crate::base::{interrupt, invocation};
use crate::sim::Progress;

/// A run that ends sooner than this shows no bar.
const DELAY: Duration = Duration::from_millis(500);

/// Draws a bar if standard error is a terminal, and asks the run to stop after Ctrl-C or SIGTERM.
pub fn reporter() -> impl FnMut(Progress) -> ControlFlow<()> {
    let started = Instant::now();
    let mut bar = None;
    move |Progress { phase, done, total }| {
        if started.elapsed() > DELAY {
            let bar = bar.get_or_insert_with(new_bar);
            if bar.message() != phase {
                bar.set_message(phase);
                bar.reset_eta();
            }
            bar.set_length(total);
            bar.set_position(done);
        }
        if interrupt::heed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// A bar for many runs.
pub fn counter(phase: &'static str, total: usize) -> ProgressBar {
    let bar = new_bar().with_message(phase);
    bar.set_length(total as u64);
    bar
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {percent:>3}% {eta:>4} left");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    if invocation::is_captured() {
        narrate(&bar);
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// Writes a line now and then for as long as the bar lives, from which a binding draws its own.
fn narrate(bar: &ProgressBar) {
    let bar = bar.downgrade();
    let line = move || {
        let bar = bar.upgrade()?;
        Some(format!("progress: {} {} {}", bar.position(), bar.length()?, bar.message()))
    };
    // Without the thread there is only no progress to see.
    _ = thread::Builder::new().spawn(move || {
        thread::sleep(DELAY);
        while let Some(line) = line() {
            tell(line);
            thread::sleep(DELAY);
        }
    });
}
