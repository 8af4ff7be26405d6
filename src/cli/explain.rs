//! `mergeproof explain`.

use std::path::PathBuf;

use clap::ValueEnum;
use mergeproof::explain::Derivation;
use mergeproof::report::{DerivationReport, Report};
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Verdict, verify};
use serde_json::Value;

use super::options::{ScenarioArgs, VerifyArgs};
use super::status::{Failure, Status};
use super::supervise::{self, Clock, Stopped};
use super::verify::run_arguments;
use super::{check, output};

#[derive(clap::Args)]
#[command(mut_arg("explain", |flag| flag.hide(true)))]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The form of the derivation
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Check this proof and explain it, rather than search for one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strategy", "invariant"])]
    proof: Option<PathBuf>,
    /// Show the routine steps of a long derivation too
    #[arg(long)]
    unfold: bool,
    #[command(flatten)]
    verify: VerifyArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
    Latex,
}

pub fn run(mut args: Args) -> Result<Status, Failure> {
    args.scenario.paths = args.verify.solver.paths(&args.scenario.paths);
    args.proof = args.proof.map(|proof| args.verify.solver.path(&proof));
    let (options, format) = (args.verify.prepare(), args.report_format());
    supervise::one_report(options, format, move |clock| explain(&args, clock))
}

impl Args {
    fn report_format(&self) -> output::Format {
        if self.format == Format::Json { output::Format::Json } else { output::Format::Human }
    }
}

fn explain(args: &Args, clock: &Clock) -> Result<Result<(String, Status), Stopped>, Failure> {
    let scenario = args.verify.apply(Scenario::load(&args.scenario.paths)?)?;
    let colour = args.format == Format::Human && output::stdout_colour();
    let (report, status, derivation) = if let Some(path) = &args.proof {
        match check::checked(
            &scenario,
            path,
            (false, args.verify.total, args.report_format()),
            clock,
        )? {
            Ok((report, status, proof)) => {
                (report, status, proof.map(|it| Derivation::of(&scenario, &it)))
            }
            Err(stopped) => return Ok(Err(stopped)),
        }
    } else {
        let mut options = clock.options();
        options.explain = true;
        let mut outcome = verify(&scenario, &options)?;
        if args.format == Format::Json {
            return Ok(Ok((Report::new(&scenario, &outcome).json(), args.verify.status(&outcome))));
        }
        // An `unknown` shows how far the proof got, which is no derivation for a paper.
        let is_shown = |derivation: &Derivation, verdict: &Verdict| match verdict {
            Verdict::Verified(_) => true,
            Verdict::Conflict(_) => false,
            Verdict::Unknown(_) => {
                args.format == Format::Human && !derivation.conclusion.premises.is_empty()
            }
        };
        let derivation = outcome.take_derivation().filter(|it| is_shown(it, outcome.verdict()));
        let report = Report::new(&scenario, &outcome)
            .with_run_arguments(run_arguments(&args.scenario.paths, &args.verify));
        (report.human(colour), args.verify.status(&outcome), derivation)
    };
    let derivation = derivation.as_ref().map(DerivationReport::new);
    let text =
        match (derivation.map(|it| if args.unfold { it.unfolded() } else { it }), args.format) {
            (Some(derivation), Format::Human) => format!("{report}\n{}", derivation.human(colour)),
            (Some(derivation), Format::Json) => {
                let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
                let mut object = parsed(&report);
                object["derivation"] = parsed(&derivation.json());
                output::json_text(&object)
            }
            (derivation, Format::Latex) => {
                output::eprint(&report);
                derivation.map(|derivation| derivation.latex()).unwrap_or_default()
            }
            (None, _) => report,
        };
    Ok(Ok((text, status)))
}
