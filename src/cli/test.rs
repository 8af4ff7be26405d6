//! `mergeproof test`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{iter, thread};

use clap::ValueEnum;
use mergeproof::report::{Report, SCHEMA};
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::verify::{Options, Verdict, verify};
use serde_json::json;

use super::options::VerifyArgs;
use super::rows::{Row, summary};
use super::status::{Failure, Status};
use super::supervise::{self, Clock, ProgressLine};
use super::verify::run_arguments;
use super::{discover, output};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, or directories to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the rows
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[arg(long, short, value_name = "N")]
    #[arg(help = "How many scenarios to verify at once [default: one for each core]")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    verify: VerifyArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Csv,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    match test(&args) {
        Err(failure) if args.format == Format::Json => Ok(failure.report(output::Format::Json)),
        result => result,
    }
}

fn test(args: &Args) -> Result<Status, Failure> {
    let paths = discover::scenarios(&args.paths)?;
    let options = args.verify.prepare()?;
    let jobs = args.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let check = |position: usize| row(&paths[position], position, &args.verify, &options);
    let rows = in_order(paths.len(), jobs, check, |position, row| match args.format {
        Format::Human => output::print(row.human(output::stdout_colour())),
        Format::Csv => output::print(row.csv(position == 0)),
        Format::Json => {}
    });
    match args.format {
        Format::Human => output::print(summary(&rows)),
        Format::Csv => {}
        Format::Json => {
            let passed = rows.iter().filter(|row| row.passed).count();
            let failed = rows.len() - passed;
            output::print_json(
                &json!({ "schema": SCHEMA, "passed": passed, "failed": failed, "scenarios": rows }),
            );
        }
    }
    Ok(rows.iter().map(|row| row.status).max().unwrap_or(Status::Success))
}

/// Makes the rows in parallel, and shows each as soon as those before it have been shown.
fn in_order(
    total: usize,
    jobs: usize,
    make: impl Fn(usize) -> Row + Sync,
    show: impl Fn(usize, &Row),
) -> Vec<Row> {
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
        let mut progress = ProgressLine::new(true);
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

fn row(path: &Path, position: usize, args: &VerifyArgs, options: &Options) -> Row {
    let mut options = options.clone();
    if let Some(directory) = &mut options.emit_smt {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        directory.push(format!("{:03}-{stem}", position + 1));
    }
    let (start, name) = (Instant::now(), path.display().to_string());
    let (path, args) = (path.to_owned(), args.clone());
    let mut row = match supervise::within(&options, false, move |clock| check(path, &args, clock)) {
        Ok(Ok(row)) => row,
        Ok(Err(failure)) => {
            let mut row = Row::failed(name, "error", failure.to_string(), failure.status());
            if let Failure::Input(error) = failure {
                row.report = error.render(output::stdout_colour());
            }
            row
        }
        Err(stopped) => Row::failed(name, "unknown", stopped.to_string(), Status::Negative),
    };
    row.milliseconds = start.elapsed().as_millis() as u64;
    row
}

fn check(path: PathBuf, args: &VerifyArgs, clock: &Clock) -> Result<Row, Failure> {
    let paths = [path];
    let scenario = args.apply(Scenario::load(&paths)?)?;
    let expectation = scenario.expectation()?.unwrap_or_default();
    let options = clock.options();
    let outcome = verify(&scenario, &options)?;
    let verdict = outcome.verdict();
    let (kind, reason) = match verdict {
        Verdict::Verified(_) => (None, None),
        Verdict::Conflict(conflict) => (Some(conflict.kind().name()), None),
        Verdict::Unknown(unknown) => (None, Some(unknown.to_string())),
    };
    let status = match (expectation, verdict) {
        (Expectation::Verified, Verdict::Verified(_)) => args.status(&outcome),
        (Expectation::Conflict(wanted), Verdict::Conflict(_)) if wanted.or(kind) == kind => {
            Status::Success
        }
        _ => Status::Negative,
    };
    let passed = status == Status::Success;
    let wants_report = options.explain || (!passed && reason.is_none());
    let report = Report::new(&scenario, &outcome).with_run_arguments(run_arguments(&paths, args));
    Ok(Row {
        scenario: paths[0].display().to_string(),
        expected: Some(expectation.to_string()),
        verdict: verdict.name(),
        kind,
        passed,
        lines: scenario.lines(),
        holes: outcome.stats().holes,
        solver_queries: outcome.stats().solver_queries,
        milliseconds: 0,
        warnings: outcome.warnings().len(),
        reason,
        status,
        report: if wants_report { report.human(output::stdout_colour()) } else { String::new() },
    })
}
