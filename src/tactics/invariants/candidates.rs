//! The user's invariants, as candidates for one product.

use super::hints::{Fate, HintId, Hints};
use crate::core::{
    Executor, Expr, Func, Op, Program, Slot, Sort, Symbol, Term, Terms, Unbound, Var,
    lower_assertion,
};
use crate::kernel::Product;
use crate::lang::budget::Deadline;

impl Hints {
    /// The hints about this product's versions, as terms over placeholders. One with names that
    /// have no `@` is a candidate for each version. That its calls return is a candidate of no hint.
    pub(super) fn candidates(
        &mut self,
        terms: &mut Terms,
        program: &Program,
        product: &Product,
        constant: &dyn Fn(Slot) -> bool,
    ) -> Vec<(Option<HintId>, Term)> {
        let (names, mut candidates) = (product.names(), Vec::new());
        let formulas = self.formulas();
        let copies =
            formulas.iter().flat_map(|own| product.versions().iter().map(move |it| (own, it)));
        for (&(hint, ref formula), &version) in copies {
            let (bare, expr) = (|slot: Slot| Some(Expr::Var(slot.of(version))), formula.expr());
            let lowered = match lower_assertion(&program.scenario, names, &bare, expr, Sort::Bool) {
                Ok(lowered) => lowered,
                Err(problem) => {
                    self.note(hint, Fate::BadName(problem));
                    continue;
                }
            };
            // Its calls may be known to return, or it may hold only where they do.
            let readings = lowered.needs.map_or(vec![lowered.value.clone()], |needs| {
                vec![needs.clone().and(lowered.value.clone()), needs.negated().or(lowered.value)]
            });
            for reading in readings {
                let term = Executor::new(terms, names, Unbound::Placeholder, Deadline::NEVER)
                    .evaluate(&reading);
                let Some(term) = within(terms, program, product, constant, term) else { continue };
                self.note(hint, Fate::ConcernsNoLoop);
                let parts =
                    if *terms.op(term) == Op::And { terms.args(term).to_vec() } else { vec![term] };
                for part in parts {
                    let is_own = !matches!(terms.op(part), Op::Apply(Func::Returns(_)));
                    let hint = is_own.then_some(hint);
                    if !candidates.contains(&(hint, part)) {
                        candidates.push((hint, part));
                    }
                }
            }
        }
        candidates
    }
}

/// The term in the product's own variables. A version that it lacks is read as one with the same
/// code, if there is any.
fn within(
    terms: &mut Terms,
    program: &Program,
    product: &Product,
    constant: &dyn Fn(Slot) -> bool,
    term: Term,
) -> Option<Term> {
    let present = |var: Var| {
        let twins = product
            .versions()
            .iter()
            .filter(|&&own| program.first_twin(own) == program.first_twin(var.version()));
        twins.min_by_key(|&&own| own != var.version()).map(|&own| var.slot().of(own))
    };
    let mut is_whole = true;
    let term = terms.substitute(&[term], |terms, term| {
        let (symbol, var): (fn(Var) -> Symbol, Var) = match terms.as_symbol(term)? {
            Symbol::Current(var) => (Symbol::Current, var),
            Symbol::Old(var) => (Symbol::Old, var),
            _ => return None,
        };
        is_whole &= present(var).is_some();
        let symbol =
            if constant(var.slot()) { Symbol::Input(var.slot()) } else { symbol(present(var)?) };
        Some(terms.symbol(symbol, terms.sort(term)))
    })[0];
    is_whole.then_some(term)
}
