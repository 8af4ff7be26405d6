//! `mergeproof merge`, which also serves as a git merge driver.

use std::path::PathBuf;

use clap::ValueHint;
use mergeproof::integrate::{self, Integration, Variants};
use mergeproof::report::MergeReport;

use super::options::VerifyArgs;
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Stopped};
use super::write;

#[derive(clap::Args)]
pub struct Args {
    /// The common ancestor
    base: PathBuf,
    /// The first variant
    a: PathBuf,
    /// The second variant
    b: PathBuf,
    /// Write the merge here; with none verified, the textual merge with conflict markers
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// What the report calls the file, for a merge driver's %P
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    name: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    verify: VerifyArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    merge(&args).or_else(|failure| Ok(failure.report(args.format)))
}

fn merge(args: &Args) -> Result<Status, Failure> {
    let mut variants = Variants::load(&[&args.base, &args.a, &args.b])?;
    if let Some(name) = &args.name {
        variants = variants.named(name);
    }
    let result = search(variants.clone(), &args.verify);
    let integration = result.as_ref().ok().and_then(|finished| finished.as_ref().ok());
    let merged = integration.and_then(Integration::merged);
    // Whatever went wrong, a merge driver must leave both variants' work in its output.
    match (&args.output, merged) {
        (Some(path), Some(merged)) => write::atomically(path, merged)?,
        (Some(path), None) => write::atomically(path, &variants.with_conflict_markers())?,
        (None, Some(merged)) if args.format == Format::Human => output::print(merged),
        (None, _) => {}
    }

    let status = match &result {
        Ok(finished) => report(finished, args),
        Err(failure) => failure.report(args.format),
    };
    if let (Some(path), None, Format::Human) = (&args.output, merged, args.format) {
        let name = args.name.clone().unwrap_or_else(|| path.display().to_string());
        let name = output::printable(&name);
        output::eprint(&format!("\nleft the textual merge in `{name}`, with conflict markers\n"));
    }
    Ok(status)
}

fn search(variants: Variants, args: &VerifyArgs) -> Result<Result<Integration, Stopped>, Failure> {
    let (options, args) = (args.prepare()?, args.clone());
    let finished = supervise::within(&options, true, move |clock| {
        integrate::merge_with(&variants, &clock.options(), |scenario| {
            *scenario = args.apply(scenario.clone())?;
            Ok(())
        })
    });
    match finished {
        Ok(Ok(integration)) => Ok(Ok(integration)),
        Ok(Err(integrate::Error::Input(error))) => Err(error.into()),
        Ok(Err(integrate::Error::Verify(error))) => Err(error.into()),
        Ok(Err(other)) => Err(Failure::Usage(other.to_string())),
        Err(stopped) => Ok(Err(stopped)),
    }
}

/// With no `-o`, standard output is the merge's, so the report for people goes to standard error.
fn report(finished: &Result<Integration, Stopped>, args: &Args) -> Status {
    let human = |colour| match finished {
        Ok(integration) => MergeReport::new(integration).human(colour),
        Err(stopped) => format!("no merge found: {stopped}\n"),
    };
    match (args.format, finished) {
        (Format::Json, Ok(integration)) => output::print(MergeReport::new(integration).json()),
        (Format::Json, Err(stopped)) => output::print_json(&stopped.json()),
        (Format::Human, _) if args.output.is_some() => {
            output::print(human(output::stdout_colour()))
        }
        (Format::Human, _) => output::eprint(&human(output::stderr_colour())),
    }
    let outcome = finished.as_ref().ok().and_then(Integration::verification);
    outcome.map_or(Status::Negative, |outcome| args.verify.status(outcome))
}
