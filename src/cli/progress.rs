//! The progress bar, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Status;
use super::print::tell;
use crate::sim::Progress;

/// A run that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

static STARTED: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Draws a bar if standard error is a terminal, and asks the run to stop after Ctrl-C or SIGTERM.
/// A second one ends the program at once.
pub fn reporter() -> impl FnMut(Progress) -> ControlFlow<()> {
    // Without the handler Ctrl-C still ends the program, so a failure here need not stop the run.
    _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::Interrupted as i32);
        }
        if !STARTED.load(Ordering::Relaxed) {
            tell("note: stopping once the input has been read; interrupt again to stop at once");
        }
    });
    let started = Instant::now();
    let mut bar = None;
    move |Progress { phase, done, total }| {
        STARTED.store(true, Ordering::Relaxed);
        if started.elapsed() > PATIENCE {
            let bar = bar.get_or_insert_with(new_bar);
            if bar.message() != phase {
                bar.set_message(phase);
                bar.reset_eta();
            }
            bar.set_length(total);
            bar.set_position(done);
        }
        if INTERRUPTED.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// A bar for work that is saved as it goes, so that Ctrl-C may end the program at once.
pub fn counter(phase: &'static str, total: usize) -> ProgressBar {
    let bar = new_bar().with_message(phase);
    bar.set_length(total as u64);
    bar
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {percent:>3}% {eta:>4} left");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    bar.with_finish(ProgressFinish::AndClear)
}
