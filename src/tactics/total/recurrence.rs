//! Finds why a run goes on for ever: a state that comes back, or a set that it cannot leave.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::calls::endless_recursion;
use super::facts::{facts, tidied};
use crate::certificate::{Divergence, Formula, LoopName, Recurrence};
use crate::core::{Loop, Machine, Observer, Stmt, Stop, Var, each_statement, written};
use crate::effort::total::{SETTLING_TRIPS, TRIPS_PER_RUN};
use crate::kernel::{Trip, advance, deciding, same_values};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::{Answer, Halt};
use crate::tactics::goal::Goal;

#[derive(Default)]
struct Running(FxHashMap<LoopName, Trips>);

/// A loop's trips in the whole run, and those since it was entered, if it has not been left.
#[derive(Clone, Copy, Default)]
struct Trips {
    all: usize,
    since: usize,
}

impl Observer for Running {
    fn at_head(&mut self, _: &Loop, _: usize, _: &Machine<'_>) {}

    fn stops_before_trip(&mut self, repeat: &Loop) -> bool {
        if let Some(trips) = repeat.name().map(|name| self.0.entry(name).or_default()) {
            *trips = Trips { all: trips.all + 1, since: trips.since + 1 };
        }
        false
    }

    fn leaves(&mut self, repeat: &Loop) {
        repeat.name().into_iter().for_each(|name| self.0.entry(name).or_default().since = 0);
    }
}

/// `fuel` is for the run in which to look for a repeated state.
pub(super) fn divergence(
    goal: &mut Goal<'_>,
    version: Version,
    input: &Input,
    fuel: u64,
) -> Result<Option<Divergence>, Halt> {
    let (program, deadline, mut running) = (goal.program, goal.deadline(), Running::default());
    let (code, start) =
        (program.code(version), Machine::new(&program.names, input, fuel, deadline));
    let mut stopped = start.clone();
    if stopped.run(code, &mut running) != Err(Stop::Exhausted) {
        return Ok(None);
    } else if let Some(found) = endless_recursion(goal, version, &stopped)? {
        return Ok(Some(found));
    }
    let mut loops = Vec::new();
    each_statement(code, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt
            && let Some((name, &Trips { all, since })) =
                repeat.name().and_then(|name| Some((name, running.0.get(&name)?)))
            && since > 0
        {
            loops.push((since, all - since + 1, name, stmt, &**repeat));
        }
    });
    loops.sort_by_key(|each| std::cmp::Reverse(each.0));
    for (trips, first, name, stmt, repeat) in loops {
        let (mut machine, vars) = (start.clone(), deciding(&program.names, stmt, deadline)?);
        if !advance(&mut machine, code, name, first) {
            continue;
        }
        let alone = std::slice::from_ref(stmt);
        let next = |machine: &mut Machine<'_>| advance(machine, alone, name, 2);
        if let Some((later, period)) = repetition(&machine, &vars, next) {
            let recurrence = Recurrence::Period(period);
            return Ok(Some(Divergence::Loop(name, first + later, recurrence)));
        }
        let mut passed = 0;
        for later in
            SETTLING_TRIPS.into_iter().filter(|&later| later < trips / 2).chain([trips / 2])
        {
            (passed..later).for_each(|_| _ = next(&mut machine));
            passed = later;
            let states = std::iter::successors(Some(machine.clone()), |state| {
                let mut state = state.clone();
                next(&mut state).then_some(state)
            });
            let states = states.take(TRIPS_PER_RUN).collect();
            if let Some(facts) = recurrent_set(goal, repeat, &vars, states)? {
                let recurrence = Recurrence::Set(facts);
                return Ok(Some(Divergence::Loop(name, first + later, recurrence)));
            }
        }
    }
    Ok(None)
}

/// Brent's search for a cycle. Gives the trips before it, and its length.
fn repetition<'a>(
    start: &Machine<'a>,
    vars: &BTreeSet<Var>,
    next: impl Fn(&mut Machine<'a>) -> bool,
) -> Option<(usize, usize)> {
    let (mut slow, mut fast, mut period, mut limit) = (start.clone(), start.clone(), 1, 1);
    while next(&mut fast).then(|| !same_values(&slow, &fast, vars))? {
        if period == limit {
            (slow, period, limit) = (fast.clone(), 0, 2 * limit);
        }
        period += 1;
    }
    let (mut slow, mut fast, mut before) = (start.clone(), start.clone(), 0);
    (0..period).all(|_| next(&mut fast)).then_some(())?;
    while !same_values(&slow, &fast, vars) {
        (next(&mut slow) && next(&mut fast)).then_some(())?;
        before += 1;
    }
    Some((before, period))
}

/// Houdini on facts that are true of some states in a row, and then only those that are needed.
fn recurrent_set(
    goal: &mut Goal<'_>,
    repeat: &Loop,
    vars: &BTreeSet<Var>,
    mut states: Vec<Machine<'_>>,
) -> Result<Option<Vec<Formula>>, Halt> {
    let (program, deadline, facts) = (
        goal.program,
        goal.deadline(),
        facts(&[repeat.clone().into()], (vars, &written(&repeat.body)), &mut states),
    );
    let prover = &mut goal.kernel.prover;
    let trip = Trip::of(&mut prover.terms, &states[0], repeat, &facts, deadline)?;
    let mut escape = |chosen: &[bool]| -> Result<Result<(), Option<Vec<Int>>>, Halt> {
        let violation = trip.escapes(&mut prover.terms, chosen);
        Ok(match prover.session.refute(&prover.terms, &program.names, violation)? {
            Answer::Unsat => Ok(()),
            Answer::Sat(model) => {
                Err(model.values(&prover.terms, &[&trip.after[..], &[trip.again]].concat()))
            }
            Answer::Unknown => Err(None),
        })
    };
    let mut chosen = vec![false; facts.len()];
    if escape(&chosen)?.is_err() {
        chosen.fill(true);
        while let Err(values) = escape(&chosen)? {
            let (before, values) = (chosen.clone(), values.unwrap_or_default());
            chosen.iter_mut().zip(&values).for_each(|(kept, value)| *kept &= !value.is_zero());
            if chosen == before || values[facts.len()].is_zero() {
                return Ok(None);
            }
        }
        for at in (0..facts.len()).rev() {
            if std::mem::take(&mut chosen[at]) {
                chosen[at] = escape(&chosen)?.is_err();
            }
        }
    }
    Ok(Some(facts.iter().zip(chosen).filter(|it| it.1).map(|it| tidied(goal, it.0)).collect()))
}
