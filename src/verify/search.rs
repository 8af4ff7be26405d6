//! Looks for a conflict, by running the versions and by solving their unrollings.

use std::ops::Range;

use super::job::Job;
use crate::lang::budget::OutOfTime;
use crate::lang::interp::{self, End, Input};
use crate::lang::version::Version;
use crate::refute::{Bounds, Inputs, unroll};
use crate::smt::{Answer, Arithmetic, Halt};

const LONGEST_UNROLLING: i64 = 1_100;
const LONGEST_RUN: u64 = 3_000_000;

/// Runs inputs until the verdict is in, or the steps are spent.
fn try_all(
    job: &mut Job<'_>,
    inputs: impl Iterator<Item = Input>,
    fuel: u64,
    mut steps: u64,
) -> Result<(), OutOfTime> {
    for input in inputs {
        if !job.options.search || job.is_decided() || steps == 0 {
            break;
        }
        steps = steps.saturating_sub(job.replay(&input, fuel)?.1.iter().sum());
    }
    Ok(())
}

/// A few small inputs, on which most conflicts show.
pub(super) fn glimpse(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    try_all(job, (0..4).map(|seed| inputs.small(seed)), 1_000, 5_000 + job.length)
}

/// Some more, and those that the edits' own constants suggest.
pub(super) fn glance(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    try_all(job, (4..24).map(|seed| inputs.small(seed)), 1_000, 25_000 + 3 * job.length)?;
    try_all(job, inputs.pointed(), 1_000, 10_000 + 4 * job.length)
}

/// Many more, and long runs.
pub(super) fn hunt(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    job.announce("searching for a conflict");
    try_all(job, (24..600).map(|seed| inputs.small(seed)), 2_000, 150_000 + 8 * job.length)?;
    try_long(job, inputs, 0..200)
}

/// Inputs that make loops about as long as the constants in this range.
pub(super) fn try_long(
    job: &mut Job<'_>,
    inputs: &Inputs,
    range: Range<i64>,
) -> Result<(), OutOfTime> {
    for length in inputs.lengths().into_iter().filter(|length| range.contains(length)) {
        let fuel = 2_000 + 25 * length.unsigned_abs();
        try_all(job, (0..12).map(|seed| inputs.long(length, seed)), fuel, 60_000)?;
    }
    Ok(())
}

/// One run with far more fuel, for loops so long that no input has finished yet.
pub(super) fn persist(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    if job.all_finished {
        return Ok(());
    }
    let (input, code) = (inputs.small(0), job.scenario.program(Version::Base));
    let finishes = || interp::execute(code, &input, LONGEST_RUN, job.deadline).end == End::Finished;
    if job.options.search && finishes() {
        job.replay(&input, LONGEST_RUN)?;
    }
    Ok(())
}

/// Asks the solver for a conflict within the bounds. Says whether wider bounds may find more.
pub(super) fn solve_within(job: &mut Job<'_>, bounds: &Bounds) -> Result<bool, Halt> {
    job.announce("unrolling the loops");
    loop {
        let open = job.open_outputs();
        if open.is_empty() {
            return Ok(false);
        }
        let unrolled = unroll(&mut job.terms, job.lowered, &open, bounds, job.deadline)?;
        let formula = unrolled.conflict(&mut job.terms);
        let found = job.conflicts.len();
        // A model that takes products for functions is often right all the same, and far cheaper.
        for arithmetic in [Arithmetic::Linear, Arithmetic::Exact] {
            match job.session.satisfy(&job.terms, &job.lowered.names, formula, arithmetic)? {
                Answer::Unsat => return Ok(unrolled.partial),
                Answer::Unknown => return Ok(false),
                Answer::Sat(model) => {
                    job.replay_model(model.input(&job.terms, &job.lowered.names))?;
                    if job.conflicts.len() > found || !model.abstracted {
                        break;
                    }
                }
            }
        }
        if job.conflicts.len() == found {
            return Ok(false);
        }
    }
}

/// Solves for the data along concrete runs whose loops have about these lengths.
pub(super) fn solve_along_runs(
    job: &mut Job<'_>,
    inputs: &Inputs,
    lengths: &[i64],
) -> Result<(), Halt> {
    for &length in lengths.iter().filter(|&&length| length <= LONGEST_UNROLLING) {
        let along = |seed| {
            Bounds::along(
                job.lowered,
                &inputs.long(length, seed),
                inputs.limits(),
                length as usize / 4,
                job.deadline,
            )
        };
        if let Some(bounds) = (0..8).find_map(along) {
            solve_within(job, &bounds)?;
        }
    }
    Ok(())
}
