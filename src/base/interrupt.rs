//! Ctrl-C and SIGTERM end the program within a second, and leave nothing half done.
//!
//! No long computation has to look for them: a thread of its own removes the [`Leftover`]s and exits.

use std::cell::Cell;
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use slab::Slab;

const POLL: Duration = Duration::from_millis(10);
/// For a run to print what it has measured.
const GRACE: Duration = Duration::from_millis(700);
/// For a deferring step to finish, which one that writes to a full pipe never may.
const MOST_POLLS: u32 = 15;

static IS_ASKED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static IS_HEEDED: AtomicBool = AtomicBool::new(false);
static DEFERRING_THREADS: AtomicUsize = AtomicUsize::new(0);
static LEFTOVERS: Mutex<Slab<Leftover>> = Mutex::new(Slab::new());
thread_local!(static DEFERRALS: Cell<u32> = const { Cell::new(0) });

/// From now on, a signal ends the program with this status.
pub fn watch(status: i32) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        while !IS_ASKED.load(SeqCst) {
            thread::sleep(POLL);
        }
        if IS_HEEDED.load(SeqCst) {
            thread::sleep(GRACE);
            IS_HEEDED.store(false, SeqCst);
        }
        let polls = (0..MOST_POLLS).take_while(|_| DEFERRING_THREADS.load(SeqCst) > 0);
        polls.for_each(|_| thread::sleep(POLL));
        // Held to the end, so that no thread goes on to miss its file.
        let leftovers = leftovers();
        // Programs first, since they write into the folders.
        let mut listed: Vec<_> = leftovers.iter().map(|it| it.1).collect();
        listed.sort_by_key(|it| matches!(it, Leftover::Path(_)));
        listed.into_iter().for_each(Leftover::remove);
        process::exit(status)
    })?;
    let catch = |signal| signal_hook::flag::register(signal, IS_ASKED.clone()).map(drop);
    // Under `nohup`, which takes the terminal away, a hangup must stay ignored.
    #[cfg(unix)]
    if io::IsTerminal::is_terminal(&io::stderr()) {
        catch(signal_hook::consts::SIGHUP)?;
    }
    catch(SIGINT).and(catch(SIGTERM))
}

/// Whether to stop. Once a run has asked, a signal leaves it a moment to finish by itself.
pub fn heed() -> bool {
    let is_asked = IS_ASKED.load(SeqCst);
    IS_HEEDED.fetch_or(!is_asked, SeqCst);
    is_asked
}

/// Keeps the program from ending until it is dropped.
#[must_use]
pub struct Deferral(());

/// Begins a short step that must be done whole. If the program is ending, this never returns: the
/// signal may have cut short what the step would write, by ending the other side of a pipe.
pub fn defer() -> Deferral {
    if DEFERRALS.replace(DEFERRALS.get() + 1) == 0 {
        DEFERRING_THREADS.fetch_add(1, SeqCst);
        if IS_ASKED.load(SeqCst) && !IS_HEEDED.load(SeqCst) {
            DEFERRING_THREADS.fetch_sub(1, SeqCst);
            loop {
                thread::park();
            }
        }
    }
    Deferral(())
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if DEFERRALS.replace(DEFERRALS.get() - 1) == 1 {
            DEFERRING_THREADS.fetch_sub(1, SeqCst);
        }
    }
}

/// What must not outlast the program.
enum Leftover {
    Path(PathBuf),
    ProcessGroup(u32),
}

impl Leftover {
    fn remove(&self) {
        match self {
            Self::Path(path) => _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)),
            Self::ProcessGroup(_group) => {
                #[cfg(unix)]
                if let Some(group) = rustix::process::Pid::from_raw(*_group as i32) {
                    _ = rustix::process::kill_process_group(group, rustix::process::Signal::TERM);
                }
            }
        }
    }
}

/// Has something removed at a signal, until it is dropped.
pub struct Listed(usize);

impl Drop for Listed {
    fn drop(&mut self) {
        leftovers().remove(self.0);
    }
}

fn leftovers() -> MutexGuard<'static, Slab<Leftover>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a temporary file or folder.
pub fn temporary<T: AsRef<std::path::Path>>(
    make: impl FnOnce() -> io::Result<T>,
) -> io::Result<(T, Listed)> {
    let (_deferral, made) = (defer(), make()?);
    let listed = Listed(leftovers().insert(Leftover::Path(made.as_ref().into())));
    Ok((made, listed))
}

/// Starts a program in a process group of its own, by which all that it starts can be ended too.
pub fn spawn(command: &mut Command) -> io::Result<(Child, Listed)> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let (_deferral, child) = (defer(), command.spawn()?);
    let listed = Listed(leftovers().insert(Leftover::ProcessGroup(child.id())));
    Ok((child, listed))
}
