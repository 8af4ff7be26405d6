//! Applies the rules that a certificate names. Nothing else makes a [`Proof`].

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::commutation::prove_commutations;
use super::contracts::{assume_contracts, prove_contracts, prove_returns};
use super::execution::{Executions, FinalState, execute, identical};
use super::ledger::Ledger;
use super::permute::permute;
use super::postcondition::relational_postcondition;
use super::prover::{Discharge, Prover};
use super::rejection::{Error, Fault};
use super::reshape::reshape;
use super::slice::slice_goal;
use super::subgoal::{Postcondition, Subgoal};
use super::summaries::summarise_runs;
use super::total::{Endings, missing, precondition};
use crate::certificate::{Certificate, Claim, Leaf, Lemma, Part, Rule, Variable};
use crate::core::{Output, Program};
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::version::Version;
use crate::solver::{Session, SolverChoice};

/// Evidence that outputs are conflict-free on every input: a certificate that was checked.
#[derive(Clone, Debug)]
pub struct Proof(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    certificate: Certificate,
    discharges: Vec<Vec<Discharge>>,
}

impl Proof {
    /// The certificate that the kernel accepted.
    pub fn certificate(&self) -> &Certificate {
        &self.0.certificate
    }

    /// The obligations of the lemma at this position, and what proved each.
    pub fn discharges(&self, lemma: usize) -> &[Discharge] {
        self.0.discharges.get(lemma).map_or(&[], Vec::as_slice)
    }
}

/// How the kernel uses the solver. Start from the default and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The wall-clock limit, from when the kernel is made.
    pub timeout: Duration,
    /// Which solver to start when an obligation needs one.
    pub solver: SolverChoice,
    /// A directory to which every query is written as a stand-alone file.
    pub emit_smt: Option<PathBuf>,
    /// Trust no rewriting: put every postcondition and every rewrite to the solver.
    pub audit: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let (timeout, solver) = (Duration::from_secs(10), SolverChoice::default());
        Settings { timeout, solver, emit_smt: None, audit: false }
    }
}

type Lemmas = IndexMap<Lemma, (Vec<Postcondition>, Vec<Discharge>), FxBuildHasher>;

/// What one kernel has accepted, on its way to a kernel on another thread.
pub(crate) struct Accepted<'p>(&'p Program, Lemmas);

/// Checks certificates about one program. It remembers the lemmas that it has accepted.
pub struct Kernel<'p> {
    program: &'p Program,
    pub(crate) prover: Prover,
    executions: Executions,
    accepted: Lemmas,
    ledger: Ledger,
    pub(crate) endings: Endings,
    /// The last goal that steps led to. A tactic works on it before it offers its lemma.
    last: Option<(Vec<Claim>, Vec<Rule>, Rc<Subgoal<'p>>)>,
}

/// Checks that a certificate shows every output of the kernel's program to be conflict-free.
///
/// # Errors
///
/// If a step is wrong or missing, if the solver cannot decide one, or if the check is halted.
pub fn check(kernel: &mut Kernel<'_>, certificate: &Certificate) -> Result<Proof, Error> {
    with_deep_stack(|| check_outputs(kernel, certificate, kernel.program.outputs()))
}

/// Checks that a certificate shows the merge to be conflict-free, and total.
///
/// # Errors
///
/// As [`check`].
pub fn check_total(kernel: &mut Kernel<'_>, certificate: &Certificate) -> Result<Proof, Error> {
    let proof = check(kernel, certificate)?;
    let claims: Vec<_> = certificate.endings.iter().map(|lemma| &lemma.claim).collect();
    match missing(&claims) {
        Some(claim) => Err(Fault::NotTotal(claim).into()),
        None => Ok(proof),
    }
}

/// As [`check`], for some of the outputs. The flag `_failed` is always among them.
pub(crate) fn check_outputs(
    kernel: &mut Kernel<'_>,
    certificate: &Certificate,
    outputs: &[Output],
) -> Result<Proof, Error> {
    let (mut ledger, mut discharges) = (Ledger::default(), Vec::new());
    let mut recorded = FxHashSet::default();
    for (at, lemma) in certificate.lemmas.iter().enumerate() {
        let position = kernel.accept(lemma).map_err(|error| error.in_lemma(at))?;
        let (claims, discharged) = &kernel.accepted[position];
        if recorded.insert(position) {
            ledger.record(claims);
        }
        discharges.push(discharged.clone());
    }
    for (at, lemma) in (certificate.lemmas.len()..).zip(&certificate.endings) {
        let accepted = kernel.endings.accept(&mut kernel.prover, kernel.program, lemma);
        accepted.map_err(|error| error.in_lemma(at))?;
    }
    let names = &kernel.program.names;
    let flag = names.failure().filter(|&flag| outputs.iter().all(|output| output.slot != flag));
    let unproved = outputs
        .iter()
        .map(|output| output.slot)
        .chain(flag)
        .filter(|&slot| !ledger.is_proved(slot));
    let unproved: Vec<Variable> = unproved.map(|slot| Variable::of(names, slot)).collect();
    if !unproved.is_empty() {
        return Err(Fault::Unproved(unproved).into());
    }
    Ok(Proof(Arc::new(Checked { certificate: certificate.clone(), discharges })))
}

