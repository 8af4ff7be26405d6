//! Looks for a conflict, by running the versions and by solving their unrollings.

use std::ops::Range;

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::tactic::Tactic;
use super::unroll::{Bounds, unroll};
use crate::effort::search::{
    Batch, FIRST, GUIDE, LONG, LONGEST_RUN, LONGEST_UNROLLING, MANY, MEDIUM_LENGTH, POINTED,
    RETRIED_DEPTH, SHORTFALL, SMALL, STEPS_PER_TRIP,
};
use crate::lang::budget::OutOfTime;
use crate::lang::interp::{self, End, Input};
use crate::lang::version::Version;
use crate::solver::{Answer, Arithmetic, Halt};

/// Runs the versions on inputs of one kind.
#[derive(Clone, Copy)]
pub(crate) enum Testing {
    /// A few small inputs, on which most conflicts show.
    First,
    /// Some more, and those that the edits' own constants suggest.
    Small,
    /// Many more, and runs of medium length.
    Many,
    /// Runs as long as the program's largest constants.
    Long,
}

/// Asks the solver for a conflict within this many trips of each loop.
pub(crate) struct Unrolling(pub(crate) usize);

/// Solves for the data along concrete runs. With the loops' limits fixed, that is far cheaper.
#[derive(Clone, Copy)]
pub(crate) enum AlongRuns {
    Short,
    Long,
}

/// Runs to their end the models of failed proofs that a short run did not finish.
pub(crate) struct LongModels;

impl Tactic for LongModels {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.replays.run_postponed()?;
        Ok(Ending::Exhausted)
    }
}

impl Tactic for Testing {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        let inputs = goal.inputs();
        let small = |goal: &mut Goal<'_>, batch: Batch| {
            try_all(goal, batch.0.clone().map(|seed| inputs.small(seed)), &batch)
        };
        match self {
            Testing::First => small(goal, FIRST)?,
            Testing::Small => {
                small(goal, SMALL)?;
                try_all(goal, inputs.pointed(), &POINTED)?;
            }
            Testing::Many => {
                goal.announce("searching for a conflict");
                small(goal, MANY)?;
                try_long(goal, 0..MEDIUM_LENGTH)?;
                if !goal.replays.all_finished {
                    let samples = goal.samples()?;
                    goal.replays.all_finished = samples.have_finished();
                    if let Some(input) = samples.long_run_in_doubt(&goal.open_outputs()) {
                        goal.replays.run(input, LONGEST_RUN)?;
                    }
                }
            }
            Testing::Long => {
                try_with_ample_fuel(goal, &inputs.small(0))?;
                try_long(goal, MEDIUM_LENGTH..i64::MAX)?;
            }
        }
        Ok(Ending::Exhausted)
    }
}

/// Runs inputs until the verdict is in, or the steps are spent.
fn try_all(
    goal: &mut Goal<'_>,
    inputs: impl Iterator<Item = Input>,
    batch: &Batch,
) -> Result<(), OutOfTime> {
    let &Batch(_, fuel, steps, per_statement) = batch;
    let mut steps = steps + per_statement * goal.program.size as u64;
    for input in inputs {
        if goal.is_decided() || steps == 0 {
            break;
        }
        steps = steps.saturating_sub(goal.replays.run(&input, fuel)?);
    }
    Ok(())
}

/// Inputs that make loops about as long as the constants in this range.
fn try_long(goal: &mut Goal<'_>, range: Range<i64>) -> Result<(), OutOfTime> {
    let inputs = goal.inputs();
    for length in inputs.lengths().into_iter().filter(|length| range.contains(length)) {
        let mut batch = LONG;
        batch.1 += STEPS_PER_TRIP * length.unsigned_abs();
        try_all(goal, LONG.0.map(|seed| inputs.long(length, seed)), &batch)?;
    }
    Ok(())
}

/// For loops so long that no small input finishes on the usual fuel.
fn try_with_ample_fuel(goal: &mut Goal<'_>, input: &Input) -> Result<(), OutOfTime> {
    let base = goal.program.scenario.program(Version::Base);
    let run = interp::execute(base, input, LONGEST_RUN, goal.deadline());
    if run.end == End::Finished && (run.steps > MANY.1 || !goal.replays.all_finished) {
        goal.replays.run(input, LONGEST_RUN)?;
    }
    Ok(())
}

impl Tactic for Unrolling {
    fn run(&self, goal: &mut Goal<'_>, budget: Budget) -> Result<Ending, Halt> {
        let solved = match goal.unrolled_at {
            Some(u64::MAX) => return Ok(Ending::Exhausted),
            Some(effort) if effort >= budget.effort => Solved::TooHard,
            _ => solve_within(goal, &Bounds::up_to(self.0))?,
        };
        goal.unrolled_at = match solved {
            Solved::NoneWithinBounds => None,
            Solved::NoMoreToFind => Some(u64::MAX),
            Solved::TooHard => Some(budget.effort),
        };
        Ok(Ending::out_of_effort_if(solved == Solved::TooHard && self.0 <= RETRIED_DEPTH))
    }
}

impl Tactic for AlongRuns {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        let (inputs, mut too_hard) = (goal.inputs(), false);
        let lengths = if let AlongRuns::Short = self { vec![1, 2] } else { inputs.lengths() };
        for length in lengths.into_iter().filter(|&length| length <= LONGEST_UNROLLING) {
            let along = |seed| {
                let (input, at_least) = (inputs.long(length, seed), length as usize / SHORTFALL);
                Bounds::along(goal.program, &input, inputs.limits(), at_least, goal.deadline())
            };
            if let Some(bounds) = (0..GUIDE.1).find_map(along) {
                too_hard |= solve_within(goal, &bounds)? == Solved::TooHard;
            }
        }
        Ok(Ending::out_of_effort_if(too_hard))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Solved {
    NoneWithinBounds,
    /// The bounds cover every run, none can, no output is open, or the solver's inputs do not replay.
    NoMoreToFind,
    TooHard,
}

/// Asks the solver for conflicts within the bounds.
fn solve_within(goal: &mut Goal<'_>, bounds: &Bounds) -> Result<Solved, Halt> {
    goal.announce("unrolling the loops");
    let (program, deadline) = (goal.program, goal.deadline());
    'outputs: while !goal.is_decided() {
        let (open, terms) = (goal.open_outputs(), &mut goal.kernel.prover.terms);
        let unrolled = unroll(terms, (&program.names, &program.versions), &open, bounds, deadline)?;
        if unrolled.is_too_long {
            break;
        }
        let formula = unrolled.conflict(terms);
        // These queries are slow for their size. Paid for in advance, they keep no thread waiting.
        let session = &mut goal.kernel.prover.session;
        session.charge(session.limits.effort.unwrap_or(0) / 2)?;
        // A model that takes products for functions is often right all the same, and far cheaper.
        for arithmetic in [Arithmetic::Linear, Arithmetic::Exact] {
            let prover = &mut goal.kernel.prover;
            let model =
                match prover.session.satisfy(&prover.terms, &program.names, formula, arithmetic)? {
                    Answer::Unsat if unrolled.partial => return Ok(Solved::NoneWithinBounds),
                    Answer::Unsat => break,
                    Answer::Unknown => return Ok(Solved::TooHard),
                    Answer::Sat(model) => model,
                };
            if let Some(input) = model.input(&prover.terms, &program.names)
                && goal.replay(&input)?
            {
                continue 'outputs;
            } else if !model.abstracted {
                break;
            }
        }
        break;
    }
    Ok(Solved::NoMoreToFind)
}
