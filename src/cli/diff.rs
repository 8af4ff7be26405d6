//! `mergeproof diff`.

use std::path::PathBuf;

use mergeproof::diff::Diff;
use mergeproof::scenario::Scenario;
use mergeproof::syntax::SourceProgram;

use super::output::{self, Format};
use super::status::{Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Two or more programs, or one scenario
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    if args.paths.len() == 1 {
        output::print(Scenario::load(&args.paths)?.diff().to_string());
        return Ok(Status::Success);
    }
    let (mut programs, mut status) = (Vec::new(), Status::Success);
    for path in &args.paths {
        match SourceProgram::load(path) {
            Ok(program) => programs.push(program),
            Err(error) => status = Failure::from(error).report(Format::Human),
        }
    }
    if status == Status::Success {
        output::print(Diff::of(&programs).to_string());
    }
    Ok(status)
}
