//! How a loop moves the arguments of a call that a hint is about.
//!
//! A hint such as `r * power(x, e) == power(g, n)` survives a trip only by a fact that relates the
//! call before the trip to the call after it. That fact is a contract to be found.

use crate::core::{
    Executor, Expr, Op, Operator, Procedure, Program, Slot, Sort, Symbol, Term, Terms, Unbound,
    Var, lower_assertion, outermost_loops,
};
use crate::effort::guessing::MAX_SURVEYED_TERMS;
use crate::kernel::Summarise;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::version::Version;

/// Its terms are over [`Symbol::Param`]s, which stand for the inputs before the trip.
#[derive(PartialEq)]
pub(super) struct Transition {
    pub(super) callee: Procedure,
    pub(super) next: Vec<Term>,
    /// The loop's condition, or true if that reads more than the call's inputs.
    pub(super) guard: Term,
    /// The comparisons of the trip.
    pub(super) tests: Vec<Term>,
}

/// The calls in the scenario's hints, read for each of these versions.
pub(crate) fn hinted_calls(program: &Program, versions: &[Version]) -> Vec<(Procedure, Vec<Expr>)> {
    let mut calls = Vec::new();
    for (hint, &version) in program
        .scenario
        .invariants()
        .iter()
        .flat_map(|hint| versions.iter().map(move |own| (hint, own)))
    {
        let bare = |slot: Slot| Some(Expr::Var(slot.of(version)));
        let Ok(lowered) =
            lower_assertion(&program.scenario, &program.names, &bare, &hint.expr, Sort::Bool)
        else {
            continue;
        };
        lowered.value.each(&mut |part| {
            if let Expr::Apply(Operator::Output(callee, _), inputs) = part {
                calls.push((*callee, inputs.to_vec()));
            }
        });
    }
    calls
}

pub(super) fn transitions(
    terms: &mut Terms,
    program: &Program,
    versions: &[Version],
    deadline: Deadline,
) -> Result<Vec<Transition>, OutOfTime> {
    let mut found = Vec::new();
    for (callee, inputs) in hinted_calls(program, versions) {
        let vars =
            inputs.iter().map(|input| if let Expr::Var(var) = input { Some(*var) } else { None });
        let Some(vars) = vars.collect::<Option<Vec<Var>>>() else { continue };
        for repeat in
            vars.first().map_or(Vec::new(), |var| outermost_loops(program.code(var.version())))
        {
            let mut executor = Executor::new(terms, &program.names, Unbound::Placeholder, deadline);
            let params = vars.iter().enumerate().map(|(at, var)| {
                executor.terms.symbol(Symbol::Param(at), program.names.sort(var.slot()))
            });
            let params: Vec<Term> = params.collect();
            vars.iter().zip(&params).for_each(|(&var, &param)| executor.assign(var, param));
            let cond = executor.evaluate(&repeat.cond);
            let changes = executor.branch(cond, &repeat.body, &mut Summarise)?;
            let after = |(var, &param): (&Var, &Term)| {
                changes.iter().find(|own| own.0 == *var).map_or(param, |own| own.1)
            };
            let next: Vec<Term> = vars.iter().zip(&params).map(after).collect();
            let roots: Vec<Term> = changes.iter().map(|own| own.1).collect();
            let is_closed = |term: &Term| {
                !terms.mentions(&[*term], |symbol| !matches!(symbol, Symbol::Param(_)))
            };
            let near = terms.nearest(&roots, MAX_SURVEYED_TERMS).into_iter();
            let tests = near
                .filter(|&own| matches!(terms.op(own), Op::IsZero | Op::NonNegative))
                .filter(is_closed)
                .collect();
            // Unfolding covers a step by a constant.
            let is_plain = next
                .iter()
                .zip(&params)
                .all(|(&new, &old)| terms.difference(new, old).summands.is_empty());
            let guard = if is_closed(&cond) { cond } else { Term::TRUE };
            let transition = Transition { callee, next, guard, tests };
            if !is_plain && transition.next.iter().all(is_closed) && !found.contains(&transition) {
                found.push(transition);
            }
        }
    }
    Ok(found)
}
