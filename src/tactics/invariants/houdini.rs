//! Houdini: start from the strongest guess, and weaken it until it is inductive.

use std::rc::Rc;

use super::guesses::Guesses;
use super::hints::{Fate, Hints};
use super::horn::solve_horn;
use super::learner::{Learner, learners};
use super::survey::constant_slots;
use super::traces::observe;
use crate::certificate::Part;
use crate::core::{Program, Term};
use crate::effort::proving::{FEW_LOOPS, MAX_ROUNDS};
use crate::effort::solver::EVALUATIONS_PER_UNIT;
use crate::kernel::{Annotations, Invariant, Product, Prover, generate};
use crate::lang::budget::OutOfTime;
use crate::lang::interp::Input;
use crate::solver::{Answer, Halt};
use crate::tactics::evidence::{Refuted, Trail};

pub(crate) enum Found {
    /// They are inductive, and imply the claims if that was checked.
    Invariants(Vec<Invariant>),
    /// The invariants found do not imply the claims. The input may show why, or be an artefact.
    TooWeak(Option<Input>),
    /// The solver gave up on a query.
    Unanswered,
}

/// When the invariants are held against the claims.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GoalCheck {
    /// Also on the way, to learn early that even the present guesses are too weak.
    Often,
    AtTheEnd,
    Never,
}

pub(crate) struct Houdini<'a> {
    pub(crate) program: &'a Program,
    pub(crate) prover: &'a mut Prover,
    pub(crate) hints: &'a mut Hints,
    pub(crate) product: &'a Product,
    pub(crate) guesses: Guesses,
    pub(crate) goal_check: GoalCheck,
    pub(crate) samples: &'a [Input],
    pub(crate) cases: &'a [Term],
    /// Set once an answer is used that more effort might overturn.
    pub(crate) is_provisional: bool,
    pub(crate) trail: Trail,
}

