//! The command line: a file for each command, over the library's public API.

mod beside;
mod check;
mod completions;
mod diff;
mod discover;
mod explain;
mod fmt;
mod git;
mod install_driver;
mod merge;
mod options;
mod output;
mod parallel;
mod product;
mod rows;
mod run;
mod signals;
mod snapshots;
mod stable;
mod status;
mod supervise;
mod test;
mod verify;
mod write;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::status::Failure;

const AFTER_HELP: &str = "\
A scenario is a .merge file, a directory with base.imp, a.imp, b.imp and merge.imp, or four paths.

Exit status: 0 verified, 1 conflict, 2 bad usage or input, 3 unknown, 4 solver missing or broken.";

#[derive(Parser)]
#[command(name = "mergeproof", version, about, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that was asked for gets its arguments built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Prove a merge conflict-free, or show an input on which it is not
    Verify(verify::Args),
    /// Print the derivation of a proof, rule by rule
    Explain(explain::Args),
    /// Check a proof file against a scenario, with no search
    Check(check::Args),
    /// Verify every scenario under the paths against its `// expect:` comment
    Test(test::Args),
    /// Print the n-way diff, as a shared program and an edit for each version
    Diff(diff::Args),
    /// Print the product program that the verifier reasons about
    Product(product::Args),
    /// Interpret one program, or the four of a scenario side by side
    Run(run::Args),
    /// Rewrite files in the canonical layout, keeping their comments
    Fmt(fmt::Args),
    /// Build a merge of base, A and B, and verify it
    Merge(merge::Args),
    /// Verify each .imp file of a merge commit, or of the merge, cherry-pick, revert or rebase step
    /// in progress
    Git(git::Args),
    /// Make `merge` this repository's merge driver for .imp files
    InstallDriver,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    signals::keep_ignoring_hang_up();
    let result = match Cli::parse().command {
        Command::Verify(args) => verify::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Check(args) => check::run(args),
        Command::Test(args) => test::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Product(args) => product::run(args),
        Command::Run(args) => run::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Git(args) => git::run(args),
        Command::InstallDriver => install_driver::run(),
        Command::Completions(args) => completions::run(args, Cli::command()),
    };
    let status = result.unwrap_or_else(|failure| failure.report(output::Format::Human));
    signals::finish();
    // Output that was lost must not pass for success.
    let lost = |error| Failure::Usage(format!("cannot write to standard output: {error}"));
    output::write_error().map_or(status, |error| lost(error).report(output::Format::Human)).into()
}
