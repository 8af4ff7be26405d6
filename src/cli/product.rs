//! `mergeproof product`.

use std::path::PathBuf;

use mergeproof::explain::products;
use mergeproof::product::Product;
use mergeproof::report::Report;
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Verdict, verify};

use super::check;
use super::options::{ScenarioArgs, VerifyArgs};
use super::output::{self, Format};
use super::status::{Failure, Status};
use super::supervise::{self, Clock, Stopped};

#[derive(clap::Args)]
#[command(mut_arg("explain", |flag| flag.hide(true)))]
#[command(mut_arg("strategy", |flag| flag.requires("used")))]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Verify the merge, and print the products that its proof used: often of just two versions
    #[arg(long)]
    used: bool,
    /// Check this proof, and print the products that it uses
    #[arg(long, value_name = "FILE", conflicts_with = "used")]
    proof: Option<PathBuf>,
    #[command(flatten)]
    verify: VerifyArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    if args.used || args.proof.is_some() {
        let options = args.verify.prepare();
        return supervise::one_report(options, Format::Human, move |clock| used(&args, clock));
    }
    let scenario = args.verify.apply(Scenario::load(&args.scenario.paths)?)?;
    output::print(Product::of(&scenario).to_string());
    Ok(Status::Success)
}

/// With no proof, the report says why.
fn used(args: &Args, clock: &Clock) -> Result<Result<(String, Status), Stopped>, Failure> {
    let paths = args.verify.solver.paths(&args.scenario.paths);
    let scenario = args.verify.apply(Scenario::load(&paths)?)?;
    if let Some(path) = &args.proof {
        let checked = check::checked(&scenario, path, (false, false, Format::Human), clock)?;
        return Ok(checked.map(|(report, status, proof)| {
            (proof.map_or(report, |proof| products(&scenario, &proof)), status)
        }));
    }
    let mut options = clock.options();
    options.readable_proof = true;
    let outcome = verify(&scenario, &options)?;
    let text = match outcome.verdict() {
        Verdict::Verified(proof) => products(&scenario, proof),
        _ => Report::new(&scenario, &outcome).human(output::stdout_colour()),
    };
    Ok(Ok((text, args.verify.status(&outcome))))
}
