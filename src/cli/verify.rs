//! `mergeproof verify`.

use std::mem;
use std::path::{Path, PathBuf};

use mergeproof::report::{Report, proof_file};
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Verdict, verify};

use super::options::{ScenarioArgs, VerifyArgs};
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Clock};
use super::write;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Write the proof, if there is one, for `mergeproof check`. `-` is standard output
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    #[command(flatten)]
    verify: VerifyArgs,
}

pub fn run(mut args: Args) -> Result<Status, Failure> {
    args.scenario.paths = args.verify.solver.paths(&args.scenario.paths);
    let format = args.format;
    supervise::one_report(args.verify.prepare(), format, move |clock| report(&args, clock).map(Ok))
}

/// A slip of the hand must not put a proof in the place of a program.
fn refuse_to_overwrite(proof: &Path, scenario: &[PathBuf]) -> Result<(), Failure> {
    let is_input = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|input| proof.canonicalize().is_ok_and(|own| own == input))
    };
    if scenario.iter().any(is_input)
        || proof.extension().is_some_and(|end| end == "merge" || end == "imp")
    {
        let path = proof.display();
        return Err(Failure::Usage(format!(
            "`--proof {path}` names a program, not a file to write the proof to"
        )));
    }
    Ok(())
}

fn report(args: &Args, clock: &Clock) -> Result<(String, Status), Failure> {
    let scenario = args.verify.apply(Scenario::load(&args.scenario.paths)?)?;
    args.proof.iter().try_for_each(|proof| refuse_to_overwrite(proof, &args.scenario.paths))?;
    let mut options = clock.options();
    options.readable_proof = args.proof.is_some();
    let outcome = verify(&scenario, &options)?;
    clock.note_verdict();
    let report = Report::new(&scenario, &outcome)
        .with_run_arguments(run_arguments(&args.scenario.paths, &args.verify));
    let mut text = match args.format {
        Format::Human => report.human(output::stdout_colour()),
        Format::Json => report.json(),
    };
    let proof = args.proof.as_ref().and_then(|path| match outcome.verdict() {
        Verdict::Verified(proof) => Some((path, proof_file(&scenario, proof))),
        Verdict::Conflict(conflict) => Some((path, conflict.refutation()?.to_string())),
        Verdict::Unknown(_) => None,
    });
    match proof {
        Some((path, proof)) if path == Path::new("-") => {
            output::eprint(&mem::replace(&mut text, proof))
        }
        Some((path, proof)) => write::atomically(path, proof.as_bytes())?,
        None => {}
    }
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
