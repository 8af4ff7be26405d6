//! Invariants that were found as terms, in the form that a certificate holds.

use crate::certificate::{Definition, Formula, Pairing, Variable};
use crate::core::{Names, Program, Sort, Terms, reify};
use crate::kernel::Invariant;

/// Writes the invariants into the pairings.
pub(super) fn annotate(
    terms: &Terms,
    (program, names): (&Program, &Names),
    pairings: &mut [Pairing],
    invariants: &[Invariant],
) {
    let formula = |term| reify(terms, program, names, term).map(Formula::new);
    for (pairing, invariant) in pairings.iter_mut().zip(invariants) {
        let definitions = invariant.definitions.iter().filter_map(|&(var, value)| {
            let (variable, is_array) =
                (Variable::of(names, var.slot()), terms.sort(value) == Sort::Array);
            Some(Definition { variable, version: var.version(), is_array, value: formula(value)? })
        });
        pairing.definitions = definitions.collect();
        pairing.facts = invariant.facts.iter().filter_map(|&fact| formula(fact)).collect();
    }
}