impl<'p> Kernel<'p> {
    /// A kernel that has accepted nothing yet. No solver starts until an obligation needs one.
    pub fn new(program: &'p Program, settings: &Settings) -> Kernel<'p> {
        Kernel::until(program, settings, Deadline::after(settings.timeout))
    }

    pub(crate) fn until(program: &'p Program, settings: &Settings, deadline: Deadline) -> Self {
        let session = Session::new(settings.solver.clone(), settings.emit_smt.clone(), deadline);
        let (executions, accepted, ledger, endings) = Default::default();
        let prover = Prover::new(session, settings.audit);
        Kernel { program, prover, executions, accepted, ledger, endings, last: None }
    }

    /// The program that certificates are checked against.
    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// How many queries have been put to the solver.
    pub fn solver_queries(&self) -> usize {
        self.prover.session.tally.queries
    }

    /// The lemmas that have been accepted, in order, with what each claims.
    pub(crate) fn findings(&self) -> impl Iterator<Item = (&Lemma, &[Postcondition])> {
        self.accepted.iter().map(|(lemma, (claims, _))| (lemma, claims.as_slice()))
    }

    pub(crate) fn accepted(&self) -> Accepted<'p> {
        Accepted(self.program, self.accepted.clone())
    }

    /// Takes the word of another kernel, if that is about this very program and this is no audit.
    pub(crate) fn adopt(&mut self, Accepted(program, lemmas): Accepted<'_>) {
        if std::ptr::eq(program, self.program) && self.prover.terms.rewrites.is_none() {
            lemmas.values().for_each(|(claims, _)| self.ledger.record(claims));
            self.accepted.extend(lemmas);
        }
    }

    /// What those lemmas say together.
    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Checks one lemma, and gives its position among the accepted ones.
    pub(crate) fn accept(&mut self, lemma: &Lemma) -> Result<usize, Error> {
        if let Some(position) = self.accepted.get_index_of(lemma) {
            return Ok(position);
        }
        let accepted = self.derive(lemma);
        // Under audit, no term may be kept whose rewrites were not confirmed.
        if let (Err(_), Some(unconfirmed)) = (&accepted, &mut self.prover.terms.rewrites) {
            unconfirmed.clear();
            self.executions = Executions::default();
        }
        accepted
    }

    fn derive(&mut self, lemma: &Lemma) -> Result<usize, Error> {
        let (goal, prover) = (self.subgoal(&lemma.claims, &lemma.steps)?, &mut self.prover);
        prover.discharges.clear();
        prove_returns(prover, self.program, &lemma.steps)?;
        prove_contracts(prover, &goal)?;
        prove_commutations(prover, &goal.names, &goal.reorderings)?;
        let names = match &lemma.leaf {
            Leaf::Identical => identical(&goal).map(|()| None),
            Leaf::Execute(choices) => {
                execute(prover, &mut self.executions, &goal, choices).map(|()| None)
            }
            Leaf::Product(pairings) => relational_postcondition(prover, &goal, pairings).map(Some),
        };
        let names = names.map_err(|error| error.at(Part::Leaf))?;
        prover.confirm_rewrites(names.as_ref().unwrap_or(&goal.names))?;
        self.ledger.record(&goal.claims);
        let findings = (goal.claims.clone(), std::mem::take(&mut prover.discharges));
        Ok(self.accepted.insert_full(lemma.clone(), findings).0)
    }

    /// What is left of the claims after the steps.
    pub(crate) fn subgoal(
        &mut self,
        claims: &[Claim],
        steps: &[Rule],
    ) -> Result<Rc<Subgoal<'p>>, Error> {
        let deadline = self.prover.session.deadline;
        let (mut goal, done) = match self.last.take() {
            Some((same, before, goal)) if same == claims && steps.starts_with(&before) => {
                (goal, before.len())
            }
            _ => (Rc::new(Subgoal::new(self.program, claims, deadline)?), 0),
        };
        let mut ticker = deadline.ticker();
        for (at, step) in steps.iter().enumerate().skip(done) {
            ticker.tick()?;
            let goal = Rc::make_mut(&mut goal);
            match step {
                Rule::Summarise(_) if at > 0 => Err(Fault::SummariseTooLate.into()),
                Rule::Summarise(runs) => summarise_runs(goal, runs, deadline),
                Rule::Slice(keep) => slice_goal(goal, *keep, deadline).map_err(Error::from),
                Rule::Unfold(depth) => {
                    goal.theory.depth = *depth;
                    Ok(())
                }
                Rule::Induction(contracts) => assume_contracts(goal, at, contracts, deadline),
                Rule::Return(claim) => precondition(self.program, claim)
                    .map(|calls| goal.theory.returning.push(calls))
                    .map_err(Error::from),
                Rule::Reshape(name, how) => reshape(goal, *name, *how, deadline),
                Rule::Permute(name, how) => permute(goal, at, *name, *how, deadline),
            }
            .map_err(|error| error.at(Part::Step(at)))?;
        }
        self.last = Some((claims.to_vec(), steps.to_vec(), goal.clone()));
        Ok(goal)
    }

    /// Whether both versions have been executed, and some output came out as different terms.
    pub(crate) fn is_seen_to_differ(&mut self, left: Version, right: Version) -> bool {
        let (program, terms) = (self.program, &mut self.prover.terms);
        let [left, right] = [left, right].map(|own| self.executions.known(program.first_twin(own)));
        let mut value =
            |state: &FinalState, output: &Output| state.value(terms, &program.names, output.slot);
        left.zip(right).is_some_and(|(left, right)| {
            program.outputs.iter().any(|own| value(left, own) != value(right, own))
        })
    }

    /// A version's final state, with every loop summarised.
    pub(crate) fn final_state(&mut self, version: Version) -> Result<FinalState, OutOfTime> {
        self.executions.of(&mut self.prover, self.program, version)
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        with_deep_stack(|| self.last = None);
    }
}
