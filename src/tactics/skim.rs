//! One trip of a loop as terms, for guessing.

use crate::core::{Executor, Hooks, Loop, Op, Sort, Symbol, Term, Terms, written};
use crate::effort::guessing::SIMPLE;
use crate::lang::budget::OutOfTime;
use crate::lang::int::Int;

/// Forgets what inner loops compute, and collects their conditions and what is assumed.
#[derive(Default)]
pub(super) struct Skim(pub(super) Vec<Term>);

impl Hooks for Skim {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        self.0.push(executor.evaluate(&repeat.cond));
        forget(executor, repeat);
        Ok(())
    }

    fn assume(&mut self, _: &mut Executor<'_>, cond: Term) {
        self.0.push(cond);
    }
}

/// Steps over each loop, as if it made no trip.
pub(super) struct Skip;

impl Hooks for Skip {
    type Error = OutOfTime;

    fn repeat(&mut self, _: &mut Executor<'_>, _: &Loop) -> Result<(), OutOfTime> {
        Ok(())
    }
}

/// Makes an unknown of each variable that the loop writes.
pub(super) fn forget(executor: &mut Executor<'_>, repeat: &Loop) {
    for var in written(&repeat.body) {
        let sort = executor.names.sort(var.slot());
        let unknown = executor.terms.symbol(Symbol::Havoc(repeat.id, var), sort);
        executor.assign(var, unknown);
    }
}

/// The values that a term chooses between.
pub(super) fn outcomes(terms: &Terms, term: Term) -> Vec<Term> {
    let (mut pending, mut found) = (vec![term], Vec::new());
    while let Some(term) = pending.pop().filter(|_| pending.len() + found.len() < SIMPLE.1) {
        match terms.matches(term, &Op::Ite) {
            Some([_, then, otherwise]) => pending.extend([then, otherwise]),
            None => found.push(term),
        }
    }
    found
}

/// The largest constant by which a trip changes a variable, if it changes it in no other way.
pub(super) fn step(terms: &Terms, current: Term, next: Term) -> Option<Int> {
    let values = outcomes(terms, next).into_iter().filter(|_| terms.sort(current) == Sort::Int);
    let gaps = values.map(|value| terms.difference(value, current));
    let steps: Option<Vec<Int>> =
        gaps.map(|gap| gap.summands.is_empty().then_some(gap.constant)).collect();
    steps?.into_iter().max_by_key(|step| (step.abs(), step.clone())).filter(|step| !step.is_zero())
}

/// The parts of a conjunction.
pub(super) fn conjuncts(terms: &Terms, cond: Term) -> Vec<Term> {
    if *terms.op(cond) == Op::And { terms.args(cond).to_vec() } else { vec![cond] }
}

/// Whether `part` occurs in `term`.
pub(super) fn contains(terms: &Terms, term: Term, part: Term) -> bool {
    terms.nearest(&[term], usize::MAX).contains(&part)
}

/// The index and the value of each write that led to an array, oldest first.
pub(super) fn stores(terms: &Terms, array: Term) -> Vec<[Term; 2]> {
    let all = terms.history(array).into_iter().filter_map(|own| terms.matches(own, &Op::Store));
    all.map(|[_, index, value]| [index, value]).collect()
}
