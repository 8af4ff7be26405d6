//! `mergeproof product`.

use mergeproof::product::Product;
use mergeproof::scenario::Scenario;

use super::options::{OutputArgs, ScenarioArgs};
use super::output;
use super::status::{Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    outputs: OutputArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let scenario = args.outputs.apply(Scenario::load(&args.scenario.paths)?)?;
    output::print(Product::of(&scenario).to_string());
    Ok(Status::Success)
}
