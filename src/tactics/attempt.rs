//! One attempt at a lemma: build a plan's product, find its invariants, and offer the result.

use super::goal::Goal;
use super::invariants::{Found, GoalCheck, Guesses, Houdini};
use super::obstacle::{Obstacle, Setback};
use super::plan::Plan;
use super::tactic::Ending;
use crate::certificate::{Definition, Formula, Leaf, Lemma, Pairing, Variable};
use crate::core::{Names, Output, Program, Sort, Term, Terms, reify};
use crate::kernel::{Error, Fault, Invariant, Product};
use crate::lang::interp::Input;
use crate::solver::Halt;

/// What invariants are guessed from.
#[derive(Clone, Copy)]
pub(super) struct Guessing<'a> {
    pub(super) guesses: Guesses,
    pub(super) goal_check: GoalCheck,
    /// Inputs whose traces rule out candidates before any query.
    pub(super) samples: &'a [Input],
    /// Conditions on the input that are worth a case split.
    pub(super) cases: &'a [Term],
}

/// A plan as a lemma with no invariants, and its product if that pairs any loops. `None` if the
/// kernel refuses a step.
pub(super) fn outline(
    goal: &mut Goal<'_>,
    plan: &Plan,
) -> Result<Option<(Lemma, Option<Product>)>, Halt> {
    let (deadline, claims) = (goal.deadline(), vec![plan.claim.clone()]);
    let built = plan.derive(&mut goal.kernel).and_then(|(steps, pairings)| {
        let subgoal = goal.kernel.subgoal(&claims, &steps)?;
        let product = (!pairings.is_empty()).then(|| Product::build(&subgoal, &pairings, deadline));
        Ok((Lemma::new(claims, steps, Leaf::Product(pairings)), product.transpose()?))
    });
    match built {
        Ok(built) => Ok(Some(built)),
        Err(Error::Rejected(_)) => Ok(None),
        Err(Error::Halted(halt)) => Err(halt),
    }
}

pub(super) fn houdini<'a>(
    goal: &'a mut Goal<'_>,
    product: &'a Product,
    guessing: Guessing<'a>,
) -> Houdini<'a> {
    let Guessing { guesses, goal_check, samples, cases } = guessing;
    let (program, prover, hints) = (goal.program, &mut goal.kernel.prover, &mut goal.hints);
    Houdini {
        program,
        prover,
        hints,
        product,
        guesses,
        goal_check,
        samples,
        cases,
        is_provisional: false,
    }
}

/// Tries to prove a plan's claim, which is about `outputs`. A model in the way is replayed.
pub(super) fn attempt(
    goal: &mut Goal<'_>,
    plan: &Plan,
    outputs: &[Output],
    guessing: Guessing<'_>,
) -> Result<Result<(), Ending>, Halt> {
    let Some((mut lemma, product)) = outline(goal, plan)? else {
        return Ok(Err(Ending::Exhausted));
    };
    // Until an attempt ends, it is the time that stands in the way.
    let mut obstacle = Obstacle::of(product.as_ref());
    for output in outputs {
        goal.obstacles.entry(output.slot).or_insert_with(|| obstacle.clone());
    }
    let (mut found, mut is_provisional) = (Found::Invariants(Vec::new()), false);
    if let Some(product) = &product {
        let mut houdini = houdini(goal, product, guessing);
        (found, is_provisional) = (houdini.find()?, houdini.is_provisional);
    }
    if let Found::Invariants(invariants) = &found {
        if let (Some(product), Leaf::Product(pairings)) = (&product, &mut lemma.leaf) {
            annotate(
                &goal.kernel.prover.terms,
                (goal.program, product.names()),
                pairings,
                invariants,
            );
        }
        let Err(rejection) = goal.offer(&lemma)? else { return Ok(Ok(())) };
        is_provisional |= matches!(rejection.fault, Fault::Undecided(..));
        found = match rejection.fault {
            Fault::Refuted(_, state) | Fault::Undecided(_, Some(state)) => {
                Found::TooWeak(state.input)
            }
            Fault::Undecided(_, None) => Found::Unanswered,
            _ => Found::TooWeak(None),
        };
    }
    obstacle.setback = match &found {
        Found::Unanswered => Setback::Unanswered(goal.kernel.solver_queries()),
        _ => Setback::Spurious,
    };
    if let Found::TooWeak(Some(input)) = &found {
        goal.replay(input)?;
    }
    if plan.adjustments.is_empty() {
        goal.obstacles.extend(outputs.iter().map(|output| (output.slot, obstacle.clone())));
    }
    Ok(Err(Ending::out_of_effort_if(is_provisional)))
}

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
