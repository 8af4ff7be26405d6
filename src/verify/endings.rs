//! Runs the versions to see how they end.

use crate::core::Term;
use crate::effort::finishing::{AMPLE, LONG_FUEL};
use crate::effort::search::FUEL_PER_STATEMENT;
use crate::kernel::Prover;
use crate::lang::interp::{self, End, Input};
use crate::lang::version::Version;
use crate::solver::{Answer, Arithmetic, Halt};
use crate::tactics::Goal;

pub(super) struct Seen {
    pub(super) steps: u64,
    pub(super) all_finished: bool,
}

/// Runs the versions only to see how they end.
pub(super) fn observe(goal: &mut Goal<'_>, input: &Input, fuel: u64) -> Result<Seen, Halt> {
    goal.check_time()?;
    let (scenario, deadline) = (&goal.program.scenario, goal.deadline());
    let run = |version, fuel| interp::execute(scenario.program(version), input, fuel, deadline);
    let fuel = fuel + FUEL_PER_STATEMENT * goal.program.size as u64;
    let (mut steps, mut slowest) = (0, 0);
    for version in [Version::Base, Version::A, Version::B] {
        let other = run(version, fuel);
        (steps, slowest) = (steps + other.steps, slowest.max(other.steps));
        if other.end != End::Finished {
            return Ok(Seen { steps, all_finished: false });
        }
    }
    let merge = run(
        Version::Merge,
        if goal.replays.merge_stopped.is_some() { fuel } else { AMPLE.0 * slowest + AMPLE.1 },
    );
    match merge.end {
        End::Finished => goal.replays.all_finished = true,
        End::AssumeFailed(_) | End::OutOfFuel(_) | End::ValueTooLarge => {
            _ = goal.replays.merge_stopped.get_or_insert_with(|| (input.clone(), merge.end))
        }
        End::OutOfTime | End::AssertFailed(_) => {}
    }
    Ok(Seen { steps: steps + merge.steps, all_finished: merge.end == End::Finished })
}

/// Runs the versions on an input that satisfies `formula`, and says whether the solver gave one.
pub(super) fn observe_solution(goal: &mut Goal<'_>, formula: Term) -> Result<bool, Halt> {
    let (Prover { terms, session, .. }, names) = (&mut goal.kernel.prover, &goal.program.names);
    if formula != Term::TRUE
        && let Answer::Sat(model) = session.satisfy(terms, names, formula, Arithmetic::Exact)?
        && let Some(input) = model.input(terms, names)
    {
        observe(goal, &input, LONG_FUEL)?;
        return Ok(true);
    }
    Ok(false)
}
