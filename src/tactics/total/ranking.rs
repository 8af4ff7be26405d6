//! Guesses ranking functions: linear, lexicographic and phased.
//!
//! A guess is fitted to the trips of sample runs, and then to those that the solver finds against it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::core::{
    Executor, Expr, Loop, LoopId, Machine, Names, Observer, Operator, Program, Slot, Sort, Stmt,
    Term, Terms, Unbound, Var, each_statement, lower_assertion, written,
};
use crate::effort::total::{MAX_MEASURES, RANKING_ROUNDS, SAMPLE_FUEL, TRIPS_PER_RUN};
use crate::kernel::{Ended, Prover, descends};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::{Answer, Halt};
use crate::tactics::goal::Goal;

/// Rankings for one loop, the likeliest first.
#[derive(Default)]
pub(super) struct Guess {
    pub(super) rankings: Vec<Vec<Expr>>,
    /// The first needs no invariant.
    pub(super) is_certain: bool,
}

/// Each measure before and after a trip that is not the last.
type Step = Vec<(Int, Int)>;

/// A guess for each loop of one version's code. On the samples that code should end.
pub(super) fn guess<'c>(
    goal: &mut Goal<'_>,
    (version, code): (Version, &'c [Stmt]),
    samples: &[Input],
) -> Result<Vec<(&'c Loop, Guess)>, Halt> {
    let (program, mut loops, mut tracer) = (goal.program, Vec::new(), Tracer::default());
    each_statement(code, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            let measures =
                measures(program, version, std::slice::from_ref(stmt), &written(&repeat.body));
            tracer.loops.insert(repeat.id, Trace { measures, ..Trace::default() });
            loops.push(&**repeat);
        }
    });
    for input in samples.iter().filter(|_| !loops.is_empty()) {
        goal.check_time()?;
        let fuel = SAMPLE_FUEL + program.size as u64;
        let machine = Machine::new(&program.names, input, fuel, goal.deadline());
        if machine.clone().run(code, &mut ()).is_ok() {
            tracer.loops.values_mut().for_each(|trace| trace.seen = 0);
            _ = { machine }.run(code, &mut tracer);
        }
    }
    let refined = loops.into_iter().map(|repeat| {
        let trace = tracer.loops.remove(&repeat.id).unwrap_or_default();
        Ok((repeat, refine(goal, repeat, trace)?))
    });
    refined.collect()
}

/// What may fall: the user's hints, then the gaps that the code compares, then truth values and
/// the variables themselves.
pub(super) fn measures(
    program: &Program,
    version: Version,
    code: &[Stmt],
    modified: &BTreeSet<Var>,
) -> Vec<Expr> {
    let names = &program.names;
    let bare = |slot: Slot| Some(Expr::Var(slot.of(version)));
    let hints = program.scenario.invariants().iter().filter_map(|hint| hint.measures()).flatten();
    let hints = hints.filter_map(|hint| {
        lower_assertion(&program.scenario, names, &bare, hint, Sort::Int).ok().map(|it| it.value)
    });
    let (mut gaps, mut truths) = (Vec::from_iter(hints), Vec::new());
    let number = |value: i64| Expr::Int(value.into());
    let minus = |x: &Expr, y: &Expr| match y {
        Expr::Int(zero) if zero.is_zero() => x.clone(),
        _ => Expr::apply(Operator::Sub, [x.clone(), y.clone()]),
    };
    let mut either_way = |cond: &Expr| {
        let value = |yes, no| Expr::apply(Operator::IfThenElse, [cond.clone(), yes, no]);
        truths.extend([value(number(1), number(0)), value(number(0), number(1))]);
    };
    let mut read = |expr: &Expr| {
        expr.each(&mut |part| match part {
            Expr::Apply(Operator::Less | Operator::LessOrEqual | Operator::Equal, sides) => {
                gaps.extend([minus(&sides[1], &sides[0]), minus(&sides[0], &sides[1])]);
                either_way(part);
            }
            Expr::Var(flag) if names.sort(flag.slot()) == Sort::Bool => either_way(part),
            _ => {}
        });
    };
    each_statement(code, &mut |stmt| stmt.expressions().for_each(&mut read));
    let scalars = modified.iter().filter(|var| names.sort(var.slot()) == Sort::Int);
    let scalars = scalars.flat_map(|&var| [Expr::Var(var), minus(&number(0), &Expr::Var(var))]);
    let mut found = Vec::new();
    for measure in gaps.into_iter().take(MAX_MEASURES).chain(scalars).chain(truths) {
        let (mut moves, mut is_own) = (false, true);
        measure.each_var(&mut |var| {
            moves |= modified.contains(&var);
            is_own &= var.version() == version;
        });
        if moves
            && is_own
            && is_plain(&measure)
            && found.len() < 2 * MAX_MEASURES
            && !found.contains(&measure)
        {
            found.push(measure);
        }
    }
    found
}

/// Whether a part of an expression has a value on its own: it reads no quantifier's variable, and
/// makes no recursive call.
pub(super) fn is_plain(expr: &Expr) -> bool {
    let mut is_plain = true;
    expr.each(&mut |part| {
        use Operator::{Bound, Output, Returns};
        is_plain &= !matches!(part, Expr::Apply(Bound(_) | Output(..) | Returns(_), _));
    });
    is_plain
}

