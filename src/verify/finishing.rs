//! The warnings about runs that do not finish, of which the property says nothing.

use rustc_hash::FxHashSet;

use super::job::Job;
use super::{Warning, WarningKind, reach};
use crate::ir::{Stmt, each_statement};
use crate::lang::interp::{self, End, Input};
use crate::lang::version::Version;
use crate::logic::Term;
use crate::refute::{Bounds, Inputs, unroll};
use crate::smt::{Answer, Arithmetic, Halt};
use crate::witness::shrunk_for_unfinished_merge;

const FUEL: u64 = 2_000;
/// The merge gets this many times the steps of the slowest other version, and then some.
const AMPLE: (u64, u64) = (200, 400_000);
pub(super) const LONG_FUEL: u64 = 3_000_000;
const EFFORT: u64 = 1_000;

pub(super) fn check(job: &mut Job<'_>, warnings: &mut Vec<Warning>) -> Result<(), Halt> {
    let (mut loops, mut assumes) = (false, [false; 4]);
    for (code, assumes) in job.lowered.versions.iter().zip(&mut assumes) {
        each_statement(code, &mut |stmt| {
            loops |= matches!(stmt, Stmt::Loop(_));
            *assumes |= matches!(stmt, Stmt::Assume(_));
        });
    }
    if !loops && assumes == [false; 4] {
        return Ok(());
    }
    // A conflict is reported at once, with only what was seen on the way.
    let result = if job.conflicts.is_empty() {
        explore(job, assumes[Version::Merge.index()])
    } else {
        Ok(())
    };
    let proved = job.ledger.proof(job.lowered.outputs.iter()).is_some();
    if !job.all_finished && (proved || result.is_ok()) {
        let message =
            "no input was found on which all four versions finish, so the verdict may say nothing";
        warnings.push(Warning {
            kind: WarningKind::Vacuous,
            message: message.to_owned(),
            place: None,
            input: None,
        });
    }
    if let Some((input, end)) = job.merge_stopped.take() {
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
        let fuel = AMPLE.1 + 4 * job.length;
        let input = shrunk_for_unfinished_merge(job.scenario, &input, end, fuel, job.deadline);
        warnings.push(Warning {
            kind: WarningKind::MergeDoesNotFinish,
            message,
            place,
            input: Some(input),
        });
    }
    result
}

fn explore(job: &mut Job<'_>, merge_assumes: bool) -> Result<(), Halt> {
    job.announce("checking that the versions finish");
    let inputs = Inputs::new(job.lowered);
    let (mut steps, mut finished) = (0, Vec::new());
    for seed in 0..200 {
        let enough = if job.all_finished {
            seed >= 20 || steps > 12_000
        } else {
            steps > 200_000 + 8 * job.length
        };
        if enough {
            break;
        }
        let input = inputs.small(seed);
        let seen = observe(job, &input, FUEL)?;
        steps += seen.steps;
        finished.extend(seen.all_finished.then_some(input));
    }
    job.session.effort = Some(EFFORT);
    if merge_assumes && job.merge_stopped.is_none() {
        solve_for(job, Wanted::OnlyMergeFails)?;
    }
    for attempt in 0..5 {
        match attempt {
            _ if job.all_finished => break,
            0 => _ = observe(job, &inputs.small(0), LONG_FUEL)?,
            1 => _ = observe(job, &inputs.long(135, 0), LONG_FUEL / 10)?,
            2 => solve_for(job, Wanted::AllFinish(2))?,
            3 => solve_for(job, Wanted::AssumesHold)?,
            _ => solve_for(job, Wanted::AllFinish(40))?,
        }
    }
    if job.merge_stopped.is_none() {
        reach::explore(job, &inputs, &finished)?;
    }
    Ok(())
}

pub(super) struct Seen {
    steps: u64,
    pub(super) all_finished: bool,
}

/// Runs the versions only to see how they end.
pub(super) fn observe(job: &mut Job<'_>, input: &Input, fuel: u64) -> Result<Seen, Halt> {
    job.deadline.check()?;
    let run =
        |version, fuel| interp::execute(job.scenario.program(version), input, fuel, job.deadline);
    let fuel = fuel + 4 * job.length;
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
        if job.merge_stopped.is_some() { fuel } else { AMPLE.0 * slowest + AMPLE.1 },
    );
    match merge.end {
        End::Finished => job.all_finished = true,
        End::AssumeFailed(_) | End::OutOfFuel(_) | End::ValueTooLarge => {
            _ = job.merge_stopped.get_or_insert_with(|| (input.clone(), merge.end))
        }
        End::OutOfTime => {}
    }
    Ok(Seen { steps: steps + merge.steps, all_finished: merge.end == End::Finished })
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

fn solve_for(job: &mut Job<'_>, wanted: Wanted) -> Result<(), Halt> {
    let trips = if let Wanted::AllFinish(trips) = wanted { trips } else { 3 };
    let terms = &mut job.terms;
    let unrolled = unroll(terms, job.lowered, &[], &Bounds::up_to(trips), job.deadline)?;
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
    observe_solution(job, formula).map(drop)
}

/// Runs the versions on an input that satisfies `formula`, and says whether the solver gave one.
pub(super) fn observe_solution(job: &mut Job<'_>, formula: Term) -> Result<bool, Halt> {
    let (terms, names) = (&job.terms, &job.lowered.names);
    if formula != Term::TRUE
        && let Answer::Sat(model) = job.session.satisfy(terms, names, formula, Arithmetic::Exact)?
        && let Some(input) = model.input(terms, names)
    {
        observe(job, &input, LONG_FUEL / 10)?;
        return Ok(true);
    }
    Ok(false)
}
