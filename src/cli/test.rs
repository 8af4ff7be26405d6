//! `mergeproof test`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use clap::{ValueEnum, ValueHint};
use mergeproof::report::{Report, SCHEMA};
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::verify::{Options, Outcome, Strategy, Verdict};
use serde::Serialize;
use serde_json::Value;

use super::options::VerifyArgs;
use super::parallel::{Jobs, in_order};
use super::rows::{Row, heading, summary};
use super::snapshots::Snapshots;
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
    /// Also compare each scenario's stable report with its file in this directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    snapshots: Option<PathBuf>,
    /// Write the snapshots that are missing or differ
    #[arg(long, requires = "snapshots")]
    bless: bool,
    /// Run every strategy, with a row for each. Only auto's rows can be mismatches
    #[arg(long, conflicts_with = "strategy")]
    compare: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    unowned_snapshots: Option<Vec<String>>,
}

/// One scenario under one strategy.
#[derive(Clone)]
struct Case {
    path: PathBuf,
    args: VerifyArgs,
    snapshots: Option<Snapshots>,
    /// Set once the scenario is read, so that it is known even if the work is abandoned.
    expectation: Arc<OnceLock<Expectation>>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    match test(&args) {
        Err(failure) if args.format == Format::Json => Ok(failure.report(output::Format::Json)),
        result => result,
    }
}

fn test(args: &Args) -> Result<Status, Failure> {
    let options = args.verify.prepare()?;
    let paths = discover::scenarios(&args.verify.solver.paths(&args.paths))?;
    let snapshots = args.snapshots.as_ref().map(|it| Snapshots::new(it, args.bless)).transpose()?;
    let strategies = match args.compare {
        true => vec![Strategy::Auto, Strategy::Compositional, Strategy::Product],
        false => vec![options.strategy],
    };
    let total = paths.len() * strategies.len();
    let make = |position: usize| {
        let (number, mut options) = (position / strategies.len(), options.clone());
        let (path, strategy) = (paths[number].clone(), strategies[position % strategies.len()]);
        let is_judged = strategy == strategies[0];
        let snapshots = snapshots.clone().filter(|_| is_judged);
        (options.strategy, options.stable) = (strategy, options.stable || snapshots.is_some());
        if let Some(directory) = &mut options.emit_smt {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            directory.push(format!("{:03}-{stem}", number + 1));
            directory.extend(args.compare.then(|| strategy.name()));
        }
        let case = Case { path, args: args.verify.clone(), snapshots, expectation: Arc::default() };
        with_columns(case.row(&options, total == 1), args, strategy, is_judged)
    };
    let rows = in_order(total, &args.jobs, make, |position, row| match args.format {
        Format::Human if position == 0 => {
            output::print(heading(row) + &row.human(output::stdout_colour()));
        }
        Format::Human => output::print(row.human(output::stdout_colour())),
        Format::Csv => output::print(row.csv(position == 0)),
        Format::Json => {}
    });
    let unowned = snapshots.as_ref().map(Snapshots::unowned);
    let warning = |file: &String| {
        format!("warning: no scenario owns the snapshot {}\n", output::printable(file))
    };
    let warnings: String = unowned.iter().flatten().map(warning).collect();
    match args.format {
        Format::Human => output::print(summary(&rows) + &warnings),
        Format::Csv => output::eprint(&warnings),
        Format::Json => {
            let passed = rows.iter().filter(|row| row.passed).count();
            let (failed, scenarios, unowned_snapshots) = (rows.len() - passed, &rows, unowned);
            let table = Table { schema: SCHEMA, passed, failed, scenarios, unowned_snapshots };
            output::print_json(&table);
        }
    }
    Ok(rows.iter().map(|row| row.status).max().unwrap_or(Status::Success))
}

/// Gives every row of a run the same columns.
fn with_columns(mut row: Row, args: &Args, strategy: Strategy, is_judged: bool) -> Row {
    row.strategy = args.compare.then(|| strategy.name());
    row.snapshot = args.snapshots.as_ref().map(|_| row.snapshot.unwrap_or("none"));
    if args.verify.solver.stable {
        (row.solver_queries, row.milliseconds) = (None, None);
    }
    if !is_judged {
        row.excuse();
    }
    row
}

