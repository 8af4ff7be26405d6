//! The warnings about runs that do not finish, of which the property says nothing.

use rustc_hash::FxHashSet;

use super::endings::{observe, observe_solution};
use super::outcome::{Verdict, Warning, WarningKind};
use super::reach;
use crate::core::{Stmt, Term, each_statement};
use crate::effort::finishing::{AMPLE, AT_LENGTH, BRIEFLY, FUEL, LONG_FUEL, QUERIES, TRIPS};
use crate::effort::search::{FUEL_PER_STATEMENT, LONGEST_RUN, OVERRUN, USUAL_SIZES};
use crate::lang::interp::{self, End, Input};
use crate::lang::version::Version;
use crate::solver::Halt;
use crate::tactics::{Bounds, Goal, unroll};
use crate::witness::{Ending, shrunk_for_unfinished_merge};

/// Whether any version has a loop, an `assume` or a recursive call, and whether the merge assumes.
fn may_stop(goal: &Goal<'_>) -> (bool, bool) {
    let (mut loops, mut assumes) = (false, [false; 4]);
    for (code, assumes) in goal.program.versions.iter().zip(&mut assumes) {
        each_statement(code, &mut |stmt| {
            loops |= matches!(stmt, Stmt::Loop(_));
            *assumes |= matches!(stmt, Stmt::Assume(_));
        });
    }
    (loops || assumes != [false; 4], assumes[Version::Merge.index()])
}

/// Warns if no input is found on which all finish. With `for_hangs`, also looks for one on which
/// only the merge does not.
pub(super) fn check(
    goal: &mut Goal<'_>,
    for_hangs: bool,
    warnings: &mut Vec<Warning>,
) -> Result<(), Halt> {
    if !may_stop(goal).0 {
        return Ok(());
    }
    // A conflict is reported at once, with only what was seen on the way.
    let result = if goal.replays.conflicts.is_empty() { explore(goal, for_hangs) } else { Ok(()) };
    let proved = goal.program.outputs.iter().all(|output| goal.is_proved(output));
    if !goal.replays.all_finished && (proved || result.is_ok()) {
        let message =
            "no input was found on which all four versions finish, so the verdict may say nothing";
        warnings.push(Warning {
            kind: WarningKind::Vacuous,
            message: message.to_owned(),
            place: None,
            input: None,
        });
    }
    result
}

/// The warning that the total claim is broken, or else that the merge was seen to stop short.
pub(super) fn warn(goal: &mut Goal<'_>, total: Option<&Verdict>, warnings: &mut Vec<Warning>) {
    if let Some(Verdict::Conflict(conflict)) = total {
        let (merge, kind) = (Version::Merge, WarningKind::MergeDoesNotFinish);
        let hang = conflict.hangs().iter().find(|hang| hang.version == merge);
        let stop = conflict.failed_assumption(merge).or(conflict.failed_assertion(merge));
        let place = stop.map(|span| (span, "this is false in the merge".to_owned()));
        let place =
            place.or(hang.map(|hang| (hang.span, "this never ends in the merge".to_owned())));
        let what = match (conflict.ending(Version::Base), conflict.ending(merge)) {
            (Ending::Finished, Ending::AssumeFailed) => {
                "base, a and b finish but the merge fails an `assume`"
            }
            (Ending::Finished, _) => "base, a and b finish but the merge runs for ever",
            (_, Ending::Finished) => {
                "base does not finish, and the merge lacks the outputs of a variant that does"
            }
            _ => "a variant finishes where base does not, but the merge does not finish",
        };
        let message = format!("on some input {what}, and the verdict does not cover that input");
        warnings.push(Warning { kind, message, place, input: Some(conflict.input().clone()) });
    } else if let Some((input, end)) = goal.replays.merge_stopped.take()
        && !matches!(total, Some(Verdict::Verified(_)))
    {
        let (how, place) = match end {
            End::AssumeFailed(span) => {
                ("fails an `assume`", Some((span, "this is false in the merge".to_owned())))
            }
            End::OutOfFuel(span) => {
                ("runs on and on", Some((span, "the merge was still in this loop".to_owned())))
            }
            _ => ("computes ever larger numbers", None),
        };
        let message = format!(
            "on some input base, a and b finish but the merge {how}, and the verdict does not cover that input"
        );
        let fuel = AMPLE.1 + FUEL_PER_STATEMENT * goal.program.size as u64;
        let input =
            shrunk_for_unfinished_merge(&goal.program.scenario, &input, end, fuel, goal.deadline());
        warnings.push(Warning {
            kind: WarningKind::MergeDoesNotFinish,
            message,
            place,
            input: Some(input),
        });
    }
}