#[derive(Default)]
struct Tracer {
    loops: FxHashMap<LoopId, Trace>,
}

#[derive(Default)]
struct Trace {
    measures: Vec<Expr>,
    steps: Vec<Step>,
    last: Option<Vec<Int>>,
    /// The trips of this run so far.
    seen: usize,
}

impl Observer for Tracer {
    fn at_head(&mut self, repeat: &Loop, trips: usize, machine: &Machine<'_>) {
        let Some(trace) = self.loops.get_mut(&repeat.id) else { return };
        let before = trace.last.take().filter(|_| trips > 0);
        trace.seen += 1;
        if trace.seen > TRIPS_PER_RUN {
            return;
        }
        let mut machine = machine.clone();
        if machine.holds(&repeat.cond) == Ok(true) {
            trace.last = trace.measures.iter().map(|it| machine.evaluate(it).ok()).collect();
            let both = before.zip(trace.last.clone());
            trace.steps.extend(both.map(|(old, new)| old.into_iter().zip(new).collect()));
        }
    }
}

/// Takes, again and again, the measure that rises on no step that is left and falls on the most.
fn fit(count: usize, steps: &[Step]) -> Option<Vec<usize>> {
    let falls = |(old, new): &(Int, Int)| new < old && !old.is_negative();
    let rises = |(old, new): &(Int, Int)| new > old && !new.is_negative();
    let (mut left, mut chosen): (Vec<&Step>, _) = (steps.iter().collect(), Vec::new());
    while !left.is_empty() {
        let steady = (0..count).filter(|&at| !left.iter().any(|step| rises(&step[at])));
        let gains = steady.map(|at| (at, left.iter().filter(|step| falls(&step[at])).count()));
        let (best, _) = gains.rev().max_by_key(|gain| gain.1).filter(|gain| gain.1 > 0)?;
        left.retain(|step| !falls(&step[best]));
        chosen.push(best);
    }
    Some(chosen)
}

fn refine(goal: &mut Goal<'_>, repeat: &Loop, mut trace: Trace) -> Result<Guess, Halt> {
    let (names, deadline, count) = (&goal.program.names, goal.deadline(), trace.measures.len());
    let prover = &mut goal.kernel.prover;
    let (goes_on, values) =
        symbolic_step(&mut prover.terms, names, repeat, &trace.measures, deadline)?;
    let escape = |prover: &mut Prover, chosen: &[usize]| {
        let pick = |from: usize| Vec::from_iter(chosen.iter().map(|at| values[from + at]));
        let falls = descends(&mut prover.terms, &pick(0), &pick(count));
        let both = [goes_on, prover.terms.not(falls)];
        let violation = prover.terms.and(&both);
        prover.session.refute(&prover.terms, names, violation)
    };
    let mut fits: Vec<Vec<usize>> = Vec::new();
    let mut is_certain = false;
    for _ in 0..RANKING_ROUNDS {
        let Some(chosen) = fit(count, &trace.steps) else { break };
        let answer = escape(prover, &chosen)?;
        fits.push(chosen);
        match answer {
            Answer::Sat(model) if let Some(all) = model.values(&prover.terms, &values) => {
                let (old, new) = all.split_at(count);
                trace.steps.push(old.iter().cloned().zip(new.iter().cloned()).collect());
            }
            answer => {
                is_certain = matches!(answer, Answer::Unsat);
                break;
            }
        }
    }
    if let Some(chosen) = fits.last_mut().filter(|chosen| is_certain && chosen.len() > 1) {
        for at in (0..chosen.len()).rev() {
            let fewer = [&chosen[..at], &chosen[at + 1..]].concat();
            if let Answer::Unsat = escape(prover, &fewer)? {
                *chosen = fewer;
            }
        }
    }
    // With no invariant the solver's steps may be unreachable, so the first fit is kept as well.
    let (first, last) = (fits.first().cloned(), fits.pop());
    let mut kept = Vec::from_iter(first.filter(|first| !is_certain && !first.is_empty()));
    kept.extend(last.filter(|last| !kept.contains(last)));
    let measures = |chosen: Vec<usize>| match &chosen[..] {
        [] if !is_certain => trace.measures.iter().take(1).cloned().collect(),
        _ => chosen.into_iter().map(|at| trace.measures[at].clone()).collect(),
    };
    Ok(Guess { rankings: kept.into_iter().map(measures).collect(), is_certain })
}

/// That a trip is made and is not the last, and the measures before it and then after it.
fn symbolic_step(
    terms: &mut Terms,
    names: &Names,
    repeat: &Loop,
    measures: &[Expr],
    deadline: Deadline,
) -> Result<(Term, Vec<Term>), Halt> {
    let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
    let mut ended = Ended(vec![executor.evaluate(&repeat.cond)]);
    let mut values: Vec<Term> = measures.iter().map(|it| executor.evaluate(it)).collect();
    executor.run(&repeat.body, &mut ended)?;
    ended.0.push(executor.evaluate(&repeat.cond));
    values.extend(measures.iter().map(|it| executor.evaluate(it)));
    Ok((terms.and(&ended.0), values))
}
