//! Runs a list of tactics on a scenario.

use std::time::Instant;

use super::options::Options;
use super::outcome::{Error, Outcome, Stats, Verdict};
use super::total::Total;
use super::turns::{budget, take_turns};
use super::verdicts::{tidying_deadline, verdicts};
use super::{finishing, lints, unknown};
use crate::certificate::Certificate;
use crate::core::Program;
use crate::effort::proving::SIDE_BY_SIDE;
use crate::explain::derive;
use crate::kernel::{Halt, Kernel, Settings, check_outputs};
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::diff::Edits;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::tactics::total::dropped_measures;
use crate::tactics::{Budget, DroppedHint, Goal, Tactic, readable_certificate, review_hints};

/// Proves a merge conflict-free, or finds an input on which it is not.
///
/// # Errors
///
/// If a goal needs the solver and it is missing or broken, or if a query cannot be saved.
pub fn verify(scenario: &Scenario, options: &Options) -> Result<Outcome, Error> {
    verify_with(scenario, options, &options.tactics())
}

/// As [`verify`], with these tactics in place of the strategy's. Each runs in turn until every
/// output has a verdict. Those that ran out of effort then run once more, with ten times as much.
///
/// # Errors
///
/// As [`verify`].
pub fn verify_with(
    scenario: &Scenario,
    options: &Options,
    tactics: &[Box<dyn Tactic>],
) -> Result<Outcome, Error> {
    let (start, deadline) = (Instant::now(), Deadline::after(options.timeout));
    let mut outcome = with_deep_stack(|| match prepare(scenario, deadline) {
        Ok((edits, program)) => {
            let outcome = reproducibly(options, deadline, |options, is_patient| {
                run(&program, &edits, options, tactics, deadline, is_patient)
            });
            // Freeing a long program takes a while, and the verdict need not wait for it.
            if is_long(scenario) {
                rayon::spawn(move || with_deep_stack(|| drop((edits, program))));
            }
            outcome
        }
        Err(OutOfTime) => Ok(unknown::before_starting(scenario, options)),
    })?;
    outcome.stats.elapsed = start.elapsed();
    Ok(outcome)
}

fn is_long(scenario: &Scenario) -> bool {
    scenario.program(Version::Base).body.len() > SIDE_BY_SIDE
}

fn prepare(scenario: &Scenario, deadline: Deadline) -> Result<(Edits, Program), OutOfTime> {
    let diff = || with_deep_stack(|| scenario.edits(deadline));
    let lower = || with_deep_stack(|| Program::lower(scenario, None, deadline));
    let (edits, program) =
        if is_long(scenario) { rayon::join(diff, lower) } else { (diff(), lower()) };
    Ok((edits?, program?))
}

/// A solver that overruns its effort is killed, since one that never returns would cost the
/// verdict. But that reads the clock. So a stable outcome comes from a second run that waits,
/// unless the time limit ends that run and the first has a verdict.
fn reproducibly(
    options: &Options,
    deadline: Deadline,
    run: impl Fn(&Options, bool) -> Result<(Outcome, bool), Error>,
) -> Result<Outcome, Error> {
    let (first, has_overrun) = run(options, false)?;
    if !options.stable || !has_overrun || deadline.check().is_err() {
        return Ok(first);
    }
    let emit_smt = options.emit_smt.as_ref().map(|directory| directory.join("second-run"));
    let (second, _) = run(&Options { emit_smt, ..options.clone() }, true)?;
    let is_better = deadline.check().is_ok() || matches!(first.verdict, Verdict::Unknown(_));
    Ok(if is_better { second } else { first })
}

/// Also tells whether the clock cut some work short before the time limit.
fn run(
    program: &Program,
    edits: &Edits,
    options: &Options,
    tactics: &[Box<dyn Tactic>],
    deadline: Deadline,
    is_patient: bool,
) -> Result<(Outcome, bool), Error> {
    let settings = Settings {
        solver: options.solver.clone(),
        emit_smt: options.emit_smt.clone(),
        ..Settings::default()
    };
    let progress = |step: &str| options.progress.iter().for_each(|progress| progress.report(step));
    let notice = |hint: &DroppedHint| {
        options.notices.iter().for_each(|to| to.report(&unknown::notice(&program.scenario, hint)));
    };
    let goal = &mut Goal::new(
        Kernel::until(program, &settings, deadline),
        edits,
        options.all_outputs,
        &progress,
    );
    (goal.kernel.prover.session.is_patient, goal.on_dropped_hint) = (is_patient, &notice);
    let mut total = Total::default();
    let out_of_time = timed_out(take_turns(goal, tactics, (options, &settings), &mut total))?;
    let mut warnings = lints::check(goal);
    let wants_total = goal.replays.conflicts.is_empty()
        && (options.total || program.outputs.iter().all(|output| goal.is_proved(output)));
    if !(total.is_broken() && (options.total || options.stops_if_broken)) {
        timed_out(finishing::check(goal, !wants_total && !total.is_broken(), &mut warnings))?;
    }
    if wants_total {
        timed_out(total.decide(goal, options, [0, 1].map(|pass| budget(program, pass))))?;
    }

    goal.kernel.prover.session.limits = Budget { thorough: true, ..budget(program, 0) }.limits();
    if goal.replays.conflicts.is_empty() {
        timed_out(review_hints(goal, true))?;
    }
    let certificate = match options.explain || options.readable_proof {
        true => readable_certificate(goal),
        false => Certificate::new(goal.kernel.findings().map(|(lemma, _)| lemma.clone()).collect()),
    };
    let (mut verdict, mut outputs) = verdicts(goal, &certificate, options, out_of_time);
    let total = total.conclude(goal, options, (&mut verdict, &mut outputs), &mut warnings);
    // How far the search got by the time limit differs from run to run.
    let is_explained = options.explain && !(options.stable && out_of_time);
    let derivation = is_explained.then(|| {
        let lemmas = match &verdict {
            Verdict::Verified(proof) => Some(proof.clone()),
            _ => check_outputs(&mut goal.kernel, &certificate, &[]).ok(),
        };
        derive(program, edits, lemmas.as_ref(), tidying_deadline(deadline))
    });
    let session = &goal.kernel.prover.session;
    let outcome = Outcome {
        verdict,
        outputs,
        total,
        warnings,
        syntactically_conflict_free: Some(edits.is_syntactically_conflict_free()),
        dropped_hints: [goal.hints.dropped(), dropped_measures(program)].concat(),
        derivation,
        stats: Stats {
            holes: edits.holes(),
            solver_queries: session.tally.queries,
            query_bytes: session.tally.bytes,
            ..Stats::default()
        },
    };
    Ok((outcome, session.tally.has_overrun))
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
