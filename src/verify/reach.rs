//! Looks for the rare input on which only the merge runs for ever, by reaching each of its edits.
//!
//! All of this works on slices that keep only what decides whether a version finishes.

use super::endings::{observe, observe_solution};
use crate::certificate::Keep;
use crate::core::{Block, Expr, Machine, Stmt, Stop, each_statement};
use crate::effort::finishing::{LONG_FUEL, MAX_BRANCHES, PROBE_FUEL, QUERIES, TRIPS};
use crate::kernel::slice;
use crate::lang::budget::OutOfTime;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::Halt;
use crate::tactics::{Bounds, Goal, unroll};

const MERGE: usize = 3;
const OTHERS: [Version; 3] = [Version::Base, Version::A, Version::B];

/// A statement of the merge, and which of its blocks is meant. A missing `else` counts as one.
type Branch<'a> = (&'a Stmt, usize);

/// `finished` are the inputs on which all four versions have been seen to finish.
pub(super) fn explore(goal: &mut Goal<'_>, finished: &[Input]) -> Result<(), Halt> {
    let Some(mut sliced) = termination_slices(goal)? else { return Ok(()) };
    let merge = sliced[MERGE].clone();
    let branches = edited_branches(&merge, &sliced[..MERGE]);
    let mut unreached: Vec<Block> = branches.into_iter().map(|at| probed(&merge, at)).collect();
    let reaches = |goal: &Goal<'_>, probe: &Block, input: &Input| {
        let mut machine = Machine::new(
            &goal.program.names,
            input,
            PROBE_FUEL + goal.program.size as u64,
            goal.deadline(),
        );
        machine.run(probe, &mut ()) == Err(Stop::AssumeFailed)
    };
    unreached.retain(|probe| !finished.iter().any(|input| reaches(goal, probe, input)));

    let inputs = goal.inputs();
    let long = inputs.lengths().into_iter().map(|length| inputs.long(length, 0));
    for input in inputs.pointed().chain(long) {
        if goal.replays.merge_stopped.is_none()
            && unreached.iter().any(|probe| reaches(goal, probe, &input))
            && observe(goal, &input, LONG_FUEL)?.all_finished
        {
            unreached.retain(|probe| !reaches(goal, probe, &input));
        }
    }
    // Starting a solver costs more than the usual verification, and asking a running one does not.
    if goal.replays.merge_stopped.is_some()
        || (unreached.is_empty() && goal.kernel.prover.session.tally.queries == 0)
    {
        return Ok(());
    }
    goal.kernel.prover.session.limits.effort = Some(QUERIES.1);
    solve_for_longer_run(goal, &sliced)?;
    for probe in unreached.into_iter().take(MAX_BRANCHES.1) {
        if goal.replays.merge_stopped.is_none() {
            sliced[MERGE] = probe;
            solve_for_probe(goal, &sliced)?;
        }
    }
    Ok(())
}

/// `None` if the merge has no loop, or finishes just when another version does.
fn termination_slices(goal: &Goal<'_>) -> Result<Option<[Block; 4]>, OutOfTime> {
    let names = &goal.program.names;
    let sliced =
        |version| slice(goal.program.code(version), names, [], Keep::Termination, goal.deadline());
    let (merge, mut loops) = (sliced(Version::Merge)?, false);
    each_statement(&merge, &mut |stmt| loops |= matches!(stmt, Stmt::Loop(_)));
    let mut versions: [Block; 4] = Default::default();
    for other in OTHERS {
        versions[other.index()] = sliced(other)?;
        if !loops || Stmt::same_block(&versions[other.index()], &merge) {
            return Ok(None);
        }
    }
    versions[MERGE] = merge;
    Ok(Some(versions))
}

/// The branches of each `if` and loop of the merge that some other version does not have.
fn edited_branches<'a>(merge: &'a [Stmt], others: &[Block]) -> Vec<Branch<'a>> {
    let mut others: Vec<_> = others.iter().map(|code| (compound_statements(code), 0)).collect();
    let mut is_edited = |stmt: &&Stmt| {
        !others.iter_mut().all(|(theirs, last)| {
            // The match is nearly always just after the last one.
            let mut places = (*last..theirs.len()).chain(0..*last);
            places.find(|&at| theirs[at].same_code(stmt)).map(|at| *last = at).is_some()
        })
    };
    let branches = |stmt: &'a Stmt| {
        (0..if matches!(stmt, Stmt::If(..)) { 2 } else { 1 }).map(move |block| (stmt, block))
    };
    let edited = compound_statements(merge).into_iter().filter(&mut is_edited);
    edited.flat_map(branches).take(MAX_BRANCHES.0).collect()
}

fn compound_statements(code: &[Stmt]) -> Vec<&Stmt> {
    let mut found = Vec::new();
    each_statement(code, &mut |stmt| {
        found.extend(matches!(stmt, Stmt::If(..) | Stmt::Loop(_)).then_some(stmt));
    });
    found
}

/// The code with `assume false` for the branch and no other `assume`, so that it fails just on
/// the inputs that reach the branch.
fn probed(code: &[Stmt], branch: Branch<'_>) -> Block {
    let rebuilt = |stmt: &Stmt| {
        let block = |at: usize| {
            if std::ptr::eq(stmt, branch.0) && at == branch.1 {
                vec![Stmt::Assume(Expr::Bool(false))]
            } else {
                probed(stmt.blocks()[at], branch)
            }
        };
        match stmt {
            Stmt::Assume(_) => None,
            Stmt::If(cond, ..) => Some(Stmt::If(cond.clone(), block(0), block(1))),
            Stmt::Loop(repeat) => Some(repeat.with(repeat.cond.clone(), block(0)).into()),
            simple => Some(simple.clone()),
        }
    };
    code.iter().filter_map(rebuilt).collect()
}

/// Asks for an input on which the others finish in a few trips, and the merge not in twice as many.
fn solve_for_longer_run(goal: &mut Goal<'_>, sliced: &[Block; 4]) -> Result<(), Halt> {
    let (names, deadline, terms) =
        (&goal.program.names, goal.deadline(), &mut goal.kernel.prover.terms);
    let short = unroll(terms, (names, sliced), &[], &Bounds::up_to(TRIPS.0), deadline)?;
    let long = unroll(terms, (names, sliced), &[], &Bounds::up_to(2 * TRIPS.0), deadline)?;
    let both = [short.finishing(terms, &OTHERS), terms.not(long.within[MERGE])];
    let formula = terms.and(&both);
    observe_solution(goal, formula).map(drop)
}

/// Asks for an input that reaches the probe: a short run if there is one, else a run of any length.
fn solve_for_probe(goal: &mut Goal<'_>, probed: &[Block; 4]) -> Result<(), Halt> {
    for trips in [TRIPS.0, TRIPS.1] {
        let (names, deadline, terms) =
            (&goal.program.names, goal.deadline(), &mut goal.kernel.prover.terms);
        let unrolled = unroll(terms, (names, probed), &[], &Bounds::up_to(trips), deadline)?;
        let others = if trips == TRIPS.0 {
            unrolled.finishing(terms, &OTHERS)
        } else {
            terms.and(&unrolled.assumed[..MERGE].concat())
        };
        let missed = terms.and(&unrolled.assumed[MERGE]);
        let both = [others, terms.not(missed)];
        let formula = terms.and(&both);
        if observe_solution(goal, formula)? {
            break;
        }
    }
    Ok(())
}
