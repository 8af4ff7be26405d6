//! Scenario in, verdict out.

mod alignments;
mod auto;
mod explain;
mod finishing;
mod job;
mod lints;
mod options;
mod outcome;
mod paper;
mod reach;
mod samples;
mod search;
mod unknown;

use std::time::Instant;

pub use options::{Options, Progress, Strategy};
pub(crate) use outcome::{DroppedHint, Step};
pub use outcome::{Error, Outcome, Stats, Unknown, Verdict, Warning, WarningKind};

pub use crate::prove::Proof;

use crate::ir;
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::scenario::Scenario;
use crate::product::{edits_of, lower_with_summaries};
use crate::smt::Halt;
use job::Job;

/// Proves a merge conflict-free, or finds an input on which it is not.
///
/// # Errors
///
/// If a goal needs the solver and it is missing or broken, or if a query cannot be saved.
pub fn verify(scenario: &Scenario, options: &Options) -> Result<Outcome, Error> {
    let start = Instant::now();
    let mut outcome = with_deep_stack(|| run(scenario, options, Deadline::after(options.timeout)))?;
    outcome.stats.elapsed = start.elapsed();
    Ok(outcome)
}

fn run(scenario: &Scenario, options: &Options, deadline: Deadline) -> Result<Outcome, Error> {
    let prepare = || {
        let edits = edits_of(scenario, deadline)?;
        let lowered = match options.strategy {
            Strategy::Compositional => lower_with_summaries(scenario, &edits, deadline)?,
            Strategy::Auto | Strategy::Product => ir::lower(scenario, None, deadline)?,
        };
        Ok((edits, lowered))
    };
    let (edits, lowered) = match prepare() {
        Ok(prepared) => prepared,
        Err(OutOfTime) => return Ok(unknown::before_starting(scenario, options)),
    };
    let mut job = Job::new(scenario, options, &edits, &lowered, deadline);
    let decided = match options.strategy {
        Strategy::Auto => auto::decide(&mut job),
        Strategy::Compositional | Strategy::Product => paper::decide(&mut job),
    };
    job.out_of_time = timed_out(decided)?;
    let mut warnings = lints::check(&job);
    timed_out(finishing::check(&mut job, &mut warnings))?;
    let mut explanation = Vec::new();
    if options.explain {
        explanation = explain::sketch(&mut job);
    }
    Ok(job.conclude(warnings, explanation))
}

/// Running out of time leads to a verdict. The other reasons to halt do not.
fn timed_out(result: Result<(), Halt>) -> Result<bool, Error> {
    match result {
        Ok(()) => Ok(false),
        Err(Halt::OutOfTime) => Ok(true),
        Err(Halt::Solver(error)) => Err(Error::Solver(error)),
        Err(Halt::EmitSmt(path, error)) => Err(Error::EmitSmt(path, error)),
    }
}
