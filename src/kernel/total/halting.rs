//! The rules about endings that run each version alone: `identical` and `execute`.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::ends::Ends;
use super::names::results;
use super::returning::Returns;
use crate::certificate::{EndingClaim, Keep, Part};
use crate::core::{Block, Executor, Program, Stmt, Term, Terms, Unbound, each_statement};
use crate::kernel::counterexample::of_formula;
use crate::kernel::execution::FinalState;
use crate::kernel::prover::Prover;
use crate::kernel::rejection::{Error, Fault, Obligation};
use crate::kernel::slice::slice;
use crate::kernel::theory::Theory;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::version::Version;

/// What decides how each version ends, computed once for all versions with the same code.
#[derive(Default)]
pub(super) struct Versions {
    /// Every loop and `assume`, and all that they and the failure flag depend on.
    slices: [Option<Rc<Block>>; 4],
    runs: [Option<Rc<Run>>; 4],
}

/// One version's run, as terms over the input.
struct Run {
    /// They all hold exactly when the run ends.
    ends: Vec<Term>,
    /// If it ends, that it does not fail.
    passes: Term,
    state: FinalState,
}

impl Versions {
    fn slice(
        &mut self,
        program: &Program,
        version: Version,
        deadline: Deadline,
    ) -> Result<Rc<Block>, OutOfTime> {
        let twin = program.first_twin(version);
        if let Some(known) = &self.slices[twin.index()] {
            return Ok(known.clone());
        }
        let flag = program.names.failure().map(|slot| slot.of(twin));
        let sliced = slice(program.code(twin), &program.names, flag, Keep::Termination, deadline)?;
        Ok(self.slices[twin.index()].insert(Rc::new(sliced)).clone())
    }

    /// ```text
    ///  S_p cannot stop short      the slices of S_p and S_q for how they end are the same code
    ///  ─────────────────────      ──────────────────────────────────────────────────────────── identical
    ///           E_p                                        F_q ⇒ F_p
    /// ```
    ///
    /// Such a slice keeps every statement that may not end, and what it drops always ends. So it
    /// ends just when the version does, with the same failure flag.
    pub(super) fn identical(
        &mut self,
        program: &Program,
        claim: &EndingClaim,
        deadline: Deadline,
    ) -> Result<(), Error> {
        let (EndingClaim::Ends(version, given) | EndingClaim::Finishes(version, given)) = claim
        else {
            return Err(Fault::EndsDifferently.into());
        };
        let flag = program.names.failure().filter(|_| matches!(claim, EndingClaim::Finishes(..)));
        let mut may_stop = false;
        each_statement(program.code(*version), &mut |stmt| {
            may_stop |= !matches!(stmt, Stmt::Assign(..) | Stmt::Store(..) | Stmt::If(..))
                || stmt.target().is_some_and(|var| Some(var.slot()) == flag);
        });
        let is_twin = |&other: &Version| program.first_twin(other) == program.first_twin(*version);
        if !may_stop || given.iter().any(is_twin) {
            return Ok(());
        }
        let own = self.slice(program, *version, deadline)?;
        for &other in given {
            if Stmt::same_block(&own, &self.slice(program, other, deadline)?) {
                return Ok(());
            }
        }
        Err(Fault::EndsDifferently.into())
    }

    /// ```text
    ///  each S_p ends exactly when H_p, and then leaves the terms t_p      ⊢ the claim, of H and t
    ///  ────────────────────────────────────────────────────────────────────────────────────────── execute
    ///                                         the claim
    /// ```
    pub(super) fn execute(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        claim: &EndingClaim,
        returns: &Returns,
    ) -> Result<(), Error> {
        let (goal, names) = (self.formula(prover, program, claim)?, &program.names);
        let known = returns.instances(prover, names, goal, None)?;
        let goal = prover.terms.implies(known, goal);
        if prover.rewrites_to_true(goal).is_some() {
            return Ok(());
        }
        let (violation, part) = (prover.terms.not(goal), Part::Claim(0));
        let (terms, deadline) = (&mut prover.terms, prover.session.deadline);
        let violation = Theory::default().strengthen(terms, names, violation, deadline)?;
        prover.refute(names, violation, (part, Obligation::Postcondition), |terms, model| {
            (part, of_formula(terms, names, model, violation))
        })
    }

    pub(super) fn formula(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        claim: &EndingClaim,
    ) -> Result<Term, OutOfTime> {
        let mut known = Vec::new();
        for &version in claim.given() {
            known.extend(self.run(prover, program, version)?.finishes());
        }
        let subject = self.run(prover, program, claim.subjects()[0])?;
        let assumed: FxHashSet<Term> = known.iter().copied().collect();
        let beyond = |terms: &mut Terms, facts: Vec<Term>| {
            terms.and(&Vec::from_iter(facts.into_iter().filter(|fact| !assumed.contains(fact))))
        };
        let wanted = match *claim {
            EndingClaim::Ends(..) => beyond(&mut prover.terms, subject.ends.clone()),
            EndingClaim::Finishes(..) => beyond(&mut prover.terms, subject.finishes()),
            EndingClaim::Repairs(variant) => {
                let mut whole = |own| Run::of(prover, program, own, program.code(own));
                let (repaired, merge) = (whole(variant)?, whole(Version::Merge)?);
                let (terms, mut kept) = (&mut prover.terms, merge.finishes());
                for var in results(program, claim, variant) {
                    let [left, right] = [&repaired, &merge]
                        .map(|run| run.state.value(terms, &program.names, var.slot()));
                    kept.push(terms.agree(left, right));
                }
                let either = [beyond(terms, subject.finishes()), beyond(terms, kept)];
                terms.or(&either)
            }
        };
        let known = prover.terms.and(&known);
        Ok(prover.terms.implies(known, wanted))
    }

    fn run(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        version: Version,
    ) -> Result<Rc<Run>, OutOfTime> {
        let twin = program.first_twin(version);
        if let Some(known) = &self.runs[twin.index()] {
            return Ok(known.clone());
        }
        let code = self.slice(program, twin, prover.session.deadline)?;
        Ok(self.runs[twin.index()].insert(Rc::new(Run::of(prover, program, twin, &code)?)).clone())
    }
}

impl Run {
    fn of(
        prover: &mut Prover,
        program: &Program,
        version: Version,
        code: &[Stmt],
    ) -> Result<Run, OutOfTime> {
        let (terms, names, mut ends) = (&mut prover.terms, &program.names, Ends(Vec::new()));
        let executor = Executor::new(terms, names, Unbound::Input, prover.session.deadline);
        let state = FinalState::after(executor, (version, code), &mut ends)?;
        let failed =
            program.names.failure().map_or(Term::FALSE, |at| state.value(terms, names, at));
        Ok(Run { ends: ends.0, passes: terms.not(failed), state })
    }

    fn finishes(&self) -> Vec<Term> {
        self.ends.iter().copied().chain([self.passes]).collect()
    }
}
