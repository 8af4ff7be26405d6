//! Guesses why recursive calls return, and why one never does.

use std::collections::BTreeSet;

use super::facts::{allowed, facts, tidied};
use super::ranking::measures;
use crate::certificate::{
    Callee, Descent, Divergence, EndingClaim, Formula, Refutation, Returning, Variable,
};
use crate::core::{Expr, Machine, Names, Operator, Procedure, Recursive, Slot, Sort, Var};
use crate::effort::total::{CALL_GUESSES, SAMPLE_FUEL, TRIPS_PER_RUN};
use crate::kernel::{Returns, diverges, reachable};
use crate::lang::version::Version;
use crate::solver::Halt;
use crate::tactics::goal::Goal;

fn callee(names: &Names, procedure: Procedure) -> Callee {
    let own = names.procedure(procedure);
    Callee { name: own.name.clone(), version: own.version }
}

/// The inputs that change from call to call.
fn moving(own: &Recursive) -> BTreeSet<Var> {
    let written = own.inputs[own.arity..].iter().filter(|slot| own.outputs.contains(slot));
    own.inputs[..own.arity].iter().chain(written).map(|slot| slot.of(own.version)).collect()
}

/// Claims about the subjects' calls that the kernel accepts together.
pub(super) fn returning_calls(
    goal: &mut Goal<'_>,
    claim: &EndingClaim,
) -> Result<Vec<Returning>, Halt> {
    let (program, names) = (goal.program, &goal.program.names);
    let called = |versions: &[Version]| -> BTreeSet<Procedure> {
        let versions = versions.iter().filter(|_| names.procedures().len() > 0);
        versions.flat_map(|&own| reachable(names, program.code(own))).collect()
    };
    let leaders = claim.given().iter().map(|&version| (version, called(&[version])));
    returning(goal, called(&claim.subjects()), &Vec::from_iter(leaders))
}

/// Claims about these procedures' calls, by measures or by following a version's own procedures.
pub(crate) fn returning(
    goal: &mut Goal<'_>,
    mut open: BTreeSet<Procedure>,
    leaders: &[(Version, BTreeSet<Procedure>)],
) -> Result<Vec<Returning>, Halt> {
    let (program, names, mut known) = (goal.program, &goal.program.names, Vec::new());
    // The table has callees before their callers.
    while let Some(&first) = open.first() {
        let below = |own| reachable(names, &names.procedure(own).body);
        let cycle: Vec<Procedure> =
            below(first).into_iter().filter(|&other| below(other).contains(&first)).collect();
        open.retain(|own| *own != first && !cycle.contains(own));
        let mut add_one_of = |goal: &mut Goal<'_>, guesses: Vec<Vec<Returning>>| {
            for guess in guesses {
                let all = [&known[..], &guess].concat();
                if allowed(Returns::prove(&mut goal.kernel.prover, program, &all, 0))?.is_some() {
                    known = all;
                    return Ok::<_, Halt>(true);
                }
            }
            Ok(false)
        };
        let [always, bounded, natural] = by_measures(goal, &cycle);
        if !add_one_of(goal, always)? {
            for (version, theirs) in leaders {
                add_one_of(goal, in_step(goal, &cycle, *version, theirs))?;
            }
            _ = add_one_of(goal, bounded)? || add_one_of(goal, natural)?;
        }
    }
    Ok(known)
}

/// A definition's lists of measures, and its parameters.
type Candidates = (Vec<Vec<Expr>>, Vec<Expr>);

