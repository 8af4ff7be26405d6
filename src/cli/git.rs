//! `mergeproof git`.

use mergeproof::git::{Merge, MergedFile};
use mergeproof::report::{GitReport, Report};
use mergeproof::verify::{Options, verify};
use serde_json::Value;

use super::options::VerifyArgs;
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise;

#[derive(clap::Args)]
pub struct Args {
    /// A merge commit [default: the merge in progress, or else HEAD]
    commit: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    verify: VerifyArgs,
}

/// The verdicts, in the order in which one stands for the whole merge.
const VERDICTS: [&str; 4] = ["error", "conflict", "unknown", "verified"];

/// One file's verdict, and its report in both forms.
struct Checked {
    status: Status,
    human: String,
    json: Value,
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
    let mut all = Vec::new();
    for (position, file) in merge.files().iter().enumerate() {
        let mut options = options.clone();
        options.emit_smt = options.emit_smt.map(|all| all.join(format!("{:03}", position + 1)));
        let checked = check(file.clone(), args.verify.clone(), &options);
        show(format!("\n{}{}", frame.file_heading(file, output::stdout_colour()), checked.human));
        all.push(checked);
    }

    let count = |verdict: &str| all.iter().filter(|file| file.json["verdict"] == verdict).count();
    let found: Vec<_> = VERDICTS.into_iter().filter(|verdict| count(verdict) > 0).collect();
    if all.len() > 1 {
        let counts = found.iter().rev().map(|verdict| format!("{} {verdict}", count(verdict)));
        show(format!("\n{}\n", counts.collect::<Vec<_>>().join(", ")));
    }
    let status = all.iter().map(|file| file.status).max().unwrap_or(Status::Success);
    if args.format == Format::Json {
        let mut report = parsed(&frame.json());
        report["verdict"] = found.first().copied().unwrap_or("verified").into();
        for (position, file) in all.iter().enumerate() {
            for (key, value) in file.json.as_object().into_iter().flatten() {
                report["files"][position][key] = value.clone();
            }
        }
        output::print_json(&report);
    }
    Ok(status)
}

fn check(file: MergedFile, args: VerifyArgs, options: &Options) -> Checked {
    let colour = output::stdout_colour();
    let finished = supervise::within(options, true, move |clock| -> Result<Checked, Failure> {
        let scenario = args.apply(file.scenario()?)?;
        let outcome = verify(&scenario, &clock.options())?;
        let report = Report::new(&scenario, &outcome);
        let (human, json) = (report.human(colour), parsed(&report.json()));
        Ok(Checked { status: args.status(&outcome), human, json })
    });
    match finished {
        Ok(Ok(checked)) => checked,
        Ok(Err(failure)) => {
            let human = match &failure {
                Failure::Input(error) => error.render(colour).trim_end().to_owned() + "\n",
                _ => format!("error: {failure}\n"),
            };
            Checked { status: failure.status(), human, json: failure.json() }
        }
        Err(stopped) => {
            let human = format!("unknown: {stopped}\n");
            Checked { status: Status::Unknown, human, json: stopped.json() }
        }
    }
}

fn parsed(report: &str) -> Value {
    serde_json::from_str(report).expect("the library writes valid JSON")
}
