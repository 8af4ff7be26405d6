//! `mergeproof check`.

use std::path::{Path, PathBuf};

use mergeproof::certificate::Certificate;
use mergeproof::kernel::{self, Fault, Halt, Kernel, Proof, Settings};
use mergeproof::program::Program;
use mergeproof::report::{CheckReport, Report};
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Outcome, check_refutation};

use super::options::{OutputArgs, ScenarioArgs, SolverArgs};
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Clock, Stopped};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The proof, as `verify --proof` writes it or as written by hand
    #[arg(long, value_name = "FILE")]
    proof: PathBuf,
    /// Put every obligation and every rewrite to the solver, so that no rewriting is trusted
    #[arg(long)]
    audit: bool,
    /// Ask for a proof of the total claim. A file that refutes it is checked too, and gives exit 1
    #[arg(long)]
    total: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    solver: SolverArgs,
}

pub fn run(mut args: Args) -> Result<Status, Failure> {
    args.scenario.paths = args.solver.paths(&args.scenario.paths);
    args.proof = args.solver.path(&args.proof);
    let format = args.format;
    supervise::one_report(args.solver.prepare(), format, move |clock| report(&args, clock))
}

fn report(args: &Args, clock: &Clock) -> Result<Result<(String, Status), Stopped>, Failure> {
    let scenario = args.outputs.apply(Scenario::load(&args.scenario.paths)?)?;
    let checked = checked(&scenario, &args.proof, (args.audit, args.total, args.format), clock)?;
    Ok(checked.map(|(report, status, _)| (report, status)))
}

/// The report, the status, and the proof if it was accepted.
type Checked = (String, Status, Option<Proof>);

pub fn checked(
    scenario: &Scenario,
    proof: &Path,
    (audit, total, format): (bool, bool, Format),
    clock: &Clock,
) -> Result<Result<Checked, Stopped>, Failure> {
    let (certificate, program) = (Certificate::load(proof)?, Program::of(scenario));
    let (options, mut settings) = (clock.options(), Settings::default());
    clock.announce("checking the proof");
    (settings.timeout, settings.solver) = (options.timeout, options.solver);
    (settings.emit_smt, settings.audit) = (options.emit_smt, audit);
    let mut kernel = Kernel::new(&program, &settings);
    let checked = match (total, &certificate.refutation) {
        (false, _) => kernel::check(&mut kernel, &certificate),
        (true, None) => kernel::check_total(&mut kernel, &certificate),
        (true, Some(_)) => match check_refutation(&mut kernel, &certificate) {
            Ok(conflict) => {
                let outcome = Outcome::of_conflict(conflict);
                let report = Report::new(scenario, &outcome);
                let text = match format {
                    Format::Human => report.human(output::stdout_colour()),
                    Format::Json => report.json(),
                };
                return Ok(Ok((text, Status::Negative, None)));
            }
            Err(error) => Err(error),
        },
    };
    let (result, status) = match &checked {
        Ok(proof) => (Ok(proof), Status::Success),
        Err(kernel::Error::Rejected(rejection)) => match rejection.fault {
            Fault::Undecided(..) => (Err(&**rejection), Status::Unknown),
            _ => (Err(&**rejection), Status::Negative),
        },
        Err(kernel::Error::Halted(Halt::OutOfTime)) => {
            return Ok(Err(clock.ran_out("checking the proof")));
        }
        Err(_) => return Err(checked.expect_err("it is an error").into()),
    };
    let report = CheckReport::new(&certificate, result, kernel.solver_queries())
        .with_scenario(program.scenario());
    let report = if total { report.for_total_claim() } else { report };
    let text = match format {
        Format::Human => report.human(output::stdout_colour()),
        Format::Json => report.json(),
    };
    Ok(Ok((text, status, checked.ok())))
}
