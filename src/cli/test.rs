//! `mergeproof test`.

use std::path::PathBuf;
use std::time::Instant;

use clap::ValueEnum;
use mergeproof::report::{Report, SCHEMA};
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::verify::{Options, Verdict};
use serde::Serialize;

use super::options::VerifyArgs;
use super::parallel::{Jobs, in_order};
use super::rows::{Row, summary};
use super::status::{Failure, Status};
use super::supervise::{self, Clock};
use super::verify::run_arguments;
use super::{beside, discover, output};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, or directories to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the rows
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    verify: VerifyArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Csv,
}

#[derive(Serialize)]
struct Table<'a> {
    schema: u32,
    passed: usize,
    failed: usize,
    scenarios: &'a [Row],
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
    let check = |position: usize| row(&paths, position, &args.verify, &options);
    let rows = in_order(paths.len(), &args.jobs, check, |position, row| match args.format {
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
            output::print_json(&Table { schema: SCHEMA, passed, failed, scenarios: &rows });
        }
    }
    Ok(rows.iter().map(|row| row.status).max().unwrap_or(Status::Success))
}

fn row(paths: &[PathBuf], position: usize, args: &VerifyArgs, options: &Options) -> Row {
    let (path, is_alone) = (&paths[position], paths.len() == 1);
    let mut options = options.clone();
    if let Some(directory) = &mut options.emit_smt {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        directory.push(format!("{:03}-{stem}", position + 1));
    }
    let (start, name) = (Instant::now(), path.display().to_string());
    let (path, args) = (path.to_owned(), args.clone());
    let mut row =
        match supervise::within(&options, is_alone, move |clock| check(path, &args, clock)) {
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
    let outcome = beside::verify(&paths[0], &scenario, &options)?;
    let verdict = outcome.verdict();
    let (kind, reason) = match verdict {
        Verdict::Verified(_) => (None, None),
        Verdict::Conflict(conflict) => (Some(conflict.violation().name()), None),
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