impl Houdini<'_> {
    /// The strongest guesses that fit the sample runs.
    pub(crate) fn guess(&mut self) -> Result<Vec<Learner>, OutOfTime> {
        let (terms, product, deadline) =
            (&mut self.prover.terms, self.product, self.prover.session.deadline);
        let hints = self.hints.candidates(terms, self.program, product, &constant_slots(product));
        let mut learners = learners(terms, product, self.guesses, (&hints, self.cases), deadline)?;
        if self.is_hopeless(&learners) {
            return Ok(learners);
        }
        let terms = &mut self.prover.terms;
        let evaluations = observe(
            terms,
            (self.program, product),
            self.samples,
            (&mut learners, self.hints),
            deadline,
        )?;
        self.prover.session.charge(evaluations as u64 / EVALUATIONS_PER_UNIT)?;
        learners
            .iter()
            .flat_map(Learner::hints)
            .for_each(|hint| self.hints.note(hint, Fate::TrueOnRuns));
        Ok(learners)
    }

    pub(crate) fn find(&mut self) -> Result<Found, Halt> {
        let mut learners = self.guess()?;
        if self.is_hopeless(&learners) {
            return Ok(Found::TooWeak(None));
        }
        let found = self.weaken(&mut learners)?;
        if self.guesses != Guesses::Horn || !matches!(found, Found::TooWeak(_)) {
            return Ok(found);
        }
        let Prover { terms, session, .. } = self.prover;
        let proved: Vec<Invariant> =
            learners.iter().map(|learner| learner.invariant(terms)).collect();
        let state =
            learners.iter().zip(&proved).map(|(learner, proved)| learner.state(terms, proved));
        let state: Vec<Vec<Term>> = state.collect();
        session.about("Horn clauses");
        let Some(facts) = solve_horn(terms, session, self.product, &proved, &state)? else {
            self.is_provisional = true;
            return Ok(found);
        };
        learners.iter_mut().zip(facts).for_each(|(learner, facts)| learner.suggest(facts));
        self.weaken(&mut learners)
    }

    /// Loops that run apart can be compared only by what each computes.
    fn is_hopeless(&self, learners: &[Learner]) -> bool {
        self.guesses == Guesses::Closed && !learners.iter().all(|own| own.is_described)
    }

    fn refute(&mut self, violation: Term) -> Result<Answer, Halt> {
        let answer =
            self.prover.session.refute(&self.prover.terms, self.product.names(), violation)?;
        self.is_provisional |= answer.is_provisional();
        Ok(answer)
    }

    /// What stands between the invariants and the claims.
    fn shortfall(
        &mut self,
        guess: &Rc<Vec<Invariant>>,
        violation: Term,
    ) -> Result<Option<Found>, Halt> {
        self.prover.session.about("guess postcondition");
        Ok(match self.refute(violation)? {
            Answer::Unsat => None,
            Answer::Sat(model) => {
                let input = model.input(&self.prover.terms, self.product.names());
                self.trail.shortfall = Some((guess.clone(), model));
                Some(Found::TooWeak(input))
            }
            Answer::Unknown => Some(Found::Unanswered),
        })
    }

    fn weaken(&mut self, learners: &mut [Learner]) -> Result<Found, Halt> {
        let probes: Vec<Vec<Term>> = learners.iter().map(Learner::probes).collect();
        // A hint's fate, and the seed for Horn clauses, are only known at the fixpoint.
        let has_hints = learners.iter().any(|learner| learner.hints().next().is_some());
        let may_stop_early =
            self.goal_check == GoalCheck::Often && self.guesses != Guesses::Horn && !has_hints;
        let is_rich = self.guesses > Guesses::Equalities;
        let mut first = 0;
        let rounds = if self.guesses <= Guesses::Equalities {
            usize::MAX
        } else {
            MAX_ROUNDS * learners.len().min(FEW_LOOPS)
        };
        for round in 0..rounds {
            let (terms, deadline) = (&mut self.prover.terms, self.prover.session.deadline);
            let invariants: Rc<Vec<Invariant>> =
                Rc::new(learners.iter().map(|learner| learner.invariant(terms)).collect());
            let annotations = Annotations { probes: &probes, ..Annotations::of(&invariants) };
            let conditions = generate(terms, self.product, annotations, deadline)?;
            if may_stop_early
                && (round == 0 || (round + 1).is_power_of_two())
                && let Some(too_weak @ Found::TooWeak(_)) =
                    self.shortfall(&invariants, conditions.goal_violation)?
            {
                return Ok(too_weak);
            }
            let (mut is_inductive, mut weakened) = (true, false);
            // The condition that failed last is the likeliest to fail again.
            for position in (first..conditions.inductive.len()).chain(0..first) {
                let step = &conditions.inductive[position];
                let kind = if step.on_entry { "initiation" } else { "consecution" };
                self.prover
                    .session
                    .about(format_args!("guess {} {kind}", Part::Pairing(step.fused)));
                let (fused, on_entry) = (step.fused, step.on_entry);
                let found = match self.refute(step.violation)? {
                    Answer::Unsat => continue,
                    Answer::Sat(model) => {
                        model.values(&self.prover.terms, &step.probes).zip(Some(model))
                    }
                    Answer::Unknown => None,
                };
                let Some((values, model)) = found else {
                    self.trail.undecided = Some((fused, on_entry));
                    return Ok(Found::Unanswered);
                };
                let refuted =
                    Refuted { guess: invariants.clone(), position, fused, on_entry, model };
                let (terms, subject) = (&mut self.prover.terms, (self.program, self.product));
                weakened |= learners[fused].admit(&values, |hint, fact| {
                    self.hints.note_refuted(terms, subject, (hint, fact), &refuted);
                });
                if is_rich && !has_hints {
                    for values in refuted.model.neighbours(terms, &step.probes) {
                        weakened |= learners[fused].admit(&values, |_, _| {});
                    }
                }
                self.trail.keep(refuted);
                is_inductive = false;
                // The conditions that follow rest on the guess that has just changed.
                if is_rich && learners.len() <= FEW_LOOPS && weakened {
                    first = position;
                    break;
                }
            }
            if is_inductive {
                learners
                    .iter()
                    .flat_map(Learner::hints)
                    .for_each(|hint| self.hints.note(hint, Fate::Kept));
                self.trail.inductive = Some(invariants.clone());
                let unchecked = self.goal_check == GoalCheck::Never;
                let shortfall = if unchecked {
                    None
                } else {
                    self.shortfall(&invariants, conditions.goal_violation)?
                };
                return Ok(shortfall.unwrap_or_else(|| Found::Invariants(invariants.to_vec())));
            } else if !weakened {
                break;
            }
        }
        Ok(Found::TooWeak(None))
    }
}
