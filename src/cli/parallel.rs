//! Verifying many scenarios at once.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{iter, thread};

use super::supervise::ProgressLine;

#[derive(clap::Args)]
pub struct Jobs {
    #[arg(long, short, value_name = "N")]
    #[arg(help = "How many scenarios to verify at once [default: one for each core]")]
    jobs: Option<NonZeroUsize>,
}

/// Makes the rows in parallel, and shows each as soon as those before it have been shown. A
/// single row is left to show its own progress.
pub fn in_order<Row: Send>(
    total: usize,
    jobs: &Jobs,
    make: impl Fn(usize) -> Row + Sync,
    show: impl Fn(usize, &Row),
) -> Vec<Row> {
    let jobs = jobs.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&position| position < total);
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; jobs.min(total)] {
            let make = &make;
            scope.spawn(move || {
                iter::from_fn(take).try_for_each(|at| sender.send((at, make(at))).ok())
            });
        }
        let (mut rows, mut early) = (Vec::new(), BTreeMap::new());
        let mut progress = ProgressLine::new(total > 1);
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Ok((position, row)) => drop(early.insert(position, row)),
                Err(RecvTimeoutError::Timeout) => {
                    progress.show(&format!("{} of {total} done", rows.len() + early.len()));
                }
                Err(RecvTimeoutError::Disconnected) => return rows,
            }
            while let Some(row) = early.remove(&rows.len()) {
                progress.clear();
                show(rows.len(), &row);
                rows.push(row);
            }
        }
    })
}
