//! `mergeproof verify`.

use std::mem;
use std::path::PathBuf;

use mergeproof::report::Report;
use mergeproof::scenario::Scenario;
use mergeproof::verify::verify;

use super::options::{ScenarioArgs, VerifyArgs};
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Clock};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    verify: VerifyArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let format = args.format;
    supervised(args).or_else(|failure| Ok(failure.report(format)))
}

fn supervised(args: Args) -> Result<Status, Failure> {
    let format = args.format;
    match supervise::within(&args.verify.prepare()?, true, move |clock| report(&args, clock)) {
        Ok(result) => {
            let (text, status) = result?;
            output::print(text);
            Ok(status)
        }
        Err(stopped) => {
            match format {
                Format::Human => output::print(format!("unknown: {stopped}\n")),
                Format::Json => output::print_json(&stopped.json()),
            }
            Ok(Status::Unknown)
        }
    }
}

fn report(args: &Args, clock: &Clock) -> Result<(String, Status), Failure> {
    let scenario = args.verify.apply(Scenario::load(&args.scenario.paths)?)?;
    let outcome = verify(&scenario, &clock.options())?;
    let report = Report::new(&scenario, &outcome)
        .with_run_arguments(run_arguments(&args.scenario.paths, &args.verify));
    let text = match args.format {
        Format::Human => report.human(output::stdout_colour()),
        Format::Json => report.json(),
    };
    // The process is about to end, and freeing a large program takes a while.
    mem::forget(scenario);
    Ok((text, args.verify.status(&outcome)))
}

/// What `mergeproof run` needs in order to load the same scenario with the same outputs.
pub fn run_arguments(paths: &[PathBuf], verify: &VerifyArgs) -> Vec<String> {
    let word = |path: &PathBuf| match path.to_string_lossy() {
        path if path.starts_with('-') => format!("./{path}"),
        path => path.into_owned(),
    };
    paths.iter().map(word).chain(verify.outputs.words()).collect()
}
