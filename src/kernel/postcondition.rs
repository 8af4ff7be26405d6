//! The rule that closes a goal by the relational postcondition of a product.

use super::conditions::{Annotations, generate};
use super::counterexample::{of_invariant, of_outputs};
use super::invariant::invariants;
use super::product::Product;
use super::prover::Prover;
use super::rejection::{Error, Obligation};
use super::subgoal::Subgoal;
use crate::certificate::{Pairing, Part};
use crate::core::Names;

/// ```text
///  P is the product of S under the pairings      ⊢ post(P, equal inputs) ⇒ Q
///  each pairing's invariant holds on entry, and survives a trip
///  ───────────────────────────────────────────────────────────────────────── product
///                                  {S} ⊨ Q
/// ```
///
/// Gives the product's names, which include its own flags.
pub(super) fn relational_postcondition(
    prover: &mut Prover,
    goal: &Subgoal<'_>,
    pairings: &[Pairing],
) -> Result<Names, Error> {
    let deadline = prover.session.deadline;
    let product = Product::build(goal, pairings, deadline)?;
    let (program, names) = (goal.program, product.names());
    let invariants = invariants(&mut prover.terms, program, names, pairings, deadline)?;
    let annotations = Annotations::of(&invariants);
    let conditions = generate(&mut prover.terms, &product, annotations, deadline)?;
    for (at, step) in conditions.inductive.iter().enumerate() {
        let kind = if step.on_entry { Obligation::Initiation } else { Obligation::Consecution };
        prover.refute(
            names,
            step.violation,
            (Part::Pairing(step.fused), kind),
            |terms, model| {
                of_invariant(
                    terms,
                    (program, &product),
                    (&invariants, None),
                    (at, step.fused),
                    model,
                )
            },
        )?;
    }
    let (violation, kind) = (conditions.goal_violation, Obligation::Postcondition);
    prover.refute(names, violation, (Part::Leaf, kind), |terms, model| {
        of_outputs(terms, &product, &conditions, model)
    })?;
    Ok(product.into_names())
}
