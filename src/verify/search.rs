//! Looks for a conflict, by running the versions and by solving their unrollings.

use super::job::Job;
use crate::budget::OutOfTime;
use crate::interp::{End, Input};
use crate::refute::{Bounds, Inputs, unroll};
use crate::smt::{Answer, Arithmetic, Halt};
use crate::version::Version;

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
pub(super) fn glance(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    try_all(job, (0..24).map(|seed| inputs.small(seed)), 1_000, 30_000 + 4 * job.length)
}

/// Many more, and long runs.
pub(super) fn hunt(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    job.announce("searching for a conflict");
    try_all(job, (24..600).map(|seed| inputs.small(seed)), 2_000, 300_000 + 8 * job.length)?;
    let lengths = inputs.lengths();
    let long =
        (0..12).flat_map(|seed| lengths.iter().map(move |&length| inputs.long(length, seed)));
    try_all(job, long, 100_000, 1_000_000)
}

/// Runs so long that even small inputs did not finish before.
pub(super) fn persist(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), OutOfTime> {
    for seed in (0..3).filter(|_| job.options.search) {
        let input = inputs.small(seed);
        let starved = |ends: [End; 4]| {
            ends.iter().all(|end| matches!(end, End::OutOfFuel(_) | End::Finished))
        };
        if !job.is_decided() && job.replay(&input, 2_000)?.0.is_some_and(starved) {
            job.replay(&input, 2_000_000)?;
        }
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
        let finishing = unrolled.finishing(&mut job.terms, &Version::ALL);
        let formula = job.terms.and(&[finishing, unrolled.conflict]);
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

/// Solves for the data along long concrete runs.
pub(super) fn solve_along_runs(job: &mut Job<'_>, inputs: &Inputs) -> Result<(), Halt> {
    for length in inputs.lengths().into_iter().filter(|&length| length <= 1_100) {
        let along = |seed| {
            Bounds::along(job.lowered, &inputs.long(length, seed), inputs.limits(), job.deadline)
        };
        if let Some(bounds) = (0..8).find_map(along) {
            solve_within(job, &bounds)?;
        }
    }
    Ok(())
}