impl Case {
    fn row(&self, options: &Options, is_alone: bool) -> Row {
        let (start, name, case) = (Instant::now(), self.path.display().to_string(), self.clone());
        let checked = supervise::within(options, is_alone, move |clock| case.check(clock));
        let checked = checked.unwrap_or_else(|stopped| {
            let mut row = Row::failed(&name, "unknown", stopped.to_string(), Status::Negative);
            row.expected = self.expectation.get().map(Expectation::to_string);
            if stopped.is_out_of_time() && self.expectation.get() == Some(&Expectation::Unknown) {
                row.status = Status::Success;
            }
            Ok((row, format!("unknown: {stopped}\n")))
        });
        let compared = checked.and_then(|(mut row, report)| {
            if let Some(snapshots) = &self.snapshots {
                row.note(snapshots.compare(&self.path, &report)?);
            }
            Ok(row)
        });
        let mut row = compared.unwrap_or_else(|failure| {
            let mut row = Row::failed(&name, "error", failure.to_string(), failure.status());
            if let Failure::Input(error) = failure {
                row.report = error.render(output::stdout_colour());
            }
            row
        });
        row.passed = row.status == Status::Success;
        row.milliseconds = Some(start.elapsed().as_millis() as u64);
        row
    }

    /// The row, and the report for a snapshot if one is wanted.
    fn check(&self, clock: &Clock) -> Result<(Row, String), Failure> {
        let (paths, args) = (std::slice::from_ref(&self.path), &self.args);
        let scenario = args.apply(Scenario::load(paths)?)?;
        let options = clock.options();
        let expectation =
            if options.total { scenario.total_expectation() } else { scenario.expectation() };
        let expectation = expectation?.unwrap_or_default();
        _ = self.expectation.set(expectation);
        let outcome = beside::verify(&self.path, &scenario, &options)?;
        let verdict = outcome.verdict();
        let (kind, mut reason) = match verdict {
            Verdict::Verified(_) => (None, None),
            Verdict::Conflict(conflict) => (Some(conflict.violation().name()), None),
            Verdict::Unknown(unknown) => (None, Some(unknown.to_string())),
        };
        let status = match (expectation, verdict) {
            (Expectation::Verified, Verdict::Verified(_)) => args.status(&outcome),
            (Expectation::Conflict(wanted), Verdict::Conflict(_)) if wanted.or(kind) == kind => {
                Status::Success
            }
            (Expectation::Unknown, Verdict::Unknown(_)) => Status::Success,
            (Expectation::Unknown, _) => {
                let name = verdict.name();
                reason =
                    Some(format!("this known limit has been lifted: write `// expect: {name}`"));
                Status::Negative
            }
            _ => Status::Negative,
        };
        let wants_report = match options.explain {
            // A snapshot keeps the explanation, and shows what changed in it.
            true => self.snapshots.is_none() || status != Status::Success,
            false => status != Status::Success && reason.is_none(),
        };
        let report =
            Report::new(&scenario, &outcome).with_run_arguments(run_arguments(paths, args));
        let mut json: Value = match options.explain {
            true => serde_json::from_str(&report.json()).unwrap_or_default(),
            false => Value::Null,
        };
        let row = Row {
            expected: Some(expectation.to_string()),
            kind,
            lines: scenario.lines(),
            holes: outcome.stats().holes,
            solver_queries: Some(outcome.stats().solver_queries),
            warnings: outcome.warnings().len(),
            reason,
            explanation: json.get_mut("explanation").map(Value::take),
            derivation: json.get_mut("derivation").map(Value::take),
            report: if wants_report {
                report.human(output::stdout_colour())
            } else {
                String::new()
            },
            ..Row::new(&self.path.display().to_string(), verdict.name(), status)
        };
        Ok((row, self.snapshot(&scenario, &outcome)))
    }

    fn snapshot(&self, scenario: &Scenario, outcome: &Outcome) -> String {
        let Some(snapshots) = &self.snapshots else { return String::new() };
        let scenario = scenario.with_file_names(|name| snapshots.name(Path::new(name)));
        let arguments = run_arguments(&[snapshots.name(&self.path).into()], &self.args);
        Report::new(&scenario, outcome).with_run_arguments(arguments).human(false)
    }
}
