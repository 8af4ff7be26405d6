//! One attempt at a lemma: build a plan's product, find its invariants, and offer the result.

use std::rc::Rc;

use super::annotate::annotate;
use super::budget::Ending;
use super::evidence::{Evidence, Trail};
use super::goal::Goal;
use super::invariants::{Found, GoalCheck, Guesses, Houdini};
use super::obstacle::{Obstacle, Setback};
use super::plan::Plan;
use crate::certificate::{Leaf, Lemma};
use crate::core::{Output, Term};
use crate::kernel::{Error, Fault, Product};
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
        trail: Trail::default(),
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
    let session = &goal.kernel.prover.session;
    let (key, undecided) = ((lemma.clone(), guessing.guesses), session.tally.undecided);
    match goal.failures.get(&key) {
        Some(Ending::OutOfEffort) if session.limits.nonlinear => {}
        Some(&ending) => return Ok(Err(ending)),
        None => {}
    }
    session.set_topic(&plan.claim);
    // Until an attempt ends, it is the time that stands in the way.
    let mut obstacle = Obstacle::of(product.as_ref());
    for output in outputs {
        goal.obstacles.entry(output.slot).or_insert_with(|| obstacle.clone());
    }
    let (mut found, mut is_provisional) = (Found::Invariants(Vec::new()), false);
    let (mut trail, mut refusal) = (Trail::default(), None);
    if let Some(product) = &product {
        let mut houdini = houdini(goal, product, guessing);
        (found, is_provisional, trail) = (houdini.find()?, houdini.is_provisional, houdini.trail);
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
            Fault::Refuted(_, ref state) | Fault::Undecided(_, Some(ref state)) => {
                refusal =
                    Some(((**state).clone(), matches!(rejection.fault, Fault::Undecided(..))));
                Found::TooWeak(state.input.clone())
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
        goal.replays.run_or_postpone(input)?;
    }
    if plan.is_plain() && guessing.guesses != Guesses::Closed {
        let evidence = Rc::new(Evidence {
            claim: plan.claim.clone(),
            product,
            steps: lemma.steps,
            trail,
            refusal,
        });
        for output in outputs {
            let earlier = goal.obstacles.remove(&output.slot).and_then(|own| own.evidence);
            let best =
                earlier.filter(|own| own.worth() > evidence.worth()).or(Some(evidence.clone()));
            goal.obstacles.insert(output.slot, Obstacle { evidence: best, ..obstacle.clone() });
        }
    }
    let ending = Ending::out_of_effort_if(is_provisional);
    if goal.kernel.prover.session.tally.undecided == undecided && guessing.guesses != Guesses::Horn
    {
        goal.failures.insert(key, ending);
    }
    Ok(Err(ending))
}
