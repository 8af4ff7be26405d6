//! The plans that are worth trying for a claim, in each scope.

use super::alignments::{Adjustments, alignments};
use super::chasing::chases;
use super::invariants::Guesses;
use super::plan::{Fusing, Plan};
use super::reordering::reorderings;
use super::samples::Samples;
use crate::certificate::{Claim, Keep, Rule};
use crate::core::Stmt;
use crate::kernel::{Error, Kernel};
use crate::solver::Halt;

/// What a product covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// All four versions, with every loop summarised or unrolled whole.
    Summaries,
    /// Contracts for the recursive calls, unfolded to this depth, with every loop summarised.
    Calls(usize),
    /// Invariants for the loops that were edited, and summaries for the rest.
    EditedLoops,
    /// Invariants for every loop that the outputs depend on.
    Loops,
    /// Every loop on its own, so that none needs a partner.
    Apart,
    /// As `Loops`, with one version's loops keeping up with the other's by position.
    Chasing,
    /// As `Loops`, once one version's loops have been interchanged or fused.
    Reordered,
    /// As `Loops`, with loops of one version run together, so that their results can be compared.
    Joined,
    /// As `Loops`, for a user's hints, which may be nonlinear whatever is guessed beside them.
    Hinted,
    /// For hints that say what each loop computes: every loop on its own, with calls unfolded to
    /// this depth.
    Specified(usize),
    /// All four versions, with everything that decides whether they finish.
    Unsliced,
}

/// The most promising first.
pub(super) fn plans(
    kernel: &mut Kernel<'_>,
    samples: &Samples,
    claim: Claim,
    scope: Scope,
    guesses: Guesses,
) -> Result<Vec<Plan>, Halt> {
    match try_plans(kernel, samples, claim, scope, guesses) {
        Ok(plans) => Ok(plans),
        Err(Error::Rejected(_)) => Ok(Vec::new()),
        Err(Error::Halted(halt)) => Err(halt),
    }
}

fn try_plans(
    kernel: &mut Kernel<'_>,
    samples: &Samples,
    claim: Claim,
    scope: Scope,
    guesses: Guesses,
) -> Result<Vec<Plan>, Error> {
    let (keep, fusing) = match scope {
        Scope::Summaries | Scope::Calls(_) => (Keep::Assumes, Fusing::Nothing),
        Scope::EditedLoops => (Keep::Assumes, Fusing::Edited),
        Scope::Loops | Scope::Joined | Scope::Hinted | Scope::Chasing | Scope::Reordered => {
            (Keep::Assumes, Fusing::All)
        }
        Scope::Specified(_) | Scope::Apart => (Keep::Assumes, Fusing::Apart),
        Scope::Unsliced => (Keep::Termination, Fusing::All),
    };
    let (plan, deadline) = (Plan::sliced(claim, keep, fusing), kernel.prover.session.deadline);
    let claims = std::slice::from_ref(&plan.claim);
    let sliced = kernel.subgoal(claims, &[Rule::Slice(keep)])?;
    let found = alignments(&sliced, &samples.trips);
    let choices: Vec<Adjustments> = match (scope, guesses) {
        (Scope::Summaries, _) => found.unrolled.into_iter().chain([Adjustments::new()]).collect(),
        (Scope::EditedLoops | Scope::Calls(_) | Scope::Specified(_), _) => vec![Adjustments::new()],
        _ if !found.has_loops => Vec::new(),
        (Scope::Joined, _) => found.joined.into_iter().collect(),
        (Scope::Chasing, _) => {
            let all = chases(&sliced, samples, deadline)?.into_iter();
            return Ok(all.map(|own| Plan { pairings: Some(own), ..plan.clone() }).collect());
        }
        (Scope::Reordered, _) => {
            let mut plans = Vec::new();
            for reordering in reorderings(kernel, &plan.claim)? {
                let goal =
                    kernel.subgoal(claims, &[&[Rule::Slice(keep)], &reordering[..]].concat())?;
                let blocks: Vec<&[Stmt]> =
                    goal.versions.iter().map(|own| &*goal.code[own.index()]).collect();
                let runs = samples.trips_of(&goal.names, &blocks, deadline)?;
                let adjustments = alignments(&goal, &runs).in_step.swap_remove(0);
                plans.push(Plan { reordering, adjustments, ..plan.clone() });
            }
            return Ok(plans);
        }
        (Scope::Apart, Guesses::Polynomial) if !found.has_nests => Vec::new(),
        (Scope::Apart, Guesses::Closed) if found.has_nests => {
            found.unrolled.into_iter().chain([Adjustments::new()]).collect()
        }
        (Scope::Apart, _) => vec![Adjustments::new()],
        (Scope::Loops, Guesses::Polynomial) if !found.has_products => Vec::new(),
        (Scope::Loops, Guesses::Equalities | Guesses::Linear) => {
            found.in_step.into_iter().chain(found.unrolled).collect()
        }
        _ => found.in_step,
    };
    Ok(choices.into_iter().map(|adjustments| Plan { adjustments, ..plan.clone() }).collect())
}
