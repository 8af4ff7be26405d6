//! `mergeproof completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::status::{Failure, Status};
use super::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mergeproof", &mut script);
    output::print(script);
    Ok(Status::Success)
}
