//! The facts that a recurrent set may be made of, and what all guesses about endings share.

use std::collections::BTreeSet;

use super::ranking::is_plain;
use crate::certificate::Formula;
use crate::core::{
    Executor, Expr, Machine, Operator, Sort, Stmt, Unbound, Var, each_statement, reify,
};
use crate::effort::total::{MAX_MEASURES, MODULI};
use crate::kernel::Error;
use crate::lang::int::Int;
use crate::solver::Halt;
use crate::tactics::goal::Goal;

/// A rejection only leaves a claim open.
pub(super) fn allowed<T>(result: Result<T, Error>) -> Result<Option<T>, Halt> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Rejected(_)) => Ok(None),
        Err(Error::Halted(halt)) => Err(halt),
    }
}

/// The expression in normal form, which is easier to read.
pub(super) fn tidied(goal: &mut Goal<'_>, expr: &Expr) -> Formula {
    let (program, deadline, terms) = (goal.program, goal.deadline(), &mut goal.kernel.prover.terms);
    let term = Executor::new(terms, &program.names, Unbound::Placeholder, deadline).evaluate(expr);
    let tidy = reify(terms, program, &program.names, term);
    Formula::new(tidy.unwrap_or_else(|| expr.in_hint_syntax(program, &program.names)))
}

/// The code's own conditions, and bounds and remainders of its variables and of their gaps.
pub(super) fn facts(
    code: &[Stmt],
    (vars, modified): (&BTreeSet<Var>, &BTreeSet<Var>),
    states: &mut [Machine<'_>],
) -> Vec<Expr> {
    let names = states[0].names;
    let moving =
        || vars.intersection(modified).map(|&var| (names.sort(var.slot()), Expr::Var(var)));
    let of_sort = |sort| Vec::from_iter(moving().filter(|it| it.0 == sort).map(|it| it.1));
    let (mut conds, mut numbers) = (of_sort(Sort::Bool), of_sort(Sort::Int));
    let binary = |operator, x: &Expr, y: &Expr| Expr::apply(operator, [x.clone(), y.clone()]);
    let (scalars, mut strides) = (numbers.clone(), BTreeSet::from_iter(MODULI.map(Int::from)));
    let mut read = |expr: &Expr| {
        expr.each(&mut |part| {
            let (mut moves, mut decides) = (false, true);
            part.each_var(&mut |var| {
                moves |= modified.contains(&var);
                decides &= vars.contains(&var);
            });
            match part {
                _ if !moves || !decides || !is_plain(part) => {}
                Expr::Apply(Operator::Less | Operator::LessOrEqual | Operator::Equal, sides) => {
                    conds.extend([part.clone(), binary(Operator::Less, &sides[0], &sides[1])]);
                    numbers.push(binary(Operator::Sub, &sides[0], &sides[1]));
                }
                Expr::Apply(Operator::Select, _) => numbers.push(part.clone()),
                _ => {}
            }
        });
    };
    each_statement(code, &mut |stmt| stmt.expressions().for_each(&mut read));
    for (at, left) in scalars.iter().enumerate() {
        numbers.extend(scalars[..at].iter().map(|right| binary(Operator::Sub, left, right)));
    }
    let mut facts: Vec<Expr> =
        conds.into_iter().flat_map(|it| [it.clone(), it.negated()]).collect();
    for number in numbers.iter().take(MAX_MEASURES) {
        let values: Option<Vec<Int>> =
            states.iter_mut().map(|it| it.evaluate(number).ok()).collect();
        let Some(mut values) = values else { continue };
        // A fact about a huge number says nothing that a reader or the solver can use.
        values.retain(|value| value.to_i64().is_some());
        if values.is_empty() {
            continue;
        }
        let ends = [values.iter().min(), values.iter().max(), Some(&Int::ZERO)];
        for end in ends.into_iter().flatten().map(|end| Expr::Int(end.clone())) {
            facts.push(binary(Operator::LessOrEqual, &end, number));
            facts.push(binary(Operator::LessOrEqual, number, &end));
        }
        strides.extend(values.get(1).map(|second| (second - &values[0]).abs()));
        for stride in strides.iter().filter(|&stride| *stride > Int::ONE) {
            let rest = binary(Operator::Rem, number, &Expr::Int(stride.clone()));
            facts.push(binary(Operator::Equal, &rest, &Expr::Int(values[0].remainder(stride))));
        }
    }
    let mut kept = Vec::new();
    for fact in facts {
        if !kept.contains(&fact) && states.iter_mut().all(|state| state.holds(&fact) == Ok(true)) {
            kept.push(fact);
        }
    }
    kept
}
