//! A certificate that was written earlier, as a tactic.

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::tactic::Tactic;
use crate::certificate::Certificate;
use crate::solver::{Halt, Limits};

/// Offers each lemma, and passes over those that are rejected. Later tactics prove the rest.
impl Tactic for Certificate {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.announce("checking the given lemmas");
        // As in `check`, so that a lemma which that accepts is accepted here.
        goal.kernel.prover.session.limits = Limits { effort: None, nonlinear: true };
        for lemma in &self.lemmas {
            _ = goal.offer(lemma)?;
        }
        Ok(Ending::Exhausted)
    }
}
