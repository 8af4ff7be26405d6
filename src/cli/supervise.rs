//! What stands behind the library's polled deadline: a hard stop, and a progress line.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use indicatif::ProgressBar;
use mergeproof::report::SCHEMA;
use mergeproof::verify::{Options, Progress};
use serde::Serialize;

use super::output::{self, Format};
use super::status::{Failure, Status};
use super::{signals, stable};

/// How long past the limit the library has to notice it, and to say what it was doing.
const GRACE: Duration = Duration::from_millis(250);
/// Under `--stable` it has longer, so that a busy machine does not change whose report is printed.
const STABLE_GRACE: Duration = Duration::from_secs(5);
/// Work that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(80);
/// Enough that the library need not map a stack of its own at each call. It is only reserved.
const STACK_BYTES: usize = 256 << 20;

/// The time limit of one piece of work, counted from before its files are read.
pub struct Clock {
    options: Options,
    start: Instant,
    step: Arc<Mutex<String>>,
    has_verdict: Arc<AtomicBool>,
}

impl Clock {
    /// The options, with the time that is left as their limit.
    pub fn options(&self) -> Options {
        let mut options = self.options.clone();
        // Whole tenths of a second, so that a report usually quotes the limit that the user gave.
        let spent = Duration::from_millis(self.start.elapsed().as_millis() as u64 / 100 * 100);
        options.timeout = options.timeout.saturating_sub(spent);
        options
    }

    pub fn announce(&self, step: &str) {
        step.clone_into(&mut lock(&self.step));
    }

    /// Only the report is left to write, and abandoning that would lose a verdict.
    pub fn note_verdict(&self) {
        self.has_verdict.store(true, Ordering::Relaxed);
    }

    pub fn ran_out(&self, step: &str) -> Stopped {
        ran_out(&self.options, self.start, step)
    }
}

fn ran_out(options: &Options, start: Instant, step: &str) -> Stopped {
    let mut reason = format!("the time limit of {} s ran out", options.timeout.as_secs_f64());
    reason.extend((!options.stable).then(|| format!(" while {step}")));
    Stopped { reason, elapsed: start.elapsed(), is_out_of_time: true }
}

/// Work that gave no result, so that its verdict is unknown. Displays as the reason.
pub struct Stopped {
    reason: String,
    elapsed: Duration,
    is_out_of_time: bool,
}

#[derive(Serialize)]
struct UnknownReport<'a> {
    schema: u32,
    verdict: &'static str,
    warnings: [(); 0],
    reason: &'a str,
    obligations: [(); 0],
    stats: Stats,
}

#[derive(Serialize)]
struct Stats {
    holes: usize,
    solver_queries: usize,
    milliseconds: u64,
}

impl Stopped {
    /// Whether it was the time limit, and no fault, that stopped the work.
    pub fn is_out_of_time(&self) -> bool {
        self.is_out_of_time
    }

    pub fn json(&self) -> impl Serialize {
        let milliseconds = self.elapsed.as_millis() as u64;
        let stats = Stats { holes: 0, solver_queries: 0, milliseconds };
        UnknownReport {
            schema: SCHEMA,
            verdict: "unknown",
            warnings: [],
            reason: &self.reason,
            obligations: [],
            stats,
        }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// Does a command's one piece of work under the time limit, and prints its report or its failure.
pub fn one_report(
    options: Result<Options, Failure>,
    format: Format,
    work: impl FnOnce(&Clock) -> Result<Result<(String, Status), Stopped>, Failure> + Send + 'static,
) -> Result<Status, Failure> {
    let is_stable_json = format == Format::Json && options.as_ref().is_ok_and(|it| it.stable);
    let print =
        |text: String| output::print(if is_stable_json { stable::json(&text) } else { text });
    let done = options.and_then(|options| {
        within(&options, true, work).unwrap_or_else(|stopped| Ok(Err(stopped)))
    });
    Ok(match done {
        Ok(Ok((text, status))) => {
            print(text);
            status
        }
        Ok(Err(stopped)) => {
            match format {
                Format::Human => output::print(format!("unknown: {stopped}\n")),
                Format::Json => print(output::json_text(&stopped.json())),
            }
            Status::Unknown
        }
        Err(failure) => failure.report(format),
    })
}

/// Runs `work` on a thread of its own, and abandons it if it overruns the time limit. With
/// `show_progress`, slow work shows its current step on a terminal.
pub fn within<T: Send + 'static>(
    options: &Options,
    show_progress: bool,
    work: impl FnOnce(&Clock) -> T + Send + 'static,
) -> Result<T, Stopped> {
    let (start, limit) = (Instant::now(), options.timeout);
    let step = Arc::new(Mutex::new(String::from("reading the files")));
    let has_verdict = Arc::new(AtomicBool::new(false));
    let mut clock = Clock {
        options: options.clone(),
        start,
        step: Arc::clone(&step),
        has_verdict: Arc::clone(&has_verdict),
    };
    let current = Arc::clone(&step);
    clock.options.progress = Some(Progress::new(move |text| text.clone_into(&mut lock(&current))));

    let (notify, notices) = mpsc::channel();
    // Whether a notice comes before the report depends on the clock.
    let notify = Progress::new(move |text| drop(notify.send(text.to_owned())));
    clock.options.notices = (show_progress && !options.stable).then_some(notify);

    let stopped = |reason| Stopped { reason, elapsed: start.elapsed(), is_out_of_time: false };
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    if let Err(error) = builder.spawn(move || drop(sender.send(work(&clock)))) {
        return Err(stopped(format!("cannot start a thread: {error}")));
    }

    // This starts a thread too, which the work need not wait for.
    signals::handle();

    let grace = if options.stable { STABLE_GRACE } else { GRACE };
    let mut line = ProgressLine::new(show_progress);
    let current_step = || lock(&step).clone();
    loop {
        let left = limit.saturating_add(grace).saturating_sub(start.elapsed());
        let left = if has_verdict.load(Ordering::Relaxed) { TICK } else { left };
        match receiver.recv_timeout(left.min(TICK)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) if !left.is_zero() => {
                // Quick work is about to say the same in its report.
                for notice in
                    notices.try_iter().take(if start.elapsed() < QUIET { 0 } else { usize::MAX })
                {
                    line.clear();
                    output::eprint(&format!("note: {notice}\n  the search goes on without it\n"));
                }
                line.show(&current_step());
            }
            Err(RecvTimeoutError::Timeout) => {
                return Err(ran_out(options, start, &current_step()));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(stopped("mergeproof failed internally, which is a bug".to_owned()));
            }
        }
    }
}

/// Shows `message` on a terminal while slow work runs.
pub fn announce<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(TICK);
    let result = work();
    spinner.finish_and_clear();
    result
}

/// A spinner on standard error, if that is a terminal and the work is slow.
pub struct ProgressLine {
    /// Absent when nothing is to be shown.
    start: Option<Instant>,
    spinner: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn new(wanted: bool) -> ProgressLine {
        let start = (wanted && io::stderr().is_terminal()).then(Instant::now);
        ProgressLine { start, spinner: None }
    }

    pub fn show(&mut self, text: &str) {
        let Some(elapsed) = self.start.map(|start| start.elapsed()) else { return };
        if elapsed >= QUIET {
            let spinner = self.spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("{:.1} s: {text}", elapsed.as_secs_f64()));
            spinner.tick();
        }
    }

    pub fn clear(&mut self) {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.clear();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