pub(super) fn explore(goal: &mut Goal<'_>, for_hangs: bool) -> Result<(), Halt> {
    goal.announce("checking that the versions finish");
    // Most programs finish on zeros, and choosing better inputs takes a walk of all the code.
    if !for_hangs && (goal.replays.all_finished || finishes_on_zeros(goal)) {
        goal.replays.all_finished = true;
        return Ok(());
    }
    let inputs = goal.inputs();
    let (mut steps, mut finished) = (0, Vec::new());
    for seed in 0..AT_LENGTH.0 {
        let enough = if goal.replays.all_finished {
            !for_hangs || seed >= BRIEFLY.0 || steps > BRIEFLY.1
        } else {
            steps > AT_LENGTH.1 + AT_LENGTH.2 * goal.program.size as u64
        };
        if enough {
            break;
        }
        let input = inputs.small(seed);
        let seen = observe(goal, &input, FUEL)?;
        steps += seen.steps;
        finished.extend(seen.all_finished.then_some(input));
    }
    goal.kernel.prover.session.limits.effort = Some(QUERIES.0);
    if for_hangs && may_stop(goal).1 && goal.replays.merge_stopped.is_none() {
        solve_for(goal, Wanted::OnlyMergeFails)?;
    }
    for attempt in 0..5 {
        match attempt {
            _ if goal.replays.all_finished => break,
            0 => _ = observe(goal, &inputs.small(0), LONGEST_RUN)?,
            1 => _ = observe(goal, &inputs.long(USUAL_SIZES[1] + OVERRUN, 0), LONG_FUEL)?,
            2 => solve_for(goal, Wanted::AllFinish(2))?,
            3 => solve_for(goal, Wanted::AssumesHold)?,
            _ => solve_for(goal, Wanted::AllFinish(TRIPS.2))?,
        }
    }
    if for_hangs && goal.replays.merge_stopped.is_none() {
        reach::explore(goal, &finished)?;
    }
    Ok(())
}

fn finishes_on_zeros(goal: &Goal<'_>) -> bool {
    let (program, zeros) = (goal.program, Input::default());
    let fuel = FUEL + FUEL_PER_STATEMENT * program.size as u64;
    Version::ALL.into_iter().all(|version| {
        let run = interp::execute(program.scenario.program(version), &zeros, fuel, goal.deadline());
        run.end == End::Finished
    })
}

/// What to ask the solver for. Its answer is run before it counts.
#[derive(Clone, Copy)]
enum Wanted {
    /// All finish within this many trips of each loop.
    AllFinish(usize),
    /// The `assume`s that come early hold, however long the loops are.
    AssumesHold,
    OnlyMergeFails,
}

fn solve_for(goal: &mut Goal<'_>, wanted: Wanted) -> Result<(), Halt> {
    let trips = if let Wanted::AllFinish(trips) = wanted { trips } else { TRIPS.0 };
    let (program, deadline, terms) = (goal.program, goal.deadline(), &mut goal.kernel.prover.terms);
    let unrolled =
        unroll(terms, (&program.names, &program.versions), &[], &Bounds::up_to(trips), deadline)?;
    let formula = match wanted {
        Wanted::AllFinish(_) => unrolled.finishing(terms, &Version::ALL),
        Wanted::AssumesHold => terms.and(&unrolled.assumed.concat()),
        Wanted::OnlyMergeFails => {
            // What another version assumes too cannot fail in the merge alone, and needs no solver.
            let theirs: FxHashSet<&Term> = unrolled.assumed[..3].iter().flatten().collect();
            let own = unrolled.assumed[3].iter().filter(|fact| !theirs.contains(fact));
            let own = terms.and(&own.copied().collect::<Vec<_>>());
            let both = [unrolled.finishing(terms, &Version::ALL[..3]), terms.not(own)];
            terms.and(&both)
        }
    };
    observe_solution(goal, formula).map(drop)
}
