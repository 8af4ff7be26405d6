//! `mergeproof git`.

use mergeproof::git::{Merge, MergedFile};
use mergeproof::report::{GitReport, Report};
use mergeproof::verify::{Options, verify};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::options::VerifyArgs;
use super::output::{self, Format};
use super::parallel::{Jobs, in_order};
use super::stable;
use super::status::{Failure, Status};
use super::supervise;

#[derive(clap::Args)]
pub struct Args {
    /// A merge commit [default: what is in progress, or else HEAD]
    commit: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    verify: VerifyArgs,
}

/// The verdicts, in the order in which one stands for the whole merge.
const VERDICTS: [&str; 4] = ["error", "conflict", "unknown", "verified"];

/// One file's verdict, and its report in the form that was asked for.
struct Checked {
    status: Status,
    verdict: &'static str,
    text: String,
}

/// The library's frame, with the members that the verdicts go into.
#[derive(Serialize, Deserialize)]
struct GitObject {
    #[serde(flatten)]
    frame: Map<String, Value>,
    files: Vec<Map<String, Value>>,
    #[serde(default)]
    verdict: String,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    check_all(&args).or_else(|failure| Ok(failure.report(args.format)))
}

fn check_all(args: &Args) -> Result<Status, Failure> {
    let merge =
        Merge::find(".", args.commit.as_deref()).map_err(|e| Failure::Usage(e.to_string()))?;
    let (options, frame) = (args.verify.prepare()?, GitReport::new(&merge));
    let show = |text: String| {
        if args.format == Format::Human {
            output::print(text);
        }
    };
    show(frame.heading());
    let (files, colour) = (merge.files(), output::stdout_colour());
    let check_one = |position: usize| {
        let mut options = options.clone();
        options.emit_smt = options.emit_smt.map(|all| all.join(format!("{:03}", position + 1)));
        check(files[position].clone(), args, &options, files.len() == 1)
    };
    let all = in_order(files.len(), &args.jobs, check_one, |position, checked| {
        show(format!("\n{}{}", frame.file_heading(&files[position], colour), checked.text));
    });

    let count = |verdict: &str| all.iter().filter(|file| file.verdict == verdict).count();
    let found: Vec<_> = VERDICTS.into_iter().filter(|verdict| count(verdict) > 0).collect();
    if all.len() > 1 {
        let counts = found.iter().rev().map(|verdict| format!("{} {verdict}", count(verdict)));
        show(format!("\n{}\n", counts.collect::<Vec<_>>().join(", ")));
    }
    let status = all.iter().map(|file| file.status).max().unwrap_or(Status::Success);
    if args.format == Format::Json {
        let mut report: GitObject = parsed(&frame.json());
        report.verdict = found.first().copied().unwrap_or("verified").to_owned();
        for (object, file) in report.files.iter_mut().zip(&all) {
            let text = if options.stable { stable::json(&file.text) } else { file.text.clone() };
            object.append(&mut parsed(&text));
        }
        output::print_json(&report);
    }
    Ok(status)
}

fn check(file: MergedFile, args: &Args, options: &Options, is_alone: bool) -> Checked {
    let (colour, is_json) = (output::stdout_colour(), args.format == Format::Json);
    let args = args.verify.clone();
    let finished = supervise::within(options, is_alone, move |clock| -> Result<_, Failure> {
        let scenario = args.apply(file.scenario()?)?;
        let outcome = verify(&scenario, &clock.options())?;
        let report = Report::new(&scenario, &outcome);
        let text = if is_json { report.json() } else { report.human(colour) };
        Ok(Checked { status: args.status(&outcome), verdict: outcome.verdict().name(), text })
    });
    match finished {
        Ok(Ok(checked)) => checked,
        Ok(Err(failure)) => {
            let text = match &failure {
                _ if is_json => output::json_text(&failure.json()),
                Failure::Input(error) => error.render(colour).trim_end().to_owned() + "\n",
                _ => format!("error: {failure}\n"),
            };
            Checked { status: failure.status(), verdict: "error", text }
        }
        Err(stopped) => {
            let text = if is_json {
                output::json_text(&stopped.json())
            } else {
                format!("unknown: {stopped}\n")
            };
            Checked { status: Status::Unknown, verdict: "unknown", text }
        }
    }
}

fn parsed<T: DeserializeOwned>(report: &str) -> T {
    serde_json::from_str(report).expect("a report is a JSON object")
}
