//! Houdini: start from the strongest guess, and weaken it until it is inductive.

use super::checker::{Checked, Lemma, Rigour, check};
use super::conditions::Invariant;
use super::hints::{Fate, Hints};
use super::horn::solve_horn;
use super::learn::{Guesses, Learner, learners};
use crate::lang::interp::Input;
use crate::logic::{Term, Terms};
use crate::product::Combined;
use crate::smt::{Halt, Session};

/// Rich guesses can take many rounds to fail. Equalities between copies are never cut short.
const MAX_ROUNDS: usize = 70;

pub(crate) enum Attempt {
    Proved(Lemma, Vec<Invariant>),
    /// The invariants found do not imply the goal. The input may show why, or be an artefact.
    Failed(Option<Input>),
    /// The solver gave up on a query.
    Undecided,
}

pub(crate) struct Prover<'a> {
    pub(crate) terms: &'a mut Terms,
    pub(crate) session: &'a mut Session,
    pub(crate) hints: &'a mut Hints,
    /// Inputs whose traces rule out candidates before any query.
    pub(crate) samples: &'a [Input],
    /// Conditions on the input that are worth a case split.
    pub(crate) cases: &'a [Term],
}

impl Prover<'_> {
    pub(crate) fn prove(
        &mut self,
        product: &Combined,
        guesses: Guesses,
        rigour: Rigour,
    ) -> Result<Attempt, Halt> {
        let mut learners = learners(self, product, guesses)?;
        let attempt = self.weaken(product, &mut learners, guesses, rigour)?;
        if guesses != Guesses::Horn || !matches!(attempt, Attempt::Failed(_)) {
            return Ok(attempt);
        }
        let proved: Vec<Invariant> =
            learners.iter().map(|learner| learner.invariant(self.terms)).collect();
        let state: Vec<Vec<Term>> = learners
            .iter()
            .zip(&proved)
            .map(|(learner, proved)| learner.state(self.terms, proved))
            .collect();
        let Some(found) = solve_horn(self.terms, self.session, product, &proved, &state)? else {
            return Ok(attempt);
        };
        for (learner, facts) in learners.iter_mut().zip(found) {
            learner.suggest(facts);
        }
        self.weaken(product, &mut learners, guesses, rigour)
    }

    fn weaken(
        &mut self,
        product: &Combined,
        learners: &mut [Learner],
        guesses: Guesses,
        rigour: Rigour,
    ) -> Result<Attempt, Halt> {
        let probes: Vec<Vec<Term>> = learners.iter().map(Learner::probes).collect();
        // A hint's fate, and the seed for Horn clauses, are only known at the fixpoint.
        let may_stop_early = guesses != Guesses::Horn
            && learners.iter().all(|learner| learner.hints().next().is_none());
        for round in (0..).take_while(|&round| round < MAX_ROUNDS || guesses <= Guesses::Equalities)
        {
            let invariants: Vec<Invariant> =
                learners.iter().map(|learner| learner.invariant(self.terms)).collect();
            let rigour = Rigour {
                goal_first: rigour.goal_first && may_stop_early && round % 3 == 0,
                ..rigour
            };
            let attempt =
                match check(self.terms, self.session, product, &invariants, &probes, rigour)? {
                    Checked::Proved(lemma) => Attempt::Proved(lemma, invariants),
                    Checked::TooWeak(model) => {
                        Attempt::Failed(model.input(self.terms, product.names()))
                    }
                    Checked::Undecided => return Ok(Attempt::Undecided),
                    Checked::NotInductive(breaches) => {
                        let mut weakened = false;
                        for breach in breaches {
                            let fate = if breach.on_entry {
                                Fate::NotEstablished
                            } else {
                                Fate::NotPreserved
                            };
                            weakened |= learners[breach.fused.0]
                                .admit(&breach.values, |hint| self.hints.note(hint, fate));
                        }
                        if weakened {
                            continue;
                        }
                        break;
                    }
                };
            learners
                .iter()
                .flat_map(Learner::hints)
                .for_each(|hint| self.hints.note(hint, Fate::Kept));
            return Ok(attempt);
        }
        Ok(Attempt::Failed(None))
    }
}