/// Guesses with no precondition, with one that the measures are not negative, and with one that
/// no parameter is. Each has a claim for every member of the cycle, made in the same way.
fn by_measures(goal: &mut Goal<'_>, cycle: &[Procedure]) -> [Vec<Vec<Returning>>; 3] {
    let (program, names) = (goal.program, &goal.program.names);
    let rankings = |&procedure: &Procedure| {
        let own = names.procedure(procedure);
        let mut single = measures(program, own.version, &own.body, &moving(own));
        single.retain(|it| !matches!(it, Expr::Apply(Operator::IfThenElse, _)));
        single.truncate(CALL_GUESSES);
        let params =
            Vec::from_iter(own.inputs[..own.arity].iter().map(|it| Expr::Var(it.of(own.version))));
        let several = [params.clone(), params.iter().rev().cloned().collect()];
        let several = several.into_iter().filter(|list| list.len() > 1);
        (Vec::from_iter(single.into_iter().map(|it| vec![it]).chain(several)), params)
    };
    let rankings: Vec<Candidates> = cycle.iter().map(rankings).collect();
    let count = rankings.iter().map(|own| own.0.len()).min().unwrap_or(0);
    // Where one member hands its measure on unchanged, its place in the cycle decides.
    let places: &[i64] = if cycle.len() > 1 { &[1, -1] } else { &[0] };
    [0, 1, 2].map(|kind| {
        let guess = |(at, order): (usize, i64)| {
            let member =
                |(place, (procedure, (lists, params))): (i64, (&Procedure, &Candidates))| {
                    let natural = |it: &Expr| {
                        Expr::apply(Operator::LessOrEqual, [Expr::Int(0.into()), it.clone()])
                    };
                    let when = [&[][..], &lists[at], params][kind].iter().map(natural);
                    let when: Vec<Formula> = when.map(|it| tidied(goal, &it)).collect();
                    let place = (order != 0)
                        .then(|| Expr::Int((cycle.len() as i64 + order * place).into()));
                    let measures =
                        lists[at].iter().chain(&place).map(|it| tidied(goal, it)).collect();
                    Returning {
                        callee: callee(names, *procedure),
                        when,
                        descent: Descent::Measures(measures),
                    }
                };
            (0..).zip(cycle.iter().zip(&rankings)).map(member).collect()
        };
        (0..count).flat_map(|at| places.iter().map(move |&order| (at, order))).map(guess).collect()
    })
}

/// Guesses that the cycle follows one of another version's, with the fewest outputs first.
fn in_step(
    goal: &Goal<'_>,
    cycle: &[Procedure],
    version: Version,
    theirs: &BTreeSet<Procedure>,
) -> Vec<Vec<Returning>> {
    let (program, names) = (goal.program, &goal.program.names);
    let same_name = |&own: &Procedure| names.find_procedure(version, &names.procedure(own).name);
    let leaders: Vec<Vec<Procedure>> = match cycle.iter().map(same_name).collect() {
        Some(namesakes) => vec![namesakes],
        None if cycle.len() == 1 => theirs.iter().map(|&other| vec![other]).collect(),
        None => Vec::new(),
    };
    let is_observed = |slot: Slot| program.outputs.iter().any(|output| output.slot == slot);
    let globals: [&dyn Fn(Slot) -> bool; 4] =
        [&|_| false, &|slot| names.failure() == Some(slot), &|slot| !is_observed(slot), &|_| true];
    let arity = cycle.iter().map(|&own| names.procedure(own).arity).max().unwrap_or(0);
    let mut guesses = Vec::new();
    for leaders in leaders.iter().filter(|leaders| leaders[..] != *cycle).take(CALL_GUESSES) {
        // Which written variables agree, whether the result does, and how many parameters do not.
        let choices = globals.iter().flat_map(|kept| [(kept, false), (kept, true)]);
        let choices = choices.map(|(kept, result)| (kept, result, None));
        for (kept, result, left_out) in
            choices.chain((0..arity).map(|at| (&globals[0], false, Some(at))))
        {
            let member = |(&follower, &leader): (&Procedure, &Procedure)| {
                let (own, other) = (names.procedure(follower), names.procedure(leader));
                let params = own.inputs[..own.arity].iter().enumerate().filter_map(|(at, slot)| {
                    let theirs = &other.inputs[..other.arity];
                    let partner = theirs.iter().find(|it| *it == slot).or(theirs.get(at));
                    Some((*slot, *partner.filter(|_| left_out != Some(at))?))
                });
                let shared = own.inputs[own.arity..].iter().filter(|it| other.inputs.contains(it));
                let writes = |slot: &Slot| [own, other].map(|it| it.outputs.contains(slot));
                let shared = shared.filter(|it| {
                    writes(it) == [false; 2] || (writes(it) == [true; 2] && kept(**it))
                });
                let shared: Vec<(Slot, Slot)> = shared.map(|&slot| (slot, slot)).collect();
                let results = result.then_some((own.outputs[0], other.outputs[0]));
                let outputs = shared.iter().copied().filter(|it| writes(&it.0)[0]).chain(results);
                let named = |(x, y): (Slot, Slot)| (Variable::of(names, x), Variable::of(names, y));
                let descent = Descent::Follows {
                    leader: callee(names, leader),
                    outputs: outputs.map(named).collect(),
                    inputs: params.chain(shared).map(named).collect(),
                };
                Returning { callee: callee(names, follower), when: Vec::new(), descent }
            };
            let guess: Vec<Returning> = cycle.iter().zip(leaders).map(member).collect();
            guesses.extend((!guesses.contains(&guess)).then_some(guess));
        }
    }
    guesses
}

