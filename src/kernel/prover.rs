//! Decides obligations: by rewriting, by cases, or by the solver.

use rustc_hash::FxHashSet;

use super::rejection::{Counterexample, Error, Fault, Obligation};
use crate::certificate::Part;
use crate::core::{Names, Term, Terms};
use crate::effort::kernel::{CASE_EFFORT, LOCAL_EXCERPT};
use crate::solver::{Answer, Arithmetic, Model, Session};

/// An obligation that was proved, and by what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discharge {
    /// The node that left it.
    pub part: Part,
    /// What it was.
    pub obligation: Obligation,
    /// What proved it.
    pub by: Discharger,
}

/// What proves an obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Discharger {
    /// It rewrites to true.
    Rewriting,
    /// It rewrites to true in each case of its conditions.
    Cases,
    /// The solver refutes its negation.
    Solver,
}

/// The terms, and the means to decide them. Tactics share it, so that nothing is proved twice.
pub(crate) struct Prover {
    pub(crate) terms: Terms,
    pub(crate) session: Session,
    /// Put each postcondition to the solver, even if rewriting has closed it.
    pub(crate) always_asks: bool,
    true_by_cases: FxHashSet<(usize, Term)>,
    /// For the lemma that is being checked.
    pub(super) discharges: Vec<Discharge>,
}

impl Prover {
    pub(super) fn new(session: Session, audit: bool) -> Prover {
        let mut terms = Terms::new();
        terms.rewrites = audit.then(Vec::new);
        let (true_by_cases, discharges) = Default::default();
        Prover { terms, session, always_asks: audit, true_by_cases, discharges }
    }

    /// Whether `goal` rewrites to true in every case. `effort` bounds the terms visited.
    pub(crate) fn holds_by_cases(&mut self, goal: Term, effort: &mut usize) -> bool {
        let key = (self.terms.id(), goal);
        let holds = self.true_by_cases.contains(&key) || self.terms.holds_by_cases(goal, effort);
        self.true_by_cases.extend(holds.then_some(key));
        holds
    }

    /// Whether rewriting settles the goal with no solver, and how.
    pub(super) fn rewrites_to_true(&mut self, goal: Term) -> Option<Discharger> {
        match goal {
            _ if self.always_asks => None,
            Term::TRUE => Some(Discharger::Rewriting),
            _ => self.holds_by_cases(goal, &mut { CASE_EFFORT }).then_some(Discharger::Cases),
        }
    }

    /// Shows that `violation` cannot hold. `describe` turns a model of it into a place and a state.
    pub(super) fn refute(
        &mut self,
        names: &Names,
        violation: Term,
        (part, obligation): (Part, Obligation),
        describe: impl FnOnce(&mut Terms, &Model) -> (Part, Counterexample),
    ) -> Result<(), Error> {
        let (terms, session) =
            (&self.terms, self.session.about(format_args!("{part} {obligation:?}")));
        let is_local = matches!(obligation, Obligation::Equality | Obligation::Rewrite);
        let must_ask = self.always_asks && obligation == Obligation::Postcondition;
        let answer = if must_ask && (terms.rewrites.is_none() || violation == Term::FALSE) {
            session.ask(terms, names, violation, Arithmetic::Exact)?
        } else if is_local && session.refutes_excerpt(terms, names, violation, LOCAL_EXCERPT)? {
            Answer::Unsat
        } else {
            session.refute(terms, names, violation)?
        };
        match answer {
            Answer::Unsat => {
                let by_rewriting = violation == Term::FALSE && !must_ask;
                let by = if by_rewriting { Discharger::Rewriting } else { Discharger::Solver };
                self.discharges.push(Discharge { part, obligation, by });
                Ok(())
            }
            Answer::Unknown => Err(Fault::Undecided(obligation, None).at(part)),
            Answer::Sat(model) => Err(match describe(&mut self.terms, &model) {
                (part, state) if model.abstracted => {
                    Fault::Undecided(obligation, Some(state.into())).at(part)
                }
                (part, state) => Fault::Refuted(obligation, state.into()).at(part),
            }),
        }
    }

    /// Under audit, has the solver confirm each rewrite that was made since the last call.
    pub(super) fn confirm_rewrites(&mut self, names: &Names) -> Result<(), Error> {
        let recorded = self.discharges.len();
        for violation in self.terms.rewrites.as_mut().map(std::mem::take).unwrap_or_default() {
            let describe = |_: &mut Terms, _: &Model| (Part::Leaf, Counterexample::default());
            self.refute(names, violation, (Part::Leaf, Obligation::Rewrite), describe)?;
            self.discharges.truncate(recorded);
        }
        Ok(())
    }
}
