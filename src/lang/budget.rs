//! The deadline and the limits.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The largest file that is read.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;
/// The deepest nesting of blocks, parentheses, operators and `else if`, also after inlining.
pub(crate) const MAX_NESTING: usize = 2_000;
/// The most digits in a literal.
pub(crate) const MAX_LITERAL_DIGITS: usize = 10_000;
/// The most statements and expression nodes that inlining may add to one version.
pub(crate) const MAX_INLINED_NODES: usize = 1_000_000;
/// The most indices of one array.
pub(crate) const MAX_INDICES: usize = 16;
/// The most calls that a run may have in progress.
pub(crate) const MAX_CALL_DEPTH: usize = 150_000;
/// The largest value that a run or a constant may compute. A run that needs more has no result.
pub(crate) const MAX_VALUE_BITS: u64 = 1 << 18;

/// A longer time limit could overflow the clock.
const DECADE: Duration = Duration::from_secs(10 * 365 * 24 * 3_600);

/// The moment at which all work on a scenario stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(Option<Instant>);

/// The deadline has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutOfTime;

impl Deadline {
    pub(crate) const NEVER: Deadline = Deadline(None);

    pub(crate) fn after(duration: Duration) -> Deadline {
        Deadline(Some(Instant::now() + duration.min(DECADE)))
    }

    /// Does work that has no deadline, on a deep stack.
    pub(crate) fn never<T>(work: impl FnOnce(Deadline) -> Result<T, OutOfTime>) -> T {
        with_deep_stack(|| work(Deadline::NEVER))
            .unwrap_or_else(|OutOfTime| unreachable!("there is no deadline"))
    }

    /// This deadline, or `duration` from now if that is sooner.
    pub(crate) fn within(self, duration: Duration) -> Deadline {
        match self.remaining() {
            Some(remaining) if remaining <= duration => self,
            _ => Deadline::after(duration),
        }
    }

    /// The time left, or `None` when there is no limit.
    pub(crate) fn remaining(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn check(self) -> Result<(), OutOfTime> {
        match self.0 {
            Some(end) if Instant::now() >= end || Recall::has_come() => Err(OutOfTime),
            _ => Ok(()),
        }
    }

    pub(crate) fn ticker(self) -> Ticker {
        Ticker { deadline: self, ticks: 0 }
    }
}

/// Makes the deadlines of another thread pass at once, when it is dropped.
#[derive(Default)]
pub(crate) struct Recall(Arc<AtomicBool>);

thread_local!(static IS_RECALLED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() });

impl Recall {
    /// Wraps the work of a new thread.
    pub(crate) fn over<W: FnOnce()>(&self, work: W) -> impl FnOnce() + use<W> {
        let flag = Arc::clone(&self.0);
        move || {
            IS_RECALLED.with(|own| _ = own.set(flag));
            work();
        }
    }

    fn has_come() -> bool {
        IS_RECALLED.with(|own| own.get().is_some_and(|flag| flag.load(Ordering::Relaxed)))
    }
}

impl Drop for Recall {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Polls a deadline from a hot loop, reading the clock only now and then.
#[derive(Clone, Debug)]
pub(crate) struct Ticker {
    deadline: Deadline,
    ticks: u32,
}

impl Ticker {
    #[inline]
    pub(crate) fn tick(&mut self) -> Result<(), OutOfTime> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(64) { self.deadline.check() } else { Ok(()) }
    }
}

/// Runs `work` with room to recurse to [`MAX_NESTING`], even in a debug build.
///
/// Every public entry point that walks a program calls this, so the walks can recurse plainly.
/// The stack is only reserved: pages that are never touched cost nothing.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 20, 256 << 20, work)
}
