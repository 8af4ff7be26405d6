//! Guesses that relate a loop to a quantifier: the loop has got through a part of its range.

use indexmap::IndexSet;

use super::survey::Survey;
use crate::core::{Executor, Expr, Operator, Sort, Stmt, Term, Terms, Unbound, each_statement};
use crate::effort::guessing::{MAX_PER_VERSION, MAX_QUANTIFIERS};
use crate::kernel::Product;
use crate::lang::budget::Deadline;

/// The product's outermost quantifiers, over placeholders. One that is assumed needs no invariant.
fn quantifiers(terms: &mut Terms, product: &Product) -> IndexSet<Term> {
    fn outermost<'a>(expr: &'a Expr, found: &mut Vec<&'a Expr>) {
        match expr {
            Expr::Apply(Operator::Forall(_), _) => found.push(expr),
            Expr::Apply(_, operands) => operands.iter().for_each(|own| outermost(own, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    each_statement(product.code(), &mut |stmt| {
        if !matches!(stmt, Stmt::Assume(_)) {
            stmt.expressions().for_each(|expr| outermost(expr, &mut found));
        }
    });
    let mut executor = Executor::new(terms, product.names(), Unbound::Placeholder, Deadline::NEVER);
    found.into_iter().take(MAX_QUANTIFIERS).map(|expr| executor.evaluate(expr)).collect()
}

/// That the quantifier holds up to a counter, or from it, and how that decides a flag or a variable.
pub(super) fn guesses(terms: &mut Terms, product: &Product, survey: &Survey) -> Vec<Term> {
    let mut states = vec![Term::TRUE];
    for own in survey.variables.iter().filter(|own| own.step.is_none()).take(MAX_PER_VERSION) {
        match own.sort {
            Sort::Bool => states.push(own.current),
            Sort::Int => states.extend(
                [own.old, Term::ZERO, Term::ONE].map(|value| terms.equal(own.current, value)),
            ),
            Sort::Array => {}
        }
    }
    let mut found = IndexSet::new();
    for whole in quantifiers(terms, product).into_iter().filter(|&whole| whole != Term::TRUE) {
        let (args, mut parts) = (terms.args(whole).to_vec(), vec![whole]);
        for (counter, step) in survey.counters().take(MAX_PER_VERSION) {
            for offset in -1..=1 {
                let (offset, mut args) = (terms.int(offset), args.clone());
                args[usize::from(!step.is_negative())] = terms.add(counter.current, offset);
                parts.push(terms.rebuild(whole, &args));
            }
        }
        for (&part, &state) in
            parts.iter().flat_map(|part| states.iter().map(move |state| (part, state)))
        {
            for state in [state, terms.not(state)] {
                let fails = terms.not(part);
                found.extend([part, fails].map(|fact| terms.implies(state, fact)));
            }
        }
    }
    found.into_iter().filter(|&fact| fact != Term::TRUE).collect()
}
