//! `mergeproof completions`.

use clap_complete::Shell;

use super::output;
use super::status::{Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "mergeproof", &mut script);
    output::print(script);
    Ok(Status::Success)
}
