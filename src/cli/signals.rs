//! Ending on a signal, with no solver and no half-written file left behind.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{process, thread};

use mergeproof::solver;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// On Ctrl-C, SIGTERM or SIGHUP, kills the solvers and exits.
pub fn handle() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Without a handler, the solvers still stop at their own hard limit.
        let _ = ctrlc::set_handler(|| {
            INTERRUPTED.store(true, Ordering::SeqCst);
            solver::stop_all();
            let _no_write_under_way = uninterrupted();
            process::exit(130);
        });
    });
}

/// Keeps a signal from ending the process until the guard is dropped.
pub fn uninterrupted() -> MutexGuard<'static, ()> {
    static CRITICAL: Mutex<()> = Mutex::new(());
    CRITICAL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for the handler's exit, so that a solver which it killed is not reported as broken.
pub fn halt_if_interrupted() {
    while INTERRUPTED.load(Ordering::SeqCst) {
        thread::park();
    }
}

/// Kills the solvers of abandoned work.
pub fn finish() {
    solver::stop_all();
    halt_if_interrupted();
}

/// Under `nohup`, blocks SIGHUP, which the handler would otherwise take over. Threads inherit
/// that, so it must come before the first of them.
pub fn keep_ignoring_hang_up() {
    #[cfg(unix)]
    if is_hang_up_ignored() {
        use nix::sys::signal::{SigSet, Signal};
        let _ = SigSet::from(Signal::SIGHUP).thread_block();
    }
}

/// Calling `sigaction` to ask would be `unsafe`.
#[cfg(unix)]
fn is_hang_up_ignored() -> bool {
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        // SIGHUP is the lowest bit.
        ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0) & 1 == 1
    } else {
        // A child ignores what its parent does.
        let probe = process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).status();
        probe.is_ok_and(|status| status.success())
    }
}