/// A set of calls that the run's recursion cannot leave. `stopped` ran out of fuel or of depth.
pub(super) fn endless_recursion(
    goal: &mut Goal<'_>,
    version: Version,
    stopped: &Machine<'_>,
) -> Result<Option<Divergence>, Halt> {
    let (names, deadline) = (stopped.names, goal.deadline());
    let Some(middle) = stopped.unreturned.get(stopped.unreturned.len() / 2) else {
        return Ok(None);
    };
    let own = names.procedure(middle.callee);
    let calls = stopped.unreturned.iter().rev().filter(|call| call.callee == middle.callee);
    let calls: Vec<_> = calls.collect();
    let state = |at: usize| calls[at].start(stopped, SAMPLE_FUEL, deadline);
    let mut states: Vec<Machine<'_>> =
        (calls.len() / 2..calls.len()).take(TRIPS_PER_RUN).map(state).collect();
    let inputs: BTreeSet<Var> = own.inputs.iter().map(|slot| slot.of(own.version)).collect();
    let mut all = facts(&own.body, (&inputs, &moving(own)), &mut states);
    all.truncate(4 * CALL_GUESSES);
    let mut guesses: Vec<Vec<Expr>> = vec![Vec::new()];
    guesses.extend(all.iter().map(|fact| vec![fact.clone()]));
    guesses.extend(repeated_calls(own, &mut states).map(|it| vec![it]));
    for (at, first) in all.iter().enumerate().take(CALL_GUESSES) {
        guesses.extend(all[..at].iter().map(|second| vec![second.clone(), first.clone()]));
    }
    for guess in guesses {
        let is_inside = |&at: &usize| guess.iter().all(|fact| state(at).holds(fact) == Ok(true));
        let Some(first) = (0..calls.len()).find(is_inside) else { continue };
        let facts = guess.iter().map(|fact| tidied(goal, fact)).collect();
        let found = Divergence::Call(
            Callee { name: own.name.clone(), version },
            calls[first].number,
            facts,
        );
        let refutation = Refutation::new(stopped.input.clone(), vec![found.clone()]);
        if allowed(diverges(&mut goal.kernel.prover, goal.program, &refutation))?.is_some() {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// That the parameters are as in one of these states, if the states repeat.
fn repeated_calls(own: &Recursive, states: &mut [Machine<'_>]) -> Option<Expr> {
    let mut distinct = Vec::new();
    for state in states.iter_mut() {
        let params =
            own.inputs[..own.arity].iter().filter(|it| state.names.sort(**it) == Sort::Int);
        let params: Vec<Expr> = params.map(|slot| Expr::Var(slot.of(own.version))).collect();
        let is = |param: Expr| {
            let value = Expr::Int(state.evaluate(&param).ok()?);
            Some(Expr::apply(Operator::Equal, [param, value]))
        };
        let call =
            params.into_iter().map(is).try_fold(Expr::Bool(true), |all, it| Some(all.and(it?)))?;
        if distinct.contains(&call) {
            return distinct.into_iter().reduce(Expr::or);
        }
        distinct.push(call);
    }
    None
}
